"""Split a source file into its named definitions."""

from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from verifguard import languages
from verifguard.change_analysis.code_text import CodeText, get_stem
from verifguard.languages.node_types import NodeKind, NodeTypes
from verifguard.syntax.parsing import get_text

# The fields that hold the last name of an assignment target, as `b` in `a.b = 1`.
MEMBER_FIELDS = ("property", "attribute")
MAX_NESTING = 12


class DefinitionKind(Enum):
    FUNCTION = auto()
    # A class, a type or a namespace. Its code excludes the definitions in its body.
    CONTAINER = auto()
    VARIABLE = auto()
    IMPORT = auto()
    # The statements of a file outside every other definition.
    MODULE = auto()


class Definition(NamedTuple):
    kind: DefinitionKind
    path: str
    name: str
    # The name of the enclosing container or of a method's receiver type; empty at the top level.
    owner: str
    code: str


def parse_definitions(file: CodeText) -> list[Definition]:
    """Return the definitions of `file`. Those inside a function count as part of that function."""
    language = languages.get_language(file.path)
    if language is None or not file.text:
        return []
    parser = _DefinitionParser(file, language.NODE_TYPES)
    root = file.parse()
    for imported in language.parse_imports(root):
        name = imported.local_name or imported.name
        origin = f"{imported.module} {imported.name}"
        parser.definitions.append(Definition(DefinitionKind.IMPORT, file.path, name, "", origin))
        parser.take_code(_get_import_statement(imported.statement))
    parser.visit_children(root, owner="", depth=0)
    module = Definition(DefinitionKind.MODULE, file.path, get_stem(file.path), "", parser.take_code(root))
    return [*parser.definitions, module]


class _DefinitionParser:
    def __init__(self, file: CodeText, node_types: NodeTypes) -> None:
        self.file = file
        self.node_types = node_types
        self.definitions: list[Definition] = []
        self.remaining = bytearray(file.content)

    def take_code(self, node: Node) -> str:
        """Return the code of `node` that no earlier definition has taken, with whitespace collapsed."""
        code = self.remaining[node.start_byte : node.end_byte]
        self.remaining[node.start_byte : node.end_byte] = b" " * len(code)
        return " ".join(code.decode(errors="replace").split())

    def visit_children(self, parent: Node, owner: str, depth: int) -> None:
        if depth > MAX_NESTING:
            return
        for node in parent.named_children:
            if self.remaining[node.start_byte : node.start_byte + 1].isspace():
                continue
            name = _get_defined_name(node, self.file.path, self.node_types)
            if name:
                self.add_definition(node, name, owner, depth)
            else:
                self.visit_children(node, owner, depth + 1)

    def add_definition(self, node: Node, name: str, owner: str, depth: int) -> None:
        body = node.child_by_field_name("body")
        if node.child_by_field_name("parameters") or self.node_types.kinds.get(node.type) is NodeKind.FUNCTION:
            kind = DefinitionKind.FUNCTION
            owner = _get_type_name(node.child_by_field_name("receiver")) or owner
        elif body:
            kind = DefinitionKind.CONTAINER
            self.visit_children(body, name, depth + 1)
        else:
            kind = DefinitionKind.VARIABLE
        self.definitions.append(Definition(kind, self.file.path, name, owner, self.take_code(_get_statement(node))))


def _get_defined_name(node: Node, path: str, node_types: NodeTypes) -> str:
    if node.type not in node_types.definition_types:
        return ""
    target = node.child_by_field_name("name") or node.child_by_field_name("left")
    if target is None:
        # A block that adds methods to a type, as Rust's `impl` does, takes the name of that type.
        return _get_type_name(node.child_by_field_name("type"))
    for field in MEMBER_FIELDS:
        target = target.child_by_field_name(field) or target
    if target.named_child_count:
        return ""
    name = get_text(target)
    if name == "exports":
        # Importers refer to `module.exports` by the name of the file.
        return get_stem(path)
    # The suffix of a Ruby method is not part of a word.
    return name.rstrip("?!=") or name


def _get_type_name(node: Node | None) -> str:
    """Return the first type name within `node`, as `Cart` in `(c *Cart[T])`."""
    if node is None:
        return ""
    if node.type == "type_identifier":
        return get_text(node)
    for child in node.named_children:
        name = _get_type_name(child)
        if name:
            return name
    return ""


def _get_import_statement(node: Node) -> Node:
    """Return the whole declaration if `node` is the `require()` call in `const name = require(...)`."""
    if node.parent and node.parent.type == "variable_declarator":
        return _get_statement(node.parent)
    return node


def _get_statement(node: Node) -> Node:
    """Return `node` with the decorators and keywords around it, such as `export const`."""
    while node.parent and node.parent.parent and node.parent.end_byte - node.end_byte <= len(";"):
        siblings = [child for child in node.parent.named_children if child != node and child.type != "decorator"]
        if siblings or node.parent.type == "block":
            break
        node = node.parent
    return node
