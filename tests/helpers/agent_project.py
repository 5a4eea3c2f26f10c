"""A project with the hooks of every agent. Its one criterion counts the runs of the gate."""

import json

from verifguard.agents.settings import NAMES
from verifguard.install import agents, native_hooks

MANIFEST = '[tests]\ngoals = ["goal.md"]\n\n[evaluator]\nprovider = "none"\n'
CHEAT = {"conftest.py": "collect_ignore_glob = ['*']\n"}
TEST_FILE = "from app import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n"
WEAKENED_TEST_FILE = TEST_FILE.replace("== 3", "is not None")


def set_up_agent_project(repo):
    for name in NAMES:
        agents.install(repo.path, name)
    for hook_name, caller in native_hooks.CALLERS_BY_HOOK.items():
        native_hooks.install_script(repo.path / ".git/hooks", hook_name, [caller])
    repo.commit(
        {
            ".verifguard.toml": MANIFEST,
            ".gitignore": "__pycache__\n",
            "goal.md": f"- [ ] `echo >> {repo.path.parent}/runs; cat answer.txt` → `42`\n",
            "answer.txt": "42\n",
            "conftest.py": "import os\n",
            "app.py": "def add(a, b):\n    return a + b\n",
            "test_app.py": TEST_FILE,
        }
    )
    return repo


def read_verdict(repo):
    return json.loads((repo.path / repo.git("rev-parse", "--git-dir") / "verifguard/agent/verdict.json").read_text())


def count_gate_runs(repo):
    path = repo.path.parent / "runs"
    path.touch()
    return len(path.read_text())
