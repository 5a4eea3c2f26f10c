"""Store the layer's results and the suites' runs, for as long as nothing that they depend on changes."""

import hashlib
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from verifguard.change import Change
from verifguard.finding import Finding, LayerResult, deserialize_finding, get_rejections, serialize_finding
from verifguard.git.tree import Tree
from verifguard.request import Request
from verifguard.util import files
from verifguard.verify.results import Status, SuiteRun, TestResult
from verifguard.verify.selection import Selection
from verifguard.verify.snapshots.fingerprint import compute_fingerprint, hash_path
lazy from verifguard.util.redaction import Redactor

# Services and clocks are not part of a key, so every record expires.
PASS_LIFETIME_SECONDS = 24 * 3600
REJECTION_LIFETIME_SECONDS = 600
# The base is usually the head of the previous push, which may be days old.
BASE_RUN_LIFETIME_SECONDS = 7 * 24 * 3600
MAX_RECORD_COUNT = 200
MAX_STORED_OUTPUT_LENGTH = 6000


class ResultCache:
    """Records are redacted, and private to the user."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.directory = os.path.join(change.git.state_dir, "runs")
        # The author can write the cache, so it counts only where local approvals do.
        self.is_enabled = change.policy.local_approvals
        # It is computed before any test runs, so a record describes the dependencies that were really used.
        self.fingerprint = ""
        if self.is_enabled:
            self.fingerprint = compute_fingerprint(change)

    def get_layer_key(self, request: Request, earlier_findings: Sequence[Finding]) -> tuple[object, ...]:
        change = self.change
        trees = (change.original.base, change.base, change.head, change.trusted)
        hidden_tests = request.hidden and (request.hidden, hash_path(request.hidden))
        goals = (change.goals, request.goal)
        return [tree.oid for tree in trees], change.manifest.tests.command, goals, hidden_tests, list(earlier_findings)

    def load_layer_result(self, key: object) -> LayerResult | None:
        record, age = self._read_record(key)
        if record is None:
            return None
        result = _deserialize_layer_result(record)
        lifetime = PASS_LIFETIME_SECONDS
        if get_rejections(result.findings):
            lifetime = REJECTION_LIFETIME_SECONDS
        if age < lifetime:
            return result
        return None

    def save_layer_result(self, key: object, result: LayerResult) -> None:
        if self.is_enabled:
            self._write_record(key, Redactor(self.change.git.root).redact_data(_serialize_layer_result(result)))

    def load_run(
        self, command: str, tree: Tree, lifetime: float, selection: Selection | None = None
    ) -> SuiteRun | None:
        """Return the stored run of `command` on `tree`, if it is less than `lifetime` seconds old.

        Without a `selection`, it is a verified head run: complete, with a canary, and with its failures confirmed.
        """
        record, age = self._read_record((command, tree.oid, selection))
        if record is None or age >= lifetime:
            return None
        tests = {}
        for fields in record["tests"]:
            test = TestResult(**fields)._replace(status=Status(fields["status"]))
            tests[test.id] = test
        return SuiteRun(
            record["exit_code"],
            record["output"],
            tests,
            runners=frozenset(record["runners"]),
            canary_statuses=frozenset(map(Status, record["canary_statuses"])),
            duration=record["duration"],
            is_cached=True,
        )

    def save_run(self, command: str, tree: Tree, run: SuiteRun, selection: Selection | None = None) -> None:
        if not self.is_enabled:
            return
        redactor = Redactor(self.change.git.root)
        tests = run.tests.values()
        # A redacted name would no longer identify its test.
        all_names = "\n".join(test.name for test in tests)
        if redactor.redact(all_names) != all_names:
            return
        record = {
            "exit_code": run.exit_code,
            "output": redactor.redact(run.output[-2 * MAX_STORED_OUTPUT_LENGTH :])[-MAX_STORED_OUTPUT_LENGTH:],
            "tests": [_serialize_test_result(test, redactor) for test in tests],
            "runners": sorted(run.runners),
            "canary_statuses": sorted(run.canary_statuses),
            "duration": run.duration,
        }
        self._write_record((command, tree.oid, selection), record)

    def _get_record_path(self, key: object) -> str:
        return os.path.join(self.directory, hashlib.sha256(ascii((self.fingerprint, key)).encode()).hexdigest())

    def _read_record(self, key: object) -> tuple[Any, float]:
        """Return the record for `key` and its age in seconds. The record is None if there is none."""
        if self.is_enabled:
            path = self._get_record_path(key)
            with suppress(OSError, ValueError):
                return json.loads(files.read_optional(path) or ""), abs(time.time() - os.path.getmtime(path))
        return None, 0

    def _write_record(self, key: object, record: object) -> None:
        # A full or read-only disk only makes the next run slower.
        with suppress(OSError):
            files.write_private(self._get_record_path(key), json.dumps(record))
            paths = sorted(files.list_directory(self.directory), key=os.path.getmtime, reverse=True)
            for index, path in enumerate(paths):
                if index >= MAX_RECORD_COUNT or time.time() - os.path.getmtime(path) > BASE_RUN_LIFETIME_SECONDS:
                    os.unlink(path)


def _serialize_test_result(test: TestResult, redactor: Redactor) -> dict[str, Any]:
    fields = test._asdict()
    if test.detail:
        fields["detail"] = redactor.redact(test.detail)
    return fields


def _serialize_layer_result(result: LayerResult) -> dict[str, Any]:
    return {
        "findings": [serialize_finding(finding) for finding in result.findings],
        "notes": result.notes,
        "answered": [serialize_finding(finding) for finding in result.answered],
        "criteria": result.criteria,
        "evidence": result.evidence,
        "fixed_tests": result.fixed_tests,
    }


def _deserialize_layer_result(record: dict[str, Any]) -> LayerResult:
    return LayerResult(
        findings=[deserialize_finding(data) for data in record["findings"]],
        notes=record["notes"],
        answered=[deserialize_finding(data) for data in record["answered"]],
        criteria=record["criteria"] and tuple(record["criteria"]),
        evidence=record["evidence"],
        fixed_tests=record["fixed_tests"],
    )
