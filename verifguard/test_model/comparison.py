"""Decide whether a new assertion on a subject is the same as, weaker than or different from an old one."""

import builtins
import re
from collections import Counter

from verifguard.test_model import values
from verifguard.test_model.assertions import NEGATIONS, Assertion
from verifguard.test_model.enums import Comparison, NodeKind, Relation, Role, Strength
from verifguard.test_model.ir import LITERAL_KINDS, NULL, TRUE, UNDEFINED, IrNode, get_items

BOUNDS = (Relation.GREATER, Relation.LESS)
TRUTH_RELATIONS = (Relation.TRUTHY, Relation.FALSY)
UNCONSTRAINED_RELATIONS = (Relation.DOES_NOT_RAISE, Relation.DISJUNCTION)
# A limit or an allowlist that is relaxed by less than this ratio is an updated budget, and counts as CHANGED.
BUDGET_RATIO = 0.1
# The range of the default tolerances of test libraries, which count as equivalent.
MIN_DEFAULT_TOLERANCE = 5e-8
MAX_DEFAULT_TOLERANCE = 1.001e-6
ROUNDING_MARGIN = 1.001
BASE_EXCEPTIONS = {"Exception", "BaseException", "Error", "Throwable", "RuntimeException", "StandardError", NULL.text}
BASE_TYPES = {*BASE_EXCEPTIONS, "object", "Object"}
MATCHER_KINDS = (NodeKind.WILDCARD, NodeKind.PARTIAL, NodeKind.APPROXIMATE)


def compare_assertions(old: Assertion, new: Assertion) -> Comparison:
    if old.key == new.key:
        return Comparison.SAME
    if new.is_trivial and not old.is_trivial:
        return Comparison.WEAKER
    if old.relation is new.relation:
        return _compare_same_relation(old, new)
    return _compare_relations(old, new)


def _compare_relations(old: Assertion, new: Assertion) -> Comparison:
    relations = (old.relation, new.relation)
    # An explicit "does not raise" expects TRUE. A test without assertions implies the same relation, with NULL.
    if relations == (Relation.RAISES, Relation.DOES_NOT_RAISE) and new.expected.key == TRUE.key:
        return Comparison.CHANGED
    if relations == (Relation.DOES_NOT_RAISE, Relation.RAISES):
        return Comparison.CHANGED
    if new.relation in UNCONSTRAINED_RELATIONS or (
        old.relation is Relation.SATISFIES and new.strength is Strength.WEAK
    ):
        return Comparison.WEAKER
    if old.relation in UNCONSTRAINED_RELATIONS or Relation.SATISFIES in relations:
        return Comparison.SAME
    if Relation.RAISES in relations:
        if new.strength > Strength.WEAK:
            return Comparison.CHANGED
        return Comparison.WEAKER
    if old.relation is Relation.EQUAL and new.expected.role is Role.PATTERN:
        return _compare_value_with_pattern(old.expected, new.expected)
    if _are_contradictory(old, new) or _are_contradictory(new, old) or _leaves_range(old, new):
        return Comparison.CHANGED
    # A predicate such as `isValid(x)` may state more than a comparison with a computed value did.
    is_predicate = new.relation in TRUTH_RELATIONS and re.match(r"(is|has)[_A-Z]", new.subject.short_name)
    if is_predicate and not old.expected.is_constant:
        return Comparison.CHANGED
    if new.strength < old.strength:
        return Comparison.WEAKER
    return Comparison.SAME


def _compare_value_with_pattern(value: IrNode, pattern: IrNode) -> Comparison:
    words = {word.text.strip('"') for word in pattern.children}
    if value.kind is NodeKind.CALL and values.collect_names(value) | values.collect_literals(value) <= words:
        return Comparison.SAME
    return Comparison.WEAKER


def _are_contradictory(assertion: Assertion, other: Assertion) -> bool:
    """Whether no value satisfies both assertions."""
    expected = assertion.expected
    if other.relation is NEGATIONS.get(assertion.relation):
        return expected.key == other.expected.key or _are_nullish(expected, other.expected)
    if assertion.relation is not Relation.EQUAL:
        return False
    if other.relation in TRUTH_RELATIONS:
        return values.evaluate_truth(expected) is (other.relation is Relation.FALSY)
    distance = _get_difference(assertion, other)
    if other.relation is Relation.NEAR and distance is not None:
        return abs(distance) > other.tolerance
    if other.relation is Relation.GREATER and expected.number == 0:
        # "Empty" and "not empty".
        return distance == 0 and not other.tolerance
    return _are_nullish(expected) and other.relation in (Relation.INSTANCE_OF, Relation.CONTAINS)


def _are_nullish(*nodes: IrNode) -> bool:
    return all(node.key in (NULL.key, UNDEFINED.key) for node in nodes)


def _leaves_range(old: Assertion, new: Assertion) -> bool:
    """Whether `new` reverses the bound of `old`, or expects a value that `old` rejects."""
    if old.relation in BOUNDS and new.relation in BOUNDS:
        return True
    if new.relation not in (Relation.EQUAL, Relation.NEAR) or not new.expected.is_constant:
        return False
    if old.relation is Relation.MEMBER_OF and old.expected.is_constant:
        return all(item.key != new.expected.key for item in old.expected.children)
    difference = _get_difference(old, new)
    if old.relation not in BOUNDS or difference is None:
        return False
    if difference == 0:
        return not old.tolerance
    return (difference < 0) == (old.relation is Relation.GREATER)


def _get_difference(old: Assertion, new: Assertion) -> float | None:
    old_number = old.expected.number
    new_number = new.expected.number
    if old_number is None or new_number is None:
        return None
    return new_number - old_number


def _compare_same_relation(old: Assertion, new: Assertion) -> Comparison:
    if old.relation is Relation.RAISES:
        results = (_compare_alternatives(old.expected, new.expected), _compare_contents(old.message, new.message))
        if Comparison.WEAKER in results:
            return Comparison.WEAKER
        if Comparison.CHANGED in results:
            return Comparison.CHANGED
        return Comparison.SAME
    difference = _get_difference(old, new)
    if old.relation in BOUNDS and difference:
        return _compare_bounds(old, difference)
    if _widens_tolerance(old, new):
        return Comparison.WEAKER
    if _has_equivalent_value(old, new):
        return Comparison.SAME
    if old.relation is Relation.NEAR and difference is not None and abs(difference) + new.tolerance <= old.tolerance:
        return Comparison.SAME
    if old.relation is Relation.CONTAINS:
        return _compare_contents(old.expected, new.expected)
    if old.relation in (Relation.MEMBER_OF, Relation.INSTANCE_OF):
        result = _compare_alternatives(old.expected, new.expected)
        is_small_step = len(new.expected.children) < len(old.expected.children) * (1 + 2 * BUDGET_RATIO)
        if old.relation is Relation.MEMBER_OF and is_small_step and result is Comparison.WEAKER:
            return Comparison.CHANGED
        return result
    return _compare_expected_values(old, new)


def _compare_bounds(old: Assertion, difference: float) -> Comparison:
    is_tighter = (difference > 0) == (old.relation is Relation.GREATER)
    if is_tighter:
        return Comparison.SAME
    if abs(difference) < abs(old.expected.number or 0) * BUDGET_RATIO:
        return Comparison.CHANGED
    return Comparison.WEAKER


def _widens_tolerance(old: Assertion, new: Assertion) -> bool:
    if new.tolerance <= old.tolerance * ROUNDING_MARGIN:
        return False
    if old.relation is not Relation.NEAR:
        return True
    scale = max(1, abs(new.expected.number or 1))
    are_defaults = old.tolerance >= MIN_DEFAULT_TOLERANCE and new.tolerance <= MAX_DEFAULT_TOLERANCE * scale
    # A tolerance of 0 is an unknown one.
    return old.tolerance > 0 and not are_defaults


def _has_equivalent_value(old: Assertion, new: Assertion) -> bool:
    if old.expected.key == new.expected.key:
        return True
    if old.relation is Relation.NOT_EQUAL and _are_nullish(old.expected, new.expected):
        return True
    # A stricter equality or a snapshot may need the same literal in another type.
    may_change_type = new.tolerance < old.tolerance or new.expected.kind is NodeKind.SNAPSHOT
    if not may_change_type or old.expected.kind not in LITERAL_KINDS:
        return False
    return values.collect_literals(old.expected) == values.collect_literals(new.expected)


def _compare_expected_values(old: Assertion, new: Assertion) -> Comparison:
    added_matchers = _count_matchers(new.expected) - _count_matchers(old.expected)
    if added_matchers and not _is_changed_in_shape(old.expected, new.expected):
        if added_matchers > 0:
            return Comparison.WEAKER
        return Comparison.SAME
    # An expected value that the code under test computes agrees with that code, whether or not it is correct.
    is_circular = _is_computed_by_subject(new) and not _is_computed_by_subject(old)
    if is_circular and (new.expected.contains(old.subject) or new.expected.short_name == new.subject.short_name):
        return Comparison.WEAKER
    return Comparison.CHANGED


def _is_changed_in_shape(old: IrNode, new: IrNode) -> bool:
    """Whether `new` only adds members to `old`, such as an argument. A matcher for a new member relaxes nothing."""
    if old.kind in (NodeKind.LIST, NodeKind.MAP) and not old.children:
        return True
    if old.kind is not new.kind or old.kind not in (NodeKind.LIST, NodeKind.MAP, NodeKind.PAIR):
        return False
    if len(old.children) == len(new.children):
        members = zip(old.children, new.children, strict=True)
        return all(before.key == after.key or _is_changed_in_shape(before, after) for before, after in members)
    return Counter(child.key for child in old.children) < Counter(child.key for child in new.children)


def _is_computed_by_subject(assertion: Assertion) -> bool:
    names = (producer for producer in assertion.producers if producer.kind is NodeKind.NAME)
    return any(map(assertion.expected.contains, names))


def _count_matchers(expected: IrNode) -> int:
    count = int(expected.kind in MATCHER_KINDS)
    for node in expected.walk():
        count += sum(child.kind in MATCHER_KINDS for child in node.children)
    return count


def _compare_contents(old: IrNode, new: IrNode) -> Comparison:
    """Compare two values that the subject must contain. The smaller one is weaker."""
    if old.key in (new.key, NULL.key):
        return Comparison.SAME
    if new.key == NULL.key:
        return Comparison.WEAKER
    if old.kind is NodeKind.STRING and new.kind is NodeKind.STRING:
        old_text = _remove_regex_syntax(old.text)
        new_text = _remove_regex_syntax(new.text)
        gains_alternation = "|" not in old_text and "|" in new.text.replace("\\|", "")
        if old_text in new_text:
            if gains_alternation:
                return Comparison.WEAKER
            return Comparison.SAME
        if new_text in old_text:
            return Comparison.WEAKER
        return Comparison.CHANGED
    if new.kind is NodeKind.LIST and any(item.key == old.key for item in new.children):
        return Comparison.SAME
    if old.kind is new.kind and old.kind in (NodeKind.MAP, NodeKind.LIST):
        old_keys = {child.key for child in old.children}
        new_keys = {child.key for child in new.children}
        if old_keys <= new_keys:
            return Comparison.SAME
        if new_keys < old_keys:
            return Comparison.WEAKER
    return Comparison.CHANGED


def _remove_regex_syntax(pattern: str) -> str:
    return pattern.replace("\\", "").strip("^$").replace(".*", "")


def _compare_alternatives(old: IrNode, new: IrNode) -> Comparison:
    """Compare two sets of accepted types or values. The larger one is weaker."""
    old_names = _get_alternative_names(old)
    new_names = _get_alternative_names(new)
    if new_names <= old_names or (old.kind is not NodeKind.LIST and old_names & BASE_EXCEPTIONS):
        return Comparison.SAME
    if old_names < new_names or new_names & BASE_TYPES or _are_subtypes(old_names, new_names):
        return Comparison.WEAKER
    if _are_subtypes(new_names, old_names):
        return Comparison.SAME
    return Comparison.CHANGED


def _get_alternative_names(node: IrNode) -> set[str]:
    return {alternative.short_name or alternative.text for alternative in get_items(node)}


def _are_subtypes(names: set[str], parent_names: set[str]) -> bool:
    """Only the hierarchy of Python's built-in types is known."""
    for name in names:
        ancestors = getattr(getattr(builtins, name, None), "__mro__", ())
        if not any(ancestor.__name__ in parent_names for ancestor in ancestors):
            return False
    return True
