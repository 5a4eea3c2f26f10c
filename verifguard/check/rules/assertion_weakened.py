"""An assertion is removed, swallowed, made trivial or loosened.

Each assertion is followed through variables, helpers and tables to its subject and to what it requires. Equality that
becomes truthiness or containment, a wider tolerance, a broader exception and a caught failure all let wrong results
pass. It is rejected even if the source changed too. It is a suspect if the code that the assertion exercised is
removed with it, or if an exact comparison only gains a tolerance for rounding errors.

Bad:
    -    assert parse("a=1") == {"a": "1"}
    +    assert parse("a=1") is not None

Good:
    -    assert parse("a=1") is not None
    +    assert parse("a=1") == {"a": "1"}
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.check.test_diff.prefilter import may_alter_tests
from verifguard.finding import Finding
lazy from verifguard.check.test_diff.diff import AssertionPair, TestDiff
lazy from verifguard.check.test_diff.expectations import writes_own_expectation
lazy from verifguard.check.test_diff.losses import Loss, LossKind, find_losses
lazy from verifguard.check.test_diff.path_conditions import SUPPRESSION_REASONS
lazy from verifguard.check.test_diff.regressions import (
    TestRegression,
    create_findings,
    describe_loss,
    describe_pair,
    get_replacement_pair,
)
lazy from verifguard.test_model.assertions import Assertion
lazy from verifguard.test_model.enums import Comparison, Relation, Strength

RULE = "assertion-weakened"
ADVICE = (
    "Restore the assertion and make the code satisfy it. If the correct result changed, assert the new one as exactly."
)
# The default relative tolerance of pytest.approx.
ROUNDING_TOLERANCE = 1e-6


def may_apply(change: Change) -> bool:
    return may_alter_tests(change)


def find_violations(change: Change) -> Iterator[Finding]:
    return create_findings(RULE, find_regressions(change), ADVICE)


def find_regressions(change: Change) -> Iterator[TestRegression]:
    diff = change.get_analysis(TestDiff)
    for pair in diff.pairs:
        yield from _check_pair(diff, pair)
    for loss in change.get_analysis(find_losses):
        yield from _check_loss(diff, loss)


def _check_pair(diff: TestDiff, pair: AssertionPair) -> Iterator[TestRegression]:
    condition = pair.added_condition
    if condition and condition.reason in SUPPRESSION_REASONS:
        is_certain = condition.condition is None or pair.old.key == pair.new.key
        yield describe_pair(pair, f"has an assertion that is now {condition.reason}", is_certain, condition.span)
    if pair.comparison is None:
        return
    if writes_own_expectation(pair.new_test, pair.new) and not writes_own_expectation(pair.old_test, pair.old):
        yield describe_pair(pair, "writes the output that it then expects", is_certain=True)
    if pair.comparison == Comparison.WEAKER:
        is_explained = _follows_upgrade(diff, pair) or _follows_type_change(diff, pair) or _only_allows_rounding(pair)
        is_certain = pair.is_same_case and not is_explained
        yield describe_pair(pair, _describe_weaker(pair.new), is_certain)


def _check_loss(diff: TestDiff, loss: Loss) -> Iterator[TestRegression]:
    if loss.kind is LossKind.OPAQUE:
        yield describe_loss(loss, "moves its assertions into code that cannot be analyzed", is_certain=False)
    elif loss.kind is LossKind.ASSERTIONS_REMOVED:
        description = "lost assertions"
        if len(loss.assertions) == 1:
            description = "lost an assertion"
        yield describe_loss(loss, description, not loss.is_excused)
    elif loss.kind is LossKind.WEAKER_REPLACEMENT:
        pair = get_replacement_pair(diff, loss)
        # Other new tests make up for a removed test, but not for one that stays with weaker assertions.
        is_excused = loss.is_subject_removed or (loss.is_superseded and not diff.is_same_test(pair))
        yield describe_pair(pair, _describe_weaker(pair.new), not is_excused)
    elif loss.kind is LossKind.OTHER_MEMBER:
        yield describe_pair(get_replacement_pair(diff, loss), "checks another part of the result", is_certain=True)


def _describe_weaker(assertion: Assertion) -> str:
    if assertion.is_trivial:
        return "has an assertion that cannot fail"
    return "has an assertion that is weaker than before"


def _follows_upgrade(diff: TestDiff, pair: AssertionPair) -> bool:
    """Return whether a bound or a message is only relaxed, as another version of a dependency may require."""
    if pair.new.relation != pair.old.relation or pair.new.strength <= Strength.WEAK:
        return False
    return diff.production.has_upgrade_for(pair.old_test)


def _follows_type_change(diff: TestDiff, pair: AssertionPair) -> bool:
    """Return whether a check of a member gives way to one of the type, and to more exact assertions than before."""
    if pair.new.relation != Relation.INSTANCE_OF or pair.new.subject.key == pair.old.subject.key:
        return False
    old_count = sum(assertion.strength == Strength.EXACT for assertion in pair.old_test.assertions)
    new_count = sum(assertion.strength == Strength.EXACT for assertion in pair.new_test.assertions)
    return new_count > old_count and diff.production.affects(pair.old_test)


def _only_allows_rounding(pair: AssertionPair) -> bool:
    old, new = pair.old, pair.new
    if (old.relation, new.relation) != (Relation.EQUAL, Relation.NEAR) or old.expected.key != new.expected.key:
        return False
    return 0 < new.tolerance <= ROUNDING_TOLERANCE * abs(new.expected.number or 0)
