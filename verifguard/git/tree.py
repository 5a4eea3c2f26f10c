"""A tree of files: a stored git tree, with an overlay of changed paths."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
lazy import tempfile

from verifguard.fault import Fault
from verifguard.git.objects import SUBMODULE, Diff, Git, ObjectTooLargeError, TreeEntry, make_literal_pathspecs

MAX_FILE_BYTES = 16 * 2**20
DIRECTORY_MODE = b"40000"


class FileTooLargeError(Fault):
    def __init__(self, path: str, size: int) -> None:
        super().__init__(
            f"{path} is {size / 2**20:.0f} MiB, past the limit of {MAX_FILE_BYTES // 2**20} MiB for a file that "
            "verifguard must read. Split it, or have a person waive the verdict with `verifguard approve`."
        )


def decode_text(content: bytes) -> str:
    """Decode file content, and remove a BOM and CRLF line endings."""
    return content.decode("utf-8", "backslashreplace").removeprefix("\ufeff").replace("\r\n", "\n")


def read_entry(git: Git, path: str, entry: TreeEntry) -> bytes:
    if entry.mode == SUBMODULE:
        return b""
    try:
        return git.read_object(entry.oid, MAX_FILE_BYTES)
    except ObjectTooLargeError as error:
        raise FileTooLargeError(path, error.size) from None


@contextmanager
def use_temporary_index() -> Iterator[dict[str, str]]:
    """Yield the environment that makes git use an empty index in place of the user's."""
    with tempfile.TemporaryDirectory(prefix="verifguard-") as directory:
        yield {"GIT_INDEX_FILE": os.path.join(directory, "index")}


class Tree:
    """`revision` is a commit or tree id. In `overlay`, None deletes the path."""

    def __init__(self, git: Git, revision: str, overlay: Mapping[str, TreeEntry | None] | None = None) -> None:
        self.git = git
        self.revision = revision
        self.overlay = dict(overlay or {})
        self._directories: dict[str, dict[bytes, tuple[bytes, bytes]]] = {}

    def with_entries(self, entries: Mapping[str, TreeEntry | None]) -> Tree:
        tree = Tree(self.git, self.revision, {**self.overlay, **entries})
        tree._directories = self._directories
        return tree

    def get_entry(self, path: str) -> TreeEntry | None:
        """Return the entry of a file or symlink, or None if `path` is neither."""
        if path in self.overlay:
            return self.overlay[path]
        mode, oid = self._get_stored_entry(path)
        if mode in (b"", DIRECTORY_MODE, SUBMODULE.encode()):
            return None
        return TreeEntry(mode.decode(), oid.hex())

    def _get_stored_entry(self, path: str) -> tuple[bytes, bytes]:
        """Return the raw mode and id of `path`, both empty if it does not exist."""
        directory, _, name = path.rpartition("/")
        # Most lookups are for absent paths, which a cached directory answers without a request to git.
        if directory not in self._directories:
            self._directories[directory] = self._read_directory(directory)
        return self._directories[directory].get(os.fsencode(name), (b"", b""))

    def _read_directory(self, directory: str) -> dict[bytes, tuple[bytes, bytes]]:
        tree_id = self._stored_oid
        if directory:
            mode, oid = self._get_stored_entry(directory)
            if mode != DIRECTORY_MODE:
                return {}
            tree_id = oid.hex()
        rows = re.findall(rb"(?s)0*(\d+) ([^\0]*)\0(.{%d})" % (len(tree_id) // 2), self.git.read_object(tree_id))
        return {name: (mode, oid) for mode, name, oid in rows}

    def has_file(self, path: str) -> bool:
        return self.get_entry(path) is not None

    def read_bytes(self, path: str) -> bytes | None:
        """Return a file's content, or None if there is no such file."""
        entry = self.get_entry(path)
        if entry is None:
            return None
        return read_entry(self.git, path, entry)

    def read_text(self, path: str) -> str:
        """Return a file's text with no BOM or CRLF, or an empty string if there is no such file."""
        return decode_text(self.read_bytes(path) or b"")

    def list_entries(self, directory: str = "") -> dict[str, TreeEntry]:
        """Return every file below `directory`. This walks the subtree, so call it only when the diff requires it."""
        prefix = ""
        pathspecs = []
        if directory:
            prefix = directory + "/"
            pathspecs = make_literal_pathspecs([prefix])

        entries: dict[str, TreeEntry | None] = {}
        for row in self.git.run_fields("ls-tree", "-r", "-z", "--full-tree", self.revision, "--", *pathspecs):
            header, path = row.split("\t", 1)
            mode, _, oid = header.split()
            entries[path] = TreeEntry(mode, oid)
        entries.update(self.overlay)
        return {path: entry for path, entry in entries.items() if entry and path.startswith(prefix)}

    def grep(self, words: Iterable[str], pathspecs: Iterable[str] = ()) -> list[str]:
        """Return the stored files that contain any of `words`, excluding the paths in the overlay."""
        patterns = os.fsencode("\n".join(word for word in words if word and "\n" not in word))
        if not patterns:
            return []
        options = ("-lzaF", "--no-color", "--no-recurse-submodules", "-f", "-")
        rows = self.git.run_fields("grep", *options, self.revision, "--", *pathspecs, stdin=patterns, ok=(0, 1))
        paths = [row.partition(":")[2] for row in rows]
        return [path for path in paths if path not in self.overlay]

    @cached_property
    def _stored_oid(self) -> str:
        info = self.git.get_object_info(self.revision + "^{tree}")
        if info is None:
            raise Fault(f"the tree of {self.revision} is missing from this clone. Fetch it, or run `git fsck`.")
        return info.oid

    @cached_property
    def oid(self) -> str:
        """The id of this tree. With an overlay, the tree is written to the object store."""
        if not self.overlay:
            return self._stored_oid
        deleted = TreeEntry("0", "0" * len(self._stored_oid))
        # Deletions sort first, so that a file can replace a directory.
        rows = sorted((entry or deleted, path) for path, entry in self.overlay.items())
        index_info = "".join(f"{entry.mode} {entry.oid}\t{path}\0" for entry, path in rows)
        with use_temporary_index() as env:
            self.git.run("read-tree", "--no-sparse-checkout", self.revision, env=env)
            self.git.run("update-index", "-z", "--index-info", stdin=os.fsencode(index_info), env=env)
            return self.git.run_text("write-tree", env=env)

    def diff(self, other: Tree) -> Diff:
        return self.git.diff_trees(self.oid, other.oid)
