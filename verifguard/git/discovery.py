"""Find a repository's directories without starting git, for a hook that runs on every tool call."""

import os

from verifguard.util.files import list_directory, read_optional


def find_worktree_root(directory: str) -> str | None:
    """Return the root of the worktree that contains `directory`."""
    directory = os.path.realpath(directory)
    while not os.path.exists(os.path.join(directory, ".git")):
        parent = os.path.dirname(directory)
        if parent == directory:
            return None
        directory = parent
    return directory


def find_git_dir(root: str) -> str:
    """Return the git directory of the worktree at `root`."""
    path = os.path.join(root, ".git")
    # In a linked worktree or a submodule, `.git` is a file that names the directory.
    if os.path.isfile(path):
        path = os.path.join(root, (read_optional(path) or "").removeprefix("gitdir:").strip())
    return os.path.realpath(path)


def find_common_dir(git_dir: str) -> str:
    """Return the directory with the hooks and the config, which linked worktrees share."""
    relative_path = read_optional(os.path.join(git_dir, "commondir")) or ""
    return os.path.realpath(os.path.join(git_dir, relative_path.strip()))


def find_containing_worktree(path: str, known_root: str) -> str | None:
    """Return the root of the worktree that contains `path`, among those of the repository at `known_root`."""
    root = find_worktree_root(path)
    while root is not None and root != known_root:
        if find_common_dir(find_git_dir(root)) == find_common_dir(find_git_dir(known_root)):
            break
        # The path is in a submodule or an unrelated repository, which a worktree can contain.
        parent = os.path.dirname(root)
        if parent == root:
            return None
        root = find_worktree_root(parent)
    return root


def list_linked_worktrees(root: str) -> list[str]:
    """Return the roots of the existing linked worktrees of the repository at `root`."""
    roots = []
    for git_dir in list_directory(os.path.join(find_common_dir(find_git_dir(root)), "worktrees")):
        git_file = os.path.join(git_dir, (read_optional(os.path.join(git_dir, "gitdir")) or "").strip())
        if os.path.isfile(git_file):
            roots.append(os.path.realpath(os.path.dirname(git_file)))
    return roots


def get_worktree_creation_time(root: str) -> float:
    """Return when the linked worktree at `root` was created, or 0 for the main worktree."""
    # git writes this file once, in `worktree add`.
    path = os.path.join(find_git_dir(root), "commondir")
    if not os.path.exists(path):
        return 0
    return os.path.getmtime(path)
