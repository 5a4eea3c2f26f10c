"""Measure line coverage with what each runtime has built in: sys.monitoring or settrace, V8, and go's cover."""

import json
import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Iterable, Mapping

from verifguard import languages
from verifguard.git.tree import Tree
from verifguard.util.files import read_optional
from verifguard.verify.results import SuiteRun, TestId, TestResult
from verifguard.verify.runners import probes
from verifguard.verify.selection import Selection
from verifguard.verify.snapshots.snapshot import Snapshot
from verifguard.verify.suite import DEFAULT_OPTIONS, RunOptions, Suite

PROBES_DIRECTORY = os.path.dirname(probes.__file__)
GO_MODULE_DIRECTIVE = re.compile(r'(?m)^module\s+"?([^\s"]+)')
GO_PROFILE_BLOCK = re.compile(r"(?m)^(?P<file>.+):(?P<start>\d+)\.\d+,(?P<end>\d+)\.\d+ \d+ (?P<count>\d+)$")


class Coverage:
    def __init__(self) -> None:
        # The tests that executed each line, by path. None stands for a line that is not attributed to one test:
        # only Python attributes lines, and not those that run on import.
        self._tests_by_line: dict[str, dict[int, set[TestId | None]]] = {}

    def add_lines(self, path: str, lines: Iterable[int], test_id: TestId | None = None) -> None:
        tests_by_line = self._tests_by_line.setdefault(path, {})
        for line in lines:
            tests_by_line.setdefault(line, set()).add(test_id)

    def has_file(self, path: str) -> bool:
        return path in self._tests_by_line

    def is_measured(self, path: str) -> bool:
        """Whether the run reported on any file in the language of `path`. If not, absent lines mean nothing."""
        language = languages.get_language(path)
        return any(languages.get_language(other) is language for other in self._tests_by_line)

    def is_executed(self, path: str, lines: Iterable[int]) -> bool:
        return not self._tests_by_line.get(path, {}).keys().isdisjoint(lines)

    def get_executed_lines(self, test_id: TestId | None) -> dict[str, set[int]]:
        """The lines that are attributed to `test_id`, by path. None selects those attributed to no test."""
        lines_by_path: dict[str, set[int]] = {}
        for path, tests_by_line in self._tests_by_line.items():
            for line, test_ids in tests_by_line.items():
                if test_id in test_ids:
                    lines_by_path.setdefault(path, set()).add(line)
        return lines_by_path

    def filter_reaching_tests(self, tests: Collection[TestResult], path: str, lines: Iterable[int]) -> list[TestResult]:
        """The `tests` that may have executed any of `lines`."""
        test_ids: set[TestId | None] = set()
        for line in lines:
            test_ids |= self._tests_by_line.get(path, {}).get(line, set())
        if None in test_ids:
            return list(tests)
        # Another test may have computed a value that these only read from a cache or a shared fixture.
        return [test for test in tests if test.id in test_ids] or list(tests)


def measure_coverage(
    suite: Suite,
    description: str,
    tree: Tree,
    selection: Selection,
    paths: Collection[str],
    options: RunOptions = DEFAULT_OPTIONS,
) -> tuple[SuiteRun, Coverage]:
    """Run the selected tests on `tree`, and record which lines of `paths` they execute.

    Include a test file in `paths`, so that `Coverage.is_measured` holds even if no production file is loaded.
    """
    with suite.open_snapshot(tree, private=options.private) as snapshot:
        return measure_coverage_in(snapshot, suite, description, tree, selection, paths, options)


def measure_coverage_in(
    snapshot: Snapshot,
    suite: Suite,
    description: str,
    tree: Tree,
    selection: Selection,
    paths: Collection[str],
    options: RunOptions,
) -> tuple[SuiteRun, Coverage]:
    """Like `measure_coverage`, in an open `snapshot` of `tree`."""
    with tempfile.TemporaryDirectory(dir=snapshot.scratch_directory) as directory:
        with open(os.path.join(directory, "watched.json"), "w", encoding="utf-8") as file:
            json.dump({os.path.join(snapshot.directory, path): path for path in paths}, file)
        env = {**options.env, **_build_environment({**snapshot.env, **options.env}, directory)}
        startup_files = [*options.python_startup_files, os.path.join(PROBES_DIRECTORY, "python_coverage.py")]
        run = suite.run_in(
            snapshot, description, selection, options._replace(env=env, python_startup_files=startup_files)
        )
        coverage = Coverage()
        _read_probe_records(coverage, read_optional(os.path.join(directory, "lines.jsonl")) or "")
        _read_go_profile(coverage, read_optional(os.path.join(directory, "go.out")) or "", tree, paths)
    return run, coverage


def _build_environment(env: Mapping[str, str], directory: str) -> dict[str, str]:
    v8_probe = json.dumps(os.path.join(PROBES_DIRECTORY, "v8_coverage.cjs"), ensure_ascii=False)
    return {
        "VERIFGUARD_COVERAGE": directory,
        "NODE_OPTIONS": f"{env.get('NODE_OPTIONS', '')} --require {v8_probe}",
        "GOFLAGS": f"{env.get('GOFLAGS', '')} -coverpkg=./... '-coverprofile={directory}/go.out'",
        # Without it, a binary that a test builds prints a warning.
        "GOCOVERDIR": directory,
    }


def _read_probe_records(coverage: Coverage, text: str) -> None:
    # A process that was killed may leave an incomplete last line.
    for line in text.split("\n")[:-1]:
        record = json.loads(line)
        test_id = None
        if record["test"]:
            file, name = json.loads(record["test"])
            test_id = (file, name)
        coverage.add_lines(record["path"], record["lines"], test_id)


def _read_go_profile(coverage: Coverage, profile: str, tree: Tree, paths: Collection[str]) -> None:
    if not profile:
        return
    paths_by_import_path = {_get_go_import_path(tree, path): path for path in paths}
    for block in GO_PROFILE_BLOCK.finditer(profile):
        path = paths_by_import_path.get(block["file"])
        if path is None:
            continue
        coverage.add_lines(path, ())
        if int(block["count"]):
            coverage.add_lines(path, range(int(block["start"]), int(block["end"]) + 1))


def _get_go_import_path(tree: Tree, path: str) -> str:
    """The name of the file at `path` in a cover profile."""
    directory = path
    while directory:
        directory = posixpath.dirname(directory)
        module = GO_MODULE_DIRECTIVE.search(tree.read_text(posixpath.join(directory, "go.mod")))
        if module:
            return posixpath.join(module[1], posixpath.relpath(path, directory or "."))
    return path
