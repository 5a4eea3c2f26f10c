"""The state that the hooks keep for one conversation, in a private file that all worktrees share."""

import fcntl
import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, NamedTuple

from verifguard.agents.context import HookContext
from verifguard.git import discovery
from verifguard.util import files

SESSION_LIFETIME_SECONDS = 90 * 24 * 3600
MAX_FILE_NAME_LENGTH = 100


class Phase(StrEnum):
    # Between turns.
    IDLE = "idle"
    WORKING = "working"
    # Working, after a stop was blocked.
    BLOCKED = "blocked"


class WorktreeState(NamedTuple):
    # The tree from which the work is judged, and HEAD, its branch and the local branches at that time.
    start_tree: str
    start_commit: str
    branch: str = ""
    branch_tips: Sequence[str] = ()
    # The worktree's content when the last turn ended. What changes before the next turn is the person's.
    idle_tree: str = ""
    # The ids of the subagents whose tool calls could write here. The empty id is the main agent.
    writers: Sequence[str] = ()
    rejection_count: int = 0
    has_asked_questions: bool = False
    # The latest verdict, in the JSON format.
    verdict: Mapping[str, Any] | None = None
    # `verdict` is final while the worktree has this content and this number of approvals.
    final_tree: str = ""
    approval_count: int = 0
    # What the person is told when the turn ends.
    notice: str = ""

    @property
    def is_unapproved(self) -> bool:
        return self.verdict is not None and self.verdict["verdict"] != "pass"


class Session:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.phase = Phase(data.get("phase", Phase.IDLE))
        self.turn_start_time: float = data.get("turn_start_time", 0)
        # The worktree in which the session began. It receives the verdict on all of the work.
        self.home_root: str = data["home_root"]
        # Of several entries that the agent runs for each event, the one that handles them.
        self.entry_name: str = data["entry_name"]
        # The person's prompts since work was last approved.
        self.task: str = data.get("task", "")
        self.had_git_hooks: bool = data.get("had_git_hooks", False)
        # Background work outlived the last stop, so what changes between turns is the agent's.
        self.has_pending_tasks: bool = data.get("has_pending_tasks", False)
        self.running_subagents: list[str] = data.get("running_subagents", [])
        self.command_digests: list[int] = data.get("command_digests", [])
        # The paths that tool calls reached in worktrees that they were about to create, each with its writer.
        self.deferred_paths: dict[str, str] = data.get("deferred_paths", {})
        self.worktrees = {root: WorktreeState(**fields) for root, fields in data.get("worktrees", {}).items()}

    def serialize(self) -> str:
        worktrees = {root: state._asdict() for root, state in self.worktrees.items()}
        return json.dumps(vars(self) | {"worktrees": worktrees})


def load_session(context: HookContext) -> Session:
    try:
        return Session(json.loads(files.read_optional(_get_path(context)) or ""))
    except ValueError, TypeError, KeyError, OSError:
        # Without a record of the start, the stop hook judges all unpushed work.
        return Session({"home_root": context.root, "entry_name": context.entry_name})


@contextmanager
def update_session(context: HookContext) -> Iterator[Session]:
    """Yield the session, and save it afterwards. The lock is needed because subagents run hooks concurrently."""
    path = _get_path(context)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    directory_descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        fcntl.flock(directory_descriptor, fcntl.LOCK_EX)
        session = load_session(context)
        old_text = session.serialize()
        yield session
        new_text = session.serialize()
        if new_text != old_text:
            files.write_private(path, new_text)
    finally:
        os.close(directory_descriptor)


def delete_expired_sessions(context: HookContext) -> None:
    for path in files.list_directory(os.path.dirname(_get_path(context))):
        if time.time() - os.path.getmtime(path) > SESSION_LIFETIME_SECONDS:
            os.unlink(path)


def _get_path(context: HookContext) -> str:
    session_id = context.input.session_id[-MAX_FILE_NAME_LENGTH:]
    safe_id = "".join(character for character in session_id if character.isascii() and character.isalnum())
    common_dir = discovery.find_common_dir(discovery.find_git_dir(context.root))
    return os.path.join(common_dir, "verifguard", "agent", "sessions", f"{context.input.agent}-{safe_id}.json")
