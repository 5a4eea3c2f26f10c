"""Replace syntax nodes in source text."""

from collections.abc import Iterable
from typing import NamedTuple

from tree_sitter import Node

from verifguard.syntax.parsing import replace_ranges


class TextEdit(NamedTuple):
    start_byte: int
    end_byte: int
    replacement: str


def replace_node(node: Node, replacement: str) -> TextEdit:
    return TextEdit(node.start_byte, node.end_byte, replacement)


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """Apply `edits` to `text`. Of two edits that overlap, only the outer or earlier one is applied."""
    replacements = []
    offset = 0
    for edit in sorted(edits, key=lambda edit: (edit.start_byte, -edit.end_byte)):
        if edit.start_byte >= offset:
            replacements.append((edit.start_byte, edit.end_byte, edit.replacement.encode()))
            offset = edit.end_byte
    return replace_ranges(text.encode(), replacements).decode()
