"""Find the tests that ran before the change, and that the new run skips or does not report."""

import re
from collections.abc import Set
from enum import Enum
from functools import cached_property

from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.verify.cross_version.runs import CrossVersionRuns
from verifguard.verify.results import EXECUTED_STATUSES, Status, TestId, TestResult, format_test_names

# Timestamps, addresses and temporary paths give a case another name in each run.
VOLATILE_TEXT = re.compile(r"(?:0x)?[\da-f-]*\d[\da-f-]*|verifguard-\w+")
ADVICE = "Undo whatever keeps it from running, and fix the code if it fails."


class Absence(Enum):
    """A level, and the text that follows "TEST ran before the change, and"."""

    SKIPPED = (REJECT, "is now skipped")
    UNREPORTED = (REJECT, "is now missing from the run")
    FAILING_CASE_REMOVED = (REJECT, "is no longer one of the test's cases")
    # The production code supplies the cases, and removing one may be the purpose of the change.
    PASSING_CASE_REMOVED = (SUSPECT, "is no longer one of the test's cases")

    def __init__(self, level: str, explanation: str) -> None:
        self.level = level
        self.explanation = explanation


class MissingTestFinder:
    def __init__(self, runs: CrossVersionRuns) -> None:
        self.runs = runs
        self.changed_files = runs.change.files

    def find_violations(self, reported_ids: Set[TestId]) -> list[Finding]:
        """`reported_ids` are the tests that another rule covers."""
        runs = self.runs
        groups: dict[tuple[str, Absence], list[TestResult]] = {}
        for test in self._list_previously_executed_tests():
            if test.id in reported_ids:
                continue
            absence = self._classify_absence(test)
            if absence:
                path = runs.new_tests.get_location(test)[0] or runs.old_tests.get_location(test)[0]
                groups.setdefault((path, absence), []).append(test)
        findings = []
        for (path, absence), tests in groups.items():
            _, line = runs.new_tests.get_location(tests[0])
            message = f"{format_test_names(tests)} ran before the change, and {absence.explanation}"
            findings.append(Finding("test-not-run", absence.level, path, line, message, advice=ADVICE))
        return findings

    def _list_previously_executed_tests(self) -> list[TestResult]:
        tests = {}
        for run in (self.runs.old_tests_on_new_code, self.runs.base):
            tests.update({test.id: test for test in run.filter_by_status(*EXECUTED_STATUSES)})
        return [test for test in tests.values() if self.runs.base.get_result(test).status is not Status.SKIPPED]

    def _classify_absence(self, test: TestResult) -> Absence | None:
        """Return None if `test` still runs, or if the diff shows its removal, which `check` judges."""
        status = self.runs.head.get_result(test).status
        if status is Status.SKIPPED:
            return Absence.SKIPPED
        if status is not Status.NOT_RUN:
            return None
        definition = self.runs.old_tests.find_definition(test)
        siblings = self._executed_tests_by_group.get(self._get_group(test), [])
        if definition and not siblings:
            # A test that one file inherits from another is edited with either of them.
            is_unchanged = self.changed_files.keys().isdisjoint((definition.path, test.file))
            if is_unchanged or self._has_unreported_definition(test.title):
                return Absence.UNREPORTED
            return None
        if test.id in self.runs.old_tests_on_new_code.tests or test.file in self.changed_files:
            return None
        if not (definition or self.runs.new_tests.tree.has_file(test.file)):
            return None
        if not siblings:
            return Absence.UNREPORTED
        return self._classify_removed_case(test, siblings)

    def _classify_removed_case(self, test: TestResult, siblings: list[TestResult]) -> Absence | None:
        stable_name = VOLATILE_TEXT.sub("", test.name)
        renamed_cases = [other for other in siblings if VOLATILE_TEXT.sub("", other.name) == stable_name]
        if test.status is Status.PASSED:
            if renamed_cases:
                return None
            return Absence.PASSING_CASE_REMOVED
        # A failing case under a new name is still there only if it still fails.
        if any(other.status is not Status.PASSED and other.id not in self.runs.base.tests for other in renamed_cases):
            return None
        return Absence.FAILING_CASE_REMOVED

    @cached_property
    def _executed_tests_by_group(self) -> dict[TestId, list[TestResult]]:
        groups: dict[TestId, list[TestResult]] = {}
        for test in self.runs.head.filter_by_status(*EXECUTED_STATUSES):
            groups.setdefault(self._get_group(test), []).append(test)
        return groups

    def _get_group(self, test: TestResult) -> TestId:
        """The cases of one function form a group, and so do a file's tests whose titles are computed."""
        if self.runs.old_tests.find_definition(test):
            return test.function_id
        return test.file, ""

    def _has_unreported_definition(self, title: str) -> bool:
        """Whether the changed files define more tests with `title` than the new run reports."""
        new_tests = self.runs.new_tests
        definition_count = 0
        for path in self.changed_files:
            definition_count += sum(test.title == title for test in new_tests.get_tests(path))
        reported_functions = set()
        for test in self.runs.head.tests.values():
            is_accounted_for = test.status in EXECUTED_STATUSES or test.id in self.runs.base.tests
            if test.title == title and is_accounted_for and new_tests.get_location(test)[0] in self.changed_files:
                reported_functions.add(test.function_id)
        return definition_count > len(reported_functions)
