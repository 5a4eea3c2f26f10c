"""The settings of one benchmark run, and the rows that it prints."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.timing import Cost, TimedCommand, measure_medians
from benchmarks.temporary_repository import Files, Repo, create_repository

SLOW_RUN_DIVISOR = 5


class Row(NamedTuple):
    work: str
    cost: str
    beside: str = ""
    result: str = ""
    target: str = ""
    met: str = ""

    def with_target(self, target: str, is_met: bool) -> Row:
        if is_met:
            return self._replace(target=target, met="yes")
        return self._replace(target=target, met="no")


def make_speedup_row(work: str, cost: Cost, checkwash_cost: Cost, minimum: float) -> Row:
    speedup = checkwash_cost.seconds / cost.seconds
    row = Row(work, str(cost), f"checkwash: {checkwash_cost}", f"{speedup:.1f}× as fast")
    return row.with_target(f"at least {minimum:g}×", speedup >= minimum)


def make_ratio_row(work: str, cost: Cost, reference: str, reference_cost: Cost, maximum: float | None = None) -> Row:
    ratio = cost.seconds / reference_cost.seconds
    row = Row(work, str(cost), f"{reference}: {reference_cost}", f"{ratio:.2f}× the time")
    if maximum is None:
        return row
    return row.with_target(f"at most {maximum:g}×", ratio <= maximum)


class Context(NamedTuple):
    env: dict[str, str]
    # The bin directory with verifguard.
    bin_directory: Path
    checkwash: Path
    clones: Sequence[Path]
    # Each is a clone with its dependencies installed, and its test command.
    suites: Sequence[tuple[Path, str]]
    commit_count: int
    run_count: int
    size_divisor: int

    @contextmanager
    def create_repository(self, *commits: Files, init_arguments: Sequence[str] | None = None) -> Iterator[Repo]:
        with create_repository(self.env) as repo:
            repo.commit(*commits)
            if init_arguments is not None:
                repo.run_checked("verifguard", "init", *init_arguments)
                repo.commit_worktree()
            yield repo

    def measure(self, *commands: TimedCommand) -> list[Cost]:
        return measure_medians(commands, self.run_count)

    def measure_slow(self, *commands: TimedCommand, warm_up: bool = True) -> list[Cost]:
        return measure_medians(commands, max(1, self.run_count // SLOW_RUN_DIVISOR), warm_up=warm_up)
