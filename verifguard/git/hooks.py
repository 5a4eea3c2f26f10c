"""Ask git where it looks for hooks."""

import os

from verifguard.git.objects import Git

HOOKS_PATH_KEY = "core.hooksPath"


def get_hooks_directory(git: Git) -> str:
    """Return the real path of the directory whose hooks git runs in this worktree."""
    return os.path.realpath(os.path.join(git.root, git.run_text("rev-parse", "--git-path", "hooks")))


def get_hooks_path_scope(git: Git) -> str:
    """Return the scope that sets core.hooksPath, such as `local` or `global`, or an empty string if none does."""
    return git.run_text("config", "--show-scope", "--get", HOOKS_PATH_KEY, ok=(0, 1)).partition("\t")[0]


def get_hooks_path_without_includes(git: Git) -> str:
    return git.run_text("config", "--no-includes", "--type=path", "--get", HOOKS_PATH_KEY, ok=(0, 1))


def list_config_hooks(git: Git, hook_name: str) -> list[str]:
    """Return the names of the enabled `hook.NAME` settings for an event. git before 2.54 runs none."""
    output = git.run_text("hook", "list", hook_name, ok=(0, 1, 129))
    # A disabled hook has a tab in its row, and the script in the hooks directory is described in words.
    return [row for row in output.split("\n") if len(row.split()) == 1]
