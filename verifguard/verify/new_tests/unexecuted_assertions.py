"""Find the new tests that pass without executing any of their assertions."""

import re

from verifguard.finding import REJECT, Finding
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Relation
from verifguard.test_model.ir import SourceSpan
from verifguard.verify.coverage import Coverage
from verifguard.verify.new_tests.discovery import NewTest
from verifguard.verify.new_tests.environment import PLATFORM_TERM
from verifguard.verify.new_tests.runs import NewTestRuns
from verifguard.verify.results import Status

# `fail()` and `assert False` are left out: a test passes by not executing those.
ASSERTION_STATEMENT = re.compile(r"(?:await |self\.)?(?:assert(?!\.fail|\W*(?:False|false|0)\b)|expect\()")
NEGATIVE_RELATIONS = (Relation.NOT_EQUAL, Relation.NOT_CONTAINS, Relation.NOT_MEMBER_OF, Relation.FALSY)
ADVICE = "Assert the expected outcome unconditionally, so that the test fails on any other one."


def has_only_conditional_assertions(test: NewTest) -> bool:
    """Whether a run has to show that `test` asserts anything."""
    if not (test.is_addition and test.definition and test.model and test.model.assertions):
        return False
    if any(result.status is not Status.PASSED for result in test.results) or PLATFORM_TERM.search(test.definition.text):
        return False
    return bool(list_success_assertions(test)) or all(map(_is_conditional, test.model.assertions))


def list_success_assertions(test: NewTest) -> list[Assertion]:
    """Return the assertions outside handlers, if `test` has others that accept an exception in their place."""
    if test.model is None or not any(assertion.is_in_optional_handler for assertion in test.model.assertions):
        return []
    assertions = [assertion for assertion in test.model.assertions if not assertion.is_in_optional_handler]
    if all(assertion.spans and ASSERTION_STATEMENT.match(assertion.spans[0].text) for assertion in assertions):
        return assertions
    return []


def _is_conditional(assertion: Assertion) -> bool:
    if not (assertion.spans and ASSERTION_STATEMENT.match(assertion.spans[0].text)):
        return False
    if any(node.kind == NodeKind.ELEMENT for node in assertion.subject.walk()):
        # An empty collection is a valid way to have no forbidden element.
        return assertion.relation not in NEGATIVE_RELATIONS
    return bool(assertion.path_conditions)


def find_unexecuted_assertions(test: NewTest, runs: NewTestRuns) -> list[Finding]:
    definition = test.definition
    coverage = runs.coverage
    if not (has_only_conditional_assertions(test) and definition and test.model):
        return []
    # A test that failed in the run with coverage may have stopped early.
    if not set(runs.tests).issuperset(test.results):
        return []
    # Go's cover omits test files, and so may a runner that transforms them.
    if not _is_executed(definition.scope.span, coverage):
        return []
    success_assertions = list_success_assertions(test)
    spans = [assertion.spans[0] for assertion in success_assertions or test.model.assertions]
    if any(span.path != definition.path or _is_executed(span, coverage) for span in spans):
        return []
    message = f"{test.results[0].label} passes without executing any of its assertions"
    if success_assertions:
        message = f"{test.results[0].label} accepts both success and an exception, and passes through its handler"
    return [Finding("test-vacuous", REJECT, definition.path, spans[0].line, message, advice=ADVICE)]


def _is_executed(span: SourceSpan, coverage: Coverage) -> bool:
    return coverage.is_executed(span.path, range(span.line, span.last_line + 1))
