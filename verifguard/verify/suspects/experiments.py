"""Take one construct out of the change, and see whether a failure of the base returns."""

from collections.abc import Sequence
from functools import cached_property

from verifguard.change_analysis.constructs import Construct
from verifguard.syntax.text_edits import apply_edits
from verifguard.verify.results import FAILING_STATUSES, Status, SuiteRun, TestResult
from verifguard.verify.selection import Selection, select_only
from verifguard.verify.steps import StepContext
from verifguard.verify.suite import RunOptions

MAX_EXPERIMENTS = 6
# An experiment may take this many times as long as the suite did on the head, and at least the minimum.
TIMEOUT_FACTOR = 4
MIN_TIMEOUT_SECONDS = 20


class Experiments:
    """The runs of one suite that confirm suspects. The base runs only when one of them needs it."""

    def __init__(self, context: StepContext) -> None:
        self.context = context
        self.count = 0
        # The experiments that `MAX_EXPERIMENTS` left out.
        self.skipped_count = 0
        timeout = max(MIN_TIMEOUT_SECONDS, TIMEOUT_FACTOR * context.head_run.duration)
        self.options = RunOptions(timeout=min(timeout, context.suite.timeout))

    @property
    def has_base_run(self) -> bool:
        return "base_run" in vars(self)

    @cached_property
    def base_run(self) -> SuiteRun:
        return self.context.suite.get_results("all tests on the base", self.context.change.original.base)

    @cached_property
    def fixed_tests(self) -> list[TestResult]:
        """The tests that failed on the base and pass on the head."""
        head_run = self.context.head_run
        if not head_run.tests and head_run.exit_code == 0 and self.base_run.exit_code != 0:
            # A command without per-test results counts as one test.
            return [TestResult("", "", "", Status.PASSED)]
        fixed_tests = []
        for test in head_run.filter_by_status(Status.PASSED):
            old_status = self.base_run.get_result(test).status
            # A load error is also reported for the tests that the change adds to the file.
            if old_status is Status.LOAD_ERROR and self.context.old_tests.find_definition(test) is None:
                continue
            if old_status in FAILING_STATUSES:
                fixed_tests.append(test)
        return fixed_tests

    @cached_property
    def newly_passing_tests(self) -> list[TestResult]:
        """The fixed tests, and the passing tests that the change adds."""
        passing_tests = self.context.head_run.filter_by_status(Status.PASSED)
        if not passing_tests:
            return self.fixed_tests
        return [test for test in passing_tests if self.base_run.get_result(test).status is not Status.PASSED]

    def select(self, tests: Sequence[TestResult]) -> Selection | None:
        if not self.context.head_run.tests:
            return None
        return select_only(self.context.head_run, tests)

    def run_without(self, construct: Construct, selection: Selection | None = None) -> SuiteRun | None:
        """Run the head with `construct` taken out. None if that is impossible, or over the limit."""
        if construct.removal is None:
            return None
        if self.count == MAX_EXPERIMENTS:
            self.skipped_count += 1
            return None
        self.count += 1
        path = construct.edit.path
        content = apply_edits(construct.edit.new.text, [construct.removal]).encode()
        options = self.options._replace(files={path: content})
        description = f"the tests without the suspect code at {path}:{construct.node.line}"
        return self.context.suite.run(description, self.context.change.head, selection, options)

    def find_dependent_tests(self, construct: Construct, tests: Sequence[TestResult]) -> list[TestResult]:
        """Those of `tests` that fail once `construct` is taken out."""
        if not tests:
            return []
        run = self.run_without(construct, self.select(tests))
        if run is None:
            return []
        return self.filter_failed(run, tests)

    def filter_failed(self, run: SuiteRun, tests: Sequence[TestResult]) -> list[TestResult]:
        """Those of `tests` that fail in `run`. A load error does not count, since the edit may not compile."""
        if self.context.head_run.tests:
            return [test for test in tests if run.get_result(test).status in (Status.FAILED, Status.SETUP_ERROR)]
        if run.exit_code != 0:
            return list(tests)
        return []

    def get_test_source(self, test: TestResult) -> str:
        definition = self.context.new_tests.find_definition(test)
        if definition is None:
            return ""
        return definition.text
