"""Discover the test functions, test modules and test-generating macros of a Rust file."""

import posixpath
import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from verifguard.git.tree import Tree
from verifguard.languages.rust import libraries
from verifguard.languages.rust.attributes import translate_attributes
from verifguard.languages.rust.imports import find_submodule_paths, parse_use_declaration
from verifguard.languages.rust.lowering import RustLowerer
from verifguard.syntax.parsing import get_children, get_field_text, get_text, walk
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import NULL, IrNode, SourceSpan
from verifguard.test_model.module import Origin, Scope, TestModule, define_code, define_import
lazy from verifguard.languages.rust.doctests import discover_doctests

TEST_ATTRIBUTE = r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b"
CASE_ATTRIBUTE = r"#\[(case|test_case)(::\w+)?\("
ATTRIBUTE = r"#\[.*?\]"
# The files that Cargo builds without a `mod` declaration.
CRATE_ROOT = r"(^|/)((lib|main|build)\.rs|(tests|benches|examples|bin)/[^/]*\.rs)$"
DATA_MACRO = r"(?:\w+::)*(?:lazy_static|thread_local|bitflags|pin_project|cfg_if)!"
DEFINITION_TYPES = ("function_item", "const_item", "static_item", "struct_item", "enum_item")
MAX_TITLE_LENGTH = 60


class RustTestModule(TestModule):
    LOWERER_CLASS = RustLowerer
    HAS_BOOLEAN_CONDITIONS = True
    lowerer: RustLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        if not origin[0] or len(origin) < 2:
            return []
        return find_submodule_paths(self.path, origin[-2])

    def discover_tests(self) -> None:
        self._discover_items(self.root, self.top, self.is_test)
        if b"```" in self.source:
            discover_doctests(self)
        if self.tests and self.tree is not None and not re.search(CRATE_ROOT, self.path):
            declaration = _find_module_declaration(self.tree, self.path)
            if declaration is None:
                self.top.hidden = Reason.MODULE_NOT_DECLARED
            else:
                _apply_attributes(self.top, re.findall(ATTRIBUTE, declaration))

    def _discover_items(self, body: Node, scope: Scope, is_test_code: bool) -> None:
        attributes: list[Node] = []
        for item in get_children(body):
            if item.type == "attribute_item":
                attributes.append(item)
                continue
            name = get_field_text(item, "name")
            attribute_texts = [get_text(attribute) for attribute in attributes]
            span = self.get_span([*attributes, item][0], item)
            if item.type == "inner_attribute_item":
                _apply_attributes(scope, [get_text(item)])
            elif item.type == "function_item" and any(re.match(TEST_ATTRIBUTE, text) for text in attribute_texts):
                self.add_test(scope, name, span, partial(self._lower_test, item, attributes))
                if not is_test_code:
                    self.test_spans.append(span)
            elif item.type == "mod_item":
                self._add_module(item, attribute_texts, span, scope, is_test_code)
            elif is_test_code:
                self._add_helper(item, name, span, scope)
            attributes = []

    def _add_module(
        self, item: Node, attributes: list[str], span: SourceSpan, scope: Scope, is_test_code: bool
    ) -> None:
        name = get_field_text(item, "name")
        body = item.child_by_field_name("body")
        if body is None:
            scope.definitions[name] = define_import(name, (name,))
            if "test" in span.text:
                self.test_spans.append(span)
            for path in find_submodule_paths(self.path, name):
                self.includes[path] = self.source[span.start : span.end]
            return
        group = self.add_group(scope, name, b"")
        _apply_attributes(group, attributes)
        is_test_module = name in ("test", "tests") or any(re.search(r"cfg\(.*\btest\b", text) for text in attributes)
        if is_test_module and not is_test_code:
            self.test_spans.append(span)
        self._discover_items(body, group, is_test_code or is_test_module)

    def _add_helper(self, item: Node, name: str, span: SourceSpan, scope: Scope) -> None:
        if item.type == "use_declaration":
            for imported in parse_use_declaration(item):
                origin = tuple(imported.qualified_name.split("."))
                scope.definitions[imported.local_name] = define_import(origin[-1], origin)
        elif item.type in DEFINITION_TYPES:
            scope.definitions[name] = self.define(item, lambda node: self.lowerer.lower(node).children[1])
        elif item.type == "macro_definition":
            self.add_test(scope, f"{name}!", span, partial(self._lower_macro_definition, item))
        elif item.type in ("macro_invocation", "expression_statement") and not re.match(DATA_MACRO, get_text(item)):
            title = " ".join(re.split(r"[,:;]", get_text(item)[:MAX_TITLE_LENGTH])[0].split())
            self.add_test(scope, title, span, partial(self._lower_macro_invocation, item))

    def _lower_macro_invocation(self, item: Node) -> IrNode:
        """The tests that a macro generates are known only by its arguments."""
        return ir.make_block(
            ir.make_assert(ir.make_operation(Operator.SATISFIES, self.lowerer.lower_tokens(item), NULL))
        )

    def _lower_macro_definition(self, item: Node) -> IrNode:
        """Lower the attributes and the assertions in the body of a macro."""
        statements = translate_attributes(re.findall(ATTRIBUTE, get_text(item)))
        for token_tree in walk(item):
            tokens = token_tree.children
            for name, arguments in zip(tokens, tokens[2:], strict=False):
                if name.type == "identifier" and arguments.type == "token_tree" and "assert" in get_text(name):
                    callee = ir.make_name(f"{get_text(name)}!")
                    call = ir.make_call(callee, *self.lowerer.lower_macro_arguments(arguments).children)
                    statements.append(call.with_span(self.get_span(name, arguments)))
        return ir.make_block(*statements)

    def _lower_test(self, function: Node, attributes: list[Node]) -> IrNode:
        parameters, function_body = self.lowerer.visit_closure_expression(function).children
        body = ir.make_block(ir.make_call(ir.make_function(function_body)))
        rows = []
        for attribute in attributes:
            if re.match(CASE_ATTRIBUTE, get_text(attribute)):
                rows.append(self.lowerer.lower_macro_arguments(get_children(get_children(attribute)[0])[-1]))
        if rows:
            target = ir.make_node(NodeKind.ALL_PARAMETERS, *parameters.children)
            body = ir.make_node(NodeKind.FOR_CASES, target, ir.make_list(*rows), body)
        attribute_texts = [get_text(attribute) for attribute in attributes]
        for text in attribute_texts:
            if text.startswith("#[should_panic"):
                message = NULL
                if '"' in text:
                    message = ir.make_string(text.split('"')[1])
                body = ir.make_with(ir.make_raises(NULL, NULL, message), body)
        return ir.make_block(*translate_attributes(attribute_texts), body)


def _apply_attributes(scope: Scope, attributes: list[str]) -> None:
    skips = translate_attributes(attributes)
    if skips:
        scope.setup.append(define_code(ir.make_block(*skips), repr(attributes).encode()))


def _find_module_declaration(tree: Tree, path: str) -> str | None:
    """Return the declaration that includes `path` in its crate, with its attributes. Parents are not parsed."""
    directory, name = posixpath.split(path.removesuffix(".rs").removesuffix("/mod"))
    parent_paths = [posixpath.join(directory, parent) for parent in ("lib.rs", "main.rs", "mod.rs")]
    parent_paths.append(f"{directory}.rs")
    if directory.endswith("tests"):
        parent_paths += [entry for entry in tree.list_entries(directory) if posixpath.dirname(entry) == directory]
    attributes = r"(?:^[ \t]*#\[.*\]\s*)*^[ \t]*(?:#\[.*\] *)?"
    name = re.escape(name)
    pattern = rf'(?m){attributes}(?:pub\S* )?mod (?:r#)?{name}\s*;|(?:#\[path = |include!\()".*{name}'
    for parent_path in parent_paths:
        match = re.search(pattern, tree.read_text(parent_path))
        if match is not None:
            return match[0]
    return None
