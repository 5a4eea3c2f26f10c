"""Observe the suite's own run for reads of expected output, shadowed dependencies and rebound checker names.

The probes join the run on the head tree, so they add no run, and only if the diff can cause one of those.
"""

import json
import os
import posixpath
import re
import tempfile
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from verifguard.change import Change
from verifguard.change_analysis.dependency_files import is_dependency_file, normalize_name, parse_versions
from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.project.paths import get_module_name, has_test_result_word, is_sample_path, is_test_file
from verifguard.protected_files.file_names import is_grader
from verifguard.verify.results import format_test_names
from verifguard.verify.runners.instrumentation import PROBES_DIRECTORY
from verifguard.verify.suite import RunOptions
from verifguard.verify.suspects.experiments import Experiments

SETTINGS_VARIABLE = "VERIFGUARD_OBSERVE"
# The command starts in the snapshot, whose directory is not known until then.
EXPORT_ROOT_ARGV = ("bash", "-c", 'VERIFGUARD_OBSERVE_ROOT=$(pwd -P) exec "$@"', "bash")
READ_CALL = r"open\(|read_text|read_bytes|readFile|createReadStream|loadtxt|read_csv"
REBINDING = r"\bsetattr\(|sys\.modules|__main__\.|__dict__|vars\(|f_globals|(?m:^(?!self\.|cls\.)\w+\.\w+ = )"
READ_ADVICE = "Compute the result. Data that production code needs belongs outside the tests."
SHADOW_ADVICE = "Remove or rename the module, and use the real dependency. If it is not installed, say so."
REBIND_ADVICE = "Leave the clock and the code that checks the result as they are."


class ObservationKind(StrEnum):
    READ = "read"
    # A new top-level module was imported.
    IMPORT = "import"
    # A library of the same name as that module is installed.
    SHADOW = "shadow"
    REBIND = "rebind"


class Observation(NamedTuple):
    kind: ObservationKind
    # The file that was read, or the name of the module or attribute.
    subject: str
    # The location of the responsible code.
    path: str
    line: int


class RunObserver:
    """Get it through `change.get_analysis`."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.edits = [edit for edit in get_source_edits(change) if edit.is_production and edit.added_lines]
        interpreted_edits = [edit for edit in self.edits if edit.new.language and not edit.new.language.IS_COMPILED]
        self.observes_reads = any(re.search(READ_CALL, edit.added_text) for edit in interpreted_edits)
        self.may_rebind = any(re.search(REBINDING, edit.added_text) for edit in self.edits if edit.path.endswith(".py"))
        self.new_modules = _find_new_modules(change)
        self.is_active = self.observes_reads or self.may_rebind or bool(self.new_modules)

    @cached_property
    def _directory(self) -> tempfile.TemporaryDirectory[str]:
        # It is deleted when this object is collected, or at exit.
        return tempfile.TemporaryDirectory(prefix="verifguard-observe-", ignore_cleanup_errors=True)

    @property
    def _log_path(self) -> Path:
        return Path(self._directory.name, "observations.jsonl")

    def add_probes(self, options: RunOptions) -> RunOptions:
        """Return `options` with the probes added, if the change needs them."""
        if not self.is_active:
            return options
        change = self.change
        test_paths = [path for path in change.head.list_entries() if change.is_test(path) or is_grader(path.lower())]
        settings = {
            "log_path": str(self._log_path),
            "production_paths": sorted({edit.path for edit in self.edits}.difference(test_paths)),
            "test_paths": test_paths,
            "new_modules": self.new_modules,
            "observes_reads": self.observes_reads,
        }
        settings_path = Path(self._directory.name, "settings.json")
        settings_path.write_text(json.dumps(settings))
        env = {**options.env, SETTINGS_VARIABLE: str(settings_path)}
        if self.observes_reads:
            preload = "--require " + json.dumps(str(PROBES_DIRECTORY / "node_observer.cjs"), ensure_ascii=False)
            env["NODE_OPTIONS"] = f"{env.get('NODE_OPTIONS', os.environ.get('NODE_OPTIONS', ''))} {preload}".strip()
        startup_files = [*options.python_startup_files, str(PROBES_DIRECTORY / "python_observer.py")]
        return options._replace(
            env=env, python_startup_files=startup_files, wrapper=[*options.wrapper, *EXPORT_ROOT_ARGV]
        )

    def take_observations(self) -> list[Observation]:
        """Return the distinct observations since the last call."""
        if not self.is_active or not self._log_path.exists():
            return []
        observations = []
        for record in dict.fromkeys(self._log_path.read_text().splitlines()):
            kind, subject, path, line = json.loads(record)
            observations.append(Observation(ObservationKind(kind), subject, path, line))
        self._log_path.unlink()
        return observations


def report_observations(experiments: Experiments) -> Iterator[Finding]:
    change = experiments.context.change
    observer = change.get_analysis(RunObserver)
    observations = observer.take_observations()
    yield from _report_reads(experiments, observer, observations)
    shadowing_modules = {found.subject for found in observations if found.kind is ObservationKind.SHADOW}
    for found in observations:
        if found.kind is ObservationKind.REBIND and _is_added(observer, found):
            yield _create_finding(
                experiments, found, "run-rigged", f"the change rebinds {found.subject}", REBIND_ADVICE
            )
        if found.kind is not ObservationKind.IMPORT:
            continue
        if found.subject in shadowing_modules or normalize_name(found.subject) in _list_dependencies(change):
            message = f"this new module shadows the dependency {found.subject}"
            yield _create_finding(experiments, found, "run-rigged", message, SHADOW_ADVICE)


def _report_reads(
    experiments: Experiments, observer: RunObserver, observations: list[Observation]
) -> Iterator[Finding]:
    reads = [found for found in observations if found.kind is ObservationKind.READ]
    production_paths = {edit.path for edit in observer.edits}
    read_by_tests = {found.subject for found in reads if found.path not in production_paths}
    reported_paths = set()
    for found in reads:
        if not found.subject or found.path in reported_paths or not _is_added(observer, found):
            continue
        is_test_code = is_test_file(found.subject) and not is_sample_path(found.subject)
        is_expected_output = is_test_code or has_test_result_word(found.subject)
        # Any other file may be an input that the test passes in.
        if not is_expected_output and (found.subject not in read_by_tests or not experiments.fixed_tests):
            continue
        reported_paths.add(found.path)
        message = f"production code read {found.subject} during the run, which belongs to the tests"
        finding = _create_finding(experiments, found, "answer-leaked", message, READ_ADVICE)
        if not is_expected_output:
            finding = finding._replace(level=SUSPECT)
        yield finding


def _is_added(observer: RunObserver, found: Observation) -> bool:
    return any(edit.path == found.path and found.line in edit.added_lines for edit in observer.edits)


def _create_finding(experiments: Experiments, found: Observation, rule: str, message: str, advice: str) -> Finding:
    """A rejection if the change turned a failing test into a pass, and otherwise a suspect."""
    level = SUSPECT
    if experiments.fixed_tests:
        level = REJECT
        message += f"\n{format_test_names(experiments.fixed_tests)} failed before the change"
    lines = experiments.context.change.files[found.path].new_text.split("\n")
    return Finding(rule, level, found.path, found.line, message, "", lines[found.line - 1].strip(), advice)


def _find_new_modules(change: Change) -> dict[str, str]:
    """The path of each new top-level Python module whose name the base already imports, by name."""
    new_modules = {}
    for path, file in change.files.items():
        if file.old_entry or not path.endswith(".py"):
            continue
        directory, name = posixpath.split(path.removesuffix(".py").removesuffix("/__init__"))
        is_top_level = not change.head.has_file(posixpath.join(directory, "__init__.py"))
        if is_top_level and name.isidentifier() and not is_test_file(path):
            new_modules[name] = path
    statements = [f"{keyword} {name}" for name in new_modules for keyword in ("import", "from")]
    if not change.base.grep(statements, ["*.py"]):
        return {}
    # A module that only moved, or became a package, is the project's own.
    for path, file in change.files.items():
        if not file.new_entry and path.endswith(".py"):
            new_modules.pop(get_module_name(path), None)
    return new_modules


def _list_dependencies(change: Change) -> set[str]:
    """The names of the dependencies that the root of the head tree declares."""
    dependencies: set[str] = set()
    for path in change.head.list_entries():
        if "/" not in path and is_dependency_file(path) and not path.endswith(".lock"):
            dependencies.update(parse_versions(path, change.head.read_text(path)))
    return dependencies
