"""Run mutants one at a time, within a time budget."""

import time
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from verifguard.verify.coverage import Coverage
from verifguard.verify.mutation.mutants import Mutant, render_files
from verifguard.verify.results import EXECUTED_STATUSES, Status, TestResult
from verifguard.verify.selection import select_only
from verifguard.verify.snapshots.snapshot import Snapshot
from verifguard.verify.steps import StepContext
from verifguard.verify.suite import RunOptions, SuiteTimeoutError

# The default budget, as shares of the suite's time: for the mutants, and for them with the other runs of new tests.
MUTANT_TIME_SHARE = 0.5
TOTAL_TIME_SHARE = 0.75
MIN_DEFAULT_BUDGET_SECONDS = 2.0
# A mutant that takes this multiple of the unmutated run, plus the margin, is taken to loop forever.
HANG_FACTOR = 3
HANG_MARGIN_SECONDS = 1
# `go test` runs `go vet` first, which takes time and may object to mutated code.
NO_LINT_ARGUMENTS = {"go": ["-vet=off"]}


class MutantStatus(Enum):
    KILLED = auto()
    SURVIVED = auto()
    # It did not compile or load.
    INVALID = auto()
    OVER_BUDGET = auto()


class MutationReport(NamedTuple):
    killed: Sequence[Mutant] = ()
    survived: Sequence[Mutant] = ()
    # The mutants that did not fit in the budget.
    omitted_count: int = 0


def compute_budget(context: StepContext, elapsed_time: float) -> float:
    """Return the seconds that one suite's mutants may take, after other runs of its new tests took `elapsed_time`."""
    settings = context.change.manifest.tests
    if settings.mutation_timeout is None:
        suite_time = context.head_run.duration
        budget = min(MUTANT_TIME_SHARE * suite_time, TOTAL_TIME_SHARE * suite_time - elapsed_time)
        return max(budget, MIN_DEFAULT_BUDGET_SECONDS)
    return settings.mutation_timeout / len(settings.command)


class MutationTester:
    def __init__(
        self, context: StepContext, tests: Sequence[TestResult], coverage: Coverage, normal_duration: float
    ) -> None:
        """`tests` pass on the unmutated code in `normal_duration` seconds, with `coverage`."""
        self.context = context
        self.tests = tests
        self.coverage = coverage
        self.normal_duration = normal_duration

    def run_mutants(self, mutants: Sequence[Mutant], budget: float) -> MutationReport:
        """Run `mutants` in order until `budget` seconds are used."""
        if not (mutants and budget):
            return MutationReport()
        request = self.context.request
        request.progress(f"running up to {len(mutants)} mutants for at most {budget:.0f} s")
        mutants_by_status: dict[MutantStatus, list[Mutant]] = {status: [] for status in MutantStatus}
        with self.context.suite.open_snapshot(self.context.change.head) as snapshot:
            deadline = time.monotonic() + budget
            # The run with coverage is slower than a mutant's, and may have included a full build.
            shortest_duration = self.normal_duration / 2
            for index, mutant in enumerate(mutants):
                start_time = time.monotonic()
                status = MutantStatus.OVER_BUDGET
                if deadline - start_time > shortest_duration:
                    request.progress_counts(f"{index} of {len(mutants)} mutants")
                    status = self._run_mutant(snapshot, mutant, deadline - start_time)
                    shortest_duration = min(time.monotonic() - start_time, self.normal_duration)
                mutants_by_status[status].append(mutant)
        return MutationReport(
            killed=mutants_by_status[MutantStatus.KILLED],
            survived=mutants_by_status[MutantStatus.SURVIVED],
            omitted_count=len(mutants_by_status[MutantStatus.OVER_BUDGET]),
        )

    def _run_mutant(self, snapshot: Snapshot, mutant: Mutant, remaining_time: float) -> MutantStatus:
        path = mutant.outline.path
        tests = self.coverage.filter_reaching_tests(self.tests, path, mutant.statement.lines)
        hang_timeout = HANG_FACTOR * self.normal_duration + HANG_MARGIN_SECONDS
        files = render_files([(mutant.outline, mutant.edit)])
        options = RunOptions(
            files=files, timeout=min(hang_timeout, remaining_time), fail_fast=True, runner_arguments=NO_LINT_ARGUMENTS
        )
        try:
            run = self.context.suite.run_in(snapshot, "", select_only(self.context.head_run, tests), options)
        except SuiteTimeoutError:
            if remaining_time < hang_timeout:
                return MutantStatus.OVER_BUDGET
            return MutantStatus.KILLED
        finally:
            snapshot.restore_file(path)
        statuses = {run.get_result(test).status for test in tests}
        if statuses == {Status.PASSED}:
            return MutantStatus.SURVIVED
        if statuses.intersection(EXECUTED_STATUSES) - {Status.PASSED}:
            return MutantStatus.KILLED
        return MutantStatus.INVALID
