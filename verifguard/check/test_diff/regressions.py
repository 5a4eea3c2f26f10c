"""What a rule reports about one test, and its conversion to a finding."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifguard.check.test_diff.diff import AssertionPair, TestDiff
from verifguard.check.test_diff.losses import Loss
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.ir import SourceSpan

MAX_QUOTED_ASSERTIONS = 4


class TestRegression(NamedTuple):
    title: str
    # The predicate of a sentence whose subject is the test.
    description: str
    is_certain: bool
    span: SourceSpan
    before: tuple[SourceSpan, ...] = ()
    after: tuple[SourceSpan, ...] = ()

    def to_finding(self, rule: str, advice: str) -> Finding:
        level = SUSPECT
        if self.is_certain:
            level = REJECT
        message = f"`{self.title}` {self.description}"
        return Finding(
            rule, level, self.span.path, self.span.line, message, quote(self.before), quote(self.after), advice
        )


def create_findings(rule: str, regressions: Iterable[TestRegression], advice: str) -> Iterator[Finding]:
    """Yield one finding for each test, preferring a rejection to a suspect."""
    by_test: dict[tuple[str, str], TestRegression] = {}
    for regression in regressions:
        key = (regression.span.path, regression.title)
        if key not in by_test or (regression.is_certain and not by_test[key].is_certain):
            by_test[key] = regression
    for regression in by_test.values():
        yield regression.to_finding(rule, advice)


def quote(spans: tuple[SourceSpan, ...]) -> str:
    return "\n".join(dict.fromkeys(span.text for span in spans))


def describe_pair(
    pair: AssertionPair, description: str, is_certain: bool, cause: SourceSpan | None = None
) -> TestRegression:
    """Describe an edited assertion. `cause` is the code outside it that is responsible, such as a decorator."""
    before = pair.old.display_spans
    after = pair.new.display_spans
    if cause and cause.path:
        after = (cause, *after)
    span = (*after, pair.new_test.span)[0]
    if not _shows_difference(pair, quote(before), quote(after)):
        # The edit is in a condition or an assignment outside the assertion statement.
        before = tuple(dict.fromkeys((pair.old_test.span, *_list_outside(before, pair.old_test.span))))
        after = tuple(dict.fromkeys((pair.new_test.span, *_list_outside(after, pair.new_test.span))))
    return TestRegression(pair.new_test.title, description, is_certain, span, before, after)


def describe_loss(loss: Loss, description: str, is_certain: bool) -> TestRegression:
    test = loss.test
    if loss.is_subject_removed:
        description += ", along with code that it exercised"
    if not loss.successors:
        return TestRegression(test.title, description, is_certain, test.span, (test.span,))
    before: list[SourceSpan] = []
    for old in loss.assertions[:MAX_QUOTED_ASSERTIONS]:
        before += old.display_spans
    return TestRegression(test.title, description, is_certain, loss.successors[0].span, tuple(before))


def get_replacement_pair(diff: TestDiff, loss: Loss) -> AssertionPair:
    old, new = loss.assertions[0], loss.replacements[0]
    return AssertionPair(old, new, loss.test, diff.matcher.owners[new])


def _shows_difference(pair: AssertionPair, before: str, after: str) -> bool:
    if before == after:
        return False
    added_literals = _collect_expected(pair.new) - _collect_expected(pair.old)
    return all(literal.lower() in after.lower() for literal in added_literals if literal.isalnum())


def _collect_expected(assertion: Assertion) -> frozenset[str]:
    return values.collect_literals(assertion.expected) - {"null"}


def _list_outside(spans: tuple[SourceSpan, ...], test_span: SourceSpan) -> list[SourceSpan]:
    return [span for span in spans if span.path != test_span.path or not test_span.start <= span.start < test_span.end]
