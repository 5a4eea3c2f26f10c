"""Format and apply patches, and stage files. Only `approve` and `revoke` modify the user's worktree and index."""

import os
from collections.abc import Iterable

from verifguard.fault import Fault
from verifguard.git.objects import Git, make_literal_pathspecs
from verifguard.git.tree import Tree, use_temporary_index

# --recount accepts hunk headers with wrong line counts, which models often write.
APPLY_OPTIONS = ("apply", "--recount", "--whitespace=nowarn")


def format_patch(old: Tree, new: Tree, paths: Iterable[str] = (), context_lines: int = 3) -> str:
    options = ("-p", "--text", f"-U{context_lines}")
    return old.git.run_text("diff-tree", *options, old.oid, new.oid, "--", *make_literal_pathspecs(paths))


def apply_to_tree(tree: Tree, patch: bytes) -> Tree:
    """Return `tree` with `patch` applied."""
    git = tree.git
    with use_temporary_index() as env:
        git.run("read-tree", "--no-sparse-checkout", tree.oid, env=env)
        result = git.run_unchecked(*APPLY_OPTIONS, "--cached", stdin=patch, env=env)
        if result.returncode:
            advice = "Write it as `git diff` does, against the current content."
            raise Fault(f"the patch does not apply. {advice}\n{os.fsdecode(result.stderr).strip()}")
        return Tree(git, git.run_text("write-tree", env=env))


def apply_tree_diff(old: Tree, new: Tree) -> bool:
    """Apply the diff between two trees to the worktree, and to the index if it applies there.

    Return whether it was staged. Raise `Fault`, with nothing modified, if it does not apply to the worktree.
    """
    git = old.git
    patch = git.run("diff-tree", "-p", "--binary", "--no-renames", old.oid, new.oid)
    result = git.run_unchecked(*APPLY_OPTIONS, stdin=patch)
    if result.returncode:
        cause = os.fsdecode(result.stderr).strip()
        raise Fault(f"the patch no longer applies to {git.root}. Ask for a new request.\n{cause}")
    return git.run_unchecked(*APPLY_OPTIONS, "--cached", stdin=patch).returncode == 0


def stage_file(git: Git, path: str) -> None:
    """Stage the current content of `path`, or its deletion, even if it is ignored or outside a sparse checkout."""
    git.run("update-index", "--add", "--remove", "--", path)
