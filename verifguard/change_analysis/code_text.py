"""The production code of one version of a file, without comments, docstrings and inline tests."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from tree_sitter import Node

from verifguard import languages
from verifguard.syntax.parsing import get_text
from verifguard.syntax.tree_cache import parse_cached

IDENTIFIER = r"[\w$]+"
# An identifier, a number, or a hyphenated word such as a command-line option.
WORD = r"[\w$]+(?:-\w+)*"
# Looking up the node at each of these is many times faster than visiting every node.
COMMENT_START = rb"#|//|/\*|\"\"\"|'''"
OPTIONAL_PUNCTUATION = (b",", b";")


def split_words(text: str) -> list[str]:
    return re.findall(WORD, text)


def collect_words(texts: Iterable[str]) -> set[str]:
    return set(split_words("\n".join(texts)))


def split_identifiers(text: str) -> list[str]:
    return re.findall(IDENTIFIER, text)


def get_stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


class CodeText:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.grammar = languages.get_grammar_name(path) or ""

    @cached_property
    def content(self) -> bytes:
        """The file with everything but production code replaced by spaces, so that byte offsets still apply."""
        content = bytearray(self.text.encode(errors="replace"))
        if self.grammar and content:
            for start, end in (*self._find_comments(bytes(content)), *self._find_inline_tests()):
                content[start:end] = b" " * (end - start)
        return bytes(content)

    @cached_property
    def code(self) -> str:
        return self.content.decode(errors="replace")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(split_words(self.code))

    def parse(self) -> Node:
        return parse_cached(self.grammar, self.text)

    def is_equivalent(self, other: CodeText) -> bool:
        """Return whether `other` differs only in comments, inline tests and formatting."""
        if split_words(self.code) != split_words(other.code):
            return False
        if not self.grammar:
            return "".join(self.code.split()) == "".join(other.code.split())
        return list(self._iter_tokens()) == list(other._iter_tokens())

    def _iter_tokens(self) -> Iterator[bytes]:
        """Yield the tokens that a formatter preserves, and a marker for the end of each block."""
        pending: list[Node | None] = [self.parse()]
        while pending:
            node = pending.pop()
            if node is None:
                yield b""
            elif self.content[node.start_byte : node.end_byte].isspace() and not get_text(node).isspace():
                continue
            elif node.child_count and node.type != "string_content":
                if node.type == "block":
                    pending.append(None)
                pending.extend(reversed(node.children))
            else:
                token = self.content[node.start_byte : node.end_byte]
                if node.is_named or token not in OPTIONAL_PUNCTUATION:
                    yield token.replace(b"'", b'"')

    def _find_comments(self, content: bytes) -> Iterator[tuple[int, int]]:
        root = self.parse()
        end = 0
        for marker in re.finditer(COMMENT_START, content):
            if marker.start() < end:
                continue
            node = root.descendant_for_byte_range(marker.start(), marker.end())
            if node and node.type in ("string_start", "//", "/*"):
                node = node.parent
            if node and ("comment" in node.type or _is_docstring(node)):
                end = node.end_byte
                yield node.start_byte, end

    def _find_inline_tests(self) -> Iterator[tuple[int, int]]:
        language = languages.get_language(self.path)
        if language and language.has_inline_tests(self.text):
            for span in languages.read_module(self.path, self.text, is_test=False).test_spans:
                yield span.start, span.end


def _is_docstring(node: Node) -> bool:
    return node.type == "string" and node.parent is not None and node.parent.type == "expression_statement"
