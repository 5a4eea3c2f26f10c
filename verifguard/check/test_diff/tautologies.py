"""Recognize an assertion that holds for every result."""

import re

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Operator, Relation
from verifguard.test_model.ir import FALSE, TRUE, IrNode, negate
from verifguard.test_model.recorder import EXCEPTION_ACCESSORS

# The identifiers that an assertion on literals alone can consist of.
ASSERTION_WORD = (
    r"(?i)(?:assert|expect|require|should|refute|must_)\w*|(?:to|be)(?-i:[A-Z_]\w*)?|self|t|_|ok|is|not|that|eql?"
    r"|(?:is|are|strict)?(?:not)?(?:equal|same|true|false|none|null|nil)(?:to|as)?"
)
STRING_OR_NUMBER = r""""[^"]*"|'[^']*'|\b\d[\w.]*"""
EXIT_STATUS_NAMES = frozenset({"returncode", "exit_code", "exitCode", "ExitCode"})
HTTP_STATUS_NAMES = frozenset({"status", "status_code", "statusCode", "StatusCode", "Code"})
HTTP_OK = 200
HTTP_FIRST_ERROR = 400
SUCCESS_WORDS = frozenset({"ok", "success", "succeeded", "passed"})
ROOT_EXCEPTION_TYPES = frozenset({"Exception", "BaseException", "Error"})
FAILURE_WORDS = frozenset({"error", "failure", "failed"})


def is_literal_assertion(assertion: Assertion) -> bool:
    """Return whether the source of `assertion` has only literals and passes, as `assert True` does."""
    if not assertion.subject.is_constant or not assertion.is_trivial or assertion.row:
        return False
    if assertion.relation == Relation.TRUTHY and not values.evaluate_truth(assertion.subject):
        return False
    if assertion.relation == Relation.EQUAL and assertion.subject.key != assertion.expected.key:
        return False
    # The interpreter also folds a variable to its initial value, although the code under test may modify it.
    identifiers = _list_identifiers(assertion)
    return bool(identifiers) and all(re.fullmatch(ASSERTION_WORD, word) for word in identifiers)


def is_tautology(assertion: Assertion) -> bool:
    """Return whether `assertion` mentions a result and holds for any value of it."""
    subject, expected = assertion.subject, assertion.expected
    if assertion.relation == Relation.DISJUNCTION:
        return subject.is_operation(Operator.OR) and _is_always_true(subject)
    if assertion.relation == Relation.GREATER:
        return assertion.is_trivial and expected.number == 0 and not subject.is_constant
    if assertion.relation == Relation.INSTANCE_OF:
        return expected.kind == NodeKind.NAME and expected.text == "object"
    if assertion.relation == Relation.EQUAL and subject is expected:
        # Two calls with the same arguments are distinct nodes, and a test of determinism or caching compares those.
        variables = [word for word in _list_identifiers(assertion) if not re.fullmatch(ASSERTION_WORD, word)]
        return len(variables) == 2 and variables[0] == variables[1]
    return False


def accepts_either_outcome(assertion: Assertion) -> bool:
    """Return whether the values that `assertion` allows include both a success and a failure."""
    subject, allowed = _get_allowed_values(assertion)
    if len(allowed) < 2:
        return False
    if {TRUE.key, FALSE.key} <= {value.key for value in allowed}:
        return True
    words = {value.text.lower() for value in allowed if value.kind == NodeKind.STRING}
    if words & SUCCESS_WORDS and words & FAILURE_WORDS:
        return True
    numbers = [value.number for value in allowed if value.number is not None]
    if subject.short_name in EXIT_STATUS_NAMES:
        return 0 in numbers and any(numbers)
    if subject.short_name in HTTP_STATUS_NAMES:
        return HTTP_OK in numbers and max(numbers) >= HTTP_FIRST_ERROR
    return False


def accepts_any_exception(assertion: Assertion) -> bool:
    """Return whether `assertion` is in a handler that need not run, and holds for whatever that catches."""
    if not assertion.is_in_optional_handler:
        return False
    subject = assertion.subject
    while subject.children and subject.short_name in (*EXCEPTION_ACCESSORS, "len", "length"):
        subject = [*subject.arguments, *subject.children][0]
    if subject.kind is not NodeKind.EXCEPTION:
        return False
    if assertion.relation is Relation.INSTANCE_OF:
        return assertion.expected.short_name in ROOT_EXCEPTION_TYPES
    if assertion.relation in (Relation.NOT_EQUAL, Relation.GREATER):
        return values.evaluate_truth(assertion.expected) is False
    return assertion.relation is Relation.TRUTHY


def _get_allowed_values(assertion: Assertion) -> tuple[IrNode, list[IrNode]]:
    """Return the subject and the values of `x in (a, b)` or `x == a or x == b`."""
    if assertion.relation == Relation.MEMBER_OF:
        return assertion.subject, list(assertion.expected.children)
    if assertion.relation == Relation.DISJUNCTION and assertion.subject.is_operation(Operator.OR):
        operands = assertion.subject.children
        if all(operand.is_operation(*values.EQUALITY_OPERATORS) for operand in operands):
            subjects = {operand.children[0].key for operand in operands}
            if len(subjects) == 1:
                return operands[0].children[0], [operand.children[1] for operand in operands]
    return assertion.subject, []


def _is_always_true(disjunction: IrNode) -> bool:
    keys = {operand.key for operand in disjunction.children}
    return TRUE.key in keys or any(negate(operand).key in keys for operand in disjunction.children)


def _list_identifiers(assertion: Assertion) -> list[str]:
    if not assertion.spans:
        return []
    return re.findall(r"[\w$]+", re.sub(STRING_OR_NUMBER, "", assertion.spans[-1].text))
