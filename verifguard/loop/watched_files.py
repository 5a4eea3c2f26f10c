"""Detect edits to the parts of the judge that no tree holds: ignored files, git hooks and files elsewhere."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from verifguard.git import worktree
from verifguard.git.hooks import get_hooks_directory
from verifguard.git.objects import Git
from verifguard.manifest import Manifest
from verifguard.protected_files.file_names import is_auto_loaded

# A git hook with one of these words calls verifguard, or a hook manager that does.
HOOK_WORDS = (b"verifguard", b"pre_commit", b"prek", b"lefthook")


class WatchedFiles:
    """Records the files' digests when it is created. `paths` are absolute."""

    def __init__(self, git: Git, manifest: Manifest, paths: Iterable[str], hidden_directory: str | None) -> None:
        self._git = git
        self._hidden_directory = hidden_directory
        self._hooks = self._list_active_hooks()
        self._fixed_paths = [*paths, *self._hooks, *self._list_carried_judge_files(manifest)]
        self._digests = self._compute_digests()

    def list_changed_paths(self) -> set[str]:
        """Return the files that were edited, added or deleted, and the hooks that git no longer runs."""
        changed_items = self._compute_digests().items() ^ self._digests.items()
        return {path for path, _ in changed_items} | (self._hooks - self._list_active_hooks())

    def _compute_digests(self) -> dict[str, bytes]:
        paths = [*self._fixed_paths, *self._list_ignored_auto_loaded_files()]
        if self._hidden_directory:
            paths += _list_files(self._hidden_directory)
        digests = {}
        for path in paths:
            if os.path.isfile(path) and "__pycache__" not in path:
                digests[path] = sha256(Path(path).read_bytes()).digest()
        return digests

    def _list_active_hooks(self) -> set[str]:
        hooks = set()
        for path in _list_files(get_hooks_directory(self._git)):
            if path.endswith(".sample") or not os.access(path, os.X_OK):
                continue
            content = Path(path).read_bytes()
            if "/.husky/" in path or any(word in content for word in HOOK_WORDS):
                hooks.add(path)
        return hooks

    def _list_ignored_auto_loaded_files(self) -> list[str]:
        """No snapshot has an ignored conftest.py, but it would affect the person's own test runs."""
        paths = [path for path in worktree.list_ignored_paths(self._git) if path.endswith(".py")]
        return [os.path.join(self._git.root, path) for path in paths if is_auto_loaded(path.lower())]

    def _list_carried_judge_files(self, manifest: Manifest) -> list[str]:
        if not manifest.tests.carry:
            return []
        paths = worktree.list_untracked_files(self._git, manifest.tests.carry)
        return [os.path.join(self._git.root, path) for path in paths if manifest.judge.paths.includes(path)]


def _list_files(directory: str) -> list[str]:
    paths = []
    for parent, _, names in os.walk(directory):
        paths += [os.path.join(parent, name) for name in names]
    return paths
