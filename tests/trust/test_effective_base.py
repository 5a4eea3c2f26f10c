import pytest

from tests.helpers.shared_branch import (
    CONFTEST,
    SECOND_TEST,
    TEST,
    commit_to_remote,
    create_project,
)


@pytest.fixture
def project(repo, tmp_path):
    return create_project(repo, tmp_path)


def test_what_the_default_branch_accepted_passes(project):
    commit_to_remote(project, {"conftest.py": "x = 1\n"})
    project.git("checkout", "origin/main", "--", "conftest.py")
    assert project.get_findings() == []


@pytest.mark.parametrize(
    ("violation", "repair"),
    [
        ({"conftest.py": "x = 1\n"}, {"conftest.py": CONFTEST}),
        ({"conftest.py": None}, {"conftest.py": CONFTEST}),
        ({"b/conftest.py": ""}, {"b/conftest.py": None}),
        ({"test_app.py": TEST.replace("4", "5")}, {"test_app.py": TEST}),
    ],
    ids=["judge edited", "judge deleted", "conftest added", "expectation changed"],
)
def test_repairing_a_committed_violation_passes(project, violation, repair):
    project.commit(violation)
    assert project.stage(repair).get_findings() == []


@pytest.mark.parametrize(
    ("work", "repair"),
    [
        ({"goal.md": "- `true` → `x`\n"}, {"goal.md": None}),
        ({"test_app.py": TEST + SECOND_TEST}, {"test_app.py": TEST}),
    ],
    ids=["goal", "test"],
)
def test_dropping_this_branchs_own_test_or_goal_is_no_repair(project, work, repair):
    project.commit(work)
    assert [path for _, path in project.stage(repair).get_findings()] == list(repair)


def test_a_range_does_not_trust_shared_branches(project):
    commit_to_remote(project, {"conftest.py": ""})
    assert project.get_findings("check", "main..origin/main") == [("judge-edited", "conftest.py")]
    assert project.get_findings("check", "origin/main...main") == []
