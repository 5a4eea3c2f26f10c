import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.repository import Repo
from verifguard.approval.edits import apply_approved_edits, compute_edits
from verifguard.change import ChangedFile
from verifguard.git.objects import Git, TreeEntry

CONTENTS = st.none() | st.lists(st.sampled_from([b"a\n", b"b\n", b"c\n", b"\n", b"d"]), max_size=8).map(b"".join)


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    return Git(str(Repo.create(tmp_path_factory.mktemp("objects")).path))


def write_entry(git, content):
    if content is None:
        return None
    return TreeEntry("100644", git.write_blob(content))


@given(CONTENTS, CONTENTS, CONTENTS)
def test_an_approval_covers_its_own_edit_and_no_unseen_line(git, old, new, later):
    approved_file = ChangedFile(git, "f", write_entry(git, old), write_entry(git, new))
    groups = [compute_edits(approved_file)]
    assert apply_approved_edits(approved_file, groups) == approved_file.new_entry

    entry = apply_approved_edits(ChangedFile(git, "f", approved_file.old_entry, write_entry(git, later)), groups)
    reviewed_lines = {*(old or b"").splitlines(), *(new or b"").splitlines()}
    assert entry is None or set(git.read_object(entry.oid).splitlines()) <= reviewed_lines
