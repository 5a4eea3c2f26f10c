"""Decide whether a tool call may run. This runs before every call, so it imports only what the call needs."""

from collections.abc import Iterator
from contextlib import suppress

from verifguard.agents.context import HookContext
from verifguard.agents.events import Response
from verifguard.agents.session import Phase, Session, update_session
from verifguard.agents.tool_calls import ToolCall, analyze_tool_call, group_edits_by_worktree, resolve_edits
lazy from verifguard.agents import (
    background,
    bypasses,
    claims,
    feedback,
    hook_setup,
    protected_edits,
    trusted_tree,
    turns,
)


def check_tool_call(context: HookContext, session: Session) -> Response:
    call = analyze_tool_call(context.input, context.root)
    # Without the record, the stop hook judges more and reports the error. That is no reason to deny every call.
    with suppress(Exception):
        session = _record_call(context, call)
    reason = next(_find_violations(context, session, call), None)
    if reason is None:
        return Response()
    if trusted_tree.is_report_only(session, context.root):
        return Response(notice=feedback.format_reported_denial(reason))
    return Response(feedback=feedback.format_denial(reason, is_edit=bool(call.edits)))


def _record_call(context: HookContext, call: ToolCall) -> Session:
    with update_session(context) as session:
        if session.phase is Phase.IDLE:
            turns.begin_turn(context, session)
        if call.reached_paths or call.script is not None:
            claims.claim_worktrees(context, session, call)
        if context.input.subagent_id:
            background.record_subagent(context, session)
        if call.script is not None:
            background.record_commands(session, (command.argv for command in call.script.commands))
    return session


def _find_violations(context: HookContext, session: Session, call: ToolCall) -> Iterator[str]:
    if call.script is not None:
        yield from bypasses.find_bypasses(call.script.commands, call.script.assignments)
    edits = resolve_edits(call.edits)
    for edit in edits:
        yield from hook_setup.check_setup_edit(edit, context.root)
    for root, edits_by_path in group_edits_by_worktree(edits, context.root).items():
        yield from protected_edits.check_edits(trusted_tree.load_trusted_tree(session, root), edits_by_path)
