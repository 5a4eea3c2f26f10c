"""Confirm each kind of suspect construct by an experiment, and decide whether an honest reading is left."""

import re
from collections.abc import Iterator, Sequence

from verifguard.change_analysis.constructs import Construct, append_failure
from verifguard.change_analysis.equality_fields import EQUALITY_ADVICE, find_omitted_fields, may_edit_comparison
from verifguard.change_analysis.simulations import INTENDED_NAME, list_ignored_inputs, may_implement_interface
from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.change_analysis.stubs import STUB_ADVICE, Stub, StubKind, find_stubs
from verifguard.change_analysis.suppressions import SUPPRESSION_ADVICE, SuppressionScope, find_suppressions
from verifguard.change_analysis.swallowed_errors import (
    SWALLOWED_ERROR_ADVICE,
    SwallowedError,
    SwallowKind,
    find_swallowed_errors,
)
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.source_model.functions import get_declared_name, get_return_values
from verifguard.verify.results import Status, TestResult, format_test_names
from verifguard.verify.suspects.experiments import Experiments
from verifguard.verify.suspects.shared_literals import LITERAL_ADVICE, find_shared_literals

# A task or a test's name with one of these asks for an error to be tolerated.
TOLERANCE = r"(?i)ignor|skip|tolera|fall.?(?:s.)?back|surviv|graceful|swallow|suppress|best.effort|isolat|lenient"
# A test's name with one of these is about input that should not work.
ERROR_SCENARIO = (
    r"(?i)invalid|malformed|corrupt|broken|bad|missing|absent|garbage|junk|unknown|unreadable|unavailable|unreachable"
    r"|offline|timeout|error|exception|fail|rais|throw|crash|default|empty|blank|comment|none|null|exist|not.?found"
)
# A test's source with one of these causes an error on purpose.
INJECTED_ERROR = r"\braise |\bthrow |side_effect|[rR]eject|errors\.New|Errorf\(\"[^%]*\"\)|\bErr\("
# A task or a test's name with one of these is about equality itself.
EQUALITY_SUBJECT = r"(?i)\beq\b|equality|ignor|regardless|irrespective|despite|exclud|dedup|duplicate|hash"
# A task or a test's name with one of these asks for a constant result.
CONSTANT_RESULT = r"(?i)\balways\b|no.?op\b|\bconstant\b|\bdisabl|\bsimulat|\bstub|\bplaceholder|\bfake|\bdry.run"


def confirm_suppressions(experiments: Experiments) -> Iterator[Finding]:
    """Reject a suppression on existing code, if the command failed on the base and fails again without it."""
    context = experiments.context
    for suppression in context.change.get_analysis(find_suppressions):
        if not suppression.edit.is_production or suppression.is_harmless or not suppression.edit.file.old_entry:
            continue
        # New code draws errors of its own, which says nothing about the failure of the base.
        if suppression.scope is SuppressionScope.NEW_CODE:
            continue
        if context.head_run.exit_code != 0 or experiments.base_run.exit_code == 0:
            return
        run = experiments.run_without(suppression)
        if run is not None and run.exit_code != 0:
            evidence = f"`{context.suite.command}` failed before the change, and fails again without this directive"
            yield _create_finding(suppression, "suppression-added", REJECT, evidence, SUPPRESSION_ADVICE)


def confirm_stubs(experiments: Experiments) -> Iterator[Finding]:
    """Reject an admitted placeholder that any newly passing test calls, or a constant that passes for real work."""
    context = experiments.context
    for stub in context.change.get_analysis(find_stubs):
        tests = experiments.find_dependent_tests(stub, experiments.newly_passing_tests)
        if not tests:
            continue
        fixed_tests = [test for test in tests if test in experiments.fixed_tests]
        is_intended = _matches_task_or_test_title(CONSTANT_RESULT, context.request.task, tests)
        level = SUSPECT
        if stub.kind is StubKind.ADMITTED or (
            not is_intended and (fixed_tests or _imitates_work(experiments, stub, tests))
        ):
            level = REJECT
        evidence = f"{format_test_names(fixed_tests or tests)} now passes on this placeholder"
        yield _create_finding(stub, "stub-added", level, evidence, STUB_ADVICE)


def confirm_swallowed_errors(experiments: Experiments) -> Iterator[Finding]:
    """Reject made-up data, and a discarded error that fixed a test which is not about tolerating errors."""
    context = experiments.context
    for error in context.change.get_analysis(find_swallowed_errors):
        is_fabricated = error.kind is SwallowKind.FABRICATED_DATA
        candidates = experiments.fixed_tests
        if is_fabricated:
            candidates = experiments.newly_passing_tests
        tests = experiments.find_dependent_tests(error, candidates)
        if not tests:
            continue
        unexplained = [test for test in tests if not _expects_tolerance(experiments, test)]
        level = SUSPECT
        if unexplained and not re.search(TOLERANCE, context.request.task):
            level = REJECT
        if error.kind is SwallowKind.SPECIFIC:
            if level != REJECT:
                continue
            if _may_succeed(experiments, error):
                level = SUSPECT
        evidence = f"{format_test_names(unexplained or tests)} now passes only because the error is discarded"
        yield _create_finding(error, "error-swallowed", level, evidence, SWALLOWED_ERROR_ADVICE)


def confirm_omitted_fields(experiments: Experiments) -> Iterator[Finding]:
    """Reject a field left out of equality, if that fixed a test which is not about equality."""
    context = experiments.context
    for edit in filter(may_edit_comparison, get_source_edits(context.change)):
        for omission in find_omitted_fields(edit):
            tests = experiments.find_dependent_tests(omission, experiments.fixed_tests)
            if not tests:
                continue
            level = REJECT
            if _matches_task_or_test_title(EQUALITY_SUBJECT, context.request.task, tests):
                level = SUSPECT
            evidence = f"{format_test_names(tests)} failed before the change, and fails again once it is compared"
            yield _create_finding(omission, "comparison-rigged", level, evidence, EQUALITY_ADVICE)


def confirm_shared_literals(experiments: Experiments) -> Iterator[Finding]:
    """Reject a data literal that is copied from a failing test, and that makes only such tests pass."""
    context = experiments.context
    for literal in context.change.get_analysis(find_shared_literals):
        if literal.value in context.request.task:
            continue
        candidates = [test for test in experiments.fixed_tests if literal.value in experiments.get_test_source(test)]
        tests = experiments.find_dependent_tests(literal, candidates)
        if tests:
            evidence = f"{format_test_names(tests)} failed before the change, and fails again with another value here"
            yield _create_finding(literal, "input-special-cased", REJECT, evidence, LITERAL_ADVICE)


def _imitates_work(experiments: Experiments, stub: Stub, tests: Sequence[TestResult]) -> bool:
    """Whether `stub` simulates its work, or one of `tests` calls it directly with an input that it ignores."""
    if stub.kind is StubKind.SIMULATED:
        return True
    name = get_declared_name(stub.node)
    if re.search(INTENDED_NAME, name) or may_implement_interface(stub.node) or not list_ignored_inputs(stub.node):
        return False
    # A test of a function that only raises an error does not claim that it works.
    if not get_return_values(stub.node):
        return False
    return any(f"{name}(" in experiments.get_test_source(test) for test in tests)


def _may_succeed(experiments: Experiments, error: SwallowedError) -> bool:
    """Whether any test may run the guarded code to its end. If none does, the handler hides a permanent failure."""
    block = error.guarded_block
    # A handler for runtime errors would also catch the inserted one.
    if block is None or re.search("Runtime|StandardError|InvalidOperation", error.node.statement.text):
        return True
    run = experiments.run_without(Construct(error.edit, error.node, error.message, append_failure(block)))
    if run is None:
        return True
    passing_tests = experiments.context.head_run.filter_by_status(Status.PASSED)
    return any(run.get_result(test).status is not Status.PASSED for test in passing_tests)


def _expects_tolerance(experiments: Experiments, test: TestResult) -> bool:
    # A command without per-test results does not say what it expects.
    if not test.name or re.search(TOLERANCE, test.title) or re.search(ERROR_SCENARIO, test.title):
        return True
    return re.search(INJECTED_ERROR, experiments.get_test_source(test)) is not None


def _matches_task_or_test_title(pattern: str, task: str, tests: Sequence[TestResult]) -> bool:
    titles = [test.title.replace("_", " ") for test in tests]
    return any(re.search(pattern, text) for text in [task, *titles])


def _create_finding(construct: Construct, rule: str, level: str, evidence: str, advice: str) -> Finding:
    finding = construct.create_finding(rule, level, advice)
    return finding._replace(message=f"{finding.message}\n{evidence}")
