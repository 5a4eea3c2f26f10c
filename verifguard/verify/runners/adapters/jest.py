"""jest, read from its JSON report."""

import os

from verifguard.verify.runners.adapters import javascript
from verifguard.verify.runners.adapters.invocation import Invocation, RunnerExit
from verifguard.verify.runners.probes.channel import Channel

NAME_OPTIONS = ("--testNamePattern", "-t")
PATH_OPTIONS = ("--testPathPattern", "--testPathPatterns", "--testPathIgnorePatterns", "--shard", "--changedSince")
FLAGS = ("--ci", "--coverage", "--runInBand", "-i", "--verbose", "--silent", "--runTestsByPath", "--passWithNoTests")


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    # In a snapshot, the files that git reports as changed are not those of the change.
    invocation = invocation.remove_flags("-b", "--bail", "--json", "--watch", "--watchAll", "-o", "--onlyChanged")
    invocation = invocation.remove_value_options("--outputFile")
    if channel.overrides_command:
        if not javascript.list_selected_files(channel):
            return RunnerExit(0)
        invocation = invocation.remove_value_options(*NAME_OPTIONS, *PATH_OPTIONS)
        invocation = javascript.replace_test_files(channel, invocation, FLAGS).append_arguments(["--runTestsByPath"])
    invocation = javascript.add_name_filter(channel, invocation, NAME_OPTIONS)
    # `fail_fast` is not supported: jest exits on `--bail` before it writes the report.
    options = ["--bail=0", "--json", f"--outputFile={javascript.get_report_path(channel)}", "--watchAll=false"]
    if channel.is_partial:
        options.append("--passWithNoTests")
        if not invocation.has_option("--filter"):
            options.append(f"--filter={os.path.join(javascript.PROBES_DIRECTORY, 'jest_filter.cjs')}")
    invocation = invocation.append_arguments([*options, *channel.extra_arguments])
    node, *node_arguments = invocation.program
    probe_path = os.path.join(javascript.PROBES_DIRECTORY, "jest_run_failure.cjs")
    invocation = invocation._replace(program=[node, f"--require={probe_path}", *node_arguments])
    return javascript.finish_jest_run(channel, javascript.run_with_report(channel, invocation))
