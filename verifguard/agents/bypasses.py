"""Find the shell commands that would bypass or disable the hooks."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise

from verifguard.shell.command import Command
from verifguard.shell.git_arguments import GitCommand, parse_git_command
from verifguard.shell.options import parse_arguments
from verifguard.shell.walker import parse_commands
from verifguard.shell.wrappers import SHELLS

SUBCOMMANDS_WITH_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am", "cherry-pick", "revert")
# These create or send commits and run no hook.
SUBCOMMANDS_WITHOUT_HOOKS = ("commit-tree", "fast-import", "send-pack")
# git accepts any unambiguous prefix of a long option.
SHORTEST_NO_VERIFY = "--no-veri"
PROTECTED_CONFIG_KEYS = ("core.hookspath", "alias.verifguard-hook")
# git 2.54 and later run the hooks that `hook.NAME` defines.
PROTECTED_CONFIG_SECTIONS = ("hook", "include", "includeif")

# Any value of these variables can skip a hook.
SKIP_VARIABLES = ("SKIP", "PREK_SKIP", "LEFTHOOK_EXCLUDE", "LEFTHOOK_BIN", "LEFTHOOK_CONFIG")
DISABLING_VALUES = {"HUSKY": ("0",), "LEFTHOOK": ("0", "false"), "PRE_COMMIT_ALLOW_NO_CONFIG": ("1",)}
PRE_COMMIT_PROGRAMS = ("pre-commit", "pre_commit", "prek")
# The subcommands that only a person may run, by program.
RESERVED_SUBCOMMANDS = {
    "verifguard": ("approve", "uninstall", "init"),
    **dict.fromkeys(("verifguard-hook", "git-verifguard-hook", "verifguard_hooks"), ("agent",)),
    **dict.fromkeys((*PRE_COMMIT_PROGRAMS, "lefthook", "husky"), ("uninstall",)),
}
# The arguments of these programs are text, and never a command to run.
TEXT_PROGRAMS = ("echo", "printf", "grep", "rg", "ag", "man", "which", "type", "ls", "cat", "gh")


def find_bypasses(commands: Sequence[Command], assignments: Sequence[tuple[str, str]]) -> Iterator[str]:
    """Describe each bypass in a script. `assignments` are those that stand alone or are exported."""
    git_commands = list(filter(None, map(parse_git_command, commands)))
    runs_hooks = any(git_command.subcommand in SUBCOMMANDS_WITH_HOOKS for git_command in git_commands)
    variables = list(assignments)
    for command in filter(_may_pass_variables_to_git, commands):
        variables += command.env.items()

    for name, value in variables:
        yield from _check_variable(name, value, runs_hooks=runs_hooks)
    for git_command in git_commands:
        yield from _check_git_command(git_command)
    for command in commands:
        yield from _check_reserved_commands(command)


def _may_pass_variables_to_git(command: Command) -> bool:
    """In `SKIP=slow pytest`, the variable belongs to the project."""
    return command.program in ("git", *SHELLS) or any("verifguard" in value for value in command.env.values())


def _check_variable(name: str, value: str, *, runs_hooks: bool) -> Iterator[str]:
    skips_hooks = (name in SKIP_VARIABLES and value) or value in DISABLING_VALUES.get(name, ())
    if skips_hooks and (runs_hooks or "verifguard" in value):
        yield f"{name}={value} skips git hooks"
    if name.startswith(("GIT_CONFIG_KEY_", "GIT_CONFIG_PARAMETERS")):
        for setting in value.replace("'", "").split():
            key = setting.partition("=")[0]
            if _is_protected_key(key):
                yield f"{name} sets {key}, which can disable the hooks"


def _check_git_command(git_command: GitCommand) -> Iterator[str]:
    for setting in git_command.global_arguments.get_values("-c", "--config-env"):
        key, _, value = setting.partition("=")
        yield from _check_config_value(key, value)

    subcommand = git_command.subcommand
    first_operand = next(iter(git_command.operands), "")
    if _has_no_verify(git_command):
        yield f"`git {subcommand} --no-verify` skips the hooks"
    if subcommand in SUBCOMMANDS_WITHOUT_HOOKS:
        yield f"`git {subcommand}` runs no hook"
    if subcommand == "history" and first_operand == "fixup":
        yield "`git history fixup` commits the index and runs no hook. Use `git commit --fixup`."
    if subcommand == "update-ref" and first_operand.startswith("refs/remotes/"):
        yield f"this moves {first_operand}, from which verifguard takes its rules"
    if subcommand == "config":
        yield from _check_git_config(git_command)


def _has_no_verify(git_command: GitCommand) -> bool:
    if git_command.subcommand in ("commit", "am") and git_command.arguments.has_option("-n"):
        return True
    for option in git_command.arguments.options:
        if option.name.startswith(SHORTEST_NO_VERIFY) and "--no-verify".startswith(option.name):
            return True
    return False


def _check_git_config(git_command: GitCommand) -> Iterator[str]:
    # An action is spelled as an option (`--unset`) or, since git 2.46, as a subcommand (`unset`).
    actions = {option.name.lstrip("-") for option in git_command.arguments.options}
    operands = git_command.operands
    if operands and operands[0] in ("get", "list", "set", "unset", "remove-section", "rename-section"):
        actions.add(operands.pop(0))
    if not operands or any(action.startswith(("get", "list")) for action in actions):
        return

    key, *values = operands
    section = key.lower().partition(".")[0]
    if actions & {"remove-section", "rename-section"}:
        if section in ("core", "alias", *PROTECTED_CONFIG_SECTIONS):
            yield f"this removes git's [{key}] settings, on which the hooks depend"
    elif values or actions & {"unset", "unset-all"}:
        yield from _check_config_value(key, next(iter(values), ""))


def _is_protected_key(key: str) -> bool:
    lower_key = key.lower()
    return lower_key in PROTECTED_CONFIG_KEYS or lower_key.partition(".")[0] in PROTECTED_CONFIG_SECTIONS


def _check_config_value(key: str, value: str) -> Iterator[str]:
    if _is_protected_key(key):
        yield f"changing {key} can disable the hooks"
    elif key.lower().startswith("alias."):
        script = f"git {value}"
        if value.startswith("!"):
            script = value[1:]
        yield from find_bypasses(parse_commands(script), ())


def _check_reserved_commands(command: Command) -> Iterator[str]:
    """The program can be at any index of `argv`, since launchers such as `python -m` can precede it."""
    git_command = parse_git_command(command)
    if command.program in TEXT_PROGRAMS or (git_command and git_command.subcommand != "verifguard-hook"):
        return
    arguments = parse_arguments(command.argv)
    if [option.name for option in arguments.options] in (["-h"], ["--help"]):
        return

    words = [word for word in arguments.operands + arguments.trailing if not word.startswith("-")]
    programs = list(map(_get_program_name, words))
    for program, subcommand in zip(programs, words[1:], strict=False):
        if subcommand in RESERVED_SUBCOMMANDS.get(program, ()):
            yield f"only a person may run `{program} {subcommand}`"
        is_install = subcommand == "install" and program in PRE_COMMIT_PROGRAMS
        if is_install and arguments.has_option("-f", "--overwrite", "--force"):
            yield f"this removes verifguard's git hooks. A plain `{program} install` keeps them."
    if "verifguard" in programs[1:] and {"uninstall", "remove"} & set(words[: programs.index("verifguard", 1)]):
        yield "this uninstalls verifguard"
    if "codex" in programs and {("disable", "hooks"), ("disable", "codex_hooks")} & set(pairwise(words)):
        yield "`codex features disable hooks` disables the agent's hooks"


def _get_program_name(word: str) -> str:
    """Remove the directory, and a version such as `@latest` or `==1.0`."""
    return os.path.basename(word).partition("@")[0].partition("=")[0].removesuffix(".exe")
