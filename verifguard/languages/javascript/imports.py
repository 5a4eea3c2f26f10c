"""Parse and resolve `import` statements, re-exports, `require()` and `import()`."""

import posixpath

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import (
    find_child,
    find_tokens,
    get_children,
    get_field_children,
    get_field_text,
    get_text,
)

SUFFIXES = (".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", ".mts", ".cts")


def parse_imports(root: Node) -> list[Import]:
    imports = []
    for token in (b"import", b"require", b"export"):
        for keyword in find_tokens(root, token):
            parent = keyword.parent
            # The keyword of `import()` is wrapped in a node of its own.
            if parent is not None and parent.type == "import":
                parent = parent.parent
            if parent is None:
                continue
            if parent.type == "import_statement":
                imports += parse_import_statement(parent)
            elif parent.type == "export_statement":
                imports += _parse_reexport(parent)
            elif parent.type == "call_expression":
                imports += _parse_import_call(parent)
    return sorted(imports, key=lambda item: item.statement.start_byte)


def _make_import(module: str, name: str, local_name: str, statement: Node) -> Import:
    qualified_name = module.removeprefix("node:")
    if name and name != WILDCARD_NAME:
        qualified_name += f".{name}"
    return Import(module, name, local_name, qualified_name, statement)


def parse_import_statement(statement: Node) -> list[Import]:
    """A default import counts as an import of the module itself, as in CommonJS."""
    require_clause = find_child(statement, "import_require_clause")
    module = get_field_text(require_clause or statement, "source")[1:-1]
    imports = []
    for binding in get_children(require_clause or find_child(statement, "import_clause")):
        if binding.type == "identifier":
            imports.append(_make_import(module, "", get_text(binding), statement))
        elif binding.type == "namespace_import":
            imports.append(_make_import(module, "", get_text(binding.children[-1]), statement))
        elif binding.type == "named_imports":
            for specifier in get_children(binding):
                name = get_field_text(specifier, "name")
                imports.append(_make_import(module, name, get_field_text(specifier, "alias") or name, statement))
    return imports or [_make_import(module, "", "", statement)]


def _parse_reexport(statement: Node) -> list[Import]:
    module = get_field_text(statement, "source")[1:-1]
    if not module:
        return []
    specifiers = get_children(find_child(statement, "export_clause"))
    names = [get_field_text(specifier, "name") for specifier in specifiers]
    return [_make_import(module, name, "", statement) for name in names or [WILDCARD_NAME]]


def _parse_import_call(call: Node) -> list[Import]:
    arguments = get_field_children(call, "arguments")
    if not arguments or arguments[0].type != "string":
        return []
    module = get_text(arguments[0])[1:-1]
    members = []
    parent = call.parent
    while parent is not None and parent.type in ("member_expression", "await_expression", "parenthesized_expression"):
        if parent.type == "member_expression":
            members.append(get_field_text(parent, "property"))
        parent = parent.parent

    target = None
    if parent is not None:
        target = parent.child_by_field_name("name") or parent.child_by_field_name("left")
    imports = []
    if target is not None and target.type == "identifier":
        imports.append(_make_import(module, ".".join(members), get_text(target), call))
    elif target is not None and target.type == "object_pattern":
        for item in get_children(target):
            name = get_field_text(item, "key") or get_field_text(item, "left") or get_text(item)
            local_name = get_field_text(item, "value") or name
            imports.append(_make_import(module, ".".join([*members, name]), local_name, call))
    return imports or [_make_import(module, ".".join(members), "", call)]


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    """Resolve a relative specifier. Any other one names a package or a configured alias."""
    if not module.startswith("."):
        return []
    target = posixpath.normpath(posixpath.join(posixpath.dirname(importer_path), module))
    paths = []
    stem, suffix = posixpath.splitext(target)
    if suffix in SUFFIXES:
        # TypeScript imports `name.ts` as `name.js`.
        paths.append(target)
    else:
        stem = target
    for base in (stem, posixpath.normpath(f"{stem}/index")):
        paths += [base + candidate for candidate in SUFFIXES if base + candidate != target]
    return paths
