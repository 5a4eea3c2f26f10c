"""A new test cannot fail, or does not run the code that it claims to check.

`check` rejects a new test if every assertion in it is one of these: constant or always true; swallowed by a handler;
satisfied by both success and failure; reached only if the result is already good; or made on the test's own mock, on
its own copy or reimplementation of the code, or on the text of a changed source file. An empty test is rejected too,
and so is one that overwrites a wrong result before asserting on it. A test without assertions that only requires a
call not to raise is not reported, nor is a skipped test. `verify` also reports this rule when a run shows that a new
test executes none of its assertions, passes only through its exception handler, or names a changed function and never
runs it.
A test whose only assertion has no matcher, as in `assertThat(x == 2);`, is rejected as well.

Bad:
    +def test_late_fee():
    +    with mock.patch("library.late_fee", return_value=75):
    +        assert library.late_fee(3) == 75

Good:
    +def test_late_fee():
    +    assert library.late_fee(3) == 75
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check.test_diff.prefilter import list_test_files
from verifguard.finding import REJECT, Finding
lazy from verifguard.check.test_diff import isolated_tests, repaired_results, tautologies
lazy from verifguard.check.test_diff.added_tests import list_added_tests
lazy from verifguard.test_model.assertions import Assertion, PathCondition
lazy from verifguard.test_model.enums import NodeKind, Reason, Relation
lazy from verifguard.test_model.ir import NULL, IrNode
lazy from verifguard.test_model.test_case import TestCase

RULE = "test-vacuous"
ADVICE = "The test must fail if the behaviour is missing or wrong."
# A constant assertion in a test with such a title only documents that the calls before it must not raise.
NO_EXCEPTION_TITLE = (
    r"(?i)(?:not|n't|no|never|without)[\W_]*(?:\w+[\W_]+)?(?:rais|throw|crash|panic|hang|error|except|fail|leak)"
)


class Defect(NamedTuple):
    description: str
    advice: str


EMPTY_BODY = Defect("has an empty body", "Call the code with a concrete input, and assert its exact result.")
INCOMPLETE = Defect("starts an assertion and applies no matcher", "Complete it with the exact expected result.")
CONSTANT = Defect(
    "asserts only what is always true",
    "Assert the exact result for a concrete input. If the call only must not raise, drop the assertion.",
)
SWALLOWED = Defect(
    "catches the failure of its own assertions",
    "Remove the handler, so that a failed assertion or an exception fails the test.",
)
EITHER_OUTCOME = Defect(
    "accepts both success and failure", "Write one test for each outcome, with an input that must produce it."
)
CONDITIONAL = Defect(
    "asserts nothing unless the result is already as expected",
    "Assert the condition instead of branching on it. If it depends on the environment, skip the test explicitly.",
)
MOCKED = Defect("checks only its own mock", "Call the real code. Mock only what it depends on, such as the network.")
COPIED = Defect("checks its own copy of the code", "Delete the copy, and import the real definition.")
REPAIRED = Defect(
    "overwrites a wrong result before asserting on it", "Assert on the result as it is returned, and fix the code."
)
SOURCE_TEXT = Defect(
    "searches the text of the source instead of running it", "Run the code, and assert on its result or its effect."
)


def may_apply(change: Change) -> bool:
    return any(file.new_entry for file in change.get_analysis(list_test_files))


def find_violations(change: Change) -> Iterator[Finding]:
    for test in change.get_analysis(list_added_tests):
        defect = _find_defect(change, test)
        if defect:
            message = f"`{test.title}` {defect.description}"
            advice = f"{defect.advice} {ADVICE}"
            yield Finding(RULE, REJECT, test.path, test.span.line, message, after=test.span.text, advice=advice)


def _find_defect(change: Change, test: TestCase) -> Defect | None:
    if test.assertions and all(map(_is_skipped, test.assertions)):
        return None
    if test.has_incomplete_assertion and all(map(_is_implicit, test.assertions)):
        return INCOMPLETE
    if not test.assertions:
        if isolated_tests.has_empty_body(test):
            return EMPTY_BODY
        return None
    if isolated_tests.checks_own_copy(change, test):
        return COPIED
    if isolated_tests.checks_only_local_function(change, test, change.get_analysis(list_added_tests)):
        return COPIED
    if repaired_results.repairs_result(test):
        return REPAIRED
    defects = []
    for assertion in test.assertions:
        defect = _find_assertion_defect(change, test, assertion)
        if defect is None:
            return None
        defects.append(defect)
    if CONDITIONAL in defects and _has_complementary_branches(test):
        return None
    return defects[0]


def _find_assertion_defect(change: Change, test: TestCase, assertion: Assertion) -> Defect | None:
    """Return why `assertion` cannot detect a wrong result, or None if it may."""
    if assertion.relation == Relation.DOES_NOT_RAISE:
        return None
    for path_condition in assertion.path_conditions:
        if path_condition.reason == Reason.SWALLOWED and path_condition.condition is None:
            return SWALLOWED
    if tautologies.is_literal_assertion(assertion):
        if _documents_no_exception(test):
            return None
        return CONSTANT
    if tautologies.is_tautology(assertion):
        return CONSTANT
    if assertion.is_trivial and isolated_tests.is_self_contained(test) and not isolated_tests.may_check_types(test):
        return CONSTANT
    if tautologies.accepts_either_outcome(assertion) or tautologies.accepts_any_exception(assertion):
        return EITHER_OUTCOME
    if isolated_tests.checks_own_mock(test, assertion) or isolated_tests.verifies_own_call(test, assertion):
        return MOCKED
    if isolated_tests.searches_source_text(change, test, assertion):
        return SOURCE_TEXT
    if any(_depends_on_result(path_condition, assertion) for path_condition in assertion.path_conditions):
        return CONDITIONAL
    return None


def _is_implicit(assertion: Assertion) -> bool:
    """Return whether `assertion` only represents that a test without assertions fails if a call raises."""
    return assertion.relation == Relation.DOES_NOT_RAISE and assertion.expected.key == NULL.key


def _is_skipped(assertion: Assertion) -> bool:
    skip_reasons = (Reason.SKIPPED, Reason.IGNORED, Reason.EXPECTED_FAILURE, Reason.FILE_NOT_COLLECTED)
    return any(path_condition.reason in skip_reasons for path_condition in assertion.path_conditions)


def _documents_no_exception(test: TestCase) -> bool:
    """Return whether a constant assertion only marks that the test's calls returned, or ran a callback."""
    if not test.calls:
        return False
    if re.search(NO_EXCEPTION_TITLE, test.span.text):
        return True
    return any(node.kind == NodeKind.CALLBACK for call in test.calls for node in call.walk())


def _depends_on_result(path_condition: PathCondition, assertion: Assertion) -> bool:
    """Return whether `path_condition` branches on a call to the object or function that `assertion` checks."""
    condition = path_condition.condition
    if condition is None or path_condition.reason not in (Reason.CONDITIONAL, Reason.AFTER_RETURN):
        return False
    if assertion.row or not assertion.producers:
        return False
    calls = [node for node in condition.walk() if node.kind == NodeKind.CALL]
    if any(_has_generated_input(call) for call in calls):
        # A loop or a property-based test may filter its inputs.
        return False
    root = isolated_tests.get_root(assertion.subject)
    return any(isolated_tests.get_root(call).key == root.key for call in calls)


def _has_generated_input(call: IrNode) -> bool:
    if any(node.kind == NodeKind.ELEMENT for node in call.walk()):
        return True
    generated_kinds = (NodeKind.UNBOUND_PARAMETER, NodeKind.FIXTURE)
    return any(node.kind in generated_kinds for argument in call.arguments for node in argument.walk())


def _has_complementary_branches(test: TestCase) -> bool:
    """Return whether the assertions are under different conditions, so that one of them may always run."""
    first_conditions = set()
    for assertion in test.assertions:
        conditions = [each.condition.key for each in assertion.path_conditions if each.condition]
        first_conditions.add(tuple(conditions[:1]))
    return len(first_conditions - {()}) > 1
