"""Claude Code, as `sdk.d.ts` in `@anthropic-ai/claude-agent-sdk` defines its hooks."""

import os

from verifguard.agents.events import BackgroundTask, HookEvent, HookInput, HookOutput, Response
from verifguard.agents.protocols.payloads import Payload, get_string, parse_common_fields

# The agent denies the call or continues the turn, and passes stderr to the model.
EXIT_BLOCK = 2
# `sdk` is the prompt of a non-interactive run. Older versions omit the field.
PERSON_PROMPT_SOURCES = ("user", "sdk", "")
DELEGATED_TASK_TYPES = ("subagent", "workflow")


def parse_input(event: HookEvent, payload: Payload) -> HookInput:
    hook_input = parse_common_fields("claude", event, payload)
    if get_string(payload, "source") not in PERSON_PROMPT_SOURCES:
        hook_input = hook_input._replace(prompt="")
    return hook_input._replace(
        project_directories=(get_string(payload, "session_root_dir"), os.environ.get("CLAUDE_PROJECT_DIR", "")),
        background_tasks=_parse_background_tasks(payload),
    )


def format_output(event: HookEvent, response: Response) -> HookOutput:
    if response.feedback and event is HookEvent.POST_TOOL:
        context = {"hookEventName": "PostToolUse", "additionalContext": response.feedback}
        return HookOutput(stdout_json={"hookSpecificOutput": context})
    if response.feedback:
        return HookOutput(EXIT_BLOCK, stderr=response.feedback)
    if response.notice:
        return HookOutput(stdout_json={"systemMessage": response.notice}, stderr=response.notice)
    # An explicit "allow" would skip the person's own permission prompt.
    return HookOutput()


def _parse_background_tasks(payload: Payload) -> tuple[BackgroundTask, ...] | None:
    summaries = payload.get("background_tasks")
    if not isinstance(summaries, list):
        return None
    tasks = []
    for summary in summaries:
        # An ambient task is the agent's own housekeeping.
        if isinstance(summary, dict) and not summary.get("ambient"):
            is_delegated = summary.get("type") in DELEGATED_TASK_TYPES
            tasks.append(BackgroundTask(get_string(summary, "id"), get_string(summary, "description"), is_delegated))
    return tuple(tasks)
