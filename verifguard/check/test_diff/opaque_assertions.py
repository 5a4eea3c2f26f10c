"""Recognize a lost assertion that probably survives in a form that the interpreter cannot follow."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from verifguard.check.test_diff.related_assertions import find_access_path
from verifguard.check.test_diff.scope_diff import is_hidden
from verifguard.syntax.parsing import get_text
from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Strength
from verifguard.test_model.extraction import extract_assertions
from verifguard.test_model.ir import NULL, IrNode, negate
from verifguard.test_model.module import TestModule
from verifguard.test_model.test_case import TestCase

# Functions that take an actual and an expected value without asserting anything.
NON_ASSERTING_CALL = r"(?i)print|dbg|log|warn|debug|info|format|fmt|errorf|skip|write|equal$|isclose"
# These lines are matched as text because they are in code that has no IR, such as the body of a macro.
COMPARISON = rb"(?:assert|require\.).{0,400}?(?:==|,| is |\($)|expect\(.{0,400}?\)\.[\w.]+\([^)]|t\.(?:Error|Fatal)"
ASSERTION_LINE = rb"(?m)^.*?(?<!def )(?<!function )\b((?:%s).*)" % COMPARISON
MAX_ASSERTION_LINES = 200
CONSTANT_SPELLINGS = {"true": "true|True", "false": "false|False", "null": "null|None|nil"}
NAMED_DEFINITION_PREFIXES = ("function", "method", "macro", "variable")


def is_delegated(old: Assertion, calls: list[IrNode]) -> bool:
    """Return whether one of `calls` receives both the subject and the expected value of `old`."""
    for call in calls:
        if call.kind != NodeKind.CALL or values.is_builtin(call.children[0]):
            continue
        arguments = list(_iter_chained_arguments(call, old.subject))
        if all(argument.key != old.expected.key for argument in arguments):
            continue
        if re.search(NON_ASSERTING_CALL, call.qualified_name):
            continue
        computed = [argument for argument in arguments if argument.children and not argument.is_constant]
        if any(find_access_path(argument, old.subject) is not None for argument in computed):
            return True
        # A method of a test class may call the subject itself.
        is_helper = any(producer.kind == NodeKind.TEST_CLASS for producer in values.iter_producers(call))
        if is_helper and old.inputs and old.inputs <= values.collect_literals(call):
            return True
    return False


def _iter_chained_arguments(call: IrNode, subject: IrNode) -> Iterator[IrNode]:
    while call.kind in (NodeKind.CALL, NodeKind.ATTRIBUTE) and find_access_path(call, subject) is None:
        yield from call.arguments
        call = call.children[0]


def is_accumulated(old: Assertion, test: TestCase, unmatched: list[Assertion]) -> bool:
    """Return whether `test` branches on the comparison of `old` and asserts on something else, like a failure list."""
    accumulators = []
    for new in unmatched:
        is_effective = new.strength and not new.path_conditions and new.subject.kind != NodeKind.LIST
        if is_effective and find_access_path(old.subject, new.subject) is None:
            accumulators.append(new.subject)
    if not accumulators:
        return False
    for condition in test.conditions:
        for side in (condition, negate(condition)):
            if any(assertion.key == old.key for assertion in extract_assertions(side, False)):
                return True
    return False


class OpaqueAssertion(NamedTuple):
    """An added assertion that no test is seen to reach, or that one reaches with unknown values."""

    line: bytes
    outermost_node: Node
    module: TestModule

    def generalizes(self, old: Assertion) -> bool:
        """Return whether it calls the same code as `old`, on variables, and the file still has the literals."""
        expected_literals = values.collect_literals(old.expected, old.message) - {NULL.text}
        function_names = {producer.text for producer in old.producers if producer.kind == NodeKind.NAME}
        if not expected_literals or not function_names:
            return False
        for name in function_names:
            has_literal_argument = re.search(_build_word_pattern(name) + rb"\(\s*[\"'\d]", self.line)
            if has_literal_argument or not self._contains_word(self.outermost_node, name):
                return False
        if any(re.search(_build_word_pattern(literal), self.line) for literal in expected_literals):
            return False
        return all(self._contains_word(self.module.root, literal) for literal in expected_literals | old.inputs)

    def _contains_word(self, node: Node, word: str) -> bool:
        pattern = re.compile(_build_word_pattern(word))
        for match in pattern.finditer(self.module.source, node.start_byte, node.end_byte):
            leaf = self.module.root.descendant_for_byte_range(match.start(), match.start() + 1)
            if leaf and "comment" not in leaf.type:
                return True
        return False


def find_opaque_assertions(
    old: TestModule, new: TestModule, assertions: list[Assertion], matched: set[Assertion]
) -> Iterator[OpaqueAssertion]:
    """Yield the assertion lines that `new` adds and that none of the interpreted `assertions` accounts for."""
    understood_spans = set()
    for assertion in assertions:
        has_known_values = assertion.inputs or assertion.path_conditions or assertion.strength < Strength.EXACT
        if assertion.spans and assertion.spans[-1].path == new.path and (assertion in matched or has_known_values):
            understood_spans.add((assertion.spans[-1].start, assertion.spans[-1].end))
    old_lines = {line.strip() for line in old.source.split(b"\n")}
    added_matches = (match for match in re.finditer(ASSERTION_LINE, new.source) if match[0].strip() not in old_lines)
    for match in islice(added_matches, MAX_ASSERTION_LINES):
        offset = match.start(1)
        if any(start <= offset < end for start, end in understood_spans):
            continue
        ancestors = list(_iter_ancestors(new.root.descendant_for_byte_range(offset, offset + 1)))
        if ancestors and all(_is_live_code(node, new) for node in ancestors):
            yield OpaqueAssertion(match[1], ancestors[-1], new)


def _iter_ancestors(node: Node | None) -> Iterator[Node]:
    while node and node.parent:
        yield node
        node = node.parent


def _is_live_code(node: Node, module: TestModule) -> bool:
    """Return whether `node` is code and, if it is a definition, is a collected test or is referenced."""
    if "comment" in node.type or "string" in node.type:
        return False
    name = get_text(node.child_by_field_name("name"))
    if not name or not node.type.startswith(NAMED_DEFINITION_PREFIXES):
        return True
    if len(re.findall(_build_word_pattern(name), module.source)) > 1:
        return True
    return any(test.name == name and not is_hidden(test) for test in module.tests)


def _build_word_pattern(word: str) -> bytes:
    spelling = CONSTANT_SPELLINGS.get(word, re.escape(word))
    return rf"(?<!\w)(?:{spelling})(?!\w)".encode(errors="replace")
