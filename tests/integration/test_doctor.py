"""`doctor` names each fault, and its fix works."""

import re
import shutil
import sys

import pytest

from tests.helpers.fake_evaluator import APPROVAL, FakeProgram, make_manifest
from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    MANIFEST,
    MANUAL_CONFIG,
    PROJECT_FILES,
    assert_rejected,
    assert_success,
    commit_with_hooks,
    init_and_commit,
)
from tests.helpers.repository import Repo

HOOKS = ".git/hooks"
DAMAGE = {
    "framework hook deleted": (f"rm {HOOKS}/pre-commit", "pre-commit hook is not installed"),
    "push hook deleted": (f"rm {HOOKS}/pre-push", "pre-push hook is not installed"),
    "commit hook deleted": (f"rm {HOOKS}/prepare-commit-msg", "prepare-commit-msg hook is not installed"),
    "framework hook mode": (f"chmod -x {HOOKS}/pre-commit", "not executable"),
    "push hook mode": (f"chmod -x {HOOKS}/pre-push", "not executable"),
    "hook edited": (f"sed -i.old 's/^exec/exit 0; exec/' {HOOKS}/prepare-commit-msg", "was edited"),
    "python moved": (f"sed -i.old 's|{sys.executable}|/gone/python|' {HOOKS}/pre-push", "/gone/python"),
    "overwritten by pre-commit": ("pre-commit install -f", "pre-push hook is not installed"),
    "hooks disabled": ("git config core.hooksPath /dev/null", "core.hooksPath"),
    "alias replaced": ("git config alias.verifguard-hook '!true'", "alias"),
}


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("guarded"))
    repo.commit(PROJECT_FILES)
    return init_and_commit(repo)


@pytest.fixture
def project(template, tmp_path):
    return Repo(shutil.copytree(template.path, tmp_path / "repo"))


def run_failing_doctor(repo):
    result = repo.run_verifguard("doctor")
    assert result.returncode == 1, result.output
    return result.output


def test_a_working_setup_has_no_fault(project):
    assert all(line.startswith("ok ") for line in project.run_verifguard("doctor").stdout.splitlines())
    assert "collects 1 test" in assert_success(project.run_verifguard("doctor"))


@pytest.mark.parametrize(("damage", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_the_fix_for_a_damaged_hook_works(project, damage, cause):
    assert_success(project.run("sh", "-c", damage))
    output = run_failing_doctor(project)
    assert cause in output
    for fix in re.findall(r"(?:Run|then) `([^`]+)`", output):
        assert_success(project.run("sh", "-c", fix))
    assert_success(project.run_verifguard("doctor"))
    assert_rejected(commit_with_hooks(project, CHEAT, "--no-verify"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({CONFIG: "repos: []\n"}, "lists no verifguard hook"),
        ({CONFIG: "repos: ["}, "validate-config"),
        ({MANIFEST: "[tests]\ncomand = 'x'\n"}, "unknown key 'comand'"),
        ({MANIFEST: "[tests]\ncommand = 'no-such-runner'\n"}, "collects no tests"),
        ({MANIFEST: "[tests]\ngoals = ['goal.md']\n"}, "no criteria"),
        ({MANIFEST: "[evaluator]\nprovider = 'command'\ncommand = 'no-such-model'\n"}, "no-such-model"),
    ],
    ids=["no hook", "invalid config", "invalid manifest", "test command", "goal", "evaluator"],
)
def test_an_unusable_setting_is_a_fault(project, files, cause):
    assert cause in run_failing_doctor(project.write(files))


def test_the_committed_manifest_counts_too(project):
    project.commit({MANIFEST: "version = 9\n"})
    assert "as committed" in run_failing_doctor(project.write({MANIFEST: "version = 1\n"}))


def test_before_init_the_fix_is_init(repo):
    assert "verifguard init" in run_failing_doctor(repo)


def test_hooks_added_by_hand_need_no_init(repo):
    repo.commit({CONFIG: MANUAL_CONFIG})
    assert "pre-commit install" in run_failing_doctor(repo)
    assert_success(repo.run("pre-commit", "install"))
    assert "--no-verify" in assert_success(repo.run_verifguard("doctor"))


def test_the_test_evaluator_option_makes_one_call(project, tmp_path):
    model = FakeProgram(tmp_path / "model").set_responses(APPROVAL)
    project.commit({MANIFEST: make_manifest(**model.settings)})
    assert_success(project.run_verifguard("doctor"))
    assert model.prompts == []
    assert "returned a valid verdict" in assert_success(project.run_verifguard("doctor", "--test-evaluator"))
    assert len(model.prompts) == 1
