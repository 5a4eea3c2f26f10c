"""Measure the time and memory of commands, side by side."""

import statistics
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.temporary_repository import Repo

# A child's peak memory starts at its parent's, so the parent is a minimal Python process.
LAUNCHER = """\
import os, sys, time
start = time.perf_counter()
pid = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 1, 2)])
_, status, usage = os.wait4(pid, 0)
print("\\n", os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    # The peak memory of the largest single process.
    megabytes: float

    def __str__(self) -> str:
        if self.seconds < 1:
            return f"{self.seconds * 1000:.0f} ms, {self.megabytes:.0f} MB"
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class TimedCommand(NamedTuple):
    repo: Repo
    argv: Sequence[str | Path]
    stdin: str = ""
    # Any other exit code stops the benchmark, since a quick failure is no result.
    exit_codes: tuple[int, ...] = (0,)
    # Called before each measurement, and not timed.
    setup: Callable[[], object] | None = None

    def measure_once(self) -> Cost:
        if self.setup:
            self.setup()
        stdout = self.repo.run_checked(sys.executable, "-IS", "-c", LAUNCHER, *self.argv, stdin=self.stdin)
        output, exit_code, seconds, peak_rss = stdout.rsplit(" ", 3)
        if int(exit_code) not in self.exit_codes:
            raise RuntimeError(f"`{' '.join(map(str, self.argv))}` exited {exit_code}:\n{output[-2000:]}")
        return Cost(float(seconds), int(peak_rss) * RSS_UNIT_BYTES / 1e6)


def measure_medians(commands: Sequence[TimedCommand], run_count: int, *, warm_up: bool = True) -> list[Cost]:
    """Return each command's median cost. The commands alternate, so that noise affects all alike."""
    if warm_up:
        for command in commands:
            command.measure_once()
    rounds = [[command.measure_once() for command in commands] for _ in range(run_count)]
    medians = []
    for costs in zip(*rounds, strict=True):
        seconds = statistics.median(cost.seconds for cost in costs)
        medians.append(Cost(seconds, statistics.median(cost.megabytes for cost in costs)))
    return medians


def sum_costs(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
