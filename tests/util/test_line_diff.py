from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from verifguard.util.line_diff import Hunk, diff_lines

LINES = st.lists(st.integers(0, 8), max_size=16)


@given(LINES, LINES)
def test_the_hunks_turn_the_old_lines_into_the_new(old_lines, new_lines):
    hunks = diff_lines(old_lines, new_lines)
    result = list(old_lines)
    for old, new in reversed(hunks):
        result[old.start : old.stop] = new_lines[new.start : new.stop]
    assert result == new_lines
    assert all(hunk.old or hunk.new for hunk in hunks)
    assert all(first.old.stop < second.old.start for first, second in pairwise(hunks))


def test_scattered_edits_in_a_large_file_are_separate_hunks():
    old_lines = list(range(30_000))
    new_lines = [-1 if line % 3 == 1 else line for line in old_lines]
    expected = [Hunk(range(index, index + 1), range(index, index + 1)) for index in range(1, 30_000, 3)]
    assert diff_lines(old_lines, new_lines) == expected
