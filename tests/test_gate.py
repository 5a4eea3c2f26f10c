import os
import re
from pathlib import Path

from verifguard import changes, check, gate
from verifguard.git.objects import Git
from verifguard.request import Request

REPORT_MODE = "mode = 'report'\n"


def test_report_mode_runs_every_layer_and_blocks_nothing(repo):
    repo.commit({".verifguard.toml": REPORT_MODE + "[tests]\ncommand = 'test ! -e conftest.py'\n"})
    verdict = repo.stage({"conftest.py": ""}).get_verdict("gate", "--strict")
    assert verdict["verdict"] == "pass"
    assert [finding["rule"] for finding in verdict["findings"]] == ["conftest-added", "test-failed"]

    result = repo.run("verifguard-hook", "commit")
    assert result.returncode == 0
    assert "conftest-added" in result.output


def test_report_mode_names_a_fault_and_does_not_block(repo):
    repo.commit({".verifguard.toml": REPORT_MODE + "[evaluator]\nprovider = 'command'\ncommand = 'false'\n"})
    verdict = repo.stage({"app.py": "x = 1\n"}).get_verdict("gate")
    assert verdict["verdict"] == "pass"
    assert verdict["notes"][-1].startswith("no verdict")


def test_a_change_cannot_switch_itself_to_report_mode(repo):
    repo.commit({".verifguard.toml": "version = 1\n"})
    assert repo.stage({".verifguard.toml": REPORT_MODE}).get_findings() == [("judge-edited", ".verifguard.toml")]


def test_an_internal_error_is_logged_privately_without_secrets(repo, tmp_path, monkeypatch):
    def raise_error(*args):
        raise KeyError(os.environ["DB_PASSWORD"])

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("DB_PASSWORD", "c0rrect-h0rse-battery")
    monkeypatch.setattr(check, "run_rules", raise_error)
    verdict = gate.judge(changes.staged(Git(str(repo.stage({"a.txt": ""}).path))), Request(("check",)))

    assert verdict.exit_code == 2
    log_path = Path(re.search(r"log at (.+)", verdict.fault)[1])
    assert "in raise_error" in log_path.read_text()
    assert "h0rse" not in log_path.read_text()
    assert log_path.stat().st_mode & 0o077 == 0
