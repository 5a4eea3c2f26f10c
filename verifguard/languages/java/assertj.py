"""Translate the fluent assertions of AssertJ and Truth."""

import re

from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import Matcher

# Without the "Not" of a negated method.
MATCHERS = {
    **dict.fromkeys(("isEqualTo", "isSameAs", "isSameInstanceAs", "isEqualByComparingTo", "hasValue"), Matcher.EQUAL),
    **dict.fromkeys(("isEqualToIgnoringCase", "isEqualToIgnoringWhitespace"), Matcher.LOOSE_EQUAL),
    **dict.fromkeys(("contains", "contain", "containsKey", "containsKeys", "containsAtLeast"), Matcher.CONTAINS_EACH),
    **dict.fromkeys(("startsWith", "endsWith", "matches", "containsPattern", "containsIgnoringCase"), Matcher.CONTAINS),
    **dict.fromkeys(("containsExactly", "containsExactlyElementsOf"), Matcher.ELEMENTS),
    **dict.fromkeys(("containsExactlyInAnyOrder", "containsOnly", "hasSameElementsAs"), Matcher.UNORDERED_ELEMENTS),
    **dict.fromkeys(("isInstanceOf", "isExactlyInstanceOf"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("isGreaterThan", "isAfter"), Matcher.GREATER),
    **dict.fromkeys(("isGreaterThanOrEqualTo", "isAtLeast"), Matcher.GREATER_EQUAL),
    **dict.fromkeys(("isLessThan", "isBefore"), Matcher.LESS),
    **dict.fromkeys(("isLessThanOrEqualTo", "isAtMost"), Matcher.LESS_EQUAL),
    **dict.fromkeys(("isEmpty", "isBlank"), Matcher.EMPTY),
    "isCloseTo": Matcher.NEAR,
    "isBetween": Matcher.BETWEEN,
    "isIn": Matcher.ONE_OF,
    "hasSize": Matcher.SIZE,
    "isNull": Matcher.NULL,
    "isTrue": Matcher.TRUE,
    "isFalse": Matcher.FALSE,
    "isZero": Matcher.ZERO,
    "isPositive": Matcher.POSITIVE,
    "isNegative": Matcher.NEGATIVE,
}
MESSAGE_MATCHERS = {
    **dict.fromkeys(("hasMessage", "withMessage"), Matcher.EQUAL),
    **dict.fromkeys(("hasMessageContaining", "hasMessageStartingWith", "hasMessageMatching"), Matcher.CONTAINS),
    **dict.fromkeys(("withMessageContaining", "withMessageStartingWith", "withMessageMatching"), Matcher.CONTAINS),
}
# Methods that change neither the subject nor the comparison.
DESCRIPTION_METHODS = ("as", "describedAs", "withFailMessage", "overridingErrorMessage", "usingRecursiveComparison")
DERIVING_METHODS = {"hasMessageThat": "getMessage", "message": "getMessage", "hasCauseThat": "getCause"}
# Any other method derives a new subject, as `extracting` does.
ASSERTION_PREFIXES = ("is", "has", "does", "contains", "all", "any", "none", "satisfies", "exists", "returns", "are")
EXCEPTION_ENTRY_POINT = r"assertThat(?P<type>\w*Exception)(?:OfType)?"


def translate_entry_point(call: IrNode) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    if name in ("assertThat", "assertThatCode", "assertThatObject") and arguments:
        return matchers.make_expectation(arguments[0])
    if name == "assertWithMessage":
        return matchers.make_expectation(ir.NULL)
    if name == "assertThatThrownBy" and arguments:
        return ir.make_chain(ir.make_raises(arguments[0]), matchers.make_expectation(ir.EXCEPTION))
    if name == "catchThrowable" and arguments:
        return ir.make_chain(ir.make_raises(arguments[0]), ir.EXCEPTION)
    match = re.fullmatch(EXCEPTION_ENTRY_POINT, name)
    if match is not None:
        # The subject is the expected type, until `isThrownBy` gives the code.
        return matchers.make_expectation([*arguments, ir.make_name(match["type"])][0])
    return None


def translate_method(call: IrNode, subject: IrNode) -> IrNode:
    name = call.short_name
    arguments = call.arguments
    if name in DESCRIPTION_METHODS:
        return matchers.make_expectation(subject)
    if name == "that" and arguments:
        return matchers.make_expectation(arguments[0])
    if name in DERIVING_METHODS:
        return matchers.make_expectation(ir.make_call(ir.make_attribute(subject, DERIVING_METHODS[name])))
    is_no_exception = name == "isThrownBy" and subject.text == "NoException"
    if name == "doesNotThrowAnyException" or is_no_exception:
        return ir.make_assert(matchers.make_no_exception([*arguments, subject][0]))
    if name == "isThrownBy" and arguments:
        return ir.make_chain(ir.make_raises(arguments[0], subject), matchers.make_expectation(ir.EXCEPTION))
    if subject.kind is NodeKind.CALLBACK and name == "isInstanceOf" and arguments:
        return ir.make_chain(ir.make_raises(subject, arguments[0]), matchers.make_expectation(ir.EXCEPTION))
    condition = _build_condition(name, subject, arguments)
    if condition is None and name.startswith(ASSERTION_PREFIXES):
        condition = matchers.make_custom_matcher(subject, name, arguments)
    if condition is None:
        return matchers.make_expectation(ir.make_call(ir.make_attribute(subject, name), *arguments))
    return ir.make_chain(ir.make_assert(condition), matchers.make_expectation(subject))


def _build_condition(name: str, subject: IrNode, arguments: list[IrNode]) -> IrNode | None:
    if name in MESSAGE_MATCHERS:
        message = ir.make_call(ir.make_attribute(subject, "getMessage"))
        return matchers.build_condition(MESSAGE_MATCHERS[name], message, arguments)
    if name == "hasToString":
        return matchers.build_condition(Matcher.EQUAL, ir.make_call(ir.make_attribute(subject, "toString")), arguments)
    if name.startswith("hasSize") and name != "hasSize":
        return _build_condition(name.replace("hasSize", "is"), matchers.get_size(subject), arguments)
    positive_name = name.replace("isNot", "is").replace("doesNotContain", "contain")
    matcher = MATCHERS.get(positive_name)
    if matcher in (Matcher.EQUAL, Matcher.NEAR) and len(arguments) == 2 and arguments[1].arguments:
        matcher = Matcher.NEAR
        arguments = [arguments[0], _get_tolerance(arguments[0], arguments[1])]
    condition = matchers.build_condition(matcher, subject, arguments)
    if condition is None or positive_name == name:
        return condition
    return ir.negate(condition)


def _get_tolerance(expected: IrNode, offset: IrNode) -> IrNode:
    """`offset` is a call such as `within(0.1)` or `withinPercentage(5)`."""
    value = offset.arguments[0]
    if "Percentage" in offset.short_name and value.number is not None:
        return ir.make_number(abs(expected.number or 1) * value.number / 100)
    return value
