"""Find the projects outside the worktree that dependencies lead to, as `npm link` and `pip install -e` make them."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
lazy from urllib.request import url2pathname

from verifguard.fault import Fault
from verifguard.util.files import read_optional
from verifguard.verify.snapshots.dependencies import Dependency
from verifguard.verify.snapshots.mirror import DirectoryScan, create_directory, scan_directory
from verifguard.verify.snapshots.relocation import is_within

PROJECT_FILES = ("package.json", "composer.json", "pyproject.toml", "setup.py", "setup.cfg")
# Importing a project needs none of these, nor any hidden directory, and its secrets must not stay in the cache.
EXCLUDED_PATHS = ("venv", "target", ".git", ".env", ".env.local", ".envrc", ".coverage")
MAX_PROJECT_GIB = 5


class LinkedProject(Dependency):
    @cached_property
    def hidden_directories(self) -> list[str]:
        return [path.name for path in Path(self.source).glob(".*/")]

    @cached_property
    def scan(self) -> DirectoryScan:
        scan = scan_directory(self.source, {*EXCLUDED_PATHS, *self.hidden_directories})
        if scan.byte_count > MAX_PROJECT_GIB * 2**30:
            raise Fault(
                f"the dependency {self.source} is linked or editable, and is too large to copy (over "
                f"{MAX_PROJECT_GIB} GiB). Install it as an ordinary package, then try again."
            )
        return scan


def find_linked_projects(dependencies: Sequence[Dependency], worktrees: Sequence[str]) -> list[LinkedProject]:
    """Return the projects that `dependencies` lead to, directly or through one another."""
    # pnpm's global virtual store has a directory for each package. Like any download cache, it is used in place.
    pnpm_stores = filter(None, (dependency.get_pnpm_store() for dependency in dependencies))
    known_directories = [*worktrees, *(dependency.source for dependency in dependencies), *pnpm_stores]
    projects = []
    pending = list(dependencies)
    while pending:
        dependency = pending.pop()
        for target in [*_list_link_targets(dependency), *_list_editable_roots(dependency)]:
            # Resolving a path is slow, and pnpm makes thousands of links that stay inside.
            if _is_within_any(target, known_directories):
                continue
            root = os.path.realpath(target)
            if "/.pnpm/" in root or not _is_project(root) or _is_within_any(root, known_directories):
                continue
            if not any(is_within(worktree, root) for worktree in worktrees):
                known_directories.append(root)
                projects.append(LinkedProject(root))
                pending.append(projects[-1])
    return projects


def link_surroundings(source: str, copy_directory: str, worktrees: Sequence[str]) -> list[str]:
    """Link what surrounds `source` into the parents of its copy, and return the links.

    A package of a monorepo finds its hoisted dependencies and shared configuration through its parent directories.
    """
    links = []
    source_path = Path(source)
    copy_parents = Path(copy_directory).parents
    for parent, copy_parent in reversed(list(zip(source_path.parents, copy_parents, strict=False))):
        create_directory(str(copy_parent))
        if not os.access(parent, os.R_OK) or any(Path(worktree).is_relative_to(parent) for worktree in worktrees):
            continue
        for entry in parent.iterdir():
            link = copy_parent / entry.name
            if entry.name != ".git" and not source_path.is_relative_to(entry) and not os.path.lexists(link):
                link.symlink_to(entry)
                links.append(str(link))
    return links


def _list_link_targets(dependency: Dependency) -> Iterator[str]:
    for path in dependency.scan.link_paths:
        link = os.path.join(dependency.source, path)
        # An installer may be running.
        with suppress(OSError):
            yield os.path.normpath(os.path.join(os.path.dirname(link), os.readlink(link)))


def _list_editable_roots(dependency: Dependency) -> Iterator[str]:
    if not dependency.is_python_environment:
        return
    for path in dependency.scan.signatures:
        if path.endswith(".dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                record = json.loads(Path(dependency.source, path).read_bytes())
                if record["dir_info"]["editable"]:
                    yield url2pathname(record["url"], require_scheme=True)
        elif path.endswith(".pth") and os.path.dirname(path).endswith("site-packages"):
            # `setup.py develop` and hand-written files have no direct_url.json.
            text = read_optional(os.path.join(dependency.source, path)) or ""
            for line in filter(os.path.isabs, text.splitlines()):
                yield line.removesuffix("/src")


def _is_project(directory: str) -> bool:
    return any(os.path.isfile(os.path.join(directory, name)) for name in PROJECT_FILES)


def _is_within_any(path: str, directories: Iterable[str]) -> bool:
    return any(is_within(path, directory) for directory in directories)
