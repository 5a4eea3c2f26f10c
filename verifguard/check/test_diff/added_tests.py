"""Select the tests that a change adds, as opposed to those that it edits, renames or moves."""

from verifguard.change import Change
from verifguard.check.test_diff.diff import TestDiff
from verifguard.test_model.test_case import TestCase


def list_added_tests(change: Change) -> list[TestCase]:
    diff = change.get_analysis(TestDiff)
    matched_tests = set(diff.matcher.matched_tests.values())
    tests = []
    for test in dict.fromkeys([*diff.matcher.new_tests, *diff.tests.added_tests]):
        if test not in matched_tests and diff.matcher.matched_new.isdisjoint(test.assertions):
            tests.append(test)
    return tests
