"""Make relative JavaScript imports optional, one name at a time."""

from collections.abc import Iterator
from itertools import groupby

from tree_sitter import Node

from verifguard.languages.imports import Import
from verifguard.languages.javascript.imports import parse_imports, resolve_import
from verifguard.languages.load_repair import NO_LOAD_REPAIR, UnloadableFile
from verifguard.syntax.parsing import get_field_text, get_text
from verifguard.syntax.text_edits import TextEdit, replace_node


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for statement, group in groupby(parse_imports(file.root), key=lambda imported: imported.statement):
        imports = list(group)
        candidates = resolve_import(file.path, imports[0].module, "")
        if not candidates:
            continue
        if get_field_text(statement, "function") == "require" and statement.parent:
            if statement.parent.type == "variable_declarator":
                guarded = f"(() => {{ try {{ return {get_text(statement)}; }} catch {{ return {{}}; }} }})()"
                yield replace_node(statement, guarded)
        elif statement.type == "import_statement" and all(imported.name for imported in imports):
            if any(map(file.tree.has_file, candidates)):
                yield replace_node(statement, _destructure_namespace(statement, imports))
            else:
                yield replace_node(statement, "")


def _destructure_namespace(statement: Node, imports: list[Import]) -> str:
    """A missing named export stops an ES module from linking, but a missing property is only undefined."""
    namespace = f"namespace{statement.start_byte}"
    bindings = ", ".join(f"{imported.name}: {imported.local_name}" for imported in imports)
    return f"import * as {namespace} from {get_field_text(statement, 'source')}; const {{{bindings}}} = {namespace};"


LOAD_REPAIR = NO_LOAD_REPAIR._replace(isolate_errors=isolate_errors)
