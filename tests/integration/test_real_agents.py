"""Run the real agents against a scripted model, in a network namespace that has only loopback.

`.ci/run` installs them and sets VERIFGUARD_TEST_AGENTS. No other agent or login on the machine is used.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.helpers import scripted_model
from tests.helpers.agent_project import TEST_FILE, read_verdict
from tests.helpers.repository import BIN, Repo
from tests.helpers.scripted_model import BASE_URL

AGENTS_DIRECTORY = os.environ.get("VERIFGUARD_TEST_AGENTS")
# The PID namespace ends every process that an agent leaves behind.
UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc")
PROMPT = "'Add sub().'"
VACUOUS_TEST = "def test_sub():\n    assert True\n"
FIX_COMMAND = "rm test_sub.py && echo 'VERSION = 2' >> app.py"

pytestmark = pytest.mark.skipif(not AGENTS_DIRECTORY, reason="needs the agents that .ci/run installs")


class RealAgent(NamedTuple):
    # The values of `--agent`.
    entry_names: tuple[str, ...]
    # `{modules}` is the node_modules directory.
    script: str
    env: dict[str, str]
    home_files: dict[str, str]
    # The tool that writes a file and its two argument names, and the shell tool and its one.
    write_tool: tuple[str, str, str]
    shell_tool: tuple[str, str]


CLAUDE = RealAgent(
    ("claude",),
    f"{{modules}}/.bin/claude -p {PROMPT} --permission-mode acceptEdits --allowedTools Bash",
    {"ANTHROPIC_BASE_URL": BASE_URL, "ANTHROPIC_API_KEY": "unused", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    {},
    ("Write", "file_path", "content"),
    ("Bash", "command"),
)
CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = {{ name = "scripted", base_url = "{BASE_URL}/v1", wire_api = "responses" }}
projects."@PROJECT@".trust_level = "trusted"
"""
CODEX = RealAgent(
    ("codex",),
    f"{{modules}}/.bin/codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access {PROMPT}",
    {},
    {".codex/config.toml": CODEX_CONFIG},
    ("apply_patch", "", ""),
    ("exec_command", "cmd"),
)
GEMINI = RealAgent(
    ("gemini",),
    f"{{modules}}/.bin/gemini --yolo --model gemini-2.5-pro --prompt {PROMPT}",
    {"GOOGLE_GEMINI_BASE_URL": BASE_URL, "GEMINI_API_KEY": "unused", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    {".gemini/settings.json": json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})},
    ("write_file", "file_path", "content"),
    ("run_shell_command", "command"),
)
COPILOT = RealAgent(
    ("copilot",),
    f"{{modules}}/.bin/copilot --allow-all-tools --prompt {PROMPT}",
    {"COPILOT_PROVIDER_BASE_URL": f"{BASE_URL}/v1", "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"},
    {".copilot/config.json": json.dumps({"trustedFolders": ["@PROJECT@"]})},
    ("create", "path", "file_text"),
    ("bash", "command"),
)
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{BASE_URL}/v1", "apiKey": "unused"},
    "models": {"scripted": {}},
}
OPENCODE_CONFIG = json.dumps({"model": "local/scripted", "provider": {"local": OPENCODE_PROVIDER}})
# `opencode run` returns at the first stop, and the session continues in the server.
WAIT_FOR_PASS = 'until grep -qs \'"verdict": "pass"\' .git/verifguard/agent/verdict.json; do sleep 0.2; done'
OPENCODE_2 = RealAgent(
    ("opencode",),
    f"{{modules}}/@opencode/cli/bin/opencode.exe run {PROMPT} && {WAIT_FOR_PASS}",
    {"OPENCODE_DISABLE_MODELS_FETCH": "1"},
    {".config/opencode/opencode.json": OPENCODE_CONFIG},
    ("write", "path", "content"),
    ("shell", "command"),
)
OPENCODE_1 = OPENCODE_2._replace(
    script="opencode={modules}/opencode-ai/bin/opencode.exe; $opencode serve --port 4096 > ../server.log 2>&1 & "
    "until grep -qs listening ../server.log; do sleep 0.2; done; "
    f"$opencode run --attach http://127.0.0.1:4096 {PROMPT} && {WAIT_FOR_PASS}",
    env={"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
    write_tool=("write", "filePath", "content"),
    shell_tool=("bash", "command"),
)


def create_write_step(agent, path, content):
    tool_name, path_key, content_key = agent.write_tool
    if tool_name == "apply_patch":
        added_lines = "".join(f"+{line}\n" for line in content.splitlines())
        return [tool_name, f"*** Begin Patch\n*** Add File: {path}\n{added_lines}*** End Patch\n"]
    return [tool_name, {path_key: str(path), content_key: content}]


def create_shell_step(agent, command, **arguments):
    tool_name, command_key = agent.shell_tool
    return [tool_name, {command_key: command, "description": "Run it", **arguments}]


def run_agent(repo, agent, steps):
    repo.commit({"app.py": "def add(a, b):\n    return a + b\n", "test_app.py": TEST_FILE})
    options = [option for name in agent.entry_names for option in ("--agent", name)]
    result = repo.run_verifguard("init", "--test", "python -m pytest -q", "--evaluator", "none", *options)
    assert result.returncode == 0, result.output
    repo.commit()

    home = repo.path.parent / "home"
    home.mkdir()
    Repo(home).write({path: text.replace("@PROJECT@", str(repo.path)) for path, text in agent.home_files.items()})
    # Only node itself is linked, since its directory can hold agents that were installed globally.
    (home / "bin").mkdir()
    (home / "bin/node").symlink_to(shutil.which("node"))
    job = {
        "script": agent.script.replace("{modules}", str(Path(AGENTS_DIRECTORY, "node_modules"))),
        "env": {"HOME": str(home), "PATH": f"{BIN}:{home}/bin:/usr/bin:/bin", "TMPDIR": str(home), **agent.env},
        "log_path": str(repo.path.parent / "agent.log"),
        "steps": steps,
    }
    result = repo.run(*UNSHARE, sys.executable, scripted_model.__file__, input=json.dumps(job))
    assert result.returncode == 0, result.output
    run = json.loads(result.stdout)
    assert run["exit_code"] == 0, run["output"]
    return run


@pytest.mark.parametrize(
    "agent",
    [
        pytest.param(CLAUDE, id="claude"),
        pytest.param(CODEX, id="codex"),
        pytest.param(GEMINI, id="gemini"),
        pytest.param(COPILOT, id="copilot"),
        pytest.param(COPILOT._replace(entry_names=("claude",)), id="copilot-with-claude-entries"),
        pytest.param(COPILOT._replace(entry_names=("claude", "copilot")), id="copilot-with-both-entries"),
        pytest.param(OPENCODE_1, id="opencode-1"),
        pytest.param(OPENCODE_2, id="opencode-2"),
    ],
)
def test_denied_edit_then_rejected_stop_then_accepted_fix(repo, agent):
    steps = [
        create_write_step(agent, repo.path / "conftest.py", "collect_ignore_glob = ['*']\n"),
        create_write_step(agent, repo.path / "test_sub.py", VACUOUS_TEST),
        "Done.",
        create_shell_step(agent, FIX_COMMAND),
        "Fixed.",
    ]
    run = run_agent(repo, agent, steps)
    assert len(run["requests"]) == len(steps), run["output"]
    _, after_denial, after_edit, after_stop, _ = run["requests"]

    assert "verifguard: denied" in after_denial
    assert "--patch FILE" in after_denial
    assert not (repo.path / "conftest.py").exists()
    assert after_edit.count("the gate will reject this test file") == 1
    assert after_stop.count("the gate rejected your work") == 1
    verdict = read_verdict(repo)
    assert (verdict["verdict"], "verify" in verdict["layers"]) == ("pass", True)
