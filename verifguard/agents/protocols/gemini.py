"""Gemini CLI, as `docs/hooks/reference.md` and `hookRunner.ts` in its source define its hooks."""

from verifguard.agents.events import HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols import claude
from verifguard.agents.protocols.payloads import Payload, parse_common_fields


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    return parse_common_fields("gemini", event, payload)


def format_output(event: HookEvent, response: Response) -> HookOutput:
    if response.feedback and event is HookEvent.POST_TOOL:
        context = {"hookEventName": "AfterTool", "additionalContext": response.feedback}
        return HookOutput(stdout_json={"hookSpecificOutput": context})
    return claude.format_output(event, response)
