"""Parse and resolve Go imports."""

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_tokens, get_field_text, walk


def parse_imports(root: Node) -> list[Import]:
    imports = []
    for keyword in find_tokens(root, b"import"):
        declaration = keyword.parent
        if declaration is not None and declaration.type == "import_declaration":
            imports += [_parse_spec(node) for node in walk(declaration) if node.type == "import_spec"]
    return imports


def _parse_spec(spec: Node) -> Import:
    module = get_field_text(spec, "path")[1:-1]
    package = remove_major_version(module).rpartition("/")[2]
    alias = get_field_text(spec, "name")
    if alias == ".":
        return Import(module, WILDCARD_NAME, "", package, spec)
    if alias == "_":
        return Import(module, "", "", package, spec)
    return Import(module, "", alias or package, package, spec)


def remove_major_version(module: str) -> str:
    """Remove the suffix of `example.com/name/v2`, which is not part of the package name."""
    prefix, separator, version = module.rpartition("/v")
    if separator and version.isdigit():
        return prefix
    return module


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    """Return directories, since a package is one. The module's prefix is unknown, so each suffix is a candidate."""
    segments = module.split("/")
    return ["/".join(segments[index:]) for index in range(1, len(segments) + 1)]
