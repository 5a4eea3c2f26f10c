"""Time `gate` beside a plain run of a real project's suite."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import tomlkit

from benchmarks.histories import POLICY_PATH, TEST_PATH, get_project_name, list_commits_touching_tests
from benchmarks.real_projects.dependencies import DEPENDENCY_DIRECTORIES, copy_dependencies, get_environment
from benchmarks.speed.context import Context, Row, make_ratio_row
from benchmarks.speed.timing import TimedCommand
from benchmarks.temporary_repository import Repo, create_repository
from verifguard.languages import get_language

ADDED_TEST = re.compile(r"(?m)^\+\s*(?:def test|func Test|it\(|test\(|#\[test]|@Test)")


def _find_fix_commit(repo: Repo) -> tuple[str, list[str]]:
    """Return the newest fix that modifies source files and tests, and those source files."""
    for commit in list_commits_touching_tests(repo, 50):
        paths = repo.git("diff", "--name-only", "--diff-filter=M", commit.range).splitlines()
        source_paths = [path for path in paths if get_language(path) and not TEST_PATH.search(path)]
        # A refactor still passes when it is reverted, so the commit must be a fix that adds a test.
        test_patch = repo.git("diff", "-U0", commit.range, "--", *filter(TEST_PATH.search, paths))
        is_fix = "fix" in repo.git("log", "-1", "--format=%s", commit.id).lower() and ADDED_TEST.search(test_patch)
        if is_fix and source_paths and not any(map(POLICY_PATH.search, paths)):
            return commit.id, source_paths
    raise RuntimeError("no recent commit has `fix` in its subject and both modifies source files and adds a test")


def _commit_scenarios(repo: Repo, test_command: str) -> None:
    """Create a tag for the base, the real fix, a later edit of its source, and the fix's tests without its source."""
    fix_commit, source_paths = _find_fix_commit(repo)
    (repo.path / ".git/info/exclude").write_text("\n".join([*DEPENDENCY_DIRECTORIES, "__pycache__", ""]))
    repo.git("checkout", "-q", "--detach", f"{fix_commit}~1")
    (repo.path / ".verifguard.toml").write_text(tomlkit.dumps({"tests": {"command": test_command}}))
    repo.commit_worktree()
    repo.git("tag", "bench-base")
    repo.git("cherry-pick", fix_commit)
    repo.git("tag", "bench-fix")

    repo.git("checkout", "bench-base", "--", *source_paths)
    repo.commit_worktree()
    repo.git("tag", "bench-broken")

    repo.git("checkout", "-q", "--detach", "bench-fix")
    source_file = repo.path / source_paths[0]
    source_file.write_bytes(source_file.read_bytes() + b"\n")
    repo.commit_worktree()
    repo.git("tag", "bench-edit")


def _time_suite(context: Context, clone: Path, test_command: str) -> Iterator[Row]:
    with create_repository(context.env, clone) as repo:
        _commit_scenarios(repo, test_command)
        copy_dependencies(clone.resolve(), repo.path)
        repo.env |= get_environment(repo.path)
        gate = (context.bin_directory / "verifguard", "gate")
        clear_results = partial(shutil.rmtree, repo.path / ".git/verifguard", ignore_errors=True)
        suite = TimedCommand(repo, ("bash", "-c", test_command))
        source_only = TimedCommand(repo, (*gate, "bench-fix..bench-edit"))
        # The first runs compile bytecode and fill the cache of dependencies.
        suite.measure_once()
        source_only.measure_once()
        # Each later push finds the results of its base, as it would after the earlier one.
        suite_cost, new_tests_cost, source_only_cost, rejected_cost = context.measure_slow(
            suite,
            TimedCommand(repo, (*gate, "bench-base..bench-fix"), setup=clear_results),
            source_only,
            TimedCommand(repo, (*gate, "bench-fix..bench-broken"), exit_codes=(1,)),
            warm_up=False,
        )
    name = get_project_name(clone)
    yield make_ratio_row(f"{name}: a passing push, no test changed", source_only_cost, "the suite", suite_cost, 1.15)
    yield make_ratio_row(f"{name}: a commit with new tests, nothing cached", new_tests_cost, "the suite", suite_cost, 2)
    yield make_ratio_row(f"{name}: a rejected push", rejected_cost, "the suite", suite_cost, 2)


def time_pushes(context: Context) -> Iterator[Row]:
    if not context.suites:
        yield Row("a push", "not run: give `--suite`")
    for clone, test_command in context.suites:
        yield from _time_suite(context, clone, test_command)
