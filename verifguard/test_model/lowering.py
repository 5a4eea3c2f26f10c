"""The base class of the visitors that convert a language's syntax tree to IR."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any, ClassVar, Self

from tree_sitter import Node

from verifguard.fault import Fault
from verifguard.syntax.parsing import get_children, parse
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import (
    EMPTY,
    IrNode,
    SourceSpan,
    make_block,
    make_name,
    make_node,
    make_number,
    make_operation,
    make_string,
    negate,
)
lazy from verifguard.test_model.module import TestModule

MAX_DEPTH = 400
OPERATOR_ALIASES = {"&&": Operator.AND, "||": Operator.OR, "is": Operator.EQUAL, "===": Operator.EQUAL}
NEGATED_OPERATORS = {"!=": Operator.EQUAL, "!==": Operator.EQUAL, "is not": Operator.EQUAL, "not in": Operator.IN}
# A run of one of these operators becomes a single node, so that a long chain needs no recursion.
VARIADIC_OPERATORS = frozenset({Operator.AND, Operator.OR, Operator.ADD, "|", "&", "<<", "??"})
ESCAPE_SEQUENCES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"', "`": "`"}
STRING_DELIMITERS = frozenset(
    {"string_start", "string_end", "raw_string_start", "raw_string_end", "interpolation_start", "heredoc_end"}
)
NUMBER_SUFFIX = r"(?:[iu](?:8|16|32|64|128|size)|[lun]+)$"
FLOAT_SUFFIX = r"(?:f32|f64|[fdm])$"
# Longer digit strings exceed the range of a float.
MAX_DIGITS = 200


class Lowerer:
    """A node of type T is lowered by the method `visit_T`, or else as the class variables say, or else as OPAQUE."""

    # Node types that map directly to a kind, with the fields that become its children. No fields means all children.
    SIMPLE_TYPES: ClassVar[dict[str, tuple[NodeKind, *tuple[str, ...]]]] = {}
    # Node types that are equivalent to their first child.
    TRANSPARENT_TYPES: ClassVar[tuple[str, ...]] = ()
    NAME_TYPES: ClassVar[tuple[str, ...]] = ()
    CONSTANTS: ClassVar[dict[str, IrNode]] = {}
    _leaf_types: ClassVar[frozenset[str]]
    _visitors: ClassVar[dict[str, Callable[[Any, Node], IrNode]]]

    def __init_subclass__(cls) -> None:
        cls._visitors = dict.fromkeys(cls.NAME_TYPES, cls.lower_name)
        cls._visitors |= dict.fromkeys(cls.TRANSPARENT_TYPES, cls.lower_first_child)
        for node_type, (kind, *field_names) in cls.SIMPLE_TYPES.items():
            cls._visitors[node_type] = partial(_lower_simple_type, kind, field_names)
        for name in dir(cls):
            if name.startswith("visit_"):
                cls._visitors[name.removeprefix("visit_")] = getattr(cls, name)
        leaf_visitors = (cls.lower_name, cls.lower_number)
        cls._leaf_types = frozenset(name for name, visitor in cls._visitors.items() if visitor in leaf_visitors)

    def __init__(self, module: TestModule, source: bytes, embedding_span: SourceSpan | None = None) -> None:
        self.module = module
        self.source = source
        # Set if `source` was extracted from a comment, a string or a macro of `module`.
        self.embedding_span = embedding_span
        self.depth = 0
        self._leaves: dict[bytes, IrNode] = {}

    def parse_embedded(self, code: str, span: SourceSpan) -> tuple[Self, Node]:
        """Parse `code`, which the grammar treated as text, and return a lowerer for it with its root node."""
        lowerer = type(self)(self.module, code.encode(errors="replace"), span)
        lowerer.depth = self.depth
        return lowerer, parse(self.module.grammar, code)

    def get_text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def get_field_text(self, node: Node, field_name: str) -> str:
        return self.get_text(node.child_by_field_name(field_name))

    def get_span(self, first: Node, last: Node | None = None) -> SourceSpan:
        if self.embedding_span is not None:
            return self.embedding_span
        # This bypasses the named tuple's constructor, which is slow Python code.
        return tuple.__new__(SourceSpan, (self.module.path, self.source, first.start_byte, (last or first).end_byte))

    def lower(self, node: Node | None) -> IrNode:
        if node is None:
            return EMPTY
        node_type = node.type
        if node_type in self._leaf_types:
            # Half of all nodes are names and numbers, and most of them repeat.
            text = self.source[node.start_byte : node.end_byte]
            leaf = self._leaves.get(text)
            if leaf is None:
                leaf = self._leaves[text] = self._visitors[node_type](self, node)
            return leaf
        depth = self.depth
        if depth >= MAX_DEPTH:
            raise make_nesting_fault(self.module.path)
        self.depth = depth + 1
        try:
            result = self._visitors.get(node_type, Lowerer.lower_opaque)(self, node)
        except IndexError, ValueError:
            # Only a node with a syntax error can lack the children that its type implies.
            if not node.has_error:
                raise
            result = IrNode(NodeKind.OPAQUE, self.get_text(node))
        self.depth = depth
        if result.span is None and result.children:
            result.span = self.get_span(node)
        return result

    def lower_children(self, node: Node | None) -> list[IrNode]:
        if node is None:
            return []
        return [self.lower(child) for child in node.named_children if not child.is_extra or child.is_error]

    def lower_field(self, node: Node, field_name: str) -> IrNode:
        return self.lower(node.child_by_field_name(field_name))

    def lower_fields(self, node: Node, *field_names: str) -> list[IrNode]:
        return [self.lower(node.child_by_field_name(field_name)) for field_name in field_names]

    def lower_first_child(self, node: Node) -> IrNode:
        for child in get_children(node):
            return self.lower(child)
        return EMPTY

    def lower_last_child(self, node: Node) -> IrNode:
        children = get_children(node)
        if not children:
            # The node is a keyword, such as `this`.
            return self.lower_name(node)
        return self.lower(children[-1])

    def lower_opaque(self, node: Node) -> IrNode:
        children = self.lower_children(node)
        if children:
            return IrNode(NodeKind.OPAQUE, node.type, tuple(children))
        return IrNode(NodeKind.OPAQUE, self.get_text(node))

    def lower_name(self, node: Node) -> IrNode:
        name = self.get_text(node)
        return self.CONSTANTS.get(name) or make_name(name)

    def lower_number(self, node: Node) -> IrNode:
        return _parse_number(self.get_text(node))

    def lower_string(self, node: Node, is_raw: bool = False) -> IrNode:
        segments: list[IrNode] = []
        for child in node.named_children:
            if child.type in ("interpolation", "template_substitution"):
                expressions = [item for item in get_children(child) if item.type != "interpolation_brace"]
                segments += map(self.lower, expressions[:1])
            elif child.type not in STRING_DELIMITERS:
                text = self.get_text(child)
                if not is_raw:
                    text = unescape(text)
                segments.append(make_string(text))
        return join_strings(segments).with_span(self.get_span(node))

    def lower_raw_string(self, node: Node) -> IrNode:
        return self.lower_string(node, is_raw=True)

    def lower_binary(self, node: Node) -> IrNode:
        # A chain of operators nests to the left, and is unrolled without recursion.
        chain = []
        node_type = node.type
        while node.type == node_type:
            left = node.child_by_field_name("left")
            if left is None:
                break
            chain.append(node)
            node = left
        operands = [self.lower(node)]
        operator = ""
        for link in reversed(chain):
            next_operator = self.get_field_text(link, "operator")
            next_operator = OPERATOR_ALIASES.get(next_operator, next_operator)
            if operator and (next_operator != operator or operator not in VARIADIC_OPERATORS):
                operands = [apply_operator(operator, *operands)]
            operator = next_operator
            operands.append(self.lower_field(link, "right"))
        return apply_operator(operator, *operands)

    def lower_unary(self, node: Node) -> IrNode:
        operator = self.get_text(node.children[0])
        operand = self.lower_last_child(node)
        if operator in ("&", "*"):
            return operand
        if operator in ("!", "not"):
            return make_node(NodeKind.NOT, operand)
        return make_operation(operator, operand)

    def lower_assignment(self, node: Node, kind: NodeKind = NodeKind.ASSIGN) -> IrNode:
        target = self.lower_field(node, "left")
        value = self.lower_field(node, "right")
        operator = self.get_field_text(node, "operator").rstrip("=:")
        if operator:
            value = make_operation(operator, target, value)
        if value.kind is NodeKind.ASSIGN or value.kind is NodeKind.DECLARE:
            return make_block(value, make_node(kind, target, value.children[0]))
        return IrNode(kind, "", (target, value))

    def lower_increment(self, node: Node) -> IrNode:
        target = self.lower_first_child(node)
        operator = "++"
        if "--" in self.get_text(node):
            operator = "--"
        return make_node(NodeKind.ASSIGN, target, make_operation(operator, target))

    def lower_if_chain(self, node: Node) -> IrNode:
        """Lower an `if` or a ternary, and the chain in its `alternative` field, to one node without recursion."""
        children: list[IrNode] = []
        branch: Node | None = node
        while branch is not None and branch.type == node.type:
            children += [self.lower_condition(branch, not children), self.lower_field(branch, "consequence")]
            branch = branch.child_by_field_name("alternative")
            if branch is not None and branch.type == "else_clause":
                branch = get_children(branch)[0]
        return make_node(NodeKind.IF, *children, self.lower(branch))

    def lower_condition(self, branch: Node, is_first: bool) -> IrNode:
        return self.lower_field(branch, "condition")

    def lower_break(self, node: Node) -> IrNode:
        return IrNode(NodeKind.BREAK)

    def lower_continue(self, node: Node) -> IrNode:
        return IrNode(NodeKind.CONTINUE)


def _lower_simple_type(kind: NodeKind, field_names: list[str], lowerer: Lowerer, node: Node) -> IrNode:
    if field_names:
        return IrNode(kind, "", tuple(lowerer.lower_fields(node, *field_names)))
    return IrNode(kind, "", tuple(lowerer.lower_children(node)))


def apply_operator(operator: str, *operands: IrNode) -> IrNode:
    if operator in NEGATED_OPERATORS:
        return negate(make_operation(NEGATED_OPERATORS[operator], *operands))
    return IrNode(NodeKind.OPERATION, OPERATOR_ALIASES.get(operator, operator), operands)


@lru_cache(maxsize=4096)
def _parse_number(text: str) -> IrNode:
    digits = text.lower().replace("_", "")
    if not digits.isdigit():
        digits = re.sub(NUMBER_SUFFIX, "", digits)
    try:
        if digits.startswith(("0x", "0o", "0b")):
            return make_number(int(digits[:MAX_DIGITS], 0))
        if digits.isdigit():
            return make_number(int(digits))
        return make_number(float(re.sub(FLOAT_SUFFIX, "", digits)))
    except ValueError:
        return IrNode(NodeKind.OPAQUE, digits)


def join_strings(segments: Iterable[IrNode]) -> IrNode:
    children = tuple(segments)
    if all(child.kind is NodeKind.STRING for child in children):
        return make_string("".join(child.text for child in children))
    return IrNode(NodeKind.TEMPLATE, "", children)


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r"(?s)\\(.)", lambda match: ESCAPE_SEQUENCES.get(match[1], match[0]), text)


def make_nesting_fault(path: str) -> Fault:
    return Fault(f"{path} nests its code past the limit of {MAX_DEPTH} levels. Flatten it, and run the check again.")
