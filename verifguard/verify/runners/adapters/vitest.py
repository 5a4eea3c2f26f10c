"""vitest, read from its JSON report."""

import os

from verifguard.verify.runners.adapters import javascript
from verifguard.verify.runners.adapters.invocation import Invocation, RunnerExit
from verifguard.verify.runners.probes.channel import Channel

NAME_OPTIONS = ("--testNamePattern", "-t")
FLAGS = ("--run", "--coverage", "--globals", "--silent", "--typecheck", "--passWithNoTests")


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    invocation = invocation.remove_flags("--bail").remove_value_options("--outputFile", "--outputFile.json")
    if channel.overrides_command:
        if not javascript.list_selected_files(channel):
            return RunnerExit(0)
        invocation = invocation.remove_value_options(*NAME_OPTIONS, "--exclude", "--dir", "--shard")
        invocation = javascript.replace_test_files(channel, invocation, FLAGS)
        # The subcommand was removed with the other operands.
        invocation = invocation.remove_flags("--run").insert_arguments(0, ["run"])
    invocation = javascript.add_name_filter(channel, invocation, NAME_OPTIONS)
    options = [
        f"--bail={int(channel.fail_fast)}",
        "--reporter=default",
        "--reporter=json",
        f"--outputFile.json={javascript.get_report_path(channel)}",
    ]
    if not channel.is_partial:
        # By default, vitest checks no coverage threshold after a failure, such as the canary's.
        options.append("--coverage.reportOnFailure")
    options += [f"--exclude={os.path.relpath(path)}" for path in javascript.list_skipped_files(channel)]
    invocation = invocation.append_arguments([*options, *channel.extra_arguments])
    return javascript.finish_jest_run(channel, javascript.run_with_report(channel, invocation))
