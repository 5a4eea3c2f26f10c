"""Detect a merge or rebase in progress, and compute the result that git produces without manual edits."""

import os
import re
from collections.abc import Sequence

from verifguard.git.objects import Git, TreeEntry
from verifguard.git.tree import Tree
from verifguard.util.files import read_optional

CONFLICT_PATTERN = rb"(?ms)^<{7} [^\n]*\n(?P<ours>.*?)(?:^\|{7} .*?)?^={7}\r?\n(?P<theirs>.*?)^>{7} [^\n]*\n"
REBASE_STEP_PATTERN = r"(?P<command>pick|reword|edit|squash|fixup|[presf])(?: -[cC])? (?P<commit>[0-9a-f]{4,})\b"
IDENTITY_VARIABLES = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL")


def get_merge_heads(git: Git) -> list[str]:
    """Return the commits that are being merged into HEAD."""
    merge_head = read_optional(os.path.join(git.git_dir, "MERGE_HEAD"))
    if merge_head:
        return merge_head.split()
    # A merge without conflicts has no MERGE_HEAD yet when its hook runs.
    return [name.removeprefix("GITHEAD_") for name in git.env if name.startswith("GITHEAD_")]


def get_rebasing_commit(git: Git) -> str | None:
    """Return the commit that a rebase is applying."""
    directory = os.path.join(git.git_dir, "rebase-merge")
    completed_steps = read_optional(os.path.join(directory, "done"))
    if not completed_steps:
        return None
    step = re.match(REBASE_STEP_PATTERN, completed_steps.rstrip("\n").rpartition("\n")[2])
    if step is None:
        return None
    # At an `edit` stop the commit is already applied, so further edits are new work.
    if step["command"] in ("e", "edit") and os.path.exists(os.path.join(directory, "amend")):
        return None
    return git.resolve_commit(step["commit"])


def merge_trees(git: Git, ours: str, theirs: str) -> tuple[str, list[str]]:
    """Return the id of the tree that merging two commits produces, and the conflicted paths."""
    options = ("--write-tree", "-z", "--name-only", "--no-messages", "--allow-unrelated-histories")
    tree_id, *conflicted_paths = git.run_fields("merge-tree", *options, ours, theirs, ok=(0, 1))
    return tree_id, conflicted_paths


def create_dangling_commit(git: Git, tree_id: str, *parents: str) -> str:
    parent_options = []
    for parent in parents:
        parent_options += ["-p", parent]
    identity = dict.fromkeys(IDENTITY_VARIABLES, "verifguard")
    return git.run_text("commit-tree", "--no-gpg-sign", *parent_options, tree_id, env=identity)


def compute_merge_result(git: Git, commits: Sequence[str], resolution: Tree) -> Tree:
    """Merge `commits`, and resolve each conflict to the side that is closer to `resolution`."""
    ours, *intermediate_commits, theirs = commits
    for commit in intermediate_commits:
        tree_id, _ = merge_trees(git, ours, commit)
        ours = create_dangling_commit(git, tree_id, ours, commit)
    tree_id, conflicted_paths = merge_trees(git, ours, theirs)
    merged_tree = Tree(git, tree_id)

    resolved_entries: dict[str, TreeEntry | None] = {}
    for path in conflicted_paths:
        entry = merged_tree.get_entry(path)
        if entry is None:
            continue
        resolved_content = resolution.read_bytes(path)
        if resolved_content is not None:
            content = _resolve_conflicts(git.read_object(entry.oid), resolved_content)
            resolved_entries[path] = TreeEntry(entry.mode, git.write_blob(content))
        elif not Tree(git, ours).has_file(path) or not Tree(git, theirs).has_file(path):
            resolved_entries[path] = None
    return merged_tree.with_entries(resolved_entries)


def compute_cherry_pick_result(commit: str, onto: Tree, resolution: Tree) -> Tree:
    """Apply `commit` to `onto`, and resolve each conflict to the side that is closer to `resolution`."""
    git = onto.git
    parents = git.run_lines("rev-parse", f"{commit}^@")
    # As a sibling of `commit`, `onto` merges with it over its parent, as in a cherry-pick.
    sibling = create_dangling_commit(git, onto.oid, *parents[:1])
    return compute_merge_result(git, [sibling, commit], resolution)


def _resolve_conflicts(conflicted_content: bytes, resolved_content: bytes) -> bytes:
    resolved_lines = set(resolved_content.splitlines())

    def compute_similarity(side: bytes) -> tuple[int, int]:
        lines = set(side.splitlines())
        return -len(lines - resolved_lines), len(lines & resolved_lines)

    def choose_side(conflict: re.Match[bytes]) -> bytes:
        return max(conflict["ours"], conflict["theirs"], key=compute_similarity)

    return re.sub(CONFLICT_PATTERN, choose_side, conflicted_content)
