"""When an agent or one of its subagents stops, judge each worktree that it changed."""

import os
from collections.abc import Mapping, Sequence

from verifguard.agents import attribution, background, claims, feedback, trusted_tree, turns, verdict_file
from verifguard.agents.context import HookContext
from verifguard.agents.events import BackgroundTask, Response
from verifguard.agents.session import Phase, Session, update_session
from verifguard.agents.worktree_review import NO_WORK, ReviewResult, WorktreeReview
from verifguard.approval.requests import describe_pending_requests
from verifguard.git.objects import Git
from verifguard.report.text import format_message
from verifguard.util.redaction import redact

EDITED_DURING_GATE = BackgroundTask("", "the worktree changed while the gate ran", is_delegated=False)


def handle_stop(context: HookContext) -> Response:
    session = _prepare_session(context)
    roots = _select_roots(context, session)
    pending_tasks = background.list_pending_tasks(context, session, roots)
    results = {}
    # A subagent's unfinished work would be rejected for being unfinished. Its own stop, or the next one, judges it.
    if not any(task.is_delegated for task in pending_tasks):
        results = {root: _review_worktree(context, session, root) for root in roots}
    if any(result.is_stale for result in results.values()):
        pending_tasks.append(EDITED_DURING_GATE)
    hook_problems = list(dict.fromkeys(problem for root in roots for problem in context.diagnose_git_hooks(root)))
    are_hooks_removed = _were_git_hooks_removed(context, session, hook_problems)

    # A reason for which no verdict may be a pass.
    fault = ""
    if are_hooks_removed:
        fault = "verifguard's git hooks were removed or disabled during the turn."
    elif pending_tasks:
        fault = feedback.describe_pending_tasks(pending_tasks)

    with update_session(context) as session:
        _store_results(session, results)
        _write_verdicts(context, session, roots, fault)
        session.has_pending_tasks = bool(pending_tasks)
        message = _join_feedback(context, results)
        if are_hooks_removed and session.phase is not Phase.BLOCKED:
            message += feedback.format_removed_git_hooks(hook_problems)
        if message:
            session.phase = Phase.BLOCKED
            return Response(feedback=message)
        notices = _end_turn(session, roots, has_verdict=bool(results))

    messages = [*hook_problems, *describe_pending_requests(Git(context.root))]
    if fault:
        messages.insert(0, f"the work is NOT APPROVED yet: {fault}")
    return Response(notice="".join([*notices, *map(format_message, messages)]))


def handle_subagent_stop(context: HookContext) -> Response:
    session = _prepare_session(context)
    results = {root: _review_worktree(context, session, root) for root in _select_subagent_roots(context, session)}
    message = _join_feedback(context, results)
    with update_session(context) as session:
        _store_results(session, results)
        if results:
            _write_verdicts(context, session, list(results), "the main agent has not stopped yet.")
        if not message and context.input.subagent_id in session.running_subagents:
            session.running_subagents.remove(context.input.subagent_id)
    # The person gets the notices when the main agent stops.
    return Response(feedback=message)


def _prepare_session(context: HookContext) -> Session:
    with update_session(context) as session:
        claims.resolve_deferred_paths(context, session)
        session.worktrees = {root: session.worktrees[root] for root in turns.list_existing_worktrees(session)}
        if not os.path.exists(os.path.join(session.home_root, ".git")):
            session.home_root = context.root
    return session


def _select_roots(context: HookContext, session: Session) -> list[str]:
    """An agent that wrote only to other worktrees is not responsible for the one that it is in."""
    roots = [root for root, state in session.worktrees.items() if state.writers or state.verdict]
    has_written = any(state.writers for state in session.worktrees.values())
    if context.root not in roots and not has_written:
        roots.append(context.root)
    return roots


def _select_subagent_roots(context: HookContext, session: Session) -> list[str]:
    """Return the worktrees that the subagent wrote to, and in which no other agent of the session is working."""
    subagent_id = context.input.subagent_id
    busy_writers = {task.id for task in background.list_pending_tasks(context, session, ())}
    is_parent_working = session.phase is not Phase.IDLE
    if is_parent_working:
        busy_writers.add("")

    roots = []
    for root, state in session.worktrees.items():
        is_shared = not busy_writers.isdisjoint(state.writers) or (is_parent_working and root == session.home_root)
        if subagent_id in state.writers and not is_shared:
            roots.append(root)
    return roots


def _review_worktree(context: HookContext, session: Session, root: str) -> ReviewResult:
    result = WorktreeReview(context, session, root).run()
    if result.is_stale and not result.feedback:
        # One more run covers a background command that ended meanwhile.
        session.worktrees[root] = result.state
        return WorktreeReview(context, session, root).run()
    return result


def _were_git_hooks_removed(context: HookContext, session: Session, hook_problems: Sequence[str]) -> bool:
    if not hook_problems or not session.had_git_hooks or trusted_tree.is_report_only(session, context.root):
        return False
    # A new worktree can lack hooks through no fault of the agent.
    return bool(context.diagnose_git_hooks(session.home_root))


def _store_results(session: Session, results: Mapping[str, ReviewResult]) -> None:
    for root, result in results.items():
        # A tool call can have added a writer while the gate ran.
        writers = session.worktrees.get(root, result.state).writers
        session.worktrees[root] = result.state._replace(writers=writers)


def _write_verdicts(context: HookContext, session: Session, roots: Sequence[str], fault: str) -> None:
    """Write each worktree's verdict. The session's first worktree has a pass only if every worktree does."""
    verdicts = {}
    for root in roots:
        state = session.worktrees.get(root)
        if state is not None and state.verdict is not None:
            verdicts[root] = state.verdict
        elif fault or session.has_pending_tasks:
            verdicts[root] = verdict_file.serialize_worktree_verdict(NO_WORK, root)
    if not verdicts:
        return

    def rank_verdict(root: str) -> tuple[bool, bool]:
        return verdicts[root]["verdict"] == "pass", root != session.home_root

    verdicts[session.home_root] = verdicts[min(verdicts, key=rank_verdict)]
    for root, verdict in verdicts.items():
        if fault and verdict["verdict"] == "pass":
            verdict = {**verdict, "verdict": "error", "error": redact(fault, root)}
        verdict_file.write_verdict(context.input, root, verdict)


def _join_feedback(context: HookContext, results: Mapping[str, ReviewResult]) -> str:
    blocks = []
    for root, result in results.items():
        if result.feedback and root != context.root:
            blocks.append(format_message(f"in the worktree {root}:"))
        blocks.append(result.feedback)
    return "".join(blocks)


def _end_turn(session: Session, roots: Sequence[str], *, has_verdict: bool) -> list[str]:
    """Return the notices for the person. Those about unapproved work are repeated after each turn."""
    session.phase = Phase.IDLE
    if not has_verdict:
        return []
    notices = []
    for root in roots:
        state = session.worktrees[root]
        notices.append(state.notice)
        if not state.is_unapproved:
            session.worktrees[root] = state._replace(notice="")

    states = [session.worktrees[root] for root in roots]
    has_passed = any(state.verdict for state in states) and not any(map(attribution.has_open_work, states))
    if has_passed and not session.has_pending_tasks:
        session.task = ""
    return notices
