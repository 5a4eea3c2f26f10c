"""Choose the lines that a finding shows for an edit of a protected file."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from verifguard.change import ChangedFile
from verifguard.protected_files.edits import is_small
from verifguard.protected_files.section_edits import SectionEdit

MAX_LINES = 12


class Excerpt(NamedTuple):
    line: int = 1
    before: str = ""
    after: str = ""


def get_file_excerpt(file: ChangedFile, is_relevant: Callable[[str], bool] = bool) -> Excerpt:
    """Return the removed and the added lines of `file` for which `is_relevant` holds."""
    if not is_small(file):
        return Excerpt()
    removed = _select_lines(file.old_text, file.removed_lines, is_relevant)
    added = _select_lines(file.new_text, file.added_lines, is_relevant)
    return Excerpt(min(added or removed, default=1), _join_lines(removed), _join_lines(added))


def get_section_excerpt(edit: SectionEdit) -> Excerpt:
    """Parsed data keeps no positions, so the lines of a section are recognized by their words."""
    old_words = _count_words(edit.name, edit.old_data)
    new_words = _count_words(edit.name, edit.new_data)
    section_words = old_words | new_words
    changed_words = (old_words - new_words) | (new_words - old_words)

    def is_in_section(line: str) -> bool:
        words = re.findall(r"\w+", line.partition("# ")[0].lower())
        known_word_count = sum(word in section_words for word in words)
        return 2 * known_word_count > len(words) and any(word in changed_words for word in words)

    excerpt = get_file_excerpt(edit.file, is_in_section)
    if excerpt.before or excerpt.after:
        return excerpt
    return get_file_excerpt(edit.file)


def _count_words(name: str, data: Any) -> Counter[str]:
    if not data:
        return Counter()
    return Counter(re.findall(r"\w+", f"{name} {data}".lower()))


def _select_lines(text: str, line_numbers: set[int], is_relevant: Callable[[str], bool]) -> dict[int, str]:
    lines = enumerate(text.split("\n"), 1)
    return {number: line for number, line in lines if number in line_numbers and is_relevant(line)}


def _join_lines(lines: dict[int, str]) -> str:
    excerpt_lines = []
    previous_number = min(lines, default=1) - 1
    for number, line in list(lines.items())[:MAX_LINES]:
        if number > previous_number + 1:
            excerpt_lines.append("...")
        excerpt_lines.append(line)
        previous_number = number
    if len(lines) > MAX_LINES:
        excerpt_lines.append("...")
    return "\n".join(excerpt_lines)
