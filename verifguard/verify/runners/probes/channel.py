"""A probe's connection to verifguard: it reads the plan of the run, and appends events to a file."""

from __future__ import annotations

import json
import os
from typing import Any

# Names the directory of the run, which has the entries below.
PLAN_VARIABLE = "VERIFGUARD_PLAN"
PLAN_FILE = "plan.json"
EVENTS_FILE = "events"
SHIM_DIRECTORY = "bin"
# Lists the project files that were loaded from outside the snapshot, one a line.
IMPORTS_FILE = "imports"
# Holds the JSON list [file, name] while a Python test runs.
CURRENT_TEST_VARIABLE = "VERIFGUARD_CURRENT_TEST"
MAX_DETAIL_LENGTH = 6000


class Channel:
    """Each `status` parameter takes a value of `verify.results.Status`, which a probe cannot import."""

    def __init__(self, directory: str, runner: str) -> None:
        self.directory = directory
        self.runner = runner
        with open(os.path.join(directory, PLAN_FILE), encoding="utf-8") as file:
            plan = json.load(file)
        self.root: str = plan["root"]
        # Empty if the run has no canary.
        self.canary_name: str = plan["canary_name"]
        self.canary_hosts: list[str] = plan["canary_hosts"]
        self.skipped_files: set[str] = set(plan["skipped_files"])
        self.skipped_tests: set[tuple[str, str]] = {(file, name) for file, name in plan["skipped_tests"]}
        self.only_files: set[str] = set(plan["only_files"])
        self.needed_names: list[str] = plan["needed_names"]
        self.overrides_command: bool = plan["overrides_command"]
        self.is_partial: bool = plan["is_partial"]
        self.continue_on_failure: bool = plan["continue_on_failure"]
        self.fail_fast: bool = plan["fail_fast"]
        self.extra_arguments: list[str] = plan["runner_arguments"].get(runner, [])
        self.has_failure = False

    def send_event(self, event: str, **fields: Any) -> None:
        line = json.dumps({"event": event, **fields}) + "\n"
        # One unbuffered write keeps the lines of parallel runners apart, and survives `os._exit`.
        descriptor = os.open(os.path.join(self.directory, EVENTS_FILE), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            os.write(descriptor, line.encode())
        finally:
            os.close(descriptor)

    def get_relative_path(self, path: str) -> str:
        return os.path.relpath(os.path.abspath(path), self.root)

    def resolve_local_files(self, files: set[str], suffixes: str | tuple[str, ...] = "") -> list[str]:
        """Return the absolute paths of those `files` that are below the working directory and have a suffix."""
        prefix = os.getcwd() + os.sep
        paths = [os.path.join(self.root, file) for file in sorted(files)]
        return [path for path in paths if path.startswith(prefix) and path.endswith(suffixes)]

    def is_file_deselected(self, file: str) -> bool:
        if self.only_files:
            return file not in self.only_files
        return file in self.skipped_files

    def is_deselected(self, file: str, name: str) -> bool:
        return self.is_file_deselected(file) or (file, name) in self.skipped_tests

    def is_canary(self, name: str) -> bool:
        return bool(self.canary_name) and self.canary_name in name.lower()

    def set_current_test(self, file: str, name: str) -> None:
        os.environ[CURRENT_TEST_VARIABLE] = json.dumps([file, name])

    def record_result(
        self, file: str, name: str, title: str, status: str, detail: str = "", is_expected_failure: bool = False
    ) -> None:
        """The parameters are the fields of `verify.results.TestResult`."""
        if status not in ("passed", "skipped", "running"):
            self.has_failure = True
        if self.is_canary(name):
            self.record_canary(status)
            return
        if status == "skipped" and self.is_deselected(file, name):
            return
        prefix = self.root + os.sep
        self.send_event(
            "test",
            file=file,
            name=name.replace(prefix, ""),
            title=title.replace(prefix, ""),
            status=status,
            detail=truncate_detail(detail.replace(prefix, "")),
            is_expected_failure=is_expected_failure,
        )

    def record_canary(self, status: str) -> None:
        self.send_event("canary", status=status)

    def record_load_error(self, file: str, detail: str) -> None:
        """`file` is a file or a directory. An empty one means the whole suite."""
        self.record_result(file, "", "", "load-error", detail)

    def adjust_exit_code(self, exit_code: int, has_other_failure: bool = False) -> int:
        """Return the exit code that the rest of the command should see in place of the runner's.

        A recorded failure must not stop the command, which may run more suites. `has_other_failure` says that the
        runner also failed for a reason that is no test's result, such as a coverage threshold. A partial run fails
        for such reasons by design.
        """
        if has_other_failure and not self.is_partial:
            return exit_code
        if self.has_failure and not self.continue_on_failure:
            return exit_code
        if self.has_failure or self.is_partial:
            return 0
        return exit_code

    def close(self) -> None:
        """Record that the runner finished, and let the next runner in this process report."""
        self.send_event("end", runner=self.runner)
        os.environ[PLAN_VARIABLE] = self.directory


def truncate_detail(detail: str) -> str:
    if len(detail) <= MAX_DETAIL_LENGTH:
        return detail
    half = MAX_DETAIL_LENGTH // 2
    # Redaction recognizes the fragment of a secret by the ellipsis next to it.
    return f"{detail[:half]}…\n…{detail[-half:]}"


def claim_channel(runner: str) -> Channel | None:
    """Open the channel for `runner`. Return None if a test started it: only the outermost runner reports."""
    directory = os.environ.pop(PLAN_VARIABLE, None)
    if not directory:
        return None
    shim_entry = os.path.join(directory, SHIM_DIRECTORY) + os.pathsep
    os.environ["PATH"] = os.environ.get("PATH", "").replace(shim_entry, "")
    channel = Channel(directory, runner)
    channel.send_event("start", runner=runner)
    return channel
