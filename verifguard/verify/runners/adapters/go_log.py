"""Parse the output of `go test -json`."""

import json
import os
import re
from collections import defaultdict
from typing import NamedTuple

from verifguard.verify.runners.adapters.invocation import find_project_directory, read_source
from verifguard.verify.runners.probes.channel import Channel

ACTION_STATUSES = {"run": "running", "pass": "passed", "fail": "failed", "skip": "skipped"}


class GoTest(NamedTuple):
    package: str
    # Empty for the package itself.
    name: str

    @property
    def parent(self) -> GoTest:
        return GoTest(self.package, self.name.rpartition("/")[0])


class GoTestLog:
    def __init__(self, output: str) -> None:
        self.statuses: dict[GoTest, str] = {}
        self.output_lines: dict[GoTest, list[str]] = defaultdict(list)
        self.build_output: list[str] = []
        for line in output.split("\n"):
            event = _parse_event(line)
            if "Package" not in event:
                self.build_output.append(event.get("Output", ""))
                continue
            test = GoTest(event["Package"], event.get("Test", ""))
            self.output_lines[test].append(event.get("Output", ""))
            status = ACTION_STATUSES.get(event.get("Action", ""))
            if status and self.statuses.get(test) != "failed":
                self.statuses[test] = status

    def has_panic(self) -> bool:
        return any(line.startswith("panic: ") for lines in self.output_lines.values() for line in lines)

    def list_top_level_names(self) -> set[str]:
        return {test.name for test in self.statuses if test.name and "/" not in test.name}

    def is_complete(self) -> bool:
        """Tell whether every package that did not fail ran its tests to the end."""
        running_tests = [test for test, status in self.statuses.items() if test.name and status == "running"]
        return all(self.statuses.get(GoTest(test.package, "")) == "failed" for test in running_tests)

    def record_results(self, channel: Channel) -> None:
        failures = [test for test, status in self.statuses.items() if test.name and status in ("failed", "running")]
        # A test or package that fails through its children is reported by them.
        parents_of_failures = {test.parent for test in failures}
        directories = {
            package: _get_directory(channel, package) for package in {test.package for test in self.statuses}
        }
        for test, status in self.statuses.items():
            if test in parents_of_failures:
                continue
            detail = "".join(line for line in self.output_lines[test] if not line.startswith("=== "))
            if test.name:
                if status == "passed":
                    detail = ""
                channel.record_result(directories[test.package], test.name, test.name.partition("/")[0], status, detail)
            elif status == "failed":
                channel.record_load_error(directories[test.package], self._format_build_errors(channel) + detail)

    def format_text(self, channel: Channel) -> str:
        """Return the output as the project's own scripts expect it, without the canary."""
        real_tests = [test for test in self.output_lines if not channel.is_canary(test.name)]
        failed_packages = {test.package for test in real_tests if test.name and self.statuses.get(test) == "failed"}
        canary_packages = {test.package for test in self.output_lines if channel.is_canary(test.name)}
        parts = list(self.build_output)
        for test in real_tests:
            text = "".join(self.output_lines[test])
            if test.package in canary_packages and test.package not in failed_packages:
                text = re.sub(r"(?m)^FAIL\t", "ok  \t", text.replace("FAIL\n", "PASS\n"))
            parts.append(text)
        return "".join(parts)

    def _format_build_errors(self, channel: Channel) -> str:
        """The compiler names files relative to its working directory, which need not be the tree's root."""
        text = "".join(self.build_output)
        return re.sub(r"(?m)^\S+\.go(?=:\d)", lambda match: channel.get_relative_path(match[0]), text)


def _parse_event(line: str) -> dict[str, str]:
    try:
        return {field: str(value) for field, value in json.loads(line).items()}
    except ValueError, AttributeError:
        return {"Output": line + "\n"}


def _get_directory(channel: Channel, package: str) -> str:
    """Return the directory of a package of the current module, and the import path of any other."""
    module_directory = find_project_directory(os.getcwd(), "go.mod")
    if module_directory is None:
        return package
    module = re.search(r'(?m)^module\s+"?([^\s"]+)', read_source(os.path.join(module_directory, "go.mod")))
    if module is None or not package.startswith(module[1]):
        return package
    return channel.get_relative_path(module_directory + package.removeprefix(module[1]))
