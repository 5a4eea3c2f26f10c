"""Build the IR of the assertions that the test libraries of several languages have in common."""

from enum import Enum, auto
from typing import NamedTuple

from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import IrNode

ZERO = ir.make_number(0)
# A bound on exponents, so that a tolerance fits in a float.
MAX_DIGITS = 99
MOCK_CALLS = "calls"


class Matcher(Enum):
    """A predicate on a subject. Each comment lists the arguments."""

    EQUAL = auto()  # value
    LOOSE_EQUAL = auto()  # value
    NEAR = auto()  # value, tolerance
    GREATER = auto()  # bound
    GREATER_EQUAL = auto()  # bound
    LESS = auto()  # bound
    LESS_EQUAL = auto()  # bound
    BETWEEN = auto()  # minimum, maximum
    INSTANCE_OF = auto()  # type
    CONTAINS = auto()  # item or substring
    CONTAINS_EACH = auto()  # *items
    ELEMENTS = auto()  # *items, or one collection
    UNORDERED_ELEMENTS = auto()  # *items, or one collection
    ONE_OF = auto()  # *values, or one collection
    SIZE = auto()  # size
    EMPTY = auto()
    SINGLE = auto()
    NULL = auto()
    TRUE = auto()
    FALSE = auto()
    TRUTHY = auto()
    FALSY = auto()
    ZERO = auto()
    POSITIVE = auto()
    NEGATIVE = auto()
    ANYTHING = auto()


class ChainLink(NamedTuple):
    name: str
    arguments: list[IrNode]


# The matchers that compare the subject with their first argument, and those that compare it with a constant.
OPERATOR_MATCHERS = {
    Matcher.EQUAL: Operator.EQUAL,
    Matcher.LOOSE_EQUAL: Operator.LOOSE_EQUAL,
    Matcher.GREATER: Operator.GREATER,
    Matcher.GREATER_EQUAL: Operator.GREATER_EQUAL,
    Matcher.LESS: Operator.LESS,
    Matcher.LESS_EQUAL: Operator.LESS_EQUAL,
    Matcher.INSTANCE_OF: Operator.INSTANCE_OF,
    Matcher.CONTAINS: Operator.CONTAINS,
}
CONSTANT_MATCHERS = {
    Matcher.NULL: (Operator.EQUAL, ir.NULL),
    Matcher.TRUE: (Operator.EQUAL, ir.TRUE),
    Matcher.FALSE: (Operator.EQUAL, ir.FALSE),
    Matcher.ZERO: (Operator.EQUAL, ZERO),
    Matcher.POSITIVE: (Operator.GREATER, ZERO),
    Matcher.NEGATIVE: (Operator.LESS, ZERO),
    Matcher.ANYTHING: (Operator.EQUAL, ir.WILDCARD),
}


def build_condition(matcher: Matcher | None, subject: IrNode, arguments: list[IrNode]) -> IrNode | None:
    """Return the condition that `matcher` checks, or None if it is unknown or lacks arguments."""
    if matcher in CONSTANT_MATCHERS:
        operator, expected = CONSTANT_MATCHERS[matcher]
        return ir.make_operation(operator, subject, expected)
    match matcher, arguments:
        case Matcher.TRUTHY, _:
            return subject
        case Matcher.FALSY, _:
            return ir.negate(subject)
        case Matcher.EMPTY, _:
            return make_equality(get_size(subject), ZERO)
        case Matcher.SINGLE, _:
            return make_equality(get_size(subject), ir.make_number(1))
        case Matcher.SIZE, [size, *_]:
            return make_equality(get_size(subject), size)
        case Matcher.NEAR, [expected, tolerance, *_]:
            if tolerance.number == 0:
                return make_equality(subject, expected)
            return ir.make_operation(Operator.NEAR, subject, expected, tolerance)
        case Matcher.BETWEEN, [minimum, maximum, *_]:
            return make_range(subject, minimum, maximum)
        case Matcher.CONTAINS_EACH, [_, *_]:
            conditions = [ir.make_operation(Operator.CONTAINS, subject, item) for item in arguments]
            return ir.make_operation(Operator.AND, *conditions)
        case Matcher.ELEMENTS, [_, *_]:
            return make_equality(subject, _make_collection(arguments))
        case Matcher.UNORDERED_ELEMENTS, [_, *_]:
            return ir.make_operation(Operator.LOOSE_EQUAL, subject, _make_collection(arguments))
        case Matcher.ONE_OF, [_, *_]:
            return ir.make_operation(Operator.IN, subject, _make_collection(arguments))
        case _, [expected, *_] if matcher in OPERATOR_MATCHERS:
            return ir.make_operation(OPERATOR_MATCHERS[matcher], subject, expected)
    return None


def _make_collection(arguments: list[IrNode]) -> IrNode:
    if len(arguments) == 1 and arguments[0].kind not in ir.LITERAL_KINDS:
        return arguments[0]
    return ir.make_list(*arguments)


def make_matcher(name: str, arguments: list[IrNode], previous: IrNode = ir.EMPTY) -> IrNode:
    return IrNode(NodeKind.MATCHER, name, (previous, *arguments))


def split_chain(matcher: IrNode) -> list[ChainLink]:
    """Return the links of a chain such as `Is.Not.EqualTo(1)`, from the first."""
    links = []
    while matcher.kind in (NodeKind.MATCHER, NodeKind.ATTRIBUTE):
        links.append(ChainLink(matcher.text, list(matcher.children[1:])))
        matcher = matcher.children[0]
    if matcher.kind is NodeKind.NAME:
        links.append(ChainLink(matcher.text, []))
    return links[::-1]


def make_expectation(subject: IrNode) -> IrNode:
    return ir.make_node(NodeKind.EXPECTATION, subject)


def get_size(collection: IrNode) -> IrNode:
    return ir.make_attribute(collection, "size")


def get_callback_result(argument: IrNode) -> IrNode:
    if argument.kind is NodeKind.CALLBACK:
        return argument.children[0]
    return argument


def make_mock(mocked_type: IrNode) -> IrNode:
    """The type is opaque, so that the test does not count as using it."""
    return ir.make_call(ir.make_name("mock"), IrNode(NodeKind.OPAQUE, mocked_type.short_name or mocked_type.text))


def make_stub(owner: IrNode, method_name: str) -> IrNode:
    return ir.make_node(NodeKind.STUB, ir.make_attribute(owner, method_name))


def make_call_assertions(method: IrNode, count: IrNode | None, arguments: list[IrNode] | None) -> IrNode:
    """Assert that the mocked `method` is called `count` times, or at least once, and with `arguments`."""
    condition = ir.make_operation(Operator.GREATER, get_mock_calls(method), ZERO)
    if count is not None:
        condition = make_equality(get_mock_calls(method), count)
    if not arguments:
        return ir.make_assert(condition)
    if count is not None and count.number == 0:
        # The arguments select the calls that are forbidden, so a wildcard makes the assertion stronger.
        forbidden_calls = get_mock_calls(method)
        for argument in arguments:
            if argument.kind is not NodeKind.WILDCARD:
                forbidden_calls = ir.make_node(NodeKind.INDEX, forbidden_calls, argument)
        return ir.make_assert(make_equality(forbidden_calls, ZERO))
    has_arguments = make_equality(get_mock_arguments(method), ir.make_list(*arguments))
    return ir.make_actions(ir.make_assert(condition), ir.make_assert(has_arguments))


def make_equality(subject: IrNode, expected: IrNode) -> IrNode:
    return ir.make_operation(Operator.EQUAL, subject, expected)


def make_range(subject: IrNode, minimum: IrNode, maximum: IrNode) -> IrNode:
    lower_bound = ir.make_operation(Operator.GREATER_EQUAL, subject, minimum)
    upper_bound = ir.make_operation(Operator.LESS_EQUAL, subject, maximum)
    return ir.make_operation(Operator.AND, lower_bound, upper_bound)


def make_custom_matcher(subject: IrNode, name: str, arguments: list[IrNode]) -> IrNode:
    return ir.make_operation(Operator.SATISFIES, subject, ir.make_list(ir.make_name(name), *arguments))


def make_no_exception(subject: IrNode) -> IrNode:
    return ir.make_operation(Operator.DOES_NOT_RAISE, get_callback_result(subject), ir.TRUE)


def get_digit_tolerance(digits: IrNode | None, default_digits: int, factor: float = 0.5) -> IrNode:
    """Return the tolerance of a comparison that is exact to `digits` decimal places."""
    count = None
    if digits:
        count = digits.number
    if count is None:
        count = default_digits
    return ir.make_number(factor * 10 ** -max(count, -MAX_DIGITS))


def get_mock_calls(mock: IrNode) -> IrNode:
    """Return the node that represents both the calls of `mock` and their count."""
    return ir.make_attribute(mock, MOCK_CALLS)


def get_mock_arguments(mock: IrNode) -> IrNode:
    return ir.make_attribute(get_mock_calls(mock), "arguments")
