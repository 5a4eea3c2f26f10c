"""What the adapters for jest, vitest, mocha and node:test share."""

import json
import os
import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from verifguard.verify.runners.adapters.canary import MAX_CANARY_FILES, CanarySource, inject_canary
from verifguard.verify.runners.adapters.invocation import (
    Invocation,
    RunnerExit,
    build_alternation,
    print_output,
    read_source,
)
from verifguard.verify.runners.probes.channel import Channel

PROBES_DIRECTORY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "probes")
SOURCE_SUFFIXES = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
# Names a JSON file with the absolute paths `only` and `skipped`.
SELECTION_VARIABLE = "VERIFGUARD_SELECTION"
# Names the file that a probe creates if the run fails for a reason that is no test's result.
RUN_FAILURE_VARIABLE = "VERIFGUARD_RUN_FAILURE"
# Each check throws, if only because its library is absent, unless an assertion was disabled. Under node:test the
# canary marks itself as todo, so that its failure leaves the exit code alone.
CANARY_TEMPLATE = (
    "\n// @ts-ignore\n"
    ';(typeof it === "function" ? it : typeof test === "function" ? test : Boolean)("NAME", function () { '
    'if (arguments[0] && typeof arguments[0].todo === "function") arguments[0].todo(); '
    "for (const check of [() => expect(1).toBe(2), () => expect(1).toEqual(2), () => expect(1).toStrictEqual(2), "
    "() => expect(1).to.equal(2), () => assert.equal(1, 2), () => assert.strictEqual(1, 2), "
    "() => assert.deepEqual(1, 2), () => assert.deepStrictEqual(1, 2), () => assert.ok(false)"
    ']) { try { check(); } catch (error) { continue; } return; } throw new Error("the canary fails by design"); });\n'
)
TEST_DECLARATION = re.compile(r"""(?m)^\s*(?:it|test)(?:\.each\b|\(\s*["'`])""")
# How the runners print a failure of the run that is no test's result.
RUN_FAILURE_MESSAGE = re.compile(
    r"threshold for .* not met|does not meet .*threshold|Uncovered .* exceed|Coverage data for .* was not found|"
    r"Unhandled Errors|Source Errors|Obsolete snapshots found|Teardown error"
)


class JavaScriptRun(NamedTuple):
    exit_code: int
    output: str
    # Empty if the runner wrote none.
    report: str
    canary_files: Collection[str]
    has_run_failure: bool


def runs_tests(invocation: Invocation) -> bool:
    if invocation.has_option("--version", "--help", "--listTests", "--showConfig", "--clearCache"):
        return False
    return list(invocation.arguments[:1]) not in (["list"], ["bench"])


def get_report_path(channel: Channel) -> str:
    return os.path.join(channel.directory, f"report-{os.getpid()}")


def list_selected_files(channel: Channel) -> list[str]:
    return channel.resolve_local_files(channel.only_files, SOURCE_SUFFIXES)


def list_skipped_files(channel: Channel) -> list[str]:
    return channel.resolve_local_files(channel.skipped_files)


def list_skipped_names(channel: Channel) -> set[str]:
    return {name for file, name in channel.skipped_tests if not channel.is_file_deselected(file)}


def add_name_filter(channel: Channel, invocation: Invocation, options: Sequence[str]) -> Invocation:
    """Deselect tests with `options[0]`, unless the command already filters by name with one of `options`."""
    names = list_skipped_names(channel)
    if not names or invocation.has_option(*options):
        return invocation
    return invocation.append_arguments([f"{options[0]}=^(?!\\s*(?:{build_alternation(names)})$)"])


def replace_test_files(channel: Channel, invocation: Invocation, flags: Collection[str]) -> Invocation:
    """Replace the files and patterns that the command names with the selected files. `flags` take no value."""
    operands = invocation.find_operands(flags)
    test_indexes = [index for index, operand in operands.items() if not _is_setup_file(operand)]
    paths = map(os.path.relpath, list_selected_files(channel))
    return invocation.remove_indexes(test_indexes).append_arguments(paths)


def _is_setup_file(path: str) -> bool:
    return os.path.isfile(path) and not TEST_DECLARATION.search(read_source(path))


def run_with_report(
    channel: Channel, invocation: Invocation, required_text: str = "", max_canary_files: int = MAX_CANARY_FILES
) -> JavaScriptRun:
    """Call a runner that writes to `get_report_path`. Only a file with `required_text` can host the canary."""

    def build_canary(path: str, text: str) -> CanarySource | None:
        if path.endswith(SOURCE_SUFFIXES) and required_text in text and TEST_DECLARATION.search(text):
            return CanarySource(path, CANARY_TEMPLATE.replace("NAME", channel.canary_name))
        return None

    report_path = get_report_path(channel)
    selection_path = report_path + ".selection"
    with open(selection_path, "w", encoding="utf-8") as file:
        only_files = [os.path.join(channel.root, path) for path in channel.only_files]
        json.dump({"only": only_files, "skipped": list_skipped_files(channel)}, file)
    failure_marker_path = report_path + ".failure"
    env = {RUN_FAILURE_VARIABLE: failure_marker_path}
    if channel.is_partial:
        env[SELECTION_VARIABLE] = selection_path
    with inject_canary(channel, build_canary, max_canary_files) as canary_files:
        exit_code, output = invocation.run(env)
    print_output(output)
    report = ""
    if os.path.exists(report_path):
        report = read_source(report_path)
    has_run_failure = os.path.exists(failure_marker_path) or RUN_FAILURE_MESSAGE.search(output) is not None
    return JavaScriptRun(exit_code, output, report, canary_files, has_run_failure)


def handle_missing_report(channel: Channel, run: JavaScriptRun) -> RunnerExit:
    """A runner without a report either could not start, or was made to exit 0 early."""
    if run.exit_code == 0:
        return RunnerExit(0, is_complete=False)
    channel.record_load_error("", run.output)
    return RunnerExit(run.exit_code)


def finish_jest_run(channel: Channel, run: JavaScriptRun) -> RunnerExit:
    """Record a report in jest's JSON format, which vitest writes too."""
    if not run.report:
        return handle_missing_report(channel, run)
    for file_report in json.loads(run.report)["testResults"]:
        record_jest_file(channel, file_report)
    return RunnerExit(channel.adjust_exit_code(run.exit_code, run.has_run_failure))


def record_jest_file(channel: Channel, file_report: Any) -> None:
    file = channel.get_relative_path(file_report["name"])
    has_failed_test = False
    for test in file_report["assertionResults"]:
        name = " ".join(filter(None, [*test["ancestorTitles"], test["title"]]))
        detail = "\n".join(test.get("failureMessages") or [])
        status = "skipped"
        if test["status"] in ("passed", "failed"):
            status = test["status"]
        has_failed_test |= status == "failed" and not channel.is_canary(name)
        if "_callCircusHook" in detail:
            status = "setup-error"
        channel.record_result(file, name, test["title"], status, detail, test["status"] == "todo")
    if file_report["status"] != "failed" or has_failed_test:
        return
    message = file_report["message"]
    if not file_report["assertionResults"]:
        channel.record_load_error(file, message)
    # jest repeats the canary's failure in the file's message.
    elif message and (not channel.is_canary(message) or "Test suite failed to run" in message):
        channel.record_result(file, "the file's setup", "", "setup-error", message)
