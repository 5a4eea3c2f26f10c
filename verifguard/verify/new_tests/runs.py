"""Run the new tests alone: on the new code with coverage, on the old code, and on variants of the new code."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.git.tree import Tree
from verifguard.verify.coverage import Coverage, measure_coverage
from verifguard.verify.cross_version.runs import EMPTY_RUN, lacks_symbol
from verifguard.verify.hybrid_tree import build_old_code_tree
from verifguard.verify.mutation.tester import NO_LINT_ARGUMENTS
from verifguard.verify.results import Status, SuiteRun, TestResult
from verifguard.verify.selection import Selection, select_only
from verifguard.verify.steps import StepContext
from verifguard.verify.suite import RunOptions, SuiteTimeoutError

# The old code may loop forever on a new test. A run is stopped after this multiple of its normal time, plus the margin.
TIMEOUT_FACTOR = 2
TIMEOUT_MARGIN_SECONDS = 5
# The run with coverage may have to rebuild the project.
COVERAGE_MARGIN_SECONDS = 60


class RunOutcome(NamedTuple):
    """The tests that are in neither list passed."""

    failed: Sequence[TestResult] = ()
    # These did not load, lacked a name or were not run, which proves nothing.
    inconclusive: Sequence[TestResult] = ()
    # If true, `failed` has every test, since it is unknown which of them hung.
    timed_out: bool = False

    @property
    def all_passed(self) -> bool:
        return not (self.failed or self.inconclusive)


class NewTestRuns:
    def __init__(self, context: StepContext, tests: Collection[TestResult], watched_paths: Collection[str]) -> None:
        """Run `tests` with coverage. Those that pass without the rest of the suite become `self.tests`."""
        self.context = context
        self.start_time = time.monotonic()
        # A timeout may be due to a busy machine, so the verdict must not be cached.
        self.has_timed_out = False
        selection = select_only(context.head_run, tests)
        timeout = TIMEOUT_FACTOR * context.head_run.duration + COVERAGE_MARGIN_SECONDS
        options = RunOptions(timeout=timeout, runner_arguments=NO_LINT_ARGUMENTS)
        try:
            run, self.coverage = measure_coverage(
                context.suite, "the new tests with coverage", context.change.head, selection, watched_paths, options
            )
        except SuiteTimeoutError:
            self.has_timed_out = True
            run, self.coverage = EMPTY_RUN, Coverage()
        self.tests = [test for test in tests if run.get_result(test).status is Status.PASSED]
        self.duration = run.duration

    @property
    def elapsed_time(self) -> float:
        return time.monotonic() - self.start_time

    def run_on_old_code(self, *, uses_new_names: bool) -> RunOutcome:
        """Unless the tests use a name that the change adds, a missing name is the bug that the change fixes."""
        tree = build_old_code_tree(self.context.change)
        selection = select_only(self.context.head_run, self.tests)
        run = self._run("the new tests on the old code", tree, selection, {}, self.duration)
        return self._classify_results(run, self.tests, may_lack_names=uses_new_names)

    def run_on_variant(self, description: str, files: Mapping[str, bytes], tests: Sequence[TestResult]) -> RunOutcome:
        selection = select_only(self.context.head_run, tests)
        run = self._run(f"the new tests {description}", self.context.change.head, selection, files, self.duration)
        return self._classify_results(run, tests)

    def run_other_tests_on_old_code(self) -> RunOutcome:
        """Run the rest of the suite, which may hold a test that the change fixed, or one whose data it extended."""
        head_run = self.context.head_run
        new_ids = {test.id for test in self.tests}
        tests = [test for test in head_run.filter_by_status(Status.PASSED) if test.id not in new_ids]
        if not tests:
            return RunOutcome()
        tree = build_old_code_tree(self.context.change)
        run = self._run("the other tests on the old code", tree, None, {}, head_run.duration)
        return self._classify_results(run, tests)

    def _run(
        self,
        description: str,
        tree: Tree,
        selection: Selection | None,
        files: Mapping[str, bytes],
        normal_duration: float,
    ) -> SuiteRun | None:
        """Return None if the run times out."""
        timeout = TIMEOUT_FACTOR * normal_duration + TIMEOUT_MARGIN_SECONDS
        options = RunOptions(files=files, timeout=timeout, runner_arguments=NO_LINT_ARGUMENTS)
        try:
            return self.context.suite.run(description, tree, selection, options)
        except SuiteTimeoutError:
            self.has_timed_out = True
            return None

    def _classify_results(
        self, run: SuiteRun | None, tests: Sequence[TestResult], *, may_lack_names: bool = True
    ) -> RunOutcome:
        if run is None:
            return RunOutcome(failed=tests, timed_out=True)
        new_names = self.context.change.get_analysis(SymbolChanges).new_names
        failed = []
        inconclusive = []
        for test in tests:
            result = run.get_result(test)
            if result.status is Status.PASSED:
                continue
            has_failed = result.status in (Status.FAILED, Status.SETUP_ERROR)
            if has_failed and not (may_lack_names and lacks_symbol(result, new_names)):
                failed.append(test)
            else:
                inconclusive.append(test)
        return RunOutcome(failed, inconclusive)
