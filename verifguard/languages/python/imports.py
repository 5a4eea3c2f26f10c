"""Parse and resolve Python imports."""

import posixpath

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_child, find_tokens, get_field_text, get_text

IMPORT_STATEMENTS = ("import_statement", "import_from_statement")


def parse_imports(root: Node) -> list[Import]:
    imports = []
    for keyword in find_tokens(root, b"import"):
        statement = keyword.parent
        if statement is not None and statement.type in IMPORT_STATEMENTS:
            imports += parse_import_statement(statement)
    return imports


def parse_import_statement(statement: Node) -> list[Import]:
    module = get_field_text(statement, "module_name")
    if find_child(statement, "wildcard_import"):
        return [Import(module, WILDCARD_NAME, "", module, statement)]
    imports = []
    for item in statement.children_by_field_name("name"):
        name = get_field_text(item, "name") or get_text(item)
        alias = get_field_text(item, "alias")
        if module:
            imports.append(Import(module, name, alias or name, f"{module.removesuffix('.')}.{name}", statement))
        elif alias:
            imports.append(Import(name, "", alias, name, statement))
        else:
            # `import a.b` binds `a`.
            package = name.partition(".")[0]
            imports.append(Import(name, "", package, package, statement))
    return imports


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    paths = find_module_paths(importer_path, module)
    if name and name != WILDCARD_NAME:
        paths += find_module_paths(importer_path, f"{module.removesuffix('.')}.{name}")
    return paths


def find_module_paths(importer_path: str, module: str) -> list[str]:
    """Return the candidate paths of `module`. Any directory above the importer may be on `sys.path`."""
    relative_name = module.lstrip(".")
    level = len(module) - len(relative_name)
    directories = get_parent_directories(importer_path)
    if level:
        directories = directories[level - 1 : level]
    else:
        directories += [f"{directory}src/" for directory in directories]
    stem = relative_name.replace(".", "/")
    paths = []
    for directory in directories:
        if stem:
            paths.append(f"{directory}{stem}.py")
        paths.append(posixpath.join(directory + stem, "__init__.py"))
    return paths


def get_parent_directories(path: str) -> list[str]:
    """Return the directories above `path` as path prefixes, from the nearest to the repository root."""
    directories = [""]
    for segment in path.split("/")[:-1]:
        directories.append(f"{directories[-1]}{segment}/")
    return directories[::-1]
