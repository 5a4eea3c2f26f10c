"""Discover the test methods of a Java file as JUnit does."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property, partial

from tree_sitter import Node

from verifguard.languages import java
from verifguard.languages.class_discovery import ClassBasedTestModule, make_cases, make_row_assertions
from verifguard.languages.imports import WILDCARD_NAME, Import
from verifguard.languages.java import annotations, libraries
from verifguard.languages.java.imports import parse_imports, resolve_import
from verifguard.languages.java.lowering import JavaLowerer
from verifguard.syntax.parsing import find_child, get_children, get_field_children, get_field_text, get_text
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import Reason
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, Origin, Scope, define_import

# Besides every annotation whose name ends in "Test".
TEST_ANNOTATIONS = {"TestFactory", "TestTemplate", "Theory", "Property"}
MOCK_ANNOTATIONS = {"Mock", "MockBean", "MockitoBean"}
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


class JavaTestModule(ClassBasedTestModule):
    LOWERER_CLASS = JavaLowerer
    ASSERTION_ERROR_TYPES = frozenset({"AssertionError", "AssertionFailedError", "Error", "Throwable"})
    INVOKING_METHODS = ("call", "run", "get", "apply", "accept", "execute", "test")
    CLASS_TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
    SETUP_ANNOTATIONS = frozenset({"Before", "BeforeClass", "BeforeEach", "BeforeAll", "BeforeMethod"})
    SUBCLASS_PATTERN = r"\b(?:extends|implements) [^{{;]*\b{name}\b"
    lowerer: JavaLowerer

    @cached_property
    def _libraries(self) -> libraries.ImportedLibraries:
        return libraries.detect_libraries(self.source)

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call, self._libraries)

    def translate_annotation(self, annotation: IrNode) -> IrNode | None:
        return annotations.translate_annotation(annotation)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        if origin[0]:
            return resolve_import(self.path, origin[0], origin[-1])
        if origin[-1][:1].isupper():
            return [posixpath.join(self.directory, f"{origin[-1]}.java")]
        return []

    def discover_tests(self) -> None:
        if not self.is_test:
            return
        for item in parse_imports(self.root):
            self._add_import(item)
        self.discover_members(self.root, self.top)
        if self.tests and not java.is_collected(self.path) and not self._is_built_by_gradle():
            self.top.hidden = Reason.FILE_NOT_COLLECTED

    def _is_built_by_gradle(self) -> bool:
        """Gradle finds tests by their annotations, whatever the name of their class."""
        return self.tree is not None and any(map(self.tree.has_file, GRADLE_FILES))

    def _add_import(self, item: Import) -> None:
        package, _, class_name = item.module.rpartition(".")
        is_member = class_name[:1].isupper()
        if item.name == WILDCARD_NAME:
            if is_member:
                # The static members of the class are in scope, like those of a base class.
                self.top.bases.append((package, class_name))
        elif is_member:
            # An imported member and `Class.member` must have the same value.
            member = partial(ir.make_attribute, ir.make_import(class_name, (package, class_name)), item.name)
            self.top.definitions[item.name] = Definition(item.qualified_name.encode(), member, (item.module, item.name))
        else:
            self.top.definitions[item.name] = define_import(item.name, (item.module, item.name))

    def get_annotations(self, declaration: Node) -> list[Node]:
        return get_children(find_child(declaration, "modifiers"))

    def get_modifiers(self, declaration: Node) -> set[str]:
        modifiers = find_child(declaration, "modifiers")
        if modifiers is None:
            return set()
        return {child.type for child in modifiers.children}

    def get_base_names(self, class_node: Node) -> list[str]:
        names = [get_text(base) for base in get_field_children(class_node, "superclass")]
        return [name.partition("<")[0].rpartition(".")[2] for name in names]

    def iter_members(self, body: Node, scope: Scope) -> Iterator[tuple[Node, Scope]]:
        for member in get_children(body):
            if "Parameters" in self.get_annotation_names(member):
                # JUnit 4 passes each row to the constructor of the class.
                table = ir.make_call(ir.make_name(get_field_text(member, "name")))
                self.add_test(
                    scope, get_field_text(member, "name"), self.get_span(member), partial(make_row_assertions, table)
                )
            yield member, scope

    def add_other_member(self, member: Node, scope: Scope) -> None:
        if member.type in ("static_initializer", "block"):
            scope.setup.append(self.define(member))
        elif member.type == "constructor_declaration" and not get_field_children(member, "parameters"):
            self.add_setup_method(member, scope)
        for declarator in member.children_by_field_name("declarator"):
            definition = Definition(self.get_bytes(member), partial(self._lower_field, member, declarator))
            scope.definitions[get_field_text(declarator, "name")] = definition

    def _lower_field(self, field: Node, declarator: Node) -> IrNode:
        annotation_names = self.get_annotation_names(field)
        if not annotation_names.isdisjoint(MOCK_ANNOTATIONS):
            return matchers.make_mock(self.lowerer.lower_field(field, "type"))
        if annotation_names & {"InjectMocks", "Spy"} and declarator.child_by_field_name("value") is None:
            return ir.make_call(self.lowerer.lower_field(field, "type"))
        return self.lowerer.lower_initial_value(field, declarator)

    def is_test_method(self, method: Node, annotation_names: set[str]) -> bool:
        if annotation_names & TEST_ANNOTATIONS:
            return True
        if any(name.endswith("Test") and not name.startswith(("Before", "After")) for name in annotation_names):
            return True
        # JUnit 3 finds tests by name, in a file that has no annotated ones.
        is_public = "public" in self.get_modifiers(method)
        has_test_name = (
            get_field_text(method, "name").startswith("test") and get_field_text(method, "parameters") == "()"
        )
        return is_public and has_test_name and self._libraries.has_junit3

    def is_method_collected(self, method: Node, annotation_names: set[str]) -> bool:
        if "Test" in annotation_names and get_field_text(method, "type") != "void":
            return False
        return self.get_modifiers(method).isdisjoint({"private", "static"})

    def is_class_collected(self, class_node: Node, annotation_names: set[str]) -> bool:
        if class_node.parent == self.root:
            return True
        modifiers = self.get_modifiers(class_node)
        return "private" not in modifiers and ("Nested" in annotation_names or "static" in modifiers)

    def lower_method(self, method: Node) -> IrNode:
        return self.lowerer.lower_function(method)

    def lower_test_body(self, method: Node, annotation_calls: list[IrNode]) -> IrNode:
        parameter_types = [get_field_text(parameter, "type") for parameter in get_field_children(method, "parameters")]
        tables = []
        for annotation in annotation_calls:
            tables += annotations.get_tables(annotation, get_field_text(method, "name"), parameter_types)
        return make_cases(self.lower_method(method), tables)
