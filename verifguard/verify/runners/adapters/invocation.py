"""A runner's command line, and the call of the real program."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from verifguard.shell.options import parse_arguments, remove_options

# Linux accepts at most 128 KiB in one argument.
MAX_ARGUMENT_BYTES = 100_000


class RunnerExit(NamedTuple):
    exit_code: int
    # False if the runner stopped before its last test.
    is_complete: bool = True


class Invocation(NamedTuple):
    # The executable, and for a node script also node's options and the script.
    program: Sequence[str]
    arguments: Sequence[str]

    def has_option(self, *names: str) -> bool:
        return parse_arguments(self.arguments).has_option(*names)

    def remove_flags(self, *names: str) -> Self:
        """Remove the options `names`, each with the count that may follow it, as in `--bail 1`."""
        arguments = remove_options(self.arguments, names, takes_value=lambda name, value: value.isdigit())
        return self._replace(arguments=arguments)

    def remove_value_options(self, *names: str) -> Self:
        return self._replace(arguments=remove_options(self.arguments, names, names))

    def find_operands(self, flags: Collection[str]) -> dict[int, str]:
        """Return the operands by index. What follows an option outside `flags` is taken for its value."""
        parsed = parse_arguments(self.arguments, takes_value=lambda name, value: name not in flags and value[:1] != "-")
        operands = dict(enumerate(self.arguments[: self._get_separator_index()]))
        for option in parsed.options:
            for index in option.indexes:
                operands.pop(index, None)
        return operands

    def remove_indexes(self, indexes: Collection[int]) -> Self:
        return self._replace(arguments=[value for index, value in enumerate(self.arguments) if index not in indexes])

    def insert_arguments(self, index: int, arguments: Iterable[str]) -> Self:
        return self._replace(arguments=[*self.arguments[:index], *arguments, *self.arguments[index:]])

    def append_arguments(self, arguments: Iterable[str]) -> Self:
        """Add `arguments` at the end, or before `--` if there is one."""
        return self.insert_arguments(self._get_separator_index(), arguments)

    def run(self, env: Mapping[str, str] = {}) -> tuple[int, str]:
        """Return the exit code and the output. The program stays in this process group, which verifguard kills."""
        # A pipe would stay open for as long as any background child of the tests lives.
        with tempfile.TemporaryFile() as output_file:
            argv = [*self.program, *self.arguments]
            exit_code = subprocess.call(argv, env={**os.environ, **env}, stdout=output_file, stderr=output_file)
            output_file.seek(0)
            return exit_code, output_file.read().decode(errors="replace")

    def _get_separator_index(self) -> int:
        if "--" in self.arguments:
            return self.arguments.index("--")
        return len(self.arguments)


def print_output(output: str) -> None:
    sys.stdout.buffer.write(output.encode())


def build_alternation(names: Iterable[str]) -> str:
    """Return a Go and JavaScript regular expression for as many of `names` as fit in one argument."""
    alternatives = []
    byte_count = 0
    for name in sorted(filter(str.isprintable, names)):
        escaped_name = re.sub(r"[\\^$.*+?()[\]{}|/]", r"\\\g<0>", name)
        byte_count += len(escaped_name.encode()) + 1
        if byte_count > MAX_ARGUMENT_BYTES:
            break
        alternatives.append(escaped_name)
    return "|".join(alternatives)


def read_source(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def find_project_directory(directory: str, manifest_name: str) -> str | None:
    """Return the nearest directory at or above `directory` that has the file `manifest_name`."""
    while not os.path.exists(os.path.join(directory, manifest_name)):
        if directory == os.path.dirname(directory):
            return None
        directory = os.path.dirname(directory)
    return directory
