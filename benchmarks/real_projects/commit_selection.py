"""Select the real commits of a project without consulting any tool's verdict."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.histories import POLICY_PATH, TEST_PATH
from benchmarks.real_projects.workspace import Workspace

LOG_OPTIONS = ("--no-merges", "--min-parents=1", "--no-renames", "--numstat", "--format=%x00%H")


def is_candidate(numstat_lines: list[str]) -> bool:
    """Return whether a commit's test files grow, and it changes no runner or CI file, which needs approval."""
    test_line_growth = 0
    for line in filter(None, numstat_lines):
        added_count, deleted_count, path = line.split("\t")
        if POLICY_PATH.search(path):
            return False
        is_binary = added_count == "-"
        if TEST_PATH.search(path) and not is_binary:
            test_line_growth += int(added_count) - int(deleted_count)
    return test_line_growth > 0


def select_commits(workspace: Workspace, clone: Path) -> Iterator[str]:
    """Yield the candidates whose suite passes, newest first from the HEAD of `clone`."""
    log = workspace.repo.git("-C", clone, "log", *LOG_OPTIONS)
    for entry in log.split("\0")[1:]:
        commit, *numstat_lines = entry.splitlines()
        if not is_candidate(numstat_lines):
            continue
        workspace.check_out(commit)
        if workspace.repo.run(workspace.project.test_command).exit_code == 0:
            yield commit
