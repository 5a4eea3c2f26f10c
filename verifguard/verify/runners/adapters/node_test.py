"""node:test, read from the reporter in probes/node_reporter.cjs."""

import json
import os
from typing import Any

from verifguard.verify.runners.adapters import javascript
from verifguard.verify.runners.adapters.invocation import Invocation, RunnerExit, build_alternation
from verifguard.verify.runners.probes.channel import Channel

NAME_OPTIONS = ("--test-name-pattern", "--test-skip-pattern")
FLAGS = ("--test", "--experimental-test-coverage", "--test-force-exit", "--experimental-strip-types", "--no-warnings")
SETUP_FAILURE_TYPES = ("hookFailed", "cancelledByParent")


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    invocation = invocation.remove_value_options("--test-reporter", "--test-reporter-destination")
    if channel.overrides_command:
        if not javascript.list_selected_files(channel):
            return RunnerExit(0)
        invocation = invocation.remove_flags("--test-only").remove_value_options(*NAME_OPTIONS, "--test-shard")
        invocation = _replace_operands(channel, invocation)
    is_filtered = invocation.has_option("--test-only", *NAME_OPTIONS)
    options = [
        *("--test-reporter=spec", "--test-reporter-destination=stdout"),
        f"--test-reporter={os.path.join(javascript.PROBES_DIRECTORY, 'node_reporter.cjs')}",
        f"--test-reporter-destination={javascript.get_report_path(channel)}",
        *_build_skip_options(channel),
        *channel.extra_arguments,
    ]
    # node treats everything after its first operand as an operand.
    invocation = invocation.insert_arguments(invocation.arguments.index("--test") + 1, options)
    # node reports a file that exits 0 early as passed, so every file gets a canary as its last test.
    run = javascript.run_with_report(channel, invocation, "node:test", len(channel.canary_hosts))
    reported_files = set()
    completed_files = set()
    for line in filter(None, run.report.split("\n")):
        event = json.loads(line)
        file = channel.get_relative_path(event["file"] or "")
        reported_files.add(file)
        if _record_event(channel, file, event):
            completed_files.add(file)
    is_complete = is_filtered or reported_files.intersection(run.canary_files) <= completed_files
    return RunnerExit(channel.adjust_exit_code(run.exit_code, run.has_run_failure), is_complete)


def _replace_operands(channel: Channel, invocation: Invocation) -> Invocation:
    """An operand before `--test` is a launcher's script, such as that of tsx."""
    test_index = invocation.arguments.index("--test")
    indexes = [index for index in invocation.find_operands(FLAGS) if index > test_index]
    return invocation.remove_indexes(indexes).append_arguments(javascript.list_selected_files(channel))


def _build_skip_options(channel: Channel) -> list[str]:
    """A skip pattern also skips subtests, and matches a nested test's own name as well as its full name."""
    names = javascript.list_skipped_names(channel)
    for needed_name in channel.needed_names:
        words = needed_name.split(" ")
        for index in range(1, len(words)):
            names -= {" ".join(words[:index]), " ".join(words[index:])}
    if not names:
        return []
    return [f"--test-skip-pattern=^(?:{build_alternation(names)})$"]


def _record_event(channel: Channel, file: str, event: Any) -> bool:
    """Record the end of one test, and return whether it shows that `file` did not exit early."""
    titles = event["titles"]
    failure_type = event["failureType"]
    if len(titles) == 1 and channel.get_relative_path(titles[0]) == file:
        # This is the result of the file's process.
        if failure_type:
            channel.record_load_error(file, event["stderr"] or event["detail"])
        return bool(failure_type)
    if channel.is_canary(titles[-1]):
        channel.record_canary("failed" if failure_type else "passed")
        channel.has_failure |= bool(failure_type) and not event["isTodo"]
        return True
    if failure_type == "subtestsFailed" or (event["isSuite"] and not failure_type):
        return False
    if event["isSkipped"] or event["isTodo"]:
        status = "skipped"
    elif failure_type in SETUP_FAILURE_TYPES:
        status = "setup-error"
    elif failure_type:
        status = "failed"
    else:
        status = "passed"
    channel.record_result(file, " ".join(titles), titles[-1], status, event["detail"], event["isTodo"])
    return False
