import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.repository import Repo
from verifguard.project.patterns import PathPatterns


@pytest.fixture(scope="module")
def shared_repo(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("patterns"))


SEGMENTS = st.lists(st.sampled_from(["a", "b", "*", "**", "a*", "?", "[ab]", "[!a]", "*.py"]), min_size=1, max_size=3)
PATHS = ["a", "b", "ab", "a/b", "b/a", "a/a/b", "a/b/c.py", "c.py", "c/a/ab"]


@given(st.sampled_from(["", "/"]), SEGMENTS, st.sampled_from(["", "/"]))
def test_patterns_agree_with_git(shared_repo, start, segments, end):
    pattern = start + "/".join(segments) + end
    shared_repo.write({".git/info/exclude": pattern + "\n"})
    ignored = shared_repo.run("git", "check-ignore", "--stdin", input="\n".join(PATHS)).stdout.split()
    assert [path for path in PATHS if PathPatterns([pattern]).find_last_match(path)] == ignored
