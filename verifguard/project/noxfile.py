"""Read the sessions of a `noxfile.py`."""

import ast
import shlex
from collections.abc import Collection, Iterator
from typing import NamedTuple

from verifguard.project.invocations import runs_tests
from verifguard.project.task_runners import get_task_kind
from verifguard.project.tools import ToolKind

UNKNOWN_ARGUMENT = "$VALUE"


class NoxCommand(NamedTuple):
    """One call of `session.run`."""

    script: str
    call: ast.Call


class NoxSession(NamedTuple):
    name: str
    function: ast.FunctionDef
    commands: list[NoxCommand]
    # False for a helper that sessions call.
    is_registered: bool

    def is_test_session(self) -> bool:
        if get_task_kind(self.name) is ToolKind.TESTS:
            return True
        return any(runs_tests(command.script) for command in self.commands)


def find_sessions(module: ast.Module) -> list[NoxSession]:
    """Return every top-level function of `module`, with the commands that it runs."""
    constants = _collect_assignments(module.body)
    sessions = []
    for function in module.body:
        if not isinstance(function, ast.FunctionDef):
            continue
        values = constants | _collect_assignments(function.body)
        commands = [NoxCommand(_join_arguments(call, values), call) for call in _find_run_calls(function)]
        is_registered = any("session" in ast.unparse(decorator) for decorator in function.decorator_list)
        sessions.append(NoxSession(_get_session_name(function), function, commands, is_registered))
    return sessions


def select_sessions(sessions: list[NoxSession], names: Collection[str]) -> list[NoxSession]:
    """Return the sessions of `nox -s NAMES`. The name "" stands for a bare `nox`, and selects those that run tests."""
    # A name can carry an interpreter or parameters, as in `tests-3.14(django='6')`.
    base_names = {name.partition("(")[0].rstrip("0123456789.").removesuffix("-") for name in names}
    selects_defaults = any(name == "" or "$" in name for name in names)
    selected = []
    for session in sessions:
        is_named = session.name in names or session.name in base_names
        if session.is_registered and (is_named or (selects_defaults and session.is_test_session())):
            selected.append(session)
    return selected


def _get_session_name(function: ast.FunctionDef) -> str:
    for decorator in function.decorator_list:
        if not isinstance(decorator, ast.Call):
            continue
        for keyword in decorator.keywords:
            if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                return str(keyword.value.value)
    return function.name


def _find_run_calls(function: ast.FunctionDef) -> Iterator[ast.Call]:
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "run":
            yield node


def _collect_assignments(statements: list[ast.stmt]) -> dict[str, ast.expr]:
    values = {}
    for statement in statements:
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            values[statement.targets[0].id] = statement.value
    return values


def _join_arguments(call: ast.Call, values: dict[str, ast.expr]) -> str:
    words = []
    for argument in call.args:
        if isinstance(argument, ast.Starred):
            argument = argument.value
        if isinstance(argument, ast.Name):
            argument = values.get(argument.id, argument)
        elements = [argument]
        if isinstance(argument, ast.List | ast.Tuple):
            elements = argument.elts
        for element in elements:
            if isinstance(element, ast.Constant):
                words.append(str(element.value))
            else:
                words.append(UNKNOWN_ARGUMENT)
    return shlex.join(words)
