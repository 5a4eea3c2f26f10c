"""Exchange the test modules, test functions and doctests between two versions of a Rust source file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from verifguard.syntax.parsing import get_field_text, get_text, replace_ranges
from verifguard.syntax.tree_cache import parse_cached

TEST_MARKER = r"#\[(?:cfg\(.*test|(?:\w+::)?test)|//[/!] *```"
LEADING_TYPES = ("line_comment", "block_comment", "attribute_item")
CONTAINER_TYPES = ("mod_item", "impl_item", "trait_item")


class RegionKey(NamedTuple):
    """Identifies a region across versions of a file."""

    item_path: tuple[str, ...]
    item_type: str
    # If false, the region is the item's doc comment, and is empty where the item has none.
    is_test_item: bool


def replace_inline_tests(code: str, donor: str) -> str:
    if not re.search(TEST_MARKER, code) and not re.search(TEST_MARKER, donor):
        return code
    source = code.encode()
    donor_source = donor.encode()
    regions = _find_regions(code)
    donor_texts = {key: donor_source[start:end] for key, (start, end) in _find_regions(donor).items()}

    replacements = []
    for key, (start, end) in regions.items():
        donor_text = donor_texts.get(key, b"")
        if key.is_test_item or re.search(TEST_MARKER.encode(), source[start:end] + donor_text):
            replacements.append((start, end, donor_text))
    segments = [replace_ranges(source, replacements)]
    for key, donor_text in donor_texts.items():
        if key.is_test_item and key not in regions and len(key.item_path) == 1:
            segments.append(donor_text)
    return b"\n".join(segments).decode()


def _find_regions(text: str) -> dict[RegionKey, tuple[int, int]]:
    root = parse_cached("rust", text)
    module_docs = [child for child in root.children if _is_doc_comment(child, "//!")]
    regions = {RegionKey((), root.type, False): _get_range(module_docs, 0)}
    regions.update(_iter_item_regions(root, ()))
    return regions


def _iter_item_regions(body: Node, parent_path: tuple[str, ...]) -> Iterator[tuple[RegionKey, tuple[int, int]]]:
    leading: list[Node] = []
    for item in body.named_children:
        if item.type in LEADING_TYPES:
            if not _is_doc_comment(item, "//!"):
                leading.append(item)
            continue
        name = " ".join(get_field_text(item, field) for field in ("name", "trait", "argument")).strip()
        item_path = (*parent_path, name or get_field_text(item, "type"))
        start = [*leading, item][0].start_byte
        if any(map(_is_test_attribute, leading)):
            yield RegionKey(item_path, item.type, True), (start, item.end_byte)
        elif item_path[-1]:
            docs = [node for node in leading if _is_doc_comment(node, "///")]
            yield RegionKey(item_path, item.type, False), _get_range(docs, start)
            item_body = item.child_by_field_name("body")
            if item.type in CONTAINER_TYPES and item_body is not None:
                yield from _iter_item_regions(item_body, item_path)
        leading = []


def _is_doc_comment(node: Node, prefix: str) -> bool:
    return node.type == "line_comment" and get_text(node).startswith(prefix)


def _is_test_attribute(node: Node) -> bool:
    text = get_text(node).replace(" ", "")
    is_test = text.startswith(("#[cfg(test)]", "#[cfg(all(test,")) or text.endswith("test]")
    return node.type == "attribute_item" and is_test


def _get_range(nodes: list[Node], empty_offset: int) -> tuple[int, int]:
    if not nodes:
        return empty_offset, empty_offset
    return nodes[0].start_byte, nodes[-1].end_byte
