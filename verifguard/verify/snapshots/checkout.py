"""Update a cached checkout to a tree, and add the ignored files that the tests need."""

import filecmp
import fnmatch
import os
import posixpath
import re
import time
from collections.abc import Collection

from verifguard import languages
from verifguard.git.snapshot import TreeListing, write_tree_file
from verifguard.project.paths import is_subproject_directory
from verifguard.verify.snapshots.dependencies import copy_file
from verifguard.verify.snapshots.mirror import DIRECTORY, Mirror
from verifguard.verify.snapshots.relocation import Relocator

LOCK_FILE_PATTERNS = ("*.lock", "*-lock.*", "pnpm-workspace.yaml")


def update_checkout(mirror: Mirror, listing: TreeListing, worktree: str, *, keep_bytecode: bool) -> None:
    """As with `git checkout`, an unchanged file keeps its modification time, so incremental builds work."""
    versions = dict.fromkeys(listing.directories, DIRECTORY)
    for path, file in listing.files.items():
        versions[path] = int(file.entry.mode + file.entry.oid, 16)
    patterns = list(LOCK_FILE_PATTERNS)
    for language in languages.LANGUAGES:
        patterns += language.DEPENDENCY_FILES
    dependency_file = re.compile("|".join(map(fnmatch.translate, patterns)))

    def write_file(path: str, target: str) -> bool:
        is_complete = write_tree_file(listing.files[path], target)
        if dependency_file.match(posixpath.basename(path)):
            _copy_timestamp(os.path.join(worktree, path), target)
        return not is_complete

    # The context differs each time, so that a Git LFS object is picked up once it has been fetched.
    mirror.update(versions, write_file, str(time.time_ns()), keep_bytecode=keep_bytecode)


def _copy_timestamp(source: str, target: str) -> None:
    """A dependency file that looks newer than the installed packages would make `make` and pnpm reinstall them."""
    if not os.path.islink(target) and os.path.isfile(source) and filecmp.cmp(source, target, shallow=False):
        status = os.stat(source)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def copy_untracked(source: str, target: str, relocator: Relocator) -> None:
    """Copy the file or directory `source`, and overwrite nothing that exists at or below `target`."""
    parent = os.path.dirname(target)
    if os.path.realpath(parent) != parent or os.path.islink(target) or os.path.isfile(target):
        return
    os.makedirs(parent, exist_ok=True)
    if os.path.isdir(source) and not os.path.islink(source):
        os.makedirs(target, exist_ok=True)
        for name in os.listdir(source):
            copy_untracked(os.path.join(source, name), os.path.join(target, name), relocator)
    elif os.path.lexists(source) and not os.path.lexists(target):
        copy_file(source, target, relocator)


def find_build_directories(listing: TreeListing) -> list[str]:
    """Return cargo's output directories. They are kept between runs, or every dependency would be rebuilt."""
    crates = _find_directories_with(listing, ["Cargo.toml"])
    if "" in crates:
        crates = [""]
    return list(filter(listing.is_vacant, (posixpath.join(crate, "target") for crate in crates)))


def find_python_source_roots(listing: TreeListing) -> list[str]:
    """Return the directory that holds the packages of each Python project in the tree."""
    roots = []
    for project in _find_directories_with(listing, ["pyproject.toml", "setup.py", "setup.cfg"]):
        if project and not is_subproject_directory(project):
            continue
        src_directory = posixpath.join(project, "src")
        if src_directory in listing.directories:
            roots.append(src_directory)
        else:
            roots.append(project)
    return roots


def _find_directories_with(listing: TreeListing, file_names: Collection[str]) -> list[str]:
    return sorted({posixpath.dirname(path) for path in listing.files if posixpath.basename(path) in file_names})
