"""Evaluate the IR of one test symbolically, through its scopes, helpers, fixtures and tables."""

from collections import ChainMap
from collections.abc import Callable
from functools import cache

from verifguard.fault import Fault
from verifguard.test_model import calls, control_flow, exceptions, values
from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.enums import Extent, NodeKind, Reason, Relation, Role
from verifguard.test_model.extraction import extract_assertions
from verifguard.test_model.folding import fold_constants
from verifguard.test_model.frames import Frame, ModuleCache
from verifguard.test_model.ir import EMPTY, INNER_SCOPE, IrNode, make_block, make_name, make_string
from verifguard.test_model.lowering import make_nesting_fault
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.name_resolver import NameResolver
from verifguard.test_model.recorder import AssertionRecorder
from verifguard.test_model.test_case import TestCase

MAX_STEPS = 3_000_000
# The kinds in a call to a function without parameters and statements.
STRUCTURAL_KINDS = {NodeKind.CALL, NodeKind.FUNCTION, NodeKind.LIST, NodeKind.BLOCK, NodeKind.SCOPED_BLOCK}


class TestInterpreter:
    """Holds the state of one evaluation. `VISITORS` has the function that evaluates each kind of node."""

    def __init__(self, cache: ModuleCache, module: TestModule, scope: Scope) -> None:
        self.module = module
        self.scope = scope
        self.recorder = AssertionRecorder(module, scope)
        self.test = self.recorder.test
        self.resolver = NameResolver(cache, module, scope, self.recorder, self.evaluate)
        # A caller may carry this from one test to the next, so that MAX_STEPS limits a whole file.
        self.step_count = 0
        # The index in `scope.chain` of the next scope to enter.
        self.scope_index = 0
        # The keys of the helpers being interpreted, and the values that the innermost one has returned.
        self.call_stack: list[int] = []
        self.return_values: list[IrNode] = []
        # The product of the row counts of the enclosing tables, and the keys of the tables too large to expand.
        self.case_count = 1
        self.listed_tables: set[int] = set()
        # The number of generators that have yielded inside a handler that swallows a failed assertion.
        self.swallowing_yield_count = 0

    def run(self) -> TestCase:
        try:
            self.evaluate(INNER_SCOPE, Frame(self.module))
            if any(assertion.path_conditions for assertion in self.test.assertions):
                self._remove_untaken_branches()
                self._lift_asserted_conditions()
        except RecursionError:
            raise make_nesting_fault(self.module.path) from None
        return self.test

    def resolve_global(self, name: str) -> IrNode:
        """Return the value of `name` at the top level of the module."""
        return self.evaluate(make_name(name), Frame(self.module, None, self.module.top.definitions))

    def evaluate(self, node: IrNode, frame: Frame) -> IrNode:
        self.step_count += 1
        if node.is_constant:
            return node
        visitor = VISITORS.get(node.kind)
        if visitor is not None:
            return visitor(self, node, frame)
        if not node.children:
            return node
        children = tuple([self.evaluate(child, frame) for child in node.children])
        result = fold_constants(IrNode(node.kind, node.text, children, node.span))
        self.step_count += len(result.children)
        self.check_step_limit()
        return result

    def check_step_limit(self) -> None:
        if self.step_count > MAX_STEPS:
            raise Fault(
                f"{self.module.path}: its changed tests expand past the limit of {MAX_STEPS:,} steps. Split it."
            )

    def _remove_untaken_branches(self) -> None:
        """A branch that one row of a table skips and another row takes is not dead code."""
        assertions = self.test.assertions
        reachable_spans = {assertion.spans[-1:] for assertion in assertions if not assertion.is_unreachable}
        self.test.assertions = []
        for assertion in assertions:
            is_dead_code = any(item.reason is Reason.DEAD_CODE for item in assertion.path_conditions)
            if not is_dead_code or assertion.spans[-1:] not in reachable_spans:
                self.test.assertions.append(assertion)

    def _lift_asserted_conditions(self) -> None:
        """Remove the branch conditions that the test also asserts, since it fails if they do not hold."""
        unconditional_keys = set()
        for assertion in self.test.assertions:
            if all(item.extent is Extent.TEST for item in assertion.path_conditions):
                unconditional_keys.add(assertion.key)

        @cache
        def is_asserted(condition: IrNode) -> bool:
            parts = extract_assertions(condition, self.module.HAS_BOOLEAN_CONDITIONS)
            return all(part.key in unconditional_keys for part in parts)

        def is_lifted(item: PathCondition) -> bool:
            return item.extent is Extent.BRANCH and item.condition is not None and is_asserted(item.condition)

        for assertion in self.test.assertions:
            assertion.path_conditions = tuple(item for item in assertion.path_conditions if not is_lifted(item))


def _visit_inner_scope(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    chain = interpreter.scope.chain
    scope = chain[interpreter.scope_index]
    recorder = interpreter.recorder
    test = interpreter.test
    if not interpreter.module.HAS_LATE_BINDING:
        frame = Frame(interpreter.module, frame, scope.definitions)
    elif scope is chain[0]:
        frame = Frame(interpreter.module, frame, ChainMap(*(item.definitions for item in reversed(chain))))
    if scope.hidden is not None:
        recorder.path_conditions.append(PathCondition(scope.hidden, make_string(scope.hidden), Extent.TEST))

    interpreter.scope_index += 1
    if scope.setup:
        interpreter.evaluate(make_block(*(statement.code for statement in scope.setup)), frame)
    assertion_count = len(test.assertions)
    call_count = len(test.calls)
    interpreter.evaluate(scope.code, frame)
    interpreter.scope_index -= 1

    # A test without assertions still checks that its calls do not raise.
    has_only_calls = len(test.assertions) == assertion_count and len(test.calls) > call_count
    if scope is interpreter.scope and scope.is_certain and has_only_calls:
        recorder.record(Assertion(Relation.DOES_NOT_RAISE, test.calls[-1]))
    if scope is interpreter.scope and not test.assertions:
        test.is_empty = _is_empty_call(scope.code)
    return EMPTY


def _is_empty_call(code: IrNode) -> bool:
    kinds = {node.kind for node in code.walk()}
    return NodeKind.CALL in kinds and kinds <= STRUCTURAL_KINDS


def _visit_name(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    value = interpreter.resolver.resolve_name(node, frame)
    if value.role is Role.GETTER:
        return calls.call_function(interpreter, value, [])
    return value


def _visit_import(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    return interpreter.resolver.resolve_import(node.text, node.origin, frame)


def _visit_attribute(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    owner = interpreter.evaluate(node.children[0], frame)
    return interpreter.resolver.resolve_attribute(owner, node.text, frame)


def _visit_index(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    return values.get_item(interpreter.evaluate(node.children[0], frame), interpreter.evaluate(node.children[1], frame))


def _visit_assignment(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    target, value = node.children
    interpreter.resolver.bind(target, interpreter.evaluate(value, frame), frame, node.kind is NodeKind.DECLARE)
    return EMPTY


def _visit_definition(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    """A function or class evaluates to itself with a closure. Its body is not evaluated."""
    value = node.with_span(node.span)
    value.closure = frame
    return value


def _visit_fixture(interpreter: TestInterpreter, node: IrNode, frame: Frame) -> IrNode:
    value = interpreter.resolver.resolve_name(make_name(node.text), frame)
    if value.role is Role.FIXTURE:
        return calls.call_function(interpreter, value, [])
    return value


VISITORS: dict[NodeKind, Callable[[TestInterpreter, IrNode, Frame], IrNode]] = {
    NodeKind.INNER_SCOPE: _visit_inner_scope,
    NodeKind.NAME: _visit_name,
    NodeKind.IMPORT: _visit_import,
    NodeKind.ATTRIBUTE: _visit_attribute,
    NodeKind.INDEX: _visit_index,
    NodeKind.ASSIGN: _visit_assignment,
    NodeKind.DECLARE: _visit_assignment,
    NodeKind.FUNCTION: _visit_definition,
    NodeKind.TEST_CLASS: _visit_definition,
    NodeKind.FIXTURE: _visit_fixture,
    NodeKind.CALL: calls.visit_call,
    NodeKind.BLOCK: control_flow.visit_block,
    NodeKind.SCOPED_BLOCK: control_flow.visit_block,
    NodeKind.IF: control_flow.visit_if,
    NodeKind.FOR: control_flow.visit_for,
    NodeKind.FOR_CASES: control_flow.visit_for,
    NodeKind.RETURN: control_flow.visit_return,
    NodeKind.YIELD: control_flow.visit_return,
    NodeKind.BREAK: control_flow.visit_break,
    NodeKind.CONTINUE: control_flow.visit_continue,
    NodeKind.WITH: exceptions.visit_with,
    NodeKind.TRY: exceptions.visit_try,
}
