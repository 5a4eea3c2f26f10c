"""Parse the arguments of a git command, so that a message or a path is never taken for an option."""

from typing import NamedTuple

from verifguard.shell.command import Command
from verifguard.shell.options import Arguments, parse_arguments

GLOBAL_VALUE_OPTIONS = ("-C", "-c", "--config-env", "--git-dir", "--work-tree", "--namespace")
LONG_VALUE_OPTIONS = (
    *("--message", "--file", "--author", "--date", "--trailer", "--template", "--reuse-message", "--reedit-message"),
    *("--fixup", "--squash", "--push-option", "--exec", "--grep", "--type", "--default", "--comment"),
)
DEFAULT_SHORT_VALUE_OPTIONS = ("-m", "-F", "-S", "-G", "-e")
SHORT_VALUE_OPTIONS = {
    "commit": ("-m", "-F", "-C", "-c", "-t"),
    "rebase": ("-x", "-s", "-X"),
    "push": ("-o",),
    "config": ("-f",),
}
ATTACHED_VALUE_OPTIONS = {"commit": ("-S", "-u"), "rebase": ("-S",)}


class GitCommand(NamedTuple):
    # The options before the subcommand, such as `-C` and `-c`.
    global_arguments: Arguments
    subcommand: str
    arguments: Arguments

    @property
    def operands(self) -> list[str]:
        return self.arguments.operands + self.arguments.trailing


def parse_git_command(command: Command) -> GitCommand | None:
    """Return None if `command` does not run git."""
    if command.program not in ("git", "git.exe"):
        return None
    global_arguments = parse_arguments(command.arguments, GLOBAL_VALUE_OPTIONS, stop_at_operand=True)
    subcommand, *remaining = global_arguments.operands or [""]
    arguments = parse_arguments(
        remaining,
        LONG_VALUE_OPTIONS + SHORT_VALUE_OPTIONS.get(subcommand, DEFAULT_SHORT_VALUE_OPTIONS),
        split_short=True,
        attached_value_options=ATTACHED_VALUE_OPTIONS.get(subcommand, ()),
    )
    return GitCommand(global_arguments, subcommand, arguments)
