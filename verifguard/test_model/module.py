"""A test file as a tree of scopes with tests at the leaves. Code is lowered to IR only when it is needed."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

from tree_sitter import Node

from verifguard.git.tree import Tree
from verifguard.syntax.tree_cache import parse_cached
from verifguard.test_model.enums import Reason
from verifguard.test_model.fingerprint import compute_fingerprint
from verifguard.test_model.ir import INNER_SCOPE, NO_SPAN, IrNode, SourceSpan, make_import
from verifguard.test_model.lowering import MAX_DEPTH, Lowerer, make_nesting_fault
lazy from verifguard.syntax.errors import find_first_error, has_unbalanced_brackets

# One level of nesting takes up to this many Python frames to lower or to evaluate.
FRAMES_PER_LEVEL = 12

type Origin = tuple[str, ...]
type LowerFunction = Callable[[], IrNode]


class TestFile(NamedTuple):
    path: str
    grammar: str
    text: str
    # The tree that contains the file, if other files may be read.
    tree: Tree | None
    # False for a production file, in which only inline tests count.
    is_test: bool


class Definition:
    """A name's value or a setup statement. Versions are compared by `text` before either is lowered."""

    def __init__(self, text: bytes, lower: LowerFunction, origin: Origin = ()) -> None:
        self.text = text
        # Not empty for an import.
        self.origin = origin
        self._lower = lower
        # The value and the calls of a large top-level definition, which is evaluated once for all tests.
        self.cached_result: tuple[IrNode, list[IrNode]] | None = None

    @cached_property
    def code(self) -> IrNode:
        return self._lower()


def define_import(name: str, origin: Origin) -> Definition:
    return Definition(" ".join(origin).encode(errors="replace"), partial(make_import, name, origin), origin)


def define_code(code: IrNode, text: bytes) -> Definition:
    return Definition(text, lambda: code)


def _get_inner_scope() -> IrNode:
    return INNER_SCOPE


class Scope:
    """A file, a group of tests, or one test."""

    def __init__(self, parent: Scope | None, name: str, text: bytes, lower: LowerFunction = _get_inner_scope) -> None:
        # The enclosing scopes from the outermost, then this one.
        self.chain: tuple[Scope, ...] = (self,)
        if parent:
            self.chain = (*parent.chain, self)
        if len(self.chain) > MAX_DEPTH:
            raise RecursionError
        self.name = name
        # The source of `code`: all of a test, but only the header of a group.
        self.text = text
        self.lower = lower
        self.span = NO_SPAN
        self.definitions: dict[str, Definition] = {}
        # The statements that run before each test in the scope.
        self.setup: list[Definition] = []
        # The origins of the base classes that other files define.
        self.bases: list[Origin] = []
        # Why the runner never reaches the scope.
        self.hidden: Reason | None = None
        self.focused = False
        # False for a call that may or may not declare tests. It counts only if it makes assertions.
        self.is_certain = True
        # True for a call that declares too many tests to interpret.
        self.is_whole_suite = False

    @cached_property
    def code(self) -> IrNode:
        return self.lower()

    @property
    def fingerprint(self) -> int:
        """Within one process, equal for tests that differ only in name, layout, comments and local variable names."""
        try:
            return compute_fingerprint(self.code)
        except RecursionError:
            raise make_nesting_fault(self.span.path) from None

    @property
    def title(self) -> str:
        return " > ".join(scope.name for scope in self.chain if scope.name)


class TestModule(ABC):
    """One version of one file. Each language has a subclass."""

    LOWERER_CLASS: ClassVar[type[Lowerer]]
    # The exception types that catch a failed assertion. The empty name is a handler without a type.
    ASSERTION_ERROR_TYPES: ClassVar[frozenset[str]] = frozenset({""})
    # Whether every condition is a boolean, so that asserting `x` is the same as asserting `x == true`.
    HAS_BOOLEAN_CONDITIONS: ClassVar[bool] = False
    # Whether a bare name may refer to a member of a base class.
    HAS_IMPLICIT_SELF: ClassVar[bool] = False
    # The methods that call a function object with their own arguments.
    INVOKING_METHODS: ClassVar[tuple[str, ...]] = ()
    # Whether a definition in an inner scope also overrides that name for the code of the outer scopes.
    HAS_LATE_BINDING: ClassVar[bool] = False

    def __init__(self, file: TestFile) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_PER_LEVEL * MAX_DEPTH))
        self.path = file.path
        self.directory = file.path.rpartition("/")[0]
        self.tree = file.tree
        self.is_test = file.is_test
        self.grammar = file.grammar
        self.source = file.text.encode(errors="replace")
        self.root = parse_cached(file.grammar, file.text)
        self.lowerer = self.LOWERER_CLASS(self, self.source)
        self.top = Scope(None, "", b"")
        # Every scope that is not a test.
        self.scopes = [self.top]
        self.tests: list[Scope] = []
        # The parts of a production file that exist only for its inline tests.
        self.test_spans: list[SourceSpan] = []
        # By path, the declaration in this file without which the tests of that file are not built.
        self.includes: dict[str, bytes] = {}
        try:
            self.discover_tests()
        except RecursionError:
            raise make_nesting_fault(file.path) from None

    @abstractmethod
    def discover_tests(self) -> None:
        """Fill `tests`, `scopes` and the definitions of each scope."""

    @abstractmethod
    def translate_call(self, call: IrNode) -> IrNode | None:
        """Return the action or value of an evaluated call or mark, if it belongs to a test library."""

    @abstractmethod
    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        """Return the paths that may define `origin`. Its module is empty for a name that is used without an import."""

    def find_syntax_error(self) -> SourceSpan | None:
        if not self.root.has_error:
            return None
        return self.get_span(find_first_error(self.root))

    def may_be_newer_syntax(self) -> bool:
        """Whether the syntax error may be valid code that the grammar lacks."""
        return self.root.has_error and not has_unbalanced_brackets(self.root)

    def get_span(self, first: Node, last: Node | None = None) -> SourceSpan:
        return SourceSpan(self.path, self.source, first.start_byte, (last or first).end_byte)

    def get_bytes(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def add_group(self, parent: Scope, name: str, header: bytes, lower: LowerFunction = _get_inner_scope) -> Scope:
        group = Scope(parent, name, header, lower)
        self.scopes.append(group)
        return group

    def add_test(self, parent: Scope, name: str, span: SourceSpan, lower: LowerFunction) -> Scope:
        test = Scope(parent, name, self.source[span.start : span.end], lower)
        test.span = span
        self.tests.append(test)
        return test

    def define(self, node: Node, lower: Callable[[Node], IrNode] | None = None) -> Definition:
        return Definition(self.get_bytes(node), partial(lower or self.lowerer.lower, node))

    def hide_unfocused_tests(self) -> None:
        if not any(scope.focused for scope in (*self.scopes, *self.tests)):
            return
        for test in self.tests:
            if not any(scope.focused for scope in test.chain):
                test.hidden = Reason.NOT_FOCUSED
