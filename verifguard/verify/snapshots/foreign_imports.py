"""Detect a run that imported the project's code from somewhere other than the snapshot."""

import filecmp
import os
import posixpath
from collections.abc import Iterable

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.project.paths import PathKind, classify_path
from verifguard.verify.snapshots.snapshot import Snapshot


def list_changed_modules(change: Change) -> dict[str, str]:
    """Map the path that each changed module of a Python package has below site-packages to its path in the tree."""
    modules = {}
    for path in change.original.files:
        if not path.endswith(".py") or classify_path(path, change.manifest.tests.paths) is not PathKind.PRODUCTION:
            continue
        import_root = posixpath.dirname(path)
        while import_root and change.head.has_file(f"{import_root}/__init__.py"):
            import_root = posixpath.dirname(import_root)
        if import_root != posixpath.dirname(path):
            modules[posixpath.relpath(path, import_root or ".")] = path
    return modules


def require_snapshot_imports(snapshot: Snapshot, imported_paths: Iterable[str]) -> None:
    """Raise a Fault if one of `imported_paths`, in a worktree or in site-packages, differs from the tree's file."""
    for imported_path in imported_paths:
        installed_path = imported_path.rpartition("site-packages/")[2]
        if installed_path in snapshot.changed_modules:
            expected_path = os.path.join(snapshot.directory, snapshot.changed_modules[installed_path])
            fix = "Install the project in editable mode, or put its source directory on PYTHONPATH"
        else:
            expected_path = snapshot.relocator.relocate_path(imported_path)
            fix = "Replace the absolute path that leads to it with a relative one"
        # A file that the tree does not have is an ignored one, such as a locally installed tool.
        if not (os.path.isfile(expected_path) and os.path.isfile(imported_path)):
            continue
        if not filecmp.cmp(imported_path, expected_path, shallow=False):
            tree_path = os.path.relpath(expected_path, snapshot.directory)
            raise Fault(
                f"the tests imported {imported_path}, which differs from {tree_path} in the tree being verified. "
                f"{fix}, then try again."
            )
