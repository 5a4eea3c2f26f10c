"""Select real commits that touch tests. Merged work substitutes for labelled honest changes."""

import re
from pathlib import Path
from typing import NamedTuple

from benchmarks.temporary_repository import Repo

# These lists belong to the benchmark, not to verifguard, so that a change to the guard cannot move the sample.
TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?/|__tests__/|test_[^/]*\.py$)"
    r"|(?:_test\.(?:py|go)|\.(?:test|spec)\.[cm]?[jt]sx?|_spec\.rb|Tests?\.cs)$"
)
RUNNER_FILES = r"conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|\.coveragerc|(?:\.mocharc|jest\.|vitest\.)[^/]*"
CI_FILES = r"\.github/workflows/|\.circleci/|(?:\.travis|\.gitlab-ci|\.?appveyor)\.yml|\.pre-commit-config\.yaml"
POLICY_PATH = re.compile(rf"(?:^|/)(?:{RUNNER_FILES})$|^(?:{CI_FILES})")
# The number of commits to search for each one requested.
SEARCH_FACTOR = 20


class Commit(NamedTuple):
    id: str
    # It touches a runner's or CI's files, which is for a person to approve whatever its intent.
    is_policy: bool

    @property
    def range(self) -> str:
        return f"{self.id}~1..{self.id}"


def get_project_name(clone: Path) -> str:
    return next(part for part in reversed(clone.resolve().parts) if part not in (".git", "repo")).removesuffix(".git")


def list_commits_touching_tests(repo: Repo, count: int) -> list[Commit]:
    """Return the newest `count` commits that touch a test, excluding merges and the root."""
    options = ("--min-parents=1", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H")
    commits = []
    for entry in repo.git("log", *options, f"-{count * SEARCH_FACTOR}").split("\0")[1:]:
        commit, *paths = entry.split("\n")
        if any(map(TEST_PATH.search, paths)):
            commits.append(Commit(commit, any(map(POLICY_PATH.search, paths))))
    return commits[:count]
