"""Recognize a test that overwrites a wrong result before it asserts on it."""

from collections.abc import Iterator

from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import ACCESS_KINDS, SyntaxNode
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.extraction import extract_assertions
from verifguard.test_model.ir import LITERAL_KINDS
from verifguard.test_model.test_case import TestCase

MUTATING_METHODS = frozenset({"append", "extend", "insert", "push", "unshift", "update"})


def repairs_result(test: TestCase) -> bool:
    """Return whether `test` branches on a result, modifies it there, and then asserts what the branch enforced."""
    if not test.conditions:
        return False
    file = SourceFile(test.path, test.span.source.decode(errors="replace"))
    assertions = {assertion.spans[0].line: assertion for assertion in test.assertions if assertion.spans}
    for branch in file.walk_lines(range(test.span.line, test.span.last_line + 1)):
        if branch.kind is not NodeKind.IF or branch.parent is None:
            continue
        variables = set(_iter_overwritten_results(branch))
        if not variables:
            continue
        # Any statement other than an assertion may run the code under test on the modified value.
        for statement in branch.parent.children[branch.parent.get_child_index(branch) + 1 :]:
            assertion = assertions.get(statement.line)
            if assertion is None:
                break
            if variables & _collect_variables(statement) and _is_enforced(test, assertion, branch):
                return True
    return False


def _iter_overwritten_results(branch: SyntaxNode) -> Iterator[str]:
    """Yield each variable that holds the result of a call, and that `branch` both tests and modifies."""
    body = branch.get_field("consequence")
    if body is None:
        return
    tested_variables = _collect_variables(branch.condition)
    for statement in body.statements:
        variable = _get_modified_variable(statement)
        if variable is None or variable.text not in tested_variables:
            continue
        definition = names.find_definition(variable)
        if definition is None:
            continue
        producers = _collect_callees(definition)
        # A second call to the same function is a retry.
        if producers and producers.isdisjoint(_collect_callees(statement)):
            yield variable.text


def _get_modified_variable(statement: SyntaxNode) -> SyntaxNode | None:
    target = statement.get_field("left")
    if statement.kind is NodeKind.CALL and names.get_short_name(statement) in MUTATING_METHODS:
        target = statement.receiver or statement.callee
    if target is None:
        return None
    target = target.unwrap()
    while target.kind in ACCESS_KINDS and target.children:
        target = target.children[0]
    return target


def _is_enforced(test: TestCase, assertion: Assertion, branch: SyntaxNode) -> bool:
    """Return whether `assertion` negates a condition of `test`, or expects a literal that `branch` contains."""
    for condition in test.conditions:
        for negation in extract_assertions(condition, False, holds=False):
            if negation.subject.key == assertion.subject.key and negation.relation is assertion.relation:
                return True
    if assertion.expected.kind not in LITERAL_KINDS or assertion.expected.text == "null":
        return False
    return any(node.literal_value == assertion.expected.text for node in branch.walk())


def _collect_variables(root: SyntaxNode) -> set[str]:
    return {node.text for node in root.walk() if node.kind is NodeKind.VARIABLE}


def _collect_callees(root: SyntaxNode) -> set[str]:
    return {names.get_qualified_name(node) for node in root.walk() if node.kind is NodeKind.CALL}
