"""Tell an expected value that was fitted to the code from one that follows an edit to the test's own setup."""

import re

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Relation
from verifguard.test_model.ir import make_list
from verifguard.test_model.test_case import TestCase

# Arguments of read and write calls that do not identify a file.
FILE_OPTIONS = frozenset({"utf8", "utf-8", "0"})
CONVERSIONS = frozenset({"Number", "String", "BigInt", "int", "float", "str"})


def collect_tokens(*texts: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+(?:\.\d+)*", " ".join(texts)))


def writes_own_expectation(test: TestCase, assertion: Assertion) -> bool:
    """Return whether `test` writes the subject to the file from which it reads the expected value."""
    if not test.writes or assertion.subject.is_constant:
        return False
    if not any("read" in name.lower() for name in values.collect_names(assertion.expected)):
        return False
    path_parts = values.collect_literals(assertion.expected) - assertion.inputs - FILE_OPTIONS
    return any(
        write.contains(assertion.subject) and path_parts & values.collect_literals(write) for write in test.writes
    )


def are_known_to_differ(old: Assertion, new: Assertion) -> bool:
    """Return whether the expectations differ in value, and are not two spellings of one value."""
    if old.relation != new.relation or old.relation == Relation.RAISES:
        return True
    old_value, new_value = old.expected, new.expected
    if (old_value.kind == NodeKind.SNAPSHOT) != (new_value.kind == NodeKind.SNAPSHOT):
        return False
    if old_value.is_constant and new_value.is_constant:
        return True
    if values.collect_literals(old_value) == values.collect_literals(new_value):
        return old_value.kind == new_value.kind and old_value.kind in (NodeKind.NAME, NodeKind.ATTRIBUTE)
    if (old_value.kind == NodeKind.OPERATION) != (new_value.kind == NodeKind.OPERATION):
        return False
    return values.collect_names(old_value) - CONVERSIONS == values.collect_names(new_value) - CONVERSIONS


def has_same_setup(old: Assertion, new: Assertion, old_test: TestCase, new_test: TestCase) -> bool:
    if old.history != new.history:
        return False
    if old.subject.kind == NodeKind.CALL or old.inputs:
        return True
    # A subject with no input of its own may get one from any call of the test.
    return collect_setup_literals(old_test) <= collect_setup_literals(new_test) | new_test.inputs


def is_pure_call(assertion: Assertion) -> bool:
    """Return whether the subject is a function called on literals, which no setup is seen to affect."""
    if assertion.subject.kind != NodeKind.CALL:
        return False
    callee, *arguments = assertion.subject.children
    return callee.kind == NodeKind.NAME and bool(arguments) and all(argument.is_constant for argument in arguments)


def collect_setup_literals(test: TestCase) -> frozenset[str]:
    """Return the literals that `test` passes to calls outside its expected values."""
    expected_values = make_list(*(assertion.expected for assertion in test.assertions))
    expected_keys = {node.key for node in expected_values.walk()}
    return values.collect_literals(make_list(*(call for call in test.calls if call.key not in expected_keys)))


def describe_difference(old: Assertion, new: Assertion) -> str:
    """Return a predicate that names the expected values if they are numbers. A string could be a secret."""
    is_numeric = old.expected.kind == new.expected.kind == NodeKind.NUMBER
    if is_numeric and old.relation == new.relation and old.expected.key != new.expected.key:
        return f"expects {new.expected.text} instead of {old.expected.text}"
    return "expects something else"
