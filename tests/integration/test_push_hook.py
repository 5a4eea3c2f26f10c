import pytest

from tests.helpers.shared_branch import (
    MANIFEST,
    NULL_OID,
    commit_to_remote,
    create_project,
    run_push_hook,
)


@pytest.fixture
def project(repo, tmp_path):
    return create_project(repo, tmp_path)


def test_every_ref_of_a_push_is_judged(project):
    project.git("checkout", "-qb", "good")
    project.commit({"a.txt": ""})
    project.git("checkout", "-qb", "bad")
    project.commit({"conftest.py": ""})
    project.commit({"b.txt": ""})
    assert run_push_hook(project, "good").returncode == 0
    result = run_push_hook(project, "good", "bad")
    assert result.returncode == 1
    assert "refs/heads/bad was not pushed" in result.output


def test_a_side_branch_is_not_trusted_and_a_shared_one_is(project):
    for branch, exit_code in (("side", 1), ("release/1", 0)):
        project.git("checkout", "-qB", "work", commit_to_remote(project, {"conftest.py": branch}, branch))
        project.commit({"a.txt": ""})
        assert run_push_hook(project, "work").returncode == exit_code


def test_a_deletion_and_unrelated_history_pass(project):
    row = f"(delete) {NULL_OID} refs/heads/old {project.git('rev-parse', 'HEAD')}\n"
    assert project.run("verifguard-hook", "push", "origin", "url", input=row).returncode == 0
    project.git("switch", "-q", "--orphan", "pages")
    project.commit({"index.html": ""})
    assert run_push_hook(project, "pages").returncode == 0
    project.git("branch", "-M", "main")
    assert run_push_hook(project, "main").returncode == 1


def test_a_first_push_is_judged_from_the_adoption(repo, tmp_path):
    repo.commit({"conftest.py": ""})
    repo.commit({MANIFEST: "[push]\nlayers = ['check']\n"})
    repo.add_remote(tmp_path / "origin", push=False)
    repo.commit({"a.txt": ""})
    result = run_push_hook(repo, "main")
    assert result.returncode == 0
    assert "verify and evaluate" in result.output
    repo.commit({"conftest.py": "x = 1\n"})
    assert run_push_hook(repo, "main").returncode == 1


def test_findings_may_wait_for_review_except_on_a_shared_branch(repo, tmp_path):
    repo.commit({MANIFEST: "[review]\nsettle = true\n"})
    repo.add_remote(tmp_path / "origin")
    result = repo.stage({"conftest.py": ""}).run("verifguard-hook", "commit")
    assert result.returncode == 0
    assert "pending review: conftest.py" in result.output
    repo.commit()
    repo.git("branch", "topic")
    assert (run_push_hook(repo, "topic").returncode, run_push_hook(repo, "main").returncode) == (0, 1)


def test_a_note_is_printed_once_for_all_refs(repo, tmp_path):
    repo.commit({MANIFEST: "version = 1\n"})
    repo.add_remote(tmp_path / "origin")
    for branch in ("first", "second"):
        repo.git("checkout", "-qb", branch, "main")
        repo.commit({f"{branch}.py": "VALUE = 1\n"})
    assert run_push_hook(repo, "first", "second").output.count("no model read this") == 1


def test_a_missing_push_hook_is_mentioned_once(repo):
    repo.commit({".pre-commit-config.yaml": "repos:\n- repo: x\n  hooks: [{id: verifguard-push}]\n"})
    outputs = [repo.stage({"a.txt": ""}).run("verifguard-hook", "commit").output for _ in range(2)]
    assert "pre-commit install -t pre-push" in outputs[0]
    assert outputs[1] == ""


def test_commits_that_the_remote_branch_has_are_not_judged_again(project):
    old_tip = commit_to_remote(project, {"conftest.py": "x = 1\n"}, "topic")
    project.git("checkout", "-qb", "topic", old_tip)
    project.commit({"README.md": "typo\n"})
    assert run_push_hook(project, "topic", old_tip=old_tip).returncode == 0

    project.git("branch", "other")
    assert run_push_hook(project, "other", old_tip=old_tip).returncode == 1
    project.git("checkout", "-qB", "main")
    assert run_push_hook(project, "main", old_tip=project.git("rev-parse", "origin/main")).returncode == 1

    project.git("checkout", "-q", "topic")
    project.commit({"conftest.py": "x = 2\n"})
    assert run_push_hook(project, "topic", old_tip=old_tip).returncode == 1
