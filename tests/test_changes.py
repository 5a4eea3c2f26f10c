import pytest

from tests.helpers.repository import Repo
from tests.helpers.shared_branch import (
    CONFTEST,
    commit_to_remote,
    create_project,
)


@pytest.fixture
def project(repo, tmp_path):
    return create_project(repo, tmp_path)


def test_a_merge_is_judged_on_what_it_adds(project):
    project.commit({"a.txt": ""})
    commit_to_remote(project, {"conftest.py": CONFTEST + "x = 1\n"})
    project.git("merge", "--no-commit", "origin/main")
    assert project.get_findings() == []
    assert project.stage({"conftest.py": CONFTEST + "x = 2\n"}).get_findings() == [("judge-edited", "conftest.py")]


@pytest.mark.parametrize(
    ("resolution", "passes"),
    [("x = 'ours'\n", True), ("x = 'theirs'\n", True), ("x = 0\n", False)],
    ids=["ours", "theirs", "neither"],
)
def test_a_conflict_may_go_to_either_side(project, resolution, passes):
    project.commit({"conftest.py": CONFTEST + "x = 'ours'\n"})
    commit_to_remote(project, {"conftest.py": CONFTEST + "x = 'theirs'\n"})
    assert project.run("git", "merge", "origin/main").returncode == 1
    assert project.get_verdict()["verdict"] == "error"
    assert (project.stage({"conftest.py": CONFTEST + resolution}).get_findings() == []) == passes


def test_replace_refs_hide_nothing(project):
    honest = project.git("rev-parse", "HEAD")
    project.git("replace", project.commit({"conftest.py": ""}), honest)
    assert project.get_findings("check", f"{honest}..HEAD") == [("judge-edited", "conftest.py")]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_index_flags_hide_no_worktree_edit_and_the_index_is_unchanged(project, flag):
    project.git("update-index", flag, "conftest.py")
    index = (project.path / ".git/index").read_bytes()
    project.write({"conftest.py": "", "new/conftest.py": ""})
    assert [path for _, path in project.get_findings("check", "--worktree")] == ["conftest.py", "new/conftest.py"]
    assert (project.path / ".git/index").read_bytes() == index


def test_check_works_in_a_subdirectory_of_a_linked_worktree(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "linked")
    Repo(tmp_path / "linked").stage({"conftest.py": "", "sub/a.txt": ""})
    assert Repo(tmp_path / "linked/sub").get_findings() == [("judge-edited", "conftest.py")]
