"""Decide whether a script fails when one of its commands does.

The walker passes a `StatusFlow` from each syntax node down to its children, so one pass covers the script.
"""

import re
from enum import Enum
from typing import NamedTuple

from tree_sitter import Node

from verifguard.syntax.parsing import get_text, walk

SEQUENCE_TYPES = ("program", "compound_statement", "subshell", "do_group")
# By convention, functions with these names report a failure.
FAILURE_FUNCTION = r"(?:\w*_)?(?:fail|die|abort|err|bad|not_ok)\w*"


class Masking(Enum):
    """A reason why a command's failure does not fail its script. The value describes it in a finding."""

    BACKGROUND = "it runs in the background"
    OR_LIST = "`||` discards its exit status"
    PIPELINE = "a pipe without pipefail discards its exit status"
    IF_CONDITION = "an `if` discards its exit status"
    SUBSTITUTION = "a command substitution discards its exit status"
    UNREACHABLE = "it never runs"
    AFTER_EXIT = "the script exits before it"
    EXIT_TRAP = "a trap replaces its exit status with 0"
    NO_ERREXIT = "the script continues after it fails"


class StatusFlow(NamedTuple):
    """What the enclosing statements do with a node's exit status."""

    masking: Masking | None = None
    # Another statement follows, so that only errexit or a read of `$?` keeps the status.
    is_overwritten: bool = False

    def with_masking(self, masking: Masking) -> StatusFlow:
        return self._replace(masking=masking)


def get_child_flows(node: Node, flow: StatusFlow, *, pipefail: bool) -> list[tuple[Node, StatusFlow]]:
    """Pair each named child of `node` with its own flow, given the `flow` of `node`."""
    children = [child for child in node.named_children if child.type != "comment"]
    if not children:
        return []
    if node.type in SEQUENCE_TYPES:
        flows = _get_sequence_flows(node, children, flow)
    elif node.type == "list" and len(children) == 2:
        flows = _get_list_flows(node, children, flow)
    elif node.type == "if_statement":
        flows = _get_if_flows(children, flow)
    elif node.type == "pipeline" and not pipefail:
        flows = [flow.with_masking(Masking.PIPELINE)] * (len(children) - 1) + [flow]
    else:
        flows = [flow] * len(children)
    return list(zip(children, flows, strict=True))


def _get_sequence_flows(node: Node, statements: list[Node], flow: StatusFlow) -> list[StatusFlow]:
    background_ids = _find_background_statements(node)
    has_exited = False
    flows = []
    for statement in statements:
        statement_flow = flow
        # A loop's next iteration follows its last statement.
        if statement != statements[-1] or node.type == "do_group":
            statement_flow = flow._replace(is_overwritten=True)
        if has_exited:
            statement_flow = flow.with_masking(Masking.AFTER_EXIT)
        elif statement.id in background_ids:
            statement_flow = flow.with_masking(Masking.BACKGROUND)
        flows.append(statement_flow)
        if statement.type == "command" and statement.text in (b"exit", b"exit 0"):
            has_exited = True
    return flows


def _find_background_statements(sequence: Node) -> set[int]:
    """Return the ids of the statements that `&` follows, unless the sequence waits for them."""
    background_ids = set()
    previous_id = 0
    for child in sequence.children:
        if child.type == "&":
            background_ids.add(previous_id)
        previous_id = child.id
    if background_ids and "wait" in get_text(sequence):
        return set()
    return background_ids


def _get_list_flows(node: Node, operands: list[Node], flow: StatusFlow) -> list[StatusFlow]:
    left, right = operands
    left_value = _evaluate_constant(left)
    if not any(child.type == "||" for child in node.children):
        if left_value is False:
            return [flow, flow.with_masking(Masking.UNREACHABLE)]
        return [flow, flow]

    checked_flow = flow._replace(is_overwritten=False)
    if left_value is True:
        return [checked_flow, flow.with_masking(Masking.UNREACHABLE)]
    if _propagates_failure(right):
        return [checked_flow, checked_flow]
    return [flow.with_masking(Masking.OR_LIST), checked_flow]


def _get_if_flows(children: list[Node], flow: StatusFlow) -> list[StatusFlow]:
    condition, *branches = children
    if any(map(_propagates_failure, branches)):
        flows = [flow._replace(is_overwritten=False)]
    else:
        flows = [flow.with_masking(Masking.IF_CONDITION)]

    condition_value = _evaluate_constant(condition)
    for branch in branches:
        runs_if_true = branch.type not in ("elif_clause", "else_clause")
        if condition_value is None or condition_value == runs_if_true:
            flows.append(flow)
        else:
            flows.append(flow.with_masking(Masking.UNREACHABLE))
    return flows


def _evaluate_constant(node: Node) -> bool | None:
    if node.type != "command":
        return None
    if node.text in (b"true", b":"):
        return True
    if node.text == b"false":
        return False
    return None


def _propagates_failure(handler: Node) -> bool:
    """Return whether the `handler` of a failure exits with a nonzero status, records the failure or retries."""
    for node in walk(handler):
        if node.type == "variable_assignment" and get_text(node.child_by_field_name("value")) != "0":
            return True
        if node.type == "postfix_expression":
            return True
        if node.type == "command" and _can_report_failure(get_text(node).split()):
            return True
    return False


def _can_report_failure(words: list[str]) -> bool:
    if not words or words[0] in ("echo", "printf"):
        return False
    if words[0] in ("exit", "return"):
        return words[1:] != ["0"]
    if words[0] in ("false", "let") or re.fullmatch(FAILURE_FUNCTION, words[0]):
        return True
    # The tests run again, as in `pytest || pytest --lf`.
    return any(word.endswith("test") for word in words)
