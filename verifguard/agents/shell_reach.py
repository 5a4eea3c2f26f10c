"""Where a shell command can write, for a program whose exact edits are unknown."""

import os

from verifguard.shell.command import Command, has_expansion
from verifguard.shell.git_arguments import parse_git_command

# These modify no file, apart from what `shell_edits` finds, such as a redirection.
READ_ONLY_PROGRAMS = frozenset(
    [
        *("", "cd", "pushd", "popd", "pwd", "set", "true", "false", "test", "which", "echo", "printf", "sleep"),
        *("ls", "cat", "head", "tail", "wc", "grep", "rg", "diff", "stat", "file", "tree", "sort", "mktemp"),
    ]
)
READ_ONLY_GIT_SUBCOMMANDS = frozenset(
    ["status", "log", "diff", "show", "blame", "grep", "ls-files", "rev-parse", "branch", "fetch", "worktree"]
)


def may_write(command: Command) -> bool:
    git_command = parse_git_command(command)
    if git_command is not None:
        return git_command.subcommand not in READ_ONLY_GIT_SUBCOMMANDS
    return command.program not in READ_ONLY_PROGRAMS


def list_reached_paths(command: Command, default_cwd: str) -> list[str]:
    """Return the directory in which `command` works, and each argument that can be a path outside it."""
    if not may_write(command):
        return []
    cwd = command.cwd or default_cwd
    git_command = parse_git_command(command)
    if git_command is not None:
        cwd = os.path.join(cwd, *git_command.global_arguments.get_values("-C"))

    paths = [cwd]
    for argument in command.argv:
        value = argument.rpartition("=")[2]
        if "/" in value and "\n" not in value:
            paths.append(os.path.join(cwd, os.path.expanduser(value)))
    return paths


def has_unknown_reach(command: Command) -> bool:
    """Return whether `command` can write at a path that only a run would tell."""
    if any(has_expansion(redirection.path) for redirection in command.redirections):
        return True
    return may_write(command) and (command.cwd is None or any(map(has_expansion, command.argv)))


def creates_worktree(command: Command) -> bool:
    git_command = parse_git_command(command)
    return git_command is not None and git_command.subcommand == "worktree" and git_command.operands[:1] == ["add"]
