"""Runs at the start of every Python process: redirects imports to the snapshot, and hooks the test runners."""

from __future__ import annotations

import atexit
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    ProbeLoader = Callable[[str], dict[str, Any]]

# The probe to install once each module has been imported.
PROBE_FILES = {
    "_pytest.config": "python_pytest.py",
    "unittest": "python_unittest.py",
    "tox": "python_tox.py",
    "pip": "python_pip.py",
}
PACKAGE_DIRECTORY_NAMES = {"site-packages", "dist-packages"}


class SnapshotFinder:
    """Delegates to the other finders, and redirects a module that they locate in a worktree to the snapshot."""

    def __init__(self, load_probe: ProbeLoader, settings: dict[str, Any]) -> None:
        self.load_probe = load_probe
        self.settings = settings
        self.probes_directory: str = settings["probes_directory"]
        self.snapshot_directory: str = settings["snapshot_directory"]
        self.worktrees: list[str] = settings["worktrees"]
        self.pending_names: set[str] = set()

    def redirect_path(self, path: str) -> str:
        """Return the snapshot's counterpart of a source path in a worktree, and any other path unchanged."""
        real_path = os.path.realpath(path) + os.sep
        if PACKAGE_DIRECTORY_NAMES.intersection(real_path.split(os.sep)):
            return path
        for worktree in self.worktrees:
            if real_path.startswith(worktree + os.sep) and not self.is_installed_in(worktree, real_path):
                return os.path.normpath(self.snapshot_directory + real_path[len(worktree) :])
        return path

    def is_installed_in(self, worktree: str, real_path: str) -> bool:
        """Tell whether `real_path` belongs to an interpreter or a snapshot that is itself below `worktree`."""
        for directory in (self.snapshot_directory, sys.prefix, sys.base_prefix):
            real_directory = os.path.realpath(directory)
            if real_directory.startswith(worktree + os.sep) and real_path.startswith(real_directory + os.sep):
                return True
        return False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        # A submodule is found through its package, which has already been redirected.
        if name in self.pending_names or (path and name not in PROBE_FILES):
            return None
        spec = self.find_original_spec(name, path, target)
        if spec is None or not spec.has_location:
            return spec
        origin = self.redirect_path(spec.origin)
        if origin != spec.origin:
            if not os.path.exists(origin):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return spec_from_file_location(name, origin)
        if name in PROBE_FILES:
            self.install_probe_after_import(spec.loader)
        return spec

    def find_original_spec(self, name: str, path: Any, target: Any) -> Any:
        self.pending_names.add(name)
        try:
            for finder in sys.meta_path:
                spec = hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
                if spec:
                    return spec
            return None
        finally:
            self.pending_names.discard(name)

    def install_probe_after_import(self, loader: Any) -> None:
        original_exec_module = loader.exec_module

        def exec_module(module: Any) -> None:
            original_exec_module(module)
            if module.__name__ in PROBE_FILES:
                probe = self.load_probe(os.path.join(self.probes_directory, PROBE_FILES[module.__name__]))
                channel_module = self.load_probe(os.path.join(self.probes_directory, "channel.py"))
                probe["install"](module, {**self.settings, "channel_module": channel_module})

        loader.exec_module = exec_module


def insert_before_packages(directories: list[str]) -> None:
    """Put `directories` after the standard library, and before everything that is installed."""
    for index, entry in enumerate(sys.path):
        if os.path.basename(entry) in PACKAGE_DIRECTORY_NAMES:
            sys.path[index:index] = directories
            return
    sys.path.extend(directories)


def add_private_user_site(user_base: str) -> None:
    """Make what python_pip.py installed into `user_base` importable."""
    if sys.prefix != sys.base_prefix or not os.path.isdir(user_base):
        return
    import glob
    import site

    for directory in glob.glob(glob.escape(user_base) + "/lib/python*/site-packages"):
        insert_before_packages([directory])
        site.addsitedir(directory)


def report_foreign_imports(finder: SnapshotFinder, settings: dict[str, Any]) -> None:
    """Append the modules that came from a worktree, or from an installed copy of a changed file, to a file."""
    worktree_prefixes = tuple(worktree + os.sep for worktree in finder.worktrees)
    installed_suffixes = tuple(f"/site-packages/{path}" for path in settings["changed_modules"])
    lines = []
    for module in list(sys.modules.values()):
        try:
            # Ordinary attribute access would make a lazy module load itself.
            path = object.__getattribute__(module, "__dict__")["__file__"] or ""
        except (AttributeError, KeyError):
            continue
        is_in_worktree = path.startswith(worktree_prefixes) and finder.redirect_path(path) != path
        if is_in_worktree or path.endswith(installed_suffixes):
            lines.append(os.fsencode(path + "\n"))
    if lines:
        with open(settings["imports_file"], "ab") as file:
            file.write(b"".join(lines))


def install(load_probe: ProbeLoader, settings: dict[str, Any]) -> None:
    finder = SnapshotFinder(load_probe, settings)
    sys.path[:] = [finder.redirect_path(entry) for entry in sys.path if entry != settings["site_directory"]]
    add_private_user_site(settings["user_base"])
    insert_before_packages(settings["source_roots"])
    sys.meta_path.insert(0, finder)
    atexit.register(report_foreign_imports, finder, settings)
    shim_entry = settings["shim_directory"] + os.pathsep
    if "VERIFGUARD_PLAN" in os.environ and shim_entry not in os.environ.get("PATH", shim_entry):
        os.environ["PATH"] = shim_entry + os.environ["PATH"]
    for path in settings["startup_files"]:
        load_probe(path)
    # The generated sitecustomize shadows the environment's own.
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))
