"""Find edits to the parts of the hooks' setup that no tree holds: the git directory and the user's settings."""

import os
from collections.abc import Iterator

from verifguard.agents.file_edits import FileEdit
from verifguard.git import discovery
lazy from verifguard.agents import user_settings

GIT_DIRECTORY_ENTRIES = ("hooks", "config", "config.worktree", "verifguard", "verifguard-pushed", "refs/remotes")
# git ignores this directory, and runs its scripts as hooks.
HUSKY_HOOKS_DIRECTORY = "/.husky/_/"
# A filter on the file name that spares most edits the import of `user_settings`.
SETTINGS_FILE_NAMES = (".gitconfig", "config", "config.toml", "config.json", "settings.json", "init.sh", ".huskyrc")


def check_setup_edit(edit: FileEdit, root: str) -> Iterator[str]:
    """Describe how `edit`, whose path is resolved, can disable the hooks of the worktree at `root`."""
    git_dir = discovery.find_git_dir(root)
    for directory in {git_dir, discovery.find_common_dir(git_dir)}:
        for name in GIT_DIRECTORY_ENTRIES:
            protected_path = os.path.join(directory, name)
            if _affects(edit, protected_path) and not edit.path.endswith(".sample"):
                yield f"{protected_path} is part of verifguard's setup, which only a person may change."
    if HUSKY_HOOKS_DIRECTORY in f"{edit.path}/" and is_within(edit.path, root):
        yield f"{edit.path} is part of husky's generated hooks, which only a person may change."
    if os.path.basename(edit.path) in SETTINGS_FILE_NAMES:
        yield from user_settings.check_settings_edit(edit, root)


def is_within(path: str, directory: str) -> bool:
    # Some file systems ignore letter case.
    return os.path.join(path, "").lower().startswith(os.path.join(directory, "").lower())


def _affects(edit: FileEdit, protected_path: str) -> bool:
    return is_within(edit.path, protected_path) or (edit.is_deletion and is_within(protected_path, edit.path))
