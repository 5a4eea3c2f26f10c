"""Format and print the loop's text. A command's output is redacted before it is shortened."""

from verifguard.util.escaping import MAX_LINE_WIDTH, escape_line, quote_lines
from verifguard.util.redaction import redact

MAX_QUOTED_LINES = 60


def print_lines(*lines: str) -> None:
    for line in lines:
        print(redact(line), flush=True)


def join_paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(paragraph.strip("\n") for paragraph in paragraphs if paragraph) + "\n"


def quote_output(output: str) -> str:
    return "\n".join(quote_lines(redact(output), "  | ", MAX_QUOTED_LINES))


def shorten_line(line: str) -> str:
    return escape_line(redact(line)[:MAX_LINE_WIDTH])
