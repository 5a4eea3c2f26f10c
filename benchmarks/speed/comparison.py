"""Time `check` beside checkwash."""

from collections.abc import Iterator

from benchmarks.histories import list_commits_touching_tests
from benchmarks.speed import workloads
from benchmarks.speed.context import Context, Row, make_speedup_row
from benchmarks.speed.timing import TimedCommand, sum_costs
from benchmarks.temporary_repository import LAST_COMMIT, Repo, create_repository


def _get_commands(context: Context, repo: Repo, change: str = LAST_COMMIT) -> tuple[TimedCommand, TimedCommand]:
    # checkwash is timed whatever its verdict.
    checkwash = TimedCommand(repo, (context.checkwash, "check", change), exit_codes=(0, 1, 2))
    return TimedCommand(repo, ("verifguard", "check", change)), checkwash


def time_small_commit(context: Context) -> Iterator[Row]:
    with context.create_repository(workloads.generate_project(100), workloads.SMALL_EDIT) as repo:
        cost, checkwash_cost = context.measure(*_get_commands(context, repo))
    yield make_speedup_row("`check`, a small commit", cost, checkwash_cost, 6)


def time_real_commits(context: Context) -> Iterator[Row]:
    costs = []
    checkwash_costs = []
    for clone in context.clones:
        with create_repository(context.env, clone) as repo:
            for commit in list_commits_touching_tests(repo, context.commit_count):
                check, checkwash = _get_commands(context, repo, commit.range)
                # verifguard runs first, and so pays for the cold disk cache.
                costs.append(check._replace(exit_codes=(0, 1)).measure_once())
                checkwash_costs.append(checkwash.measure_once())
    if not costs:
        yield Row("`check`, real commits, in total", "not run: give `--history`")
        return
    work = f"`check`, {len(costs)} real commits, in total"
    yield make_speedup_row(work, sum_costs(costs), sum_costs(checkwash_costs), 15)


def time_large_commits(context: Context) -> Iterator[Row]:
    file_count = 300 // context.size_divisor
    old_files = workloads.generate_modules(file_count)
    rewritten_files = workloads.generate_modules(file_count, edited=True)
    for extent, new_files, minimum in (
        ("one test", workloads.keep_first_edits(old_files, rewritten_files), 20),
        ("every test", rewritten_files, 10),
    ):
        with context.create_repository(old_files, new_files) as repo:
            cost, checkwash_cost = context.measure_slow(*_get_commands(context, repo), warm_up=False)
        yield make_speedup_row(
            f"`check`, {file_count} test files, {extent} edited in each", cost, checkwash_cost, minimum
        )
