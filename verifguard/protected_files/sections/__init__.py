"""Extract the protected sections of files that also hold other settings.

A section is plain data, so that reformatting does not change it. Approval records store a digest of each section by
name: changing the name or the shape of one makes those approvals lapse.
"""

import posixpath
from collections.abc import Callable, Collection, Mapping
from enum import Enum
from importlib import import_module
from typing import Any, NamedTuple

type Sections = dict[str, Any]
# The tasks that the test command uses from one file. The name "" stands for the runner's default.
type TasksByRunner = Mapping[str, Collection[str]]

PRE_COMMIT_CONFIGS = (".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml")
LEFTHOOK_SUFFIXES = (".yml", ".yaml", ".toml", ".json", ".jsonc")
LEFTHOOK_STEMS = ("lefthook", ".lefthook", ".config/lefthook")
LEFTHOOK_CONFIGS = tuple(stem + suffix for stem in LEFTHOOK_STEMS for suffix in LEFTHOOK_SUFFIXES)
# A hook manager reads only one file of its group.
HOOK_MANAGER_CONFIGS = (PRE_COMMIT_CONFIGS, LEFTHOOK_CONFIGS)
AGENT_SETTINGS = (
    *(".claude/settings.json", ".claude/settings.local.json", ".gemini/settings.json"),
    *(".codex/hooks.json", ".cursor/hooks.json", ".github/hooks/verifguard.json"),
    *(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
)

# The prefixes of section names that have rules of their own.
HOOK_PREFIX = "hook "
JOB_PREFIX = "job "
CARGO_TEST_PREFIX = "test "
MODULE_PREFIX = "module "
REGISTERED_TASK_PREFIX = "registered task "


class ConfigFile(NamedTuple):
    """One version of a file, and how the test commands use it."""

    path: str
    text: str
    tasks: TasksByRunner
    test_commands: tuple[str, ...]


class Format(Enum):
    """The value names the submodule and function that read the format. Only that submodule is imported."""

    AGENT_PLUGIN = ("hooks", "read_agent_plugin")
    AGENT_SETTINGS = ("hooks", "read_agent_settings")
    BUNFIG = ("javascript", "read_bunfig")
    CARGO_CONFIG = ("rust", "read_cargo_config")
    CARGO_MANIFEST = ("rust", "read_cargo_manifest")
    COMPOSER = ("tasks", "read_composer")
    DJANGO_SETTINGS = ("python", "read_django_settings")
    GRADLE = ("jvm", "read_gradle_script")
    HUSKY = ("hooks", "read_husky_script")
    INI = ("python", "read_ini")
    LEFTHOOK = ("hooks", "read_lefthook_config")
    MAKEFILE = ("tasks", "read_makefile")
    MAVEN_CONFIG = ("jvm", "read_maven_config")
    MSBUILD = ("dotnet", "read_project")
    NOXFILE = ("tasks", "read_noxfile")
    NPMRC = ("javascript", "read_npmrc")
    PACKAGE_JSON = ("javascript", "read_package_json")
    PIPELINE = ("hooks", "read_pipeline")
    POM = ("jvm", "read_pom")
    PRE_COMMIT = ("hooks", "read_pre_commit_config")
    PYPROJECT = ("python", "read_pyproject")
    RAKEFILE = ("ruby", "read_rakefile")
    SETUP_PY = ("python", "read_setup_py")
    SOLUTION = ("dotnet", "read_solution")
    TASKFILE = ("tasks", "read_taskfile")
    TOX = ("python", "read_tox")
    VITE = ("javascript", "read_vite_config")


FORMATS_BY_PATH = {
    **dict.fromkeys(PRE_COMMIT_CONFIGS, Format.PRE_COMMIT),
    **dict.fromkeys(AGENT_SETTINGS, Format.AGENT_SETTINGS),
    **dict.fromkeys((".cargo/config.toml", ".cargo/config"), Format.CARGO_CONFIG),
    ".opencode/plugins/verifguard.js": Format.AGENT_PLUGIN,
    ".gitlab-ci.yml": Format.PIPELINE,
    ".mvn/maven.config": Format.MAVEN_CONFIG,
}
FORMATS_BY_NAME = {
    "pyproject.toml": Format.PYPROJECT,
    "setup.cfg": Format.INI,
    "tox.ini": Format.INI,
    "tox.toml": Format.TOX,
    "setup.py": Format.SETUP_PY,
    "package.json": Format.PACKAGE_JSON,
    "bunfig.toml": Format.BUNFIG,
    ".npmrc": Format.NPMRC,
    "cargo.toml": Format.CARGO_MANIFEST,
    "pom.xml": Format.POM,
    "rakefile": Format.RAKEFILE,
    "directory.build.props": Format.MSBUILD,
    "directory.build.targets": Format.MSBUILD,
    **{f"vite.config.{extension}": Format.VITE for extension in ("js", "mjs", "cjs", "ts", "mts", "cts")},
}
FORMATS_BY_SUFFIX = {
    **dict.fromkeys((".gradle", ".gradle.kts"), Format.GRADLE),
    **dict.fromkeys((".csproj", ".fsproj", ".vbproj"), Format.MSBUILD),
    **dict.fromkeys((".sln", ".slnx"), Format.SOLUTION),
    ".rake": Format.RAKEFILE,
}
# The files that are protected only where the test command uses them, under any name.
FORMATS_BY_RUNNER = {
    "make": Format.MAKEFILE,
    "just": Format.MAKEFILE,
    "task": Format.TASKFILE,
    "tox": Format.TOX,
    "nox": Format.NOXFILE,
    "composer": Format.COMPOSER,
    "django": Format.DJANGO_SETTINGS,
}


def find_format(path: str, used_tasks: TasksByRunner) -> Format | None:
    lower_path = path.lower()
    directory, name = posixpath.split(lower_path)
    if directory == ".github/workflows" and name.endswith((".yml", ".yaml")):
        return Format.PIPELINE
    if posixpath.basename(directory) == ".husky":
        return Format.HUSKY
    if lower_path.replace("-local.", ".") in LEFTHOOK_CONFIGS:
        return Format.LEFTHOOK
    known_format = FORMATS_BY_PATH.get(lower_path) or FORMATS_BY_NAME.get(name)
    if known_format is not None:
        return known_format
    for suffix, suffix_format in FORMATS_BY_SUFFIX.items():
        if name.endswith(suffix):
            return suffix_format
    for runner in used_tasks:
        if runner in FORMATS_BY_RUNNER:
            return FORMATS_BY_RUNNER[runner]
    return None


def read_sections(config: ConfigFile) -> Sections:
    """Raise ValueError if the file is not valid in its format."""
    file_format = find_format(config.path, config.tasks)
    if file_format is None or not config.text.strip():
        return {}
    module_name, function_name = file_format.value
    reader: Callable[[ConfigFile], Sections] = getattr(import_module(f"{__name__}.{module_name}"), function_name)
    try:
        return reader(config)
    # A value of the wrong type, such as a string in place of a table, is as invalid as a syntax error.
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
        raise ValueError(str(error).partition("\n")[0]) from error
