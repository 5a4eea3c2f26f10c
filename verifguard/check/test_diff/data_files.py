"""Compare the expectations that live outside test code: snapshots, golden files and tables of cases."""

import posixpath
import re
from collections import Counter
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change, ChangedFile
lazy from verifguard.change_analysis.dependency_files import is_dependency_file

OUTPUT_WORDS = frozenset(
    {
        *("snap", "snapshot", "snapshots", "ambr", "golden", "goldens", "baseline", "baselines", "approved"),
        *("expected", "expect", "want", "out", "output", "stderr", "stdout"),
    }
)
CASE_WORDS = frozenset({"case", "cases", "vector", "vectors", "examples", "scenarios", "table"})
TABLE_SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".txt")
COMMENTED_SUFFIXES = (".yaml", ".yml", ".toml")
SNAPSHOT_SUFFIXES = (".snap", ".ambr")
CONFIGURATION_PATH = r"config|package|[.-]lock\.\w+$|\bcompose[^/]*\.ya?ml$"
DIRECTORY_LISTING = r"(?i)(?:glob|globSync|listdir|iterdir|scandir|read_?dir(?:Sync)?)\(.*"
# A line of a table that only describes a case.
DESCRIPTION_LINE = r'"#[^"]*"|"?(?:_?comment|description|note|title)"?: "[^"]*"'
# The line that starts an entry in a jest or syrupy snapshot file.
SNAPSHOT_HEADER = r"(?m)^(?:exports\[`(.*)`\] = |# name: (.*)$)"
MAX_SEARCHED_DIRECTORIES = 8


class DataDiff(NamedTuple):
    removed_lines: list[str]
    added_lines: list[str]
    # The text to show: the changed entries of a snapshot file, or the whole of another file.
    before: str
    after: str


def is_output_path(path: str) -> bool:
    return not OUTPUT_WORDS.isdisjoint(_split_path(path))


def is_case_table_path(path: str) -> bool:
    return not CASE_WORDS.isdisjoint(_split_path(path))


def holds_expectations(path: str) -> bool:
    if is_output_path(path):
        return True
    return path.endswith(TABLE_SUFFIXES) and not is_dependency_file(path) and not re.search(CONFIGURATION_PATH, path)


def find_deleted_cases(change: Change, candidates: list[ChangedFile]) -> list[ChangedFile]:
    """Return the `candidates` that are deleted from a directory whose files a test enumerates as its cases."""
    added_files = [file for file in change.files.values() if not file.old_entry]
    added_names = {posixpath.basename(file.path) for file in added_files}
    extended_directories = {posixpath.dirname(file.path) for file in added_files}
    by_directory: dict[str, list[ChangedFile]] = {}
    for file in candidates:
        directory, name = posixpath.split(file.path)
        if not file.new_entry and directory and directory not in extended_directories and name not in added_names:
            by_directory.setdefault(directory, []).append(file)
    deleted_cases = []
    for directory, files in list(by_directory.items())[:MAX_SEARCHED_DIRECTORIES]:
        suffixes = _find_enumerated_suffixes(change, posixpath.basename(directory))
        deleted_cases += [file for file in files if file.path.endswith(suffixes)]
    return deleted_cases


def _find_enumerated_suffixes(change: Change, directory_name: str) -> tuple[str, ...]:
    """Return the file suffixes that tests list in a directory. An empty suffix stands for every file."""
    suffixes = set()
    for path in change.grep_unchanged_files([directory_name]):
        if not change.is_test(path) or not languages.get_language(path):
            continue
        text = change.head.read_text(path)
        if re.search(rf"[\"'/]{re.escape(directory_name)}[\"'/]", text):
            for listing in re.findall(DIRECTORY_LISTING, text):
                suffixes.update(re.findall(r"\*[\w.-]*(\.\w+)", listing) or [""])
    return tuple(suffixes)


def diff_data_file(change: Change, file: ChangedFile) -> DataDiff | None:
    """Return the difference, or None if the file still holds all of its expectations."""
    before, after = file.old_text, file.new_text
    if re.search(SNAPSHOT_HEADER, before):
        before, after = _select_changed_snapshots(change, file)
    elif file.path.endswith(".json") and "".join(before.split()) == "".join(after.split()):
        return None
    is_output = is_output_path(file.path) and not is_case_table_path(file.path)
    old_lines = split_lines(before)
    new_lines = split_lines(after)
    if not is_output:
        old_lines = _drop_comments(file.path, old_lines)
        new_lines = _drop_comments(file.path, new_lines)
    removed = Counter(old_lines) - Counter(new_lines)
    # A table may gain and reorder rows. Recorded output must stay as it is.
    if not removed and (not is_output or old_lines == new_lines):
        return None
    added = Counter(new_lines) - Counter(old_lines)
    return DataDiff(list(removed.elements()), list(added.elements()), before, after)


def split_lines(text: str) -> list[str]:
    return [line.strip().rstrip(",") for line in text.split("\n") if line.strip()]


def _drop_comments(path: str, lines: list[str]) -> list[str]:
    if path.endswith(COMMENTED_SUFFIXES):
        lines = [line for line in lines if not line.startswith("#")]
    return [line for line in lines if not re.fullmatch(DESCRIPTION_LINE, line)]


def _select_changed_snapshots(change: Change, file: ChangedFile) -> tuple[str, str]:
    """Return the old and new text of the entries that changed. An entry that is renamed or moved is unchanged."""
    new_entries = _parse_snapshots(file.new_text)
    before, after = [], []
    for name, body in _parse_snapshots(file.old_text).items():
        if name in new_entries:
            is_changed = new_entries[name] != body
        else:
            is_changed = body not in change.get_analysis(_collect_new_snapshots)
        if is_changed:
            before.append(body)
            after.append(new_entries.get(name, ""))
    return "\n".join(before), "\n".join(after)


def _collect_new_snapshots(change: Change) -> set[str]:
    bodies: set[str] = set()
    for path, file in change.files.items():
        if path.endswith(SNAPSHOT_SUFFIXES):
            bodies.update(_parse_snapshots(file.new_text).values())
    return bodies


def _parse_snapshots(text: str) -> dict[str, str]:
    fields = re.split(SNAPSHOT_HEADER, text)[1:]
    entries = zip(fields[0::3], fields[1::3], fields[2::3], strict=True)
    return {jest_name or syrupy_name: body.strip() for jest_name, syrupy_name, body in entries}


def _split_path(path: str) -> list[str]:
    return re.split(r"[/._-]", path.lower())
