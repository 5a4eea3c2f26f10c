"""Make each top-level `require` of a Ruby test file optional."""

from collections.abc import Iterator

from verifguard.languages.load_repair import NO_LOAD_REPAIR, UnloadableFile
from verifguard.languages.ruby.imports import parse_imports
from verifguard.syntax.parsing import get_text
from verifguard.syntax.text_edits import TextEdit, replace_node


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for item in parse_imports(file.root):
        if item.statement.parent == file.root:
            yield replace_node(item.statement, f"begin; {get_text(item.statement)}; rescue LoadError; end")


LOAD_REPAIR = NO_LOAD_REPAIR._replace(isolate_errors=isolate_errors)
