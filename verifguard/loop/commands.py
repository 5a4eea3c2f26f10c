"""Run the generator, the planner and the reviewer."""

import os
import re
import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from verifguard.git.snapshot import create_snapshot_without_credentials
from verifguard.git.tree import Tree
from verifguard.shell.options import parse_arguments
from verifguard.shell.walker import parse_commands
from verifguard.util import processes, subprocesses
from verifguard.util.subprocesses import CommandResult

INTERPRETER = r"(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl"
# The exit code with which `timeout` reports a command that it killed.
EXIT_TIMED_OUT = 124


def find_scripts(command: str) -> list[str]:
    """Return the files that `command` consists of. In a compound command, a file can be the work under review."""
    simple_commands = parse_commands(command)
    if len(simple_commands) != 1 or not simple_commands[0].argv:
        return []
    simple_command = simple_commands[0]
    paths = []
    if "/" in simple_command.argv[0]:
        paths.append(simple_command.argv[0])
    if re.fullmatch(INTERPRETER, simple_command.program):
        paths += parse_arguments(simple_command.arguments).operands[:1]
    return list(filter(os.path.isfile, paths))


def run_in_worktree(command: str, prompt: str, timeout: float) -> CommandResult:
    return _run(command, prompt, timeout, os.getcwd(), dict(os.environ))


def run_in_snapshot(command: str, prompt: str, timeout: float, tree: Tree) -> CommandResult:
    """Run `command` in a temporary copy of `tree`, in the directory that corresponds to the current one."""
    with create_snapshot_without_credentials(tree) as snapshot_root:
        cwd = os.path.join(snapshot_root, os.path.relpath(os.getcwd(), tree.git.root))
        os.makedirs(cwd, exist_ok=True)
        command = _make_missing_scripts_absolute(command, cwd)
        return _run(command, prompt, timeout, cwd, subprocesses.get_user_environment())


def _run(command: str, prompt: str, timeout: float, cwd: str, env: dict[str, str]) -> CommandResult:
    with _kill_descendants_on_exit() as marker_env:
        result = subprocesses.run_command(
            command, cwd=cwd, env=env | marker_env, timeout=timeout, stdin=prompt, separate_stderr=True
        )
    if result.timed_out:
        return result._replace(exit_code=EXIT_TIMED_OUT)
    return result


def _make_missing_scripts_absolute(command: str, snapshot_cwd: str) -> str:
    """A snapshot lacks a script that is ignored, or outside the repository."""
    for script in find_scripts(command):
        if os.path.isfile(os.path.join(snapshot_cwd, script)):
            continue
        for spelling in (f'"{script}"', f"'{script}'", script):
            if spelling in command:
                command = command.replace(spelling, shlex.quote(os.path.abspath(script)), 1)
                break
    return command


@contextmanager
def _kill_descendants_on_exit() -> Iterator[dict[str, str]]:
    """Yield a unique variable for a command's environment, and then kill each process that inherited it.

    Killing the process group is not enough: `timeout` and agents' shell tools start groups of their own.
    """
    variable = f"VERIFGUARD_RUN_{uuid4().hex}"
    try:
        yield {variable: "1"}
    finally:
        for process_id in processes.list_process_ids():
            with suppress(OSError):
                if variable.encode() in processes.read_process_file(process_id, "environ"):
                    os.kill(process_id, signal.SIGKILL)
