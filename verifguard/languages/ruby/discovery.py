"""Discover the examples of RSpec and the tests of minitest in a Ruby file."""

import re
from collections.abc import Iterable
from functools import partial

from tree_sitter import Node

from verifguard.languages import ruby
from verifguard.languages.ruby import libraries
from verifguard.languages.ruby.lowering import LOOP_METHODS, RubyLowerer
from verifguard.syntax.parsing import get_children, get_field_children, get_field_text, get_text
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import INNER_SCOPE, IrNode
from verifguard.test_model.module import Definition, Origin, Scope, TestModule, define_code

# Each of these also has a skipped form with the prefix "x", and a focused form with the prefix "f".
GROUP_METHODS = ("describe", "context", "feature")
EXAMPLE_METHODS = ("it", "specify", "example", "scenario", "its")
OTHER_GROUP_METHODS = ("shared_examples", "shared_examples_for", "shared_context", "sub_test_case")
OTHER_EXAMPLE_METHODS = ("test", "should", "skip", "pending", "focus")
SHARED_EXAMPLE_METHODS = ("it_behaves_like", "it_should_behave_like", "include_examples")
SETUP_METHODS = ("before", "setup", "background")
MEMOIZED_METHODS = ("let", "let!", "let_it_be", "given", "subject", "subject!")
INERT_METHODS = ("require", "require_relative", "include", "extend", "after", "teardown", "around", "attr_reader")
BRANCH_TYPES = ("if", "unless", "if_modifier", "unless_modifier")
TEST_DECLARATION = rb"(?m)^\s*(?:def test_|(?:RSpec\.)?[xf]?(?:it|describe|context|specify|test)(?:_behaves_like)?[ (])"
DESCRIBED_CLASS = ir.make_name("described_class")
SUBJECT = ir.make_name("subject")


class RubyTestModule(TestModule):
    LOWERER_CLASS = RubyLowerer
    # A failed assertion is not a StandardError, so a bare `rescue` does not catch it.
    ASSERTION_ERROR_TYPES = frozenset({"Exception", "ExpectationNotMetError", "Assertion", "AssertionFailedError"})
    HAS_LATE_BINDING = True
    lowerer: RubyLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        return []

    def discover_tests(self) -> None:
        if not self.is_test:
            return
        if not ruby.is_collected(self.path) and b"shared_" not in self.source:
            self.top.hidden = Reason.FILE_NOT_COLLECTED
        # The text of each built-in definition has the names that it depends on.
        self.top.definitions["subject"] = define_code(ir.make_call(DESCRIBED_CLASS), b"described_class")
        self.top.definitions["is_expected"] = define_code(matchers.make_expectation(SUBJECT), b"subject")
        for name, method in (("should", "to"), ("should_not", "not_to")):
            matcher = ir.make_name("matcher")
            call = ir.make_call(ir.make_attribute(matchers.make_expectation(SUBJECT), method), matcher)
            self.top.definitions[name] = define_code(ir.make_function(call, ir.make_parameter(matcher)), b"subject")
        self._discover_members(self.root, self.top)
        self.hide_unfocused_tests()

    def _discover_members(self, body: Node | None, scope: Scope) -> None:
        methods: dict[str, Scope] = {}
        is_private = False
        statements = get_children(body)
        if body is not None and body.type not in ("program", "body_statement", "block_body", "then", "else"):
            statements = [body]
        for statement in statements:
            if statement.type == "identifier" and get_text(statement) in ("private", "protected", "public"):
                is_private = get_text(statement) != "public"
            elif statement.type == "method":
                self._add_method(statement, scope, methods, is_private)
            elif statement.type in ("class", "module"):
                self._add_class(statement, scope)
            elif statement.type == "call":
                self._add_call(statement, scope)
            elif statement.type in BRANCH_TYPES and re.search(TEST_DECLARATION, self.get_bytes(statement)):
                self._add_branches(statement, scope)
            elif statement.type == "assignment" and get_field_text(statement, "left").isidentifier():
                lower_value = partial(self.lowerer.lower_field, statement, "right")
                scope.definitions[get_field_text(statement, "left")] = Definition(
                    self._get_source(statement), lower_value
                )
            elif statement.type not in ("heredoc_body", "singleton_method", "empty_statement"):
                scope.setup.append(self.define(statement))

    def _get_source(self, statement: Node) -> bytes:
        return self.source[statement.start_byte : _find_last_node(statement).end_byte]

    def _add_method(self, method: Node, scope: Scope, methods: dict[str, Scope], is_private: bool) -> None:
        name = get_field_text(method, "name")
        lower_call = partial(self._lower_call, method)
        if name == "setup":
            scope.setup.append(Definition(self.get_bytes(method), lower_call))
        elif not name.startswith("test_") or get_field_children(method, "parameters"):
            scope.definitions[name] = self.define(method, self.lowerer.lower_method)
        else:
            if name in methods:
                methods[name].hidden = Reason.REDEFINED
            methods[name] = self.add_test(scope, name, self.get_span(method), lower_call)
            if is_private:
                methods[name].hidden = Reason.METHOD_NOT_COLLECTED

    def _lower_call(self, function: Node) -> IrNode:
        """Lower a call to the method or block `function`, without arguments."""
        return ir.make_call(self.lowerer.lower_block(function))

    def _add_class(self, node: Node, scope: Scope) -> None:
        name = get_field_text(node, "name").rpartition(":")[2]
        if not re.search(TEST_DECLARATION, self.get_bytes(node)):
            if node.type == "class":
                scope.definitions[name] = define_code(IrNode(NodeKind.TEST_CLASS, name), b"class")
            # The helpers of a module are taken to be included.
            if node.type == "module":
                self._discover_members(node.child_by_field_name("body"), scope)
            return
        # A module is only a namespace, so it is not part of a test's title.
        group = self.add_group(scope, name if node.type == "class" else "", get_field_text(node, "superclass").encode())
        is_reopened = len(re.findall(rb"\b%s\b" % re.escape(name.encode()), self.source)) > 1
        if (
            node.type == "class"
            and not node.child_by_field_name("superclass")
            and name.endswith("Test")
            and not is_reopened
        ):
            group.hidden = Reason.CLASS_NOT_COLLECTED
        self._discover_members(node.child_by_field_name("body"), group)

    def _add_branches(self, statement: Node, scope: Scope) -> None:
        header = f"{statement.type} {get_field_text(statement, 'condition')}".encode()
        body = statement.child_by_field_name("consequence") or statement.child_by_field_name("body")
        self._discover_members(body, self.add_group(scope, "", header, partial(self._lower_branch, statement, True)))
        alternative = statement.child_by_field_name("alternative")
        if alternative is None:
            return
        group = self.add_group(scope, "", b"else " + header, partial(self._lower_branch, statement, False))
        if alternative.type == "elsif":
            self._add_branches(alternative, group)
        else:
            self._discover_members(alternative, group)

    def _lower_branch(self, statement: Node, holds: bool) -> IrNode:
        condition = self.lowerer.lower_condition(statement, True)
        return ir.make_if(ir.negate_unless(holds, condition), INNER_SCOPE)

    def _add_call(self, call: Node, scope: Scope) -> None:
        name = get_field_text(call, "method")
        block = call.child_by_field_name("block")
        base_name = name
        if name[1:] in (*GROUP_METHODS, *EXAMPLE_METHODS) and name[0] in "xf":
            base_name = name[1:]
        is_dsl = get_field_text(call, "receiver") in ("", "RSpec", "::RSpec")
        if is_dsl and block is not None and base_name in (*GROUP_METHODS, *OTHER_GROUP_METHODS):
            self._add_group(call, block, scope)
        elif is_dsl and (base_name in EXAMPLE_METHODS or (block is not None and name in OTHER_EXAMPLE_METHODS)):
            test = self.add_test(
                scope, _get_title(call), self.get_span(call, _find_last_node(call)), partial(self._lower_example, call)
            )
            test.focused = self._is_focused(call)
        elif is_dsl and name in SHARED_EXAMPLE_METHODS:
            self.add_test(scope, _get_title(call), self.get_span(call), partial(self._lower_shared_examples, call))
        elif is_dsl and block is not None and name in MEMOIZED_METHODS:
            self._add_memoized_helper(call, block, scope)
        elif is_dsl and block is not None and name in SETUP_METHODS:
            scope.setup.append(Definition(self._get_source(call), partial(self._lower_call, block)))
        elif block is not None and re.search(TEST_DECLARATION, self.get_bytes(block)):
            group = self.add_group(
                scope, "", self.source[call.start_byte : (block.child_by_field_name("body") or block).start_byte]
            )
            if name in LOOP_METHODS:
                group.lower = partial(self.lowerer.lower_loop, call, NodeKind.FOR_CASES, INNER_SCOPE)
            self._discover_members(block.child_by_field_name("body"), self.add_group(group, "", b""))
        elif name not in INERT_METHODS:
            scope.setup.append(self.define(call))

    def _add_group(self, call: Node, block: Node, scope: Scope) -> None:
        header = self.source[call.start_byte : block.start_byte]
        group = self.add_group(scope, _get_title(call), header, partial(self._apply_metadata, call, INNER_SCOPE))
        group.focused = self._is_focused(call)
        body_scope = self.add_group(group, "", b"")
        for argument in get_field_children(call, "arguments")[:1]:
            if argument.type in ("constant", "scope_resolution"):
                body_scope.definitions[DESCRIBED_CLASS.text] = self.define(argument)
        self._discover_members(block.child_by_field_name("body"), body_scope)

    def _add_memoized_helper(self, call: Node, block: Node, scope: Scope) -> None:
        method = get_field_text(call, "method")
        name = SUBJECT.text
        if get_field_children(call, "arguments"):
            name = _get_title(call)
        scope.definitions[name] = Definition(self._get_source(call), partial(self._lower_call, block))
        if method.startswith("subject") and name != SUBJECT.text:
            scope.definitions[SUBJECT.text] = define_code(ir.make_name(name), name.encode())

    def _is_focused(self, call: Node) -> bool:
        metadata = [get_text(argument) for argument in get_field_children(call, "arguments")[1:]]
        has_focus_prefix = get_field_text(call, "method") in ("fit", "fdescribe", "fcontext", "fspecify", "focus")
        return has_focus_prefix or ":focus" in metadata or "focus: true" in metadata

    def _lower_example(self, call: Node) -> IrNode:
        block = call.child_by_field_name("block")
        if block is None:
            return ir.EMPTY
        body = ir.make_block(self._lower_call(block))
        if get_field_text(call, "method").endswith("its"):
            attribute = ir.make_call(ir.make_attribute(SUBJECT, _get_title(call)))
            body = ir.make_block(ir.make_node(NodeKind.ASSIGN, SUBJECT, attribute), body)
        return self._apply_metadata(call, body)

    def _lower_shared_examples(self, call: Node) -> IrNode:
        """The examples are compared where they are defined, so the call counts as one assertion on its arguments."""
        subject = ir.make_list(*self.lowerer.lower_arguments(call))
        return ir.make_block(ir.make_assert(ir.make_operation(Operator.SATISFIES, subject, ir.NULL)))

    def _apply_metadata(self, call: Node, body: IrNode) -> IrNode:
        skips = libraries.translate_metadata(get_field_text(call, "method"), self.lowerer.lower_arguments(call))
        if not skips:
            return body
        span = self.get_span(call, call.child_by_field_name("arguments") or call.child_by_field_name("method"))
        return ir.make_block(ir.make_with(ir.make_actions(*skips), body, span))


def _get_title(call: Node) -> str:
    for argument in get_field_children(call, "arguments")[:1]:
        return get_text(argument).removeprefix(":").strip("'\"")
    return get_field_text(call, "method").lstrip("xf")


def _find_last_node(statement: Node) -> Node:
    """Return the body of the heredoc that `statement` opens on its last line, or else `statement`."""
    sibling = statement.next_named_sibling
    if sibling is not None and sibling.type == "heredoc_body":
        return sibling
    return statement
