"""The intermediate representation of both the code of a test and the symbolic values that it computes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from verifguard.test_model.enums import NodeKind, Operator, Reason, Role
lazy from verifguard.test_model.frames import Frame

LITERAL_KINDS = frozenset({NodeKind.STRING, NodeKind.NUMBER, NodeKind.CONSTANT})
# A node of one of these kinds is constant if its children are.
CONSTANT_KINDS = LITERAL_KINDS | {NodeKind.LIST, NodeKind.MAP, NodeKind.PAIR}
# An assertion on one of these may be split into an assertion on each child.
SPLITTABLE_KINDS = frozenset({NodeKind.LIST, NodeKind.OPERATION, NodeKind.NOT})


class SourceSpan(NamedTuple):
    path: str
    source: bytes
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.count(b"\n", 0, self.start) + 1

    @property
    def last_line(self) -> int:
        return self.source.count(b"\n", 0, max(self.start, self.end - 1)) + 1

    @property
    def text(self) -> str:
        """The source text, dedented by the column of its first line."""
        column = self.start - self.source.rfind(b"\n", 0, self.start) - 1
        first, *rest = self.source[self.start : self.end].decode(errors="replace").split("\n")
        return "\n".join([first, *(line[:column].lstrip() + line[column:] for line in rest)])


NO_SPAN = SourceSpan("", b"", 0, 0)


class IrNode:
    """Two nodes are equivalent if their `key`s are equal. The key covers only `kind`, `text` and `children`.

    Nodes without children are shared, so use `with_span` to give a node a span.
    """

    __slots__ = ("children", "closure", "is_constant", "key", "kind", "origin", "role", "size", "span", "text")

    def __init__(
        self, kind: NodeKind, text: str = "", children: tuple[IrNode, ...] = (), span: SourceSpan | None = None
    ) -> None:
        self.kind = kind
        self.text = text
        self.children = children
        self.span = span
        # For an imported name: its module, then the attributes that lead to it.
        self.origin: tuple[str, ...] = ()
        # For an evaluated function or class: the frame in which it was defined.
        self.closure: Frame | None = None
        self.role: Role | None = None
        # An upper bound on the number of assertions that the node can be split into.
        self.size: int = 1
        self.is_constant: bool = kind in CONSTANT_KINDS
        keys = []
        for child in children:
            keys.append(child.key)
            if not child.is_constant:
                self.is_constant = False
        if kind in SPLITTABLE_KINDS:
            for child in children:
                self.size += child.size
        elif kind is NodeKind.MAP:
            keys.sort()
        self.key: int = hash((kind, text, *keys))

    def __repr__(self) -> str:
        return f"{self.kind.name}({', '.join([repr(self.text), *map(repr, self.children)])})"

    def with_span(self, span: SourceSpan | None) -> IrNode:
        node = IrNode(self.kind, self.text, self.children, span)
        node.origin = self.origin
        node.closure = self.closure
        node.role = self.role
        return node

    def walk(self) -> Iterator[IrNode]:
        """Yield each distinct node once. Evaluation shares subtrees, so a plain walk could take exponential time."""
        seen = {self.key}
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            for child in node.children:
                if child.key not in seen:
                    seen.add(child.key)
                    pending.append(child)

    def contains(self, other: IrNode) -> bool:
        return any(node.key == other.key for node in self.walk())

    def is_operation(self, *operators: str) -> bool:
        return self.kind is NodeKind.OPERATION and self.text in operators

    @property
    def short_name(self) -> str:
        """The last segment of a name, an attribute or the callee of a call. Empty for any other node."""
        node = self
        if node.kind is NodeKind.CALL:
            node = node.children[0]
        if node.kind is NodeKind.NAME or node.kind is NodeKind.ATTRIBUTE:
            return node.text.rpartition(".")[2]
        return ""

    @property
    def qualified_name(self) -> str:
        """The dotted chain of attributes and calls, starting at the module that its first name is imported from."""
        segments = []
        node = self
        while node.kind is NodeKind.ATTRIBUTE or node.kind is NodeKind.CALL:
            if node.kind is NodeKind.ATTRIBUTE:
                segments.append(node.text)
            node = node.children[0]
        if node.kind is NodeKind.NAME:
            segments += reversed(node.origin or [node.text])
        else:
            segments.append("")
        return ".".join(reversed(segments))

    @property
    def receiver(self) -> IrNode | None:
        """The object on which a method is called."""
        if self.kind is NodeKind.CALL and self.children[0].kind is NodeKind.ATTRIBUTE:
            return self.children[0].children[0]
        return None

    @property
    def arguments(self) -> list[IrNode]:
        """The positional arguments of a call."""
        if self.kind is not NodeKind.CALL:
            return []
        return [child for child in self.children[1:] if child.kind is not NodeKind.KEYWORD]

    def get_argument(self, name: str, index: int | None = None) -> IrNode | None:
        for child in self.children:
            if child.kind is NodeKind.KEYWORD and child.text == name:
                return child.children[0]
        arguments = self.arguments
        if index is not None and index < len(arguments):
            return arguments[index]
        return None

    @property
    def number(self) -> float | None:
        if self.kind is NodeKind.NUMBER:
            return float(self.text)
        return None


TRUE = IrNode(NodeKind.CONSTANT, "true")
FALSE = IrNode(NodeKind.CONSTANT, "false")
NULL = IrNode(NodeKind.CONSTANT, "null")
UNDEFINED = IrNode(NodeKind.CONSTANT, "undefined")
EMPTY = IrNode(NodeKind.BLOCK)
INNER_SCOPE = IrNode(NodeKind.INNER_SCOPE)
WILDCARD = IrNode(NodeKind.WILDCARD)
EXCEPTION = IrNode(NodeKind.EXCEPTION)
UNINITIALIZED = IrNode(NodeKind.UNINITIALIZED)
FAIL = IrNode(NodeKind.FAIL)


def make_node(kind: NodeKind, *children: IrNode) -> IrNode:
    return IrNode(kind, "", children)


@lru_cache(maxsize=4096)
def make_name(name: str) -> IrNode:
    return IrNode(NodeKind.NAME, name)


@lru_cache(maxsize=4096)
def make_imported_name(name: str, origin: tuple[str, ...]) -> IrNode:
    node = IrNode(NodeKind.NAME, name)
    node.origin = origin
    return node


def make_import(name: str, origin: tuple[str, ...]) -> IrNode:
    """Return an expression that evaluates to the definition at `origin`, or else to an imported name."""
    node = IrNode(NodeKind.IMPORT, name)
    node.origin = origin
    return node


def make_string(text: str) -> IrNode:
    return IrNode(NodeKind.STRING, text)


def make_regex(pattern: str) -> IrNode:
    node = IrNode(NodeKind.STRING, pattern)
    node.role = Role.REGEX
    return node


def make_number(value: float) -> IrNode:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return IrNode(NodeKind.NUMBER, repr(value))


def make_list(*items: IrNode) -> IrNode:
    return IrNode(NodeKind.LIST, "", items)


def make_tuple(items: list[IrNode]) -> IrNode:
    """Return a list of `items`, or the item itself if there is only one."""
    if len(items) == 1:
        return items[0]
    return make_list(*items)


def make_pair(key: str, value: IrNode) -> IrNode:
    return IrNode(NodeKind.PAIR, "", (make_string(key), value))


def make_attribute(owner: IrNode, name: str) -> IrNode:
    return IrNode(NodeKind.ATTRIBUTE, name, (owner,))


def make_call(callee: IrNode, *arguments: IrNode) -> IrNode:
    return IrNode(NodeKind.CALL, "", (callee, *arguments))


def make_operation(operator: str, *operands: IrNode) -> IrNode:
    return IrNode(NodeKind.OPERATION, operator, operands)


def negate(condition: IrNode) -> IrNode:
    if condition.kind is NodeKind.NOT:
        return condition.children[0]
    return IrNode(NodeKind.NOT, "", (condition,))


def negate_unless(holds: bool, condition: IrNode) -> IrNode:
    if holds:
        return condition
    return negate(condition)


def make_junction(is_conjunction: bool, operands: Sequence[IrNode]) -> IrNode:
    if len(operands) == 1:
        return operands[0]
    if is_conjunction:
        return make_operation(Operator.AND, *operands)
    return make_operation(Operator.OR, *operands)


def get_items(node: IrNode) -> tuple[IrNode, ...]:
    """Return the items of a list, or else `node` as the only item."""
    if node.kind is NodeKind.LIST:
        return node.children
    return (node,)


def replace_empty(node: IrNode, default: IrNode) -> IrNode:
    if node is EMPTY:
        return default
    return node


def make_block(*statements: IrNode) -> IrNode:
    return IrNode(NodeKind.BLOCK, "", statements)


def make_scoped_block(*statements: IrNode) -> IrNode:
    return IrNode(NodeKind.SCOPED_BLOCK, "", statements)


def make_declaration(name: str, value: IrNode) -> IrNode:
    return IrNode(NodeKind.DECLARE, "", (make_name(name), value))


def make_if(condition: IrNode, body: IrNode) -> IrNode:
    return IrNode(NodeKind.IF, "", (condition, body, EMPTY))


def make_loop(condition: IrNode, body: IrNode) -> IrNode:
    """Return a loop without a target, or any other statement that `break` leaves."""
    return IrNode(NodeKind.FOR, "", (EMPTY, condition, body))


def make_with(mark: IrNode, body: IrNode, span: SourceSpan | None = None) -> IrNode:
    return IrNode(NodeKind.WITH, "", (mark, EMPTY, body), span)


def make_function(body: IrNode, *parameters: IrNode) -> IrNode:
    return IrNode(NodeKind.FUNCTION, "", (make_list(*parameters), body))


def make_parameter(target: IrNode, default: IrNode = EMPTY) -> IrNode:
    return IrNode(NodeKind.PARAMETER, "", (target, default))


def make_assert(condition: IrNode, holds: bool = True) -> IrNode:
    return IrNode(NodeKind.ASSERT, "", (negate_unless(holds, condition),))


def make_raises(subject: IrNode, exception_type: IrNode = NULL, message: IrNode = NULL) -> IrNode:
    return IrNode(NodeKind.RAISES, "", (subject, exception_type, message))


def make_skip(reason: Reason, condition: IrNode = TRUE) -> IrNode:
    return IrNode(NodeKind.SKIP, reason, (condition,))


def make_suppress(reason: Reason = Reason.SWALLOWED) -> IrNode:
    return IrNode(NodeKind.SUPPRESS, reason)


def make_patch(name: str) -> IrNode:
    return IrNode(NodeKind.PATCH, name)


def make_actions(*actions: IrNode) -> IrNode:
    return IrNode(NodeKind.ACTIONS, "", actions)


def make_chain(action: IrNode, value: IrNode) -> IrNode:
    """Return an action that takes effect as soon as its call is evaluated. The call's result is `value`."""
    return IrNode(NodeKind.CHAIN, "", (action, value))
