"""Programs that run another command: wrappers such as `env` and `uv run`, and shells."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from verifguard.shell.options import parse_arguments

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")
# These also run the script that follows `-c`.
SCRIPT_RUNNERS = (*SHELLS, "fish", "script", "su", "flock")

UV_VALUE_OPTIONS = (
    *("--with", "--with-editable", "--with-requirements", "--from", "--group", "--only-group", "--no-group"),
    *("--extra", "--python", "-p", "--project", "--directory", "--package", "--env-file", "--resolution"),
)
# The arguments that name a wrapper, and its options that take a value.
WRAPPERS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("env",): ("-u", "-C"),
    ("sudo",): ("-u", "-g"),
    ("timeout",): ("-k", "-s"),
    ("nice",): ("-n",),
    ("stdbuf",): ("-i", "-o", "-e"),
    ("xargs",): ("-n", "-I", "-P"),
    ("xvfb-run",): ("-s", "-n"),
    ("npx",): ("-p", "--package"),
    ("uvx",): UV_VALUE_OPTIONS,
    ("uv", "run"): UV_VALUE_OPTIONS,
    ("command",): (),
    ("exec",): (),
    ("time",): (),
    ("nohup",): (),
    ("setsid",): (),
    ("cross-env",): (),
    ("bunx",): (),
    ("poetry", "run"): (),
    ("pipenv", "run"): (),
    ("pdm", "run"): (),
    ("pipx", "run"): (),
    ("npm", "exec"): (),
    ("pnpm", "exec"): (),
    ("yarn", "exec"): (),
    ("bundle", "exec"): (),
}


class UnwrappedCommand(NamedTuple):
    argv: list[str]
    # The variables that the wrappers set.
    env: dict[str, str]


def strip_wrappers(argv: Sequence[str]) -> UnwrappedCommand:
    """Return the command that `argv` runs in the end: `env A=1 uv run pytest` gives `pytest`, with `A=1`."""
    remaining = list(argv)
    env = {}
    while remaining:
        wrapper = _find_wrapper(remaining)
        if wrapper is None:
            break
        arguments = parse_arguments(remaining[len(wrapper) :], WRAPPERS[wrapper], stop_at_operand=True)
        # `command -v` only looks the program up.
        if wrapper == ("command",) and arguments.has_option("-v", "-V"):
            break
        remaining = arguments.operands + arguments.trailing
        if wrapper == ("timeout",):
            remaining = remaining[1:]
        while remaining and _is_assignment(remaining[0]):
            name, _, value = remaining.pop(0).partition("=")
            env[name] = value
    return UnwrappedCommand(remaining, env)


def _find_wrapper(argv: Sequence[str]) -> tuple[str, ...] | None:
    program = posixpath.basename(argv[0])
    for wrapper in ((program,), (program, *argv[1:2])):
        if wrapper in WRAPPERS:
            return wrapper
    return None


def _is_assignment(argument: str) -> bool:
    name, separator, _ = argument.partition("=")
    return bool(separator) and name.isidentifier()
