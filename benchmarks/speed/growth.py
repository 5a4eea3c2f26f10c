"""Measure how cost grows with the size of a change, a file, a history or a repository."""

from collections.abc import Iterator

from benchmarks.speed import chains, workloads
from benchmarks.speed.context import Context, Row, make_ratio_row
from benchmarks.speed.timing import TimedCommand
from benchmarks.temporary_repository import LAST_COMMIT, Files

CHECK = ("verifguard", "check", LAST_COMMIT)
PUSH_HOOK = ("verifguard-hook", "push", "origin", "unused")
PUSHED_REFS = "refs/heads/main HEAD refs/heads/main 0000000\n"


def _generate_change(size: int) -> list[Files]:
    return [workloads.generate_modules(size), workloads.generate_modules(size, edited=True)]


def _generate_file(size: int) -> list[Files]:
    return [workloads.generate_module(0, size), workloads.generate_module(0, size, edited=True)]


def _generate_chains(size: int) -> list[Files]:
    return [chains.BASE, chains.generate_chains(size)]


def _generate_history(size: int) -> list[Files]:
    return [workloads.generate_module(0), *workloads.generate_history(size), workloads.SMALL_EDIT]


def time_growth(context: Context) -> Iterator[Row]:
    for work, generate_commits, base_size, argv in (
        ("`check`, a change of {:,} test files", _generate_change, 100, CHECK),
        ("`check`, a file of {:,} tests", _generate_file, 500, CHECK),
        ("`check`, chains of {:,} branches or operators", _generate_chains, 20, CHECK),
        ("`check`, chains of {:,} branches or operators", _generate_chains, 200, CHECK),
        ("`check`, after {:,} commits", _generate_history, 1000, CHECK),
        ("the push hook, a first push of {:,} commits", _generate_history, 1000, PUSH_HOOK),
    ):
        size = max(1, base_size // context.size_divisor)
        with (
            context.create_repository(*generate_commits(size)) as small_repo,
            context.create_repository(*generate_commits(10 * size)) as large_repo,
        ):
            commands = [TimedCommand(repo, argv, PUSHED_REFS) for repo in (small_repo, large_repo)]
            small_cost, large_cost = context.measure_slow(*commands, warm_up=False)
        yield make_ratio_row(work.format(10 * size), large_cost, "a tenth the size", small_cost, 12)


def time_large_repository(context: Context) -> Iterator[Row]:
    file_count = 100_000 // context.size_divisor
    with (
        context.create_repository(workloads.generate_project(100)) as small_repo,
        context.create_repository(workloads.generate_project(file_count)) as large_repo,
    ):
        commands = []
        for repo in (small_repo, large_repo):
            repo.stage(workloads.SMALL_EDIT)
            commands.append(TimedCommand(repo, ("verifguard", "check")))
        small_cost, large_cost = context.measure(*commands)
    work = f"`check`, a small staged commit among {file_count:,} files"
    yield make_ratio_row(work, large_cost, "among 100", small_cost, 2)
