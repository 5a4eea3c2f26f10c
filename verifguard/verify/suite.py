"""Run one test command on a tree, and collect its per-test results."""

import os
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.git.tree import Tree
from verifguard.request import Request
from verifguard.util.escaping import strip_ansi
from verifguard.util.subprocesses import CommandResult, run_command
from verifguard.verify.diagnosis import is_outage
from verifguard.verify.result_cache import BASE_RUN_LIFETIME_SECONDS, REJECTION_LIFETIME_SECONDS, ResultCache
from verifguard.verify.results import FAILING_STATUSES, Status, SuiteRun
from verifguard.verify.runners import events, instrumentation
from verifguard.verify.runners.reports import collection as reports
from verifguard.verify.runners.reports import jvm
from verifguard.verify.selection import Selection, filter_run
from verifguard.verify.snapshots.foreign_imports import require_snapshot_imports
from verifguard.verify.snapshots.snapshot import Snapshot
from verifguard.verify.snapshots.workspace import Workspace


class SuiteTimeoutError(Fault):
    """The test command did not finish within its timeout."""


class RunOptions(NamedTuple):
    # Content to write into the snapshot before the run, by path.
    files: Mapping[str, bytes] = {}
    # Variables that are added to the environment. NODE_OPTIONS and PYTHONPATH still get the probes.
    env: Mapping[str, str] = {}
    # Extra command-line arguments, by runner name: pytest, jest, vitest, mocha, node:test, go or cargo.
    runner_arguments: Mapping[str, Sequence[str]] = {}
    # Absolute paths of scripts that every Python process of the run executes at startup.
    python_startup_files: Sequence[str] = ()
    # Seconds. None means the suite's timeout.
    timeout: float | None = None
    # An argv prefix for the command, such as a sandbox.
    wrapper: Sequence[str] = ()
    # Stop at the first failure, where the runner supports it.
    fail_fast: bool = False
    # The run leaves no build output in the cache, and its output appears in no error message.
    private: bool = False
    # A runner whose tests fail exits 0, so that the rest of the command runs too.
    continue_on_failure: bool = True
    # Test files that may receive the canary, in order of preference. None means no canary.
    canary_hosts: Sequence[str] | None = None


DEFAULT_OPTIONS = RunOptions()


class _Job(NamedTuple):
    snapshot: Snapshot
    description: str
    selection: Selection
    options: RunOptions
    # Empty if the run has no canary.
    canary_name: str


class Suite:
    """One test command. Each `description` is reported as progress, unless it is empty."""

    def __init__(self, command: str, change: Change, request: Request) -> None:
        self.command = command
        self.request = request
        self.timeout = change.manifest.tests.timeout
        self.report_patterns = change.manifest.tests.reports
        self.workspace = change.get_analysis(Workspace)
        self.cache = change.get_analysis(ResultCache)

    def open_snapshot(self, tree: Tree, *, private: bool = False) -> AbstractContextManager[Snapshot]:
        return self.workspace.open_snapshot(tree, self.command, private=private)

    def get_results(self, description: str, tree: Tree, selection: Selection | None = None) -> SuiteRun:
        """Like `run`, but reuse the results of `tree` from when it was a head, or from a recent call."""
        selection = selection or Selection()
        head_run = self.cache.load_run(self.command, tree, BASE_RUN_LIFETIME_SECONDS)
        if head_run:
            return filter_run(head_run, selection)
        # No rerun has confirmed the failures in such a run, so it expires as soon as a rejection does.
        run = self.cache.load_run(self.command, tree, REJECTION_LIFETIME_SECONDS, selection)
        if run is None:
            run = self.run(description, tree, selection)
            if _has_working_environment(run):
                self.cache.save_run(self.command, tree, run, selection)
        return run

    def run(
        self, description: str, tree: Tree, selection: Selection | None = None, options: RunOptions = DEFAULT_OPTIONS
    ) -> SuiteRun:
        """Run the command in a new snapshot of `tree`."""
        with self.open_snapshot(tree, private=options.private) as snapshot:
            return self.run_in(snapshot, description, selection, options)

    def run_in(
        self,
        snapshot: Snapshot,
        description: str,
        selection: Selection | None = None,
        options: RunOptions = DEFAULT_OPTIONS,
    ) -> SuiteRun:
        """Run the command in `snapshot`, which can serve any number of runs."""
        if description:
            self.request.progress(f"running {description}: {self.command}")
        for path, content in options.files.items():
            snapshot.write_file(path, content)
        selection = selection or Selection()
        canary_name = ""
        if options.canary_hosts is not None:
            # A random name cannot be special-cased by the code under test.
            canary_name = "z" + secrets.token_hex(5)
        job = _Job(snapshot, description, selection, options, canary_name)
        if self.report_patterns:
            return self._run_with_reports(job)
        return self._execute(job)

    def _run_with_reports(self, job: _Job) -> SuiteRun:
        """No probe runs inside these runners, so their options and the canary are set up before the command starts."""
        snapshot = job.snapshot
        options = job.options
        env = snapshot.env | dict(options.env)
        maven_env = jvm.build_maven_environment(
            env, job.selection.only_files, continue_on_failure=options.continue_on_failure
        )
        job = job._replace(options=options._replace(env={**options.env, **maven_env}))
        canary_files = jvm.build_canary_files(snapshot, options.canary_hosts or (), job.canary_name)
        gradle_files = {}
        if options.continue_on_failure:
            gradle_files = jvm.build_gradle_files(snapshot)
        with snapshot.override_files(canary_files | gradle_files):
            run = self._execute(job)
        if canary_files and run.exit_code and not run.filter_by_status(*FAILING_STATUSES):
            # The canary may have failed the build or a format check, and so hidden the command's own exit code.
            self.request.progress(f"running {job.description} without the canary: {self.command}")
            run = self._execute(job)._replace(canary_statuses=run.canary_statuses)
        return run

    def _execute(self, job: _Job) -> SuiteRun:
        snapshot = job.snapshot
        options = job.options
        reports.remove_reports(snapshot, self.report_patterns)
        probes = instrumentation.install_probes(snapshot, _build_plan(job), options.env, options.python_startup_files)
        argv = [*options.wrapper, "bash", "-c", instrumentation.prepare_script(self.command, snapshot)]
        timeout = options.timeout or self.timeout
        counter = events.ResultCounter(probes.directory)

        def report_count(elapsed: float) -> None:
            if job.description and counter.update_count():
                self.request.progress_counts(f"{counter.count} tests done")

        start_time = time.monotonic()
        result = run_command(argv, cwd=snapshot.directory, env=probes.env, timeout=timeout, on_poll=report_count)
        duration = time.monotonic() - start_time
        output = _clean_output(result.output, snapshot)
        if result.timed_out:
            message = (
                f"`{self.command}` timed out after {timeout:g} s, running {job.description or 'the tests'}. "
                "Fix the test that hangs, or raise `timeout` under [tests]."
            )
            if not options.private:
                message += f"\n{output}"
            raise SuiteTimeoutError(message)
        require_snapshot_imports(snapshot, events.read_foreign_imports(probes.directory))
        run = events.build_run(result.exit_code, output, events.read_events(probes.directory))
        run = reports.add_reported_tests(run, snapshot, self.report_patterns, job.canary_name)
        return run._replace(duration=duration)


def create_suites(change: Change, request: Request) -> list[Suite]:
    """Return a Suite for each test command in the manifest."""
    return [Suite(command, change, request) for command in change.manifest.tests.command]


def run_script(snapshot: Snapshot, script: str, timeout: float) -> CommandResult:
    """Run a bash script that imports the project from `snapshot`. No per-test results are collected."""
    probes = instrumentation.install_probes(snapshot, None, {}, ())
    command = instrumentation.prepare_script(script, snapshot)
    result = run_command(command, cwd=snapshot.directory, env=probes.env, timeout=timeout)
    require_snapshot_imports(snapshot, events.read_foreign_imports(probes.directory))
    return result._replace(output=_clean_output(result.output, snapshot))


def _has_working_environment(run: SuiteRun) -> bool:
    if run.exit_code or run.unfinished_runners or run.filter_by_status(Status.SETUP_ERROR, Status.LOAD_ERROR):
        return False
    return not any(is_outage(test.detail) for test in run.filter_by_status(Status.FAILED))


def _clean_output(output: str, snapshot: Snapshot) -> str:
    return strip_ansi(output).replace(snapshot.directory + os.sep, "")


def _build_plan(job: _Job) -> dict[str, object]:
    """Return the settings that `probes.channel.Channel` reads."""
    selection = job.selection
    options = job.options
    return {
        "root": job.snapshot.directory,
        "canary_name": job.canary_name,
        "canary_hosts": list(options.canary_hosts or ()),
        "skipped_files": list(selection.skipped_files),
        "skipped_tests": list(selection.skipped_tests),
        "only_files": list(selection.only_files),
        "needed_names": list(selection.needed_names),
        "overrides_command": selection.overrides_command,
        "is_partial": selection.is_partial,
        "continue_on_failure": options.continue_on_failure,
        "fail_fast": options.fail_fast,
        "runner_arguments": {runner: list(arguments) for runner, arguments in options.runner_arguments.items()},
    }
