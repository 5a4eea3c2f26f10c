"""Keep text from a repository or a model from acting on a terminal, a log or a prompt."""

import re

MAX_LINES = 24
MAX_LINE_WIDTH = 400


def strip_ansi(output: str) -> str:
    """Remove the escape sequences that set colours or move the cursor."""
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)


def escape_line(text: str) -> str:
    """Return `text` as one line, with nothing in it that a terminal or a CI log would interpret."""
    if not text.isprintable():
        text = "".join(map(_escape_character, text))
    return text.replace("##[", "##\\[")


def quote_lines(text: str, prefix: str, limit: int = MAX_LINES) -> list[str]:
    """Return at most `limit` escaped lines of untrusted `text`, each behind `prefix`."""
    if not text.strip():
        return []
    lines = text.rstrip().split("\n")
    if len(lines) > limit:
        half = limit // 2
        lines = [*lines[:half], f"… {len(lines) - 2 * half} more lines …", *lines[-half:]]
    quoted_lines = []
    for line in lines:
        if len(line) > MAX_LINE_WIDTH:
            line = line[:MAX_LINE_WIDTH] + "…"
        # GitHub Actions runs a line that starts with two colons as a command, however far it is indented.
        quoted_lines.append(re.sub(r"^(\s*)::", r"\1:\\:", prefix + escape_line(line)))
    return quoted_lines


def _escape_character(character: str) -> str:
    if character.isprintable() or character == "\t":
        return character
    return ascii(character)[1:-1]
