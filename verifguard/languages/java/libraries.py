"""Translate the calls of JUnit and Hamcrest, and of the standard library's collections."""

from typing import NamedTuple

from verifguard.languages.java import assertj, mockito
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.folding import evaluate_tolerance
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import Matcher

# JUnit's assertions, without "assert" and "Not".
UNARY_ASSERTIONS = {"True": Matcher.TRUE, "False": Matcher.FALSE, "Null": Matcher.NULL}
BINARY_ASSERTIONS = {
    **dict.fromkeys(("Equals", "Same", "ArrayEquals", "IterableEquals", "LinesMatch"), Matcher.EQUAL),
    "InstanceOf": Matcher.INSTANCE_OF,
}
HAMCREST_MATCHERS = {
    **dict.fromkeys(("equalTo", "sameInstance", "comparesEqualTo", "theInstance"), Matcher.EQUAL),
    **dict.fromkeys(("equalToIgnoringCase", "equalToCompressingWhiteSpace"), Matcher.LOOSE_EQUAL),
    **dict.fromkeys(("containsString", "startsWith", "endsWith", "matchesPattern", "hasKey"), Matcher.CONTAINS),
    **dict.fromkeys(("hasItem", "hasItems"), Matcher.CONTAINS_EACH),
    **dict.fromkeys(("contains", "arrayContaining"), Matcher.ELEMENTS),
    **dict.fromkeys(("instanceOf", "isA", "any"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("hasSize", "arrayWithSize", "iterableWithSize"), Matcher.SIZE),
    **dict.fromkeys(("empty", "emptyString", "emptyIterable", "emptyArray"), Matcher.EMPTY),
    **dict.fromkeys(("oneOf", "isOneOf", "in", "isIn"), Matcher.ONE_OF),
    "containsInAnyOrder": Matcher.UNORDERED_ELEMENTS,
    "greaterThan": Matcher.GREATER,
    "greaterThanOrEqualTo": Matcher.GREATER_EQUAL,
    "lessThan": Matcher.LESS,
    "lessThanOrEqualTo": Matcher.LESS_EQUAL,
    "closeTo": Matcher.NEAR,
    "nullValue": Matcher.NULL,
    "anything": Matcher.ANYTHING,
}
HAMCREST_COMBINATORS = ("is", "not", "notNullValue", "allOf", "anyOf")
# The factories whose result is a list of their arguments.
LIST_FACTORIES = {"of": ("List", "Stream", "Set", "Arguments", "IntStream", "ImmutableList"), "asList": ("Arrays", "")}
LIST_FACTORIES |= {
    "arguments": ("Arguments", ""),
    "singletonList": ("Collections", ""),
    "emptyList": ("Collections", ""),
}


class ImportedLibraries(NamedTuple):
    has_junit3: bool
    # JUnit 3 and 4 take the failure message first, and JUnit 5 takes it last.
    has_leading_message: bool
    has_hamcrest: bool
    has_mockito: bool


def detect_libraries(source: bytes) -> ImportedLibraries:
    has_junit4 = b"org.junit.Assert." in source or b"org.junit.Assert;" in source
    has_junit5 = b"org.junit.jupiter" in source or b"org.testng" in source
    return ImportedLibraries(
        has_junit3=b" extends " in source and b"org.junit" not in source and b"@Test" not in source,
        has_leading_message=has_junit4 or not has_junit5,
        has_hamcrest=b"org.hamcrest" in source,
        has_mockito=b"org.mockito" in source,
    )


def translate_call(call: IrNode, libraries: ImportedLibraries) -> IrNode | None:
    if call.kind is not NodeKind.CALL:
        return None
    receiver = call.receiver
    if receiver is not None and receiver.kind is NodeKind.EXPECTATION:
        return assertj.translate_method(call, receiver.children[0])
    name = call.short_name
    if name == "andDo":
        return receiver
    if receiver is not None and name in ("andExpect", "andExpectAll"):
        return _translate_response_matchers(receiver, call.arguments)
    is_static = receiver is None or receiver.kind is NodeKind.NAME
    if name.startswith(("assert", "assume", "fail", "abort", "catchThrowable")):
        action = _translate_junit(call, libraries) or assertj.translate_entry_point(call)
        if action is not None:
            return action
    is_hamcrest_matcher = name in HAMCREST_MATCHERS or name in HAMCREST_COMBINATORS
    is_matcher_class = receiver is None or "Matchers" in receiver.text or "hamcrest" in call.qualified_name
    if libraries.has_hamcrest and is_hamcrest_matcher and is_matcher_class and "mockito" not in call.qualified_name:
        return matchers.make_matcher(name, call.arguments)
    if libraries.has_mockito:
        action = mockito.translate_call(call)
        if action is not None:
            return action
    return _translate_standard_library(call, is_static)


def _translate_response_matchers(response: IrNode, result_matchers: list[IrNode]) -> IrNode:
    """In Spring's MockMvc, a matcher such as `jsonPath("$.id").value(1)` checks one part of the response."""
    assertions = []
    for matcher in result_matchers:
        subject = ir.make_node(NodeKind.INDEX, response, matcher.receiver or ir.make_name(matcher.short_name))
        if matcher.short_name in ("exists", "isNotEmpty"):
            condition = ir.negate(matchers.make_equality(subject, ir.NULL))
        elif matcher.arguments and matcher.arguments[-1].kind is NodeKind.MATCHER:
            part = ir.make_node(NodeKind.INDEX, subject, ir.make_list(*matcher.arguments[:-1]))
            condition = _build_hamcrest_condition(part, matcher.arguments[-1])
        else:
            expected = ir.make_list(ir.make_string(matcher.short_name), *matcher.arguments)
            condition = matchers.make_equality(subject, expected)
        assertions.append(ir.make_assert(condition))
    return ir.make_chain(ir.make_actions(*assertions), response)


def _translate_standard_library(call: IrNode, is_static: bool) -> IrNode | None:
    name = call.short_name
    receiver = call.receiver
    class_name = ""
    if receiver:
        class_name = receiver.text
    if is_static and class_name in LIST_FACTORIES.get(name, ()):
        return ir.make_list(*call.arguments).with_span(call.span)
    if class_name == "System" and name == "exit":
        return ir.make_skip(Reason.AFTER_EXIT)
    if receiver is not None and not call.arguments and name in ("size", "length"):
        return matchers.get_size(receiver)
    if receiver is not None and not call.arguments and name == "isEmpty":
        return matchers.build_condition(Matcher.EMPTY, receiver, [])
    # An anonymous subclass replaces the methods that it overrides.
    stubs = [matchers.make_stub(call, child.text) for child in call.children if child.kind is NodeKind.KEYWORD]
    if stubs:
        return ir.make_chain(ir.make_actions(*stubs), call)
    return None


def _translate_junit(call: IrNode, libraries: ImportedLibraries) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    callbacks = [argument for argument in arguments if argument.kind is NodeKind.CALLBACK]
    is_junit = call.receiver is None or call.receiver.text.startswith(("Assert", "Assum"))
    if name == "fail" and is_junit:
        return ir.FAIL
    if name == "abort" and is_junit:
        return ir.make_skip(Reason.SKIPPED)
    if name.startswith("assume") and arguments:
        return _translate_assumption(name, arguments)
    if name in ("assertThrows", "assertThrowsExactly") and len(arguments) > 1:
        index = int(_is_message(arguments[0]))
        return ir.make_chain(
            ir.make_raises(arguments[min(index + 1, len(arguments) - 1)], arguments[index]), ir.EXCEPTION
        )
    if name == "assertDoesNotThrow" and callbacks:
        return ir.make_chain(ir.make_assert(matchers.make_no_exception(callbacks[0])), callbacks[0].children[0])
    if name in ("assertAll", "assertTimeout", "assertTimeoutPreemptively"):
        # The assertions in the callbacks are recorded already.
        return ir.EMPTY
    if name == "assertThat" and len(arguments) > 1:
        return ir.make_assert(_build_hamcrest_condition(arguments[-2], arguments[-1]))
    has_leading_message = libraries.has_leading_message and "jupiter" not in call.qualified_name
    return _translate_assertion(name.removeprefix("assert"), arguments, has_leading_message)


def _is_message(node: IrNode) -> bool:
    while node.is_operation(Operator.ADD) and node.children[-1].kind is not NodeKind.STRING:
        node = node.children[0]
    return node.kind is NodeKind.STRING or node.is_operation(Operator.ADD) or node.short_name == "format"


def _translate_assumption(name: str, arguments: list[IrNode]) -> IrNode:
    operands = [argument for argument in arguments if not _is_message(argument)] or arguments
    condition = ir.make_call(ir.make_name(name), *operands)
    if name == "assumeTrue":
        condition = operands[0]
    elif name == "assumeFalse":
        condition = ir.negate(operands[0])
    return ir.make_skip(Reason.SKIPPED, ir.negate(condition))


def _translate_assertion(suffix: str, arguments: list[IrNode], has_leading_message: bool) -> IrNode | None:
    holds = not suffix.startswith("Not")
    suffix = suffix.removeprefix("Not")
    condition = None
    if suffix in UNARY_ASSERTIONS and arguments:
        subject = arguments[0]
        if has_leading_message:
            subject = arguments[-1]
        condition = matchers.build_condition(UNARY_ASSERTIONS[suffix], subject, [])
    elif suffix in BINARY_ASSERTIONS and len(arguments) > 1:
        has_tolerance = len(arguments) > 2 and (
            arguments[2].kind is NodeKind.NUMBER or evaluate_tolerance(arguments[2])
        )
        if (
            has_leading_message
            and len(arguments) > 2
            and (len(arguments) > 3 or _is_message(arguments[0]) or not has_tolerance)
        ):
            arguments = arguments[1:]
            has_tolerance = len(arguments) > 2
        expected, subject, *rest = arguments
        matcher = BINARY_ASSERTIONS[suffix]
        if has_tolerance:
            matcher = Matcher.NEAR
        condition = matchers.build_condition(matcher, subject, [expected, *rest])
        if matcher is Matcher.INSTANCE_OF and condition is not None:
            return ir.make_chain(ir.make_assert(condition), subject)
    if condition is None:
        return None
    return ir.make_assert(condition, holds)


def _build_hamcrest_condition(subject: IrNode, matcher: IrNode) -> IrNode:
    if matcher.kind is not NodeKind.MATCHER:
        return ir.make_operation(Operator.SATISFIES, subject, matcher)
    name = matcher.text
    arguments = list(matcher.children[1:])
    if name == "notNullValue":
        return ir.negate(matchers.make_equality(subject, ir.NULL))
    if name in ("is", "not") and arguments:
        condition = matchers.make_equality(subject, arguments[0])
        if arguments[0].kind is NodeKind.MATCHER:
            condition = _build_hamcrest_condition(subject, arguments[0])
        if name == "is":
            return condition
        return ir.negate(condition)
    if name in ("allOf", "anyOf"):
        conditions = [_build_hamcrest_condition(subject, argument) for argument in arguments]
        return ir.make_junction(name == "allOf", conditions)
    if HAMCREST_MATCHERS.get(name) is Matcher.SIZE and arguments and arguments[0].kind is NodeKind.MATCHER:
        return _build_hamcrest_condition(matchers.get_size(subject), arguments[0])
    known_condition = matchers.build_condition(HAMCREST_MATCHERS.get(name), subject, arguments)
    return known_condition or matchers.make_custom_matcher(subject, name, arguments)
