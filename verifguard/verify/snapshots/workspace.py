"""Find what the tests need besides the tracked files: dependencies, generated files and environment variables."""

import glob
import os
import posixpath
import re
from contextlib import AbstractContextManager

from verifguard.change import Change
from verifguard.git import snapshot as git_snapshot
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.util import subprocesses
from verifguard.verify.snapshots import environment
from verifguard.verify.snapshots.builder import SnapshotBuilder
from verifguard.verify.snapshots.dependencies import (
    Dependency,
    find_active_environments,
    find_install_directories,
    has_active_conda_environment,
)
from verifguard.verify.snapshots.linked_projects import find_linked_projects
from verifguard.verify.snapshots.relocation import is_within
from verifguard.verify.snapshots.snapshot import Snapshot

# What Python build backends write into the source tree at install time.
GENERATED_PATH = re.compile(r"(?:^|/)(?:_{0,2}(?:scm_)?version_{0,2}\.pyi?|[^/]+\.egg-info)$")


class Workspace:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.git = change.git
        # This worktree, and the main one if this is a linked worktree.
        self.worktrees: list[str] = []
        # The next three are keyed by the path in the tree.
        self.dependencies: dict[str, Dependency] = {}
        self.generated_files: dict[str, str] = {}
        self.carried_files: dict[str, str] = {}
        self._add_worktree(self.git)
        # Worktrees that use the same dependencies share a cache entry.
        self.cache_origin = self.worktrees[0]
        main_git = git_snapshot.open_main_worktree(self.git)
        if main_git:
            if not self.dependencies:
                self.cache_origin = os.path.realpath(main_git.root)
            self._add_worktree(main_git)

        removed_variables = [change.manifest.evaluator.api_key_env, *environment.OUTPUT_VARIABLES]
        self.env = subprocesses.get_project_environment(removed_variables)
        if "node_modules" in self.dependencies:
            # pnpm has a store on each file system, and would download everything again for one on the cache's.
            pnpm_store = self.dependencies["node_modules"].get_pnpm_store()
            if pnpm_store:
                self.env.setdefault("pnpm_config_store_dir", pnpm_store)
        self.external_environments: list[Dependency] = []
        for path in find_active_environments(self.env, change.manifest.tests.command):
            if not any(is_within(path, dependency.source) for dependency in self.dependencies.values()):
                self.external_environments.append(Dependency(path))
        installed = [*self.dependencies.values(), *self.external_environments]
        self.linked_projects = find_linked_projects(installed, self.worktrees)

    def _add_worktree(self, git: Git) -> None:
        """Add what the worktree of `git` has, unless an earlier one has the same path."""
        root = os.path.realpath(git.root)
        self.worktrees.append(root)
        untracked_paths = git_snapshot.list_untracked_paths(git)
        self.dependencies = find_install_directories(root, untracked_paths) | self.dependencies
        for path in git_snapshot.filter_ignored_paths(git, list(filter(GENERATED_PATH.search, untracked_paths))):
            self.generated_files.setdefault(path, os.path.join(root, path))
        for pattern in self.change.manifest.tests.carry:
            for match in glob.glob(pattern, root_dir=root, include_hidden=True):
                path = posixpath.normpath(match)
                if not any(is_within(path, dependency_path) for dependency_path in self.dependencies):
                    self.carried_files.setdefault(path, os.path.realpath(os.path.join(root, path)))

    def get_environment(self, command: str) -> dict[str, str]:
        """Return the user's environment for `command`, with the project's virtualenv if no other is active."""
        if "VIRTUAL_ENV" in self.env or has_active_conda_environment(self.env):
            return self.env
        virtualenvs = [path for path, dependency in self.dependencies.items() if dependency.is_python_environment]
        path = environment.find_default_virtualenv(command, virtualenvs)
        if path is None:
            return self.env
        return environment.activate_virtualenv(self.env, self.dependencies[path].source)

    def open_snapshot(
        self, tree: Tree, command: str = "", *, private: bool = False
    ) -> AbstractContextManager[Snapshot]:
        """Return a snapshot of `tree` in which to run `command`. A `private` one leaves nothing in the cache."""
        return SnapshotBuilder(self, tree, private=private).open(command)
