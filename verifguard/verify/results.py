"""The per-test results of one run of a test command."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    """A test's outcome. If a test is reported more than once, the member that is defined last takes precedence."""

    NOT_RUN = ""
    RUNNING = "running"
    SKIPPED = "skipped"
    PASSED = "passed"
    FAILED = "failed"
    # A fixture or hook failed before the test's body ran.
    SETUP_ERROR = "setup-error"
    # The test's file or package could not be imported or compiled.
    LOAD_ERROR = "load-error"


FAILING_STATUSES = (Status.FAILED, Status.SETUP_ERROR, Status.LOAD_ERROR)
EXECUTED_STATUSES = (Status.PASSED, Status.FAILED, Status.SETUP_ERROR)

# (file, name)
type TestId = tuple[str, str]


class TestResult(NamedTuple):
    # Relative to the tree. For go it is the package's directory, and for cargo the test binary.
    file: str
    # The runner's full name for the test. Empty for a load error.
    name: str
    # The name as written in the source: no class, suite or parameters.
    title: str
    status: Status
    # The failure's text, or the reason for a skip.
    detail: str = ""
    # xfail, expectedFailure or todo. The status of such a test is SKIPPED.
    is_expected_failure: bool = False

    @property
    def id(self) -> TestId:
        return self.file, self.name

    @property
    def label(self) -> str:
        return self.name or self.file or "the suite"

    @property
    def function_id(self) -> TestId:
        """The id that the cases of a parametrized test, or the subtests of one function, share."""
        if self.name.startswith(self.title + "/"):
            return self.file, self.title
        prefix, separator, _ = self.name.partition(self.title + "[")
        if separator:
            return self.file, prefix + self.title
        return self.id


def format_test_names(tests: Sequence[TestResult]) -> str:
    if len(tests) == 1:
        return tests[0].label
    return f"{tests[0].label} (and {len(tests) - 1} more)"


class SuiteRun(NamedTuple):
    # With `continue_on_failure`, the failures in `tests` do not count towards the exit code.
    exit_code: int
    output: str
    tests: dict[TestId, TestResult]
    # The names of the runners that reported results.
    runners: frozenset[str] = frozenset()
    # Runners that started, and exited before their last test.
    unfinished_runners: frozenset[str] = frozenset()
    canary_statuses: frozenset[Status] = frozenset()
    # Seconds that the command took.
    duration: float = 0.0
    # The results come from the cache, and the command did not run.
    is_cached: bool = False

    def filter_by_status(self, *statuses: Status) -> list[TestResult]:
        return [test for test in self.tests.values() if test.status in statuses]

    def get_result(self, test: TestResult) -> TestResult:
        """Return this run's result for `test`, which may come from another run."""
        if test.id in self.tests:
            return self.tests[test.id]
        parts = test.file.split("/")
        for depth in range(len(parts), -1, -1):
            load_error = self.tests.get(("/".join(parts[:depth]), ""))
            if load_error:
                return test._replace(status=Status.LOAD_ERROR, detail=load_error.detail)
        if self.exit_code and not self.tests:
            return test._replace(status=Status.LOAD_ERROR, detail=self.output)
        return test._replace(status=Status.NOT_RUN, detail="")


def format_counts(run: SuiteRun) -> str:
    """Return a summary such as "872 passed, 4 skipped"."""
    counts = {
        "passed": len(run.filter_by_status(Status.PASSED)),
        "failed": len(run.filter_by_status(*FAILING_STATUSES)),
        "skipped": len(run.filter_by_status(Status.SKIPPED)),
    }
    if counts["passed"] == len(run.tests):
        return f"{len(run.tests)} of {len(run.tests)} tests passed"
    return ", ".join(f"{count} {label}" for label, count in counts.items() if count)
