"""Parse and resolve Rust `use` declarations."""

import posixpath

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_tokens, get_children, get_field_text, get_text


def parse_imports(root: Node) -> list[Import]:
    imports = []
    for keyword in find_tokens(root, b"use"):
        declaration = keyword.parent
        if declaration is not None and declaration.type == "use_declaration":
            imports += parse_use_declaration(declaration)
    return imports


def parse_use_declaration(declaration: Node) -> list[Import]:
    imports = []
    pending: list[tuple[list[str], Node]] = [([], tree) for tree in declaration.children_by_field_name("argument")]
    while pending:
        prefix, tree = pending.pop()
        if tree.type in ("use_list", "scoped_use_list"):
            segments = prefix + _split_path(get_field_text(tree, "path"))
            items = get_children(tree.child_by_field_name("list") or tree)
            pending += [(segments, item) for item in reversed(items)]
        elif tree.type == "use_as_clause":
            segments = prefix + _split_path(get_field_text(tree, "path"))
            imports.append(_make_import(segments, get_field_text(tree, "alias"), declaration))
        else:
            imports.append(_make_import(prefix + _split_path(get_text(tree)), "", declaration))
    return imports


def _split_path(path: str) -> list[str]:
    return [segment.strip() for segment in path.split("::") if segment]


def _make_import(segments: list[str], alias: str, declaration: Node) -> Import:
    if len(segments) > 1 and segments[-1] == "self":
        segments = segments[:-1]
    module = "::".join(segments[:-1])
    name = "".join(segments[-1:])
    if name == WILDCARD_NAME:
        return Import(module, name, "", ".".join(segments[:-1]), declaration)
    if not module:
        return Import(name, "", alias or name, name, declaration)
    return Import(module, name, alias or name, ".".join(segments), declaration)


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    first, *rest = module.split("::")
    directory = posixpath.dirname(importer_path)
    if first == "super":
        return _get_module_paths(posixpath.join(directory, *rest))
    crate_directory = importer_path.rpartition("src/")[0] or importer_path.rpartition("tests/")[0]
    # An integration test names the crate where the crate's own files write `crate`.
    crate_paths = _get_module_paths(posixpath.join(crate_directory, "src", *rest))
    if first == "crate":
        return crate_paths
    return find_submodule_paths(importer_path, posixpath.join(first, *rest).removeprefix("self/")) + crate_paths


def _get_module_paths(stem: str) -> list[str]:
    return [f"{stem}.rs", f"{stem}/mod.rs", f"{stem}/lib.rs"]


def find_submodule_paths(parent_path: str, name: str) -> list[str]:
    """Return the candidate paths of the file that `mod name;` includes in `parent_path`."""
    paths = []
    for directory in (posixpath.dirname(parent_path), parent_path.removesuffix(".rs")):
        stem = posixpath.join(directory, name)
        paths += [f"{stem}.rs", f"{stem}/mod.rs"]
    return paths
