"""Format Markdown tables."""

from collections.abc import Iterable, Sequence


def format_row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def format_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [format_row(row) for row in (header, ["---"] * len(header), *rows)]
    return "\n".join([f"## {title}", "", *lines, ""])
