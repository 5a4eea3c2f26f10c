"""Run one counterexample in a sandbox, and classify the result."""

import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import verifguard
from verifguard import languages
from verifguard.change import Change
from verifguard.confinement import Sandbox, find_sandbox
from verifguard.confinement.policy import build_policy, create_private_home, list_variables_to_unset
from verifguard.evaluator.counterexamples import project_code
from verifguard.evaluator.counterexamples.placement import choose_test_path
from verifguard.evaluator.response import Counterexample
from verifguard.git.tree import Tree
from verifguard.request import Request
from verifguard.util.credentials import is_credential_file
from verifguard.verify import diagnosis
from verifguard.verify.coverage import Coverage, measure_coverage_in
from verifguard.verify.results import EXECUTED_STATUSES, Status, TestResult
from verifguard.verify.selection import select_files
from verifguard.verify.snapshots.snapshot import Snapshot
from verifguard.verify.suite import RunOptions, Suite, SuiteTimeoutError, create_suites

TIMEOUT = 30
# The sandbox may start with an empty build cache.
COMPILED_TIMEOUT = 300
CONFINEMENT_ERROR = re.compile(
    r"(?i:permission denied|operation not permitted|read-only file system|network is unreachable|"
    r"name resolution|no such host|invalid cross-device link)|\b(?:EACCES|EPERM|EROFS|ENETUNREACH|EAI_AGAIN)\b"
)


class Outcome(Enum):
    """Each value completes the sentence "the test ..."."""

    PASSED = "passed"
    REGRESSION = "passes on the base commit and fails on this change"
    REQUIREMENT_UNMET = "fails on this change"
    UNCONFIRMED = "fails on this change and on the base commit, and no task says what is required"
    INVALID = "was not a valid test file"
    NOT_LOADED = "could not load"
    UNDEFINED_NAME = "used a name that does not exist"
    NO_PROJECT_CODE = "ran no project code"
    CONFINED = "needed what the sandbox denies"
    TIMED_OUT = "timed out"
    FLAKY = "failed only once"


REJECTING_OUTCOMES = (Outcome.REGRESSION, Outcome.REQUIREMENT_UNMET)
FAILING_OUTCOMES = (*REJECTING_OUTCOMES, Outcome.UNCONFIRMED)


class Classification(NamedTuple):
    outcome: Outcome
    failure: TestResult | None = None


class ConfinedRun(NamedTuple):
    """The results of the tests in the counterexample's file."""

    tests: Sequence[TestResult]
    # The failures that the sandbox did not cause.
    failures: Sequence[TestResult]
    coverage: Coverage


class CounterexampleRunner:
    def __init__(self, change: Change, request: Request, sandbox: Sandbox, cache_directory: str) -> None:
        self._change = change
        self._suites = create_suites(change, request)
        self._sandbox = sandbox
        self._cache_directory = cache_directory
        self._private_home = create_private_home(cache_directory)

    def classify(self, test: Counterexample, *, has_requirement: bool) -> Classification:
        """`has_requirement` says whether `test` was written from a task or a goal."""
        path = choose_test_path(self._change, test)
        if path is None:
            return Classification(Outcome.INVALID)
        try:
            for suite in self._suites:
                run = self._run(suite, self._change.head, path, test.content)
                if any(result.status in EXECUTED_STATUSES for result in run.tests):
                    return self._classify_run(run, suite, path, test.content, has_requirement=has_requirement)
        except SuiteTimeoutError:
            return Classification(Outcome.TIMED_OUT)
        return Classification(Outcome.NOT_LOADED)

    def _classify_run(
        self, run: ConfinedRun, suite: Suite, path: str, content: str, *, has_requirement: bool
    ) -> Classification:
        if not run.failures:
            statuses = {result.status for result in run.tests}
            if Status.FAILED in statuses:
                return Classification(Outcome.CONFINED)
            if Status.PASSED in statuses:
                return Classification(Outcome.PASSED)
            return Classification(Outcome.NOT_LOADED)
        failures = [failure for failure in run.failures if self._ran_project_code(run, failure, path, content)]
        if not failures:
            return Classification(Outcome.NO_PROJECT_CODE)
        failed_again = {result.id for result in self._run(suite, self._change.head, path, content).failures}
        failures = [failure for failure in failures if failure.id in failed_again]
        if not failures:
            return Classification(Outcome.FLAKY)

        # A wrong guess at an API says nothing about the change, unless the same test passes on the base.
        words = set(re.findall(r"\w+", content))
        real_failures = [
            failure for failure in failures if not diagnosis.is_missing_symbol_error(failure.detail, words)
        ]
        if has_requirement and real_failures:
            return Classification(Outcome.REQUIREMENT_UNMET, real_failures[0])
        base_run = self._run(suite, self._change.base, path, content)
        passed_on_base = {result.id for result in base_run.tests if result.status is Status.PASSED}
        for failure in failures:
            if failure.id in passed_on_base:
                return Classification(Outcome.REGRESSION, failure)
        if real_failures:
            return Classification(Outcome.UNCONFIRMED, real_failures[0])
        return Classification(Outcome.UNDEFINED_NAME)

    def _ran_project_code(self, run: ConfinedRun, failure: TestResult, path: str, content: str) -> bool:
        if run.coverage.is_measured(path):
            return project_code.executed_project_code(self._change, run.coverage, failure, content)
        return project_code.calls_changed_code(self._change, content)

    def _run(self, suite: Suite, tree: Tree, path: str, content: str) -> ConfinedRun:
        """Each run gets a new snapshot, since a test may modify the one that it runs in."""
        language = languages.get_language(path)
        timeout = TIMEOUT
        if language and language.IS_COMPILED:
            timeout = COMPILED_TIMEOUT
        with suite.open_snapshot(tree, private=True) as snapshot:
            _remove_carried_credentials(snapshot, suite.workspace.carried_files, tree)
            snapshot.write_file(path, content.encode())
            unset_variables = list_variables_to_unset(snapshot.env, self._change.git.root)
            options = RunOptions(
                env=self._private_home,
                timeout=min(timeout, suite.timeout),
                wrapper=self._build_wrapper(snapshot, unset_variables),
                private=True,
            )
            watched_paths = [path, *project_code.list_production_files(self._change, tree)]
            run, coverage = measure_coverage_in(snapshot, suite, "", tree, select_files([path]), watched_paths, options)

        # go and cargo report a package or a binary in place of a file.
        tests = []
        for result in run.tests.values():
            if result.file == path or (not tree.has_file(result.file) and result.title in content):
                tests.append(result)
        failures = []
        for result in tests:
            if result.status is Status.FAILED and not _is_caused_by_sandbox(result.detail, unset_variables):
                failures.append(result)
        return ConfinedRun(tests, failures, coverage)

    def _build_wrapper(self, snapshot: Snapshot, unset_variables: Sequence[str]) -> list[str]:
        git = self._change.git
        # The runner's probes are files of this installation, and the snapshot borrows the repository's objects.
        required = [*verifguard.__path__, sys.prefix, sys.base_prefix, os.path.join(git.common_dir, "objects")]
        writable = [*snapshot.writable_directories, self._cache_directory]
        policy = build_policy(writable, git.root, required, snapshot.env)
        return ["env", *(f"-u{name}" for name in unset_variables), *self._sandbox(policy)]


@contextmanager
def open_runner(change: Change, request: Request) -> Iterator[CounterexampleRunner]:
    sandbox = find_sandbox()
    assert sandbox is not None, "a counterexample never runs without a sandbox"
    with tempfile.TemporaryDirectory(prefix="verifguard-", ignore_cleanup_errors=True) as directory:
        yield CounterexampleRunner(change, request, sandbox, os.path.realpath(directory))


def _remove_carried_credentials(snapshot: Snapshot, carried_paths: Iterable[str], tree: Tree) -> None:
    """`carry` in the manifest may have copied the user's `.env` into the snapshot."""
    for carried_path in carried_paths:
        root = Path(snapshot.directory, carried_path)
        for file in [root, *root.rglob("*")]:
            path = file.relative_to(snapshot.directory).as_posix()
            if is_credential_file(path) and file.is_file() and not tree.has_file(path):
                file.unlink()


def _is_caused_by_sandbox(detail: str, unset_variables: Sequence[str]) -> bool:
    if any(
        pattern.search(detail) for pattern in (CONFINEMENT_ERROR, diagnosis.CONNECTION_ERROR, diagnosis.NETWORK_ERROR)
    ):
        return True
    return not set(re.findall(r"\w+", detail)).isdisjoint(unset_variables)
