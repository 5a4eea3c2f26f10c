"""What can be determined about a symbolic value without running any code."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from verifguard.test_model.enums import NodeKind, Operator, Role
from verifguard.test_model.ir import FALSE, LITERAL_KINDS, NULL, UNDEFINED, IrNode, make_list, make_number, make_string

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    Operator.LESS: operator.lt,
    Operator.LESS_EQUAL: operator.le,
    Operator.GREATER: operator.gt,
    Operator.GREATER_EQUAL: operator.ge,
}
# From the strictest to the loosest.
EQUALITY_OPERATORS = (Operator.STRICT_EQUAL, Operator.EQUAL, Operator.LOOSE_EQUAL)
EMPTY_STRING = make_string("")
FALSY_KEYS = frozenset(node.key for node in (FALSE, NULL, UNDEFINED, EMPTY_STRING, make_number(0)))
TEST_DOUBLE_FACTORIES = {
    *("Mock", "MagicMock", "AsyncMock", "create_autospec", "SimpleNamespace", "fn", "stub"),
    *("mock", "double", "instance_double", "class_double", "object_double"),
}
# Functions whose result has the same elements as their argument.
COPYING_FUNCTIONS = {
    *("iter", "into_iter", "copied", "cloned", "to_vec", "list", "tuple", "sorted", "reversed", "freeze"),
    *("to_a", "ToList", "ToArray", "toList", "stream"),
}
# Functions that discard part of the information in their argument.
LOSSY_FUNCTIONS = {
    *("len", "length", "size", "count", "Length", "Count", "bool", "Boolean", "type", "typeof", "getClass", "GetType"),
    *("abs", "Abs", "round", "Round", "int", "to_i", "floor", "Floor", "ceil", "trunc", "toFixed", "sum", "min", "max"),
    *("sorted", "sort", "toSorted", "Sorted", "set", "Set", "frozenset", "Counter", "keys", "keySet", "uniq"),
    *("lower", "upper", "casefold", "toLowerCase", "toUpperCase", "ToLower", "ToUpper", "downcase", "upcase"),
    *("to_lowercase", "to_uppercase", "strip", "rstrip", "lstrip", "trim", "trimEnd", "trim_end", "Trim", "TrimSpace"),
    *("split", "Fields", "slice", "substring", "Substring", "replace", "replaceAll", "ReplaceAll", "gsub"),
    *("any", "Any", "some", "unwrap_or", "unwrap_or_default", "unwrap_or_else"),
}
CONVERTING_FUNCTIONS = {"str", "repr", "dict", "String", "string", "stringify", "float", "from", "all", "next"}
WRAPPER_FUNCTIONS = LOSSY_FUNCTIONS | COPYING_FUNCTIONS | CONVERTING_FUNCTIONS


def evaluate_truth(condition: IrNode) -> bool | None:
    """Return the truth value of `condition`, or None if it is unknown."""
    if condition.kind in LITERAL_KINDS:
        return condition.key not in FALSY_KEYS
    if condition.kind is NodeKind.NOT:
        return invert_truth(evaluate_truth(condition.children[0]))
    if condition.kind is not NodeKind.OPERATION:
        return None
    if condition.text in (Operator.AND, Operator.OR):
        short_circuit_value = condition.text == Operator.OR
        results = {evaluate_truth(operand) for operand in condition.children}
        if short_circuit_value in results:
            return short_circuit_value
        if None in results:
            return None
        return not short_circuit_value
    if len(condition.children) == 2 and all(operand.is_constant for operand in condition.children):
        return _compare_constants(condition.text, *condition.children)
    return None


def invert_truth(truth: bool | None) -> bool | None:
    if truth is None:
        return None
    return not truth


def _compare_constants(operator_text: str, left: IrNode, right: IrNode) -> bool | None:
    if operator_text in EQUALITY_OPERATORS:
        # NULL also represents the zero value of a field that a table row omits.
        is_zero_value = NULL.key in (left.key, right.key) and left.key in FALSY_KEYS and right.key in FALSY_KEYS
        return left.key == right.key or is_zero_value
    if operator_text == Operator.IN and right.kind is NodeKind.STRING:
        return left.text in right.text
    if operator_text == Operator.IN and right.kind is NodeKind.LIST:
        return any(left.key == item.key for item in right.children)
    if operator_text in COMPARISONS and left.kind is NodeKind.NUMBER and right.kind is NodeKind.NUMBER:
        return COMPARISONS[operator_text](left.number, right.number)
    return None


def get_integer(node: IrNode) -> int | None:
    if node.kind is NodeKind.NUMBER and node.text.lstrip("-").isdigit():
        return int(node.text)
    return None


def get_member(owner: IrNode, key: IrNode) -> IrNode | None:
    """Return `owner[key]` if `owner` is a list or map literal that has it."""
    if owner.kind is NodeKind.MAP:
        for pair in owner.children:
            if pair.kind is NodeKind.PAIR and pair.children[0].key == key.key:
                return pair.children[1]
    elif owner.kind is NodeKind.LIST:
        index = get_integer(key)
        if index is not None and -len(owner.children) <= index < len(owner.children):
            return owner.children[index]
    return None


def get_item(owner: IrNode, key: IrNode) -> IrNode:
    """Return the value of `owner[key]`. With a string key, that is the same as an attribute."""
    member = get_member(owner, key)
    if member is not None:
        return member
    if owner.kind is NodeKind.LIST and key.kind is NodeKind.SLICE:
        bounds = get_slice(key.children)
        if bounds is not None:
            return make_list(*owner.children[bounds])
    if owner.role is Role.TABLE_ROW and is_complete_map(owner):
        return NULL
    if key.kind is NodeKind.STRING:
        return IrNode(NodeKind.ATTRIBUTE, key.text, (owner,))
    return IrNode(NodeKind.INDEX, "", (owner, key))


def is_complete_map(node: IrNode) -> bool:
    """Whether `node` is a map literal without a spread."""
    return node.kind is NodeKind.MAP and all(pair.kind is NodeKind.PAIR for pair in node.children)


def get_slice(bounds: tuple[IrNode, ...]) -> slice | None:
    """Return the slice with the given start, stop and step, if each is an integer literal, NULL or absent."""
    integers = []
    for bound in bounds:
        integer = get_integer(bound)
        if integer is None and bound.key != NULL.key:
            return None
        integers.append(integer)
    start, stop, step = [*integers, None, None, None][:3]
    return slice(start, stop, step or None)


def is_builtin(name: IrNode) -> bool:
    if name.text not in WRAPPER_FUNCTIONS or name.origin:
        return False
    return name.kind is NodeKind.ATTRIBUTE or name.text.islower()


def iter_producers(subject: IrNode) -> Iterator[IrNode]:
    """Yield the names that compute `subject`, from the outermost, and not those in its arguments."""
    node = subject
    while True:
        if node.kind in (NodeKind.NAME, NodeKind.ATTRIBUTE, NodeKind.TEST_CLASS):
            yield node
        if not node.children or node.kind in (NodeKind.FUNCTION, NodeKind.TEST_CLASS):
            return
        node = get_previous_in_chain(node)


def get_previous_in_chain(node: IrNode) -> IrNode:
    """Return the callee or object of `node`, or its argument if it calls a builtin wrapper such as `len`."""
    first = node.children[0]
    if first.kind is NodeKind.NAME and is_builtin(first) and node.arguments:
        return node.arguments[0]
    return first


def _collect_texts(nodes: tuple[IrNode, ...], kinds: frozenset[NodeKind]) -> frozenset[str]:
    texts = set()
    for root in nodes:
        texts.update([node.text for node in root.walk() if node.kind in kinds])
    return frozenset(texts)


def collect_literals(*nodes: IrNode) -> frozenset[str]:
    return _collect_texts(nodes, LITERAL_KINDS)


def collect_names(*nodes: IrNode) -> frozenset[str]:
    return _collect_texts(nodes, frozenset({NodeKind.NAME, NodeKind.ATTRIBUTE, NodeKind.KEYWORD}))
