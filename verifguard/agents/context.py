"""The repository and the worktree that one hook call is about."""

import os
from collections.abc import Callable
from typing import NamedTuple

from verifguard.agents.events import HookInput
from verifguard.agents.settings import SETTINGS_BY_AGENT
from verifguard.git import discovery


class HookContext(NamedTuple):
    input: HookInput
    # The agent whose settings hold the entry that ran. It differs from `input.agent` if the agent borrows entries.
    entry_name: str
    # The worktree in which the agent is, or the project's if the agent has left the repository.
    root: str
    # Given a worktree's root, returns why git would not run verifguard's hooks there.
    diagnose_git_hooks: Callable[[str], list[str]]


def find_current_root(hook_input: HookInput, entry_name: str) -> str | None:
    directories = filter(None, [hook_input.cwd, *hook_input.project_directories, "."])
    roots = list(filter(None, map(discovery.find_worktree_root, directories)))
    for root in roots:
        if os.path.exists(os.path.join(root, SETTINGS_BY_AGENT[entry_name].path)):
            # A linked worktree lacks the settings if they are not committed.
            return discovery.find_containing_worktree(hook_input.cwd, root) or root
    return next(iter(roots), None)
