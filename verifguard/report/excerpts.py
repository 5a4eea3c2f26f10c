"""Reduce a finding's `before` and `after` to the lines that differ."""

from collections.abc import Sequence

from verifguard.finding import Finding
from verifguard.util.escaping import MAX_LINE_WIDTH, MAX_LINES, quote_lines
from verifguard.util.line_diff import diff_lines

GAP = "…"
# How much of a long line is shown before its first difference.
LEADING_CONTEXT = 60


def quote_before_and_after(finding: Finding, indent: str = "", limit: int = MAX_LINES) -> list[str]:
    """Return the labelled, escaped lines of both sides, at most `limit` for each."""
    before, after = finding.before, finding.after
    if before.split() == after.split():
        return quote_lines(after, f"{indent}code   | ", limit)
    if before and after:
        before, after = _extract_changed_lines(before.split("\n"), after.split("\n"))
    return quote_lines(before, f"{indent}before | ", limit) + quote_lines(after, f"{indent}after  | ", limit)


def _extract_changed_lines(old_lines: list[str], new_lines: list[str]) -> tuple[str, str]:
    # Indentation is ignored, so that a block that was wrapped in a condition shows only the condition.
    hunks = diff_lines([line.strip() for line in old_lines], [line.strip() for line in new_lines])
    for hunk in hunks:
        for old_index, new_index in zip(hunk.old, hunk.new, strict=False):
            old_lines[old_index], new_lines[new_index] = _trim_common_prefix(old_lines[old_index], new_lines[new_index])
    return _join_ranges(old_lines, [hunk.old for hunk in hunks]), _join_ranges(new_lines, [hunk.new for hunk in hunks])


def _trim_common_prefix(old_line: str, new_line: str) -> tuple[str, str]:
    """Keep the first difference of two long lines within the width that is printed."""
    if max(len(old_line), len(new_line)) <= MAX_LINE_WIDTH:
        return old_line, new_line
    prefix_length = 0
    for old_character, new_character in zip(old_line, new_line, strict=False):
        if old_character != new_character:
            break
        prefix_length += 1
    start = prefix_length - LEADING_CONTEXT
    if start <= 0:
        return old_line, new_line
    return GAP + old_line[start:], GAP + new_line[start:]


def _join_ranges(lines: Sequence[str], ranges: Sequence[range]) -> str:
    blocks = ["\n".join(lines[indexes.start : indexes.stop]) for indexes in ranges if indexes]
    return f"\n{GAP}\n".join(blocks)
