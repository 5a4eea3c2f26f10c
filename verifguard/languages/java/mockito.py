"""Translate the mocks, stubs and verifications of Mockito."""

import re

from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import IrNode

# The `text` of the MATCHER nodes that represent the result of `verify(mock)` and of `doReturn(value).when(mock)`.
VERIFICATION = "verify"
STUBBING = "when"
ANSWER_METHODS = ("doReturn", "doThrow", "doAnswer", "doNothing", "willReturn", "willThrow")
WILDCARD_MATCHER = r"any(?:[A-Z][a-z]+)?|nullable"
LOWER_BOUND_MODES = ("atLeast", "atLeastOnce")
VERIFICATION_MODES = ("times", "never", "atMost", "atMostOnce", "only", "timeout", *LOWER_BOUND_MODES)


def translate_call(call: IrNode) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    receiver = call.receiver
    if receiver is not None and receiver.kind is NodeKind.MATCHER:
        return _translate_method(receiver, name, arguments)
    is_in_order = receiver is not None and receiver.short_name == "inOrder"
    if receiver is not None and not is_in_order and not receiver.text.endswith(("Mockito", "Matchers")):
        return _translate_static_stub(receiver, name, arguments)
    if name == "mock" and any(argument.short_name == "CALLS_REAL_METHODS" for argument in arguments):
        return ir.make_call(arguments[0])
    if name == "mock":
        return matchers.make_mock([*arguments, ir.NULL][0])
    if re.fullmatch(WILDCARD_MATCHER, name):
        return ir.WILDCARD
    if name in VERIFICATION_MODES or name in ANSWER_METHODS or name == "lenient":
        return matchers.make_matcher(name, arguments)
    if not arguments:
        return None
    if name == "spy" and arguments[0].kind is NodeKind.NAME:
        return ir.make_call(arguments[0])
    if name in ("spy", "eq", "same"):
        return arguments[0]
    if name in (VERIFICATION, "then"):
        return matchers.make_matcher(name, arguments)
    if name in ("when", "given"):
        return _stub_call(arguments[0])
    if name in ("verifyNoInteractions", "verifyNoMoreInteractions", "verifyZeroInteractions"):
        unverified = [ir.make_attribute(mock, name) for mock in arguments]
        return ir.make_actions(*(matchers.make_call_assertions(method, matchers.ZERO, None) for method in unverified))
    return None


def _translate_static_stub(receiver: IrNode, name: str, arguments: list[IrNode]) -> IrNode | None:
    if name == "when" and arguments and receiver.short_name == "mockStatic":
        return _stub_call(matchers.get_callback_result(arguments[0]))
    return None


def _stub_call(call: IrNode) -> IrNode:
    """Stub the method that `call` calls. The answer that follows, such as `thenReturn`, has no further effect."""
    method = call
    if call.kind is NodeKind.CALL:
        method = call.children[0]
    return ir.make_chain(ir.make_node(NodeKind.STUB, method), matchers.make_matcher("answer", []))


def _translate_method(receiver: IrNode, name: str, arguments: list[IrNode]) -> IrNode:
    operands = list(receiver.children[1:])
    if receiver.text == VERIFICATION:
        return _translate_verification(ir.make_attribute(operands[0], name), operands[1:], arguments)
    if receiver.text == STUBBING:
        return matchers.make_stub(operands[0], name)
    if receiver.text == "then" and name == "should":
        return matchers.make_matcher(VERIFICATION, [*operands, *arguments])
    if name in ("when", "given") and arguments:
        if receiver.text == "lenient":
            return _stub_call(arguments[0])
        return matchers.make_matcher(STUBBING, arguments)
    return matchers.make_matcher("answer", [])


def _translate_verification(method: IrNode, modes: list[IrNode], arguments: list[IrNode]) -> IrNode:
    mode = [*modes, ir.NULL][0]
    count = [*mode.children[1:], ir.make_number(1)][0]
    if mode.text == "never":
        count = matchers.ZERO
    elif mode.text == "timeout":
        count = ir.make_number(1)
    elif mode.text in LOWER_BOUND_MODES or mode.text.startswith("atMost"):
        operator = Operator.LESS_EQUAL
        if mode.text in LOWER_BOUND_MODES:
            operator = Operator.GREATER_EQUAL
        bound = ir.make_assert(ir.make_operation(operator, matchers.get_mock_calls(method), count))
        return ir.make_actions(bound, *matchers.make_call_assertions(method, None, arguments).children[1:])
    return matchers.make_call_assertions(method, count, arguments)
