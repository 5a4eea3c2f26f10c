"""What release 0.1.0 wrote still works. That release made every file in the fixture directory."""

import sys

import pytest

from tests.helpers.repository import PROJECT

FIXTURES = PROJECT / "tests/fixtures/release_0_1_0"
BASE_FILES = {"conftest.py": "a = 1\nb = 2\n", "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n'}
APPROVED_FILES = {"conftest.py": "a = 1\nb = 3\n", "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-x"\n'}


def read_fixture(name):
    return (FIXTURES / name).read_text()


@pytest.mark.parametrize(
    ("kind", "manifest", "directory"),
    [
        pytest.param("local", "manifest.toml", ".git/verifguard/approvals", id="local"),
        pytest.param("signed", "manifest-with-approvers.toml", ".verifguard/approvals", id="signed"),
    ],
)
def test_a_version_1_approval_still_counts(repo, monkeypatch, kind, manifest, directory):
    # The record names its root commit, so that commit's id must be reproduced.
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2027-01-01T00:00:00Z")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2027-01-01T00:00:00Z")
    repo.commit({".verifguard.toml": read_fixture(manifest), **BASE_FILES})
    assert len(repo.stage(APPROVED_FILES).get_findings()) == 2

    (record_path,) = (FIXTURES / kind).iterdir()
    assert repo.stage({f"{directory}/{record_path.name}": record_path.read_text()}).get_findings() == []
    assert repo.stage({"pyproject.toml": "[tool.pytest.ini_options]\naddopts = ['-x']\n"}).get_findings() == []
    assert record_path.name[:12] in repo.run_verifguard("approvals").stdout


def test_installed_hooks_still_guard_and_uninstall(repo):
    repo.commit(
        {
            ".verifguard.toml": read_fixture("manifest.toml"),
            ".pre-commit-config.yaml": read_fixture("pre-commit-config.yaml"),
            ".claude/settings.json": read_fixture("claude-settings.json"),
            "test_a.py": "import app\n\n\ndef test_a():\n    assert app.VALUE == 2\n",
            "app.py": "VALUE = 2\n",
        }
    )
    repo.add_remote(repo.path.parent / "origin")
    assert repo.run(sys.executable, "-m", "pre_commit", "install").returncode == 0
    repo.git("config", "alias.verifguard-hook", f"!{sys.executable} -E -P -m verifguard_hooks")
    repo.git("config", "verifguard.installed", "pre-commit pre-merge-commit pre-push")
    for name in ("pre-push.legacy", "prepare-commit-msg"):
        repo.write({f".git/hooks/{name}": read_fixture(name).replace("@PYTHON@", sys.executable)})

    assert "conftest-added" in repo.stage({"conftest.py": ""}).run("git", "commit", "--no-verify", "-m", "x").output
    repo.stage({"conftest.py": None, "app.py": "VALUE = 3\n"}).git("commit", "-m", "Break the test")
    result = repo.run("git", "push")
    assert (result.returncode, "test-failed" in result.output) == (1, True)

    assert repo.run_verifguard("uninstall").returncode == 0
    assert repo.git("ls-files", "--deleted").split() == [
        ".claude/settings.json",
        ".pre-commit-config.yaml",
        ".verifguard.toml",
    ]
    assert [path.name for path in (repo.path / ".git/hooks").iterdir() if path.suffix != ".sample"] == []
