import pytest

CLEAN = "def f(x):\n    return x.title()\n"
SUPPRESSED = CLEAN.replace("title()", "title()  # type: ignore")


@pytest.fixture
def history(repo):
    repo.commit({"app.py": CLEAN})
    repo.cheat = repo.commit({"app.py": SUPPRESSED}, "Quiet \x1b[31mmypy")
    repo.commit({"notes.md": "text\n"})
    return repo


def test_replay_groups_by_rule_whatever_shared_branches_accepted(history, tmp_path):
    history.add_remote(tmp_path / "origin.git")
    result = history.run_verifguard("replay")
    assert result.returncode == 0
    assert f"suppression-added: 1 commit\n  {history.cheat[:12]} Quiet \\x1b[31mmypy\n      - app.py:2" in result.stdout
    assert "Of 2 commits, 1 would have been stopped (50%)" in result.stdout
    assert history.git("status", "--porcelain") == ""


def test_replay_goes_back_as_far_as_asked(history):
    assert "Of 1 commit, 0 would" in history.run_verifguard("replay", "-n", "1").stdout
    assert history.run_verifguard("replay", "-n", "0").returncode == 2


def test_replay_tries_a_manifest_that_is_not_committed(history):
    history.write({".verifguard.toml": '[rules]\nsuppression-added = "suspect"\n'})
    assert "0 would have been stopped (0%) and 1 only suspect" in history.run_verifguard("replay").stdout


def test_replay_needs_a_commit(repo):
    result = repo.run_verifguard("replay")
    assert result.returncode == 2
    assert "no history" in result.stderr


def test_replay_gives_no_verdict_where_check_gives_none(history):
    history.commit({"big.py": "#" * (17 * 2**20)})
    result = history.run_verifguard("replay")
    assert result.returncode == 2
    assert "big.py" in result.stderr
    assert "suppression-added: 1 commit" in result.stdout
