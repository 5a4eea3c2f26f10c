"""Record the assertions of a test while it is interpreted, each with the path conditions in effect."""

from collections.abc import Iterable, Sequence

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.enums import Extent, NodeKind, Reason, Relation
from verifguard.test_model.extraction import extract_assertions
from verifguard.test_model.ir import NULL, IrNode, SourceSpan, negate
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.test_case import TestCase
lazy from verifguard.test_model.matchers import MOCK_CALLS

ACTION_KINDS = frozenset(
    {
        NodeKind.ASSERT,
        NodeKind.RAISES,
        NodeKind.WARNS,
        NodeKind.FAIL,
        NodeKind.RETHROW,
        NodeKind.SKIP,
        NodeKind.PATCH,
        NodeKind.STUB,
        NodeKind.ACTIONS,
    }
)
# More conditions change no verdict, and every assertion copies them, so the limit keeps long chains linear.
MAX_PATH_CONDITIONS = 32
# How many assertions after an expected exception may still describe it.
MAX_EXCEPTION_DETAILS = 3
# Accessors that return an exception or its message.
EXCEPTION_ACCESSORS = {"str", "value", "exception", "warning", "String", "toString", "to_s"}
EXCEPTION_ACCESSORS |= {"message", "Message", "getMessage"}


class AssertionRecorder:
    def __init__(self, module: TestModule, scope: Scope) -> None:
        self.test = TestCase(module, scope)
        self.is_boolean_typed = module.HAS_BOOLEAN_CONDITIONS
        self.path_conditions: list[PathCondition] = []
        # The statements being interpreted, from the outermost.
        self.spans: list[SourceSpan] = []
        self.row: IrNode | None = None
        self.history = 0
        self.failure_count = 0

    def record(self, assertion: Assertion, path_conditions: Sequence[PathCondition] | None = None) -> None:
        if path_conditions is None:
            path_conditions = self.path_conditions
        assertion.path_conditions = tuple(path_conditions)
        assertion.history = self.history
        assertion.row = self.row
        assertion.spans = self._get_assertion_spans()
        if self.test.stubs:
            self._record_stubbed_producers(assertion)
        assertions = self.test.assertions
        for index in reversed(range(len(assertions))[-MAX_EXCEPTION_DETAILS:]):
            if assertions[index].relation is Relation.RAISES:
                merged = _merge_exception_detail(assertions[index], assertion)
                if merged is not None:
                    assertions[index] = merged
                    return
                break
        assertions.append(assertion)

    def _record_stubbed_producers(self, assertion: Assertion) -> None:
        for producer in assertion.producers:
            # An assertion on the calls that a stub received checks its caller.
            if producer.text == MOCK_CALLS:
                return
            if producer.key in self.test.stubs:
                self.test.patched.setdefault(producer.text, self.test.stubs[producer.key])

    def _get_assertion_spans(self) -> tuple[SourceSpan, ...]:
        """Return the innermost statement of the test itself, then the current one if that is in a helper."""
        if not self.spans:
            return ()
        current = self.spans[-1]
        test_span = self.test.span
        for span in reversed(self.spans):
            if span.path == test_span.path and test_span.start <= span.start < test_span.end:
                if span is not current:
                    return span, current
                break
        return (current,)

    @property
    def current_span(self) -> SourceSpan | None:
        if self.spans:
            return self.spans[-1]
        return None

    def make_condition(self, reason: Reason, extent: Extent, condition: IrNode | None = None) -> PathCondition:
        return PathCondition(reason, condition, extent, self.current_span)

    def push_condition(self, reason: Reason, extent: Extent, condition: IrNode | None = None) -> None:
        self.path_conditions.append(self.make_condition(reason, extent, condition))

    def extend_conditions(self, path_conditions: Iterable[PathCondition]) -> None:
        for path_condition in path_conditions:
            if path_condition.condition is None or len(self.path_conditions) < MAX_PATH_CONDITIONS:
                self.path_conditions.append(path_condition)

    def lift_conditions(self, start: int, *extents: Extent) -> None:
        """Remove the path conditions from index `start` on that end with one of `extents`."""
        if len(self.path_conditions) > start:
            self.path_conditions[start:] = [item for item in self.path_conditions[start:] if item.extent not in extents]

    def is_unconditional(self) -> bool:
        """Whether the current statement runs whenever the test does."""
        return all(path_condition.extent is Extent.TEST for path_condition in self.path_conditions)

    def count_effects(self) -> int:
        return len(self.test.assertions) + len(self.test.patched) + len(self.test.stubs) + len(self.path_conditions)

    def record_side_effect(self, node: IrNode) -> None:
        self.history = hash((self.history, node.key))

    def record_patch(self, name: str) -> None:
        self.test.patched.setdefault(name, self.current_span)

    def perform(self, action: IrNode) -> None:
        """Perform `action`. A node of any kind outside ACTION_KINDS has no effect."""
        match action.kind:
            case NodeKind.ASSERT:
                for assertion in extract_assertions(action.children[0], self.is_boolean_typed):
                    self.record(assertion)
            case NodeKind.RAISES | NodeKind.WARNS:
                subject, exception_type, message = action.children
                if subject.kind is NodeKind.CALLBACK:
                    subject = subject.children[0]
                self.record(Assertion(Relation.RAISES, subject, exception_type, 0, message))
            case NodeKind.FAIL:
                self.failure_count += 1
                self._record_failure()
            case NodeKind.RETHROW:
                self.failure_count += 1
            case NodeKind.PATCH:
                self.record_patch(action.text)
            case NodeKind.STUB:
                self.test.stubs.setdefault(action.children[0].key, self.current_span)
                self.test.stubbed_methods.append(action.children[0])
            case NodeKind.SKIP:
                self._record_skip(Reason(action.text), action.children[0])
            case NodeKind.ACTIONS:
                for child in action.children:
                    self.perform(child)

    def _record_skip(self, reason: Reason, condition: IrNode) -> None:
        is_skipped = values.evaluate_truth(condition)
        if is_skipped:
            self.push_condition(reason, Extent.TEST)
        elif is_skipped is None:
            self.push_condition(reason, Extent.TEST, negate(condition))

    def _record_failure(self) -> None:
        """Record a failure under a condition as an assertion that the innermost condition is false."""
        for index, path_condition in reversed(list(enumerate(self.path_conditions))):
            if path_condition.condition is not None and path_condition.extent is not Extent.TEST:
                others = self.path_conditions[:index] + self.path_conditions[index + 1 :]
                for assertion in extract_assertions(path_condition.condition, self.is_boolean_typed, holds=False):
                    self.record(assertion, others)
                return


def add_path_condition(assertions: Iterable[Assertion], path_condition: PathCondition) -> None:
    for assertion in assertions:
        assertion.path_conditions += (path_condition,)


def _merge_exception_detail(raises: Assertion, detail: Assertion) -> Assertion | None:
    """Merge an assertion on the type or message of a caught exception into the assertion that expects it."""
    node = detail.subject
    while node.children and node.short_name in EXCEPTION_ACCESSORS:
        node = [*node.arguments, *node.children][0]
    if node.kind is not NodeKind.EXCEPTION or detail.is_unreachable:
        return None
    checks_text = detail.relation in (Relation.EQUAL, Relation.CONTAINS) and detail.expected.kind is NodeKind.STRING
    if detail.relation is Relation.INSTANCE_OF:
        merged = Assertion(Relation.RAISES, raises.subject, detail.expected, 0, raises.message)
    elif checks_text and raises.message.key == NULL.key:
        merged = Assertion(Relation.RAISES, raises.subject, raises.expected, 0, detail.expected)
    else:
        return None
    merged.path_conditions = raises.path_conditions
    merged.history = raises.history
    merged.row = raises.row
    merged.spans = raises.spans + detail.spans
    return merged
