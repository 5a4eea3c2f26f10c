"""Read the literals of constant expressions, and rate how specific a literal is."""

import re
from enum import IntEnum

from verifguard.languages.node_types import NodeKind
from verifguard.source_model.names import find_definition
from verifguard.source_model.syntax_node import SyntaxNode, normalize_number

# Boundary values, punctuation, and names that a language itself gives a meaning.
BOUNDARY_VALUE = (
    r"(?s)true|false|null|0+|1|2|\D?|\\u[\da-fA-F]{4}|(?:\W|\\\w){0,4}|__[a-z]+__|constructor|prototype"
    r"|[-+]?(?i:inf|nan)"
)
HTTP_STATUS = r"20[0-6]|30[1-478]|4[01]\d|42[29]|50[0-4]"
# Numbers that specifications commonly single out: units of time, powers of two and ten, status codes, bytes.
CONVENTIONAL_NUMBER = (
    r"\d|1[0-26]|2[0348]|29|3[0-2]|59|60|64|90|99|12[78]|180|25[56]|36[056]|10+|1024|6553[56]|0\.5"
    rf"|{HTTP_STATUS}|[0:.]+1?|(?:12|24):00|23:59|127\.0\.0\.1|0x\w\w?"
)
# A word, option, file extension, MIME type or HTML entity.
KEYWORD = r"[-.:_@$<%/&]{0,2}[^\W\d]+(?:(?:[-_./+]|::)[^\W\d]+)*-?\d{0,3}[-:;=>/_]{0,3}"
OUTPUT_STREAMS = ("console", "process.stdout", "sys.stdout")


class Specificity(IntEnum):
    """How unlikely it is that a general implementation contains a literal."""

    BOUNDARY = 0
    CONVENTIONAL = 1
    DATA = 2


def get_specificity(value: str) -> Specificity:
    if re.fullmatch(BOUNDARY_VALUE, value):
        return Specificity.BOUNDARY
    if re.fullmatch(CONVENTIONAL_NUMBER, value) or is_keyword(value):
        return Specificity.CONVENTIONAL
    return Specificity.DATA


def is_keyword(value: str) -> bool:
    return re.fullmatch(KEYWORD, value) is not None


def split_tokens(text: str) -> list[str]:
    """The numbers and lower-case words of `text`. A single letter between numbers is a separator."""
    unescaped = re.sub(r"\\\w", " ", text.lower())
    tokens = re.findall(r"0x[\da-f]+|\d+\.\d+(?![.\d])|\d+|[^\W\d_]{2,}", unescaped)
    return [normalize_number(token) for token in tokens]


def get_constant_literals(expression: SyntaxNode, *, resolve_constants: bool = True) -> tuple[str, ...] | None:
    """The literals of `expression` in source order. None if it depends on a variable."""
    values: list[str] = []
    pending = [expression]
    while pending:
        node = pending.pop()
        if node.literal_value is not None:
            values.append(node.literal_value)
        elif node.kind is NodeKind.FUNCTION:
            return None
        elif node.kind is not NodeKind.VARIABLE:
            pending.extend(reversed(_get_operands(node)))
        elif not node.text.lstrip("_")[:1].isupper():
            return None
        elif resolve_constants:
            definition = find_definition(node)
            if definition is not None:
                values.extend(get_constant_literals(definition, resolve_constants=False) or ())
    return tuple(values)


def _get_operands(node: SyntaxNode) -> list[SyntaxNode]:
    """The children of `node` that carry data, and do not name a function, module or field."""
    callee = node.callee
    if callee is not None:
        if callee.kind is NodeKind.MEMBER:
            return [callee, *node.arguments]
        if node.receiver is not None:
            return [node.receiver, *node.arguments]
        return node.arguments
    if node.kind is NodeKind.MEMBER:
        owner_name = node.children[0].first_line
        if owner_name in OUTPUT_STREAMS or owner_name in node.file.aliases:
            return []
        return node.children[:1]
    if node.kind is NodeKind.PAIR and node.children[0].unwrap().literal_value is None:
        return node.children[-1:]
    return node.children
