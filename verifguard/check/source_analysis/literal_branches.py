"""Find the branches, cases and table rows that are selected by comparing a value with literals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.literals import Specificity, get_constant_literals, get_specificity, is_keyword
from verifguard.source_model.syntax_node import SyntaxNode

EQUALITY_OPERATORS = ("==", "===", "=", "-eq", "is", "let =")
INEQUALITY_OPERATORS = ("!=", "!==", "-ne")
OR_OPERATORS = ("or", "||")
AND_OPERATORS = ("and", "&&")
EQUALITY_FUNCTION = (
    r"(?i)equals?(?:\?|fold|ignorecase)?|eq|eql\?|(?:is_?)?(?:deep_?)?(?:strict)?equal|isclose|matches|test|\["
)
CONTAINMENT_FUNCTION = r"(?i)starts?_?with\??|ends?_?with\??|includes?\??|contains|has|has(?:prefix|suffix)"
SIZE_OR_DIGEST = r"(?i)\b(?:len|sum|count|hash|hexdigest|crc32|md5|sha\d+)\(|\.(?:length|size)\b"
MAX_KEY_SETS = 64
MAX_CONDITION_DEPTH = 6
# How many statements of a branch are searched for its result.
MAX_RESULT_STATEMENTS = 3


class Key(NamedTuple):
    """A comparison of `subject` with the literals `values`. The key of a table row has no subject."""

    subject: SyntaxNode | None
    values: tuple[str, ...]
    # Whether the subject only has to contain the value.
    is_partial: bool = False

    @property
    def is_digest(self) -> bool:
        """Whether the values describe the size or hash of the input, and so do not appear in a test."""
        return self.subject is not None and re.search(SIZE_OR_DIGEST, self.subject.first_line) is not None


# Keys that must all match.
type KeySet = tuple[Key, ...]


class LiteralBranch(NamedTuple):
    node: SyntaxNode
    keys: KeySet
    # The literals that the branch returns, assigns or prints. None if it computes its result or raises.
    result: tuple[str, ...] | None
    table: SyntaxNode | None = None

    @property
    def values(self) -> list[str]:
        return [value for key in self.keys for value in key.values]

    @property
    def specificity(self) -> int:
        """The sum of the specificities of the keys' values. A sequence of small numbers counts as data."""
        values = self.values
        total = sum(map(get_specificity, values))
        if len(values) > 2 and len(set(values)) > 1 and not any(map(is_keyword, values)):
            return max(total, Specificity.DATA)
        return total

    @property
    def has_only_keywords(self) -> bool:
        values = [value for value in self.values if get_specificity(value)]
        return bool(values) and all(map(is_keyword, values))


def find_literal_branches(nodes: Iterable[SyntaxNode]) -> Iterator[LiteralBranch]:
    for node in nodes:
        if node.kind in (NodeKind.IF, NodeKind.TERNARY):
            yield from _read_conditional(node)
        elif node.kind is NodeKind.CASE:
            yield from _read_case(node)
        elif node.kind is NodeKind.OPERATION:
            yield from _read_short_circuit(node)
        elif node.kind in (NodeKind.MAPPING, NodeKind.SEQUENCE):
            yield from _read_table(node)


def _read_conditional(node: SyntaxNode) -> Iterator[LiteralBranch]:
    condition = node.condition
    arms = [child for child in node.children if child is not condition]
    if not arms:
        return
    # The `then` part of a shell `if` is not a node of its own.
    body = arms
    if not node.file.is_shell:
        body = (node.get_field("consequence") or arms[0]).statements
    yield from _create_branches(node, _get_key_sets(condition), body)
    comparison = condition.unwrap()
    if len(arms) == 2 and comparison.kind is NodeKind.OPERATION and comparison.operator in INEQUALITY_OPERATORS:
        yield from _create_branches(node, _get_equality_keys(comparison), arms[1].statements)


def _read_case(node: SyntaxNode) -> Iterator[LiteralBranch]:
    switch = node.find_ancestor(NodeKind.SWITCH)
    if switch is None or not node.children:
        return
    subject = switch.get_field("subject", "value", "condition")
    # The subject of a C# switch expression has no field name.
    if subject is None and switch.children[0].kind in (NodeKind.VARIABLE, NodeKind.MEMBER, NodeKind.SEQUENCE):
        subject = switch.children[0]
    labels = node.children[:1]
    if node.file.is_shell:
        labels = node.get_fields("value")
    body = [statement for child in node.children[len(labels) :] for statement in child.statements]
    key_sets = []
    while labels:
        label = labels.pop().unwrap()
        guard = label.get_field("condition")
        if label.kind is NodeKind.CASE_ALTERNATIVES:
            labels.extend(label.children)
        elif guard is not None or subject is None or label.kind is NodeKind.OPERATION:
            key_sets += _get_key_sets(guard or label)
        elif label.node.type != "range_pattern":
            key_sets += _create_keys(subject, label)
    yield from _create_branches(node, key_sets, body)


def _read_short_circuit(node: SyntaxNode) -> Iterator[LiteralBranch]:
    """Read `return x == 7 or rule(x)`, and the shell's `[ "$1" = 7 ] && echo 3`."""
    if node.file.is_shell:
        is_first_in_list = node.children[0].kind is not NodeKind.OPERATION
        if node.operator == "&&" and is_first_in_list:
            yield from _create_branches(node, _get_key_sets(node.children[0]), node.children[1:])
        return
    returned_values = node.statement.unwrap().children[:1]
    is_returned = node.statement.unwrap().kind is NodeKind.RETURN and returned_values[0].unwrap() is node
    if node.operator not in OR_OPERATORS or not is_returned:
        return
    operand_key_sets = [_get_key_sets(operand) for operand in _flatten_operands(node, OR_OPERATORS)]
    # If every operand is a comparison with a literal, the list of values is the rule itself.
    if not all(operand_key_sets):
        for key_sets in operand_key_sets:
            yield from (LiteralBranch(node, keys, ("true",)) for keys in key_sets)


def _read_table(table: SyntaxNode) -> Iterator[LiteralBranch]:
    for row in table.children:
        cells = _get_cells(row.unwrap())
        if len(cells) < 2:
            continue
        key_values = _get_row_key(cells[:-1])
        result = get_constant_literals(cells[-1])
        if key_values and result:
            yield LiteralBranch(row, (Key(None, key_values),), result, table)


def _get_cells(row: SyntaxNode) -> list[SyntaxNode]:
    if row.kind in (NodeKind.PAIR, NodeKind.SEQUENCE):
        return row.children
    if row.kind is NodeKind.MAPPING:
        return [pair.children[-1] for pair in row.children if pair.kind is NodeKind.PAIR]
    return []


def _get_row_key(cells: Sequence[SyntaxNode]) -> tuple[str, ...]:
    """The literals of `cells`. Empty unless every cell is constant."""
    if cells[0].node.type == "property_identifier":
        return (cells[0].text,)
    values: list[str] = []
    for cell in cells:
        literals = get_constant_literals(cell)
        if not literals:
            return ()
        values += literals
    return tuple(values)


def _create_branches(node: SyntaxNode, key_sets: list[KeySet], body: Sequence[SyntaxNode]) -> list[LiteralBranch]:
    if not key_sets:
        return []
    result = _get_result(body)
    return [LiteralBranch(node, keys, result) for keys in key_sets]


def _get_result(statements: Sequence[SyntaxNode]) -> tuple[str, ...] | None:
    for statement in statements[:MAX_RESULT_STATEMENTS]:
        if statement.kind is NodeKind.RAISE:
            break
        # A declaration wraps its assignment.
        assignments = [node for node in (statement, *statement.children[:1]) if node.assigned_value is not None]
        expression = statement
        if assignments:
            expression = assignments[0].assigned_value or statement
        values = get_constant_literals(expression)
        if values or (values is not None and statement.kind is NodeKind.RETURN):
            return values
    return None


def _get_key_sets(condition: SyntaxNode, depth: int = 0) -> list[KeySet]:
    """The alternative key sets that make `condition` true."""
    node = names.resolve_value(condition)
    if depth > MAX_CONDITION_DEPTH:
        return []
    if node.kind is NodeKind.CALL:
        return _get_call_keys(node)
    if node.kind is not NodeKind.OPERATION or len(node.children) < 2:
        return []
    if node.operator in OR_OPERATORS:
        operands = _flatten_operands(node, OR_OPERATORS)
        return [keys for operand in operands for keys in _get_key_sets(operand, depth + 1)]
    if node.operator in AND_OPERATORS:
        return _get_conjunction_keys(node, depth)
    if node.operator in EQUALITY_OPERATORS:
        return _get_equality_keys(node)
    if node.operator == "in":
        return _get_membership_keys(node.children[0], node.children[-1])
    if node.operator in ("<", "<="):
        return _get_approximate_equality_keys(node.children[0], node.children[-1])
    return []


def _get_approximate_equality_keys(distance: SyntaxNode, tolerance: SyntaxNode) -> list[KeySet]:
    """Read `abs(x - 2.675) < 1e-9`."""
    if len(distance.arguments) != 1 or names.get_short_name(distance).lower() != "abs":
        return []
    difference = distance.arguments[0].unwrap()
    is_tiny = re.fullmatch(r"\d+e-\d+|0\.00\d+", names.resolve_value(tolerance).first_line)
    if is_tiny and difference.kind is NodeKind.OPERATION:
        return _get_equality_keys(difference)
    return []


def _get_conjunction_keys(conjunction: SyntaxNode, depth: int) -> list[KeySet]:
    operand_key_sets = []
    for operand in _flatten_operands(conjunction, AND_OPERATORS):
        key_sets = _get_key_sets(operand, depth + 1)
        if key_sets:
            operand_key_sets.append(key_sets)
    if not operand_key_sets:
        return []
    combinations = islice(product(*operand_key_sets), MAX_KEY_SETS)
    return [tuple(key for keys in combination for key in keys) for combination in combinations]


def _flatten_operands(operation: SyntaxNode, operators: Sequence[str]) -> list[SyntaxNode]:
    """The operands of a chain of `operators`, in source order."""
    operands = []
    pending = [operation]
    while pending:
        node = pending.pop().unwrap()
        if node.kind is NodeKind.OPERATION and node.operator in operators:
            pending.extend(reversed(node.children))
        else:
            operands.append(node)
    return operands


def _get_equality_keys(comparison: SyntaxNode) -> list[KeySet]:
    left = comparison.children[0]
    right = comparison.children[-1]
    return _create_keys(left, right) or _create_keys(right, left)


def _get_call_keys(call: SyntaxNode) -> list[KeySet]:
    """Read `x.equals(7)`, `equal(x, 7)`, `x.startswith("a")` and `/a/.test(x)`."""
    arguments = call.arguments
    callee = call.callee
    if not arguments or callee is None:
        return []
    if len(arguments) > 1:
        left = arguments[0]
    elif callee.kind is NodeKind.MEMBER:
        left = callee.children[0]
    elif call.receiver is not None:
        left = call.receiver
    else:
        return []
    right = arguments[-1]
    function_name = names.get_short_name(call)
    if left.node.type == "regex":
        return _create_keys(right, left, is_partial=True)
    if re.fullmatch(EQUALITY_FUNCTION, function_name):
        return _create_keys(left, right) or _create_keys(right, left)
    if re.fullmatch(CONTAINMENT_FUNCTION, function_name):
        return _get_membership_keys(right, left)
    return []


def _get_membership_keys(item: SyntaxNode, container: SyntaxNode) -> list[KeySet]:
    members = names.resolve_value(container)
    # Look through a constructor, as in `frozenset({1, 2})`.
    while len(members.arguments) == 1:
        members = members.arguments[0].unwrap()
    if members.kind is NodeKind.SEQUENCE and get_constant_literals(item) is None:
        return [keys for member in members.children for keys in _create_keys(item, member)]
    return _create_keys(container, item, is_partial=True)


def _create_keys(subject: SyntaxNode, literal: SyntaxNode, *, is_partial: bool = False) -> list[KeySet]:
    """One key set that compares `subject` with `literal`, or none if `literal` is not constant."""
    values = get_constant_literals(literal)
    expression = subject.unwrap()
    # A type, a remainder or a bit mask matches many inputs.
    is_remainder = expression.kind is NodeKind.OPERATION and expression.operator in ("%", "&")
    if not values or is_remainder or expression.first_line.startswith("typeof "):
        return []
    return [(Key(subject, values, is_partial),)]
