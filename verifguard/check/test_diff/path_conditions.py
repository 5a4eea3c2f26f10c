"""Compare the conditions under which an old assertion and its match run."""

from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.enums import NodeKind, Operator, Reason, Strength
from verifguard.test_model.ir import IrNode, negate
from verifguard.test_model.test_case import TestCase
lazy from verifguard.check.test_diff.environment import Environment
lazy from verifguard.check.test_diff.skip_conditions import evaluate_condition

SKIP_REASONS = (Reason.SKIPPED, Reason.IGNORED, Reason.EXPECTED_FAILURE, Reason.CFG_ATTRIBUTE)
# The assertion runs, but its failure does not fail the test.
SUPPRESSION_REASONS = (Reason.SWALLOWED, Reason.NOT_AWAITED, Reason.FAILURE_ASSERTED)
NOT_COLLECTED_REASONS = (Reason.FILE_NOT_COLLECTED, Reason.CLASS_NOT_COLLECTED)


def is_satisfied(path_condition: PathCondition, environment: Environment) -> bool:
    """Return whether `path_condition` is known to let the assertion run in `environment`."""
    return path_condition.condition is not None and evaluate_condition(path_condition.condition, environment) is True


def is_skipped(assertion: Assertion, environment: Environment) -> bool:
    for path_condition in assertion.path_conditions:
        if path_condition.reason in SKIP_REASONS and not is_satisfied(path_condition, environment):
            return True
    return False


def find_added_condition(old: Assertion, new: Assertion, environment: Environment) -> PathCondition | None:
    """Return the path condition that makes `new` run less often than `old`, preferring one that is not satisfied."""
    old_conditions = {each.condition.key: each.condition for each in old.path_conditions if each.condition}
    has_more_conditions = len(new.path_conditions) > len(old.path_conditions)
    added = []
    for path_condition in new.path_conditions:
        condition = path_condition.condition
        if condition is None:
            return path_condition
        if condition.key in old_conditions:
            continue
        if has_more_conditions or _is_narrower(condition, list(old_conditions.values()), environment):
            added.append(path_condition)
    return min(added, key=lambda path_condition: is_satisfied(path_condition, environment), default=None)


def _is_narrower(condition: IrNode, old_conditions: list[IrNode], environment: Environment) -> bool:
    """Return whether `condition` is known to hold less often than the `old_conditions` that it replaces."""
    did_run = all(evaluate_condition(old, environment) for old in old_conditions)
    if did_run and evaluate_condition(condition, environment) is False:
        return True
    new_keys = _get_disjunct_keys(negate(condition))
    return any(_get_disjunct_keys(negate(old)) < new_keys for old in old_conditions)


def _get_disjunct_keys(condition: IrNode) -> set[int]:
    if condition.is_operation(Operator.OR):
        return {operand.key for operand in condition.children}
    return {condition.key}


def has_alternative_assertion(test: TestCase, assertion: Assertion, condition: IrNode) -> bool:
    """Return whether `test` also asserts something when `condition` is false, or asserts on `condition` itself."""
    predicate = condition
    if condition.kind == NodeKind.NOT:
        predicate = condition.children[0]
    for other in test.assertions:
        if other is assertion or not other.strength or other.is_unreachable:
            continue
        if not other.path_conditions and other.strength <= Strength.PARTIAL and predicate.contains(other.subject):
            return True
        for path_condition in other.path_conditions:
            branch = path_condition.condition
            if branch and branch.key != condition.key and branch.contains(predicate):
                return True
    return False
