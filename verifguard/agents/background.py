"""Find the work of an agent that is still running when it stops."""

import os
from collections.abc import Collection, Iterable, Sequence

from verifguard.agents.context import HookContext
from verifguard.agents.events import BackgroundTask, HookEvent
from verifguard.agents.session import Session
from verifguard.agents.settings import SETTINGS_BY_AGENT
from verifguard.git import discovery
from verifguard.util.files import read_optional
lazy from verifguard.util import processes

MAX_COMMAND_DIGESTS = 200
# A prime. Importing a hash function would slow down every shell call.
DIGEST_MODULUS = 1_000_000_007
# The kernel puts an interpreter, and at most one option for it, before the argv of a script.
MAX_INTERPRETER_ARGUMENTS = 2


def record_commands(session: Session, argvs: Iterable[Sequence[str]]) -> None:
    """Any command can outlive its tool call. Only digests are stored, since arguments can hold secrets."""
    digests = [*session.command_digests, *(_compute_digest(argv) for argv in argvs if argv)]
    session.command_digests = list(dict.fromkeys(digests))[-MAX_COMMAND_DIGESTS:]


def record_subagent(context: HookContext, session: Session) -> None:
    """List the calling subagent as running, if the installed entries will report its end."""
    subagent_id = context.input.subagent_id
    if subagent_id in session.running_subagents:
        return
    settings_path = os.path.join(session.home_root, SETTINGS_BY_AGENT[context.entry_name].path)
    if HookEvent.SUBAGENT_STOP in (read_optional(settings_path) or ""):
        session.running_subagents.append(subagent_id)


def list_pending_tasks(context: HookContext, session: Session, roots: Collection[str]) -> list[BackgroundTask]:
    """Return the agent's running subagents, and its commands that still run in one of the worktrees `roots`."""
    tasks = context.input.background_tasks
    if tasks is None:
        # These may have ended without an event, so they must not postpone the gate as a delegated task does.
        tasks = tuple(BackgroundTask(name, f"subagent {name}", False) for name in session.running_subagents)
    other_tasks = [task for task in tasks if not task.id or task.id != context.input.subagent_id]
    return other_tasks or _list_running_commands(session, roots)


def _list_running_commands(session: Session, roots: Collection[str]) -> list[BackgroundTask]:
    if not session.command_digests:
        return []
    tasks = []
    for process_id in processes.list_process_ids():
        process = processes.get_process_info(process_id)
        if process is None or process.start_time < session.turn_start_time:
            continue
        if _was_run_by_agent(session, process.argv) and discovery.find_worktree_root(process.cwd) in roots:
            tasks.append(BackgroundTask(str(process_id), " ".join(process.argv), False))
    return tasks


def _was_run_by_agent(session: Session, argv: Sequence[str]) -> bool:
    start_indexes = range(min(len(argv), MAX_INTERPRETER_ARGUMENTS + 1))
    return any(_compute_digest(argv[index:]) in session.command_digests for index in start_indexes)


def _compute_digest(argv: Sequence[str]) -> int:
    # Joined with spaces, the argv also matches a program that sets its own title, as npm does.
    command_line = " ".join([os.path.basename(argv[0]), *argv[1:]])
    return int.from_bytes(command_line.encode(errors="replace")) % DIGEST_MODULUS
