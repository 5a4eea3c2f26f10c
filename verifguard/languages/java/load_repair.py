"""Remove the Java imports and class members that do not compile."""

from collections.abc import Iterator

from verifguard.languages.load_repair import NO_LOAD_REPAIR, UnloadableFile, find_item
from verifguard.syntax.text_edits import TextEdit, replace_node


def isolate_errors(file: UnloadableFile) -> Iterator[TextEdit]:
    for error_node in file.error_nodes:
        item = find_item(error_node, ("class_body", "program"))
        if item:
            yield replace_node(item, "")


LOAD_REPAIR = NO_LOAD_REPAIR._replace(isolate_errors=isolate_errors)
