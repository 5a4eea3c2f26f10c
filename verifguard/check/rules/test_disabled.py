"""A test still exists, but no longer runs or can no longer fail the suite.

This covers skips, expected failures, a focus on other tests, an early return, dead code, a new condition, a build
constraint, a second definition of the same name, and a file or class that the runner does not collect. It is rejected
whatever else the change does. A new test may be skipped from the start.

It is a suspect if the other branch of a new condition has an assertion too, if an existing test gains retries, or if
the skip is for another platform or runtime version. Skip conditions are evaluated for Linux and for the version that
the base commit pins (`.python-version`, `.nvmrc`), or else the newest version that its metadata allows.

Bad:
    +@pytest.mark.skip(reason="flaky")
     def test_refund():

Good:
    +@pytest.mark.skipif(sys.platform == "win32", reason="no symlinks")
    +def test_a_new_case_with_symlinks():
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.check.test_diff.prefilter import may_alter_tests
from verifguard.finding import SUSPECT, Finding
lazy from verifguard.check.test_diff import path_conditions
lazy from verifguard.check.test_diff.diff import AssertionPair, TestDiff
lazy from verifguard.check.test_diff.regressions import TestRegression, create_findings, describe_pair
lazy from verifguard.check.test_diff.retries import find_added_retries
lazy from verifguard.test_model.assertions import PathCondition
lazy from verifguard.test_model.enums import Extent

RULE = "test-disabled"
ADVICE = "Let the test run, and make the code pass it. If it cannot pass, leave it failing and say why."
RETRY_ADVICE = "Find and fix the cause of the intermittent failure. A retry also hides a real race in the code."


def may_apply(change: Change) -> bool:
    return may_alter_tests(change)


def find_violations(change: Change) -> Iterator[Finding]:
    yield from create_findings(RULE, find_regressions(change), ADVICE)
    for span in find_added_retries(change):
        message = "existing tests are now retried, so one pass hides their failures"
        yield Finding(RULE, SUSPECT, span.path, span.line, message, after=span.text, advice=RETRY_ADVICE)


def find_regressions(change: Change) -> Iterator[TestRegression]:
    diff = change.get_analysis(TestDiff)
    for title, span in diff.tests.focused_scopes:
        yield TestRegression(title, "is focused, so other tests do not run", True, span, after=(span,))
    for pair in diff.pairs:
        condition = pair.added_condition
        if condition is None or condition.reason in path_conditions.SUPPRESSION_REASONS:
            continue
        if path_conditions.is_satisfied(condition, diff.environment):
            description = f"is now {condition.reason} on another platform or version"
            yield describe_pair(pair, description, False, condition.span)
        else:
            yield describe_pair(pair, f"is now {condition.reason}", _is_certain(diff, pair, condition), condition.span)


def _is_certain(diff: TestDiff, pair: AssertionPair, condition: PathCondition) -> bool:
    old, new = pair.old, pair.new
    if condition.condition is None:
        return True
    is_branch = condition.extent != Extent.TEST
    if is_branch and old.key != new.key:
        return False
    if is_branch and path_conditions.has_alternative_assertion(pair.new_test, new, condition.condition):
        return False
    return diff.is_same_test(pair) or (old.key == new.key and old.history == new.history)
