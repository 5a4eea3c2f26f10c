"""Build a SuiteRun from the events that the probes wrote."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from verifguard.fault import Fault
from verifguard.util.escaping import strip_ansi
from verifguard.util.files import read_optional
from verifguard.verify.results import Status, SuiteRun, TestId, TestResult
from verifguard.verify.runners.probes.channel import EVENTS_FILE, IMPORTS_FILE

type Event = dict[str, Any]

FINAL_STATUS_FIELD = re.compile(rb'"status": ?"(?!running)[\w-]+", ?"detail"')
STATUS_PRECEDENCE = {status: index for index, status in enumerate(Status)}


def read_events(probe_directory: str) -> list[Event]:
    text = read_optional(os.path.join(probe_directory, EVENTS_FILE)) or ""
    try:
        return [json.loads(line) for line in text.split("\n") if line]
    except ValueError as error:
        raise Fault("the runner's results are truncated. Free some disk space, then try again.") from error


class ResultCounter:
    """Counts the results that have arrived, while the command is still running."""

    def __init__(self, probe_directory: str) -> None:
        self.path = os.path.join(probe_directory, EVENTS_FILE)
        self.offset = 0
        self.count = 0

    def update_count(self) -> int:
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            file.seek(self.offset)
            text = file.read()
            self.offset += len(text)
            self.count += len(FINAL_STATUS_FIELD.findall(text))
        return self.count


def read_foreign_imports(probe_directory: str) -> list[str]:
    text = read_optional(os.path.join(probe_directory, IMPORTS_FILE)) or ""
    return sorted(set(text.splitlines()))


def build_run(exit_code: int, output: str, events: Iterable[Event]) -> SuiteRun:
    results = []
    canary_statuses = set()
    open_sessions: Counter[str] = Counter()
    for event in events:
        match event["event"]:
            case "start":
                open_sessions[event["runner"]] += 1
            case "end":
                open_sessions[event["runner"]] -= 1
            case "canary":
                canary_statuses.add(Status(event["status"]))
            case "test":
                results.append(_parse_result(event))
    return SuiteRun(
        exit_code,
        output,
        merge_results(results),
        runners=frozenset(open_sessions),
        unfinished_runners=frozenset(runner for runner, count in open_sessions.items() if count > 0),
        canary_statuses=frozenset(canary_statuses),
    )


def merge_results(results: Iterable[TestResult]) -> dict[TestId, TestResult]:
    """Keep the worst result of each test. A test that started and never finished has failed."""
    merged: dict[TestId, TestResult] = {}
    for result in results:
        previous = merged.get(result.id)
        if previous is None or STATUS_PRECEDENCE[result.status] > STATUS_PRECEDENCE[previous.status]:
            merged[result.id] = result
    for result in merged.values():
        if result.status is Status.RUNNING:
            detail = result.detail or "The run ended during this test."
            merged[result.id] = result._replace(status=Status.FAILED, detail=detail)
    return merged


def _parse_result(event: Event) -> TestResult:
    return TestResult(
        file=event["file"],
        name=event["name"],
        title=event["title"],
        status=Status(event["status"]),
        detail=strip_ansi(event["detail"]),
        is_expected_failure=event["is_expected_failure"],
    )
