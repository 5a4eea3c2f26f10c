"""Keep a cached directory equal to its source, by rewriting only what differs."""

import marshal
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

# The signature and the version of every directory.
DIRECTORY = 0
BYTECODE_DIRECTORY = "__pycache__"


class DirectoryScan(NamedTuple):
    # By relative path, a number that changes whenever the file does.
    signatures: dict[str, int]
    byte_count: int
    link_paths: list[str]


def scan_directory(root: str, excluded_paths: Collection[str] = (), *, is_copy: bool = False) -> DirectoryScan:
    """Stat everything below `root`, following no symbolic link. This is the hot loop for large dependencies.

    With `is_copy`, the owner's access to each directory is restored, and signatures cover the change time.
    """
    signatures = {}
    byte_count = 0
    link_paths = []
    pending_prefixes = [""]
    while pending_prefixes:
        prefix = pending_prefixes.pop()
        try:
            descriptor = os.open(f"{root}/{prefix}", os.O_RDONLY | os.O_DIRECTORY)
        except OSError:
            continue
        try:
            for name in os.listdir(descriptor):
                path = prefix + name
                if path in excluded_paths:
                    continue
                try:
                    # Relative to the descriptor, the kernel does not resolve the whole path again.
                    status = os.lstat(name, dir_fd=descriptor)
                except OSError:
                    continue
                signature = signatures[path] = get_signature(status, is_copy)
                byte_count += status.st_size
                if signature == DIRECTORY:
                    pending_prefixes.append(path + "/")
                    if is_copy and status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                        os.chmod(name, 0o755, dir_fd=descriptor)
                elif stat.S_ISLNK(status.st_mode):
                    link_paths.append(path)
        finally:
            os.close(descriptor)
    return DirectoryScan(signatures, byte_count, link_paths)


def get_signature(status: os.stat_result, is_copy: bool = False) -> int:
    """No program can set the change time, so it reveals every edit to a copy.

    It is left out for the user's files: uv and pnpm change it whenever they hard-link one into another project.
    """
    if stat.S_ISDIR(status.st_mode):
        return DIRECTORY
    change_time = 0
    if is_copy:
        change_time = status.st_ctime_ns
    return hash((status.st_mode, status.st_size, status.st_mtime_ns, status.st_ino, change_time))


def remove_path(path: str) -> None:
    """Remove a file, a symbolic link or a directory, even one that a test made read-only."""
    if os.path.islink(path) or not os.path.isdir(path):
        with suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        os.chmod(path, stat.S_IRWXU)
        for entry in list(os.scandir(path)):
            remove_path(entry.path)
        os.rmdir(path)


def is_bytecode(path: str) -> bool:
    return BYTECODE_DIRECTORY in path


class MirrorState(NamedTuple):
    # By path, the version of the source that was written, and the signature of the copy just after.
    versions: dict[str, int]
    signatures: dict[str, int]
    # The paths whose content also depends on `context`.
    context: str
    contextual_paths: set[str]


class Mirror:
    """A directory that commands may modify. Every modification is undone before it is used again.

    With `keep_bytecode`, the `__pycache__` files of unchanged modules stay, since compiling them is much of a short
    suite's time.
    """

    def __init__(self, directory: str, state_path: str, excluded_paths: Collection[str] = ()) -> None:
        self.directory = directory
        self.state_path = state_path
        self.excluded_paths = excluded_paths
        # The size that the last scan found.
        self.byte_count = 0
        try:
            with open(state_path, "rb") as file:
                self.state = MirrorState(*marshal.loads(file.read()))
        except OSError, EOFError, ValueError, TypeError:
            self.state = MirrorState({}, {}, "", set())

    def update(
        self, versions: Mapping[str, int], write_file: Callable[[str, str], bool], context: str, *, keep_bytecode: bool
    ) -> None:
        """Make the directory hold exactly the paths in `versions`, where a file's number identifies its content.

        `write_file(path, target)` creates one file, and returns whether its content depends on `context`.
        """
        state = self.state
        outdated_paths = set()
        if versions != state.versions:
            outdated_paths = {path for path, version in state.versions.items() if versions.get(path) != version}
        if context != state.context:
            outdated_paths |= state.contextual_paths
        intact_paths = self.remove_modified(outdated_paths, keep_bytecode=keep_bytecode)
        missing_paths = versions.keys() - intact_paths
        if not (missing_paths or outdated_paths):
            return

        signatures = {path: state.signatures[path] for path in intact_paths}
        contextual_paths = state.contextual_paths & intact_paths
        # A directory sorts before its content.
        for path in sorted(missing_paths):
            target = os.path.join(self.directory, path)
            if versions[path] == DIRECTORY:
                create_directory(target)
                signatures[path] = DIRECTORY
                continue
            # On a case-insensitive file system, another spelling of `path` may exist.
            with suppress(FileNotFoundError):
                os.unlink(target)
            if write_file(path, target):
                contextual_paths.add(path)
            with suppress(FileNotFoundError):
                signatures[path] = get_signature(os.lstat(target), is_copy=True)
        self.state = MirrorState(dict(versions), signatures, context, contextual_paths)
        with open(self.state_path, "wb") as file:
            marshal.dump(tuple(self.state), file)

    def remove_modified(self, outdated_paths: Collection[str] = (), *, keep_bytecode: bool) -> set[str]:
        """Remove `outdated_paths` and all that differs from the last update. Return the paths that are intact."""
        create_directory(self.directory)
        # The scan restores the owner's access only below the root.
        os.chmod(self.directory, 0o755)
        expected = self.state.signatures
        actual, self.byte_count, _ = scan_directory(self.directory, self.excluded_paths, is_copy=True)
        if actual == expected and not outdated_paths:
            return set(actual)
        intact_paths = {path for path, signature in actual.items() if expected.get(path) == signature}
        intact_paths.difference_update(outdated_paths)
        removed_paths = actual.keys() - intact_paths
        if keep_bytecode:
            removed_paths -= _find_valid_bytecode(removed_paths - expected.keys(), actual, intact_paths)
        # In reverse order, a directory follows its content.
        for path in sorted(removed_paths, reverse=True):
            remove_path(os.path.join(self.directory, path))
        return intact_paths


def _find_valid_bytecode(paths: Iterable[str], signatures: Mapping[str, int], intact_paths: set[str]) -> set[str]:
    """Return those `paths` that hold the bytecode of a module in `intact_paths`, with their directories."""
    valid_paths: set[str] = set()
    for path in paths:
        directory, _, name = path.rpartition("/")
        if signatures.get(directory) == DIRECTORY and os.path.basename(directory) == BYTECODE_DIRECTORY:
            source_path = directory.removesuffix(BYTECODE_DIRECTORY) + name.partition(".")[0] + ".py"
            if source_path in intact_paths and name.endswith(".pyc"):
                valid_paths.update((path, directory))
    return valid_paths


def create_directory(path: str) -> None:
    """Create the directory `path`. A symbolic link in its place is removed, so that nothing is written through it."""
    if os.path.islink(path) or os.path.isfile(path):
        os.unlink(path)
    os.makedirs(path, exist_ok=True)
