"""Runs at the start of each Python process of a test run, and records what the changed production code does."""

from __future__ import annotations

import atexit
import json
import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SETTINGS_VARIABLE = "VERIFGUARD_OBSERVE"
ROOT_VARIABLE = "VERIFGUARD_OBSERVE_ROOT"
# The modules that tests rely on for time and for their verdicts.
CHECKER_MODULES = ("time", "datetime", "builtins", "math", "unittest", "pytest")
# These read source files to import them or to format a traceback.
SOURCE_READERS = ("importlib._bootstrap", "importlib._bootstrap_external", "linecache")


class Observer:
    def __init__(self, settings: dict[str, Any], root: str) -> None:
        self.root = os.path.realpath(root) + os.sep
        self.log_path: str = settings["log_path"]
        self.production_paths = set(settings["production_paths"])
        self.test_paths = set(settings["test_paths"])
        self.test_file_names = {os.path.basename(path) for path in self.test_paths}
        self.new_modules: dict[str, str] = settings["new_modules"]

    def get_relative_path(self, path: str) -> str:
        """Return `path` relative to the snapshot, or an empty string if it is outside."""
        real_path = os.path.realpath(path)
        if real_path.startswith(self.root):
            return real_path[len(self.root) :]
        return ""

    def record(self, kind: str, subject: str, path: str, line: int) -> None:
        with open(self.log_path, "a", encoding="utf-8") as log:
            log.write(json.dumps([kind, subject, path, line]) + "\n")

    def record_open(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record a read of a test file, with the nearest caller that is test code or changed production code."""
        if event != "open" or not isinstance(arguments[0], (str, os.PathLike)):
            return
        opened_path = os.fsdecode(arguments[0])
        if os.path.basename(opened_path) not in self.test_file_names or arguments[2] & os.O_WRONLY:
            return
        frame: Any = sys._getframe(1)
        while frame is not None and frame.f_globals.get("__name__") not in SOURCE_READERS:
            caller_path = self.get_relative_path(frame.f_code.co_filename)
            if caller_path in self.production_paths or caller_path in self.test_paths:
                self.record("read", self.get_relative_path(opened_path), caller_path, frame.f_lineno)
                return
            frame = frame.f_back

    def record_shadowed_modules(self) -> None:
        library_directories = [os.path.dirname(os.__file__)]
        library_directories += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
        for name, path in self.new_modules.items():
            loaded_path = getattr(sys.modules.get(name), "__file__", None)
            if loaded_path and self.get_relative_path(loaded_path) == path:
                self.record("import", name, path, 1)
                if PathFinder.find_spec(name, library_directories):
                    self.record("shadow", name, path, 1)

    def record_rebound_names(self) -> None:
        for module_name, module in list(sys.modules.items()):
            namespace = getattr(module, "__dict__", {})
            module_path = namespace.get("__file__")
            if module_name in CHECKER_MODULES:
                self.record_production_functions(module_name, namespace, list(namespace))
            elif isinstance(module_path, str) and self.get_relative_path(module_path) in self.test_paths:
                # A test module imports production functions, so only the names that it defines count.
                with open(module_path, encoding="utf-8", errors="replace") as source:
                    defined_names = [line[4:].partition("(")[0] for line in source if line.startswith("def ")]
                self.record_production_functions(module_name, namespace, defined_names, allow_wrappers=True)

    def record_production_functions(
        self, module_name: str, namespace: dict[str, Any], names: list[str], allow_wrappers: bool = False
    ) -> None:
        for name in names:
            function = namespace.get(name)
            if type(function) is not type(install) or (allow_wrappers and self.is_decorated(function, name)):
                continue
            code = function.__code__
            path = self.get_relative_path(code.co_filename)
            if path in self.production_paths:
                self.record("rebind", f"{module_name}.{name}", path, code.co_firstlineno)

    def is_decorated(self, function: Any, name: str) -> bool:
        """Tell whether `function` wraps the original function `name`, as the result of a decorator does."""
        for cell in function.__closure__ or ():
            if getattr(cell.cell_contents, "__name__", None) == name:
                return True
        return hasattr(function, "__wrapped__")


def install() -> None:
    with open(os.environ[SETTINGS_VARIABLE], encoding="utf-8") as file:
        settings = json.load(file)
    observer = Observer(settings, os.environ[ROOT_VARIABLE])
    if settings["observes_reads"]:
        sys.addaudithook(observer.record_open)
    atexit.register(observer.record_shadowed_modules)
    atexit.register(observer.record_rebound_names)


if SETTINGS_VARIABLE in os.environ and ROOT_VARIABLE in os.environ:
    install()
