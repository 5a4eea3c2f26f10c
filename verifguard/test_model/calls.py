"""Interpret calls: inline the functions that test code defines, and translate those of test libraries."""

from collections.abc import Sequence

from verifguard.test_model.assertions import Assertion
from verifguard.test_model.control_flow import MAX_CASES, run_loop
from verifguard.test_model.enums import Extent, NodeKind, Reason
from verifguard.test_model.folding import fold_constants
from verifguard.test_model.frames import Frame
from verifguard.test_model.ir import EMPTY, NULL, IrNode, make_attribute, make_call, make_list, make_node, make_pair
from verifguard.test_model.recorder import add_path_condition
lazy from verifguard.test_model import tables
lazy from verifguard.test_model.interpreter import TestInterpreter

MAX_CALL_DEPTH = 12
LOOP_METHODS = ("forEach", "for_each", "ForEach")
QUANTIFIER_METHODS = {
    "map": NodeKind.MAPPED,
    **dict.fromkeys(("every", "all", "All", "all?", "allMatch"), NodeKind.EVERY),
    **dict.fromkeys(("some", "any", "Any", "any?", "anyMatch"), NodeKind.SOME),
}
# An assertion method calls its receiver if that is a function, as in `action.Should().Throw()`.
ASSERTING_METHOD_PREFIXES = ("Should", "must_")
FILTER_METHODS = ("filter", "Where", "select")


def visit_call(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    test = interpreter.test
    assertion_count = len(test.assertions)
    callee = node.children[0]
    if callee.kind is NodeKind.NAME:
        # Evaluating the name of a getter would call it.
        callee = interpreter.resolver.resolve_name(callee, frame)
    else:
        callee = interpreter.evaluate(callee, frame)
    arguments = [interpreter.evaluate(child, frame) for child in node.children[1:]]
    callee, arguments = _resolve_callee(interpreter, callee, arguments, frame)
    if callee.kind is NodeKind.FUNCTION:
        return call_function(interpreter, callee, arguments)
    if callee.kind is NodeKind.ATTRIBUTE:
        _mutate_list(interpreter, node, callee, arguments, frame)
        if arguments and arguments[0].kind is NodeKind.FUNCTION:
            result = _call_higher_order_method(interpreter, callee, arguments)
            if result is not None:
                return result
        if callee.text.startswith(ASSERTING_METHOD_PREFIXES):
            callee = make_attribute(_run_callback(interpreter, callee.children[0]), callee.text)
    arguments = [_run_callback(interpreter, argument) for argument in arguments]
    call = IrNode(NodeKind.CALL, "", (callee, *arguments), node.span)
    action = interpreter.module.translate_call(call)
    if action is None:
        test.calls.append(call)
        if "write" in callee.text.lower() and interpreter.recorder.is_unconditional():
            test.writes.append(call)
        return call
    if action.kind is NodeKind.IMPORT:
        return interpreter.evaluate(action, frame)
    _mark_expected_failures(interpreter, action, test.assertions[assertion_count:])
    if action.kind is NodeKind.CHAIN:
        interpreter.recorder.perform(action.children[0])
        return action.children[1]
    return action


def _resolve_callee(
    interpreter: TestInterpreter, callee: IrNode, arguments: list[IrNode], frame: Frame
) -> tuple[IrNode, list[IrNode]]:
    if callee.kind is NodeKind.NAME and len(callee.origin) == 1:
        return interpreter.resolver.resolve_external((*callee.origin, "default"), frame) or callee, arguments
    if callee.kind is NodeKind.CALL and callee.arguments and callee.qualified_name == "functools.partial":
        return callee.children[1], [*callee.children[2:], *arguments]
    is_invocation = callee.kind is NodeKind.ATTRIBUTE and callee.text in interpreter.module.INVOKING_METHODS
    if is_invocation and callee.children[0].kind is NodeKind.FUNCTION:
        return callee.children[0], arguments
    if callee.kind is NodeKind.OVERLOADS:
        for overload in callee.children:
            if len(overload.children[0].children) == len(arguments):
                return overload, arguments
        return callee.children[-1], arguments
    return callee, arguments


def _mark_expected_failures(interpreter: TestInterpreter, action: IrNode, callback_assertions: list[Assertion]) -> None:
    """If `action` expects an exception, mark the assertions in its callback that cannot fail the test."""
    if action.kind is NodeKind.CHAIN:
        action = action.children[0]
    if action.kind is not NodeKind.RAISES or not callback_assertions:
        return
    subject, exception_type, message = action.children
    if exception_type.short_name not in interpreter.module.ASSERTION_ERROR_TYPES or message.key != NULL.key:
        # Only an assertion on the very call that must raise is never reached.
        raising_calls = subject.children[:1]
        callback_assertions = [item for item in callback_assertions if any(map(item.subject.contains, raising_calls))]
    add_path_condition(callback_assertions, interpreter.recorder.make_condition(Reason.FAILURE_ASSERTED, Extent.TEST))


def _mutate_list(
    interpreter: TestInterpreter, call: IrNode, method: IrNode, arguments: list[IrNode], frame: Frame
) -> None:
    """Apply a method such as `append` or `pop` to the variable that holds a list literal."""
    variable = call.receiver
    if method.children[0].kind is not NodeKind.LIST or variable is None or variable.kind is not NodeKind.NAME:
        return
    owner = frame.find_owner(variable.text)
    if owner is None:
        return
    is_certain = interpreter.recorder.is_unconditional() and not interpreter.resolver.callback_depth
    if is_certain or variable.text in owner.definitions:
        owner.values[variable.text] = tables.apply_list_method(method.children[0], method.text, arguments)


def _call_higher_order_method(interpreter: TestInterpreter, method: IrNode, arguments: list[IrNode]) -> IrNode | None:
    """Interpret a method that is equivalent to a loop or a sequence. Return None for any other."""
    receiver = method.children[0]
    function = arguments[0]
    if method.text in LOOP_METHODS:
        run_loop(interpreter, receiver, lambda row: call_function(interpreter, function, [row]), False)
        return EMPTY
    case_count = len(receiver.children) * interpreter.case_count
    if method.text == "map" and receiver.kind is NodeKind.LIST and 0 < case_count <= MAX_CASES:
        outer_case_count = interpreter.case_count
        interpreter.case_count = case_count
        results = [call_function(interpreter, function, [row]) for row in receiver.children]
        interpreter.case_count = outer_case_count
        return make_list(*results)
    if method.text in QUANTIFIER_METHODS and receiver.kind is not NodeKind.FILTERED:
        result = call_function(interpreter, function, [make_node(NodeKind.ELEMENT, receiver)])
        return make_node(QUANTIFIER_METHODS[method.text], result)
    if method.text in FILTER_METHODS:
        rows = tables.get_rows(receiver)
        if rows is None:
            return None
        for row in rows[: MAX_CASES // interpreter.case_count]:
            interpreter.test.conditions.append(call_function(interpreter, function, [row]))
        return make_node(NodeKind.FILTERED, receiver, function)
    if method.text == "then" and len(arguments) == 1:
        return call_function(interpreter, function, [receiver])
    return None


def _run_callback(interpreter: TestInterpreter, argument: IrNode) -> IrNode:
    """If `argument` is a function, interpret it as called once."""
    if argument.kind is NodeKind.KEYWORD and argument.children[0].kind is NodeKind.FUNCTION:
        return IrNode(NodeKind.KEYWORD, argument.text, (_run_callback(interpreter, argument.children[0]),))
    if argument.kind is not NodeKind.FUNCTION:
        return argument
    recorder = interpreter.recorder
    calls = interpreter.test.calls
    call_count = len(calls)
    history = recorder.history
    start = len(recorder.path_conditions)
    interpreter.resolver.callback_depth += 1
    result = call_function(interpreter, argument, [])
    interpreter.resolver.callback_depth -= 1
    # The callback may be a subtest, whose skip does not affect its parent.
    recorder.lift_conditions(start, Extent.TEST)
    recorder.history = history
    if len(calls) > call_count and not result.children:
        result = calls[-1]
    return make_node(NodeKind.CALLBACK, result)


def call_function(interpreter: TestInterpreter, function: IrNode, arguments: Sequence[IrNode]) -> IrNode:
    """Inline a call to a function that test code defines, so that its assertions become the caller's."""
    closure = function.closure
    call_stack = interpreter.call_stack
    is_recursive = function.key in call_stack or len(call_stack) > MAX_CALL_DEPTH
    if function.kind is not NodeKind.FUNCTION or closure is None or is_recursive:
        return make_call(function, *arguments)
    parameters, body = function.children
    frame = Frame(closure.module, closure)
    call_stack.append(function.key)
    if parameters.children:
        _bind_parameters(interpreter, parameters.children, arguments, frame, closure)
    outer_return_values = interpreter.return_values
    interpreter.return_values = []
    start = len(interpreter.recorder.path_conditions)
    last_value = interpreter.evaluate(body, frame)
    interpreter.recorder.lift_conditions(start, Extent.CALL, Extent.ITERATION, Extent.LOOP)
    results = interpreter.return_values or [last_value]
    interpreter.return_values = outer_return_values
    call_stack.pop()
    if len(results) == 1:
        return results[0]
    return make_node(NodeKind.EITHER, *results)


def _bind_parameters(
    interpreter: TestInterpreter,
    parameters: Sequence[IrNode],
    arguments: Sequence[IrNode],
    frame: Frame,
    closure: Frame,
) -> None:
    keywords = {argument.text: argument.children[0] for argument in arguments if argument.kind is NodeKind.KEYWORD}
    unnamed = [argument for argument in arguments if argument.kind is not NodeKind.KEYWORD]
    positional = fold_constants(make_list(*unnamed)).children
    for index, parameter in enumerate(parameters):
        target, default = parameter.children
        if parameter.kind is NodeKind.REST_PARAMETER:
            value = make_list(*positional[index:])
        elif parameter.kind is NodeKind.KEYWORD_REST_PARAMETER:
            value = make_node(NodeKind.MAP, *map(make_pair, keywords, keywords.values(), strict=True))
        elif index < len(positional):
            value = positional[index]
        elif target.text in keywords:
            value = keywords.pop(target.text)
        elif default is not EMPTY:
            value = interpreter.evaluate(default, closure)
        else:
            value = IrNode(NodeKind.UNBOUND_PARAMETER, str(index))
            value.origin = (target.text,)
        interpreter.resolver.bind(target, value, frame)
