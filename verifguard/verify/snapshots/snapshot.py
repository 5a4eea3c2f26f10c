"""A tree that is checked out and ready to run."""

import glob
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from verifguard.git.snapshot import TreeFile
from verifguard.verify.snapshots.relocation import Relocator


class Snapshot:
    def __init__(
        self,
        directory: str,
        scratch_directory: str,
        env: Mapping[str, str],
        *,
        tracked_files: Mapping[str, TreeFile],
        relocator: Relocator,
        worktrees: Sequence[str],
        source_roots: Sequence[str],
        virtualenvs: Sequence[str],
        changed_modules: Mapping[str, str],
    ) -> None:
        self.directory = directory
        # For the run's own files. It is outside `directory`, and is removed with it.
        self.scratch_directory = scratch_directory
        self.env = dict(env)
        self.tracked_files = tracked_files
        # Maps a path in the user's worktree or environments to its counterpart here.
        self.relocator = relocator
        # The user's worktrees, from which the tests must import nothing.
        self.worktrees = worktrees
        # The directories of the snapshot that hold importable Python packages.
        self.source_roots = source_roots
        # The private copies of the user's virtualenvs.
        self.virtualenvs = virtualenvs
        # See `foreign_imports.list_changed_modules`.
        self.changed_modules = changed_modules
        self._original_contents: dict[str, bytes | None] = {}

    @property
    def writable_directories(self) -> list[str]:
        """The directories that a run may modify without affecting anything that the user owns."""
        return [self.directory, self.scratch_directory, *self.virtualenvs]

    def list_files(self) -> set[str]:
        """Return the paths of the tracked files, and of those that `write_file` added."""
        return {*self.tracked_files, *self._original_contents}

    @contextmanager
    def override_files(self, contents: Mapping[str, bytes]) -> Iterator[None]:
        """Write `contents` to existing files, by path, for the duration of the block."""
        previous_contents = {path: Path(self.directory, path).read_bytes() for path in contents}
        for path, content in contents.items():
            self.write_file(path, content)
        try:
            yield
        finally:
            for path, content in previous_contents.items():
                self.write_file(path, content)

    def write_file(self, path: str, content: bytes) -> None:
        """Create or overwrite the file `path`, which is relative to the tree. No symbolic link is followed."""
        target = self._create_parents(path)
        original = None
        mode = 0o644
        if content.startswith(b"#!"):
            mode = 0o755
        if os.path.islink(target):
            os.unlink(target)
        elif os.path.isdir(target):
            shutil.rmtree(target)
        elif os.path.exists(target):
            mode = os.stat(target).st_mode
            with open(target, "rb") as original_file:
                original = original_file.read()
            os.unlink(target)
        self._original_contents.setdefault(path, original)
        with open(target, "wb") as file:
            file.write(content)
        os.chmod(target, mode)
        _remove_bytecode(target)

    def restore_file(self, path: str) -> None:
        """Undo every `write_file` of `path`."""
        original = self._original_contents[path]
        self.write_file(path, original or b"")
        if original is None:
            os.unlink(os.path.join(self.directory, path))

    def _create_parents(self, path: str) -> str:
        """Make every parent of `path` a real directory, and return the absolute path."""
        *parent_names, name = path.split("/")
        if {"", ".", ".."} & {*parent_names, name}:
            raise ValueError(f"path {path!r} is not a normalized relative path")
        parent = self.directory
        for parent_name in parent_names:
            parent = os.path.join(parent, parent_name)
            if os.path.islink(parent) or os.path.isfile(parent):
                os.unlink(parent)
            os.makedirs(parent, exist_ok=True)
        return os.path.join(parent, name)


def _remove_bytecode(source_path: str) -> None:
    """Python validates bytecode by size and whole seconds, so it misses a quick edit that keeps the size."""
    directory, name = os.path.split(source_path)
    if name.endswith(".py"):
        prefix = os.path.join(directory, "__pycache__", name.removesuffix(".py"))
        for bytecode_path in glob.glob(glob.escape(prefix) + ".*.pyc"):
            os.unlink(bytecode_path)
