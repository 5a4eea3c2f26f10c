"""The result of interpreting one test."""

from functools import cached_property

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.ir import IrNode, SourceSpan, make_list
from verifguard.test_model.module import Scope, TestModule


class TestCase:
    def __init__(self, module: TestModule, scope: Scope) -> None:
        self.path = module.path
        self.name = scope.name
        self.title = scope.title
        self.span = scope.span
        self.assertions: list[Assertion] = []
        # Whether it has a body without any statement, and no mark.
        self.is_empty = False
        # Whether a statement starts a fluent assertion and applies no matcher, as `assertThat(x);` does.
        self.has_incomplete_assertion = False
        # The calls to anything but test libraries and helpers.
        self.calls: list[IrNode] = []
        # The unconditional calls that write a file.
        self.writes: list[IrNode] = []
        # The conditions of its branches and filters.
        self.conditions: list[IrNode] = []
        # The names and modules that it replaces, with the statement that does so.
        self.patched: dict[str, SourceSpan | None] = {}
        # By key, the methods that it replaces on one object. One counts as patched once an assertion depends on it.
        self.stubs: dict[int, SourceSpan | None] = {}
        # The same methods, each as an attribute of its object.
        self.stubbed_methods: list[IrNode] = []
        # The names that it uses and that test code defines.
        self.local_names: set[str] = set()

    @cached_property
    def _exercised_code(self) -> IrNode:
        return make_list(*self.calls, *(assertion.subject for assertion in self.assertions))

    @cached_property
    def inputs(self) -> frozenset[str]:
        return values.collect_literals(self._exercised_code)

    @cached_property
    def names(self) -> frozenset[str]:
        return values.collect_names(self._exercised_code)

    @property
    def has_table(self) -> bool:
        return any(assertion.row for assertion in self.assertions)
