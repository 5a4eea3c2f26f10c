"""A node of a syntax tree, with the same interface in every language.

Tree-sitter finds a node's parent by descending from the root, which is quadratic over a long chain of operators or
branches. So nodes are only created from their parents, and each records its ancestors in constant time.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

lazy from tree_sitter import Node

from verifguard.languages.node_types import NodeKind
lazy from verifguard.source_model.source_file import SourceFile

# Bounds a search through ancestors, so that a search from every node of a chain stays linear.
MAX_ANCESTOR_COUNT = 24
MAX_FIRST_LINE_BYTES = 400
STATEMENT_PARENT_KINDS = (NodeKind.BLOCK, NodeKind.IF, NodeKind.ELSE, NodeKind.CASE)
GUARD_KINDS = (NodeKind.IF, NodeKind.TERNARY, NodeKind.CASE, NodeKind.LOOP, NodeKind.HANDLER)
ACCESS_KINDS = (NodeKind.MEMBER, NodeKind.SUBSCRIPT)
# The field names that tree-sitter grammars conventionally give to the sides of an assignment.
TARGET_FIELDS = ("left", "name", "pattern", "property")
VALUE_FIELDS = ("right", "value")


def normalize_number(text: str) -> str:
    """Give 5, 5.0, -5 and 5u8 one spelling. Text that is not a number is returned unchanged."""
    match = re.fullmatch(r"-?(\d[\d_]*(?:\.\d*)?|\.\d+)(?:n|[uif]\d+|[ui]size)?", text)
    if match is None:
        return text
    digits = match[1].replace("_", "")
    if "." in digits:
        return digits.rstrip("0").rstrip(".") or "0"
    return digits


class SyntaxNode:
    """A named tree-sitter node. Each has exactly one `SyntaxNode`, so they compare by identity."""

    def __init__(self, file: SourceFile, node: Node, parent: SyntaxNode | None) -> None:
        self.file = file
        self.node = node
        self.parent = parent
        self.kind = file.node_types.kinds.get(node.type, NodeKind.OTHER)
        self.start = node.start_byte
        self.end = node.end_byte
        # The enclosing statement. The condition of an `if` counts as a statement of its own.
        self.statement: SyntaxNode = self
        # This node if it is a function, else the enclosing one.
        self.function: SyntaxNode | None = None
        # The nearest enclosing branch, loop or handler inside the function.
        self.guard: SyntaxNode | None = None
        if parent is not None:
            self._inherit_context(parent)
        if self.kind is NodeKind.FUNCTION:
            self.function = self

    def _inherit_context(self, parent: SyntaxNode) -> None:
        self.function = parent.function
        if parent.kind not in STATEMENT_PARENT_KINDS:
            self.statement = parent.statement
        if parent.kind in GUARD_KINDS:
            self.guard = parent
        elif parent.kind is not NodeKind.FUNCTION:
            self.guard = parent.guard

    @property
    def text(self) -> str:
        return self.file.data[self.start : self.end].decode(errors="replace")

    @property
    def first_line(self) -> str:
        prefix = self.file.data[self.start : min(self.end, self.start + MAX_FIRST_LINE_BYTES)]
        return prefix.partition(b"\n")[0].decode(errors="replace")

    @property
    def dedented_text(self) -> str:
        column = self.node.start_point[1]
        return re.sub(rf"\n[ \t]{{0,{column}}}", "\n", self.text)

    @property
    def line(self) -> int:
        return self.node.start_point[0] + 1

    @property
    def last_line(self) -> int:
        return self.node.end_point[0] + 1

    @cached_property
    def children_and_comments(self) -> list[SyntaxNode]:
        return [SyntaxNode(self.file, node, self) for node in self.node.named_children]

    @cached_property
    def children(self) -> list[SyntaxNode]:
        return [child for child in self.children_and_comments if child.kind is not NodeKind.COMMENT]

    def get_child_index(self, child: SyntaxNode) -> int:
        return bisect_left(self.children, child.start, key=lambda sibling: sibling.start)

    def get_field(self, *names: str) -> SyntaxNode | None:
        """The child in the first of the fields `names` that this node has."""
        for name in names:
            field_node = self.node.child_by_field_name(name)
            if field_node is None:
                continue
            for child in self.children:
                if child.node == field_node:
                    return child
        return None

    def get_fields(self, name: str) -> list[SyntaxNode]:
        node_ids = {node.id for node in self.node.children_by_field_name(name)}
        return [child for child in self.children if child.node.id in node_ids]

    def iter_ancestors(self) -> Iterator[SyntaxNode]:
        """Yield the nearest `MAX_ANCESTOR_COUNT` ancestors, innermost first."""
        ancestor = self.parent
        for _ in range(MAX_ANCESTOR_COUNT):
            if ancestor is None:
                return
            yield ancestor
            ancestor = ancestor.parent

    def find_ancestor(self, *kinds: NodeKind) -> SyntaxNode | None:
        for ancestor in self.iter_ancestors():
            if ancestor.kind in kinds:
                return ancestor
        return None

    def contains(self, other: SyntaxNode) -> bool:
        return self.start <= other.start and other.end <= self.end

    def walk(self) -> Iterator[SyntaxNode]:
        """Yield this node and its descendants in source order, without comments."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def unwrap(self) -> SyntaxNode:
        """The expression inside any parentheses, casts and single-element expression lists."""
        node = self
        while node.children:
            is_wrapper = node.kind in (NodeKind.WRAPPER, NodeKind.CASE_ALTERNATIVES) and len(node.children) == 1
            if not is_wrapper and node.kind is not NodeKind.CAST:
                break
            node = node.children[0]
        return node

    @property
    def is_string(self) -> bool:
        return self.kind is NodeKind.STRING

    @property
    def is_documentation(self) -> bool:
        """Whether this is a comment or a docstring."""
        if self.is_string:
            return self.parent is not None and self.parent.node.type == "expression_statement"
        return self.kind is NodeKind.COMMENT

    @cached_property
    def unquoted_text(self) -> str:
        """The content of a string, with only its quotes unescaped. For any other node, its text."""
        if not self.is_string:
            return self.text
        if self.node.type == "regex":
            return re.sub(r"^/|/[a-z]*$|\\", "", self.text)
        match = re.fullmatch(r"""(?s)[a-zA-Z$]{0,2}#*(\"{3}|'{3}|["'`])(.*)\1#*""", self.text)
        if match is None:
            return self.text
        return re.sub(r"""\\(["'])""", r"\1", match[2])

    @cached_property
    def literal_value(self) -> str | None:
        """The value of a literal, spelled alike in every language. None if this is not a literal."""
        if self.kind is NodeKind.BOOLEAN:
            return self.text.lower()
        if self.kind is NodeKind.NULL:
            return "null"
        if self.kind is NodeKind.NUMBER:
            # Java and C# give the type of a number in a suffix.
            return normalize_number(re.sub(r"^([\d._]+)[lLfFdDmM]$", r"\1", self.text))
        if self.is_string and all(child.kind is not NodeKind.INTERPOLATION for child in self.children):
            return self.unquoted_text
        return None

    @cached_property
    def operator(self) -> str:
        """The node's anonymous tokens, such as `==` or `not in`."""
        tokens = []
        for child in self.node.children:
            if not child.is_named or child.type == "test_operator":
                tokens.append(self.file.data[child.start_byte : child.end_byte].decode(errors="replace"))
        return " ".join(tokens)

    @property
    def arguments(self) -> list[SyntaxNode]:
        if self.kind is not NodeKind.CALL:
            return []
        for child in self.children:
            if child.kind is NodeKind.ARGUMENTS:
                return child.children
        # A shell command has no argument list node.
        return self.get_fields("argument")

    @property
    def callee(self) -> SyntaxNode | None:
        if self.kind is not NodeKind.CALL:
            return None
        return self.get_field("function", "constructor", "macro", "name", "method")

    @property
    def receiver(self) -> SyntaxNode | None:
        """The object of a method call, in a grammar whose callee is only the method's name."""
        if self.kind is not NodeKind.CALL:
            return None
        return self.get_field("object", "receiver")

    @property
    def target(self) -> SyntaxNode | None:
        """The left side of an assignment."""
        if self.kind is not NodeKind.ASSIGNMENT:
            return None
        return self.get_field(*TARGET_FIELDS)

    @property
    def assigned_value(self) -> SyntaxNode | None:
        if self.kind is not NodeKind.ASSIGNMENT:
            return None
        return self.get_field(*VALUE_FIELDS)

    @cached_property
    def condition(self) -> SyntaxNode:
        """The condition of a branch, the first label of a case, or the header of a loop or handler."""
        condition = self.get_field("condition")
        if condition is not None:
            return condition
        # Python's conditional expression has no field names, and its condition is in the middle.
        if self.kind is NodeKind.TERNARY and len(self.children) > 1:
            return self.children[1]
        if self.children:
            return self.children[0]
        return self

    @property
    def statements(self) -> list[SyntaxNode]:
        """The unwrapped statements of a block or `else` clause. Any other node is its own only statement."""
        node = self.unwrap()
        while node.kind in (NodeKind.BLOCK, NodeKind.ELSE):
            if len(node.children) != 1:
                return [child.unwrap() for child in node.children]
            node = node.children[0].unwrap()
        return [node]
