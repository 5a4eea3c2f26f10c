"""Parse each text once, and reparse only the range in which it differs from the previous text."""

from bisect import bisect_left

from tree_sitter import Node, Parser, Tree

from verifguard.syntax.parsing import load_grammar
lazy from verifguard.syntax.grammar_gaps import mask_unsupported_syntax

# A tree takes about thirty times the memory of its text.
MAX_SOURCE_BYTES = 2**20
# The cache keeps MIN_TREES whatever their size, and up to MAX_TREES within MAX_SOURCE_BYTES.
MIN_TREES = 16
MAX_TREES = 64
# If less of a text is unchanged, an incremental parse is no faster than a full one.
MIN_UNCHANGED_FRACTION = 0.1
# By grammar and text, from the least to the most recently used: the text after masking, and its tree.
_trees: dict[tuple[str, bytes], tuple[bytes, Tree]] = {}


def parse_cached(grammar: str, text: str) -> Node:
    source = text.encode(errors="replace")
    cached = _trees.pop((grammar, source), None)
    masked_source, tree = cached or _parse(grammar, source)
    _trees[grammar, source] = (masked_source, tree)
    while _is_cache_full():
        del _trees[next(iter(_trees))]
    return tree.root_node


def _is_cache_full() -> bool:
    if len(_trees) <= MIN_TREES:
        return False
    return len(_trees) > MAX_TREES or sum(len(source) for _, source in _trees) > MAX_SOURCE_BYTES


def _parse(grammar: str, source: bytes) -> tuple[bytes, Tree]:
    parser = Parser(load_grammar(grammar))
    previous_tree = _edit_previous_tree(grammar, source)
    if previous_tree is not None:
        tree = parser.parse(source, previous_tree)
        # Error recovery depends on the reused nodes, so a tree with errors is parsed again from the start.
        if not tree.root_node.has_error:
            return source, tree
    tree = parser.parse(source)
    if tree.root_node.has_error:
        masked_source = mask_unsupported_syntax(grammar, source)
        if masked_source != source:
            return masked_source, parser.parse(masked_source)
    return source, tree


def _edit_previous_tree(grammar: str, source: bytes) -> Tree | None:
    """Return a copy of the last tree that is prepared for an incremental parse, if `source` shares enough of it."""
    last_key = next(reversed(_trees), None)
    if last_key is None or last_key[0] != grammar:
        return None
    previous, previous_tree = _trees[last_key]
    size = min(len(previous), len(source))
    prefix_size = bisect_left(range(1, size + 1), True, key=lambda count: previous[:count] != source[:count])
    suffix_sizes = range(1, size - prefix_size + 1)
    suffix_size = bisect_left(suffix_sizes, True, key=lambda count: previous[-count:] != source[-count:])
    if prefix_size + suffix_size <= len(source) * MIN_UNCHANGED_FRACTION:
        return None
    old_end = len(previous) - suffix_size
    new_end = len(source) - suffix_size
    points = (_get_point(previous, prefix_size), _get_point(previous, old_end), _get_point(source, new_end))
    tree = previous_tree.copy()
    tree.edit(prefix_size, old_end, new_end, *points)
    return tree


def _get_point(source: bytes, offset: int) -> tuple[int, int]:
    return source.count(b"\n", 0, offset), offset - source.rfind(b"\n", 0, offset) - 1
