"""The state of a shell process, and the builtins that change it."""

import os
import posixpath
import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
lazy from copy import copy

from verifguard.shell.command import has_expansion

# Repeated doubling, as in `A=$A$A`, would otherwise exhaust memory.
MAX_VALUE_LENGTH = 10_000


class ShellState:
    def __init__(self, cwd: str | None, variables: Mapping[str, str], *, errexit: bool, pipefail: bool) -> None:
        self.cwd = cwd
        self.errexit = errexit
        self.pipefail = pipefail
        self.has_exit_zero_trap = False
        self._variables = ChainMap(dict(variables))
        self._previous_directories: tuple[str | None, ...] = ()

    def fork(self) -> ShellState:
        """Return the state of a subshell, whose changes do not affect this state."""
        child = copy(self)
        child._variables = self._variables.new_child()
        return child

    def get_variable(self, name: str) -> str | None:
        if name == "PWD":
            return self.cwd
        return self._variables.get(name)

    def set_variable(self, name: str, value: str) -> None:
        self._variables[name] = value[:MAX_VALUE_LENGTH]

    def run_builtin(self, program: str, arguments: Sequence[str]) -> None:
        """Apply the command to the state, if `program` is a builtin that changes it."""
        if program == "popd" or (program == "cd" and "-" in arguments):
            self._restore_directory()
        elif program in ("cd", "pushd"):
            operands = [argument for argument in arguments if not argument.startswith("-")]
            self._change_directory(next(iter(operands), "~"))
        elif program == "set":
            self.set_options(arguments)
        elif program == "trap" and arguments and re.match(r"(?:.*; *)?exit 0", arguments[0]):
            self.has_exit_zero_trap = True

    def set_options(self, arguments: Sequence[str]) -> None:
        """Apply the options of `set` or of a shell's command line, where `-` enables and `+` disables."""
        is_enabled = True
        for argument in arguments:
            if argument == "--":
                break
            if argument.startswith(("-", "+")) and argument[1:].isalpha():
                is_enabled = argument.startswith("-")
                if "e" in argument:
                    self.errexit = is_enabled
            elif argument == "errexit":
                self.errexit = is_enabled
            elif argument == "pipefail":
                self.pipefail = is_enabled

    def _change_directory(self, directory: str) -> None:
        self._previous_directories = (*self._previous_directories[-100:], self.cwd)
        directory = os.path.expanduser(directory)
        if has_expansion(directory):
            self.cwd = None
        elif posixpath.isabs(directory):
            self.cwd = posixpath.normpath(directory)
        elif self.cwd is not None:
            self.cwd = posixpath.normpath(posixpath.join(self.cwd, directory))

    def _restore_directory(self) -> None:
        self.cwd = None
        if self._previous_directories:
            self.cwd = self._previous_directories[-1]
            self._previous_directories = self._previous_directories[:-1]
