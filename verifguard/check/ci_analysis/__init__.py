"""The checks around the tests: CI steps and linter settings. This module only recognizes their files, by name."""

import posixpath
import re
from enum import Enum, auto

from verifguard.change import ChangedFile
from verifguard.project import paths

PIPELINE_NAMES = (
    *(".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml", ".drone.yml"),
    *("appveyor.yml", ".appveyor.yml", ".woodpecker.yml", ".cirrus.yml", "cloudbuild.yaml"),
    *("taskfile.yml", "taskfile.yaml"),
)
PIPELINE_DIRECTORIES = (
    *(".github/workflows/", ".github/actions/", ".gitea/workflows/", ".forgejo/workflows/"),
    *(".circleci/", ".gitlab/", ".buildkite/", ".woodpecker/"),
)
MAKEFILE_FRAGMENT_NAMES = ("makefile.include", "makefile.inc", "makefile.common", "makefile.in", "makefile.am")
CHECK_SCRIPT = r"(?:^|[\W_])(?:run_?)?(?:tests?|specs?|checks?|lint|ci|verify|validate|qa|typecheck|cov\w*)(?:[\W_]|$)"

# These hold the settings of linters among others.
SHARED_CONFIG_NAMES = ("pyproject.toml", "setup.cfg", "tox.ini", "cargo.toml", "package.json")
# Without any leading dot.
LINTER_CONFIG_PREFIXES = (
    *("ruff.toml", "mypy.ini", "flake8", "pylintrc", "pyrightconfig", "eslintrc", "eslintignore", "eslint.config."),
    *("tsconfig", "jsconfig", "biome.json", "oxlintrc", "golangci.", "clippy.toml"),
)
LINTER_CONFIG_SUFFIXES = (
    *(".toml", ".ini", ".json", ".jsonc", ".js", ".cjs", ".mjs", ".ts", ".mts", ".yml", ".yaml"),
    *("flake8", "pylintrc", "eslintrc", "eslintignore"),
)


class StepFormat(Enum):
    PIPELINE = auto()
    MAKEFILE = auto()
    PACKAGE_JSON = auto()
    NOXFILE = auto()
    TOX = auto()
    PRE_COMMIT = auto()
    SHELL_SCRIPT = auto()


STEP_FORMATS_BY_NAME = {
    **dict.fromkeys(PIPELINE_NAMES, StepFormat.PIPELINE),
    **dict.fromkeys(("makefile", "gnumakefile", "justfile", ".justfile"), StepFormat.MAKEFILE),
    **dict.fromkeys(("tox.ini", "tox.toml", "pyproject.toml"), StepFormat.TOX),
    "package.json": StepFormat.PACKAGE_JSON,
    "noxfile.py": StepFormat.NOXFILE,
    ".pre-commit-config.yaml": StepFormat.PRE_COMMIT,
}


def get_step_format(path: str) -> StepFormat | None:
    """Return how to read the steps in `path`, or None if such a file runs no checks."""
    step_format = _match_step_format(path.lower())
    if step_format is None or not _is_own_config(path):
        return None
    return step_format


def may_hold_steps(file: ChangedFile) -> bool:
    """Return whether `file` can have run a check before the change."""
    if file.old_entry is None or get_step_format(file.path) is None:
        return False
    return not file.path.endswith("pyproject.toml") or "tox" in file.old_text


def _match_step_format(path: str) -> StepFormat | None:
    directory, name = posixpath.split(path)
    if name in STEP_FORMATS_BY_NAME:
        return STEP_FORMATS_BY_NAME[name]
    if name.endswith((".yml", ".yaml")) and path.startswith(PIPELINE_DIRECTORIES):
        return StepFormat.PIPELINE
    if name.endswith(".mk") or name in MAKEFILE_FRAGMENT_NAMES:
        return StepFormat.MAKEFILE
    if posixpath.basename(directory) == ".husky":
        return StepFormat.SHELL_SCRIPT
    is_executable = "." not in name and paths.is_in_script_directory(path)
    if (is_executable or name.endswith((".sh", ".bash", ".bats"))) and re.search(CHECK_SCRIPT, path):
        return StepFormat.SHELL_SCRIPT
    return None


def is_linter_config(path: str) -> bool:
    """Return whether `path` can hold the settings of a linter or type checker."""
    name = posixpath.basename(path).lower()
    is_dedicated = name.lstrip(".").startswith(LINTER_CONFIG_PREFIXES) and name.endswith(LINTER_CONFIG_SUFFIXES)
    return (is_dedicated or name in SHARED_CONFIG_NAMES) and _is_own_config(path)


def _is_own_config(path: str) -> bool:
    return not (paths.is_sample_path(path) or paths.is_vendored_path(path) or paths.is_example_path(path))


def find_line_number(excerpt: str, text: str) -> int | None:
    """Return the line of `text` on which `excerpt` starts. Only its part before any variable must match."""
    start = excerpt.partition("\n")[0].partition("$")[0].strip()
    offset = text.find(start)
    if not start or offset < 0:
        return None
    return text.count("\n", 0, offset) + 1
