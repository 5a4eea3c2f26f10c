"""One version of a source file. It is searched by keyword, so that little of its syntax tree is ever visited."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from verifguard import languages
from verifguard.languages.node_types import NodeKind, NodeTypes
lazy from verifguard.languages.imports import Import
lazy from verifguard.shell.grammar import terminate_assignments
lazy from verifguard.source_model import shell_node_types
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.syntax.tree_cache import parse_cached

MAX_WORD_SCANS = 16
SHELL_GRAMMAR = "bash"
SHELL_SUFFIXES = (".sh", ".bash", ".bats")


def get_node_types(path: str) -> NodeTypes | None:
    """The node types for the suffix of `path`. None if no language has that suffix."""
    language = languages.get_language(path)
    if language is not None:
        return language.NODE_TYPES
    if path.endswith(SHELL_SUFFIXES):
        return shell_node_types.NODE_TYPES
    return None


class SourceFile:
    def __init__(self, path: str, text: str, suffix: str = "") -> None:
        """`suffix` selects the language of a file whose `path` does not, such as a script with a shebang."""
        node_types = get_node_types(path + suffix)
        if node_types is None:
            raise ValueError(f"no language has the suffix of {path + suffix!r}")
        self.path = path
        self.node_types = node_types
        self.language = languages.get_language(path + suffix)
        self.grammar = languages.get_grammar_name(path + suffix) or SHELL_GRAMMAR
        self.is_shell = self.language is None
        self.text = text
        if self.is_shell:
            self.text = terminate_assignments(text)
        self.data = self.text.encode(errors="replace")
        self._identifiers_by_name: dict[str, list[SyntaxNode]] = {}
        # Filled on demand by `source_model.names`.
        self.assignments_by_name: dict[str, list[SyntaxNode]] = {}

    @cached_property
    def root(self) -> SyntaxNode:
        return SyntaxNode(self, parse_cached(self.grammar, self.text), None)

    @cached_property
    def imports(self) -> list[Import]:
        if self.language is None:
            return []
        return self.language.parse_imports(self.root.node)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """The qualified name of each name that an import binds."""
        aliases = {}
        for imported in self.imports:
            if imported.local_name:
                aliases[imported.local_name] = imported.qualified_name
        return aliases

    def get_nodes_at(self, offsets: Iterable[int], max_count: int | None = None) -> list[SyntaxNode]:
        """The innermost node at each byte offset, in source order. A string or comment counts as one node."""
        nodes: dict[SyntaxNode, None] = {}
        node = self.root
        # Each search resumes from the previous result, so a deep tree is descended once.
        for offset in sorted(offsets):
            while node.parent is not None and not node.start <= offset < node.end:
                node = node.parent
            node = _descend(node, offset)
            nodes[node] = None
            if len(nodes) == max_count:
                break
        return list(nodes)

    def find_pattern(self, pattern: str, max_count: int | None = None) -> list[SyntaxNode]:
        """The nodes where the matches of the regular expression `pattern` start."""
        offsets = [match.start() for match in re.finditer(pattern.encode(), self.data)]
        if not offsets:
            return []
        return self.get_nodes_at(offsets, max_count)

    def find_text(self, substrings: Iterable[str]) -> list[SyntaxNode]:
        """The nodes where any of `substrings` starts, comments included."""
        offsets: list[int] = []
        for substring in substrings:
            offsets.extend(iter_offsets(self.data, substring.encode(errors="replace")))
        if not offsets:
            return []
        return self.get_nodes_at(offsets)

    def find_tokens(self, substrings: Iterable[str]) -> list[SyntaxNode]:
        """The identifiers and strings that contain any of `substrings`, outside comments and docstrings."""
        tokens = []
        for node in self.find_text(substrings):
            if (node.is_string or not node.children) and not node.is_documentation:
                tokens.append(node)
        return tokens

    def find_identifiers(self, name: str) -> list[SyntaxNode]:
        """The tokens whose whole text is `name`, in source order."""
        if name not in self._identifiers_by_name:
            nodes = self.get_nodes_at(self._find_word(name.encode()))
            self._identifiers_by_name[name] = [node for node in nodes if not node.children and node.text == name]
        return self._identifiers_by_name[name]

    def _find_word(self, word: bytes) -> Iterable[int]:
        # A scan for each word is quicker than an index of all words, until many are looked up.
        if len(self._identifiers_by_name) < MAX_WORD_SCANS and len(word) > 2:
            return iter_offsets(self.data, word)
        return self._word_offsets.get(word, ())

    @cached_property
    def _word_offsets(self) -> dict[bytes, list[int]]:
        offsets: dict[bytes, list[int]] = {}
        for match in re.finditer(rb"[\w\x80-\xff]+", self.data):
            offsets.setdefault(match[0], []).append(match.start())
        return offsets

    def walk_lines(self, line_numbers: Sequence[int]) -> Iterator[SyntaxNode]:
        """Yield the nodes that overlap any of the sorted `line_numbers`, in source order."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            if bisect_left(line_numbers, node.line) < bisect_right(line_numbers, node.last_line):
                yield node
                pending.extend(reversed(node.children))

    def is_inline_test(self, node: SyntaxNode) -> bool:
        """Whether `node` is in a test or test module that is embedded in this file."""
        index = bisect_right(self.inline_tests, node.start, key=lambda item: item.start)
        return index > 0 and self.inline_tests[index - 1].contains(node)

    @cached_property
    def inline_tests(self) -> list[SyntaxNode]:
        """The outermost items that an annotation marks as test code."""
        items: list[SyntaxNode] = []
        for annotation in self.find_pattern(self.node_types.inline_test_pattern):
            if annotation.kind is not NodeKind.ANNOTATION or annotation.parent is None:
                continue
            if items and items[-1].contains(annotation):
                continue
            siblings = annotation.parent.children
            index = annotation.parent.get_child_index(annotation)
            while index < len(siblings) and siblings[index].kind is NodeKind.ANNOTATION:
                index += 1
            items.extend(siblings[index : index + 1])
        return items


def iter_offsets(data: bytes, substring: bytes) -> Iterator[int]:
    """Yield the offsets of the non-overlapping occurrences of `substring` in `data`."""
    if not substring:
        return
    offset = data.find(substring)
    while offset >= 0:
        yield offset
        offset = data.find(substring, offset + len(substring))


def _descend(node: SyntaxNode, offset: int) -> SyntaxNode:
    while node.kind is not NodeKind.COMMENT:
        children = node.children_and_comments
        index = bisect_right(children, offset, key=lambda child: child.start) - 1
        if index < 0 or offset >= children[index].end:
            break
        if node.is_string and children[index].kind is not NodeKind.INTERPOLATION:
            break
        node = children[index]
    return node
