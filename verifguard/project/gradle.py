"""Split a Gradle script, in Groovy or Kotlin, into statements. Its blocks and strings are all the syntax needed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

TOKEN = (
    r"(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|"
    r"""(?P<string>"{3}.*?(?:"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|"""
    r"(?P<word>\w+|[!<>]|[&|=]{2})|[{}()\[\];,\n]"
)
MAX_DEPTH = 100


class GradleStatement(NamedTuple):
    # The header of each enclosing block, outermost first.
    blocks: tuple[tuple[str, ...], ...]
    # Identifiers, numbers and unquoted strings. Punctuation is omitted, so `exclude 'a'` equals `exclude("a")`.
    words: tuple[str, ...]


def parse_statements(text: str) -> Iterator[GradleStatement]:
    """Yield each statement and each block header. Raise ValueError if blocks nest deeper than MAX_DEPTH."""
    blocks: list[tuple[str, ...]] = []
    words: list[str] = []
    open_bracket_count = 0
    previous = ""
    for token in re.finditer(TOKEN, text + "\n;", re.DOTALL):
        value = token[0]
        if token.lastgroup == "comment":
            continue
        if token.lastgroup is not None:
            words.append(value.strip("'\""))
        elif value in "([":
            open_bracket_count += 1
        elif value in ")]":
            open_bracket_count = max(open_bracket_count - 1, 0)
        elif value in "{};" or (value == "\n" and not open_bracket_count and previous != ","):
            if words:
                yield GradleStatement(tuple(blocks), tuple(words))
            if value == "{":
                blocks.append(tuple(words))
            elif value == "}" and blocks:
                blocks.pop()
            words = []
            open_bracket_count = 0
        if len(blocks) > MAX_DEPTH:
            raise ValueError(f"its blocks nest deeper than {MAX_DEPTH}")
        previous = value
