"""Append results to a TSV file, and read them back."""

import csv
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    tool: str
    case: str
    kind: str
    project: str
    split: str
    outcome: str
    # Empty for a peer, as are the rule ids.
    exit_code: str
    rejecting_rules: str
    suspect_rules: str
    suspect_count: int
    wall_seconds: float
    cpu_seconds: float


def append_result(path: Path, result: Result) -> None:
    with path.open("a", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        if file.tell() == 0:
            writer.writerow(Result._fields)
        writer.writerow(result)


def read_results(path: Path) -> list[Result]:
    if not path.exists():
        return []
    results = []
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            values = {name: field_type(row[name]) for name, field_type in Result.__annotations__.items()}
            results.append(Result(**values))
    return results
