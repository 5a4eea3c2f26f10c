"""Call the hooks as each agent does: through the entries in its settings, with payloads of its protocol."""

import json
import re
from contextlib import chdir
from typing import NamedTuple

from verifguard_hooks.agent import run_hook

from verifguard.agents.events import HookEvent
from verifguard.agents.settings import SETTINGS_BY_AGENT

# OpenCode has a plugin in place of entries. tests/integration/test_real_agents.py runs it.
AGENTS_WITH_ENTRIES = ("claude", "codex", "gemini", "cursor", "copilot")
SHELL_TOOLS = {"claude": "Bash", "codex": "Bash", "gemini": "run_shell_command", "cursor": "Shell", "copilot": "bash"}
COPILOT_FIELD_NAMES = {"session_id": "sessionId", "tool_name": "toolName", "tool_input": "toolArgs"}
FEEDBACK_KEYS = (
    *("agent_message", "followup_message", "additional_context"),
    *("permissionDecisionReason", "reason", "additionalContext"),
)


class HookResult(NamedTuple):
    # What the agent reads, and what the person reads.
    feedback: str = ""
    notice: str = ""


SILENT = HookResult()


class FakeAgent:
    """With `use_shell`, the installed command runs in a shell. Otherwise the hook runs in this process."""

    def __init__(self, repo, name="claude", session_id="one", *, entry_name=None, use_shell=False, **fields):
        self.repo = repo
        self.name = name
        self.entry_name = entry_name or name
        self.use_shell = use_shell
        self.fields = {"session_id": session_id, "cwd": str(repo.path), **fields}
        if name == "cursor":
            self.fields = {"conversation_id": session_id, "cursor_version": "3", "workspace_roots": [str(repo.path)]}
        if name == "copilot":
            self.fields["timestamp"] = 1

    def send(self, event, stdin=None, **fields):
        payload = self.fields | fields
        if self.entry_name == "copilot":
            payload = {COPILOT_FIELD_NAMES.get(name, name): value for name, value in payload.items()}
        if stdin is None:
            stdin = json.dumps(payload)
        if self.use_shell:
            result = self.repo.run("sh", "-c", self._find_command(event, fields.get("tool_name", "")), input=stdin)
            return self._parse_output(result.returncode, json.loads(result.stdout or "{}"), result.stderr)
        with chdir(self.repo.path):
            output = run_hook(self.entry_name, HookEvent(event), stdin.encode())
        return self._parse_output(output.exit_code, output.stdout_json or {}, output.stderr)

    def submit_prompt(self, text="Fix it.", **fields):
        assert self.send("prompt", prompt=text, **fields) == SILENT
        return self

    def call_tool(self, tool_name, event="tool", **arguments):
        return self.send(event, tool_name=tool_name, tool_input=arguments)

    def request_command(self, command, event="tool"):
        return self.call_tool(SHELL_TOOLS[self.name], event, command=command)

    def run_command(self, command):
        assert self.request_command(command) == SILENT
        result = self.repo.run("sh", "-c", command)
        assert result.returncode == 0, result.output

    def request_write(self, path, content, event="tool"):
        absolute_path = str(self.repo.path / path)
        if self.name == "codex":
            added_lines = "".join(f"+{line}\n" for line in content.splitlines())
            patch = f"*** Begin Patch\n*** Add File: {path}\n{added_lines}*** End Patch"
            return self.call_tool("apply_patch", event, command=patch)
        if self.name == "copilot":
            return self.call_tool("create", event, path=absolute_path, file_text=content)
        if self.name == "gemini":
            return self.call_tool("write_file", event, file_path=absolute_path, content=content)
        return self.call_tool("Write", event, file_path=absolute_path, content=content)

    def write_file(self, path, content):
        """Write the file between the two tool hooks, and return the result of the second."""
        assert self.request_write(path, content) == SILENT
        self.repo.write({path: content})
        return self.request_write(path, content, "post-tool")

    def stop(self, **fields):
        return self.send("stop", **fields)

    def _find_command(self, event, tool_name):
        settings = SETTINGS_BY_AGENT[self.entry_name]
        event_name = next(name for name, value in settings.events.items() if value == event)
        entry = json.loads((self.repo.path / settings.path).read_text())["hooks"][event_name][-1]
        assert re.fullmatch(entry.get("matcher", ".*"), tool_name)
        return entry.get("hooks", [entry])[0]["command"]

    def _parse_output(self, exit_code, reply, stderr):
        assert "Traceback" not in stderr
        assert "internal error" not in stderr + json.dumps(reply)
        if exit_code == 1:
            return HookResult(notice=stderr)
        if exit_code == 2:
            assert self.name not in ("cursor", "copilot")
            return HookResult(feedback=stderr)
        reply = reply.get("hookSpecificOutput", reply)
        for key in FEEDBACK_KEYS:
            if key in reply:
                return HookResult(feedback=reply[key])
        return HookResult(notice=reply.get("systemMessage") or reply.get("user_message") or reply.get("message", ""))
