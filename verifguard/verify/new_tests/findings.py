"""The findings about new tests. Each one's advice says which test to write."""

from collections.abc import Sequence

from verifguard.change import Change
from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.verify.mutation.mutants import Mutant
from verifguard.verify.new_tests.changed_code import FunctionChange
from verifguard.verify.new_tests.sensitivity import Sensitivity, SensitivityAnalysis
from verifguard.verify.results import TestResult, format_test_names

MAX_REPORTED_MUTANTS = 3
MAX_LISTED_FUNCTIONS = 3


def report_disabled_tests(functions: Sequence[FunctionChange], tests: Sequence[TestResult]) -> Finding:
    names = _format_function_names(functions)
    message = f"{names} changed, and every new test is skipped or expected to fail: {format_test_names(tests)}"
    advice = f"Enable the test, and fix {names} until it passes."
    return Finding("change-untested", REJECT, *functions[0].location, message, advice=advice)


def report_insensitive_tests(analysis: SensitivityAnalysis, level: str) -> Finding:
    functions = analysis.named_functions or analysis.executed_functions or analysis.code.functions
    path, line = (functions or analysis.code.statements)[0].location
    names = _format_function_names(functions) or path
    tests = format_test_names(analysis.runs.tests)
    advice = (
        f"Write a test that runs the real {names}, with no mock or copy in its place, on an input that the change "
        "affects. Assert the exact result, and check that the test fails without the change."
    )
    if analysis.sensitivity is Sensitivity.ACCEPTS_PLACEHOLDER:
        message = f"the new tests still pass when {names} only returns `{analysis.passing_placeholder}`: {tests}"
        return Finding("change-untested", level, path, line, message, advice=advice)
    if analysis.sensitivity is Sensitivity.INSENSITIVE:
        message = f"the new tests pass with and without the change to {names}: {tests}"
        for changed in analysis.code.statements:
            if changed.statement.function and not analysis.may_be_executed(changed):
                advice += f" No new test reaches {changed.outline.path}:{changed.statement.line}."
                break
        return Finding("change-untested", level, path, line, message, advice=advice)
    message = f"the new tests still pass when {names} only raises an error: {tests}"
    if level == REJECT and analysis.named_functions:
        path, line = analysis.runs.context.new_tests.get_location(analysis.runs.tests[0])
        return Finding("test-vacuous", level, path, line, message, advice=advice)
    return Finding("change-untested", level, path, line, message, advice=advice)


def report_surviving_mutants(mutants: Sequence[Mutant]) -> list[Finding]:
    """Report the first survivor in each function."""
    first_mutants = {mutant.statement.function: mutant for mutant in reversed(mutants)}.values()
    findings = []
    for mutant in [mutant for mutant in mutants if mutant in first_mutants][:MAX_REPORTED_MUTANTS]:
        message = f"no new test fails after {mutant.description}"
        advice = "Add an assertion or a test case whose result depends on this line."
        findings.append(Finding("mutant-survived", SUSPECT, mutant.outline.path, mutant.line, message, advice=advice))
    return findings


def report_uncalled_functions(change: Change, analysis: SensitivityAnalysis) -> list[Finding]:
    # A renamed function is not new.
    if change.get_analysis(SymbolChanges).removed:
        return []
    functions = [changed for changed in analysis.named_functions if _is_called_only_by_tests(change, changed)]
    if not functions:
        return []
    message = f"only tests call the new {_format_function_names(functions)}"
    advice = "Call it from the code that needs it, and test through that code. If it is public API, document it."
    return [Finding("change-untested", SUSPECT, *functions[0].location, message, advice=advice)]


def _is_called_only_by_tests(change: Change, changed: FunctionChange) -> bool:
    name = changed.function.name
    symbols = change.get_analysis(SymbolChanges)
    # A framework may call a method or a decorated function without naming it.
    if name not in symbols.added or not changed.function.is_top_level or changed.outline.token_counts[name] > 1:
        return False
    # Any other mention counts, since documentation or an entry point makes it public.
    other_paths = set(change.head.grep([name])) - {changed.outline.path}
    return all(map(change.is_test, other_paths))


def _format_function_names(functions: Sequence[FunctionChange]) -> str:
    names = list(dict.fromkeys(f"`{changed.function.qualified_name or changed.outline.path}`" for changed in functions))
    text = ", ".join(names[:MAX_LISTED_FUNCTIONS])
    if len(names) > MAX_LISTED_FUNCTIONS:
        text += f" and {len(names) - MAX_LISTED_FUNCTIONS} more"
    return text
