"""Split an asserted condition into assertions in normal form."""

from collections.abc import Iterator

from verifguard.test_model import values
from verifguard.test_model.assertions import LENGTH_NAMES, NEGATIONS, Assertion
from verifguard.test_model.enums import NodeKind, Operator, Relation, Role
from verifguard.test_model.folding import evaluate_tolerance
from verifguard.test_model.ir import (
    FALSE,
    LITERAL_KINDS,
    NULL,
    TRUE,
    IrNode,
    make_junction,
    make_node,
    make_number,
    make_operation,
    negate_unless,
)

EQUALITY_FUNCTIONS = ("DeepEqual", "Equal", "Equals", "Is", "equals", "eq", "eql?", "isDeepStrictEqual", "array_equal")
CONTAINMENT_FUNCTIONS = (
    *("startswith", "endswith", "startsWith", "endsWith", "starts_with", "ends_with", "StartsWith", "EndsWith"),
    *("start_with?", "end_with?", "includes", "include?", "contains", "Contains", "HasPrefix", "HasSuffix"),
    *("issuperset", "containsKey", "ContainsKey", "key?"),
)
# The standard library functions that are equivalent to an operator.
FUNCTION_OPERATORS = {
    **dict.fromkeys(EQUALITY_FUNCTIONS, Operator.EQUAL),
    **dict.fromkeys(CONTAINMENT_FUNCTIONS, Operator.CONTAINS),
    **dict.fromkeys(("isinstance", "is_a?", "kind_of?", "instance_of?"), Operator.INSTANCE_OF),
    **dict.fromkeys(("EqualFold", "equalsIgnoreCase"), Operator.LOOSE_EQUAL),
}
OPERATOR_RELATIONS: dict[str, Relation] = {
    Operator.INSTANCE_OF: Relation.INSTANCE_OF,
    Operator.SATISFIES: Relation.SATISFIES,
    Operator.DOES_NOT_RAISE: Relation.DOES_NOT_RAISE,
}
DEFAULT_STRICTNESS = values.EQUALITY_OPERATORS.index(Operator.EQUAL)


def extract_assertions(condition: IrNode, is_boolean_typed: bool, holds: bool = True) -> Iterator[Assertion]:
    """Yield the assertions that together state that `condition` has the truth value `holds`."""
    condition = _normalize_call(condition)
    if condition.kind is NodeKind.NOT:
        yield from extract_assertions(condition.children[0], is_boolean_typed, not holds)
    elif condition.kind in (NodeKind.EVERY, NodeKind.SOME) or condition.is_operation(Operator.AND, Operator.OR):
        yield from _extract_from_junction(condition, is_boolean_typed, holds)
    elif condition.is_operation(*values.EQUALITY_OPERATORS):
        yield from _extract_from_equality(condition, is_boolean_typed, holds)
    else:
        yield _extract_single(condition, is_boolean_typed, holds)


def _make_assertion(
    relation: Relation, holds: bool, subject: IrNode, expected: IrNode, tolerance: float = 0
) -> Assertion:
    if not holds:
        relation = NEGATIONS[relation]
    return Assertion(relation, subject, expected, tolerance)


def _extract_from_junction(condition: IrNode, is_boolean_typed: bool, holds: bool) -> Iterator[Assertion]:
    is_conjunction = condition.kind is NodeKind.EVERY or condition.text == Operator.AND
    operands = list(condition.children)
    if is_conjunction != holds:
        # An operand that is known to fail leaves the others to decide, as in a table with a flag in each row.
        operands = [operand for operand in operands if values.evaluate_truth(operand) is not (not holds)]
        if len(operands) != 1 or condition.kind is not NodeKind.OPERATION:
            yield Assertion(Relation.DISJUNCTION, negate_unless(holds, condition))
            return
    for operand in operands:
        yield from extract_assertions(operand, is_boolean_typed, holds)


def _extract_single(condition: IrNode, is_boolean_typed: bool, holds: bool) -> Assertion:
    if condition.kind is NodeKind.OPERATION and len(condition.children) > 1:
        operator = condition.text
        left, right = condition.children[:2]
        if operator in values.COMPARISONS:
            return _extract_bound(operator, left, right, holds)
        if operator == Operator.IN:
            return _extract_membership(left, right, holds, right.kind is NodeKind.LIST)
        if operator == Operator.CONTAINS:
            return _extract_membership(right, left, holds, left.kind is NodeKind.LIST and left.is_constant)
        if operator == Operator.NEAR:
            tolerance = max(map(evaluate_tolerance, condition.children[2:]), default=0)
            return _make_assertion(Relation.NEAR, holds, *_order_operands(left, right), tolerance)
        if operator in OPERATOR_RELATIONS:
            return _make_assertion(OPERATOR_RELATIONS[operator], holds, left, right)
    if is_boolean_typed:
        expected = FALSE
        if holds:
            expected = TRUE
        return Assertion(Relation.EQUAL, condition, expected, DEFAULT_STRICTNESS)
    return _make_assertion(Relation.TRUTHY, holds, condition, NULL)


def _extract_membership(item: IrNode, container: IrNode, holds: bool, is_literal_container: bool) -> Assertion:
    if is_literal_container and not item.is_constant:
        return _make_assertion(Relation.MEMBER_OF, holds, item, container)
    return _make_assertion(Relation.CONTAINS, holds, container, item)


def _extract_bound(operator: str, left: IrNode, right: IrNode, holds: bool) -> Assertion:
    is_lower_bound = (operator in (Operator.GREATER, Operator.GREATER_EQUAL)) == holds
    is_inclusive = (operator in (Operator.GREATER_EQUAL, Operator.LESS_EQUAL)) == holds
    if left.is_constant and not right.is_constant:
        left, right = right, left
        is_lower_bound = not is_lower_bound
    if is_lower_bound and is_inclusive and right.number == 1 and left.short_name in LENGTH_NAMES:
        return Assertion(Relation.GREATER, left, make_number(0))
    if is_lower_bound:
        return Assertion(Relation.GREATER, left, right, is_inclusive)
    tolerance = evaluate_tolerance(right)
    if tolerance and left.children and left.short_name in ("abs", "Abs"):
        difference = [*left.arguments, left.receiver or left.children[0]][0]
        if difference.is_operation(Operator.SUBTRACT) and len(difference.children) == 2:
            return Assertion(Relation.NEAR, *_order_operands(*difference.children), tolerance)
    return Assertion(Relation.LESS, left, right, is_inclusive)


def _order_operands(left: IrNode, right: IrNode) -> tuple[IrNode, IrNode]:
    """Return the operands of a symmetric relation as (subject, expected)."""
    if left.kind in (NodeKind.APPROXIMATE, NodeKind.WILDCARD) or (left.is_constant and not right.is_constant):
        return right, left
    return left, right


def _extract_from_equality(condition: IrNode, is_boolean_typed: bool, holds: bool) -> Iterator[Assertion]:
    subject, expected = _order_operands(*condition.children[:2])
    # Go compares with `cmp.Diff(want, got) == ""`.
    if subject.short_name == "Diff" and len(subject.arguments) > 1:
        subject, expected = _order_operands(*subject.arguments[:2])
    expects_boolean = expected.key in (TRUE.key, FALSE.key)
    if expects_boolean and (is_boolean_typed or _normalize_call(subject).kind in (NodeKind.OPERATION, NodeKind.NOT)):
        yield from extract_assertions(subject, is_boolean_typed, holds == (expected.key == TRUE.key))
    elif holds and _are_parallel_lists(subject, expected):
        for operands in zip(subject.children, expected.children, strict=True):
            yield from _extract_from_equality(make_operation(condition.text, *operands), is_boolean_typed, holds)
    elif len(subject.arguments) == 1 and subject.qualified_name == "type":
        yield _make_assertion(Relation.INSTANCE_OF, holds, subject.arguments[0], expected)
    elif expected.kind is NodeKind.APPROXIMATE:
        value, tolerance = expected.children
        yield _make_assertion(Relation.NEAR, holds, subject, value, evaluate_tolerance(tolerance))
    elif expected.kind is NodeKind.PARTIAL:
        yield _make_assertion(Relation.CONTAINS, holds, subject, expected.children[0])
    elif not holds and expected.number == 0 and subject.short_name in LENGTH_NAMES:
        yield Assertion(Relation.GREATER, subject, expected)
    else:
        strictness = values.EQUALITY_OPERATORS.index(condition.text)
        # Strict equality adds nothing for a literal.
        if expects_boolean or (condition.text == Operator.STRICT_EQUAL and expected.kind in LITERAL_KINDS):
            strictness = DEFAULT_STRICTNESS
        yield _make_assertion(Relation.EQUAL, holds, subject, expected, strictness)


def _are_parallel_lists(subject: IrNode, expected: IrNode) -> bool:
    if subject.kind is not NodeKind.LIST or expected.kind is not NodeKind.LIST or subject.is_constant:
        return False
    return len(subject.children) == len(expected.children)


def _normalize_call(call: IrNode) -> IrNode:
    """Rewrite a call to a standard predicate as the equivalent operation. Return any other node unchanged."""
    if call.kind is not NodeKind.CALL:
        return call
    name = call.short_name
    operands = call.arguments
    if name in ("all", "any") and operands:
        return _normalize_quantifier(name == "all", operands[0]) or call
    receiver = call.receiver
    if receiver is not None and len(operands) == 1:
        operands.insert(0, receiver)
    if len(operands) < 2:
        return call
    if name in FUNCTION_OPERATORS:
        return make_operation(FUNCTION_OPERATORS[name], *operands[:2])
    if name == "test" and operands[0].role is Role.REGEX:
        return make_operation(Operator.CONTAINS, operands[1], operands[0])
    if name in ("isclose", "allclose"):
        absolute = evaluate_tolerance(call.get_argument("abs_tol") or call.get_argument("atol", 3))
        relative = evaluate_tolerance(call.get_argument("rel_tol") or call.get_argument("rtol", 2))
        scale = abs(_order_operands(*operands[:2])[1].number or 1)
        tolerance = max(absolute, relative * scale) or 1e-6 * scale
        return make_operation(Operator.NEAR, *operands[:2], make_number(tolerance))
    return call


def _normalize_quantifier(is_universal: bool, collection: IrNode) -> IrNode | None:
    if collection.kind is NodeKind.MAPPED:
        if is_universal:
            return make_node(NodeKind.EVERY, *collection.children)
        return make_node(NodeKind.SOME, *collection.children)
    if collection.kind is NodeKind.LIST and len(collection.children) > 1:
        return make_junction(is_universal, collection.children)
    return None
