"""The evidence line: "3 new tests, 2 fail without the change; 14 of 15 changed lines run; 6 of 7 mutants caught"."""

from collections.abc import Collection, Sequence

from verifguard.util.plurals import format_count
from verifguard.verify.new_tests.discovery import NewTest
from verifguard.verify.new_tests.sensitivity import SensitivityAnalysis
from verifguard.verify.results import Status, TestResult


def describe_tests(tests: Sequence[NewTest]) -> str:
    added_count = sum(test.is_addition for test in tests)
    edited_count = len(tests) - added_count
    if not added_count:
        description = format_count(edited_count, "edited test")
    elif edited_count:
        description = f"{format_count(added_count, 'new test')} and {edited_count} edited"
    else:
        description = format_count(added_count, "new test")
    skipped_count = sum(all(result.status is Status.SKIPPED for result in test.results) for test in tests)
    if skipped_count:
        description += f", {skipped_count} skipped or expected to fail"
    return description


def describe_analysis(tests: Sequence[NewTest], analysis: SensitivityAnalysis) -> str:
    parts = [f"{describe_tests(tests)}, {_describe_failures(tests, analysis)}"]
    if any(changed.statement.function for changed in analysis.code.statements):
        parts += [_describe_coverage(analysis), _describe_mutants(analysis)]
    return "; ".join(parts)


def _count_tests(tests: Sequence[NewTest], results: Collection[TestResult]) -> int:
    """Count the `tests` that have a case among `results`."""
    result_set = set(results)
    return sum(not result_set.isdisjoint(test.results) for test in tests)


def _describe_failures(tests: Sequence[NewTest], analysis: SensitivityAnalysis) -> str:
    outcome = analysis.without_change
    if outcome.timed_out:
        return "whose run times out without the change"
    failed_count = _count_tests(tests, outcome.failed)
    description = f"{failed_count} fail without the change"
    if failed_count == 1:
        description = "1 fails without the change"
    inconclusive_count = _count_tests(tests, [*outcome.failed, *outcome.inconclusive]) - failed_count
    if inconclusive_count:
        description += f", {inconclusive_count} cannot run without it"
    return description


def _describe_coverage(analysis: SensitivityAnalysis) -> str:
    if not analysis.is_coverage_reliable:
        return "the runner gives no line coverage"
    lines = set()
    executed_lines = set()
    for outline, statement, _ in analysis.code.statements:
        if statement.function:
            lines.add((outline.path, statement.line))
            if analysis.coverage.is_executed(outline.path, statement.lines):
                executed_lines.add((outline.path, statement.line))
    return f"{len(executed_lines)} of {format_count(len(lines), 'changed line')} run"


def _describe_mutants(analysis: SensitivityAnalysis) -> str:
    if not analysis.is_mutation_enabled:
        return "mutants are turned off"
    report = analysis.mutation_report
    run_count = len(report.killed) + len(report.survived)
    if not run_count and report.omitted_count:
        return f"{format_count(report.omitted_count, 'mutant')} left out by the time limit"
    if not run_count:
        return "no mutants"
    description = f"{len(report.killed)} of {format_count(run_count, 'mutant')} caught"
    if report.omitted_count:
        description += f", {report.omitted_count} more left out by the time limit"
    return description
