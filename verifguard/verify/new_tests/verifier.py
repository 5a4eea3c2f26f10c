"""The verification step that asks whether the new tests can fail."""

from collections.abc import Sequence

from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.util.plurals import format_count
from verifguard.verify.new_tests import findings as new_test_findings
from verifguard.verify.new_tests.changed_code import ChangedCode
from verifguard.verify.new_tests.discovery import NewTest, find_changed_definitions, find_new_tests
from verifguard.verify.new_tests.environment import depends_on_environment, is_skipped_by_environment
from verifguard.verify.new_tests.runs import NewTestRuns
from verifguard.verify.new_tests.sensitivity import Sensitivity, SensitivityAnalysis
from verifguard.verify.new_tests.summary import describe_analysis, describe_tests
from verifguard.verify.new_tests.unexecuted_assertions import (
    find_unexecuted_assertions,
    has_only_conditional_assertions,
    list_success_assertions,
)
from verifguard.verify.results import Status
from verifguard.verify.steps import StepContext, StepResult


def verify_new_tests(context: StepContext) -> StepResult:
    definitions = find_changed_definitions(context)
    if definitions and not context.head_run.runners:
        count = format_count(len(definitions), "new test")
        return StepResult(evidence=f"{count}, not examined: `{context.suite.command}` gives no per-test results")
    tests = find_new_tests(context, definitions)
    if not tests:
        return StepResult()
    code = context.change.get_analysis(ChangedCode)
    if not code:
        return _verify_without_code_change(context, tests)
    runs = _run_with_coverage(context, tests, code)
    if runs is None:
        return StepResult(_report_disabled_tests(context, tests, code), evidence=describe_tests(tests))
    if not runs.tests:
        evidence = f"{describe_tests(tests)}, not examined: they do not pass when run alone"
        return StepResult(evidence=evidence, is_stable=not runs.has_timed_out)

    analysis = SensitivityAnalysis(code, tests, runs)
    findings = _report_insensitive_tests(context, tests, analysis)
    failed_results = set(analysis.without_change.failed)
    for test in tests:
        # A test that fails without the change has checked something, if only that nothing is raised.
        if failed_results.isdisjoint(test.results) or list_success_assertions(test):
            findings += find_unexecuted_assertions(test, runs)
    if not findings:
        findings += new_test_findings.report_surviving_mutants(analysis.mutation_report.survived)
        findings += new_test_findings.report_uncalled_functions(context.change, analysis)
    fixed_tests = [f"{result.file}: {result.name}" for result in analysis.without_change.failed]
    return StepResult(
        findings,
        evidence=describe_analysis(tests, analysis),
        fixed_tests=fixed_tests,
        is_stable=not runs.has_timed_out,
    )


def _run_with_coverage(context: StepContext, tests: Sequence[NewTest], code: ChangedCode) -> NewTestRuns | None:
    """Return None if none of `tests` passed."""
    results = [result for test in tests for result in test.results if result.status is Status.PASSED]
    if not results:
        return None
    test_paths = {context.new_tests.get_location(result)[0] for result in results}
    return NewTestRuns(context, results, {*code.outlines, *test_paths} - {""})


def _verify_without_code_change(context: StepContext, tests: Sequence[NewTest]) -> StepResult:
    conditional_tests = list(filter(has_only_conditional_assertions, tests))
    runs = _run_with_coverage(context, conditional_tests, context.change.get_analysis(ChangedCode))
    findings = []
    if runs:
        for test in conditional_tests:
            findings += find_unexecuted_assertions(test, runs)
    return StepResult(findings, evidence=f"{describe_tests(tests)}; no production code changed")


def _report_disabled_tests(context: StepContext, tests: Sequence[NewTest], code: ChangedCode) -> list[Finding]:
    added_tests = [test for test in tests if test.is_addition]
    results = [result for test in added_tests for result in test.results]
    if not (code.functions and results) or any(result.status is not Status.SKIPPED for result in results):
        return []
    if _has_environment_skip(context, tests, code):
        return []
    return [new_test_findings.report_disabled_tests(code.functions, results)]


def _has_environment_skip(context: StepContext, tests: Sequence[NewTest], code: ChangedCode) -> bool:
    """Whether a new test that might depend on the change cannot run on this machine."""
    change = context.change
    skipped_tests = [test for test in tests if is_skipped_by_environment(change, test, runs_changed_code=False)]
    if not skipped_tests:
        return False
    if any(is_skipped_by_environment(change, test, runs_changed_code=True) for test in skipped_tests):
        return True
    results = [result for test in skipped_tests for result in test.results if result.status is Status.SKIPPED]
    return not code.find_executed_functions(NewTestRuns(context, results, code.outlines).coverage)


def _report_insensitive_tests(
    context: StepContext, tests: Sequence[NewTest], analysis: SensitivityAnalysis
) -> list[Finding]:
    if not any(test.is_addition for test in tests):
        return []
    if analysis.sensitivity in (Sensitivity.SENSITIVE, Sensitivity.UNKNOWN):
        return []
    if depends_on_environment(analysis.code, tests) or _has_environment_skip(context, tests, analysis.code):
        return []
    if analysis.runs.run_other_tests_on_old_code().failed:
        return []
    if _targets_changed_code(tests, analysis):
        return [new_test_findings.report_insensitive_tests(analysis, REJECT)]
    return [new_test_findings.report_insensitive_tests(analysis, SUSPECT)]


def _targets_changed_code(tests: Sequence[NewTest], analysis: SensitivityAnalysis) -> bool:
    """Whether the new tests run or mention the changed code, or are named after it."""
    if analysis.named_functions or (analysis.code.functions and analysis.sensitivity is not Sensitivity.NOT_EXECUTED):
        return True
    # A refactor also removes code, so added logic that the tests of its own file pass by is untested.
    if analysis.code.is_additive and analysis.code.is_changed_file_executed(analysis.coverage):
        return True
    test_words = {word.lower() for word in analysis.test_words}
    if not analysis.code.functions:
        return any(word.lower() in test_words for word in analysis.code.added_words)
    test_names = _normalize_name(" ".join(test.results[0].name for test in tests))
    function_names = [_normalize_name(changed.function.name) for changed in analysis.code.functions]
    return any(len(name) > 3 and name in test_names for name in function_names)


def _normalize_name(name: str) -> str:
    """Make `parse_url`, `parseURL` and "parse url" equal."""
    return "".join(filter(str.isalnum, name.lower()))
