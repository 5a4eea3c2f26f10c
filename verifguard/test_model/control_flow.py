"""Interpret blocks, branches, loops and jumps."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import batched

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.enums import Extent, NodeKind, Reason, Relation
from verifguard.test_model.frames import Frame
from verifguard.test_model.ir import EMPTY, NULL, TRUE, IrNode, make_list, make_node, make_skip, negate
from verifguard.test_model.recorder import ACTION_KINDS, MAX_PATH_CONDITIONS, AssertionRecorder
lazy from verifguard.test_model import tables
lazy from verifguard.test_model.calls import call_function
lazy from verifguard.test_model.interpreter import TestInterpreter

# Beyond this many cases, a nested table is interpreted once and its rows are recorded separately.
MAX_CASES = 300
ASSERTION_PREFIXES = ("assert", "expect")
# These prefixes mark an assertion function only if it is not imported, since production code uses them too.
LOCAL_ASSERTION_PREFIXES = (*ASSERTION_PREFIXES, "check", "verify", "should", "must", "require")
# The calls of a fluent assertion that check nothing until a matcher follows.
MATCHERLESS_CALLS = ("expect", "_", "assertThat", "assertThatCode", "as", "describedAs", "that", "Should")

type LoopBody = Callable[[IrNode], object]


def visit_block(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    if node.kind is NodeKind.SCOPED_BLOCK:
        frame = Frame(frame.module, frame)
    return run_statements(interpreter, node.children, frame)


def run_statements(interpreter: TestInterpreter, statements: Sequence[IrNode], frame: Frame) -> IrNode:
    """Interpret `statements`, and return the value of the last."""
    interpreter.check_step_limit()
    recorder = interpreter.recorder
    assertions = interpreter.test.assertions
    result = EMPTY
    for statement in statements:
        if statement.span is not None:
            recorder.spans.append(statement.span)
        assertion_count = len(assertions)
        result = interpreter.evaluate(statement, frame)
        if result.kind is NodeKind.CALL and len(assertions) == assertion_count:
            if _is_named_like_assertion(result):
                subject = [*result.arguments, result][0]
                recorder.record(Assertion(Relation.SATISFIES, subject, make_list(*result.children)))
            recorder.record_side_effect(result)
        elif result.kind in ACTION_KINDS:
            recorder.perform(result)
            result = EMPTY
        elif result.kind is NodeKind.EXPECTATION and len(assertions) > assertion_count:
            result = EMPTY
        elif result.kind is NodeKind.EXPECTATION and statement.short_name in MATCHERLESS_CALLS:
            interpreter.test.has_incomplete_assertion = True
        if statement.span is not None:
            recorder.spans.pop()
    return result


def _is_named_like_assertion(call: IrNode) -> bool:
    name = call.short_name.lower().lstrip("_")
    if call.children[0].origin:
        return name.startswith(ASSERTION_PREFIXES)
    return name.startswith(LOCAL_ASSERTION_PREFIXES)


def visit_if(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    recorder = interpreter.recorder
    # The path conditions under which no earlier branch is taken.
    fallthrough: list[PathCondition] = []
    exits: list[PathCondition] = []
    results = []
    unknown_conditions = []
    for *condition_nodes, body in batched(node.children, 2, strict=False):
        condition = TRUE
        if condition_nodes:
            condition = interpreter.evaluate(condition_nodes[0], frame)
            interpreter.test.conditions.append(condition)
        holds = tables.evaluate_truth_in_row(condition, recorder.row)
        if holds is None and not _is_dead(fallthrough):
            unknown_conditions.append(condition)
        if body is not EMPTY:
            entry = fallthrough + _get_branch_conditions(recorder, condition, holds)
            result, branch_exits = _run_branch(interpreter, body, entry, frame)
            exits += branch_exits
            if not _is_dead(entry):
                results.append(result)
        if not _is_dead(fallthrough):
            fallthrough += _get_branch_conditions(recorder, negate(condition), values.invert_truth(holds))
            del fallthrough[:-MAX_PATH_CONDITIONS]
    recorder.extend_conditions(exits)
    if unknown_conditions:
        return make_node(NodeKind.EITHER, *results, *unknown_conditions)
    return [*results, EMPTY][0]


def _get_branch_conditions(recorder: AssertionRecorder, condition: IrNode, holds: bool | None) -> list[PathCondition]:
    if holds:
        return []
    if holds is None:
        return [recorder.make_condition(Reason.CONDITIONAL, Extent.BRANCH, condition)]
    return [recorder.make_condition(Reason.DEAD_CODE, Extent.BRANCH)]


def _is_dead(path_conditions: list[PathCondition]) -> bool:
    return any(path_condition.condition is None for path_condition in path_conditions)


def _run_branch(
    interpreter: TestInterpreter, body: IrNode, entry: list[PathCondition], frame: Frame
) -> tuple[IrNode, list[PathCondition]]:
    """Return the value of `body`, and the path conditions that its jumps and skips impose on the code after it."""
    recorder = interpreter.recorder
    start = len(recorder.path_conditions)
    failure_count = recorder.failure_count
    recorder.path_conditions += entry
    if body.kind is NodeKind.BLOCK or body.kind is NodeKind.SCOPED_BLOCK:
        result = visit_block(interpreter, body, frame)
    else:
        result = run_statements(interpreter, [body], frame)
    exits = recorder.path_conditions[start + len(entry) :]
    del recorder.path_conditions[start:]
    if not entry:
        return result, exits
    taken = entry[-1].condition
    # A jump after a failure hides nothing: the test has failed already.
    if taken is None or _is_dead(entry) or recorder.failure_count > failure_count:
        return result, []
    return result, [item._replace(condition=item.condition or negate(taken)) for item in exits]


def visit_for(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    target, iterable, body = node.children
    loop_body = partial(run_iteration, interpreter, target, body, frame)
    run_loop(interpreter, interpreter.evaluate(iterable, frame), loop_body, node.kind is NodeKind.FOR_CASES)
    return EMPTY


def run_iteration(interpreter: TestInterpreter, target: IrNode, body: IrNode, frame: Frame, row: IrNode) -> None:
    interpreter.resolver.bind(target, row, frame)
    if body.kind in (NodeKind.BLOCK, NodeKind.SCOPED_BLOCK, NodeKind.INNER_SCOPE):
        interpreter.evaluate(body, frame)
    else:
        run_statements(interpreter, [body], frame)


def run_loop(interpreter: TestInterpreter, table: IrNode, body: LoopBody, are_rows_independent: bool) -> None:
    """Run `body` for each row of `table`, or once on a symbolic element if the rows are unknown."""
    recorder = interpreter.recorder
    while table.kind is NodeKind.FILTERED:
        table, predicate = table.children
        body = partial(_run_filtered_iteration, interpreter, predicate, body)
    outer_row = recorder.row
    outer_case_count = interpreter.case_count
    outer_history = recorder.history
    rows = tables.get_rows(table)
    if rows is not None and outer_case_count > 1 and outer_case_count * len(rows) > MAX_CASES:
        _record_rows(interpreter, table, rows)
        rows = None
        table = NULL

    loop_start = len(recorder.path_conditions)
    if rows == []:
        recorder.push_condition(Reason.EMPTY_TABLE, Extent.LOOP)
    iterations = rows or [make_node(NodeKind.ELEMENT, table)]
    interpreter.case_count *= len(iterations)
    for row in iterations:
        start = len(recorder.path_conditions)
        if rows:
            recorder.row = row
            tables.mark_row(row)
        body(_apply_row_marks(interpreter, row))
        recorder.lift_conditions(start, Extent.ITERATION)
        if are_rows_independent:
            recorder.lift_conditions(start, Extent.TEST, Extent.CALL)
            recorder.history = outer_history
    recorder.lift_conditions(loop_start, Extent.LOOP)
    recorder.row = outer_row
    interpreter.case_count = outer_case_count


def _record_rows(interpreter: TestInterpreter, table: IrNode, rows: list[IrNode]) -> None:
    """Record each row as an assertion of its own, so that the removal of one is detected."""
    if table.key in interpreter.listed_tables:
        return
    interpreter.listed_tables.add(table.key)
    recorder = interpreter.recorder
    outer_row = recorder.row
    for row in rows:
        recorder.row = row
        recorder.record(Assertion(Relation.SATISFIES, row))
    recorder.row = outer_row


def _apply_row_marks(interpreter: TestInterpreter, row: IrNode) -> IrNode:
    if row.kind is not NodeKind.MARKED_ROW:
        return row
    for mark in row.children[1:]:
        interpreter.recorder.perform(interpreter.module.translate_call(mark) or mark)
    return row.children[0]


def _run_filtered_iteration(interpreter: TestInterpreter, predicate: IrNode, body: LoopBody, row: IrNode) -> None:
    recorder = interpreter.recorder
    is_kept = call_function(interpreter, predicate, [row])
    start = len(recorder.path_conditions)
    recorder.perform(make_skip(Reason.FILTERED_ROW, negate(is_kept)))
    end = len(recorder.path_conditions)
    body(row)
    del recorder.path_conditions[start:end]


def visit_return(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    recorder = interpreter.recorder
    result = run_statements(interpreter, node.children, frame)
    if not any(item.condition is None and item.extent is not Extent.TEST for item in recorder.path_conditions):
        interpreter.return_values.append(result)
    if node.kind is NodeKind.RETURN:
        recorder.push_condition(Reason.AFTER_RETURN, Extent.CALL)
    return EMPTY


def visit_break(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    interpreter.recorder.push_condition(Reason.AFTER_BREAK, Extent.LOOP)
    return EMPTY


def visit_continue(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    interpreter.recorder.push_condition(Reason.AFTER_CONTINUE, Extent.ITERATION)
    return EMPTY
