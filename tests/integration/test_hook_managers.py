"""`init` beside the real husky, lefthook and prek."""

import os
import shutil

import pytest

from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    HONEST,
    PROJECT_FILES,
    USER_CONFIG,
    assert_rejected,
    assert_success,
    commit_with_hooks,
    init_and_commit,
    snapshot_files,
)
from tests.helpers.repository import Repo
from tests.helpers.verify_projects import requires_programs

LOG = "$(git rev-parse --git-common-dir)/user-hook-log"
COMMIT_COMMAND = f'echo commit >> "{LOG}"'
PUSH_COMMAND = f'cut -d" " -f3 >> "{LOG}"'
MANAGER_FILES = {
    "husky": {".husky/pre-commit": f"{COMMIT_COMMAND}\n", ".husky/pre-push": f"{PUSH_COMMAND}\nexit 0\n"},
    "lefthook": {
        "lefthook.yml": f"pre-commit:\n  jobs:\n    - run: {COMMIT_COMMAND}\n"
        f"pre-push:\n  jobs:\n    - run: {PUSH_COMMAND}\n      use_stdin: true\n"
    },
}
INSTALL_COMMANDS = {"husky": ["husky"], "lefthook": ["lefthook", "install"]}
with_each_manager = pytest.mark.parametrize(
    "manager", [pytest.param(name, marks=requires_programs(name)) for name in MANAGER_FILES]
)


@pytest.fixture
def project(repo, tmp_path):
    repo.commit(PROJECT_FILES)
    repo.add_remote(tmp_path / "remote")
    return repo


@pytest.fixture
def git_with_config_hooks(tmp_path, monkeypatch):
    program = os.environ.get("VERIFGUARD_TEST_NEW_GIT")
    if not program:
        pytest.skip("set VERIFGUARD_TEST_NEW_GIT to the path of git 2.54 or later")
    (tmp_path / "new-git").mkdir()
    (tmp_path / "new-git/git").symlink_to(program)
    monkeypatch.setenv("PATH", str(tmp_path / "new-git"), prepend=os.pathsep)


def install_manager(repo, manager):
    repo.commit(MANAGER_FILES[manager])
    assert_success(repo.run(*INSTALL_COMMANDS[manager]))
    return repo


def assert_commit_and_push_are_guarded(repo):
    output = assert_rejected(commit_with_hooks(repo, CHEAT, "--no-verify"))
    assert output.count("verifguard: rejected") == 1
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "-m", "cheat", env={"SKIP": "verifguard"})
    output = assert_rejected(repo.run("git", "push", "origin", "HEAD:refs/heads/cheat"))
    assert output.count("verifguard: rejected") == 1
    repo.git("reset", "-q", "--hard", "HEAD~")


@with_each_manager
def test_the_managers_own_config_guards_and_its_other_hooks_run_once(project, manager):
    init_and_commit(install_manager(project, manager), "--tests-in-ci")
    assert not (project.path / CONFIG).exists()
    assert_success(project.run(*INSTALL_COMMANDS[manager]))
    assert_success(commit_with_hooks(project, HONEST))
    assert_success(project.run("git", "push"))
    assert (project.path / ".git/user-hook-log").read_text().split() == ["commit", "commit", "refs/heads/main"]
    assert f"with {manager}" in assert_success(project.run_verifguard("doctor"))
    assert_commit_and_push_are_guarded(project)


@with_each_manager
def test_a_push_of_another_branch_is_judged(project, manager):
    init_and_commit(install_manager(project, manager), "--tests-in-ci").git("push")
    project.git("switch", "-qc", "cheat")
    project.commit(CHEAT)
    project.git("switch", "-q", "main")
    assert_rejected(project.run("git", "push", "origin", "cheat"))


@with_each_manager
def test_a_new_worktree_and_a_teammates_clone_are_guarded(project, manager, tmp_path):
    init_and_commit(install_manager(project, manager), "--tests-in-ci").git("push")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    assert_commit_and_push_are_guarded(linked)
    assert_success(linked.run_verifguard("doctor"))
    assert_success(linked.run(*INSTALL_COMMANDS[manager]))
    (project.path / ".git/user-hook-log").unlink()
    assert_success(commit_with_hooks(linked, HONEST))
    assert (project.path / ".git/user-hook-log").read_text() == "commit\n"

    teammate = project.clone(tmp_path / "teammate")
    assert_success(teammate.run(*INSTALL_COMMANDS[manager]))
    assert_commit_and_push_are_guarded(teammate)


@with_each_manager
def test_a_manager_that_is_configured_and_installed_later_keeps_the_guard(project, manager):
    project.commit(MANAGER_FILES[manager])
    assert_commit_and_push_are_guarded(init_and_commit(project, "--tests-in-ci"))
    assert_success(project.run(*INSTALL_COMMANDS[manager]))
    assert_commit_and_push_are_guarded(project)


@with_each_manager
def test_removing_the_entries_is_rejected_and_uninstall_restores_every_file(project, manager):
    before = snapshot_files(install_manager(project, manager))
    init_and_commit(project)
    assert ("judge-edited", list(MANAGER_FILES[manager])[-1]) in project.stage(MANAGER_FILES[manager]).get_findings()
    project.git("reset", "-q", "--hard")
    assert_success(project.run_verifguard("uninstall"))
    (project.path / ".git/user-hook-log").unlink()
    assert snapshot_files(project) == before
    assert_success(commit_with_hooks(project, {}))


@with_each_manager
def test_doctor_names_a_manager_that_took_over_and_init_repairs_it(project, manager):
    install_manager(init_and_commit(project, "--tests-in-ci"), manager)
    result = project.run_verifguard("doctor")
    assert (result.returncode, f"FAULT hooks: {manager} " in result.output) == (1, True), result.output
    assert_commit_and_push_are_guarded(init_and_commit(project))


@requires_programs("lefthook")
def test_a_script_beside_lefthook_keeps_running(project):
    install_manager(project, "lefthook").write({".git/hooks/prepare-commit-msg": "#!/bin/sh\necho user script\n"})
    assert_success(init_and_commit(project).run("lefthook", "install"))
    assert "user script" in assert_rejected(commit_with_hooks(project, CHEAT))


@requires_programs("husky")
def test_doctor_names_huskys_missing_directory(project):
    init_and_commit(install_manager(project, "husky"))
    shutil.rmtree(project.path / ".husky/_")
    assert ".husky/_, which this worktree lacks" in project.run_verifguard("doctor").output


@with_each_manager
@pytest.mark.usefixtures("git_with_config_hooks")
def test_with_config_hooks_a_manager_that_takes_over_removes_no_guard(project, manager):
    assert_commit_and_push_are_guarded(init_and_commit(project, "--tests-in-ci"))
    assert_commit_and_push_are_guarded(install_manager(project, manager))


@pytest.mark.usefixtures("git_with_config_hooks")
def test_preks_config_hooks_run_once(project):
    project.commit({CONFIG: USER_CONFIG})
    init_and_commit(project, "--tests-in-ci", framework="prek")
    assert (project.path / ".git/user-hook-runs").read_text() == "run\n"
    assert_success(project.run("prek", "install"))
    assert_commit_and_push_are_guarded(project)
    assert_success(project.run_verifguard("doctor"))


def test_prek_runs_the_entries_in_its_toml_config(project):
    project.commit({"prek.toml": '[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-toml" }]\n'})
    assert_success(project.run("prek", "install"))
    init_and_commit(project)
    assert not (project.path / CONFIG).exists()
    assert "hook id: verifguard" in assert_rejected(commit_with_hooks(project, CHEAT))
