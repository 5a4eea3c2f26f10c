"""One version of a source file, as functions and statements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from verifguard import languages
from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_children, get_field_text, get_text, load_grammar, walk
from verifguard.syntax.tree_cache import parse_cached

# Fields that tell same-named functions apart: the class, the trait and type of an impl block, a Go receiver.
QUALIFIER_FIELDS = ("name", "trait", "type")
# Fields through which a declaration, an assignment or an object literal names an anonymous function.
BINDING_FIELDS = ("name", "left", "key", "property")
RECEIVER_NAMES = ("self", "cls")
# A formatter adds and removes these freely.
LAYOUT_TOKENS = {"{", "}", "(", ")", "[", "]", ",", ";", '"', "'", ""}


@dataclass(eq=False)
class Function:
    node: Node
    body: Node
    # Empty for a callback outside any function.
    name: str
    # Unique in the file, and equal in both versions of it.
    key: tuple[str, ...]
    # The tokens of its signature and body, without those of named functions inside it.
    tokens: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)

    @property
    def lines(self) -> set[int]:
        """The lines that execute only when the function is called."""
        lines = set().union(*(statement.lines for statement in self.statements))
        return lines or set(range(self.body.start_point.row + 1, self.body.end_point.row + 2))

    @property
    def qualified_name(self) -> str:
        return ".".join(filter(None, self.key[:-1]))

    @property
    def calling_name(self) -> str:
        """The name by which other code calls it: that of its class, for a constructor or an operator."""
        qualifiers = self.key[:-2]
        if qualifiers and (self.name.startswith("__") or self.name == "constructor"):
            return qualifiers[-1]
        return self.name

    @property
    def parameters(self) -> dict[str, str]:
        """The declared type of each parameter, by name. It is empty where there is none."""
        parameters = {}
        for parameter in get_children(self.node.child_by_field_name("parameters")):
            names = [get_text(node) for node in walk(parameter) if node.type == "identifier"]
            if names and names[0] not in RECEIVER_NAMES:
                parameters[names[0]] = get_field_text(parameter, "type")
        return parameters

    @property
    def is_top_level(self) -> bool:
        """Whether it is neither a method, nor nested, nor decorated."""
        is_decorated = self.node.parent is not None and self.node.parent.type == "decorated_definition"
        return not (is_decorated or _list_qualifiers(self.node))


@dataclass(eq=False)
class Statement:
    node: Node
    function: Function | None
    # The tokens and one-based lines of the statement, without those of statements inside it.
    tokens: list[str] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    # The nodes in it that the language's query captured, each with the name of its capture.
    captures: list[tuple[str, Node]] = field(default_factory=list)
    # Whether it only binds a function to a name, as `const f = () => {}` does.
    is_definition: bool = False

    @property
    def line(self) -> int:
        return self.node.start_point.row + 1


@cache
def _compile_query(grammar_name: str, source: str) -> Query:
    return Query(load_grammar(grammar_name), source)


class CodeOutline:
    """Comments, code that the language marks as ignored, and `excluded_ranges` of bytes are left out."""

    def __init__(self, path: str, text: str, excluded_ranges: Sequence[range] = ()) -> None:
        language = languages.get_language(path)
        grammar_name = languages.get_grammar_name(path)
        assert language and grammar_name, f"{path} is in no supported language"
        self.path = path
        self.text = text
        self.syntax: MutationSyntax = language.MUTATION_SYNTAX
        self.functions: list[Function] = []
        self.statements: list[Statement] = []
        # How often each token occurs in the file.
        self.token_counts: Counter[str] = Counter()
        self._excluded_ranges = excluded_ranges
        self._key_counts: Counter[tuple[str, ...]] = Counter()
        self._capture_names: dict[Node, set[str]] = {}
        root = parse_cached(grammar_name, text)
        for name, nodes in QueryCursor(_compile_query(grammar_name, self.syntax.query)).captures(root).items():
            for node in nodes:
                self._capture_names.setdefault(node, set()).add(name)
        self._read_tree(root)

    def find_enclosing_function(self, node: Node) -> Node:
        """The innermost function around `node`, which may be anonymous."""
        ancestor = node.parent or node
        while ancestor.parent and "function" not in self._capture_names.get(ancestor, ()):
            ancestor = ancestor.parent
        return ancestor

    def _read_tree(self, root: Node) -> None:
        pending: list[tuple[Node, Function | None, Statement | None]] = [(root, None, None)]
        while pending:
            node, function, statement = pending.pop()
            capture_names = self._capture_names.get(node, set())
            if node.is_extra or "ignored" in capture_names or self._is_excluded(node):
                continue
            if "statement" in capture_names:
                statement = self._add_statement(node, function)
            if statement:
                statement.captures += [(name, node) for name in sorted(capture_names)]
            if "function" in capture_names and (function is None or _get_function_name(node)):
                function = self._add_function(node)
                if statement and function.name:
                    statement.is_definition = True
                statement = None
            # An escape sequence is a child of the string content that surrounds it.
            if node.child_count == 0 or node.type.endswith("_content"):
                self._add_token(node, function, statement)
            else:
                pending += [(child, function, statement) for child in reversed(node.children)]

    def _is_excluded(self, node: Node) -> bool:
        return any(node.start_byte in span and node.end_byte <= span.stop for span in self._excluded_ranges)

    def _add_statement(self, node: Node, function: Function | None) -> Statement:
        statement = Statement(node, function)
        self.statements.append(statement)
        if function:
            function.statements.append(statement)
        return statement

    def _add_function(self, node: Node) -> Function:
        name = _get_function_name(node)
        qualified_name = (*_list_qualifiers(node), name)
        # A getter and its setter, or overloads, share a name.
        self._key_counts[qualified_name] += 1
        key = (*qualified_name, str(self._key_counts[qualified_name]))
        function = Function(node, node.child_by_field_name("body") or node, name, key)
        self.functions.append(function)
        return function

    def _add_token(self, node: Node, function: Function | None, statement: Statement | None) -> None:
        token = get_text(node)
        if token.strip() in LAYOUT_TOKENS and not node.type.endswith(("_content", "_fragment")):
            return
        self.token_counts[token] += 1
        if function:
            function.tokens.append(token)
        if statement:
            statement.tokens.append(token)
            statement.lines.update(range(node.start_point.row + 1, node.end_point.row + 2))


def _get_function_name(function: Node) -> str:
    name = function.child_by_field_name("name")
    if name:
        return get_text(name)
    for field_name in BINDING_FIELDS:
        binding = function.parent and function.parent.child_by_field_name(field_name)
        if binding and binding != function:
            return get_text(binding).rpartition(".")[2]
    return ""


def _list_qualifiers(function: Node) -> list[str]:
    qualifiers = []
    receiver = function.child_by_field_name("receiver")
    if receiver:
        qualifiers.append(get_text(receiver).strip("()").rpartition(" ")[2].lstrip("*"))
    ancestor = function.parent
    while ancestor:
        if ancestor.child_by_field_name("body"):
            qualifiers += [get_text(ancestor.child_by_field_name(name)) for name in QUALIFIER_FIELDS]
        ancestor = ancestor.parent
    return [qualifier for qualifier in reversed(qualifiers) if qualifier]
