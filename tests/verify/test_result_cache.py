"""How often the test command starts."""

import pytest

from tests.helpers.verify_api import verify_staged
from tests.helpers.verify_projects import BROKEN, CODE, PYTEST, commit_project

SECRET = "ghp_" + "a1" * 18


@pytest.fixture
def count_runs(repo, tmp_path):
    """Commit a project, and return a function that returns the number of runs since its last call."""
    log = tmp_path / "log"
    commit_project(repo, command=f"echo >> {log}; {PYTEST}", ignore_paths=["docs/"])

    def read_and_reset():
        run_count = len(log.read_text()) if log.exists() else 0
        log.write_text("")
        return run_count

    return read_and_reset


def test_rejection_reuses_the_run_of_the_previous_head(repo, count_runs):
    assert verify_staged(repo.stage({"app.py": CODE + "\n"})).exit_code == 0
    assert count_runs() == 1
    repo.commit()
    assert verify_staged(repo.stage({"app.py": BROKEN})).exit_code == 1
    assert count_runs() == 2


def test_second_attempt_reuses_the_run_on_the_base(repo, count_runs):
    for padding, expected_run_count in (("", 3), ("\n", 2)):
        assert verify_staged(repo.stage({"app.py": BROKEN + padding})).exit_code == 1
        assert count_runs() == expected_run_count


def test_same_tree_from_another_base_and_caller_is_not_run_again(repo, count_runs):
    repo.commit({"notes.txt": ""})
    repo.write({"app.py": CODE + "\n"})
    assert repo.get_verdict("verify", "--worktree", env={"CLAUDE_PROJECT_DIR": str(repo.path)})["verdict"] == "pass"
    repo.commit()
    assert repo.get_verdict("verify", "HEAD~2..HEAD")["verdict"] == "pass"
    assert count_runs() == 1


@pytest.mark.parametrize(
    ("paths", "expected"), [(["docs/a.md"], 0), (["docs/a.md", "README.md"], 1)], ids=["all-ignored", "one-other"]
)
def test_change_confined_to_ignore_paths_runs_no_test(repo, count_runs, paths, expected):
    assert verify_staged(repo.stage(dict.fromkeys(paths, "text"))).exit_code == 0
    assert count_runs() == expected


def test_records_are_redacted_and_private(repo, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", SECRET)
    leaking_code = "import os\ndef double(n):\n    raise ValueError(os.environ['GITHUB_TOKEN'])\n"
    commit_project(repo, {"test_other.py": "def test_other(): ...\n"})
    assert verify_staged(repo.stage({"app.py": leaking_code})).exit_code == 1
    repo.commit()
    assert verify_staged(repo.stage({"notes.txt": ""})).exit_code == 0
    records = list(repo.path.glob(".git/verifguard/runs/*"))
    assert any("ValueError" in record.read_text() for record in records)
    assert not any(SECRET in record.read_text() or record.stat().st_mode & 0o077 for record in records)
