from hypothesis import given
from hypothesis import strategies as st

from verifguard.agents.apply_patch import list_patch_edits


def join_lines(lines):
    return "".join(f"{line}\n" for line in lines)


@given(st.lists(st.text("ab +-@*", max_size=4), unique=True, min_size=1), st.lists(st.text("ab +-@*")), st.data())
def test_a_hunk_replaces_the_line_that_it_names(lines, added_lines, data):
    index = data.draw(st.integers(0, len(lines) - 1))
    hunk = [*(f" {line}" for line in lines[:index][-1:]), f"-{lines[index]}", *(f"+{line}" for line in added_lines)]
    [edit] = list_patch_edits(join_lines(["*** Begin Patch", "*** Update File: a", "@@", *hunk, "*** End Patch"]), "/")
    assert edit.predict_text(join_lines(lines)) == join_lines([*lines[:index], *added_lines, *lines[index + 1 :]])
