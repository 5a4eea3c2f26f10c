"""Locate and classify the errors in a syntax tree."""

from collections import Counter

from tree_sitter import Node

BRACKET_PAIRS = ("()", "[]", "{}")


def find_first_error(root: Node) -> Node:
    node = root
    while True:
        child = next((child for child in node.children if child.has_error), None)
        if child is None:
            return node
        node = child


def has_unbalanced_brackets(root: Node) -> bool:
    """Whether the code is invalid in every version of its language. A merge conflict marker also counts."""
    if b"\n<<<<<<< " in b"\n" + (root.text or b""):
        return True
    # Each subtree without an error is balanced, so only the others are visited.
    counts: Counter[str] = Counter()
    pending = [root]
    while pending:
        for child in pending.pop().children:
            if not child.is_named and not child.is_missing:
                counts.update(child.type)
            elif child.has_error:
                pending.append(child)
    return any(counts[opening] != counts[closing] for opening, closing in map(tuple, BRACKET_PAIRS))
