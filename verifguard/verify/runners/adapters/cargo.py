"""`cargo test`, read from its text, since stable Rust has no other report."""

import os
import re
from collections import Counter

from verifguard.verify.runners.adapters.canary import CanarySource, inject_canary
from verifguard.verify.runners.adapters.invocation import (
    MAX_ARGUMENT_BYTES,
    Invocation,
    RunnerExit,
    find_project_directory,
    print_output,
)
from verifguard.verify.runners.probes.channel import Channel

PLAIN_OUTPUT_ENV = {"CARGO_TERM_QUIET": "false", "CARGO_TERM_COLOR": "never", "RUST_TEST_NOCAPTURE": "0"}
TARGET_FLAGS = ("--lib", "--bins", "--tests", "--doc", "--examples", "--all-targets", "--workspace", "--all")
FLAGS = (*TARGET_FLAGS, "--offline", "--locked", "--frozen", "--release", "--all-features", "--no-default-features")
TARGET_HEADER = re.compile(r"(?m)^ +(?:Running (?:unittests )?(\S+) \(\S*?([^/\s]+)-\w+\)|Doc-tests (\S+))$")
RESULT_LINE = re.compile(r"(?m)^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (\w*)")
DOCTEST_LINE_SUFFIX = re.compile(r" ?\(line (\d+)\)$")
OUTCOME_STATUSES = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
# Each file that gets a canary must be compiled again.
MAX_CANARY_FILES = 2
CANARY_TEMPLATE = """
#[cfg(test)]
mod m{name} {{
    #[test]
    fn equal() {{ assert_eq!(1 + 1, 3); }}
    #[test]
    fn truth() {{ assert!(1 + 1 == 3); }}
}}
"""


def runs_tests(invocation: Invocation) -> bool:
    subcommand = next((argument for argument in invocation.arguments if argument[:1] not in "+-"), "")
    other_modes = {"--no-run", "--list", "-h", "--help", "--format", "--message-format"}
    return subcommand == "test" and other_modes.isdisjoint(value.partition("=")[0] for value in invocation.arguments)


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    def build_canary(path: str, text: str) -> CanarySource | None:
        if path.endswith(".rs") and "#[test]" in text:
            return CanarySource(path, CANARY_TEMPLATE.format(name=channel.canary_name))
        return None

    invocation = _remove_output_flags(invocation)
    if channel.overrides_command:
        paths = channel.resolve_local_files(channel.only_files, ".rs")
        if not paths:
            return RunnerExit(0)
        invocation = _select_files(invocation, paths)
    invocation = _skip_tests(channel, invocation).append_arguments(channel.extra_arguments)
    if not channel.fail_fast:
        invocation = invocation.append_arguments(["--no-fail-fast"])
    with inject_canary(channel, build_canary, MAX_CANARY_FILES):
        exit_code, output = invocation.run(PLAIN_OUTPUT_ENV)
    print_output(output)

    headers = list(TARGET_HEADER.finditer(output))
    if exit_code and not headers and "could not compile" in output:
        channel.record_load_error("", _extract_compile_errors(channel, output))
    is_complete = True
    section_ends = [header.start() for header in headers[1:]] + [len(output)]
    for header, end in zip(headers, section_ends, strict=False):
        source, binary, crate = header.groups()
        target = f"{source} ({binary})"
        if crate:
            target = f"{crate} (docs)"
        is_complete &= record_target(channel, target, output[header.end() : end])
    return RunnerExit(channel.adjust_exit_code(exit_code), is_complete)


def _remove_output_flags(invocation: Invocation) -> Invocation:
    """Remove the flags that change the format, on both sides of `--`, and make `test` part of the program."""
    flags = ("-q", "--quiet", "--no-fail-fast", "--nocapture", "--no-capture")
    arguments = [argument for argument in invocation.arguments if argument not in flags]
    end = arguments.index("test") + 1
    return Invocation([*invocation.program, *arguments[:end]], arguments[end:])


def _select_files(invocation: Invocation, paths: list[str]) -> Invocation:
    """Run the integration tests `paths`. A file in `src` is not a target, so all of its crate's tests run."""
    arguments = list(invocation.arguments)
    if "--" in arguments:
        invocation = invocation._replace(arguments=arguments[: arguments.index("--")])
    invocation = invocation.remove_indexes(invocation.find_operands(FLAGS)).remove_flags(*TARGET_FLAGS)
    invocation = invocation.remove_value_options("--test", "--bin", "-p", "--package", "--exclude", "--manifest-path")
    crate_directory = find_project_directory(paths[0], "Cargo.toml") or os.getcwd()
    options = [f"--manifest-path={crate_directory}/Cargo.toml"]
    if all(os.path.dirname(path) == f"{crate_directory}/tests" for path in paths):
        options += [f"--test={os.path.basename(path).removesuffix('.rs')}" for path in paths]
    return invocation.append_arguments(options)


def _skip_tests(channel: Channel, invocation: Invocation) -> Invocation:
    # rustdoc splits its arguments at spaces, so a doctest cannot be named.
    options = [f"--skip={name}" for name in sorted({name for _, name in channel.skipped_tests if " " not in name})]
    arguments = list(invocation.arguments)
    if "--" not in arguments:
        arguments.append("--")
    harness = Invocation((), arguments[arguments.index("--") + 1 :])
    # `--exact` would change the meaning of the command's own filters.
    has_filter = invocation.find_operands(FLAGS) or harness.find_operands(()) or harness.has_option("--skip")
    if not options or has_filter or len("".join(options)) > MAX_ARGUMENT_BYTES:
        return invocation
    return invocation._replace(arguments=[*arguments, "--exact", *options])


def _extract_compile_errors(channel: Channel, output: str) -> str:
    errors = "\n\n".join(block for block in output.split("\n\n") if re.search(r"(?m)^error", block))
    return re.sub(r"(?<=--> )[^:\n]+", lambda match: channel.get_relative_path(match[0]), errors)


def record_target(channel: Channel, target: str, text: str) -> bool:
    """Record the results in `text`, the output of one test binary. Return whether it finished or visibly failed."""
    details = dict(re.findall(r"(?ms)^---- (.+?) stdout ----\n(.*?)(?=^---- |^failures:)", text))
    # A child process can print over a result line, so the closing list of failures takes precedence.
    failure_lists = re.findall(r"(?m)^failures:\n((?:    .+\n)+)", text)
    failed_names = {line.strip() for line in "".join(failure_lists).splitlines()}
    listing = re.sub(r"(?ms)^(?:failures|successes):\n.*?^(?=test result:)", "", text)
    is_finished = len(re.findall(r"(?m)^running \d+ tests?$", listing)) <= listing.count("test result:")
    doctest_counts: Counter[str] = Counter()
    for printed_name, outcome in sorted(RESULT_LINE.findall(listing), key=lambda row: _get_doctest_line(row[0])):
        name = DOCTEST_LINE_SUFFIX.sub("", printed_name)
        title = re.split(r"::| - ", name)[-1]
        if name != printed_name:
            # Line numbers shift, so a doctest is identified by its index among those of its item.
            doctest_counts[name] += 1
            name += f" #{doctest_counts[name]}"
        status = OUTCOME_STATUSES.get(outcome, "passed" if is_finished else "running")
        if printed_name in failed_names:
            status = "failed"
        channel.record_result(target, name, title, status, details.get(printed_name, ""))
    if re.search(r"(?m)^error: (?:doc)?test failed", text) and not (failed_names and is_finished):
        channel.record_result(target, "the test binary", "", "failed", text)
        return True
    return is_finished


def _get_doctest_line(printed_name: str) -> int:
    match = DOCTEST_LINE_SUFFIX.search(printed_name)
    if match:
        return int(match[1])
    return 0
