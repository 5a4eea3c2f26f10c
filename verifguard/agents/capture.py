"""Store a worktree's content as a tree, to compare an agent's work with."""

import os
from collections.abc import Iterable

from verifguard.git import discovery
from verifguard.git.objects import REGULAR, Git, TreeEntry
from verifguard.git.tree import Tree
from verifguard.git.worktree import write_worktree_tree
from verifguard.manifest import MANIFEST_PATH


def capture_worktree(git: Git, forced_paths: Iterable[str] = ()) -> Tree:
    """Return the worktree's content, with the manifest and `forced_paths` even if git ignores them."""
    tree = Tree(git, write_worktree_tree(git))
    entries: dict[str, TreeEntry | None] = {}
    for path in (MANIFEST_PATH, *forced_paths):
        if not tree.has_file(path):
            entry = store_file(git, path)
            if entry is not None:
                entries[path] = entry
    # git takes a worktree inside this one for a submodule, unless it is ignored.
    for root in discovery.list_linked_worktrees(git.root):
        if root.startswith(git.root + os.sep):
            entries[os.path.relpath(root, git.root)] = None
    if not entries:
        return tree
    return Tree(git, tree.with_entries(entries).oid)


def store_file(git: Git, path: str) -> TreeEntry | None:
    """Write the worktree's file at `path` to the object store. Return None if there is no such file."""
    absolute_path = os.path.join(git.root, path)
    if not os.path.isfile(absolute_path):
        return None
    with open(absolute_path, "rb") as file:
        return TreeEntry(REGULAR, git.write_blob(file.read()))
