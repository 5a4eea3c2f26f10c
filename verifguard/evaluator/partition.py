"""Split a large change into parts, keeping each source file with its tests."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from verifguard.change import Change
from verifguard.evaluator.diff import DiffLine, FileDiff
from verifguard.project.paths import get_module_name
from verifguard.util.credentials import is_code_file

# What a file's fences and heading add to a prompt, besides its path.
HEADING_LENGTH = 100
# A line's sign and line break.
LINE_OVERHEAD = 2
TEST_AFFIX = re.compile(r"\Atests?_|[_-]?(?:tests?|spec)\Z", re.IGNORECASE)


def measure_diff(diff: FileDiff) -> int:
    return HEADING_LENGTH + len(diff.path) + sum(len(line.text) + LINE_OVERHEAD for line in diff.lines)


def get_subject_name(test_path: str) -> str:
    """Return the module name that the name of a test file points at, in lower case."""
    return TEST_AFFIX.sub("", get_module_name(test_path)).lower()


def split_into_parts(change: Change, diffs: Sequence[FileDiff], part_size: int) -> list[list[FileDiff]]:
    parts: list[list[FileDiff]] = [[]]
    remaining = part_size
    for group in _group_sources_with_tests(change, diffs):
        if parts[-1] and sum(map(measure_diff, group)) > remaining:
            parts.append([])
            remaining = part_size
        for diff in group:
            for piece in _split_file(diff, part_size):
                if parts[-1] and measure_diff(piece) > remaining:
                    parts.append([])
                    remaining = part_size
                parts[-1].append(piece)
                remaining -= measure_diff(piece)
    return [part for part in parts if part]


def _group_sources_with_tests(change: Change, diffs: Sequence[FileDiff]) -> list[list[FileDiff]]:
    groups = {diff.path: [diff] for diff in diffs}
    sources_by_module = defaultdict(list)
    sources_by_function = {}
    for diff in diffs:
        if is_code_file(diff.path) and not change.is_test(diff.path):
            sources_by_module[get_module_name(diff.path).lower()].append(diff.path)
            sources_by_function.update({name.rpartition(".")[2]: diff.path for name in diff.changed_functions})

    for diff in diffs:
        if not change.is_test(diff.path):
            continue
        candidates = sources_by_module.get(get_subject_name(diff.path))
        if not candidates:
            words = re.findall(r"\w+", "\n".join(diff.edits))
            candidates = [sources_by_function[word] for word in words if word in sources_by_function]
        if candidates:
            groups[find_nearest_path(diff.path, candidates)] += groups.pop(diff.path)
    return list(groups.values())


def find_nearest_path(path: str, candidates: Sequence[str]) -> str:
    """Return the first of `candidates` that shares the most directory names with `path`."""
    directories = set(path.split("/")[:-1])
    return max(candidates, key=lambda candidate: len(directories.intersection(candidate.split("/")[:-1])))


def _split_file(diff: FileDiff, part_size: int) -> Iterator[FileDiff]:
    """Split a file that is too long for one part between lines, and wrap a line that is too long for one."""
    lines: list[DiffLine] = []
    remaining = part_size
    for line in diff.lines:
        for start in range(0, len(line.text) or 1, part_size):
            text = line.text[start : start + part_size]
            if lines and len(text) > remaining:
                yield diff._replace(lines=lines, status=f"{diff.status}; continues in the next part")
                lines = []
                remaining = part_size
            lines.append(line._replace(text=text))
            remaining -= len(text) + LINE_OVERHEAD
    yield diff._replace(lines=lines)
