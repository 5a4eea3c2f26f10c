"""Read branches and their reflogs."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from verifguard.git import history
from verifguard.git.objects import Git

DEFAULT_BRANCH_NAMES = ("main", "master")


def get_current_branch(git: Git) -> str:
    """Return the short name of the checked-out branch, or '' if HEAD is detached."""
    return git.run_text("symbolic-ref", "--quiet", "--short", "HEAD", ok=(0, 1))


def list_remote_branches(git: Git) -> dict[str, dict[str, str]]:
    """Return each remote's branches as last fetched, mapped to their tips. `HEAD` maps to a branch name."""
    remotes: dict[str, dict[str, str]] = {}
    row_format = "--format=%(refname:lstrip=2) %(objectname) %(symref:lstrip=3)"
    for row in git.run_lines("for-each-ref", row_format, "refs/remotes"):
        name, commit, symref_target = row.split(" ")
        remote, _, branch = name.partition("/")
        remotes.setdefault(remote, {})[branch] = symref_target or commit
    return remotes


def list_local_default_branches(git: Git) -> dict[str, str]:
    """Return the local `main` and `master`, where they exist, mapped to their tips."""
    branches = {}
    for name in DEFAULT_BRANCH_NAMES:
        tip = git.resolve_commit(f"refs/heads/{name}")
        if tip is not None:
            branches[name] = tip
    return branches


def get_default_branch(branches: dict[str, str]) -> str | None:
    for name in (branches.get("HEAD"), *DEFAULT_BRANCH_NAMES):
        if name in branches:
            return name
    return None


def matches_any_glob(branch: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(branch, glob) for glob in globs)


def is_on_remote_branch(git: Git, commit: str, branch: str) -> bool:
    """Return whether a remote-tracking branch named `branch` contains `commit`.

    For a new branch, pre-commit reports the tip of some other pushed branch as the old tip.
    """
    tips = [branches[branch] for branches in list_remote_branches(git).values() if branch in branches]
    return history.is_ancestor_of_any(git, commit, tips)


def get_tip_before_local_pushes(git: Git, ref: str, base_commit: str) -> str | None:
    """Return the tip that `ref` had before this clone pushed to it anything that `base_commit` lacks."""
    tip = git.resolve_commit(ref)
    reflog = git.run_lines("log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
    for age, row in enumerate(reflog, 1):
        commit, _, subject = row.partition(" ")
        if history.is_ancestor(git, commit, base_commit):
            break
        if subject == "update by push":
            tip = git.run_text("rev-parse", "--quiet", "--verify", f"{ref}@{{{age}}}", ok=(0, 1, 128)) or None
    return tip


def list_recent_branch_tips(git: Git, max_count: int) -> list[str]:
    """Return the tips of the local branches with the newest commits."""
    options = ("--sort=-committerdate", f"--count={max_count}", "--format=%(objectname)")
    return git.run_lines("for-each-ref", *options, "refs/heads")


def find_initial_head(git: Git) -> str | None:
    """Return the first commit that this worktree checked out, or None if it has no reflog."""
    reflog = git.run_text("rev-list", "--walk-reflogs", "HEAD", "--", ok=(0, 128)).split()
    return next(reversed(reflog), None)
