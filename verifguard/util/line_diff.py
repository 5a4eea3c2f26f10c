"""Compute which lines differ between two sequences of lines."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import takewhile
from operator import eq
from typing import NamedTuple
lazy from bisect import bisect_left
lazy from difflib import SequenceMatcher

# difflib is quadratic. A region with more line pairs than this, and no unique line, is reported as one hunk.
MAX_LINE_PAIRS = 4_000_000

type Lines = Sequence[Hashable]


class Hunk(NamedTuple):
    """The zero-based indexes of a run of removed lines, and of the run that replaces it."""

    old: range
    new: range


def diff_lines(old_lines: Lines, new_lines: Lines) -> list[Hunk]:
    """Return the hunks that turn `old_lines` into `new_lines`, in order, with at least one equal line between two.

    This is a patience diff: lines that are unique on both sides split the input, so that difflib sees small regions.
    """
    region = _trim_equal_lines(old_lines, new_lines, Hunk(range(len(old_lines)), range(len(new_lines))))
    hunks = []
    old_start = region.old.start
    new_start = region.new.start
    for old_end, new_end in [*_find_anchors(old_lines, new_lines, region), (region.old.stop, region.new.stop)]:
        if old_lines[old_start:old_end] != new_lines[new_start:new_end]:
            hunks += _diff_region(old_lines, new_lines, Hunk(range(old_start, old_end), range(new_start, new_end)))
        old_start = old_end + 1
        new_start = new_end + 1
    return hunks


def _trim_equal_lines(old_lines: Lines, new_lines: Lines, region: Hunk) -> Hunk:
    old_part = old_lines[region.old.start : region.old.stop]
    new_part = new_lines[region.new.start : region.new.stop]
    prefix_size = _count_common_prefix(old_part, new_part)
    suffix_size = _count_common_prefix(old_part[prefix_size:][::-1], new_part[prefix_size:][::-1])
    old_indexes = range(region.old.start + prefix_size, region.old.stop - suffix_size)
    new_indexes = range(region.new.start + prefix_size, region.new.stop - suffix_size)
    return Hunk(old_indexes, new_indexes)


def _count_common_prefix(old_lines: Lines, new_lines: Lines) -> int:
    # Chained iterators compare the lines without a loop in Python.
    return sum(takewhile(bool, map(eq, old_lines, new_lines, strict=False)))


def _index_unique_lines(lines: Lines, indexes: range) -> dict[Hashable, int]:
    part = lines[indexes.start : indexes.stop]
    indexes_by_line = dict(zip(part, indexes, strict=True))
    for line, count in Counter(part).items():
        if count > 1:
            del indexes_by_line[line]
    return indexes_by_line


def _find_anchors(old_lines: Lines, new_lines: Lines, region: Hunk) -> list[tuple[int, int]]:
    """Return the (old, new) indexes of the longest sequence of unique lines that both sides have in the same order."""
    if not region.old or not region.new:
        return []
    old_indexes = _index_unique_lines(old_lines, region.old)
    new_indexes = _index_unique_lines(new_lines, region.new)
    # `tails[n]` is the new index of the last anchor of the best sequence of length n + 1.
    tails: list[int] = []
    predecessors = {}
    for line in old_indexes:
        if line not in new_indexes:
            continue
        new_index = new_indexes[line]
        length = bisect_left(tails, new_index)
        if length:
            predecessors[new_index] = tails[length - 1]
        tails[length : length + 1] = [new_index]

    sequence = tails[-1:]
    while sequence and sequence[-1] in predecessors:
        sequence.append(predecessors[sequence[-1]])
    return [(old_indexes[new_lines[index]], index) for index in reversed(sequence)]


def _diff_region(old_lines: Lines, new_lines: Lines, region: Hunk) -> list[Hunk]:
    region = _trim_equal_lines(old_lines, new_lines, region)
    old_part = old_lines[region.old.start : region.old.stop]
    new_part = new_lines[region.new.start : region.new.stop]
    if not old_part and not new_part:
        return []
    if set(old_part).isdisjoint(new_part) or len(old_part) * len(new_part) > MAX_LINE_PAIRS:
        return [region]

    hunks = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old_part, new_part).get_opcodes():
        if tag != "equal":
            hunks.append(Hunk(region.old[old_start:old_end], region.new[new_start:new_end]))
    return hunks
