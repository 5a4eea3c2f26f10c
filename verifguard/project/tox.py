"""Read tox's environments from `tox.ini`, `setup.cfg`, `tox.toml` or `pyproject.toml`."""

import re
import shlex
from collections.abc import Collection
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from verifguard.project.formats import as_list, get_table, load_ini, load_toml
from verifguard.project.invocations import runs_tests
from verifguard.project.task_runners import get_task_kind, is_check_task
from verifguard.project.tools import ToolKind

# The name of the environment that the others inherit from.
BASE_ENVIRONMENT = ""
SUBSTITUTIONS = {"envpython": "python", "env_python": "python", "toxinidir": ".", "tox_root": ".", "posargs": ""}


class ToxEnvironment(NamedTuple):
    # Can hold braces, as in `py{313,314}-django`.
    name: str
    # The section or table that defines it.
    section: str
    settings: dict[str, Any]
    # As shell text. A leading `-` makes tox ignore the exit status.
    commands: list[str]

    def is_selected_by(self, names: Collection[str]) -> bool:
        own_glob = re.sub(r"\{[^}]*\}", "*", self.name)
        for name in names:
            if fnmatchcase(name, own_glob) or fnmatchcase(self.name, re.sub(r"\{[^}]*\}", "*", name)):
                return True
        return False

    def get_variable(self, name: str) -> str:
        """Return the value that `set_env` gives the variable `name`, or ""."""
        variables = self.settings.get("set_env") or self.settings.get("setenv") or ""
        if isinstance(variables, dict):
            return str(variables.get(name, ""))
        for line in str(variables).split("\n"):
            variable, _, value = line.partition("=")
            if variable.strip() == name:
                return value.strip()
        return ""

    def ignores_outcome(self) -> bool:
        return str(self.settings.get("ignore_outcome")).lower() == "true"

    def is_test_environment(self) -> bool:
        if self.name == BASE_ENVIRONMENT or get_task_kind(self.name) is ToolKind.TESTS:
            return True
        return any(runs_tests(command.lstrip("- ")) for command in self.commands)


class ToxConfig(NamedTuple):
    environments: list[ToxEnvironment]
    # The value of `env_list`.
    default_names: list[str]

    def select_environments(self, names: Collection[str]) -> list[ToxEnvironment]:
        """Return the environments that decide the result of `tox -e NAMES`. The name "" stands for a bare `tox`."""
        selects_defaults = any(name == "" or "$" in name for name in names)
        selected = []
        for environment in self.environments:
            if (
                environment.name == BASE_ENVIRONMENT
                or environment.is_selected_by(names)
                or (selects_defaults and self._checks_by_default(environment))
            ):
                selected.append(environment)
        return selected

    def runs_tests_by_default(self) -> bool:
        other_environments = [environment for environment in self.environments if not environment.is_test_environment()]
        for name in self.default_names:
            if not any(environment.is_selected_by([name]) for environment in other_environments):
                return True
        return not self.default_names

    def _checks_by_default(self, environment: ToxEnvironment) -> bool:
        if self.default_names and not environment.is_selected_by(self.default_names):
            return False
        return is_check_task(environment.name) or environment.is_test_environment()


def read_tox_config(path: str, text: str) -> ToxConfig:
    """Raise ValueError if `text` is not valid in the format that `path` names."""
    if not path.endswith(".toml"):
        return _read_ini(text)
    document = load_toml(text)
    if not path.endswith("pyproject.toml"):
        return _read_table(document, "tox")
    table = get_table(document, "tool.tox")
    if "legacy_tox_ini" in table:
        return _read_ini(str(table["legacy_tox_ini"]))
    return _read_table(table, "tool.tox")


def _read_ini(text: str) -> ToxConfig:
    sections = load_ini(text)
    environments = []
    for section, settings in sections.items():
        if section.partition(":")[0] != "testenv":
            continue
        commands = _split_ini_commands(settings.get("commands", ""), sections)
        environments.append(ToxEnvironment(section.partition(":")[2], section, settings, commands))
    core = sections.get("tox") or sections.get("tox:tox", {})
    env_list = core.get("env_list") or core.get("envlist", "")
    return ToxConfig(environments, re.findall(r"(?:\{[^}]*\}|[^,\s{])+", env_list))


def _split_ini_commands(value: str, sections: dict[str, dict[str, str]]) -> list[str]:
    def resolve_reference(reference: re.Match[str]) -> str:
        return sections.get(reference[1], {}).get(reference[2], "")

    value = re.sub(r"\{\[([^\]]+)\](\w+)\}", resolve_reference, value)
    commands = []
    for line in value.replace("\\\n", " ").split("\n"):
        # A line can start with a condition on the environment's factors, such as `!pypy: `.
        command = re.sub(r"^[\w!,{}.-]+: ", "", line.strip())
        if command:
            commands.append(_substitute(command))
    return commands


def _substitute(command: str) -> str:
    def get_value(substitution: re.Match[str]) -> str:
        name, _, default = substitution[1].partition(":")
        if name == "posargs":
            return default
        return SUBSTITUTIONS.get(name, "$VALUE")

    # Substitutions nest, as in `{posargs:{toxinidir}/tests}`, so the innermost ones go first.
    substitution_count = 1
    while substitution_count:
        command, substitution_count = re.subn(r"\{([^{}]*)\}", get_value, command)
    return command


def _read_table(table: dict[str, Any], table_name: str) -> ToxConfig:
    definitions = {BASE_ENVIRONMENT: get_table(table, "env_run_base"), **get_table(table, "env")}
    environments = []
    for name, settings in definitions.items():
        if settings and isinstance(settings, dict):
            commands = [_join_toml_command(command) for command in as_list(settings.get("commands"))]
            environments.append(ToxEnvironment(name, f"{table_name} {name}".strip(), settings, commands))
    return ToxConfig(environments, [str(name) for name in as_list(table.get("env_list"))])


def _join_toml_command(command: Any) -> str:
    words = []
    for argument in as_list(command):
        if isinstance(argument, dict):
            words += as_list(argument.get("default"))
        else:
            words.append(argument)
    substituted_words = [_substitute(str(word)) for word in words]
    return shlex.join(word for word in substituted_words if word)
