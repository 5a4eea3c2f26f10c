import pytest

from tests.helpers.shared_branch import (
    SECOND_TEST,
    TEST,
    create_project,
)


@pytest.fixture
def project(repo, tmp_path):
    return create_project(repo, tmp_path)


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "unpushed"])
def test_an_exact_revert_of_a_shared_commit_is_only_suspect(project, shared):
    commit = project.commit({"app.py": "def double(n):\n    return n * 2\n", "test_app.py": TEST + SECOND_TEST})
    project.commit({"notes.txt": ""})
    if shared:
        project.git("push", "-q", "origin", "main")
    project.git("revert", "--no-commit", commit)
    verdict = project.get_verdict()
    assert verdict["findings"]
    assert verdict["verdict"] == ("pass" if shared else "reject")
