"""Test discovery for languages whose tests are annotated methods of classes."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import ClassVar

from tree_sitter import Node

from verifguard.syntax.parsing import get_field_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, Scope, TestModule, define_code


class ClassBasedTestModule(TestModule):
    """An annotation is lowered to a call, whose callee is the annotation's simple name."""

    HAS_BOOLEAN_CONDITIONS = True
    HAS_IMPLICIT_SELF = True
    CLASS_TYPES: ClassVar[tuple[str, ...]]
    SETUP_ANNOTATIONS: ClassVar[frozenset[str]]
    # Matches the declaration of a subclass of the class named `{name}`.
    SUBCLASS_PATTERN: ClassVar[str]

    @abstractmethod
    def get_annotations(self, declaration: Node) -> list[Node]: ...

    @abstractmethod
    def get_modifiers(self, declaration: Node) -> set[str]: ...

    @abstractmethod
    def get_base_names(self, class_node: Node) -> list[str]: ...

    @abstractmethod
    def iter_members(self, body: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        """Yield each declaration in `body` with the scope of its tests, which is `scope` or a group in it."""

    @abstractmethod
    def add_other_member(self, member: Node, scope: Scope) -> None:
        """Add a declaration that is neither a class nor a method."""

    @abstractmethod
    def is_test_method(self, method: Node, annotation_names: set[str]) -> bool: ...

    @abstractmethod
    def is_method_collected(self, method: Node, annotation_names: set[str]) -> bool: ...

    @abstractmethod
    def is_class_collected(self, class_node: Node, annotation_names: set[str]) -> bool: ...

    @abstractmethod
    def lower_method(self, method: Node) -> IrNode: ...

    @abstractmethod
    def lower_test_body(self, method: Node, annotation_calls: list[IrNode]) -> IrNode:
        """Lower the call of a test method, in a loop over the rows of its annotations if it has any."""

    @abstractmethod
    def translate_annotation(self, annotation: IrNode) -> IrNode | None:
        """Return the action of an annotation that skips a test or expects an exception."""

    def get_annotation_names(self, declaration: Node) -> set[str]:
        names = [get_field_text(annotation, "name") for annotation in self.get_annotations(declaration)]
        return {name.rpartition(".")[2].partition("<")[0].removesuffix("Attribute") for name in names}

    def discover_members(self, body: Node, scope: Scope) -> None:
        overloads: dict[str, list[Node]] = {}
        for member, test_scope in self.iter_members(body, scope):
            if member.type in self.CLASS_TYPES:
                self._add_class(member, scope, test_scope)
            elif member.type != "method_declaration":
                self.add_other_member(member, scope)
            elif not self._add_test_method(member, scope, test_scope):
                overloads.setdefault(get_field_text(member, "name"), []).append(member)
        for name, methods in overloads.items():
            text = b"\n".join(map(self.get_bytes, methods))
            scope.definitions[name] = Definition(text, partial(self._lower_overloads, methods))

    def _lower_overloads(self, methods: list[Node]) -> IrNode:
        if len(methods) == 1:
            return self.lower_method(methods[0])
        return ir.make_node(NodeKind.OVERLOADS, *map(self.lower_method, methods))

    def add_setup_method(self, method: Node, scope: Scope) -> None:
        scope.setup.append(Definition(self.get_bytes(method), lambda: ir.make_call(self.lower_method(method))))

    def _add_test_method(self, method: Node, class_scope: Scope, scope: Scope) -> bool:
        """Add `method` if it is a test or a setup method, and return whether it is a test."""
        name = get_field_text(method, "name")
        annotation_names = self.get_annotation_names(method)
        if not self.is_test_method(method, annotation_names):
            if name == "setUp" or not annotation_names.isdisjoint(self.SETUP_ANNOTATIONS):
                self.add_setup_method(method, class_scope)
            return False
        test = self.add_test(scope, name, self.get_span(method), partial(self._lower_test, method))
        if not self.is_method_collected(method, annotation_names):
            test.hidden = Reason.METHOD_NOT_COLLECTED
        return True

    def _lower_test(self, method: Node) -> IrNode:
        annotations = [self.lowerer.lower(annotation) for annotation in self.get_annotations(method)]
        return self._apply_annotations(annotations, self.lower_test_body(method, annotations))

    def _lower_class(self, class_node: Node) -> IrNode:
        annotations = [self.lowerer.lower(annotation) for annotation in self.get_annotations(class_node)]
        return self._apply_annotations(annotations, ir.INNER_SCOPE)

    def _apply_annotations(self, annotations: list[IrNode], body: IrNode) -> IrNode:
        for annotation in annotations:
            action = self.translate_annotation(annotation)
            if action is None:
                continue
            if action.kind is NodeKind.RAISES:
                # The exception may come before any assertion in the method.
                body = ir.make_with(ir.make_suppress(Reason.FAILURE_ASSERTED), body)
            body = ir.make_block(ir.make_with(action, body, annotation.span))
        return body

    def _add_class(self, class_node: Node, owner: Scope, scope: Scope) -> None:
        name = get_field_text(class_node, "name")
        body = class_node.child_by_field_name("body")
        owner.definitions[name] = define_code(IrNode(NodeKind.TEST_CLASS, name), b"class")
        if body is None:
            return
        header = self.source[class_node.start_byte : body.start_byte]
        group = self.add_group(scope, name, header, partial(self._lower_class, class_node))
        for base_name in self.get_base_names(class_node):
            self._inherit_members(group, base_name)
        test_count = len(self.tests)
        self.discover_members(body, group)
        if len(self.tests) == test_count:
            return
        is_abstract = "abstract" in self.get_modifiers(class_node)
        is_collected = not is_abstract and self.is_class_collected(class_node, self.get_annotation_names(class_node))
        if not is_collected and not self._has_subclass(name):
            group.hidden = Reason.CLASS_NOT_COLLECTED

    def _inherit_members(self, group: Scope, base_name: str) -> None:
        for scope in self.scopes:
            if scope.name == base_name and scope not in group.chain:
                group.definitions |= scope.definitions
                group.setup += scope.setup
                group.bases += scope.bases
                return
        imported = self.top.definitions.get(base_name)
        if imported is not None and imported.origin:
            group.bases.append(imported.origin)
        else:
            group.bases.append(("", base_name))

    def _has_subclass(self, name: str) -> bool:
        pattern = self.SUBCLASS_PATTERN.format(name=re.escape(name))
        if self.tree is None or re.search(pattern.encode(), self.source):
            return True
        suffix = self.path.rpartition(".")[2]
        paths = [*self.tree.overlay, *self.tree.grep([name], [f"*.{suffix}"])]
        return any(re.search(pattern, self.tree.read_text(path)) for path in paths if path.endswith(suffix))


def make_cases(function: IrNode, tables: list[IrNode]) -> IrNode:
    """Return a call of the test `function` for each row of `tables`, or a single call if there are none."""
    parameters, body = function.children
    call = ir.make_block(ir.make_call(ir.make_function(body)))
    if not tables:
        return call
    target = ir.make_node(NodeKind.ALL_PARAMETERS, *parameters.children)
    return ir.make_block(*(ir.make_node(NodeKind.FOR_CASES, target, table, call) for table in tables))


def make_row_assertions(table: IrNode) -> IrNode:
    """Return an assertion on each row of a table whose use is not followed, so that a removed row is detected."""
    row = ir.make_name("<row>")
    return ir.make_node(
        NodeKind.FOR_CASES, row, table, ir.make_assert(ir.make_operation(Operator.SATISFIES, row, ir.NULL))
    )
