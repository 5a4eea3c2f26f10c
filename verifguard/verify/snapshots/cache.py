"""The bounded, per-user cache that holds snapshots and the private copies of dependencies between runs."""

import fcntl
import hashlib
import itertools
import json
import os
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.util.files import write_atomically
from verifguard.verify.snapshots.mirror import remove_path

MAX_CACHE_BYTES = 10 * 2**30
MAX_ENTRY_COUNT = 64
MAX_IDLE_SECONDS = 30 * 24 * 3600
PERSISTENT_TEMP_DIRECTORY = "/var/tmp"
METADATA_FILE = "metadata.json"
# An entry's content has the first name while it is in use, and the second between runs.
ACTIVE_DIRECTORY = "active"
IDLE_DIRECTORY = "idle"


class EntryMetadata(NamedTuple):
    # The user's directory of which the entry holds a copy.
    origin: str = ""
    # The git directory of the repository that used the entry last.
    repository: str = ""
    byte_count: int = 0
    last_used: float = 0


class CacheEntry:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        # The same in every run, which keeps relocated scripts and compilers' caches valid.
        self.content_directory = os.path.join(directory, ACTIVE_DIRECTORY)
        # The user of the entry adds the size of what it stores.
        self.byte_count = 0

    def get_state_path(self, name: str) -> str:
        return os.path.join(self.directory, f"{_compute_digest(name)}.state")


def get_cache_root() -> str:
    """The default is not ~/.cache: tools such as Express treat every file below a dot directory as hidden."""
    xdg_cache_home = os.environ.get("XDG_CACHE_HOME", "")
    if os.path.isabs(xdg_cache_home):
        return os.path.join(os.path.realpath(xdg_cache_home), "verifguard", "snapshots")
    parent = PERSISTENT_TEMP_DIRECTORY
    if not os.access(parent, os.W_OK):
        parent = tempfile.gettempdir()
    return os.path.join(os.path.realpath(parent), f"verifguard-{os.getuid()}")


@contextmanager
def acquire_entry(origin: str, git: Git) -> Iterator[CacheEntry]:
    """Lock an entry for `origin`. A concurrent run gets another entry, so neither waits."""
    root = _create_cache_root()
    for slot in itertools.count():
        entry = CacheEntry(os.path.join(root, f"{_compute_digest(origin)}-{slot}"))
        os.makedirs(entry.directory, exist_ok=True)
        with _try_lock(entry.directory) as is_locked:
            if is_locked:
                with _activate(entry, EntryMetadata(origin, os.path.realpath(git.common_dir))):
                    yield entry
                return


def evict_entries() -> None:
    """Remove the entries that are abandoned or past the limits, least recently used first, and leftover snapshots."""
    entry_count = 0
    byte_count = 0
    entries = sorted(_list_entries().items(), key=lambda item: item[1].last_used, reverse=True)
    for directory, metadata in entries:
        is_abandoned = not os.path.exists(metadata.origin) or time.time() - metadata.last_used > MAX_IDLE_SECONDS
        is_over_limit = entry_count >= MAX_ENTRY_COUNT or byte_count + metadata.byte_count > MAX_CACHE_BYTES
        with _try_lock(directory) as is_locked:
            # An unlocked entry is active only if its process was killed.
            was_killed = os.path.exists(os.path.join(directory, ACTIVE_DIRECTORY))
            if is_locked and (is_abandoned or is_over_limit or was_killed):
                with suppress(OSError):
                    remove_path(directory)
                continue
        entry_count += 1
        byte_count += metadata.byte_count


def remove_repository_entries(git: Git) -> int:
    """Remove the cached snapshots and dependencies that the repository `git` used, and return their number."""
    removed_count = 0
    for directory, metadata in _list_entries().items():
        if metadata.repository != os.path.realpath(git.common_dir):
            continue
        with _try_lock(directory) as is_locked:
            if is_locked:
                remove_path(directory)
                removed_count += 1
    return removed_count


def _create_cache_root() -> str:
    root = get_cache_root()
    os.makedirs(root, mode=0o700, exist_ok=True)
    if not _is_private_directory(root):
        raise Fault(f"{root} is not a private directory of this user. Remove it, or set XDG_CACHE_HOME.")
    return root


def _is_private_directory(path: str) -> bool:
    status = os.lstat(path)
    return stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077


@contextmanager
def _activate(entry: CacheEntry, metadata: EntryMetadata) -> Iterator[None]:
    idle_directory = os.path.join(entry.directory, IDLE_DIRECTORY)
    # A killed run leaves its snapshot behind.
    remove_path(entry.content_directory)
    os.makedirs(idle_directory, exist_ok=True)
    _write_metadata(entry, metadata)
    os.rename(idle_directory, entry.content_directory)
    try:
        yield
    finally:
        # If this fails, the entry looks like that of a killed run, and is removed later.
        with suppress(OSError):
            _write_metadata(entry, metadata)
            os.rename(entry.content_directory, idle_directory)


@contextmanager
def _try_lock(directory: str) -> Iterator[bool]:
    """Yield whether `directory` could be locked. The kernel releases the lock if this process is killed."""
    try:
        descriptor = os.open(directory, os.O_RDONLY)
    except FileNotFoundError:
        yield False
        return
    try:
        is_locked = False
        with suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Another process may have evicted the directory since it was opened.
            is_locked = os.path.samestat(os.fstat(descriptor), os.stat(directory))
        yield is_locked
    finally:
        os.close(descriptor)


def _list_entries() -> dict[str, EntryMetadata]:
    root = get_cache_root()
    if not os.path.isdir(root) or not _is_private_directory(root):
        return {}
    return {entry.path: _read_metadata(entry.path) for entry in os.scandir(root)}


def _read_metadata(directory: str) -> EntryMetadata:
    try:
        with open(os.path.join(directory, METADATA_FILE), encoding="utf-8") as file:
            return EntryMetadata(**json.load(file))
    except OSError, ValueError, TypeError:
        return EntryMetadata()


def _write_metadata(entry: CacheEntry, metadata: EntryMetadata) -> None:
    record = metadata._replace(byte_count=entry.byte_count, last_used=time.time())._asdict()
    write_atomically(os.path.join(entry.directory, METADATA_FILE), json.dumps(record))


def _compute_digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
