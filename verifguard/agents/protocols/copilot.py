"""Copilot's CLI and cloud agent, as `content/copilot/reference/hooks-reference.md` in github/docs defines their hooks.

Copilot's own entries receive camelCase fields, and Claude Code's entries receive snake_case fields.
"""

from verifguard.agents.events import HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols.payloads import Payload, get_string, parse_common_fields

SNAKE_CASE_NAMES = {"sessionId": "session_id", "agentId": "agent_id", "toolName": "tool_name", "toolArgs": "tool_input"}


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    renamed_payload = {SNAKE_CASE_NAMES.get(name, name): value for name, value in payload.items()}
    hook_input = parse_common_fields("copilot", event, renamed_payload)
    if not hook_input.subagent_id:
        return hook_input
    # A subagent has a session id of its own, and also sends the main agent's stop event.
    if event is HookEvent.STOP:
        event = HookEvent.SUBAGENT_STOP
    parent_id = get_string(payload, "parentAgentId", "parent_agent_id")
    return hook_input._replace(event=event, session_id=parent_id or hook_input.session_id)


def format_output(event: HookEvent, response: Response) -> HookOutput:
    if response.feedback and event is HookEvent.PRE_TOOL:
        return HookOutput(stdout_json={"permissionDecision": "deny", "permissionDecisionReason": response.feedback})
    if response.feedback and event is HookEvent.POST_TOOL:
        return HookOutput(stdout_json={"additionalContext": response.feedback})
    if response.feedback:
        # Exit code 2 at a stop is only a warning.
        return HookOutput(stdout_json={"decision": "block", "reason": response.feedback})
    if response.notice:
        # A progress message is the only output that Copilot shows to the person.
        return HookOutput(stdout_json={"type": "progress", "message": response.notice}, stderr=response.notice)
    return HookOutput()
