"""Build a snapshot in the cache: the checkout, the private copies of the dependencies, and the environment."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

from verifguard.git import snapshot as git_snapshot
from verifguard.git.tree import Tree
from verifguard.verify.snapshots import cache, checkout, environment
from verifguard.verify.snapshots.dependencies import Dependency
from verifguard.verify.snapshots.foreign_imports import list_changed_modules
from verifguard.verify.snapshots.linked_projects import link_surroundings
from verifguard.verify.snapshots.mirror import Mirror, remove_path, scan_directory
from verifguard.verify.snapshots.relocation import Relocator, is_within
from verifguard.verify.snapshots.snapshot import Snapshot

if TYPE_CHECKING:
    from verifguard.verify.snapshots.workspace import Workspace


class DependencyCopy(NamedTuple):
    dependency: Dependency
    entry: cache.CacheEntry
    directory: str


class SnapshotBuilder:
    def __init__(self, workspace: Workspace, tree: Tree, *, private: bool) -> None:
        self.workspace = workspace
        self.tree = tree
        self.listing = git_snapshot.list_tree(tree)
        self.is_private = private
        # On a server, the previous run may have been someone else's code.
        self.keep_bytecode = workspace.change.policy.local_approvals
        self.dependency_paths = list(filter(self.listing.is_vacant, workspace.dependencies))
        self.cleanups = ExitStack()

    @contextmanager
    def open(self, command: str) -> Iterator[Snapshot]:
        workspace = self.workspace
        with self.cleanups:
            entry = self.cleanups.enter_context(cache.acquire_entry(workspace.cache_origin, workspace.git))
            directory = os.path.join(entry.content_directory, git_snapshot.get_checkout_name(workspace.cache_origin))
            copies = self._allocate_copies(entry, directory)
            cache.evict_entries()
            relocator = self._create_relocator(directory, copies)
            self._check_out(entry, directory)
            for copy in copies:
                self._update_copy(copy, relocator)
            self._copy_untracked_files(directory, relocator)
            scratch_directory = os.path.join(entry.content_directory, ".scratch")
            os.makedirs(scratch_directory, exist_ok=True)
            self.cleanups.callback(remove_path, scratch_directory)

            copy_directories = [copy.directory for copy in copies]
            env = environment.relocate_environment(workspace.get_environment(command), relocator, copy_directories)
            source_roots = checkout.find_python_source_roots(self.listing)
            yield Snapshot(
                directory,
                scratch_directory,
                env | {"PWD": directory},
                tracked_files=self.listing.files,
                relocator=relocator,
                worktrees=workspace.worktrees,
                source_roots=[os.path.normpath(os.path.join(directory, root)) for root in source_roots],
                virtualenvs=[copy.directory for copy in copies if copy.dependency.is_python_environment],
                changed_modules=workspace.change.get_analysis(list_changed_modules),
            )

    def _allocate_copies(self, entry: cache.CacheEntry, directory: str) -> list[DependencyCopy]:
        """A dependency in the worktree gets the same path in the snapshot, which keeps its relative links valid."""
        copies = []
        for path in self.dependency_paths:
            copies.append(DependencyCopy(self.workspace.dependencies[path], entry, os.path.join(directory, path)))
        # An environment outside the worktree may serve many repositories, so it has an entry of its own.
        for dependency in self.workspace.external_environments:
            own_entry = self.cleanups.enter_context(cache.acquire_entry(dependency.source, self.workspace.git))
            copy_directory = os.path.join(own_entry.content_directory, os.path.basename(dependency.source))
            copies.append(DependencyCopy(dependency, own_entry, copy_directory))
        for project in self.workspace.linked_projects:
            # The trailing component separates this entry from that of the project's own snapshots.
            origin = os.path.join(project.source, os.curdir)
            own_entry = self.cleanups.enter_context(cache.acquire_entry(origin, self.workspace.git))
            copy_directory = own_entry.content_directory + project.source
            for link in link_surroundings(project.source, copy_directory, self.workspace.worktrees):
                self.cleanups.callback(remove_path, link)
            copies.append(DependencyCopy(project, own_entry, copy_directory))
        return copies

    def _create_relocator(self, directory: str, copies: list[DependencyCopy]) -> Relocator:
        destinations = dict.fromkeys(self.workspace.worktrees, directory)
        for copy in copies:
            source = copy.dependency.source
            if source in self.workspace.worktrees:
                # `python -m venv .` makes the worktree itself a virtualenv.
                destinations |= {f"{source}/{name}": f"{copy.directory}/{name}" for name in ("bin", "lib")}
            else:
                destinations[source] = copy.directory
            # An interpreter that is installed below the worktree stays where it is.
            base_prefix = copy.dependency.get_base_prefix()
            if any(is_within(base_prefix, worktree) for worktree in self.workspace.worktrees):
                destinations.setdefault(base_prefix, base_prefix)
        # A linked project's hidden directories are not copied, so a tool in one is used in place.
        for project in self.workspace.linked_projects:
            for name in project.hidden_directories:
                path = os.path.join(project.source, name)
                destinations.setdefault(path, path)
        # The cache may itself be below a worktree, as it is when the home directory is a repository.
        cache_root = cache.get_cache_root()
        return Relocator(destinations | {cache_root: cache_root})

    def _check_out(self, entry: cache.CacheEntry, directory: str) -> None:
        build_paths = checkout.find_build_directories(self.listing)
        mirror = Mirror(directory, entry.get_state_path(directory), {*self.dependency_paths, *build_paths})
        checkout.update_checkout(mirror, self.listing, self.workspace.worktrees[0], keep_bytecode=self.keep_bytecode)
        # Carried files may be secret, so the checkout is cleaned when it is closed and not only at its next use.
        self.cleanups.callback(self._clean_mirror, mirror, entry)
        for index, path in enumerate(build_paths):
            build_directory = os.path.join(directory, path)
            self.cleanups.callback(_add_size, entry, build_directory)
            if self.is_private:
                backup = os.path.join(entry.content_directory, f".build-{index}")
                self.cleanups.enter_context(_set_aside(build_directory, backup))
        git_snapshot.init_repository(self.tree, directory)

    def _update_copy(self, copy: DependencyCopy, relocator: Relocator) -> None:
        mirror = Mirror(copy.directory, copy.entry.get_state_path(copy.directory))
        copy.dependency.update_copy(mirror, relocator, keep_bytecode=self.keep_bytecode)
        if self.is_private:
            self.cleanups.callback(self._clean_mirror, mirror, copy.entry)
        else:
            copy.entry.byte_count += copy.dependency.scan.byte_count

    def _clean_mirror(self, mirror: Mirror, entry: cache.CacheEntry) -> None:
        # What cannot be removed now is removed, or reported, at the next use.
        with suppress(OSError):
            mirror.remove_modified(keep_bytecode=not self.is_private)
        entry.byte_count += mirror.byte_count

    def _copy_untracked_files(self, directory: str, relocator: Relocator) -> None:
        sources = {
            path: source for path, source in self.workspace.generated_files.items() if self.listing.is_vacant(path)
        }
        for path, source in (sources | self.workspace.carried_files).items():
            checkout.copy_untracked(source, os.path.join(directory, path), relocator)


def _add_size(entry: cache.CacheEntry, directory: str) -> None:
    entry.byte_count += scan_directory(directory).byte_count


@contextmanager
def _set_aside(directory: str, backup: str) -> Iterator[None]:
    """Move `directory` to `backup`, and afterwards restore it in place of whatever was created there."""
    os.makedirs(directory, exist_ok=True)
    os.rename(directory, backup)
    try:
        yield
    finally:
        remove_path(directory)
        os.renames(backup, directory)
