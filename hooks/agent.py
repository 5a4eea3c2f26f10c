"""A coding agent's hooks: `verifguard-hook agent NAME EVENT`, with the agent's JSON on stdin."""

import json
import sys
from contextlib import suppress

from verifguard.agents import protocols
from verifguard.agents.context import HookContext, find_current_root
from verifguard.agents.events import HookEvent, HookOutput, Response
from verifguard.agents.protocols.payloads import parse_payload
from verifguard.agents.session import load_session
from verifguard.agents.settings import NAMES
from verifguard.fault import Fault, describe_error
lazy from verifguard.agents import feedback, post_tool, pre_tool, stop, trusted_tree, turns, verdict_file
lazy from verifguard.git.discovery import find_worktree_root
lazy from verifguard.git.objects import Git
lazy from verifguard.git.repo import Clone
lazy from verifguard.install.hook_status import find_unguarded_hooks
lazy from verifguard.report.text import format_message

# Agents report this exit code as a failed hook, and continue. Exit code 2 would discard the person's prompt.
EXIT_WARNING = 1
STOP_EVENTS = (HookEvent.STOP, HookEvent.SUBAGENT_STOP)


def main(argv: list[str]) -> int:
    if len(argv) != 2 or argv[0] not in NAMES or argv[1] not in HookEvent:
        usage = f"usage: verifguard-hook agent {'|'.join(NAMES)} {'|'.join(HookEvent)}"
        output = HookOutput(EXIT_WARNING, stderr=format_message(usage))
    else:
        output = run_hook(argv[0], HookEvent(argv[1]), sys.stdin.buffer.read())
    if output.stdout_json is not None:
        print(json.dumps(output.stdout_json))
    sys.stderr.write(output.stderr)
    sys.stderr.flush()
    return output.exit_code


def run_hook(entry_name: str, event: HookEvent, stdin: bytes) -> HookOutput:
    adapter = protocols.select_adapter(entry_name, {})
    context = None
    try:
        payload = parse_payload(stdin)
        adapter = protocols.select_adapter(entry_name, payload)
        hook_input = adapter.parse_input(event, payload)
        root = find_current_root(hook_input, entry_name)
        if root is None and event is HookEvent.STOP:
            raise Fault(f"{hook_input.cwd} is not in a git worktree. Start the agent in the project.")
        if root is None:
            return adapter.format_output(event, Response())
        context = HookContext(hook_input, entry_name, root, _diagnose_git_hooks)
        return adapter.format_output(event, _handle_event(context))
    except (Exception, KeyboardInterrupt) as error:
        fault = describe_error(error)

    if event is HookEvent.PRE_TOOL:
        return adapter.format_output(event, _handle_tool_fault(context, fault))
    if event in STOP_EVENTS:
        return adapter.format_output(event, _handle_stop_fault(context, fault))
    return HookOutput(EXIT_WARNING, stderr=format_message(f"the {event} hook failed: {fault}"))


def _handle_event(context: HookContext) -> Response:
    session = load_session(context)
    event = context.input.event
    # An agent that also runs Claude Code's entries sends each event twice. The first two events are idempotent.
    if session.entry_name != context.entry_name and event not in (HookEvent.SESSION_START, HookEvent.PROMPT):
        return Response()
    match event:
        case HookEvent.SESSION_START:
            turns.start_session(context)
        case HookEvent.PROMPT:
            turns.record_prompt(context)
        case HookEvent.INTERRUPT:
            turns.record_interrupt(context)
        case HookEvent.PRE_TOOL:
            return pre_tool.check_tool_call(context, session)
        case HookEvent.POST_TOOL:
            return post_tool.check_edited_tests(context, session)
        case HookEvent.STOP:
            return stop.handle_stop(context)
        case HookEvent.SUBAGENT_STOP:
            return stop.handle_subagent_stop(context)
    return Response()


def _diagnose_git_hooks(root: str) -> list[str]:
    try:
        return find_unguarded_hooks(Clone(Git(root)))
    except Fault as fault:
        return [str(fault)]


def _handle_tool_fault(context: HookContext | None, fault: str) -> Response:
    with suppress(Exception):
        root = find_worktree_root(".")
        session = None
        if context is not None:
            root = context.root
            session = load_session(context)
        if root is not None and trusted_tree.is_report_only(session, root):
            return Response(notice=feedback.format_reported_denial(fault))
    return Response(feedback=feedback.format_unchecked_call(fault))


def _handle_stop_fault(context: HookContext | None, fault: str) -> Response:
    """Blocking here could trap the agent, since the count of its rejections may be what cannot be stored."""
    if context is not None:
        with suppress(OSError):
            for root in {context.root, load_session(context).home_root}:
                verdict_file.write_fault(context.input, root, fault)
    return Response(notice=format_message(f"the work is NOT APPROVED. No verdict: {fault}"))
