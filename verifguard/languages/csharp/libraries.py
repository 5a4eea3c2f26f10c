"""Translate the `Assert` methods of xUnit, NUnit and MSTest, and the calls of Moq and NSubstitute."""

from verifguard.languages.csharp import fluent
from verifguard.languages.csharp.lowering import TYPE_ARGUMENT
from verifguard.test_model import ir, matchers, values
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.folding import evaluate_tolerance
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import Matcher

# Assertions without "Are", "Is", "Not" and "Does". Those in this table take the subject first.
SUBJECT_FIRST_ASSERTIONS = {
    **dict.fromkeys(("True", "That"), Matcher.TRUE),
    **dict.fromkeys(("InstanceOfType", "Type", "InstanceOf", "AssignableFrom"), Matcher.INSTANCE_OF),
    "False": Matcher.FALSE,
    "Null": Matcher.NULL,
    "Empty": Matcher.EMPTY,
    "Single": Matcher.SINGLE,
    "Zero": Matcher.ZERO,
    "Positive": Matcher.POSITIVE,
    "Negative": Matcher.NEGATIVE,
    "InRange": Matcher.BETWEEN,
    "Greater": Matcher.GREATER,
    "GreaterOrEqual": Matcher.GREATER_EQUAL,
    "Less": Matcher.LESS,
    "LessOrEqual": Matcher.LESS_EQUAL,
}
EXPECTED_FIRST_ASSERTIONS = {
    **dict.fromkeys(("Equal", "Same", "StrictEqual"), Matcher.EQUAL),
    **dict.fromkeys(("Equivalent", "EqualIgnoringCase"), Matcher.LOOSE_EQUAL),
    **dict.fromkeys(("Contains", "Contain", "StartsWith", "EndsWith", "Matches", "Match"), Matcher.CONTAINS),
    "HasCount": Matcher.SIZE,
}
SKIPPING_ASSERTIONS = ("Ignore", "Inconclusive", "Skip", "Pass")
RECEIVED_METHODS = ("Received", "DidNotReceive")
MAX_DECIMAL_PLACES = 15
CALL_COUNTS = {"Once": ir.make_number(1), "Never": matchers.ZERO}


def translate_call(call: IrNode) -> IrNode | None:
    receiver = call.receiver
    if call.kind is not NodeKind.CALL:
        return None
    type_argument = call.get_argument(TYPE_ARGUMENT)
    if receiver is None:
        if call.short_name == "Mock" and type_argument is not None:
            return _translate_moq_constructor(type_argument, call.arguments)
        if call.short_name in ("TestCaseData", "TheoryDataRow"):
            return _translate_row(call)
        return None
    if receiver.kind is NodeKind.NAME and receiver.text.endswith("Assert"):
        return _translate_assertion(call, call.short_name.removesuffix("Async"))
    return fluent.translate_call(call, receiver) or _translate_mock(call, receiver) or _translate_other(call, receiver)


def _translate_moq_constructor(mocked_type: IrNode, arguments: list[IrNode]) -> IrNode:
    """With `{ CallBase = true }`, the mock is an instance of the real class, except for the methods that are set up."""
    if arguments and values.get_member(arguments[-1], ir.make_string("CallBase")) is ir.TRUE:
        return ir.make_call(mocked_type, *arguments[:-1])
    return matchers.make_mock(mocked_type)


def _translate_row(call: IrNode) -> IrNode:
    return ir.make_list(*call.arguments).with_span(call.span)


def _translate_other(call: IrNode, receiver: IrNode) -> IrNode | None:
    name = f"{receiver.text}.{call.short_name}"
    arguments = call.arguments
    if name == "Environment.Exit":
        return ir.make_skip(Reason.AFTER_EXIT)
    if name == "Skip.If" and arguments:
        return ir.make_skip(Reason.SKIPPED, arguments[0])
    if name in ("Skip.IfNot", "Assume.That") and arguments:
        return ir.make_skip(Reason.SKIPPED, ir.negate(fluent.build_constraint(arguments)))
    if name in ("Record.Exception", "Record.ExceptionAsync") and arguments:
        return ir.make_node(NodeKind.EXCEPTION, matchers.get_callback_result(arguments[0]))
    if call.short_name == "Any" and not arguments:
        return ir.negate(matchers.make_equality(matchers.get_size(receiver), matchers.ZERO))
    if receiver.kind is NodeKind.LIST and call.short_name in ("SetName", "SetDescription"):
        return receiver
    return None


def _translate_assertion(call: IrNode, name: str) -> IrNode:
    arguments = call.arguments
    type_argument = call.get_argument(TYPE_ARGUMENT)
    if name == "Fail":
        return ir.FAIL
    if name in SKIPPING_ASSERTIONS:
        return ir.make_skip(Reason.SKIPPED)
    # `Assert.Multiple` only groups the assertions in its callback, and `Assert.Warn` cannot fail.
    if not arguments or name in ("Multiple", "Warn"):
        return ir.EMPTY
    if name in ("SkipWhen", "SkipUnless"):
        return ir.make_skip(Reason.SKIPPED, ir.negate_unless(name == "SkipWhen", arguments[0]))
    callbacks = [argument for argument in arguments if argument.kind is NodeKind.CALLBACK]
    if name.startswith(("Throws", "Catch")):
        exception_type = type_argument or next(iter(arguments[:-1]), ir.NULL)
        return ir.make_chain(ir.make_raises([*callbacks, arguments[-1]][0], exception_type), ir.EXCEPTION)
    if name == "DoesNotThrow":
        return ir.make_assert(matchers.make_no_exception(arguments[0]))
    if name == "That":
        return fluent.translate_constraint(arguments)
    condition = _build_condition(call, name)
    if condition is None:
        condition = matchers.make_custom_matcher(arguments[0], name, arguments[1:])
    # `Assert.Single` and `Assert.IsType` return a value that the test goes on with.
    value = arguments[0]
    if name == "Single":
        value = ir.make_node(NodeKind.INDEX, value, matchers.ZERO)
    return ir.make_chain(ir.make_assert(condition), value)


def _build_condition(call: IrNode, name: str) -> IrNode | None:
    positive_name = name.removeprefix("Are").removeprefix("Is").removeprefix("Does")
    holds = not positive_name.startswith("Not")
    positive_name = positive_name.removeprefix("Not")
    arguments = call.arguments
    type_argument = call.get_argument(TYPE_ARGUMENT)
    matcher = SUBJECT_FIRST_ASSERTIONS.get(positive_name)
    if matcher is Matcher.INSTANCE_OF and type_argument is not None:
        arguments.insert(1, type_argument)
    if positive_name in EXPECTED_FIRST_ASSERTIONS and len(arguments) > 1:
        matcher = EXPECTED_FIRST_ASSERTIONS[positive_name]
        # The frameworks disagree on the order for `Contains`, so a literal or a predicate is taken to be expected.
        is_reversed = matcher is Matcher.CONTAINS and (
            arguments[1].is_constant or arguments[1].kind is NodeKind.CALLBACK
        )
        if not is_reversed:
            arguments[:2] = arguments[1], arguments[0]
        tolerance = None
        if matcher is Matcher.EQUAL:
            tolerance = _get_tolerance(call, name)
        if tolerance is not None:
            matcher = Matcher.NEAR
            arguments[2:] = [tolerance]
        elif matcher is Matcher.EQUAL and call.get_argument("ignoreCase", 2) is ir.TRUE:
            matcher = Matcher.LOOSE_EQUAL
    condition = matchers.build_condition(matcher, arguments[0], arguments[1:])
    if condition is None or holds:
        return condition
    return ir.negate(condition)


def _get_tolerance(call: IrNode, name: str) -> IrNode | None:
    precision = call.get_argument("precision")
    tolerance = call.get_argument("tolerance") or call.get_argument("delta", 2)
    if precision is None and (
        tolerance is None or not (tolerance.kind is NodeKind.NUMBER or evaluate_tolerance(tolerance))
    ):
        return None
    # In xUnit, an integer is a number of decimal places.
    if precision is not None or (name == "Equal" and not call.get_argument("tolerance") and _is_digit_count(tolerance)):
        return matchers.get_digit_tolerance(precision or tolerance, 0)
    return tolerance


def _is_digit_count(node: IrNode | None) -> bool:
    return node is not None and node.text.isdigit() and int(node.text) <= MAX_DECIMAL_PLACES


def _translate_mock(call: IrNode, receiver: IrNode) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    type_argument = call.get_argument(TYPE_ARGUMENT)
    qualified_name = f"{receiver.text}.{name}"
    if qualified_name in ("Mock.Of", "Substitute.For") and type_argument is not None:
        return matchers.make_mock(type_argument)
    if qualified_name == "Substitute.ForPartsOf" and type_argument is not None:
        return ir.make_call(type_argument, *arguments)
    if qualified_name in ("It.IsAny", "Arg.Any"):
        return ir.WILDCARD
    if qualified_name == "Mock.Get" and arguments:
        return arguments[0]
    if receiver.text == "Times" or name.startswith(RECEIVED_METHODS):
        return matchers.make_matcher(name, arguments, receiver)
    if receiver.kind is NodeKind.MATCHER and receiver.text.startswith(RECEIVED_METHODS):
        mock, *counts = receiver.children
        count = next(iter(counts), None)
        if receiver.text.startswith("DidNot"):
            count = matchers.ZERO
        return matchers.make_call_assertions(ir.make_attribute(mock, name), count, arguments)
    if receiver.kind is NodeKind.MATCHER:
        # The answer of a stub, such as `Returns`.
        return receiver
    if name == "Returns" and receiver.receiver is not None:
        owner = receiver.receiver
        # NSubstitute stubs a method of a partial substitute as `substitute.Configure().Method().Returns(value)`.
        if owner.short_name == "Configure" and owner.receiver is not None:
            owner = owner.receiver
        return matchers.make_stub(owner, receiver.short_name)
    if not arguments or arguments[0].kind is not NodeKind.CALLBACK:
        return None
    member = arguments[0].children[0]
    if name.startswith("Setup"):
        return ir.make_chain(matchers.make_stub(receiver, member.short_name), matchers.make_matcher(name, []))
    if name in ("Verify", "VerifyGet"):
        return _translate_verification(ir.make_attribute(receiver, member.short_name), member.arguments, arguments[1:])
    return None


def _translate_verification(method: IrNode, arguments: list[IrNode], options: list[IrNode]) -> IrNode:
    times = [*options, ir.NULL][0]
    count = CALL_COUNTS.get(times.text)
    bound = [*times.children[1:], ir.make_number(1)][0]
    if times.text == "Exactly":
        count = bound
    elif times.text.startswith("AtMost"):
        return ir.make_assert(ir.make_operation(Operator.LESS_EQUAL, matchers.get_mock_calls(method), bound))
    return matchers.make_call_assertions(method, count, arguments)
