"""Parse and resolve Java imports."""

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_child, get_text


def parse_imports(root: Node) -> list[Import]:
    """The module of a static import is a class, and that of any other import is a package."""
    imports = []
    for statement in root.children:
        if statement.type != "import_declaration":
            continue
        qualified_name = get_text(find_child(statement, "scoped_identifier", "identifier"))
        if find_child(statement, "asterisk"):
            imports.append(Import(qualified_name, WILDCARD_NAME, "", qualified_name, statement))
        else:
            module, _, name = qualified_name.rpartition(".")
            imports.append(Import(module, name, name, qualified_name, statement))
    return imports


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    """Resolve a class in the importer's own source set and in the main one."""
    segments = [*module.split("."), name]
    # The file is named after the outermost class, which is the first capitalized segment.
    class_index = next((index for index, segment in enumerate(segments) if segment[:1].isupper()), None)
    if class_index is None:
        return []
    relative_path = "/".join(segments[: class_index + 1]) + ".java"
    project, separator, rest = f"/{importer_path}".rpartition("/src/")
    source_set = rest.partition("/java/")[0]
    if not separator or source_set == rest:
        return [relative_path, f"src/{relative_path}", f"test/{relative_path}"]
    return [f"{project}/src/{name}/java/{relative_path}"[1:] for name in dict.fromkeys((source_set, "main"))]
