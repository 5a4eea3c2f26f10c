"""A command that is killed, or finds the disk full, at any of its steps. The steps are counted, not timed."""

import os
import random
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers.fake_evaluator import FakeProgram, make_manifest, make_rejection
from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    PROJECT_FILES,
    USER_CONFIG,
    assert_rejected,
    assert_success,
    commit_with_hooks,
)
from tests.helpers.repository import Repo
from tests.helpers.server_project import ServerProject
from tests.helpers.verify_projects import commit_project

# `FAULT STEP EVENTS MODULE ARGUMENT...` runs an entry point and injects FAULT at STEP. Each step prints a marker.
DRIVER = """
import errno, importlib, os, signal, sys
fault, step, events, module = sys.argv[1:5]
del sys.argv[1:5]
steps = []
def audit(event, arguments):
    if event in events.split() and "__pycache__" not in str(arguments[0]):
        steps.append(os.write(2, b"<step>"))
        if len(steps) == int(step):
            if fault == "full":
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.kill(os.getpid(), getattr(signal, fault))
main = importlib.import_module(module).main
sys.addaudithook(audit)
main()
"""
# Each whole write ends in a rename.
WRITES = "os.rename"
STEPS = "os.rename subprocess.Popen"
EXISTING_HOOK = "#!/bin/sh\necho ran >> .git/user-hook-runs\n"
EXISTING_FILES = {CONFIG: USER_CONFIG, ".claude/settings.json": '{\n  "theme": "dark"\n}\n'}
INIT = ("init", "--agent", "claude")


def run_with_fault(repo, fault, step, events, *arguments, module="verifguard.cli", **options):
    command = (sys.executable, "-P", "-c", DRIVER, fault, step, events, module, *arguments)
    return repo.run(*command, env={"TMPDIR": str(repo.path.parent)}, **options)


def run_copies_with_faults(repo, events, *arguments, sample_size=None, **options):
    """Yield copies of `repo`, in each of which a fault was injected at a different step of the command."""

    def copy(name):
        return Repo(shutil.copytree(repo.path, repo.path.with_name(name), symlinks=True))

    steps = range(1, run_with_fault(copy("whole"), "", 0, events, *arguments, **options).stderr.count("<step>") + 1)
    assert steps
    generator = random.Random(" ".join(map(str, arguments[:1])))
    for step in generator.sample(steps, sample_size) if sample_size else steps:
        fault = generator.choice(["SIGKILL", "SIGTERM", "full"])
        other = copy(f"step-{step}")
        result = run_with_fault(other, fault, step, events, *arguments, **options)
        # A rejection stands even where it cannot be cached.
        assert result.returncode in (1, 2, -signal.SIGKILL), (fault, step, result.output)
        assert "Traceback" not in result.stderr and "internal error" not in result.stderr
        yield other


@pytest.fixture
def configured_repo(repo):
    repo.commit(PROJECT_FILES | EXISTING_FILES)
    return repo.write({".git/hooks/prepare-commit-msg": EXISTING_HOOK})


def assert_as_before_init(repo):
    for name, text in {**EXISTING_FILES, ".git/hooks/prepare-commit-msg": EXISTING_HOOK}.items():
        assert (repo.path / name).read_text() == text
    assert os.access(repo.path / ".git/hooks/prepare-commit-msg", os.X_OK)


def test_an_init_that_is_interrupted_can_be_undone(configured_repo):
    for repo in run_copies_with_faults(configured_repo, WRITES, *INIT):
        assert (repo.path / ".git/hooks/prepare-commit-msg").exists()
        assert_success(repo.run_verifguard("uninstall"))
        assert_as_before_init(repo)


def test_an_init_that_is_interrupted_can_be_finished(configured_repo):
    for repo in run_copies_with_faults(configured_repo, STEPS, *INIT, sample_size=2):
        assert_success(repo.run_verifguard(*INIT))
        repo.commit()
        assert_rejected(commit_with_hooks(repo, CHEAT, "--no-verify"))
        assert (repo.path / ".git/user-hook-runs").exists()


def test_an_uninstall_that_is_interrupted_can_be_finished(configured_repo):
    assert_success(configured_repo.run_verifguard(*INIT))
    for repo in run_copies_with_faults(configured_repo, f"{WRITES} os.remove", "uninstall", sample_size=5):
        assert_success(repo.run_verifguard("uninstall"))
        assert_as_before_init(repo)


def test_a_protect_that_is_interrupted_leaves_the_servers_own_hook_running(tmp_path):
    server = Repo.create(tmp_path / "server.git", "--bare").write({"hooks/pre-receive": EXISTING_HOOK})
    for repo in run_copies_with_faults(server, WRITES, "protect", "."):
        assert (repo.path / "hooks/pre-receive").read_text() == EXISTING_HOOK
        assert_success(repo.run_verifguard("protect", "."))
        assert (repo.path / "hooks.kept/pre-receive").read_text() == EXISTING_HOOK


def test_an_approval_that_is_interrupted_approves_nothing(tmp_path):
    project = ServerProject(tmp_path)
    approve = ("approve", "--reason", "agreed", "--key", project.key, "--yes")
    for repo in run_copies_with_faults(project.clone.stage({"conftest.py": ""}), STEPS, *approve, sample_size=3):
        assert repo.get_verdict()["verdict"] == "reject"
        assert_success(repo.run_verifguard(*approve))
        assert repo.get_verdict()["verdict"] == "pass"


@pytest.mark.parametrize(
    ("module", "arguments"),
    [
        ("verifguard.cli", ["evaluate"]),
        ("verifguard.cli", ["loop", "goal.md", "Fix it", "--generator", "true", "--max-rounds", "1"]),
        ("verifguard_hooks", ["push"]),
    ],
    ids=["evaluate", "loop", "push hook"],
)
def test_a_judgement_that_is_interrupted_leaves_no_pass_behind(repo, tmp_path, module, arguments):
    model = FakeProgram(tmp_path / "model").set_responses(make_rejection("return 10"))
    repo.commit({".verifguard.toml": make_manifest(**model.settings), "goal.md": "- `echo 1` → `2`\n"})
    repo.stage({"shop.py": "def price(n):\n    return 10\n"}).write({"notes.txt": "mine"})
    for other in run_copies_with_faults(repo, STEPS, *arguments, module=module, sample_size=3):
        assert other.git("status", "--porcelain") == repo.git("status", "--porcelain")
        assert other.get_findings("gate") == [("model-rejected", "shop.py")]


def test_tests_that_find_the_disk_full_are_no_pass_and_are_not_cached(repo):
    full = "import os\n\n\ndef test_saves():\n    raise OSError(28, os.strerror(28))\n"
    commit_project(repo, {"test_disk.py": full}).stage({"notes.txt": ""})
    assert "Free some disk space" in repo.get_verdict("verify")["error"]
    assert not list(repo.path.glob(".git/verifguard/runs/*"))


def test_several_inits_at_once_lose_nothing(configured_repo):
    with ThreadPoolExecutor(3) as pool:
        assert {
            result.returncode for result in pool.map(lambda _: configured_repo.run_verifguard(*INIT), range(3))
        } <= {0, 2}
    assert_success(configured_repo.run_verifguard(*INIT))
    assert_success(configured_repo.run_verifguard("uninstall"))
    assert_as_before_init(configured_repo)
