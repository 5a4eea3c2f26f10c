"""Rewrite valid syntax that a grammar lacks into syntax that it has. Every byte offset stays the same."""

import re
from typing import NamedTuple


class Gap(NamedTuple):
    # Group 1 is overwritten with `replacement`, padded with spaces.
    pattern: bytes
    replacement: bytes


JAVASCRIPT_GAPS = (
    Gap(rb"\bimport (defer) \*", b""),
    Gap(rb"\bfrom ['\"][^'\"\n]*['\"] ((?:with|assert) *\{[^{}\n]*\})", b""),
)
TYPESCRIPT_GAPS = (
    *JAVASCRIPT_GAPS,
    Gap(rb"\bexport (type) \*", b""),
    Gap(rb"\btypeof (import\([^()\n]*\))", b"_"),
    Gap(rb"\b(import\([^()\n]*\))\.[A-Z]", b"_"),
)
GAPS = {
    "python": (Gap(rb"(?m)^[ \t]*(lazy import) ", b"import"), Gap(rb"(?m)^[ \t]*(lazy from) ", b"from")),
    "javascript": JAVASCRIPT_GAPS,
    "typescript": TYPESCRIPT_GAPS,
    "tsx": TYPESCRIPT_GAPS,
    # Since Go 1.26 the argument of `new` may be an expression, so the call must parse as an ordinary one.
    "go": (Gap(rb"\b(new)\(", b"New"),),
    "rust": (Gap(rb"\b(safe) (?:fn|static) ", b""),),
}


def mask_unsupported_syntax(grammar: str, source: bytes) -> bytes:
    masked = bytearray(source)
    for gap in GAPS.get(grammar, ()):
        for match in re.finditer(gap.pattern, source):
            masked[match.start(1) : match.end(1)] = gap.replacement.ljust(len(match[1]))
    return bytes(masked)
