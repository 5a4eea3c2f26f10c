"""Queries on a repository that receives pushes."""

from typing import NamedTuple

from verifguard.git.objects import Git

BRANCH_PREFIX = "refs/heads/"


class Ref(NamedTuple):
    name: str
    tip: str
    # The full name of the ref that a symbolic ref points to. Empty for any other ref.
    target: str


def is_bare(git: Git) -> bool:
    return git.run_text("rev-parse", "--is-bare-repository") == "true"


def list_refs(git: Git) -> list[Ref]:
    rows = git.run_lines("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
    return [Ref(*row.split(" ")) for row in rows]


def get_branch_tips(refs: list[Ref]) -> dict[str, str]:
    return {ref.name.removeprefix(BRANCH_PREFIX): ref.tip for ref in refs if ref.name.startswith(BRANCH_PREFIX)}


def get_head_branch(git: Git) -> str:
    """Return the branch that HEAD names, which need not exist, or an empty string if HEAD is detached."""
    return git.run_text("symbolic-ref", "--quiet", "HEAD", ok=(0, 1)).removeprefix(BRANCH_PREFIX)


def enable_reflog(git: Git) -> None:
    git.run("config", "core.logAllRefUpdates", "true")


def list_past_tips(git: Git, branch: str) -> list[str]:
    """Return the tips in the reflog of `branch`, newest first, and then the one that its oldest entry replaced."""
    ref = BRANCH_PREFIX + branch
    tips = git.run_lines("rev-list", "--walk-reflogs", "--ignore-missing", ref, "--")
    first_tip = git.run_text("rev-parse", "--quiet", "--verify", f"{ref}@{{{len(tips)}}}", ok=(0, 1, 128))
    return [*tips, *first_tip.split()]


def list_ancestors(git: Git, commit: str) -> list[str]:
    """Return `commit` and all of its ancestors."""
    return git.run_lines("rev-list", commit)


def find_paths_in_history(git: Git, commit: str, directory: str) -> set[str]:
    """Return every path below `directory` that `commit` or one of its ancestors has."""
    commits = git.run("rev-list", "--full-history", commit, "--", directory)
    options = ("--stdin", "-r", "-m", "--root", "--name-only", "--no-commit-id")
    return set(git.run_lines("diff-tree", *options, "--", directory, stdin=commits))
