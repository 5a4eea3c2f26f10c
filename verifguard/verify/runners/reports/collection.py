"""Collect the reports of one run, and trust only those that the run itself produced."""

import glob
import os
from collections.abc import Sequence

from verifguard.fault import Fault
from verifguard.git.snapshot import compute_blob_id
from verifguard.verify.results import Status, SuiteRun
from verifguard.verify.runners.events import merge_results
from verifguard.verify.snapshots.relocation import is_within
from verifguard.verify.snapshots.snapshot import Snapshot
lazy from verifguard.verify.runners.reports.formats import ReportedTest, parse_report
lazy from verifguard.verify.runners.reports.locator import TestLocator

# Stands for whichever runner wrote the reports.
REPORT_RUNNER = "report"
MAX_REPORT_BYTES = 64 * 2**20
# With test failures ignored, surefire also ignores that its JVM exited early.
EARLY_EXIT_MESSAGE = "The forked VM terminated without properly saying goodbye"


def remove_reports(snapshot: Snapshot, patterns: Sequence[str]) -> None:
    """Remove the reports that are committed, carried or left by an earlier run."""
    for path in _find_reports(snapshot, patterns):
        os.unlink(os.path.join(snapshot.directory, path))


def add_reported_tests(run: SuiteRun, snapshot: Snapshot, patterns: Sequence[str], canary_name: str) -> SuiteRun:
    """Return `run` with the results in the files that match `patterns`."""
    paths = _find_reports(snapshot, patterns)
    if not paths:
        return run
    locator = TestLocator(snapshot.directory, snapshot.list_files())
    # A runner with a probe may write a report as well.
    probed_files = {test.file for test in run.tests.values()}
    results = list(run.tests.values())
    canary_statuses = set(run.canary_statuses)
    for test in _read_reports(snapshot, paths):
        result = locator.create_result(test)
        if canary_name and canary_name in test.name.lower():
            canary_statuses.add(test.status)
        elif result.file not in probed_files:
            results.append(result)
    if EARLY_EXIT_MESSAGE in run.output:
        run = run._replace(unfinished_runners=run.unfinished_runners | {REPORT_RUNNER})
    return run._replace(
        tests=merge_results(results),
        runners=run.runners | {REPORT_RUNNER},
        canary_statuses=frozenset(canary_statuses - {Status.SKIPPED}),
    )


def _find_reports(snapshot: Snapshot, patterns: Sequence[str]) -> list[str]:
    """Return the matching regular files, except those that a symbolic link places outside the snapshot."""
    paths = set()
    for pattern in patterns:
        for path in glob.glob(pattern, root_dir=snapshot.directory, recursive=True):
            real_path = os.path.realpath(os.path.join(snapshot.directory, path))
            if is_within(real_path, snapshot.directory) and os.path.isfile(real_path):
                paths.add(os.path.relpath(real_path, snapshot.directory))
    return sorted(paths)


def _read_reports(snapshot: Snapshot, paths: list[str]) -> list[ReportedTest]:
    byte_count = sum(os.path.getsize(os.path.join(snapshot.directory, path)) for path in paths)
    if byte_count > MAX_REPORT_BYTES:
        raise Fault(
            f"the test reports total {byte_count / 2**20:.0f} MiB, past the limit of {MAX_REPORT_BYTES // 2**20} MiB. "
            "Keep the tests' output out of them, or narrow `reports` under [tests]."
        )
    committed_paths = {file.entry.oid: path for path, file in snapshot.tracked_files.items()}
    tests = []
    for path in paths:
        with open(os.path.join(snapshot.directory, path), "rb") as file:
            content = file.read()
        try:
            tests += parse_report(content)
        except ValueError as error:
            raise Fault(f"cannot read the test report {path}: {error}. Correct `reports` under [tests].") from error
        committed_path = committed_paths.get(compute_blob_id(content, like=next(iter(committed_paths), "")))
        if committed_path:
            raise Fault(
                f"the test report {path} is identical to the committed file {committed_path}, so it proves no run. "
                "Remove that file from the repository."
            )
    return tests
