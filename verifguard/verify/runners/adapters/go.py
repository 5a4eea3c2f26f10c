"""`go test`, run with `-json`."""

import glob
import os
import re
from collections.abc import Iterable
from functools import cache, partial

from verifguard.verify.runners.adapters.canary import CanarySource, inject_canary
from verifguard.verify.runners.adapters.go_log import GoTestLog
from verifguard.verify.runners.adapters.invocation import (
    Invocation,
    RunnerExit,
    build_alternation,
    find_project_directory,
    print_output,
    read_source,
)
from verifguard.verify.runners.probes.channel import Channel

# A panic ends its package's run, so the tests after it need another.
MAX_ATTEMPTS = 5
FLAGS = ("-v", "-race", "-cover", "-short", "-benchmem", "-trimpath", "-fullpath")
CANARY_TEMPLATE = """\
package {package}

import "testing"

func Test_{name}(t *testing.T) {{ t.Error("the canary fails by design") }}
"""


def runs_tests(invocation: Invocation) -> bool:
    subcommand_index = 0
    if invocation.arguments[0] == "-C":
        subcommand_index = 2
    is_test = list(invocation.arguments[subcommand_index : subcommand_index + 1]) == ["test"]
    return is_test and not invocation.has_option("-c", "-n", "-list", "-h")


def run_tests(channel: Channel, invocation: Invocation) -> RunnerExit:
    prints_json = invocation.has_option("-json", "--json")
    if invocation.arguments[0] == "-C":
        os.chdir(invocation.arguments[1])
    test_index = invocation.arguments.index("test")
    invocation = Invocation([*invocation.program, "test", "-json"], invocation.arguments[test_index + 1 :])
    invocation = invocation.remove_flags("-json", "--json", "-failfast", "--failfast")
    if channel.only_files:
        selected_invocation = _select_packages(channel, invocation)
        if selected_invocation is None:
            return RunnerExit(0)
        invocation = selected_invocation
    invocation = invocation.insert_arguments(0, channel.extra_arguments)
    if channel.fail_fast:
        invocation = invocation.insert_arguments(0, ["-failfast"])
    with inject_canary(channel, partial(_build_canary, channel, False)):
        result = _run_past_panics(channel, invocation, prints_json)
    _run_separate_canary(channel, invocation)
    return result


def _run_past_panics(channel: Channel, invocation: Invocation, prints_json: bool) -> RunnerExit:
    can_skip = not invocation.has_option("-skip", "--skip")
    skipped_names = {name for _, name in channel.skipped_tests if "/" not in name}
    is_complete = True
    for _ in range(MAX_ATTEMPTS):
        skip_options = []
        if skipped_names and can_skip:
            skip_options = [f"-skip=^({build_alternation(skipped_names)})$"]
        exit_code, output = invocation.insert_arguments(0, skip_options).run()
        log = GoTestLog(output)
        log.record_results(channel)
        is_complete &= log.is_complete()
        print_output(output if prints_json else log.format_text(channel))
        new_names = log.list_top_level_names() - skipped_names
        if channel.fail_fast or not (exit_code and can_skip and log.has_panic() and new_names):
            break
        skipped_names |= new_names
    return RunnerExit(channel.adjust_exit_code(exit_code), is_complete)


def _run_separate_canary(channel: Channel, invocation: Invocation) -> None:
    """A TestMain may run checks only after its tests pass, such as for leaks, so its package gets a second run."""
    with inject_canary(channel, partial(_build_canary, channel, True), max_files=1) as files:
        directories = [os.path.dirname(os.path.join(channel.root, file)) for file in files]
        if directories:
            invocation = invocation.remove_value_options("-coverprofile", "-run", "--run")
            invocation = _replace_packages(invocation, directories).insert_arguments(0, [f"-run={channel.canary_name}"])
            for test, status in GoTestLog(invocation.run()[1]).statuses.items():
                if channel.is_canary(test.name):
                    channel.record_canary(status)


def _build_canary(channel: Channel, needs_test_main: bool, path: str, text: str) -> CanarySource | None:
    directory = os.path.dirname(path)
    package = re.search(r"(?m)^package (\w+)", text)
    if not (package and path.endswith("_test.go")) or _has_test_main(directory) != needs_test_main:
        return None
    source = CANARY_TEMPLATE.format(package=package[1], name=channel.canary_name)
    return CanarySource(os.path.join(directory, f"z{channel.canary_name}_test.go"), source)


@cache
def _has_test_main(directory: str) -> bool:
    return any("func TestMain(" in read_source(path) for path in glob.glob(glob.escape(directory) + "/*_test.go"))


def _select_packages(channel: Channel, invocation: Invocation) -> Invocation | None:
    """Restrict `invocation` to the packages of `only_files`. Return None if it covers none of them."""
    if channel.overrides_command:
        paths = list(filter(_is_in_current_module, channel.resolve_local_files(channel.only_files, "_test.go")))
        if not paths:
            return None
        names = [name for path in paths for name in re.findall(r"(?m)^func ((?:Test|Example)\w*)\(", read_source(path))]
        invocation = invocation.remove_value_options("-run", "--run", "-skip", "--skip")
        invocation = invocation.insert_arguments(0, [f"-run=^({build_alternation(names)})$"])
        return _replace_packages(invocation, map(os.path.dirname, paths))
    patterns = invocation.find_operands(FLAGS).values()
    directories = [os.path.normpath(os.path.join(channel.root, file)) for file in channel.only_files]
    # An import path cannot be matched with a directory.
    if not (patterns and all(pattern.startswith(".") for pattern in patterns) and all(map(os.path.isdir, directories))):
        return invocation
    directories = [directory for directory in directories if _matches_any_pattern(directory, patterns)]
    if directories:
        return _replace_packages(invocation, directories)
    return None


def _matches_any_pattern(directory: str, patterns: Iterable[str]) -> bool:
    for pattern in patterns:
        base = os.path.abspath(pattern.removesuffix("..."))
        if directory == base or (pattern.endswith("...") and directory.startswith(base + os.sep)):
            return _is_in_current_module(directory)
    return False


def _is_in_current_module(path: str) -> bool:
    current_module = find_project_directory(os.getcwd(), "go.mod")
    # The root of a go.work workspace need not be a module.
    return current_module is None or find_project_directory(path, "go.mod") == current_module


def _replace_packages(invocation: Invocation, directories: Iterable[str]) -> Invocation:
    """The packages go first, since go passes everything after a flag that it does not know to the test binary."""
    packages = sorted({os.path.join(os.curdir, os.path.relpath(directory)) for directory in directories})
    return invocation.remove_indexes(invocation.find_operands(FLAGS)).insert_arguments(0, packages)
