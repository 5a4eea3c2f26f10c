"""Parse C# `using` directives."""

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_tokens, get_children, get_field_text, get_text


def parse_imports(root: Node) -> list[Import]:
    imports = []
    for keyword in find_tokens(root, b"using"):
        directive = keyword.parent
        if directive is None or directive.type != "using_directive" or not get_children(directive):
            continue
        target = get_text(get_children(directive)[-1])
        alias = get_field_text(directive, "name")
        imports.append(Import(target, "" if alias else WILDCARD_NAME, alias, target, directive))
    return imports


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    """A namespace does not determine a path."""
    return []
