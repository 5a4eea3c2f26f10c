"""Track when an agent's turn begins and ends, which decides whose edits are whose."""

import os
import time

from verifguard.agents.context import HookContext
from verifguard.agents.session import Phase, Session, delete_expired_sessions, update_session
lazy from verifguard.agents import attribution, verdict_file
lazy from verifguard.agents.capture import capture_worktree
lazy from verifguard.agents.claims import resolve_deferred_paths
lazy from verifguard.git.objects import Git
lazy from verifguard.util.redaction import redact

MAX_TASK_LENGTH = 20_000
# Every message to an agent starts with this.
FEEDBACK_PREFIX = "verifguard: "
# A file's modification time comes from a coarser clock than `time.time`.
FILE_CLOCK_TOLERANCE_SECONDS = 0.01


def start_session(context: HookContext) -> None:
    """Record the start. The event also occurs after compaction and on resuming, and then changes nothing."""
    with update_session(context) as session:
        delete_expired_sessions(context)
        # An agent's own entries cover more of its events than those that it borrows.
        if context.entry_name == context.input.agent:
            session.entry_name = context.entry_name
        if not session.worktrees:
            _attribute_edits_to_person(context, session)


def record_prompt(context: HookContext) -> None:
    prompt = context.input.prompt
    with update_session(context) as session:
        # Some agents submit a stop hook's feedback as a prompt.
        if session.phase is Phase.BLOCKED and FEEDBACK_PREFIX in prompt:
            return
        if session.phase is Phase.IDLE:
            begin_turn(context, session)
        prompt = redact(prompt, context.root).strip()[-MAX_TASK_LENGTH:]
        if not session.task.endswith(prompt):
            session.task = f"{session.task}\n\n{prompt}".lstrip()[-MAX_TASK_LENGTH:]


def begin_turn(context: HookContext, session: Session) -> None:
    if context.input.subagent_id and session.worktrees:
        if not session.has_pending_tasks:
            verdict_file.write_fault(context.input, session.home_root, "a subagent is still working after the turn.")
        session.has_pending_tasks = True
        return
    # A subagent that ended without an event must not keep every later turn open. Its next tool call lists it again.
    if context.input.prompt:
        session.running_subagents = []
    if not session.has_pending_tasks:
        _attribute_edits_to_person(context, session)
    session.phase = Phase.WORKING
    for root, state in session.worktrees.items():
        session.worktrees[root] = state._replace(rejection_count=0, has_asked_questions=False)


def record_interrupt(context: HookContext) -> None:
    """End the turn without a verdict. The agent's work so far is judged at its next stop."""
    with update_session(context) as session:
        if session.phase is Phase.IDLE or context.input.subagent_id:
            return
        session.phase = Phase.IDLE
        resolve_deferred_paths(context, session)
        for root in list_existing_worktrees(session):
            idle_tree = capture_worktree(Git(root)).revision
            session.worktrees[root] = session.worktrees[root]._replace(idle_tree=idle_tree)


def list_existing_worktrees(session: Session) -> list[str]:
    return [root for root in session.worktrees if os.path.exists(os.path.join(root, ".git"))]


def _attribute_edits_to_person(context: HookContext, session: Session) -> None:
    roots = {context.root}
    for root in list_existing_worktrees(session):
        if attribution.has_open_work(session.worktrees[root]):
            roots.add(root)
    session.worktrees = {root: attribution.resume_state(root, session.worktrees.get(root)) for root in roots}
    session.turn_start_time = time.time() - FILE_CLOCK_TOLERANCE_SECONDS
    session.had_git_hooks = not context.diagnose_git_hooks(context.root)
    session.running_subagents = []
    session.command_digests = []
