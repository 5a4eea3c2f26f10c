"""Where each agent keeps its hooks, and what it calls each event."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from verifguard.agents.events import HookEvent


class SettingsFormat(Enum):
    # Each event lists groups of handlers, and a group can have a matcher.
    GROUPED = auto()
    # Each event lists handlers, and the file has `"version": 1`.
    FLAT = auto()
    # A JavaScript module.
    PLUGIN = auto()


class AgentSettings(NamedTuple):
    path: str
    format: SettingsFormat
    # By the agent's name for the event.
    events: Mapping[str, HookEvent] = {}
    # Matches the names of the tools that can edit a file. If it is empty, the post-tool hook runs for every tool.
    editing_tools: str = ""
    timeout_key: str = "timeout"
    timeout_units_per_second: int = 1


CLAUDE_EVENTS = {
    "SessionStart": HookEvent.SESSION_START,
    "UserPromptSubmit": HookEvent.PROMPT,
    "PreToolUse": HookEvent.PRE_TOOL,
    "PostToolUse": HookEvent.POST_TOOL,
    "Stop": HookEvent.STOP,
    "SubagentStop": HookEvent.SUBAGENT_STOP,
    "Interrupt": HookEvent.INTERRUPT,
}
SETTINGS_BY_AGENT = {
    "claude": AgentSettings(
        ".claude/settings.json",
        SettingsFormat.GROUPED,
        # `StopFailure` replaces `Stop` when an API error ends the turn.
        CLAUDE_EVENTS | {"StopFailure": HookEvent.INTERRUPT},
        editing_tools="Edit|MultiEdit|Write|Bash",
    ),
    "codex": AgentSettings(
        ".codex/hooks.json", SettingsFormat.GROUPED, CLAUDE_EVENTS, editing_tools="apply_patch|Bash"
    ),
    "gemini": AgentSettings(
        ".gemini/settings.json",
        SettingsFormat.GROUPED,
        {
            "SessionStart": HookEvent.SESSION_START,
            "BeforeAgent": HookEvent.PROMPT,
            "BeforeTool": HookEvent.PRE_TOOL,
            "AfterTool": HookEvent.POST_TOOL,
            "AfterAgent": HookEvent.STOP,
        },
        editing_tools="write_file|replace|run_shell_command",
        timeout_units_per_second=1000,
    ),
    "cursor": AgentSettings(
        ".cursor/hooks.json",
        SettingsFormat.FLAT,
        {
            "sessionStart": HookEvent.SESSION_START,
            "beforeSubmitPrompt": HookEvent.PROMPT,
            "preToolUse": HookEvent.PRE_TOOL,
            "beforeShellExecution": HookEvent.PRE_TOOL,
            "postToolUse": HookEvent.POST_TOOL,
            "stop": HookEvent.STOP,
        },
    ),
    "copilot": AgentSettings(
        ".github/hooks/verifguard.json",
        SettingsFormat.FLAT,
        {
            "sessionStart": HookEvent.SESSION_START,
            "userPromptSubmitted": HookEvent.PROMPT,
            "preToolUse": HookEvent.PRE_TOOL,
            "postToolUse": HookEvent.POST_TOOL,
            "agentStop": HookEvent.STOP,
            "subagentStop": HookEvent.SUBAGENT_STOP,
        },
        editing_tools="create|edit|str_replace_editor|apply_patch|bash",
        timeout_key="timeoutSec",
    ),
    "opencode": AgentSettings(".opencode/plugins/verifguard.js", SettingsFormat.PLUGIN),
}
NAMES = tuple(SETTINGS_BY_AGENT)
