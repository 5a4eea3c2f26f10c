"""Parse and resolve Ruby's `require` and `require_relative` calls."""

import posixpath

lazy from tree_sitter import Node

from verifguard.languages.imports import WILDCARD_NAME, Import
lazy from verifguard.syntax.parsing import find_tokens, get_field_children, get_text

LOAD_PATH = ("lib", "test", "spec", "app")


def parse_imports(root: Node) -> list[Import]:
    """The module of a `require_relative` starts with a dot."""
    imports = []
    for keyword, prefix in ((b"require", ""), (b"require_relative", "./")):
        for token in find_tokens(root, keyword):
            call = token.parent
            if call is None or call.type != "call" or call.child_by_field_name("receiver"):
                continue
            for argument in get_field_children(call, "arguments")[:1]:
                if argument.type == "string":
                    feature = get_text(argument)[1:-1]
                    imports.append(Import(prefix + feature, WILDCARD_NAME, "", feature.replace("/", "."), call))
    return sorted(imports, key=lambda item: item.statement.start_byte)


def resolve_import(importer_path: str, module: str, name: str) -> list[str]:
    file_name = module.removesuffix(".rb") + ".rb"
    if module.startswith("."):
        return [posixpath.normpath(posixpath.join(posixpath.dirname(importer_path), file_name))]
    return [f"{directory}/{file_name}" for directory in LOAD_PATH]
