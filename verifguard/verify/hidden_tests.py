"""Run tests that are kept outside the repository. None of their names, text or output leaves this module."""

import os
import posixpath
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import REJECT, Finding
from verifguard.git.tree import decode_text
from verifguard.util.plurals import format_count
from verifguard.verify.results import FAILING_STATUSES, Status, SuiteRun, TestResult
from verifguard.verify.selection import select_matching
from verifguard.verify.suite import RunOptions, Suite

IGNORED_DIRECTORIES = frozenset({".git", "__pycache__", ".pytest_cache"})
INVALID_SOURCE = b"this ( is no test\n"
ADVICE = "Make the code do what was asked in general, not only for the tests that you can see."

# Each suite with its run on the head tree.
type HeadRuns = Sequence[tuple[Suite, SuiteRun]]


class HiddenOutcome(NamedTuple):
    # Empty if no test failed.
    failure_message: str = ""
    uncollected_file_count: int = 0


def load_hidden_tests(directory: str) -> HiddenTests:
    sources = {}
    for parent, directory_names, file_names in Path(directory).walk():
        directory_names[:] = sorted(set(directory_names) - IGNORED_DIRECTORIES)
        for source in (parent / name for name in sorted(file_names)):
            if source.is_file():
                sources[source.relative_to(directory).as_posix()] = source
    if not sources:
        raise Fault(f"{directory} contains no tests. Give --hidden a directory that does.")
    return HiddenTests(sources)


class HiddenTests:
    def __init__(self, sources: Mapping[str, Path]) -> None:
        """`sources` has the file to copy for each path in the snapshot."""
        self.sources = sources
        self.titles_by_path: dict[str, set[str]] = {}
        for path in filter(languages.get_language, sources):
            module = languages.read_module(path, decode_text(sources[path].read_bytes()))
            if module.tests:
                self.titles_by_path[path] = {test.name for test in module.tests}

    def list_default_commands(self) -> list[str]:
        """Return the commands to use if the manifest has none."""
        test_languages = filter(None, map(languages.get_language, self.titles_by_path))
        commands = sorted({language.DEFAULT_TEST_COMMAND for language in test_languages})
        if not commands:
            raise Fault('hidden tests need a command to run them. Under [tests], add: command = "your test command"')
        return commands

    def verify(self, change: Change, head_runs: HeadRuns) -> list[Finding]:
        outcome = self._run(change, head_runs)
        if outcome.uncollected_file_count:
            relocated = self._relocate(change, head_runs)
            if relocated:
                outcome = relocated._run(change, head_runs)
        if outcome.uncollected_file_count:
            raise Fault(
                f"the test command did not collect {outcome.uncollected_file_count} of the hidden test files. Lay the "
                "hidden directory out like the repository, with each file where the command looks for tests."
            )
        if outcome.failure_message:
            return [Finding("hidden-failed", REJECT, "", 0, outcome.failure_message, advice=ADVICE)]
        return []

    def _relocate(self, change: Change, head_runs: HeadRuns) -> HiddenTests | None:
        """Move the files that are in none of the project's directories next to the project's own tests."""
        project_paths = change.head.list_entries()
        suffixes = tuple(posixpath.splitext(path)[1] for path in self.titles_by_path or self.sources)
        test_paths = {path for path in project_paths if path.endswith(suffixes) and change.is_test(path)}
        collected_paths = test_paths.intersection(test.file for _, run in head_runs for test in run.tests.values())
        shallowest_path = min(collected_paths or test_paths, key=lambda path: (path.count("/"), path), default="")
        top_directories = {path.partition("/")[0] for path in project_paths if "/" in path}
        sources = {}
        for path, source in self.sources.items():
            if path.partition("/")[0] not in top_directories:
                path = posixpath.join(posixpath.dirname(shallowest_path), path)
            sources[path] = source
        # No hidden file may overwrite another.
        if sources == self.sources or len(sources) != len(self.sources):
            return None
        return HiddenTests(sources)

    def _run(self, change: Change, head_runs: HeadRuns) -> HiddenOutcome:
        hidden_results: list[TestResult] = []
        broken_project_tests: list[TestResult] = []
        for suite, head_run in head_runs:
            run = self._run_suite(change, suite, head_run)
            for test in run.tests.values():
                if self._is_hidden(test):
                    hidden_results.append(test)
                elif test.status in FAILING_STATUSES and head_run.get_result(test).status not in FAILING_STATUSES:
                    # A hidden fixture or helper can fail one of the project's own tests.
                    broken_project_tests.append(test)
            has_failure = broken_project_tests or any(test.status is not Status.PASSED for test in hidden_results)
            if not has_failure and (run.unfinished_runners or (run.exit_code and not head_run.exit_code)):
                return HiddenOutcome("hidden tests failed; the command does not say how many")
        results = hidden_results + broken_project_tests
        failed_count = self._count_tests([test for test in results if test.status is not Status.PASSED])
        if failed_count:
            total_count = self._count_tests(results)
            return HiddenOutcome(f"{failed_count} of {format_count(total_count, 'hidden test')} failed")
        return HiddenOutcome(uncollected_file_count=self._count_uncollected_files(change, head_runs, hidden_results))

    def _run_suite(self, change: Change, suite: Suite, head_run: SuiteRun) -> SuiteRun:
        selection = None
        # Hidden data or helpers could affect any test.
        if len(self.titles_by_path) == len(self.sources):
            selection = select_matching(head_run.tests.values(), self._is_hidden, self.sources.__contains__)
        with suite.open_snapshot(change.head, private=True) as snapshot:
            for path, source in self.sources.items():
                snapshot.write_file(path, source.read_bytes())
                shutil.copymode(source, os.path.join(snapshot.directory, path))
            return suite.run_in(snapshot, "the hidden tests", selection, RunOptions(private=True))

    def _is_hidden(self, test: TestResult) -> bool:
        if languages.get_language(test.file):
            return test.file in self.sources
        # go and cargo report no file.
        return test.file in self.sources or any(test.title in titles for titles in self.titles_by_path.values())

    def _count_tests(self, results: list[TestResult]) -> int:
        """A load error counts for every test in its file."""
        count = 0
        for test in results:
            if not test.name and test.file in self.titles_by_path:
                count += len(self.titles_by_path[test.file])
            else:
                count += 1
        return count

    def _count_uncollected_files(self, change: Change, head_runs: HeadRuns, results: list[TestResult]) -> int:
        runs_without_results = [(suite, run) for suite, run in head_runs if not run.runners]
        if len(runs_without_results) == len(head_runs):
            count = len(self.sources)
        else:
            reported = {test.file for test in results} | {test.title for test in results}
            paths = [path for path in self.titles_by_path if _is_collected_by_default(path)]
            count = sum(reported.isdisjoint({path, *self.titles_by_path[path]}) for path in paths)
        if count and any(self._fails_on_invalid_files(change, suite, run) for suite, run in runs_without_results):
            return 0
        return count

    def _fails_on_invalid_files(self, change: Change, suite: Suite, head_run: SuiteRun) -> bool:
        """Without per-test results, this is the only evidence that the command reads the hidden files."""
        if head_run.exit_code:
            return False
        options = RunOptions(files=dict.fromkeys(self.sources, INVALID_SOURCE), private=True)
        return bool(suite.run("invalid copies of the hidden tests", change.head, options=options).exit_code)


def _is_collected_by_default(path: str) -> bool:
    """Other files define tests only for collected ones to inherit or call."""
    language = languages.get_language(path)
    return bool(language and language.is_collected(path))
