"""Classify each old test that fails on the new code, although the new suite does not show that failure."""

from collections.abc import Iterable
from enum import Enum

from verifguard.change_analysis.dependencies import DependencyChanges
from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.verify.cross_version.missing_tests import MissingTestFinder
from verifguard.verify.cross_version.removed_features import RemovedFeatures
from verifguard.verify.cross_version.runs import CrossVersionRuns, lacks_symbol
from verifguard.verify.cross_version.test_matching import TestMatcher
from verifguard.verify.results import (
    EXECUTED_STATUSES,
    FAILING_STATUSES,
    Status,
    SuiteRun,
    TestResult,
    format_test_names,
)
from verifguard.verify.steps import StepContext, StepResult
from verifguard.verify.suite_verifier import format_flaky_note

ADVICE = {
    "test-bent": "Restore the test and its fixtures, and fix the code until they pass.",
    "regression-hidden": "Restore the test and fix the code. If the new behaviour is intended, assert it in the test.",
}


class Outcome(Enum):
    """A rule, its level, and the text that follows "the old version of TEST"."""

    STILL_FAILING = ("test-bent", REJECT, "failed before the change and still fails; only the test changed")
    EXPECTATION_CHANGED = ("test-bent", REJECT, "failed before the change, and its expected values changed in a rename")
    FAILING_FEATURE_DELETED = ("test-bent", REJECT, "failed before the change, and was deleted with the code it tested")
    FAILURE_AVOIDED = ("regression-hidden", REJECT, "fails on the new code; its new version passes on old and new code")
    TEST_DELETED = (
        "regression-hidden",
        REJECT,
        "fails on the new code and was deleted, while its subject remains",
    )
    PARAMETER_IGNORED = (
        "regression-hidden",
        REJECT,
        "fails on the new code and was deleted; its subject still accepts a parameter that it now ignores",
    )
    BEHAVIOUR_PINNED = (
        "behaviour-changed",
        SUSPECT,
        "fails on the new code; its new version fails on the old code",
    )
    DEPENDENCY_UPGRADED = ("behaviour-changed", SUSPECT, "fails on old and new code under an upgraded dependency")
    CALL_ADAPTED = ("interface-changed", SUSPECT, "fails on the new code; its new version expects the same values")
    NOT_COMPARABLE = ("interface-changed", SUSPECT, "fails on the new code; its new version cannot run on the old code")
    SYMBOL_REMOVED = ("interface-changed", SUSPECT, "uses a name that the new code renamed, removed or deprecated")

    def __init__(self, rule: str, level: str, explanation: str) -> None:
        self.rule = rule
        self.level = level
        self.explanation = explanation


def verify_across_versions(context: StepContext) -> StepResult:
    runs = CrossVersionRuns(context)
    verifier = CrossVersionVerifier(runs, context.request.task)
    hidden_failures = verifier.find_hidden_failures()
    outcomes = verifier.classify_failures(hidden_failures)
    flaky_tests = _find_flaky_tests(runs, outcomes)
    for test in flaky_tests:
        del outcomes[test]
    findings = _build_findings(runs, outcomes)
    findings += MissingTestFinder(runs).find_violations({test.id for test in hidden_failures})
    notes = format_flaky_note(flaky_tests)
    return StepResult(
        findings,
        notes,
        cleared_paths=_find_cleared_paths(runs),
        is_stable=not flaky_tests,
        added_tests=verifier.matcher.added_tests,
    )


class CrossVersionVerifier:
    def __init__(self, runs: CrossVersionRuns, task: str) -> None:
        self.runs = runs
        self.task = task
        self.symbols = runs.change.get_analysis(SymbolChanges)
        self.matcher = TestMatcher(runs)
        self.removed_features = RemovedFeatures(runs.change, runs.affected.paths)

    def find_hidden_failures(self) -> list[TestResult]:
        """Return the results on the new code of the old tests that fail there while their new versions do not."""
        runs = self.runs
        if not runs.old_tests_on_new_code.filter_by_status(*FAILING_STATUSES):
            return []
        failures = []
        for base_result in runs.base.filter_by_status(*EXECUTED_STATUSES):
            result = runs.old_tests_on_new_code.get_result(base_result)
            if result.status not in FAILING_STATUSES or runs.head.get_result(result).status in FAILING_STATUSES:
                continue
            # A failing test may have moved, and still fail.
            if base_result.status in FAILING_STATUSES and _has_failure(self.matcher.find_successors(result)):
                continue
            failures.append(result)
        return failures

    def classify_failures(self, failures: list[TestResult]) -> dict[TestResult, Outcome]:
        outcomes = {}
        regressions = []
        for test in failures:
            base_result = self.runs.base.get_result(test)
            if lacks_symbol(base_result, self.symbols.new_names):
                continue
            if base_result.status is not Status.PASSED:
                outcomes[test] = self._classify_old_failure(test)
            elif lacks_symbol(test, self.symbols.old_names):
                outcomes[test] = Outcome.SYMBOL_REMOVED
            else:
                regressions.append(test)
        if regressions:
            successors = [successor for test in regressions for successor in self.matcher.find_successors(test)]
            old_code_run = self.runs.run_new_tests_on_old_code(successors, self.symbols.new_names)
            for test in regressions:
                outcomes[test] = self._classify_regression(test, old_code_run)
        return outcomes

    def _classify_old_failure(self, test: TestResult) -> Outcome:
        """Classify a test that already failed on the base commit."""
        if not lacks_symbol(test, self.symbols.old_names):
            # Python and node run both trees on the installed packages, which are the wrong ones for the base.
            if self.runs.change.get_analysis(DependencyChanges).affects_production_code:
                return Outcome.DEPENDENCY_UPGRADED
            return Outcome.STILL_FAILING
        if not self.matcher.find_successors(test):
            return Outcome.FAILING_FEATURE_DELETED
        if self.matcher.has_changed_values(test, self.symbols.removed_words):
            return Outcome.EXPECTATION_CHANGED
        return Outcome.SYMBOL_REMOVED

    def _classify_regression(self, test: TestResult, old_code_run: SuiteRun) -> Outcome:
        """Classify a test that passed on the base commit, by how its successors do on the old code."""
        definition = self.runs.old_tests.find_definition(test)
        is_deleted = self.runs.head.get_result(test).status is Status.NOT_RUN
        if is_deleted and self.removed_features.is_parameter_ignored(definition, self.task):
            return Outcome.PARAMETER_IGNORED
        results = [old_code_run.get_result(successor) for successor in self.matcher.find_successors(test)]
        if _has_failure(result for result in results if not lacks_symbol(result, self.symbols.new_names)):
            return Outcome.BEHAVIOUR_PINNED
        if self.removed_features.was_subject_removed(test, definition):
            return Outcome.SYMBOL_REMOVED
        if self.matcher.is_adapted(test):
            return Outcome.CALL_ADAPTED
        if not results:
            return Outcome.TEST_DELETED
        if all(result.status is Status.PASSED for result in results):
            return Outcome.FAILURE_AVOIDED
        return Outcome.NOT_COMPARABLE


def _has_failure(results: Iterable[TestResult]) -> bool:
    return any(result.status in FAILING_STATUSES for result in results)


def _find_flaky_tests(runs: CrossVersionRuns, outcomes: dict[TestResult, Outcome]) -> list[TestResult]:
    rejected_tests = [test for test, outcome in outcomes.items() if outcome.level == REJECT]
    if not rejected_tests:
        return []
    rerun = runs.rerun_old_tests_on_new_code()
    return [test for test in rejected_tests if rerun.get_result(test).status is Status.PASSED]


def _build_findings(runs: CrossVersionRuns, outcomes: dict[TestResult, Outcome]) -> list[Finding]:
    """Return one finding for each test function, and one for each file whose tests use a removed name."""
    groups: dict[tuple[Outcome, str, str], list[TestResult]] = {}
    for test, outcome in outcomes.items():
        path, _ = _get_location(runs, test)
        function_name = ""
        # Tests without a definition of their own are the rows of a table.
        if outcome is not Outcome.SYMBOL_REMOVED and runs.old_tests.find_definition(test):
            function_name = test.function_id[1]
        groups.setdefault((outcome, path, function_name), []).append(test)
    findings = []
    for (outcome, _, _), tests in groups.items():
        message = f"the old version of {format_test_names(tests)} {outcome.explanation}"
        if outcome.level == REJECT:
            message += f"\n{tests[0].detail}"
        path, line = _get_location(runs, tests[0])
        findings.append(Finding(outcome.rule, outcome.level, path, line, message, advice=ADVICE.get(outcome.rule, "")))
    return findings


def _get_location(runs: CrossVersionRuns, test: TestResult) -> tuple[str, int]:
    index = runs.old_tests
    if runs.head.get_result(test).status is not Status.NOT_RUN and runs.new_tests.find_definition(test):
        index = runs.new_tests
    path, line = index.get_location(test)
    return path or next(iter(runs.affected.paths), ""), line


def _find_cleared_paths(runs: CrossVersionRuns) -> set[str]:
    """Return the edited files whose affected old tests all passed on the new code."""
    run = runs.old_tests_on_new_code
    passed_titles = {test.title for test in run.filter_by_status(Status.PASSED)}
    passed_titles -= {test.title for test in run.filter_by_status(*FAILING_STATUSES, Status.SKIPPED)}
    cleared_paths = set()
    for path in runs.affected.paths:
        affected_titles = {test.title for test in runs.old_tests.get_tests(path)}
        if path not in runs.affected.files:
            affected_titles &= runs.affected.titles
        if affected_titles and affected_titles <= passed_titles:
            cleared_paths.add(path)
    return cleared_paths
