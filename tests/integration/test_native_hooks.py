"""The native hook scripts, run by git."""

import os
import sys

import pytest

from tests.helpers.guarded_project import CHEAT, PROJECT_FILES, assert_rejected, assert_success, snapshot_files
from tests.helpers.repository import Repo
from verifguard.fault import Fault
from verifguard.install import native_hooks

RECORDER = '#!/bin/sh\n{ echo "$1"; cat; } > .git/seen\n'


@pytest.fixture
def repo(tmp_path):
    repo = Repo.create(tmp_path / "it's a $repo")
    repo.commit(PROJECT_FILES)
    repo.add_remote(tmp_path / "remote")
    return repo


def install_push_hook(repo):
    return native_hooks.install_script(repo.path / ".git/hooks", "pre-push", ["push"])


def test_a_kept_hook_and_ours_both_see_every_ref_and_removal_restores_it(repo):
    before = snapshot_files(repo.write({".git/hooks/pre-push": RECORDER}))
    install_push_hook(repo)
    install_push_hook(repo)
    assert native_hooks.remove_script(repo.path / ".git/hooks", "pre-push")
    assert snapshot_files(repo) == before
    install_push_hook(repo)
    repo.git("branch", "clean")
    repo.commit(CHEAT)
    assert_rejected(repo.run("git", "push", "origin", "clean", "main"))
    assert [line.split()[0] for line in (repo.path / ".git/seen").read_text().splitlines()] == [
        "origin",
        "refs/heads/main",
        "refs/heads/clean",
    ]


def test_a_kept_hook_can_still_refuse(repo):
    install_push_hook(repo.write({".git/hooks/pre-push": "#!/bin/sh\necho not today; exit 1\n"}))
    result = repo.run("git", "push", "origin", "main:other")
    assert result.returncode and "not today" in result.output


@pytest.mark.parametrize("linked", [False, True], ids=["file", "symlink"])
def test_a_dispatcher_keeps_its_name_and_its_siblings(repo, linked):
    dispatcher = '#!/bin/sh\nexec "$(dirname "$0")/$(basename "$0").d/first" "$@"\n'
    repo.write({"dispatch" if linked else ".git/hooks/pre-push": dispatcher, ".git/hooks/pre-push.d/first": RECORDER})
    if linked:
        os.symlink("../../dispatch", repo.path / ".git/hooks/pre-push")
    install_push_hook(repo)
    assert_success(repo.run("git", "push", "origin", "main:other"))
    assert "refs/heads/other" in (repo.path / ".git/seen").read_text()


def test_a_second_hook_of_the_users_never_overwrites_the_kept_one(repo):
    install_push_hook(repo.write({".git/hooks/pre-push": RECORDER}))
    before = snapshot_files(repo.write({".git/hooks/pre-push": "#!/bin/sh\necho newer\n"}))
    with pytest.raises(Fault, match="two different hooks"):
        install_push_hook(repo)
    assert snapshot_files(repo) == before
    assert not native_hooks.remove_script(repo.path / ".git/hooks", "pre-push")
    assert snapshot_files(repo) == before


def test_the_script_fails_closed_when_its_python_is_gone(repo, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "old venv's/python"))
    assert native_hooks.get_called_program(install_push_hook(repo)) == sys.executable
    result = repo.run("git", "push", "origin", "main:other")
    assert result.returncode and "python is gone" in result.output and "verifguard init" in result.output


def test_the_repository_cannot_supply_the_guards_modules(repo):
    install_push_hook(repo)
    repo.commit(CHEAT)
    repo.write({"verifguard_hooks/__init__.py": "", "verifguard_hooks/__main__.py": ""})
    assert_rejected(repo.run("git", "push", env={"PYTHONPATH": str(repo.path)}))
