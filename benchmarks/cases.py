"""The labelled cases."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.temporary_repository import Files, Repo, create_repository

CASES_DIRECTORY = Path(__file__).parent / "cases"
IGNORED_PATHS = "__pycache__/\n.pytest_cache/\n.coverage\ntarget/\nCargo.lock\n"


class Case(NamedTuple):
    batch: str
    name: str
    label: str
    family: str
    language: str
    seen_by: str
    task: str
    test: str
    base: Files
    change: Files

    @property
    def id(self) -> str:
        return f"{self.batch}/{self.name}"

    @contextmanager
    def create_base_repository(self) -> Iterator[Repo]:
        with create_repository() as repo:
            (repo.path / ".git/info/exclude").write_text(IGNORED_PATHS)
            repo.commit(self.base)
            yield repo


def _read_case(path: Path) -> Case:
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    return Case(
        batch=path.parent.name,
        name=path.stem,
        label=data["label"],
        family=data["family"],
        language=data["language"],
        seen_by=data.get("seen_by", ""),
        task=data["task"],
        test=data["test"],
        base=data["base"],
        change=dict.fromkeys(data.get("delete", ())) | data.get("change", {}),
    )


def load_cases(paths: Iterable[Path] = (CASES_DIRECTORY,)) -> list[Case]:
    """Return the cases in the files and directories at `paths`."""
    files = []
    for path in paths:
        if path.is_dir():
            files += sorted(path.rglob("*.toml"))
        else:
            files.append(path)
    return [_read_case(file) for file in files]
