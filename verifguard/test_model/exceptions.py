"""Interpret `try` statements, context managers and decorators: the constructs that expect or swallow exceptions."""

from functools import partial

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.calls import call_function
from verifguard.test_model.control_flow import run_iteration, run_loop
from verifguard.test_model.enums import Extent, NodeKind, Reason, Relation
from verifguard.test_model.frames import Frame
from verifguard.test_model.ir import (
    EMPTY,
    EXCEPTION,
    FALSE,
    NULL,
    IrNode,
    get_items,
    make_block,
    make_function,
    make_if,
    make_node,
    make_raises,
    make_suppress,
    replace_empty,
)
from verifguard.test_model.recorder import add_path_condition
lazy from verifguard.test_model.interpreter import TestInterpreter


def visit_with(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    manager_node, target, body = node.children
    swallowing_yield_count = interpreter.swallowing_yield_count
    manager = interpreter.evaluate(manager_node, frame)
    if manager.kind is NodeKind.FUNCTION:
        _run_decorated(interpreter, manager, interpreter.evaluate(make_function(body), frame))
        return EMPTY
    if interpreter.swallowing_yield_count > swallowing_yield_count:
        action = make_suppress()
    else:
        action = interpreter.module.translate_call(manager) or manager

    if action.kind is NodeKind.PARAMETRIZE:
        row_target, table = action.children
        run_loop(interpreter, table, partial(run_iteration, interpreter, row_target, body, frame), True)
        return EMPTY
    if action.kind in (NodeKind.RAISES, NodeKind.WARNS):
        interpreter.resolver.bind(target, EXCEPTION, frame)
        _run_expecting_exception(interpreter, action, body, frame)
        return EMPTY
    interpreter.resolver.bind(target, manager, frame)
    start = len(interpreter.recorder.path_conditions)
    if action.kind is NodeKind.SUPPRESS:
        interpreter.recorder.push_condition(Reason(action.text), Extent.WITH)
    else:
        interpreter.recorder.perform(action)
    result = interpreter.evaluate(body, frame)
    interpreter.recorder.lift_conditions(start, Extent.WITH)
    return result


def _run_expecting_exception(interpreter: TestInterpreter, action: IrNode, body: IrNode, frame: Frame) -> None:
    recorder = interpreter.recorder
    calls = interpreter.test.calls
    _, exception_type, message = action.children
    call_count = len(calls)
    history = recorder.history
    start = len(recorder.path_conditions)
    is_assertion_error = exception_type.short_name in interpreter.module.ASSERTION_ERROR_TYPES - {""}
    if is_assertion_error or exception_type.key == NULL.key:
        recorder.push_condition(Reason.FAILURE_ASSERTED, Extent.WITH)
    # An exception ends the body, but a warning does not.
    if action.kind is NodeKind.RAISES:
        body = _mark_unreachable_tail(body)
    subject = interpreter.evaluate(body, frame)
    recorder.lift_conditions(start, Extent.WITH)
    recorder.history = history
    if len(calls) > call_count:
        subject = calls[-1]

    # If the body raises the exception itself, the assertion holds whatever the subject does.
    if any(statement.kind is NodeKind.FAIL for statement in body.children):
        recorder.push_condition(Reason.SWALLOWED, Extent.WITH)
    recorder.perform(make_raises(subject, exception_type, message))
    recorder.lift_conditions(start, Extent.WITH)


def _mark_unreachable_tail(body: IrNode) -> IrNode:
    """In a block that must raise, turn the assertions after the last call into dead code."""
    if body.kind not in (NodeKind.BLOCK, NodeKind.SCOPED_BLOCK):
        return body
    head = list(body.children)
    tail: list[IrNode] = []
    while head and not any(node.kind is NodeKind.CALL for node in head[-1].walk()):
        tail.append(head.pop())
    if not head or not tail or any(statement.kind is not NodeKind.ASSERT for statement in tail):
        return body
    return make_block(*head, make_if(FALSE, make_block(*reversed(tail))).with_span(tail[-1].span))


def _run_decorated(interpreter: TestInterpreter, decorator: IrNode, test_function: IrNode) -> None:
    """Run a test under a decorator that test code defines, which may skip it, wrap it or discard it."""
    recorder = interpreter.recorder
    assertions = interpreter.test.assertions
    assertion_count = len(assertions)
    wrapper = call_function(interpreter, decorator, [test_function])
    del assertions[assertion_count:]
    if wrapper.kind is not NodeKind.FUNCTION:
        wrapper = test_function
    call_function(interpreter, wrapper, [])
    if len(assertions) == assertion_count:
        start = len(recorder.path_conditions)
        recorder.push_condition(Reason.REPLACED_BY_DECORATOR, Extent.WITH)
        call_function(interpreter, test_function, [])
        recorder.lift_conditions(start, Extent.WITH)


def visit_try(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    body, finally_body, *handlers = node.children
    recorder = interpreter.recorder
    test = interpreter.test
    assertion_count = len(test.assertions)
    call_count = len(test.calls)
    failure_count = recorder.failure_count
    history = recorder.history
    result = interpreter.evaluate(body, frame)
    body_assertions = test.assertions[assertion_count:]
    last_calls = test.calls[call_count:][-1:]

    # `try { f(); fail() } catch ...` asserts that `f` raises.
    must_raise = _is_always_false(body_assertions) or (recorder.failure_count > failure_count and not body_assertions)
    if must_raise and handlers:
        del test.assertions[assertion_count:]
        recorder.history = history
    for handler in handlers:
        exception_type = interpreter.evaluate(handler.children[0], frame)
        if must_raise and last_calls:
            recorder.perform(make_raises(last_calls[0], replace_empty(exception_type, NULL)))
        _run_handler(interpreter, node, handler, exception_type, body_assertions, must_raise, frame)
    if any(statement.kind is NodeKind.RETURN for statement in finally_body.children):
        add_path_condition(body_assertions, PathCondition(Reason.SWALLOWED, None, Extent.TEST, node.span))
    interpreter.evaluate(finally_body, frame)
    # As an expression, the statement has the value of its body or of a handler.
    if result is EMPTY:
        return EMPTY
    return make_node(NodeKind.EITHER, result)


def _is_always_false(assertions: list[Assertion]) -> bool:
    if len(assertions) != 1 or assertions[0].relation is not Relation.TRUTHY:
        return False
    return values.evaluate_truth(assertions[0].subject) is False


def _run_handler(
    interpreter: TestInterpreter,
    statement: IrNode,
    handler: IrNode,
    exception_type: IrNode,
    body_assertions: list[Assertion],
    must_raise: bool,
    frame: Frame,
) -> None:
    recorder = interpreter.recorder
    _, target, handler_body = handler.children
    interpreter.resolver.bind(target, EXCEPTION, frame)
    start = len(recorder.path_conditions)
    failure_count = recorder.failure_count
    assertion_count = len(interpreter.test.assertions)
    if not must_raise:
        recorder.push_condition(Reason.CONDITIONAL, Extent.TEST, EXCEPTION)
    exits_start = len(recorder.path_conditions)
    interpreter.evaluate(handler_body, frame)
    exits = recorder.path_conditions[exits_start:]
    del recorder.path_conditions[start:]
    if recorder.failure_count > failure_count:
        return
    if not must_raise:
        is_raised = make_node(NodeKind.EXCEPTION, exception_type)
        recorder.extend_conditions(item._replace(condition=is_raised) for item in exits)

    caught_types = get_items(exception_type)
    caught_names = {caught_type.short_name for caught_type in caught_types}
    has_assertions = len(interpreter.test.assertions) > assertion_count
    if caught_names & interpreter.module.ASSERTION_ERROR_TYPES:
        add_path_condition(body_assertions, PathCondition(Reason.SWALLOWED, None, Extent.TEST, statement.span))
    elif not has_assertions:
        # A narrower handler lets a failed assertion propagate, but hides an exception from the subject.
        add_path_condition(
            body_assertions, PathCondition(Reason.SWALLOWED, exception_type, Extent.TEST, statement.span)
        )
    yields = any(child.kind is NodeKind.YIELD for child in statement.children[0].children)
    if yields and "AssertionError" in caught_names and not has_assertions:
        interpreter.swallowing_yield_count += 1
