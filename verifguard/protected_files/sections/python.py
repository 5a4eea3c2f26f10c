"""The protected sections of Python's configuration files."""

import re
from typing import Any
lazy import ast

from verifguard.project.formats import get_nested, load_ini, load_python, load_toml, select_keys, walk_values
from verifguard.protected_files.sections import ConfigFile, Sections
lazy from verifguard.project import pyproject, tox
lazy from verifguard.protected_files import django_settings

PYTEST_INI_SECTIONS = ("pytest", "tool:pytest")
PLUGIN_TABLES = ("project.entry-points.pytest11", "tool.poetry.plugins.pytest11", "tool.flit.entrypoints.pytest11")
# The settings of a tox environment that decide what runs and whether a failure counts.
TOX_KEYS = (
    *("commands", "commands_pre", "commands_post", "setenv", "set_env", "changedir", "change_dir"),
    *("platform", "ignore_outcome", "ignore_errors"),
)


def read_pyproject(config: ConfigFile) -> Sections:
    document = load_toml(config.text)
    sections = select_keys(document, "tool.pytest", "tool.coverage", *PLUGIN_TABLES)
    for table in walk_values(sections.get("tool.pytest")):
        if isinstance(table, dict) and "addopts" in table:
            table["addopts"] = _split_options(table["addopts"])
    for runner, names in config.tasks.items():
        if runner in pyproject.TASK_TABLES:
            reached_tasks = pyproject.find_reached_tasks(document, runner, names)
            if reached_tasks:
                sections[pyproject.TASK_TABLES[runner]] = reached_tasks
    if get_nested(document, "tool.tox"):
        sections |= read_tox(config)
    return sections


def _split_options(options: Any) -> Any:
    """pytest accepts `addopts` as a string or a list, and both mean the same."""
    if isinstance(options, list):
        options = " ".join(options)
    return options.split()


def read_ini(config: ConfigFile) -> Sections:
    sections: Sections = {}
    for name, settings in load_ini(config.text).items():
        if name in PYTEST_INI_SECTIONS or name.startswith("coverage:"):
            sections[name] = {key: value.split() for key, value in settings.items()}
        elif name == "options.entry_points" and "pytest11" in settings:
            sections[f"{name}.pytest11"] = settings["pytest11"].split()
    if "[testenv" in config.text:
        sections |= read_tox(config)
    return sections


def read_tox(config: ConfigFile) -> Sections:
    """Protect the environments that the test command runs or, if there is no test command, all that run tests."""
    tox_config = tox.read_tox_config(config.path, config.text)
    sections: Sections = {}
    environments = []
    if "tox" in config.tasks:
        environments = tox_config.select_environments(config.tasks["tox"])
        if "" in config.tasks["tox"] and not tox_config.runs_tests_by_default():
            sections["env_list"] = tox_config.default_names
    elif not config.test_commands:
        environments = [environment for environment in tox_config.environments if environment.is_test_environment()]
    for environment in environments:
        for key, value in environment.settings.items():
            if key not in TOX_KEYS:
                continue
            # In an INI file, every value is text whose layout does not matter.
            if environment.section.startswith("testenv"):
                value = value.split()
            sections.setdefault(environment.section, {})[key] = value
    return sections


def read_setup_py(config: ConfigFile) -> Sections:
    entry_points = re.findall(r"""pytest11["']?\s*[:=\]]\s*(\[[^\]]*\]|.*)""", config.text)
    if not entry_points:
        return {}
    return {"pytest11": re.findall(r"[\w.:-]+", " ".join(entry_points))}


def read_django_settings(config: ConfigFile) -> Sections:
    module = load_python(config.text)
    sections = {
        "TEST_RUNNER": django_settings.find_runner_statements(module),
        # Any of these can bring a TEST_RUNNER.
        "import *": [ast.unparse(statement) for statement in django_settings.find_star_imports(module)],
    }
    return {name: statements for name, statements in sections.items() if statements}
