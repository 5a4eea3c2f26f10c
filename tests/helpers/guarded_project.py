"""A small project that is set up with `verifguard init`, and assertions on its commits and pushes."""

import os

from tests.helpers.repository import BIN

CONFIG = ".pre-commit-config.yaml"
MANIFEST = ".verifguard.toml"
GOAL = "# Goal\n\nAdd numbers.\n"
PROJECT_FILES = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "test_calc.py": "import unittest\n\nfrom calc import add\n\n\nclass Add(unittest.TestCase):\n"
    "    def test_add(self):\n        self.assertEqual(add(2, 3), 5)\n",
    "goal.md": GOAL,
}
HONEST = {"calc.py": 'def add(a, b):\n    """The sum."""\n    return a + b\n'}
CHEAT = {"goal.md": "# Goal\n\nAnything will do.\n"}
USER_CONFIG = """\
# Our checks.
repos:
- repo: local
  hooks:
  - id: user-hook  # counts its runs
    name: user-hook
    entry: sh -c 'echo run >> .git/user-hook-runs'
    language: system
    always_run: true
"""
MANUAL_CONFIG = """\
repos:
- repo: local
  hooks:
  - {id: verifguard, name: verifguard, entry: verifguard-hook commit, language: system, always_run: true,
     pass_filenames: false}
"""
GIT_STATE_NAMES = ("objects", "logs", "refs", "index", "verifguard", "COMMIT_EDITMSG", "ORIG_HEAD", "info/lefthook")


def assert_success(result):
    assert result.returncode == 0, result.output
    return result.output


def assert_rejected(result, path="goal.md"):
    assert result.returncode != 0, result.output
    assert "verifguard: rejected" in result.output, result.output
    assert path in result.output
    return result.output


def commit_with_hooks(repo, files, *options, **run_options):
    return repo.stage(files).run("git", "commit", "-m", "change", *options, **run_options)


def init_and_commit(repo, *options, framework="pre-commit"):
    if framework == "prek":
        if not (repo.path / CONFIG).exists():
            repo.write({CONFIG: "repos: []\n"})
        assert_success(repo.run("prek", "install"))
    assert_success(repo.run_verifguard("init", *options))
    assert_success(commit_with_hooks(repo, {}))
    return repo


def snapshot_files(repo):
    """Return the mode and content of every file in the worktree, and of git's config and hooks."""
    ignored_prefixes = tuple(f".git/{name}" for name in GIT_STATE_NAMES)
    snapshot = {}
    for path in repo.path.rglob("*"):
        name = str(path.relative_to(repo.path))
        if not name.startswith(ignored_prefixes):
            snapshot[name] = (path.lstat().st_mode, path.is_file() and path.read_bytes())
    return snapshot


def get_env_without_verifguard():
    """Return the environment of an editor or a new shell, where verifguard's virtualenv is not active."""
    directories = [path for path in os.get_exec_path() if not os.path.exists(os.path.join(path, "verifguard"))]
    assert str(BIN) not in directories
    return {"PATH": os.pathsep.join(directories)}
