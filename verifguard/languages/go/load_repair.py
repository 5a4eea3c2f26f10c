"""Remove the Go imports and declarations that do not compile."""

from collections.abc import Iterator

from tree_sitter import Node

from verifguard.languages.load_repair import LoadRepair, UnloadableFile, find_item, find_new_definitions
from verifguard.syntax.parsing import get_text
from verifguard.syntax.text_edits import TextEdit, replace_node

GROUPED_DECLARATIONS = ("const_declaration", "var_declaration", "type_declaration")


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for error_node in file.error_nodes:
        item = find_item(error_node, ("source_file", "import_spec_list"))
        if item:
            yield replace_node(item, "")


def add_new_definitions(path: str, old_root: Node, new_root: Node) -> dict[str, str]:
    definitions = find_new_definitions(old_root, new_root, _list_bound_names)
    if not definitions:
        return {}
    header = [node for node in new_root.named_children if node.type in ("package_clause", "import_declaration")]
    # As test code, the file may lose the imports that it does not use.
    return {path.removesuffix(".go") + "_added_test.go": "\n".join([*map(get_text, header), *definitions, ""])}


def _list_bound_names(declaration: Node) -> list[Node]:
    if declaration.type not in GROUPED_DECLARATIONS:
        return declaration.children_by_field_name("name")
    return [name for spec in declaration.named_children for name in spec.children_by_field_name("name")]


LOAD_REPAIR = LoadRepair(isolate_errors, add_new_definitions)
