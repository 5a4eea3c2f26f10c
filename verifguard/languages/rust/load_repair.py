"""Remove the Rust imports and items that do not compile."""

from collections.abc import Iterator

from tree_sitter import Node

from verifguard.languages.load_repair import LoadRepair, UnloadableFile, find_item, find_new_definitions
from verifguard.syntax.parsing import get_text
from verifguard.syntax.text_edits import TextEdit


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for error_node in file.error_nodes:
        item = find_item(error_node, ("source_file", "declaration_list", "use_list"))
        if item is None:
            continue
        first = last = item
        while first.prev_sibling and first.prev_sibling.type == "attribute_item":
            first = first.prev_sibling
        if item.next_sibling and item.next_sibling.type == ",":
            last = item.next_sibling
        yield TextEdit(first.start_byte, last.end_byte, "")


def add_new_definitions(path: str, old_root: Node, new_root: Node) -> dict[str, str]:
    old_text = get_text(old_root)
    definitions = find_new_definitions(old_root, new_root, lambda item: item.children_by_field_name("name"))
    if not (old_text and definitions):
        return {}
    return {path: "\n".join([old_text, *definitions])}


LOAD_REPAIR = LoadRepair(isolate_errors, add_new_definitions)
