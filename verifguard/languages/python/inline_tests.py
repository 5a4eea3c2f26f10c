"""Exchange the doctests between two versions of a Python source file."""

from collections.abc import Iterator

from tree_sitter import Node

from verifguard.syntax.parsing import get_children, get_field_text, replace_ranges
from verifguard.syntax.tree_cache import parse_cached

PROMPT = b">>>"
DEFINITION_TYPES = ("function_definition", "class_definition")


def replace_inline_tests(code: str, donor: str) -> str:
    source = code.encode()
    donor_source = donor.encode()
    if PROMPT not in source and PROMPT not in donor_source:
        return code
    donor_ranges = dict(_iter_docstring_ranges(parse_cached("python", donor), ()))
    replacements = []
    for owner, (start, end) in _iter_docstring_ranges(parse_cached("python", code), ()):
        donor_start, donor_end = donor_ranges.get(owner, (0, 0))
        docstring = donor_source[donor_start:donor_end]
        if PROMPT not in docstring and PROMPT not in source[start:end]:
            continue
        if not docstring:
            # The block may have no other statement.
            docstring = b'""'
        elif start == end:
            indentation = source[source.rfind(b"\n", 0, start) + 1 : start]
            docstring += b"\n" + indentation
        replacements.append((start, end, docstring))
    return replace_ranges(source, replacements).decode()


def is_string_statement(statement: Node) -> bool:
    return statement.type == "expression_statement" and statement.children[0].type == "string"


def _iter_docstring_ranges(node: Node, owner: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], tuple[int, int]]]:
    """Yield the byte range of each definition's docstring, or the empty range where one would be inserted."""
    statements = get_children(node.child_by_field_name("body") or node)
    if not statements:
        return
    first = statements[0]
    is_one_line_definition = bool(owner) and first.start_point.row == node.start_point.row
    if is_string_statement(first):
        yield owner, (first.start_byte, first.end_byte)
    elif not is_one_line_definition:
        yield owner, (first.start_byte, first.start_byte)
    for statement in statements:
        definition = statement.child_by_field_name("definition") or statement
        if definition.type in DEFINITION_TYPES:
            yield from _iter_docstring_ranges(definition, (*owner, get_field_text(definition, "name")))
