"""Constant folding: replace an operation on literals with its result."""

import math
import operator
from collections.abc import Callable
from itertools import takewhile

from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import FALSE, TRUE, IrNode, make_list, make_node, make_number, make_operation, make_string

MAX_STRING_LENGTH = 100_000
PRINTABLE_KINDS = (NodeKind.STRING, NodeKind.NUMBER)
ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    Operator.ADD: operator.add,
    Operator.SUBTRACT: operator.sub,
    Operator.MULTIPLY: operator.mul,
    Operator.DIVIDE: operator.truediv,
    Operator.POWER: math.pow,
    "//": operator.floordiv,
    "%": operator.mod,
}
# The names of infinity and of the largest numbers, in lower case.
INFINITE_NAMES = {"inf", "infinity", "positive_infinity", "positiveinfinity", "max_value", "maxvalue", "maxfloat64"}
INFINITE_NAMES |= {"max_safe_integer", "maxsize"}


def fold_constants(node: IrNode) -> IrNode:
    """`node`'s children must be evaluated already."""
    if node.kind is NodeKind.OPERATION:
        return _fold_operation(node)
    if node.kind is NodeKind.LIST or node.kind is NodeKind.MAP:
        return _expand_spreads(node)
    if node.kind is NodeKind.TEMPLATE and all(child.kind in PRINTABLE_KINDS for child in node.children):
        return _fold_concatenation(node.children) or node
    return node


def _expand_spreads(collection: IrNode) -> IrNode:
    if not any(child.kind is NodeKind.SPREAD for child in collection.children):
        return collection
    items: list[IrNode] = []
    for child in collection.children:
        if child.kind is NodeKind.SPREAD and child.children[0].kind is collection.kind:
            items += child.children[0].children
        else:
            items.append(child)
    if collection.kind is NodeKind.MAP:
        items = list({_get_entry_key(item): item for item in items}.values())
    return IrNode(collection.kind, collection.text, tuple(items), collection.span)


def _get_entry_key(entry: IrNode) -> int:
    if entry.kind is NodeKind.PAIR:
        return entry.children[0].key
    return entry.key


def _fold_concatenation(strings: tuple[IrNode, ...]) -> IrNode | None:
    texts = [string.text for string in strings]
    if sum(map(len, texts)) >= MAX_STRING_LENGTH:
        return None
    return make_string("".join(texts))


def _fold_operation(node: IrNode) -> IrNode:
    operands = node.children
    if node.text == Operator.ADD and len(operands) > 1:
        return _fold_sum(operands)
    if len(operands) == 1 and node.text == Operator.SUBTRACT and operands[0].kind is NodeKind.NUMBER:
        return make_number(-float(operands[0].text))
    if len(operands) != 2:
        return node
    left, right = operands
    if node.text == Operator.EQUAL and left.kind in (NodeKind.OPERATION, NodeKind.NOT):
        if right.key == TRUE.key:
            return left
        if right.key == FALSE.key:
            return make_node(NodeKind.NOT, left)
    result = _fold_arithmetic(node.text, left.number, right.number)
    # Languages differ on whether the quotient of two integers is truncated.
    if result is None or (node.text == Operator.DIVIDE and not result.is_integer()):
        return node
    return make_number(result)


def _fold_sum(operands: tuple[IrNode, ...]) -> IrNode:
    """Fold the leading literals, and nest the rest to the left, as a sum that is built in steps would be."""
    kind = operands[0].kind
    leading = tuple(takewhile(lambda operand: operand.kind is kind, operands))
    result = None
    if kind is NodeKind.STRING and len(leading) > 1:
        result = _fold_concatenation(leading)
    elif kind is NodeKind.NUMBER and len(leading) > 1:
        result = make_number(sum(float(operand.text) for operand in leading))
    elif kind is NodeKind.LIST and len(leading) > 1:
        result = make_list(*(item for operand in leading for item in operand.children))
    if result is None:
        result = operands[0]
        leading = operands[:1]
    for operand in operands[len(leading) :]:
        result = make_operation(Operator.ADD, result, operand)
    return result


def _fold_arithmetic(operator_text: str, left: float | None, right: float | None) -> float | None:
    if left is None or right is None or operator_text not in ARITHMETIC:
        return None
    try:
        return ARITHMETIC[operator_text](left, right)
    except ArithmeticError, ValueError:
        return None


def evaluate_tolerance(node: IrNode | None) -> float:
    """Return the numeric value of a tolerance argument, or 0 if it is absent or unknown."""
    if node is None:
        return 0
    if node.is_operation(Operator.DIVIDE) and len(node.children) == 2:
        return _fold_arithmetic(Operator.DIVIDE, node.children[0].number, node.children[1].number) or 0
    # This also covers `float("inf")`.
    names = {node.short_name.lower(), *(argument.text.lower() for argument in node.arguments)}
    if not names.isdisjoint(INFINITE_NAMES):
        return math.inf
    return node.number or 0
