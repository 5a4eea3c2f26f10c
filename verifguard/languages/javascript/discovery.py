"""Discover the tests, suites and hooks of a JavaScript or TypeScript file."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import partial

from tree_sitter import Node

from verifguard.languages import javascript
from verifguard.languages.javascript import libraries
from verifguard.languages.javascript.definitions import iter_definitions
from verifguard.languages.javascript.imports import resolve_import
from verifguard.languages.javascript.libraries import CONTEXT, SUITE_FUNCTIONS, TEST_FUNCTIONS
from verifguard.languages.javascript.lowering import JavaScriptLowerer, apply_declaration, bind_context
from verifguard.syntax.parsing import get_children, get_field_children, get_field_text, get_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import INNER_SCOPE, IrNode
from verifguard.test_model.module import Definition, Origin, Scope, TestModule, define_code

FUNCTION_TYPES = ("arrow_function", "function_expression", "function_declaration", "generator_function")
SETUP_HOOKS = {"before", "beforeEach", "beforeAll", "setup", "suiteSetup"}
# Objects whose `test` method declares a test.
RUNNER_OBJECTS = ("t", "tap", "QUnit", "Deno")
CONFIGURATION_METHODS = ("use", "extend", "configure", "macro")
TEST_DECLARATION = rb"(?<![\w.$])[xf]?(?:it|test|describe)(?:\.\w+)*\s*[(`]"
EMPTY_FUNCTION = rb"(?:function \w*)?\([^)]*\)\s*(?:=>)?\s*\{\s*\}"
# A function that declares more tests than this is read once, where it is defined. Each call to it counts as one case.
MAX_INLINED_TESTS = 12
WHOLE_SUITE_TEXT = b"describe()"
MAX_ALIAS_LENGTH = 200
TEST_DIRECTORY = r"(?:^|/)(?:tests?|specs?|testing|e2e|__tests__)/"


class JavaScriptTestModule(TestModule):
    LOWERER_CLASS = JavaScriptLowerer
    ASSERTION_ERROR_TYPES = frozenset({"", "AssertionError"})
    lowerer: JavaScriptLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        if len(origin) != 2:
            return []
        return resolve_import(self.path, *origin)

    def discover_tests(self) -> None:
        self._discover_members(self.root, self.top)
        self.hide_unfocused_tests()
        # Vitest's default pattern is narrower than that of the other runners.
        uses_vitest = any(definition.origin[:1] == ("vitest",) for definition in self.top.definitions.values())
        is_named_for_vitest = posixpath.splitext(self.path)[0].endswith((".test", ".spec"))
        if not javascript.is_collected(self.path) or (uses_vitest and not is_named_for_vitest):
            self.top.hidden = Reason.FILE_NOT_COLLECTED

    def _discover_members(self, body: Node, scope: Scope) -> None:
        statements = [body]
        if body.type in ("program", "statement_block"):
            statements = get_children(body)
        statements = [statement.child_by_field_name("declaration") or statement for statement in statements]
        # Function declarations are hoisted.
        statements.sort(key=lambda statement: statement.type != "function_declaration")
        for statement in statements:
            expression = _unwrap_expression(statement)
            is_call = expression.type == "call_expression"
            if is_call and self._add_declaration(statement, expression, scope):
                continue
            if is_call and self._add_helper_call(statement, expression, scope):
                continue
            self._add_statement(statement, expression, scope)

    def _add_statement(self, statement: Node, expression: Node, scope: Scope) -> None:
        test_count = len(re.findall(TEST_DECLARATION, self.get_bytes(statement)))
        if test_count:
            self._add_nested_tests(statement, expression, scope)
        definitions = dict(iter_definitions(self, statement))
        if test_count > MAX_INLINED_TESTS:
            definitions = {name: define_code(ir.make_name(name), WHOLE_SUITE_TEXT) for name in definitions}
        scope.definitions |= definitions
        is_inert = expression.type == "string" or statement.type.startswith(("type_", "interface_", "import_"))
        if not (definitions or test_count or is_inert):
            scope.setup.append(self.define(statement))

    def _add_declaration(self, statement: Node, call: Node, scope: Scope) -> bool:
        """Add `call` if it declares a test, a suite or a hook, and return whether it does."""
        callee = call.child_by_field_name("function")
        arguments = get_field_children(call, "arguments")
        names = re.findall(r"\w+", re.sub(r"(?s)\.(each|for)\b.*", "", get_text(callee)))
        if callee is None or not names or not arguments or names[-1] in CONFIGURATION_METHODS:
            return False
        function = next((argument for argument in arguments if argument.type in FUNCTION_TYPES), None)
        if names[-1] in SETUP_HOOKS and len(names) < 3:
            scope.setup.append(Definition(self.get_bytes(call), partial(self._lower_hook, function or arguments[0])))
            return True
        if names[-1] == "afterEach":
            return True
        callee_names = _resolve_callee_names(callee, names, arguments[0], scope)
        is_suite = not callee_names.isdisjoint(SUITE_FUNCTIONS) or "describe" in names
        if not is_suite and callee_names.isdisjoint(TEST_FUNCTIONS):
            return False

        title = get_text(arguments[0]).strip("'\"`")
        lower = partial(self._lower_declaration, callee, arguments, function)
        body = function and function.child_by_field_name("body")
        if is_suite and body is not None:
            declared = self.add_group(
                scope, title, self.source[call.start_byte : body.start_byte], partial(lower, True)
            )
            self._discover_members(body, self.add_group(declared, "", b""))
        else:
            declared = self.add_test(scope, title, self.get_span(statement), partial(lower, False))
            if function is not None and function.type == "generator_function":
                declared.hidden = Reason.GENERATOR
        options = [get_text(argument) for argument in arguments[1:] if argument.type == "object"]
        has_focus_option = any(re.search(r"\bonly:\s*true", option) for option in options)
        declared.focused = has_focus_option or bool({"only", "fit", "fdescribe"} & {*names, *callee_names})
        return True

    def _lower_hook(self, function: Node) -> IrNode:
        return ir.make_call(self.lowerer.lower(function))

    def _lower_declaration(self, callee: Node, arguments: list[Node], function: Node | None, is_suite: bool) -> IrNode:
        lowerer = self.lowerer
        modifiers = lowerer.lower(callee)
        has_table = modifiers.short_name in ("each", "for") and modifiers.receiver is not None
        others = [lowerer.lower(argument) for argument in arguments[1:] if argument != function]
        options = [argument for argument in others if argument.kind is NodeKind.MAP]
        if function is None:
            # The test function is named, and AVA passes it the arguments that follow.
            while others and others[0].kind is NodeKind.MAP:
                others.pop(0)
            test_function, *test_arguments = others or [ir.EMPTY]
            body = ir.make_block(ir.make_call(test_function, CONTEXT, *test_arguments))
            return apply_declaration(modifiers, options, body, self.get_span(callee))

        body = INNER_SCOPE
        if not is_suite:
            code = lowerer.lower(function)
            function_body = code.children[1]
            if not has_table:
                function_body = bind_context(code)
            body = ir.make_block(ir.make_call(ir.make_function(function_body)))
        if has_table and modifiers.receiver is not None:
            target_kind = NodeKind.FIRST_PARAMETER
            if modifiers.short_name == "each":
                target_kind = NodeKind.ALL_PARAMETERS
            target = ir.make_node(target_kind, *lowerer.lower_parameters(function))
            body = ir.make_node(NodeKind.FOR_CASES, target, modifiers.children[-1], body)
            modifiers = modifiers.receiver
        return apply_declaration(modifiers, others, body, self.get_span(callee))

    def _add_helper_call(self, statement: Node, call: Node, scope: Scope) -> bool:
        """Add a call to a helper that may declare tests, and return whether it is known to do nothing else."""
        name = get_field_text(call, "function")
        if not name.isidentifier() or name == "require":
            return False
        arguments = get_field_children(call, "arguments")
        has_title = bool(arguments) and "string" in arguments[0].type
        wraps_test = has_title and arguments[-1].type in FUNCTION_TYPES
        definition_text = _get_definition_text(name, scope)
        if (wraps_test and not re.search(TEST_DECLARATION, self.get_bytes(call))) or re.search(
            TEST_DECLARATION, definition_text
        ):
            title = name
            if has_title:
                title = get_text(arguments[0]).strip("'\"`")
            test = self.add_test(
                scope, title, self.get_span(statement), lambda: ir.make_block(self.lowerer.lower(call))
            )
            test.is_certain = test.is_whole_suite = definition_text == WHOLE_SUITE_TEXT
            return True
        is_first_in_scope = not self.tests or self.tests[-1].chain[-2] is not scope
        if is_first_in_scope and self._is_imported_from_tests(definition_text):
            # The call is setup code, so one empty test is enough to make the assertions of all such calls.
            self.add_test(scope, name, self.get_span(statement), ir.make_block).is_certain = False
        return False

    def _is_imported_from_tests(self, definition_text: bytes) -> bool:
        match = re.match(r"(?:require\(.)?(\.[\w./-]*)", definition_text.decode(errors="replace"))
        if match is None:
            return False
        path = posixpath.normpath(posixpath.join(self.directory, f"{match[1]}.js"))
        return javascript.is_test_file(path) or re.search(TEST_DIRECTORY, path) is not None

    def _add_nested_tests(self, statement: Node, expression: Node, scope: Scope) -> None:
        """Discover the tests that a loop, a branch or a function declares."""
        name = get_field_text(statement, "name").encode()
        is_unused = bool(name) and len(re.findall(rb"\b%s\b" % re.escape(name), self.source)) == 1
        for body in _iter_bodies(statement):
            header = self.source[statement.start_byte : body.start_byte]
            if statement.type == "if_statement":
                header = header.partition(b"{\n")[0] + b"else" * (not _is_in_consequence(statement, body))
            group = self.add_group(
                scope, "", header, partial(self._lower_enclosing_statement, statement, expression, body)
            )
            if is_unused:
                group.hidden = Reason.FUNCTION_NOT_CALLED
            self._discover_members(body, self.add_group(group, "", b""))

    def _lower_enclosing_statement(self, statement: Node, expression: Node, body: Node) -> IrNode:
        lowerer = self.lowerer
        if statement.type == "if_statement":
            condition = lowerer.lower_field(statement, "condition")
            return ir.make_if(ir.negate_unless(_is_in_consequence(statement, body), condition), INNER_SCOPE)
        if statement.type == "for_in_statement":
            return ir.make_node(NodeKind.FOR_CASES, *lowerer.lower_fields(statement, "left", "right"), INNER_SCOPE)
        callee = lowerer.lower_field(expression, "function")
        if callee.kind is NodeKind.ATTRIBUTE and callee.text in ("forEach", "map") and body.parent is not None:
            target = ir.make_node(NodeKind.FIRST_PARAMETER, *lowerer.lower_parameters(body.parent))
            return ir.make_node(NodeKind.FOR_CASES, target, callee.children[0], INNER_SCOPE)
        return INNER_SCOPE


def _unwrap_expression(node: Node) -> Node:
    while node.type in ("expression_statement", "await_expression", "return_statement") and get_children(node):
        node = get_children(node)[0]
    return node


def _get_definition_text(name: str, scope: Scope) -> bytes:
    for enclosing in reversed(scope.chain):
        if name in enclosing.definitions:
            return enclosing.definitions[name].text
    return b""


def _resolve_callee_names(callee: Node, names: list[str], first_argument: Node, scope: Scope) -> set[str]:
    """Return the names of the runner's functions that `callee` may refer to, through an alias or a conditional."""
    alias_text = _get_definition_text(names[0], scope).partition(b".extend")[0]
    if alias_text and re.fullmatch(EMPTY_FUNCTION, alias_text):
        return set()
    callee_names = {names[0]}
    if callee.type == "parenthesized_expression" or (names[0] in RUNNER_OBJECTS and names[1:2] == ["test"]):
        callee_names.update(names)
    is_function = b"=>" in alias_text or b"function" in alias_text
    if len(alias_text) < MAX_ALIAS_LENGTH and not is_function and "string" in first_argument.type:
        callee_names.update(re.findall(r"\w+", alias_text.decode(errors="replace").rpartition("/")[2]))
    return callee_names


def _is_in_consequence(if_statement: Node, body: Node) -> bool:
    consequence = if_statement.child_by_field_name("consequence")
    return consequence is not None and consequence.start_byte <= body.start_byte < consequence.end_byte


def _iter_bodies(statement: Node) -> Iterator[Node]:
    """Yield the outermost blocks, branches and function bodies in `statement`."""
    pending = [statement]
    while pending:
        node = pending.pop()
        has_body = node.type in (*FUNCTION_TYPES, "if_statement", "for_in_statement", "else_clause")
        for child in reversed(get_children(node)):
            is_body = child.type.endswith("statement") or child == node.child_by_field_name("body")
            is_else_if = node.type == "else_clause" and child.type == "if_statement"
            if child.type == "statement_block" or (has_body and is_body and not is_else_if):
                yield child
            else:
                pending.append(child)
