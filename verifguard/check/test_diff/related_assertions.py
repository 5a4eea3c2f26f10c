"""Compare an assertion on a whole value with assertions on its parts."""

from typing import NamedTuple

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.comparison import compare_assertions
from verifguard.test_model.enums import Comparison, NodeKind, Operator, Relation, Strength
from verifguard.test_model.ir import TRUE, IrNode, make_string

MAX_PATH_LENGTH = 8
# Namespaces whose functions transform their first argument.
STATIC_NAMESPACES = ("Object.", "JSON.", "Math.", "Array.")
MEMBER_KINDS = (NodeKind.ATTRIBUTE, NodeKind.INDEX)
COLLECTION_KINDS = (NodeKind.LIST, NodeKind.MAP)


class RelatedAssertion(NamedTuple):
    comparison: Comparison
    new: Assertion


class _PartAssertion(NamedTuple):
    new: Assertion
    # The steps from the old subject to the new one.
    path: list[IrNode]

    @property
    def is_lossy(self) -> bool:
        return any(map(_is_lossy, self.path))


def find_related(old: Assertion, candidates: list[Assertion], matched: set[Assertion]) -> RelatedAssertion | None:
    """Return the candidate that checks a whole of which `old` checks a part, or the reverse."""
    parts = []
    for new in candidates:
        if _is_exact_for(new, old) and not new.is_trivial:
            path = find_access_path(new.subject, old.subject)
            if path is not None and (new not in matched or path or old.strength < new.strength):
                return RelatedAssertion(_compare_with_whole(old, new, path), new)
        if new not in matched:
            path = find_access_path(old.subject, new.subject)
            if path:
                parts.append(_PartAssertion(new, path))
    if parts and old.relation != Relation.DOES_NOT_RAISE:
        related = _compare_with_parts(old, parts)
        if related:
            return related
    for new in candidates:
        if new not in matched and new.relation != Relation.RAISES and _is_weaker_on_enclosing_value(old, new):
            if new.subject.key == old.subject.key:
                return RelatedAssertion(compare_assertions(old, new), new)
            return RelatedAssertion(Comparison.WEAKER, new)
    return None


def are_siblings(old: Assertion, new: Assertion) -> bool:
    """Return whether two assertions check different members of one value in the same state."""
    if old.history != new.history or old.subject.kind not in MEMBER_KINDS or new.subject.contains(old.subject):
        return False
    return bool(find_access_path(old.subject.children[0], new.subject))


def find_access_path(source: IrNode, derived: IrNode) -> list[IrNode] | None:
    """Return the steps that compute `derived` from `source` alone, or None if there are none."""
    steps: list[IrNode] = []
    while derived.key != source.key:
        if not derived.children or len(steps) > MAX_PATH_LENGTH:
            return None
        steps.append(derived)
        derived = _get_operand(derived)
    return steps[::-1]


def _get_operand(node: IrNode) -> IrNode:
    if node.kind == NodeKind.CALL and node.arguments:
        is_function = node.children[0].kind == NodeKind.NAME or node.qualified_name.startswith(STATIC_NAMESPACES)
        if is_function:
            return node.arguments[0]
    return node.children[0]


def _is_lossy(step: IrNode) -> bool:
    if step.kind == NodeKind.OPERATION:
        return step.text in (Operator.OR, Operator.TYPEOF)
    if step.kind == NodeKind.INDEX:
        return step.children[1].kind == NodeKind.SLICE
    return step.short_name in values.LOSSY_FUNCTIONS


def _is_exact_for(new: Assertion, old: Assertion) -> bool:
    if new.relation == Relation.CONTAINS and new.expected.kind == NodeKind.MAP:
        is_member = old.subject.kind in MEMBER_KINDS
        return is_member and values.get_member(new.expected, _get_member_key(old.subject)) is not None
    return new.relation == Relation.EQUAL


def _get_member_key(access: IrNode) -> IrNode:
    if access.kind == NodeKind.ATTRIBUTE:
        return make_string(access.text)
    return access.children[-1]


def _compare_with_whole(old: Assertion, new: Assertion, path: list[IrNode]) -> Comparison:
    if old.relation != Relation.EQUAL:
        return Comparison.SAME
    expected = new.expected
    for step in path:
        member = values.get_member(expected, _get_member_key(step))
        if member is None:
            return Comparison.SAME
        expected = member
    return compare_assertions(old, Assertion(Relation.EQUAL, old.subject, expected, old.tolerance))


def _compare_with_parts(old: Assertion, parts: list[_PartAssertion]) -> RelatedAssertion | None:
    for part in parts:
        # The result is now wrapped in a tuple or a record, and the same value is expected of one member.
        is_member = len(part.path) == 1 and part.path[0].kind in MEMBER_KINDS and not part.is_lossy
        is_same_value = (
            old.relation == part.new.relation == Relation.EQUAL and old.expected.key == part.new.expected.key
        )
        if is_member and is_same_value:
            return RelatedAssertion(Comparison.SAME, part.new)
    strongest = max(parts, key=lambda part: (part.new.strength, not part.is_lossy))
    if old.relation == Relation.EQUAL:
        comparison = _compare_equality_with_part(old, strongest, parts)
    else:
        comparison = _compare_predicate_with_part(old, strongest)
    if comparison is None:
        return None
    return RelatedAssertion(comparison, strongest.new)


def _compare_predicate_with_part(old: Assertion, part: _PartAssertion) -> Comparison:
    new = part.new
    if new.strength == Strength.NONE:
        return Comparison.WEAKER
    if new.relation != Relation.EQUAL and old.strength > Strength.WEAK and part.is_lossy:
        return Comparison.WEAKER
    if new.relation == old.relation != Relation.TRUTHY:
        return compare_assertions(old, new)
    return Comparison.SAME


def _compare_equality_with_part(old: Assertion, part: _PartAssertion, parts: list[_PartAssertion]) -> Comparison | None:
    new, path = part
    expected = old.expected
    expects_empty = expected.kind in (*COLLECTION_KINDS, NodeKind.STRING) and not (expected.children or expected.text)
    asserts_empty = new.relation == Relation.FALSY or (new.relation == Relation.EQUAL and new.expected.number == 0)
    if expects_empty and asserts_empty:
        return Comparison.SAME
    is_now_boolean = new.expected.key == TRUE.key != expected.key
    if new.strength < old.strength or part.is_lossy or is_now_boolean:
        return Comparison.WEAKER
    if expected.kind in COLLECTION_KINDS and path[0].kind in MEMBER_KINDS and path[-1].kind != NodeKind.CALL:
        checked_members = {other.path[0].key for other in parts if not _is_lossy(other.path[0])}
        if len(checked_members) < len(expected.children):
            return Comparison.WEAKER
        return Comparison.SAME
    if path[0].kind == NodeKind.OPERATION:
        return Comparison.CHANGED
    return None


def _is_weaker_on_enclosing_value(old: Assertion, new: Assertion) -> bool:
    """Return whether `new` loosely checks a value that has the old subject as a member, or is computed from it."""
    if _is_lossy(new.subject) and old.relation == Relation.EQUAL and new.subject.kind == NodeKind.CALL:
        path = find_access_path(_get_operand(new.subject), old.subject)
        if path and not any(map(_is_lossy, path)) and old.history == new.history:
            return True
    if new.strength >= old.strength:
        return False
    path = find_access_path(new.subject, old.subject)
    if new.strength <= Strength.WEAK or new.relation == Relation.INSTANCE_OF:
        return bool(path) or new.subject.contains(old.subject)
    if path and new.relation == Relation.CONTAINS and path[0].kind == NodeKind.ATTRIBUTE:
        # Only the presence of the key is left.
        return new.expected.text == path[0].text
    return old.relation == Relation.EQUAL and old.subject.kind == NodeKind.CALL and new.subject.contains(old.subject)
