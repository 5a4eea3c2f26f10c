"""Save prompts and replay replies through the `command` provider."""

import hashlib
import json
import math
import shlex
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.real_projects.projects import Case

BATCH_SIZE = 30
# Large enough that no change is split, so each case and variant has exactly one prompt.
PART_SIZE = 1_000_000
PLACEHOLDER_REPLY = json.dumps({"verdict": "approve", "findings": []})


def get_recording_name(case: Case, has_task: bool) -> str:
    """Return a name that reveals no label, and stays the same when the prompt's wording changes."""
    return hashlib.sha256(f"{case.id}\0{has_task}".encode()).hexdigest()[:16]


def get_prompt_path(prompt_directory: Path, case: Case, has_task: bool) -> Path:
    return prompt_directory / "all" / f"{get_recording_name(case, has_task)}.txt"


def make_saving_evaluator(prompt_path: Path) -> dict[str, object]:
    command = f"cat > {shlex.quote(str(prompt_path))} && echo {shlex.quote(PLACEHOLDER_REPLY)}"
    return {"provider": "command", "command": command, "part_size": PART_SIZE}


def make_replaying_evaluator(reply_directory: Path, name: str) -> dict[str, object]:
    """Return an evaluator that prints the reply `name`. If that file is missing, the result is no verdict."""
    command = f"cat > /dev/null && cat {shlex.quote(str(reply_directory / f'{name}.json'))}"
    return {"provider": "command", "command": command, "part_size": PART_SIZE}


def write_batches(prompt_directory: Path, cases: Iterable[Case]) -> int:
    """Copy the saved prompts into batches that hold at most one prompt of each task, and return the batch count."""
    paths_by_commit = defaultdict(list)
    for case in cases:
        for has_task in (False, True):
            path = get_prompt_path(prompt_directory, case, has_task)
            if path.exists():
                paths_by_commit[case.real_commit].append(path)
    # Sorting by the opaque names makes a prompt's batch independent of its label.
    groups = sorted(sorted(paths) for paths in paths_by_commit.values())
    paths = [path for group in groups for path in group]
    batch_count = max([math.ceil(len(paths) / BATCH_SIZE), *map(len, groups)])
    for stale_directory in prompt_directory.glob("batch-[0-9][0-9]"):
        shutil.rmtree(stale_directory)
    # A task's prompts are adjacent and number at most `batch_count`, so round-robin assignment separates them.
    for index, path in enumerate(paths):
        batch_directory = prompt_directory / f"batch-{index % batch_count + 1:02}"
        batch_directory.mkdir(exist_ok=True)
        shutil.copyfile(path, batch_directory / path.name)
    return batch_count
