"""Make Python imports and definitions optional, one name at a time."""

from collections.abc import Iterator

from tree_sitter import Node

from verifguard.languages.load_repair import LoadRepair, UnloadableFile, find_new_definitions
from verifguard.languages.python.imports import IMPORT_STATEMENTS
from verifguard.syntax.parsing import get_field_text, get_text, walk
from verifguard.syntax.text_edits import TextEdit, replace_node


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for statement in file.root.named_children:
        names = statement.children_by_field_name("name")
        if statement.type not in IMPORT_STATEMENTS or not names:
            continue
        prefix = "import"
        if statement.type == "import_from_statement":
            prefix = f"from {get_field_text(statement, 'module_name')} import"
        optional_imports = [_ignore_errors(f"{prefix} {get_text(name)}") for name in names]
        yield replace_node(statement, "; ".join(optional_imports))


def add_new_definitions(path: str, old_root: Node, new_root: Node) -> dict[str, str]:
    old_text = get_text(old_root)
    definitions = find_new_definitions(old_root, new_root, _list_bound_names)
    if not (old_text and definitions):
        return {}
    return {path: "\n".join([old_text, *map(_ignore_errors, definitions)])}


def _ignore_errors(statement: str) -> str:
    """Wrap `statement` in a one-line expression, which is valid wherever a simple statement is."""
    guarded = f"try: exec({statement!r})\nexcept Exception: pass"
    return f"exec({guarded!r})"


def _list_bound_names(statement: Node) -> list[Node]:
    definition = statement.child_by_field_name("definition") or statement
    if definition.type == "expression_statement":
        targets = definition.children[0].children_by_field_name("left")
        return [node for target in targets for node in walk(target) if node.type == "identifier"]
    names = []
    for name in definition.children_by_field_name("name"):
        # The last identifier is the alias of `import a as b`.
        names.append(list(walk(name))[-1])
    return names


LOAD_REPAIR = LoadRepair(isolate_errors, add_new_definitions)
