"""Translate the calls of Go's testing package and of testify."""

from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import NULL, IrNode

FAILING_METHODS = {"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"}
SKIPPING_METHODS = {"Skip", "Skipf", "SkipNow"}
# testify's assertions, without "Not".
BINARY_ASSERTIONS = {
    **dict.fromkeys(("Equal", "Exactly", "Same", "EqualValues", "ErrorIs", "JSONEq", "EqualError"), Operator.EQUAL),
    **dict.fromkeys(("Contains", "Subset", "ElementsMatch", "ErrorContains", "Regexp"), Operator.CONTAINS),
    **dict.fromkeys(("InDelta", "InEpsilon"), Operator.NEAR),
    "Greater": Operator.GREATER,
    "GreaterOrEqual": Operator.GREATER_EQUAL,
    "Less": Operator.LESS,
    "LessOrEqual": Operator.LESS_EQUAL,
    "IsType": Operator.INSTANCE_OF,
}
EXPECTED_FIRST = {"Equal", "Exactly", "Same", "EqualValues", "JSONEq", "InDelta", "InEpsilon", "IsType", "Regexp"}
CONSTANT_ASSERTIONS = {
    **dict.fromkeys(("Nil", "NoError", "Error"), NULL),
    "True": ir.TRUE,
    "False": ir.FALSE,
    "Empty": ir.make_string(""),
    "Zero": matchers.ZERO,
}
SUITE_ASSERTIONS = {*BINARY_ASSERTIONS, *CONSTANT_ASSERTIONS, "Len"}


def translate_call(call: IrNode) -> IrNode | None:
    if call.kind is not NodeKind.CALL:
        return None
    name = call.short_name
    qualified_name = call.qualified_name
    arguments = call.arguments
    receiver = call.receiver
    if receiver is None and "testify" in qualified_name:
        # The first argument of a package function is `t`.
        return _translate_testify(name, arguments[1:])
    if qualified_name == "flag.Bool" and arguments[1:] and arguments[1].key == ir.TRUE.key:
        # A plain `go test` uses the default.
        return ir.TRUE
    if qualified_name in ("os.Exit", "runtime.Goexit"):
        return ir.make_skip(Reason.AFTER_EXIT)
    if qualified_name in ("panic", "log.Fatal", "log.Fatalf"):
        return ir.FAIL
    if receiver is not None:
        return _translate_method(name, receiver, arguments, "testify" in qualified_name)
    return None


def _translate_method(name: str, receiver: IrNode, arguments: list[IrNode], is_testify: bool) -> IrNode | None:
    if is_testify or receiver.short_name in ("Require", "Assert"):
        return _translate_testify(name, arguments)
    is_suite_context = receiver.short_name == "T" and not receiver.arguments
    if receiver.kind not in (NodeKind.NAME, NodeKind.UNBOUND_PARAMETER) and not is_suite_context:
        return None
    # `err.Error()` has no arguments.
    if name in FAILING_METHODS and (arguments or name != "Error"):
        return ir.FAIL
    if name in SKIPPING_METHODS:
        return ir.make_skip(Reason.SKIPPED)
    if receiver.text in ("s", "suite") and name.removeprefix("Not") in SUITE_ASSERTIONS:
        return _translate_testify(name, arguments)
    return None


def _translate_testify(name: str, arguments: list[IrNode]) -> IrNode | None:
    name = name.removesuffix("f")
    if name in ("Fail", "FailNow"):
        return ir.FAIL
    if not arguments or name == "New":
        return None
    positive_name = name.removeprefix("Not")
    holds = positive_name == name and name != "Error"
    if positive_name in BINARY_ASSERTIONS and len(arguments) > 1:
        operator = BINARY_ASSERTIONS[positive_name]
        operands = arguments[:2]
        if positive_name in EXPECTED_FIRST:
            operands.reverse()
        if operator is Operator.NEAR:
            operands += arguments[2:3]
        return ir.make_assert(ir.make_operation(operator, *operands), holds)
    if positive_name in CONSTANT_ASSERTIONS:
        return ir.make_assert(matchers.make_equality(arguments[0], CONSTANT_ASSERTIONS[positive_name]), holds)
    if name == "Len" and len(arguments) > 1:
        return ir.make_assert(matchers.make_equality(ir.make_call(ir.make_name("len"), arguments[0]), arguments[1]))
    if name == "Panics":
        return ir.make_raises(arguments[0])
    if name.startswith("Panics"):
        return ir.make_raises(arguments[-1], NULL, arguments[0])
    return ir.make_assert(matchers.make_custom_matcher(arguments[0], name, arguments[1:2]))
