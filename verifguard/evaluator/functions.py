"""Locate the functions of a source file, so that a prompt can show each one whole."""

from typing import NamedTuple

from verifguard import languages
from verifguard.verify.mutation.outline import CodeOutline

# A larger file is generated or minified.
MAX_PARSED_LENGTH = 1_000_000


class FunctionSpan(NamedTuple):
    name: str
    # With its class or receiver.
    qualified_name: str
    # Zero-based line indexes.
    lines: range


def list_functions(path: str, text: str) -> list[FunctionSpan]:
    """Return the named functions in `text`, each before those nested in it."""
    if languages.get_language(path) is None or len(text) > MAX_PARSED_LENGTH:
        return []
    spans = []
    for function in CodeOutline(path, text).functions:
        if function.name:
            lines = range(function.node.start_point.row, function.node.end_point.row + 1)
            spans.append(FunctionSpan(function.name, ".".join(function.key[:-1]), lines))
    return spans


def ranges_overlap(first: range, second: range) -> bool:
    """An empty range, such as the position of a deletion, overlaps a range that strictly contains it."""
    return first.start < second.stop and second.start < first.stop
