"""An assertion in normal form, and the path conditions under which it runs."""

from functools import cached_property
from typing import NamedTuple

from verifguard.test_model import values
from verifguard.test_model.enums import Extent, Reason, Relation, Strength
from verifguard.test_model.ir import EXCEPTION, NULL, WILDCARD, IrNode, SourceSpan

STRENGTH = {
    Relation.EQUAL: Strength.EXACT,
    Relation.RAISES: Strength.EXACT,
    Relation.SATISFIES: Strength.EXACT,
    Relation.NEAR: Strength.APPROXIMATE,
    Relation.CONTAINS: Strength.PARTIAL,
    Relation.NOT_CONTAINS: Strength.PARTIAL,
    Relation.MEMBER_OF: Strength.PARTIAL,
    Relation.INSTANCE_OF: Strength.PARTIAL,
    Relation.GREATER: Strength.PARTIAL,
    Relation.LESS: Strength.PARTIAL,
    Relation.TRUTHY: Strength.WEAK,
    Relation.FALSY: Strength.WEAK,
    Relation.NOT_EQUAL: Strength.WEAK,
    Relation.NOT_NEAR: Strength.WEAK,
    Relation.NOT_MEMBER_OF: Strength.WEAK,
    Relation.NOT_INSTANCE_OF: Strength.WEAK,
    Relation.NOT_SATISFIES: Strength.WEAK,
    Relation.DISJUNCTION: Strength.NONE,
    Relation.DOES_NOT_RAISE: Strength.NONE,
}
NEGATIONS = {
    Relation.EQUAL: Relation.NOT_EQUAL,
    Relation.NEAR: Relation.NOT_NEAR,
    Relation.CONTAINS: Relation.NOT_CONTAINS,
    Relation.MEMBER_OF: Relation.NOT_MEMBER_OF,
    Relation.INSTANCE_OF: Relation.NOT_INSTANCE_OF,
    Relation.TRUTHY: Relation.FALSY,
    Relation.SATISFIES: Relation.NOT_SATISFIES,
    Relation.DOES_NOT_RAISE: Relation.RAISES,
}
LENGTH_NAMES = ("len", "length", "size", "count")


class PathCondition(NamedTuple):
    reason: Reason
    # The assertion counts only if this holds. If it is None, the assertion never counts.
    condition: IrNode | None
    extent: Extent
    span: SourceSpan | None = None


class Assertion:
    def __init__(
        self, relation: Relation, subject: IrNode, expected: IrNode = NULL, tolerance: float = 0, message: IrNode = NULL
    ) -> None:
        self.relation = relation
        self.subject = subject
        self.expected = expected
        # A larger value accepts more: the distance for NEAR, the index in EQUALITY_OPERATORS for EQUAL, and 1 for an
        # inclusive bound.
        self.tolerance = tolerance
        # The expected message of an exception.
        self.message = message
        self.key = self._compute_key()
        self.path_conditions: tuple[PathCondition, ...] = ()
        # A hash of the side effects of the test before the assertion.
        self.history = 0
        self.row: IrNode | None = None
        # The statement of the test, then the assertion itself if it is in a helper.
        self.spans: tuple[SourceSpan, ...] = ()

    def _compute_key(self) -> int:
        relation = self.relation
        left = self.subject.key
        right = self.expected.key
        if relation is Relation.LESS:
            relation, left, right = Relation.GREATER, right, left
        elif relation is Relation.EQUAL and left > right:
            left, right = right, left
        return hash((relation, left, right, self.tolerance, self.message.key))

    def __repr__(self) -> str:
        return f"Assertion({self.relation.name}, {self.subject}, {self.expected}, {self.tolerance}, {self.message})"

    @property
    def display_spans(self) -> tuple[SourceSpan, ...]:
        if self.row is not None and self.row.span is not None:
            return (self.row.span, *self.spans)
        return self.spans

    @property
    def is_unreachable(self) -> bool:
        return any(path_condition.condition is None for path_condition in self.path_conditions)

    @property
    def is_in_optional_handler(self) -> bool:
        """Whether it runs only after an exception that the test does not require."""
        return any(path_condition.condition is EXCEPTION for path_condition in self.path_conditions)

    @cached_property
    def is_trivial(self) -> bool:
        """Whether the outcome does not depend on the code under test."""
        subject = self.subject
        if self.relation is Relation.DISJUNCTION:
            return values.evaluate_truth(subject) is True
        if self.relation is Relation.SATISFIES:
            return False
        if self.expected.key in (subject.key, WILDCARD.key) or (subject.is_constant and self.expected.is_constant):
            return True
        if subject.short_name not in LENGTH_NAMES or not subject.children:
            return False
        is_at_least_zero = self.relation is Relation.GREATER and self.expected.number == 0 and self.tolerance > 0
        is_length_of_literal = subject.short_name in ("len", "length") and subject.children[-1].is_constant
        return is_at_least_zero or is_length_of_literal

    @property
    def strength(self) -> Strength:
        if self.is_trivial:
            return Strength.NONE
        return STRENGTH[self.relation]

    @cached_property
    def inputs(self) -> frozenset[str]:
        return values.collect_literals(self.subject)

    @cached_property
    def producers(self) -> list[IrNode]:
        return list(values.iter_producers(self.subject))
