"""Cursor, as its hooks page defines them. Every decision is JSON on stdout."""

from verifguard.agents.events import HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols.payloads import Payload, get_string, parse_common_fields


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    # Cursor also calls the stop hook when the person interrupts.
    if event is HookEvent.STOP and payload.get("status") == "aborted":
        event = HookEvent.INTERRUPT
    hook_input = parse_common_fields("cursor", event, payload)
    # `beforeShellExecution` has the command at the top level.
    if "tool_input" not in payload:
        hook_input = hook_input._replace(tool_arguments=payload)
    return hook_input._replace(session_id=get_string(payload, "conversation_id", "session_id"))


def format_output(event: HookEvent, response: Response) -> HookOutput:
    fields: dict[str, object] = {}
    if response.notice:
        fields["user_message"] = response.notice
    if event is HookEvent.PROMPT:
        fields["continue"] = True
    elif event is HookEvent.PRE_TOOL and response.feedback:
        fields |= {"permission": "deny", "user_message": response.feedback, "agent_message": response.feedback}
    elif event is HookEvent.PRE_TOOL:
        fields["permission"] = "allow"
    elif event is HookEvent.POST_TOOL and response.feedback:
        fields["additional_context"] = response.feedback
    elif response.feedback:
        fields["followup_message"] = response.feedback
    return HookOutput(stdout_json=fields, stderr=response.notice)
