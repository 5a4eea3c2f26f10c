"""mocha, read from its JSON report."""

import json
import os
import re
from typing import Any

from verifguard.verify.runners.adapters import javascript
from verifguard.verify.runners.adapters.invocation import Invocation, RunnerExit
from verifguard.verify.runners.probes.channel import Channel

NAME_OPTIONS = ("--grep", "-g", "--fgrep", "-f")
INVERT_FLAGS = ("--invert", "-i")
FLAGS = ("--recursive", "--exit", "--parallel", "-p", "--check-leaks", "--forbid-only", "--color", "--full-trace")
REPORT_STATUSES = {"passes": "passed", "pending": "skipped", "failures": "failed"}
SETUP_HOOK_TITLE = re.compile(r'"before \w+" hook')
MAX_EXIT_CODE = 255


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    invocation = invocation.remove_flags("-b", "--bail").remove_value_options("-R", "--reporter")
    if channel.overrides_command:
        if not javascript.list_selected_files(channel):
            return RunnerExit(0)
        invocation = invocation.remove_flags(*INVERT_FLAGS).remove_value_options(*NAME_OPTIONS, "--ignore", "--exclude")
        invocation = javascript.replace_test_files(channel, invocation, FLAGS)
    invocation = javascript.add_name_filter(channel, invocation, (*NAME_OPTIONS, *INVERT_FLAGS))
    options = [
        "--bail" if channel.fail_fast else "--no-bail",
        "--reporter=json",
        f"--reporter-option=output={javascript.get_report_path(channel)}",
    ]
    options += [f"--ignore={os.path.relpath(path)}" for path in javascript.list_skipped_files(channel)]
    run = javascript.run_with_report(channel, invocation.append_arguments([*options, *channel.extra_arguments]))
    if channel.is_partial and "No test files found" in run.output:
        return RunnerExit(0)
    if not run.report:
        return javascript.handle_missing_report(channel, run)
    report = json.loads(run.report)
    record_report(channel, report)
    # mocha exits with the number of failures, or with 1 under `--posix-exit-codes`.
    has_other_failure = run.exit_code not in (0, 1, min(len(report["failures"]), MAX_EXIT_CODE))
    return RunnerExit(channel.adjust_exit_code(run.exit_code, has_other_failure))


def record_report(channel: Channel, report: Any) -> None:
    for key, list_status in REPORT_STATUSES.items():
        for test in report[key]:
            file = ""
            if test.get("file"):
                file = channel.get_relative_path(test["file"])
            detail = str(test["err"].get("stack") or test["err"].get("message") or "")
            status = list_status
            if status == "failed" and SETUP_HOOK_TITLE.match(test["title"]):
                status = "setup-error"
            channel.record_result(file, test["fullTitle"], test["title"], status, detail)
