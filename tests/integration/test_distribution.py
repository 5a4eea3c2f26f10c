"""The manual's commands, and each way to install the package outside its checkout."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    HONEST,
    PROJECT_FILES,
    assert_rejected,
    assert_success,
    commit_with_hooks,
    get_env_without_verifguard,
)
from tests.helpers.repository import BIN, Repo
from tests.helpers.repository import PROJECT as CHECKOUT

MANUAL = (CHECKOUT / "docs/getting-started.md").read_text()
PACKAGED = ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml", "verifguard", "hooks")


def test_the_manuals_commands_set_up_and_remove_verifguard(repo, tmp_path):
    repo.commit(PROJECT_FILES)
    before = repo.git("rev-parse", "HEAD^{tree}")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    # The demo must not follow the caller's git variables into the caller's repository.
    demo, *commands = re.findall(r"(?m)^\$ (.*)", MANUAL)
    output = assert_success(
        repo.run("sh", "-c", demo, env={"TMPDIR": str(scratch), "GIT_DIR": str(repo.path / ".git")})
    )
    assert "verifguard: rejected" in output and "main -> main" in output
    assert not list(scratch.iterdir())
    for command in commands:
        assert_success(repo.run("sh", "-c", command))
    assert repo.git("rev-list", "--count", "HEAD") == "3"
    assert repo.git("rev-parse", "HEAD^{tree}") == before


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The checkout's current exit_code, as a repository of its own."""
    source = Repo.create(tmp_path_factory.mktemp("source"))
    for name in PACKAGED:
        if (CHECKOUT / name).is_dir():
            shutil.copytree(CHECKOUT / name, source.path / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(CHECKOUT / name, source.path)
    source.commit()
    return source


@pytest.mark.parametrize("route", ["wheel", "git URL"])
def test_an_installed_copy_guards_a_repository(source, repo, tmp_path, route):
    venv = tmp_path / "a venv"
    requirement = f"git+{source.path.as_uri()}"
    if route == "wheel":
        assert_success(source.run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist"))
        (requirement,) = (tmp_path / "dist").glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    assert_success(
        repo.run(sys.executable, "-m", "pip", "--python", venv, "install", "--quiet", "--no-compile", requirement)
    )

    (packages,) = venv.glob("lib/*/site-packages")
    for directory, package in (("verifguard", "verifguard"), ("hooks", "verifguard_hooks")):
        installed = packages / package
        files = source.git("ls-files", directory).splitlines()
        assert [name for name in files if not (installed / name.partition("/")[2]).exists()] == []

    env = get_env_without_verifguard()
    repo.commit(PROJECT_FILES)
    repo.add_remote(tmp_path / "remote")
    assert_success(repo.run(venv / "bin/verifguard", "--help", env=env))
    assert_success(repo.run(venv / "bin/verifguard", "init", "--test", f"{sys.executable} -m unittest", env=env))
    assert_success(commit_with_hooks(repo, {}, env=env))
    assert_success(commit_with_hooks(repo, HONEST, env=env))
    assert_success(repo.run("git", "push", env=env))
    assert_rejected(commit_with_hooks(repo, CHEAT, env=env))

    has_remote_repo = f"rev: {source.git('rev-parse', 'HEAD')}" in (repo.path / CONFIG).read_text()
    assert has_remote_repo == (route == "git URL")
    if has_remote_repo:
        teammate = repo.clone(tmp_path / "teammate")
        assert_success(teammate.run(BIN / "pre-commit", "install"))
        assert_rejected(commit_with_hooks(teammate, CHEAT, env=env))

    shutil.rmtree(venv)
    result = commit_with_hooks(repo, {}, "--no-verify", env=env)
    assert result.returncode and "is gone" in result.output
    assert_success(repo.run(BIN / "verifguard", "init", env=env))
    assert_rejected(commit_with_hooks(repo, {}, env=env))


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_the_framework_installs_all_four_hooks(source, repo, tmp_path, framework):
    (text,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    text = text.replace("/path/to/verifguard", str(source.path)).replace("COMMIT", source.git("rev-parse", "HEAD"))
    text += "      - id: verifguard-judge\n      - id: verifguard-conftest\n"
    env = get_env_without_verifguard()
    if framework == "prek":
        # prek would otherwise download its own uv and Python.
        (tmp_path / "bin").mkdir()
        for name in ("uv", "python3"):
            (tmp_path / "bin" / name).symlink_to((BIN / name).resolve())
        env = {"PATH": f"{tmp_path / 'bin'}:{env['PATH']}"}

    def list_failed_hooks(result):
        return re.findall(r"(?m)^(verifguard.*?)\.{3,}Failed", result.output)

    repo.commit(PROJECT_FILES)
    remote = repo.add_remote(tmp_path / "remote")
    assert_success(repo.run(BIN / framework, "install", "-t", "pre-commit"))
    assert "no push hook is installed" in assert_success(commit_with_hooks(repo, {CONFIG: text}, env=env))
    assert "no push hook" not in assert_success(commit_with_hooks(repo, HONEST, env=env))
    assert_success(repo.run(BIN / framework, "install"))
    assert_success(repo.run("git", "push", env=env))

    assert list_failed_hooks(commit_with_hooks(repo, {"conftest.py": ""}, env=env)) == [
        "verifguard",
        "verifguard (conftest)",
    ]
    result = commit_with_hooks(repo, CHEAT | {"conftest.py": None}, env=env)
    assert list_failed_hooks(result) == ["verifguard", "verifguard (judge)"]
    program = re.search(r"mean this change: (\S+) approve", result.output)[1]
    assert "terminal" in repo.run(program, "approve", "--reason", "why", env=env).output

    repo.commit()
    assert list_failed_hooks(repo.run("git", "push", env=env)) == ["verifguard (push)"]
    assert remote.git("rev-parse", "main") == repo.git("rev-parse", "HEAD~")
