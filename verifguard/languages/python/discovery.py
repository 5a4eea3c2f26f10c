"""Discover the tests of a Python file as pytest and unittest do."""

import re
from collections.abc import Iterable
from functools import partial
from itertools import pairwise
lazy import ast

from tree_sitter import Node

from verifguard.languages import python
from verifguard.languages.python import libraries
from verifguard.languages.python.imports import (
    IMPORT_STATEMENTS,
    find_module_paths,
    get_parent_directories,
    parse_import_statement,
)
from verifguard.languages.python.lowering import MARKS_VARIABLE, PythonLowerer, get_import_target, get_marks
from verifguard.syntax.parsing import get_children, get_field_children, get_field_text, get_text, walk
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import IrNode, SourceSpan
from verifguard.test_model.module import Definition, Origin, Scope, TestModule, define_code, define_import
lazy from verifguard.languages.python.doctests import discover_doctests

SETUP_FUNCTIONS = {
    *("setUp", "asyncSetUp", "setUpClass", "setUpModule"),
    *("setup", "setup_function", "setup_method", "setup_class", "setup_module"),
}
# Statements that have no effect while the runner imports the module.
INERT_STATEMENT = rb"if (__name__|[\w.]*TYPE_CHECKING)|from __future__"
# The limit keeps a long `elif` chain linear.
MAX_EARLIER_CONDITIONS = 8


class PythonTestModule(TestModule):
    LOWERER_CLASS = PythonLowerer
    ASSERTION_ERROR_TYPES = frozenset({"", "AssertionError", "Exception", "BaseException"})
    lowerer: PythonLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        module, *members = origin
        if not module:
            return [f"{directory}conftest.py" for directory in get_parent_directories(self.path)]
        if not members:
            return []
        for submodule in members[:-1]:
            module = f"{module.removesuffix('.')}.{submodule}"
        return find_module_paths(self.path, module)

    def find_syntax_error(self) -> SourceSpan | None:
        """The grammar accepts inconsistent indentation and lacks some new syntax, so Python's own parser decides."""
        error = super().find_syntax_error() or self._find_misaligned_statement()
        if error is None:
            return None
        try:
            ast.parse(self.source)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            return error
        return None

    def may_be_newer_syntax(self) -> bool:
        return False

    def _find_misaligned_statement(self) -> SourceSpan | None:
        for block in self._blocks:
            for previous, statement in pairwise(get_children(block)):
                is_aligned = statement.start_point.column == previous.start_point.column
                if not is_aligned and b";" not in self.source[previous.start_byte - 2 : statement.start_byte]:
                    return self.get_span(statement)
        return None

    def discover_tests(self) -> None:
        self._classes: dict[str, Scope] = {}
        self._test_methods: dict[Scope, dict[str, Scope]] = {}
        self._base_classes: set[Scope] = set()
        # The bodies of the module, its classes and its tests.
        self._blocks: list[Node | None] = []
        if b">>>" in self.source:
            discover_doctests(self, self.root, Scope(None, "", b""))
        if not self.is_test:
            return
        if not python.is_collected(self.path):
            self.top.hidden = Reason.FILE_NOT_COLLECTED
        self._discover_members(self.root, self.top, "", {})
        # The tests of a mixin run only in the classes that inherit them.
        mixins = {scope for scope in self._base_classes if scope.hidden}
        self.tests = [test for test in self.tests if test.chain[-2] not in mixins]

    def _discover_members(self, body: Node | None, scope: Scope, prefix: str, bound: dict[str, Scope]) -> None:
        """`prefix` is "self." in a class. `bound` has the tests and classes that a later statement may rebind."""
        self._blocks.append(body)
        for statement in get_children(body):
            definition = statement.child_by_field_name("definition") or statement
            names = [get_field_text(definition, "name")]
            member = None
            if definition.type == "function_definition":
                member = self._add_function(statement, definition, scope, prefix)
            elif definition.type == "class_definition":
                member = self._add_class(statement, definition, scope)
            elif statement.type in IMPORT_STATEMENTS:
                names = []
                for item in parse_import_statement(statement):
                    scope.definitions[item.local_name] = define_import(*get_import_target(item))
            elif statement.type == "if_statement" and b"def test" in self.get_bytes(statement):
                self._add_branches(statement, scope, prefix)
            elif statement.type == "delete_statement":
                names = [get_text(node) for node in walk(statement) if node.type == "identifier"]
            else:
                names = [self._add_statement(statement, scope, prefix, bound)]
            for name in bound.keys() & names:
                bound.pop(name).hidden = Reason.REDEFINED
            if member is not None:
                bound[names[0]] = member

    def _add_branches(self, statement: Node, scope: Scope, prefix: str) -> None:
        """Add a group for each branch of an `if` that defines tests."""
        earlier_conditions: list[Node] = []
        for branch in [statement, *statement.children_by_field_name("alternative")]:
            condition = branch.child_by_field_name("condition")
            header = f"{[get_text(node) for node in earlier_conditions]} {get_text(condition)}".encode()
            group = self.add_group(scope, "", header, partial(self._lower_branch, earlier_conditions, condition))
            body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
            self._discover_members(body, group, prefix, {})
            if condition is not None:
                earlier_conditions = [*earlier_conditions[-MAX_EARLIER_CONDITIONS:], condition]

    def _lower_branch(self, earlier_conditions: list[Node], condition: Node | None) -> IrNode:
        children = []
        for node in earlier_conditions:
            children += [self.lowerer.lower(node), ir.EMPTY]
        if condition is None:
            return ir.make_node(NodeKind.IF, *children, ir.INNER_SCOPE)
        return ir.make_node(NodeKind.IF, *children, self.lowerer.lower(condition), ir.INNER_SCOPE, ir.EMPTY)

    def _add_statement(self, statement: Node, scope: Scope, prefix: str, bound: dict[str, Scope]) -> str:
        """Add a statement that is not a definition, and return the name that it assigns."""
        expression = [*get_children(statement), statement][0]
        name = get_field_text(expression, "left")
        value = expression.child_by_field_name("right")
        if expression.type != "assignment" or value is None:
            if expression.type != "string" and not re.match(INERT_STATEMENT, self.get_bytes(statement)):
                scope.setup.append(self.define(statement))
            return ""
        if name == MARKS_VARIABLE:
            lower_unmarked = scope.lower
            scope.lower = lambda: self.lowerer.apply_marks(get_marks(expression), lower_unmarked())
            scope.text += self.get_bytes(value)
        elif name.endswith("__test__") and get_text(value) != "True":
            bound.get(name.partition(".")[0], scope).hidden = Reason.COLLECTION_DISABLED
        elif not name.isidentifier() or (name in scope.definitions and re.search(rf"\b{name}\b", get_text(value))):
            scope.setup.append(self.define(statement))
        else:
            scope.definitions[name] = scope.definitions[prefix + name] = self.define(value)
        return name

    def _add_function(self, statement: Node, function: Node, scope: Scope, prefix: str) -> Scope | None:
        name = get_field_text(function, "name")
        decorators = _get_decorators(statement)
        for decorator in decorators:
            if get_text(decorator).partition("(")[0].endswith("fixture"):
                self._add_fixture(statement, function, decorator, scope)
                return None
        if name.startswith("test"):
            self._blocks.append(function.child_by_field_name("body"))
            lower = partial(self.lowerer.lower_test, function, decorators)
            test = self.add_test(scope, name, self.get_span(statement), lower)
            is_plain_test_case = b"(TestCase)" in scope.text or b".TestCase)" in scope.text
            if is_plain_test_case and not decorators and test.text.startswith(b"async"):
                test.hidden = Reason.COROUTINE
            return test
        definition = Definition(self.get_bytes(statement), partial(self.lowerer.lower_function, function))
        scope.definitions[prefix + name] = definition
        if name in SETUP_FUNCTIONS:
            scope.setup.append(_define_call(definition))
        return None

    def _add_fixture(self, statement: Node, function: Node, decorator: Node, scope: Scope) -> None:
        mark = self.lowerer.lower(decorator)
        alias = mark.get_argument("name")
        name = get_field_text(function, "name")
        if alias:
            name = alias.text
        definition = Definition(self.get_bytes(statement), partial(self.lowerer.lower_fixture, function, decorator))
        scope.definitions[name] = definition
        if mark.get_argument("autouse") is ir.TRUE:
            scope.setup.append(_define_call(definition))

    def _add_class(self, statement: Node, definition: Node, scope: Scope) -> Scope:
        name = get_field_text(definition, "name")
        body = definition.child_by_field_name("body")
        base_names = [get_text(base) for base in get_field_children(definition, "superclasses")]
        local_bases = [self._classes[base] for base in base_names if base in self._classes]
        other_base_names = [base for base in base_names if base not in self._classes]
        scope.definitions[name] = define_code(IrNode(NodeKind.TEST_CLASS, name), b"class")

        header = self.source[statement.start_byte : (body or definition).start_byte]
        lower = partial(self.lowerer.apply_marks, _get_decorators(statement), ir.INNER_SCOPE)
        group = self._classes[name] = self.add_group(scope, name, header, lower)
        for base in reversed(local_bases):
            group.definitions |= base.definitions
            group.setup += base.setup
        for base_name in other_base_names:
            if base_name in self.top.definitions and self.top.definitions[base_name].origin:
                group.bases.append(self.top.definitions[base_name].origin)

        test_count = len(self.tests)
        self._discover_members(body, group, "self.", {})
        methods = {test.name: test for test in self.tests[test_count:] if test.chain[-2] is group}
        for base in local_bases:
            self._base_classes.add(base)
            for test in self._test_methods.get(base, {}).values():
                if test.name not in methods:
                    methods[test.name] = self.add_test(group, test.name, test.span, test.lower)
        self._test_methods[group] = methods
        if group.bases and not methods and name.startswith("Test"):
            self.add_test(group, "", self.get_span(statement), partial(_lower_inherited_tests, group))
        if not _is_class_collected(group, local_bases, other_base_names):
            group.hidden = Reason.CLASS_NOT_COLLECTED
        return group


def _get_decorators(statement: Node) -> list[Node]:
    if statement.type == "decorated_definition":
        return get_children(statement)[:-1]
    return []


def _define_call(function: Definition) -> Definition:
    return Definition(function.text, lambda: ir.make_call(function.code))


def _lower_inherited_tests(group: Scope) -> IrNode:
    """Represent the tests that a class inherits from other files by its base classes and its attributes."""
    base_names = [ir.make_name(origin[-1]) for origin in group.bases]
    attributes = [definition.code for name, definition in group.definitions.items() if "." in name]
    subject = ir.make_list(*base_names, *attributes)
    return ir.make_block(ir.make_assert(ir.make_operation(Operator.SATISFIES, subject, ir.NULL)))


def _is_class_collected(group: Scope, local_bases: list[Scope], other_base_names: list[str]) -> bool:
    if group.name.startswith("Test") and "self.__init__" not in group.definitions:
        return True
    # Otherwise it must be a `TestCase`. A class from another module may be one.
    for base in local_bases:
        if b"TestCase" in base.text or not (base.hidden or base.name.startswith("Test")):
            return True
    if any("Test" in name or "Case" in name for name in other_base_names):
        return True
    return any(origin[0].partition(".")[0] not in ("abc", "typing") for origin in group.bases)
