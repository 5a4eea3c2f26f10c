"""Discover the test methods of a C# file as xUnit, NUnit and MSTest do."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from tree_sitter import Node

from verifguard.git.tree import Tree
from verifguard.languages.class_discovery import ClassBasedTestModule, make_cases
from verifguard.languages.csharp import libraries
from verifguard.languages.csharp.lowering import CSharpLowerer, iter_conditional_children, iter_declarators
from verifguard.syntax.parsing import find_child, get_children, get_field_children, get_field_text, get_text
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, Origin, Scope

# Custom attributes conventionally keep these suffixes, as `SkippableFact` does.
TEST_ATTRIBUTE_SUFFIXES = ("Fact", "Theory", "Test", "TestMethod", "TestCase", "TestCaseSource")
ROW_ATTRIBUTES = ("InlineData", "TestCase", "DataRow", "Arguments")
SOURCE_ATTRIBUTES = ("MemberData", "TestCaseSource", "DynamicData")
SKIP_ATTRIBUTES = ("Ignore", "Explicit", "Skip")
SKIP_ARGUMENTS = ("Skip", "Ignore", "IgnoreReason", "IgnoreMessage", "Explicit")
NAMESPACE_TYPES = ("namespace_declaration", "file_scoped_namespace_declaration")


class CSharpTestModule(ClassBasedTestModule):
    LOWERER_CLASS = CSharpLowerer
    ASSERTION_ERROR_TYPES = frozenset(
        {"", "Exception", "XunitException", "EqualException", "AssertionException", "AssertFailedException"}
    )
    INVOKING_METHODS = ("Invoke",)
    CLASS_TYPES = ("class_declaration", "record_declaration", "struct_declaration")
    SETUP_ANNOTATIONS = frozenset({"SetUp", "OneTimeSetUp", "TestInitialize", "ClassInitialize"})
    SUBCLASS_PATTERN = r"\bclass [^{{;:]*:\s*(?:[\w.]+\.)?{name}\b"
    lowerer: CSharpLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def translate_annotation(self, annotation: IrNode) -> IrNode | None:
        name = annotation.short_name
        if name == "ExpectedException" and annotation.arguments:
            return ir.make_raises(ir.NULL, annotation.arguments[0])
        if name in SKIP_ATTRIBUTES or (name not in ROW_ATTRIBUTES and _has_skip_argument(annotation)):
            return ir.make_skip(Reason.SKIPPED)
        return None

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        if self.tree is None:
            return []
        # Only the files of the same project are visible, and a class conventionally has a file named after it.
        segments = self.directory.split("/")
        depth = next((index for index, name in enumerate(segments, 1) if "test" in name.lower()), len(segments))
        return _index_files(self.tree, "/".join(segments[:depth])).get(origin[-1], [])

    def discover_tests(self) -> None:
        if self.is_test:
            self.discover_members(self.root, self.top)

    def get_annotations(self, declaration: Node) -> list[Node]:
        attributes = []
        for child in declaration.children:
            if child.type == "attribute_list":
                attributes += [attribute for attribute in child.children if attribute.type == "attribute"]
        return attributes

    def get_modifiers(self, declaration: Node) -> set[str]:
        return {get_text(child) for child in declaration.children if child.type == "modifier"}

    def get_base_names(self, class_node: Node) -> list[str]:
        bases = get_children(find_child(class_node, "base_list"))
        return [get_text(base).partition("<")[0].partition("(")[0].rpartition(".")[2] for base in bases[:1]]

    def iter_members(self, body: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        for member, condition in iter_conditional_children(body):
            test_scope = scope
            if condition is not ir.TRUE:
                code = ir.make_block(ir.make_skip(Reason.BUILD_CONSTRAINT, ir.negate(condition)), ir.INNER_SCOPE)
                test_scope = self.add_group(scope, "", repr(condition).encode(), partial(ir.make_block, code))
            if member.type not in NAMESPACE_TYPES:
                yield member, test_scope
                continue
            yield from self.iter_members(member.child_by_field_name("body") or member, test_scope)

    def add_other_member(self, member: Node, scope: Scope) -> None:
        text = self.get_bytes(member)
        if member.type == "constructor_declaration":
            self.add_setup_method(member, scope)
        elif member.type == "property_declaration":
            scope.definitions[get_field_text(member, "name")] = Definition(text, partial(self._lower_property, member))
        elif member.type == "field_declaration":
            declaration = get_children(member)[-1]
            for declarator, value in iter_declarators(declaration):
                lower = partial(self.lowerer.lower_initial_value, declaration.child_by_field_name("type"), value)
                scope.definitions[get_field_text(declarator, "name")] = Definition(text, lower)

    def _lower_property(self, declaration: Node) -> IrNode:
        for accessor in get_field_children(declaration, "accessors")[:1]:
            if accessor.child_by_field_name("body"):
                return ir.make_call(self.lower_method(accessor))
        type_node = declaration.child_by_field_name("type")
        return self.lowerer.lower_initial_value(type_node, declaration.child_by_field_name("value"))

    def is_test_method(self, method: Node, annotation_names: set[str]) -> bool:
        return any(name.endswith(TEST_ATTRIBUTE_SUFFIXES) for name in annotation_names)

    def is_method_collected(self, method: Node, annotation_names: set[str]) -> bool:
        # Only xUnit runs methods that are not public.
        return "public" in self.get_modifiers(method) or any(
            name.endswith(("Fact", "Theory")) for name in annotation_names
        )

    def is_class_collected(self, class_node: Node, annotation_names: set[str]) -> bool:
        modifiers = self.get_modifiers(class_node)
        if "partial" in modifiers:
            # Another part may have the modifier and the attribute.
            return True
        text = self.get_bytes(class_node)
        if b"TestMethod" in text and not any(name.endswith("TestClass") for name in annotation_names):
            return False
        # Only NUnit runs classes that are not public.
        return "public" in modifiers or not any(name in text for name in (b"[Fact", b"[Theory", b"TestMethod"))

    def lower_method(self, method: Node) -> IrNode:
        return self.lowerer.lower_function(method)

    def lower_test_body(self, method: Node, annotation_calls: list[IrNode]) -> IrNode:
        function = self.lower_method(method)
        rows = []
        tables = []
        for annotation in annotation_calls:
            if annotation.short_name in ROW_ATTRIBUTES:
                rows.append(_make_row(annotation))
            elif annotation.short_name in SOURCE_ATTRIBUTES and annotation.arguments:
                tables.append(self._lower_source(annotation))
        if any(annotation.get_argument("ExpectedResult") for annotation in annotation_calls):
            function = _compare_result(function)
        if rows:
            tables.append(ir.make_list(*rows))
        return make_cases(function, tables)

    def _lower_source(self, annotation: IrNode) -> IrNode:
        names = [argument.text for argument in annotation.arguments if argument.kind is NodeKind.STRING]
        source = ir.make_name([*names, annotation.short_name][0])
        if f"{source.text}(".encode() in self.source:
            return ir.make_call(source)
        return source


def _has_skip_argument(attribute: IrNode) -> bool:
    arguments = [attribute.get_argument(name) or ir.NULL for name in SKIP_ARGUMENTS]
    return any(argument.key not in (ir.NULL.key, ir.FALSE.key) for argument in arguments)


def _make_row(attribute: IrNode) -> IrNode:
    cells = attribute.arguments
    expected_result = attribute.get_argument("ExpectedResult")
    if expected_result is not None:
        cells.insert(0, expected_result)
    row = IrNode(NodeKind.LIST, "", tuple(cells), attribute.span)
    if _has_skip_argument(attribute):
        return IrNode(NodeKind.MARKED_ROW, "", (row, ir.make_skip(Reason.SKIPPED)), attribute.span)
    return row


def _compare_result(function: IrNode) -> IrNode:
    """Wrap an NUnit test that returns its result. The expected result becomes its first parameter."""
    parameters, body = function.children
    expected = ir.make_name("<expected>")
    assertion = ir.make_assert(matchers.make_equality(ir.make_call(ir.make_function(body)), expected))
    return ir.make_function(ir.make_block(assertion), ir.make_parameter(expected), *parameters.children)


@lru_cache(maxsize=8)
def _index_files(tree: Tree, directory: str) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for path in tree.list_entries(directory):
        if path.endswith(".cs"):
            index.setdefault(posixpath.basename(path).removesuffix(".cs"), []).append(path)
    return index
