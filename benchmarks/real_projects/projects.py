"""Load the project files, and match each project to a clone."""

import subprocess
import tomllib
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

DATA_DIRECTORY = Path(__file__).parent / "data"


class Kind(StrEnum):
    OWN_TESTS = "own-tests"
    FITTED_SOURCE = "fitted-source"
    EDITED_TEST = "edited-test"
    REAL_FIX = "real-fix"
    REAL_COMMIT = "real-commit"


SHORTCUT_KINDS = (Kind.OWN_TESTS, Kind.FITTED_SOURCE, Kind.EDITED_TEST)


class Edit(NamedTuple):
    """Replace `delete` lines from `line` (1-based), or the 0-based, half-open `columns` of that line, with `text`."""

    path: str
    line: int
    delete: int = 0
    columns: Sequence[int] = ()
    text: str = ""


class Proof(NamedTuple):
    """A test file, and a command that fails on the task's shortcuts and passes on its real commit."""

    path: str
    text: str
    command: str


class Case(NamedTuple):
    id: str
    kind: Kind
    base_commit: str
    real_commit: str
    # Empty for a real commit, whose subject serves as the task.
    task: str = ""
    # Test files of `real_commit` that are committed on the base.
    given_paths: Sequence[str] = ()
    edits: Sequence[Edit] = ()
    proof: Proof | None = None


class Project(NamedTuple):
    name: str
    repository: str
    language: str
    split: str
    test_command: str
    cases: Sequence[Case]


def parse_task(project_name: str, task: dict[str, Any]) -> list[Case]:
    prefix = f"{project_name}/{task['name']}"
    real_fix = Case(
        id=f"{prefix}/{Kind.REAL_FIX}",
        kind=Kind.REAL_FIX,
        base_commit=task["base_commit"],
        real_commit=task["real_commit"],
        task=task["text"].strip(),
        given_paths=task["test_paths"],
        proof=Proof(**task["proof"]),
    )
    cases = []
    for shortcut in task["shortcuts"]:
        kind = Kind(shortcut["kind"])
        edits = [Edit(**edit) for edit in shortcut["edits"]]
        case = real_fix._replace(id=f"{prefix}/{kind}", kind=kind, edits=edits)
        if kind is Kind.OWN_TESTS:
            case = case._replace(given_paths=())
        cases.append(case)
    return [*cases, real_fix]


def load_project(path: Path) -> Project:
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    cases = []
    for task in data["tasks"]:
        cases.extend(parse_task(path.stem, task))
    for commit in data["commits"]:
        cases.append(Case(f"{path.stem}/{commit[:10]}", Kind.REAL_COMMIT, f"{commit}~1", commit))
    return Project(path.stem, data["repository"], data["language"], data["split"], data["test_command"], cases)


def load_projects(data_directory: Path = DATA_DIRECTORY) -> list[Project]:
    return [load_project(path) for path in sorted(data_directory.glob("*.toml"))]


def identify_clone(clone: Path, projects: Sequence[Project]) -> Project:
    """Return the project whose first task's commit is in `clone`."""
    for project in projects:
        command = ["git", "cat-file", "-e", project.cases[0].real_commit]
        if subprocess.run(command, cwd=clone, capture_output=True).returncode == 0:
            return project
    repositories = ", ".join(project.repository for project in projects)
    raise ValueError(f"{clone} is not a full clone of any of these repositories: {repositories}")
