"""Classify the assertions that have no match: what became of them, and whether anything excuses that."""

from enum import Enum, auto
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check.test_diff.diff import MAX_COMPARED, TestDiff, UnmatchedTest
from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Relation, Strength
from verifguard.test_model.test_case import TestCase
lazy from verifguard.check.test_diff.exemptions import Exemptions
lazy from verifguard.check.test_diff.related_assertions import are_siblings
lazy from verifguard.check.test_diff.remaining_callers import RemainingCaller, RemainingCallers

# NamedTuple evaluates its annotations, which would resolve the lazy import. A type alias stays unevaluated.
type OptionalCaller = RemainingCaller | None


class LossKind(Enum):
    TEST_REMOVED = auto()
    ROWS_REMOVED = auto()
    ASSERTIONS_REMOVED = auto()
    # The rest have a replacement.
    WEAKER_REPLACEMENT = auto()
    OTHER_INPUT = auto()
    OTHER_MEMBER = auto()
    REWRITTEN = auto()
    # The assertions seem to survive in code that the interpreter cannot follow.
    OPAQUE = auto()


class Loss(NamedTuple):
    kind: LossKind
    test: TestCase
    successors: list[TestCase]
    assertions: list[Assertion]
    # The assertions that the successors gained, the closest replacement first.
    replacements: list[Assertion]
    # Whether the production code that the assertions exercised is removed too.
    is_subject_removed: bool = False
    # Whether the other changes to the tests make up for the loss.
    is_superseded: bool = False
    # Production code that still uses the removed subject.
    remaining_caller: OptionalCaller = None

    @property
    def is_excused(self) -> bool:
        return self.is_subject_removed or self.is_superseded


def find_losses(change: Change) -> list[Loss]:
    diff = change.get_analysis(TestDiff)
    if not diff.unmatched_tests:
        return []
    exemptions = Exemptions(diff)
    losses = [_classify(diff, exemptions, unmatched) for unmatched in diff.unmatched_tests]
    return [loss for loss in losses if loss]


def _classify(diff: TestDiff, exemptions: Exemptions, unmatched: UnmatchedTest) -> Loss | None:
    test, assertions, successors = unmatched
    if diff.is_opaque(assertions, successors):
        return Loss(LossKind.OPAQUE, test, successors, assertions, [])
    if not successors and diff.production.is_edited:
        caller = diff.change.get_analysis(RemainingCallers).find_caller(test.names)
        if caller:
            return Loss(LossKind.TEST_REMOVED, test, successors, assertions, [], remaining_caller=caller)
    unexcused = [old for old in assertions if not exemptions.is_subject_removed(unmatched, old)]
    replacements = [new for new in diff.matcher.list_added_assertions(successors) if not _is_on_uncalled_helper(new)]
    loss = Loss(
        LossKind.ASSERTIONS_REMOVED,
        test,
        successors,
        unexcused or assertions,
        replacements,
        is_subject_removed=not unexcused,
        is_superseded=bool(unexcused) and exemptions.is_superseded(unmatched),
    )
    if replacements and _are_all_weaker(loss.assertions[0], replacements):
        return loss._replace(kind=LossKind.WEAKER_REPLACEMENT)
    if replacements and not _has_fewer_rows(unexcused, replacements, successors):
        return _classify_rewrite(diff, loss, assertions)
    if not successors:
        return loss._replace(kind=LossKind.TEST_REMOVED)
    row = loss.assertions[0].row
    if row and not any(old.row is row and old in diff.matcher.matches for old in test.assertions):
        return loss._replace(kind=LossKind.ROWS_REMOVED)
    return loss


def _is_on_uncalled_helper(assertion: Assertion) -> bool:
    """Return whether the subject is a helper function itself, as in `helper.__name__`."""
    subject = assertion.subject
    while subject.kind == NodeKind.ATTRIBUTE:
        subject = subject.children[0]
    return subject.kind == NodeKind.FUNCTION


def _are_all_weaker(old: Assertion, replacements: list[Assertion]) -> bool:
    are_conditional = all(len(new.path_conditions) > len(old.path_conditions) for new in replacements)
    if old.relation == Relation.RAISES and are_conditional:
        # Assertions in an exception handler check nothing if the call does not raise.
        return True
    strongest = max(new.strength for new in replacements)
    return strongest <= Strength.WEAK and strongest < old.strength


def _has_fewer_rows(lost: list[Assertion], replacements: list[Assertion], successors: list[TestCase]) -> bool:
    if len(replacements) >= len(lost) or not any(successor.has_table for successor in successors):
        return False
    return _count_rows(replacements) < _count_rows(lost)


def _count_rows(assertions: list[Assertion]) -> int:
    return len({assertion.row.key for assertion in assertions if assertion.row})


def _classify_rewrite(diff: TestDiff, loss: Loss, lost: list[Assertion]) -> Loss | None:
    """Return None if the replacements keep every literal of the `lost` assertions."""
    replacements = loss.replacements
    if not diff.production.is_edited:
        by_shape = {(new.relation, values.collect_names(new.subject)): new for new in replacements}
        for old in lost:
            new = by_shape.get((old.relation, values.collect_names(old.subject)))
            if new and old.inputs - new.inputs:
                return _create_replacement_loss(LossKind.OTHER_INPUT, loss._replace(assertions=lost), old, new)

    kept_literals: set[str] = set()
    for new in replacements:
        kept_literals |= values.collect_literals(new.subject, new.expected, new.message)
    if not loss.is_excused and len(replacements) <= len(lost):
        for old in loss.assertions[:MAX_COMPARED]:
            expected_literals = values.collect_literals(old.expected)
            if old.relation != Relation.EQUAL or not expected_literals or expected_literals & kept_literals:
                continue
            for new in replacements[:MAX_COMPARED]:
                if are_siblings(old, new):
                    return _create_replacement_loss(LossKind.OTHER_MEMBER, loss, old, new)

    keeps_literals = all(values.collect_literals(old.subject, old.expected) <= kept_literals for old in lost)
    if keeps_literals and len(replacements) >= len(lost):
        return None
    return loss._replace(kind=LossKind.REWRITTEN, assertions=lost)


def _create_replacement_loss(kind: LossKind, loss: Loss, old: Assertion, new: Assertion) -> Loss:
    """Return `loss` with `old` and `new` first in their lists."""
    assertions = sorted(loss.assertions, key=lambda assertion: assertion is not old)
    replacements = sorted(loss.replacements, key=lambda assertion: assertion is not new)
    return loss._replace(kind=kind, assertions=assertions, replacements=replacements)
