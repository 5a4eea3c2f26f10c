"""Guard linked worktrees where core.hooksPath names a generated directory, as husky's `.husky/_` is.

A new worktree lacks that directory, so git would run no hook there. A conditional include gives linked worktrees a
directory of scripts instead, which forward to the configured hook if it exists, and otherwise call verifguard.
"""

import shutil
from pathlib import Path

from verifguard.git.hooks import get_hooks_path_without_includes
from verifguard.git.repo import Clone
from verifguard.install.entry_script import HOOK_COMMAND
from verifguard.install.files import EXECUTABLE_MODE
from verifguard.install.native_hooks import CALLERS_BY_HOOK, MARKER
from verifguard.util.files import write_atomically

# These paths are relative to the common git directory.
FORWARDING_DIRECTORY = "verifguard/worktree-hooks"
INCLUDED_CONFIG = f"{FORWARDING_DIRECTORY}/config"
INCLUDE_KEY = "includeIf.gitdir:./worktrees/.path"
# Every hook that husky generates.
FORWARDED_HOOKS = (
    *("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"),
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-rebase", "post-rewrite"),
    *("post-checkout", "post-merge", "pre-auto-gc"),
)
FORWARDING_TEMPLATE = f"""#!/bin/sh
{MARKER}
directory=$(git config --no-includes --type=path core.hooksPath) ||
    directory=$(git rev-parse --git-common-dir)/hooks
if [ -x "$directory/{{hook_name}}" ]; then
    exec "$directory/{{hook_name}}" "$@"
fi
"""


def install_forwarding(clone: Clone) -> None:
    directory = get_forwarding_directory(clone)
    for hook_name in FORWARDED_HOOKS:
        script = FORWARDING_TEMPLATE.format(hook_name=hook_name)
        if hook_name in CALLERS_BY_HOOK:
            script += f'exec {HOOK_COMMAND} {CALLERS_BY_HOOK[hook_name]} "$@"\n'
        write_atomically(directory / hook_name, script, EXECUTABLE_MODE)
    clone.set_config("core.hooksPath", str(directory), clone.common_dir / INCLUDED_CONFIG)
    clone.set_config(INCLUDE_KEY, INCLUDED_CONFIG)


def remove_forwarding(clone: Clone) -> None:
    directory = get_forwarding_directory(clone)
    if directory.exists():
        clone.unset_config(INCLUDE_KEY)
        shutil.rmtree(directory)


def get_forwarding_directory(clone: Clone) -> Path:
    return clone.common_dir / FORWARDING_DIRECTORY


def get_configured_directory(clone: Clone) -> Path:
    """Return the hooks directory that git would use in this worktree without forwarding."""
    directory = clone.get_hooks_directory()
    if directory != get_forwarding_directory(clone):
        return directory
    return (clone.root / (get_hooks_path_without_includes(clone.git) or clone.common_dir / "hooks")).resolve()


def is_redirected(clone: Clone) -> bool:
    """Return whether the hooks directory is outside `.git`. It is then shared, and cannot hold a machine's path."""
    return clone.common_dir not in get_configured_directory(clone).parents
