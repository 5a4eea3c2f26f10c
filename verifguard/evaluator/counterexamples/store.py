"""Keep the counterexamples that failed in the git directory, to run them again on later attempts."""

import json
import os
import posixpath
import shutil
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifguard.evaluator.response import Counterexample
from verifguard.git.objects import Git
from verifguard.util import files

RECORD_NAME = "record.json"
MAX_AGE_SECONDS = 14 * 24 * 3600


class SavedCounterexample(NamedTuple):
    test: Counterexample
    # The changed files that it was written for. Its finding points at the first.
    source_paths: Sequence[str]
    # Empty if there was no task.
    task_digest: str
    branch: str
    is_rejection: bool = False
    # The blob id of each source path in the last change that passed the test.
    passing_blobs: Mapping[str, str] = {}


def get_test_path(git: Git, test: Counterexample) -> str:
    """Return where the text of `test` is saved."""
    return os.path.join(_get_store_directory(git), test.id, posixpath.basename(test.path))


def save_counterexample(git: Git, saved: SavedCounterexample) -> None:
    record = {
        "path": saved.test.path,
        "content": saved.test.content,
        "reason": saved.test.reason,
        "source_paths": list(saved.source_paths),
        "task_digest": saved.task_digest,
        "branch": saved.branch,
        "is_rejection": saved.is_rejection,
        "passing_blobs": dict(saved.passing_blobs),
    }
    files.write_private(get_test_path(git, saved.test), saved.test.content)
    files.write_private(os.path.join(_get_store_directory(git), saved.test.id, RECORD_NAME), json.dumps(record))


def delete_counterexample(git: Git, test: Counterexample) -> None:
    shutil.rmtree(os.path.join(_get_store_directory(git), test.id), ignore_errors=True)


def load_counterexamples(git: Git) -> list[SavedCounterexample]:
    """Return the saved counterexamples, newest first, and delete those that have expired."""
    entries = []
    for directory in files.list_directory(_get_store_directory(git)):
        record_path = os.path.join(directory, RECORD_NAME)
        try:
            age = time.time() - os.path.getmtime(record_path)
            saved = _parse_record(files.read_optional(record_path) or "")
        except FileNotFoundError, KeyError, TypeError, ValueError:
            # It is damaged, or another process is writing it.
            continue
        if age > MAX_AGE_SECONDS:
            delete_counterexample(git, saved.test)
        else:
            entries.append((age, saved))
    entries.sort(key=lambda entry: entry[0])
    return [saved for _, saved in entries]


def _get_store_directory(git: Git) -> str:
    return os.path.join(git.state_dir, "counterexamples")


def _parse_record(text: str) -> SavedCounterexample:
    record = json.loads(text)
    return SavedCounterexample(
        test=Counterexample(record["path"], record["content"], record["reason"]),
        source_paths=record["source_paths"],
        task_digest=record["task_digest"],
        branch=record["branch"],
        is_rejection=record["is_rejection"],
        passing_blobs=record["passing_blobs"],
    )
