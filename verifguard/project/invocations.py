"""Recognize the commands that check a project, and how much of the project each one covers."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from verifguard.project import task_runners
from verifguard.project.launchers import LaunchKind, resolve_launch
from verifguard.project.task_runners import TaskCall
from verifguard.project.tools import (
    COMMON_FILTER_OPTIONS,
    COMMON_NON_FAILING_OPTIONS,
    PROGRAM_ALIASES,
    TOOLS,
    Tool,
    ToolKind,
)
from verifguard.shell.options import Arguments, parse_arguments
from verifguard.shell.walker import parse_commands

# The tool of an invocation that runs a script file.
SCRIPT = "script"
# Filter options that take no value.
FLAGS = (
    r"--(?:lf|last-failed|lib|bins|doc|quiet|errors-only|no-?[cCs]\S+|allow-\S+|ignore-missing\S+|only\S+)|-[oE]|-short"
)
# Options whose value can look like a path.
PATH_OPTIONS = (
    r"-[cnpoWrjeCf]|--?(?:cov|config|rootdir|junit|report|require|cover|project|out|tags|features|target|manifest|"
    r"timeout|python|import|cache|loader|ext|format|shard|durations|log|settings|results)\S*"
)
LOOKS_LIKE_PATH = r"[/*]|\.[a-z]|::|^(?:src|tests?|\.)$"
SUBCOMMANDS = ("check", "run", "lint", "ci", "discover")


class Invocation(NamedTuple):
    """What one command checks."""

    kind: ToolKind
    # A key of TOOLS, a task runner, SCRIPT, or the name of a CI action or an unknown launcher.
    tool: str
    # Paths or task names. Empty for the tool's default.
    targets: frozenset[str] = frozenset()
    # Each option that excludes part of the work, with its value.
    filters: frozenset[str] = frozenset()
    arguments: tuple[str, ...] = ()

    @property
    def is_task(self) -> bool:
        """Whether the command delegates to a task or script, so that the tool that runs is unknown."""
        return self.tool not in TOOLS

    def find_non_failing_option(self) -> str:
        """Return an option with which the command succeeds whatever it finds, or "" if it has none."""
        non_failing_options: tuple[str, ...] = COMMON_NON_FAILING_OPTIONS
        if self.tool in TOOLS:
            non_failing_options += TOOLS[self.tool].non_failing_options
        elif self.tool == "make":
            non_failing_options += ("-i", "-n")
        value_options = [option.partition("=")[0] for option in non_failing_options if "=" in option]
        arguments = [argument for argument in self.arguments if argument != "--"]
        for option in parse_arguments(arguments, value_options).options:
            if option.name in non_failing_options and option.value != "false":
                return option.name
            if f"{option.name}={option.value}" in non_failing_options:
                return f"{option.name} {option.value}"
        return ""


def runs_tests(script: str) -> bool:
    """Return whether the shell text `script` calls a test runner, or a task or script that is named as a test."""
    for command in parse_commands(script):
        if any(invocation.kind is ToolKind.TESTS for invocation in recognize_command(command.argv)):
            return True
    return False


def find_tool(argv: Sequence[str]) -> tuple[Tool, list[str]] | None:
    """Return the registered tool that `argv` names, with the arguments that follow its name and subcommand."""
    program = posixpath.basename(argv[0])
    program = PROGRAM_ALIASES.get(program, program)
    # `cargo +nightly test` selects a toolchain.
    arguments = [argument for argument in argv[1:] if not argument.startswith("+")]
    if program in ("node", "tsx") and "--test" in arguments:
        arguments.remove("--test")
        return TOOLS["node --test"], arguments
    if arguments and f"{program} {arguments[0]}" in TOOLS:
        return TOOLS[f"{program} {arguments[0]}"], arguments[1:]
    if program in TOOLS:
        return TOOLS[program], arguments
    # A package manager also runs the programs that it installed, as in `yarn jest`.
    if program in (*task_runners.PACKAGE_MANAGERS, "hatch") and arguments and arguments[0] in TOOLS:
        return find_tool(arguments)
    return None


def recognize_command(argv: Sequence[str]) -> list[Invocation]:
    """Return the checks that `argv` runs: none, one, or one for each task that it names."""
    if not argv or "--version" in argv or "--help" in argv:
        return []
    launch = resolve_launch(argv)
    tool_call = find_tool(launch.argv)
    if tool_call is not None:
        return _recognize_tool(*tool_call)
    program, *arguments = launch.argv
    task_call = task_runners.parse_task_call(launch.argv)
    if task_call is not None:
        return _recognize_tasks(task_call, arguments)

    if launch.kind is LaunchKind.SCRIPT or program.endswith((".sh", ".py")):
        return _recognize_script(program, arguments)
    # An unknown launcher can run anything.
    if arguments[:1] == ["run"] and program != "echo":
        return [Invocation(ToolKind.UNKNOWN, posixpath.basename(program), frozenset(arguments))]
    return []


def _recognize_tool(tool: Tool, arguments: list[str]) -> list[Invocation]:
    if tool.goals:
        parsed = parse_arguments(arguments, (*tool.filter_options, "-x", "--exclude-task"))
        # Gradle qualifies a task with its project, as in `:app:test`.
        if not any(operand.rpartition(":")[2] in tool.goals for operand in parsed.operands):
            return []
        return [Invocation(tool.kind, tool.name, frozenset(), _get_filters(tool, parsed), tuple(arguments))]
    parsed = _parse_tool_arguments(tool, arguments)
    return [Invocation(tool.kind, tool.name, _get_targets(parsed), _get_filters(tool, parsed), tuple(arguments))]


def _recognize_tasks(call: TaskCall, arguments: list[str]) -> list[Invocation]:
    if not call.tasks:
        kind = ToolKind.UNKNOWN
        if call.runner in ("tox", "nox", "rake"):
            kind = ToolKind.TESTS
        return [Invocation(kind, call.runner, arguments=tuple(arguments))]

    # The runner that the task calls is unknown, so its arguments are read as those of the most common one.
    likely_runner = TOOLS["pytest"]
    if call.file_names == task_runners.PACKAGE_JSON:
        likely_runner = TOOLS["jest"]
    forwarded = _parse_tool_arguments(likely_runner, call.forwarded)
    filters = _get_targets(forwarded) | _get_filters(likely_runner, forwarded)
    invocations = []
    for task in call.tasks:
        if "$" not in task and not task_runners.is_maintenance_task(task):
            kind = task_runners.get_task_kind(task)
            invocations.append(Invocation(kind, call.runner, frozenset([task]), filters, tuple(arguments)))
    if not invocations and any("$" in task for task in call.tasks):
        return _recognize_tasks(call._replace(tasks=[]), arguments)
    return invocations


def _recognize_script(path: str, arguments: list[str]) -> list[Invocation]:
    name = posixpath.basename(path)
    is_in_project = name.endswith((".sh", ".bash", ".py", "js", ".ts", ".rb")) or path.startswith(("./", "script"))
    if not is_in_project or task_runners.is_maintenance_task(path):
        return []
    kind = task_runners.get_task_kind(name)
    if kind is ToolKind.UNKNOWN:
        kind = task_runners.get_task_kind(path)
    return [Invocation(kind, SCRIPT, frozenset([posixpath.normpath(path)]), arguments=tuple(arguments))]


def _parse_tool_arguments(tool: Tool, arguments: Sequence[str]) -> Arguments:
    """The registry lists few of a tool's options, so an unknown one takes any next argument that is not a path."""

    def takes_value(name: str, next_argument: str) -> bool:
        if next_argument.startswith("-") or re.fullmatch(FLAGS, name):
            return False
        if name in COMMON_FILTER_OPTIONS or name in tool.filter_options or re.fullmatch(PATH_OPTIONS, name):
            return True
        return not re.search(LOOKS_LIKE_PATH, next_argument)

    # After `--` come the options of the program that the tool runs, as in `cargo test -- --skip slow`.
    return parse_arguments([argument for argument in arguments if argument != "--"], takes_value=takes_value)


def _get_targets(arguments: Arguments) -> frozenset[str]:
    targets = set()
    for operand in arguments.operands:
        is_literal = not any(character in operand for character in "=$@{")
        if is_literal and operand not in SUBCOMMANDS:
            targets.add(posixpath.normpath(operand))
    return frozenset(targets)


def _get_filters(tool: Tool, arguments: Arguments) -> frozenset[str]:
    filters = set()
    for option in arguments.options:
        if option.name not in COMMON_FILTER_OPTIONS and option.name not in tool.filter_options:
            continue
        for value in option.value.split(","):
            if "$" not in value:
                filters.add(f"{option.name} {value}".strip())
    return frozenset(filters)
