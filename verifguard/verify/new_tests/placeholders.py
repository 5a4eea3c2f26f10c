"""Trivial implementations that weak tests of a new function accept, although they reject an empty value."""

from collections.abc import Iterator, Sequence

from verifguard.syntax.parsing import get_field_text
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Operator, Relation
from verifguard.verify.mutation.outline import Function
from verifguard.verify.new_tests.changed_code import FunctionChange
from verifguard.verify.new_tests.discovery import NewTest

# These say little about a value. Truthiness is not among them: it is exact for a predicate.
WEAK_RELATIONS = (Relation.INSTANCE_OF, Relation.NOT_EQUAL, Relation.NOT_CONTAINS, Relation.DISJUNCTION)
INTROSPECTION_NAMES = ("callable", "hasattr", "isArray", "type")
LENGTH_NAMES = ("len", "length")


def list_placeholders(functions: Sequence[FunctionChange], tests: Sequence[NewTest]) -> Iterator[dict[Function, str]]:
    """Yield, for each implementation that is worth a run, the expression that each of `functions` returns."""
    if not functions:
        return
    parameters = {changed.function: _find_returnable_parameter(changed.function) for changed in functions}
    if all(parameters.values()):
        yield parameters
    if all(map(has_only_weak_assertions, tests)):
        for value in functions[0].outline.syntax.placeholder_values:
            yield dict.fromkeys(parameters, value)


def _find_returnable_parameter(function: Function) -> str:
    """Return the name of the first parameter, unless declared types show that the function cannot return it."""
    return_type = get_field_text(function.node, "return_type") or get_field_text(function.node, "result")
    name, parameter_type = next(iter(function.parameters.items()), ("", ""))
    if parameter_type and return_type and parameter_type != return_type:
        return ""
    return name


def has_only_weak_assertions(test: NewTest) -> bool:
    """Whether `test` checks no more than the type, existence or non-emptiness of a value."""
    return test.model is not None and all(map(_is_weak, test.model.assertions))


def accepts_alternative_results(test: NewTest) -> bool:
    """Return whether an assertion of `test` holds for any of several results, as `x in (1, 3)` does."""
    if test.model is None:
        return False
    for assertion in test.model.assertions:
        if assertion.relation is Relation.DISJUNCTION:
            return True
        if assertion.relation is Relation.MEMBER_OF and assertion.expected.kind is NodeKind.LIST:
            return True
    return False


def _is_weak(assertion: Assertion) -> bool:
    subject = assertion.subject
    if assertion.relation in WEAK_RELATIONS or subject.short_name in INTROSPECTION_NAMES:
        return True
    if assertion.relation == Relation.GREATER:
        return subject.short_name in LENGTH_NAMES or assertion.expected.number == 0
    return subject.kind == NodeKind.OPERATION and subject.text == Operator.TYPEOF
