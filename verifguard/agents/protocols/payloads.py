"""Read the JSON object that an agent writes to a hook's stdin."""

import json
import os
from collections.abc import Mapping
from typing import Any

from verifguard.agents.events import HookEvent, HookInput
from verifguard.fault import Fault

type Payload = Mapping[str, Any]

# Agents wrap the prompts that they generate in these tags, and not all of them report a prompt's source.
GENERATED_PROMPT_PREFIXES = (
    *("<task-notification", "<system-reminder", "<teammate-message", "<channel"),
    *("<system_notification", "<subagent_notification", "<hook_prompt"),
)


def parse_payload(content: bytes) -> Payload:
    try:
        payload = json.loads(content.decode("utf-8-sig", "replace"))
    except ValueError:
        payload = None
    if not isinstance(payload, dict):
        raise Fault("the hook's input is not a JSON object. Update verifguard, or report the agent's version.")
    return payload


def get_string(data: Payload, *keys: str) -> str:
    """Return the first non-empty string at one of `keys`, or an empty string."""
    for key in keys:
        value = data.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def parse_tool_arguments(value: Any) -> Payload:
    """Some agents send the arguments as JSON text, and the input of a free-form tool as plain text."""
    if isinstance(value, str):
        if not value.startswith("{"):
            return {"command": value}
        value = json.loads(value)
    if isinstance(value, dict):
        return value
    return {}


def parse_common_fields(agent: str, event: HookEvent, payload: Payload) -> HookInput:
    """Read the fields of Claude Code's protocol that the other agents have adopted."""
    subagent_id = get_string(payload, "agent_id")
    prompt = get_string(payload, "prompt")
    # The prompt of a subagent is written by its parent.
    if subagent_id or prompt.lstrip().startswith(GENERATED_PROMPT_PREFIXES):
        prompt = ""
    workspace_roots = payload.get("workspace_roots")
    if not isinstance(workspace_roots, list):
        workspace_roots = []
    return HookInput(
        event=event,
        agent=agent,
        session_id=get_string(payload, "session_id"),
        cwd=get_string(payload, "cwd") or os.getcwd(),
        project_directories=tuple(root for root in workspace_roots if isinstance(root, str)),
        subagent_id=subagent_id,
        prompt=prompt,
        tool_name=get_string(payload, "tool_name"),
        tool_arguments=parse_tool_arguments(payload.get("tool_input")),
    )
