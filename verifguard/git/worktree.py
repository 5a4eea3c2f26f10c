"""Write the worktree as a git tree, without modifying the user's index."""

import os
from collections.abc import Iterable
lazy import shutil

from verifguard.git.objects import Git
from verifguard.git.tree import use_temporary_index


def write_worktree_tree(git: Git) -> str:
    """Store every file that is tracked or not ignored, and return the tree's id."""
    with use_temporary_index() as env:
        index_path = os.path.join(git.git_dir, "index")
        if os.path.exists(index_path):
            # The copy keeps the modification time, with which git detects racily clean entries.
            shutil.copy2(index_path, env["GIT_INDEX_FILE"])
        _clear_index_flags(git, env)
        exclusions = [f":(exclude,literal){path}" for path in _list_unborn_repositories(git, env)]
        git.run("add", "--all", "--sparse", "--", ".", *exclusions, env=env)
        return git.run_text("write-tree", env=env)


def _clear_index_flags(git: Git, env: dict[str, str]) -> None:
    """Clear the assume-unchanged and skip-worktree flags, since either hides an edit."""
    paths_by_option: dict[str, list[str]] = {}
    for row in git.run_fields("ls-files", "-z", "-v", env=env):
        tag, _, path = row.partition(" ")
        if tag.islower():
            paths_by_option.setdefault("--no-assume-unchanged", []).append(path)
        # A file that a sparse checkout omits keeps its flag, or it would count as deleted.
        if tag.upper() == "S" and os.path.lexists(os.path.join(git.root, path)):
            paths_by_option.setdefault("--no-skip-worktree", []).append(path)
    for option, paths in paths_by_option.items():
        git.run("update-index", option, "-z", "--stdin", stdin=os.fsencode("\0".join(paths) + "\0"), env=env)


def _list_unborn_repositories(git: Git, env: dict[str, str]) -> list[str]:
    """Return the nested repositories that have no commit, which `git add` refuses."""
    paths = []
    for path in git.run_fields("ls-files", "-z", "--others", "--exclude-standard", env=env):
        # git lists a nested repository as a directory.
        if path.endswith("/") and git.run_unchecked(f"--git-dir={path}.git", "rev-parse", "HEAD").returncode:
            paths.append(path)
    return paths


def has_other_changes(git: Git, revision: str, excluded_paths: Iterable[str]) -> bool:
    """Return whether the worktree can differ from `revision` at a path that is not excluded. It can err toward yes."""
    pathspecs = [f":(exclude,literal){path}" for path in excluded_paths]
    if git.run("diff-index", "--name-only", revision, "--", *pathspecs):
        return True
    return bool(git.run("ls-files", "--others", "--exclude-standard", "--", *pathspecs))


def list_ignored_paths(git: Git) -> list[str]:
    """Return the ignored files. A directory that is ignored whole is one entry, with a trailing slash."""
    return git.run_fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")


def list_untracked_files(git: Git, pathspecs: tuple[str, ...]) -> list[str]:
    """Return the untracked files that match `pathspecs`, including ignored ones."""
    return git.run_fields("ls-files", "-z", "--others", "--", *pathspecs)
