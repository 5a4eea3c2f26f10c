"""Record which worktrees an agent's tool calls can write to. Only those are judged when it stops."""

import os

from verifguard.agents.context import HookContext
from verifguard.agents.session import Session
from verifguard.agents.tool_calls import ToolCall
from verifguard.git import discovery
lazy from verifguard.agents import attribution, shell_reach

# In `Session.deferred_paths`, stands for every worktree that was created during the turn.
ANY_NEW_WORKTREE = "*"


def claim_worktrees(context: HookContext, session: Session, call: ToolCall) -> None:
    writer = context.input.subagent_id
    paths = {path.replace("\0", "") for path in call.reached_paths}
    if call.script is not None and any(map(shell_reach.creates_worktree, call.script.commands)):
        # Which worktree contains a path is known only after the call has run.
        if any(map(shell_reach.has_unknown_reach, call.script.commands)):
            session.deferred_paths[ANY_NEW_WORKTREE] = writer
        missing_paths = {path for path in paths if not os.path.exists(path)}
        session.deferred_paths |= dict.fromkeys(missing_paths, writer)
        paths -= missing_paths
    for path in paths:
        _claim_path(context, session, path, writer)


def resolve_deferred_paths(context: HookContext, session: Session) -> None:
    for path, writer in session.deferred_paths.items():
        if path != ANY_NEW_WORKTREE:
            _claim_path(context, session, path, writer)
            continue
        for root in discovery.list_linked_worktrees(context.root):
            if discovery.get_worktree_creation_time(root) >= session.turn_start_time:
                _claim_path(context, session, root, writer)
    session.deferred_paths = {}


def _claim_path(context: HookContext, session: Session, path: str, writer: str) -> None:
    root = discovery.find_containing_worktree(path, context.root)
    if root is None:
        return
    state = session.worktrees.get(root) or attribution.create_state_before_write(root, session.turn_start_time)
    if writer not in state.writers:
        session.worktrees[root] = state._replace(writers=[*state.writers, writer])
