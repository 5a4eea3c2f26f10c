"""What the walker knows about particular programs: the scripts that they run, and the paths that git prints."""

import posixpath
import re
from itertools import pairwise
from typing import NamedTuple

from verifguard.shell.command import Command
from verifguard.shell.wrappers import SCRIPT_RUNNERS
lazy from verifguard.shell.git_arguments import parse_git_command

GIT_DIRECTORY_OPTIONS = ("--git-dir", "--git-common-dir", "--git-path", "--absolute-git-dir")


class RepositoryPaths(NamedTuple):
    """The repository in which a script runs."""

    root: str
    git_dir: str


def get_nested_scripts(command: Command) -> list[str]:
    """Return the scripts that `command` passes to a shell."""
    if command.program in ("eval", "watch"):
        return [" ".join(command.arguments)]
    if command.program == "concurrently":
        return [argument for argument in command.arguments if not argument.startswith("-")]
    if "rebase" in command.arguments:
        git_command = parse_git_command(command)
        if git_command is not None and git_command.subcommand == "rebase":
            return git_command.arguments.get_values("-x", "--exec")
    if command.program not in SCRIPT_RUNNERS:
        return []
    for option, value in pairwise(command.arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*|--command", option):
            return [value]
    if command.stdin:
        return [command.stdin]
    return []


def predict_output(command: Command, repository: RepositoryPaths | None) -> str | None:
    """Return what `command` prints, or None if only running it would tell."""
    if repository is not None and "rev-parse" in command.arguments:
        git_command = parse_git_command(command)
        if git_command is not None and git_command.arguments.has_option("--show-toplevel"):
            return repository.root
        if git_command is not None and git_command.arguments.has_option(*GIT_DIRECTORY_OPTIONS):
            return posixpath.join(repository.git_dir, *git_command.operands[:1])
    return command.predict_output()
