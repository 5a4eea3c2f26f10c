"""Convert JavaScript and TypeScript syntax to IR."""

import re
from itertools import batched
from typing import ClassVar

from tree_sitter import Node

from verifguard.languages.javascript.libraries import (
    COMPLETION_CALLBACKS,
    CONTEXT,
    DECLARATION,
    SUITE_FUNCTIONS,
    TEST_FUNCTIONS,
)
from verifguard.syntax.parsing import get_children, get_field_children, get_field_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import EMPTY, IrNode, SourceSpan
from verifguard.test_model.lowering import Lowerer

SCHEDULING_FUNCTIONS = ("setTimeout", "setImmediate", "process.nextTick")
COMPLETION_NAME = "|".join(COMPLETION_CALLBACKS)


class JavaScriptLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("array", "array_pattern"), (NodeKind.LIST,)),
        **dict.fromkeys(("object", "object_pattern"), (NodeKind.MAP,)),
        **dict.fromkeys(("pair", "pair_pattern"), (NodeKind.PAIR, "key", "value")),
        **dict.fromkeys(("lexical_declaration", "variable_declaration", "sequence_expression"), (NodeKind.BLOCK,)),
        "assignment_pattern": (NodeKind.PARAMETER, "left", "right"),
        "spread_element": (NodeKind.SPREAD,),
        "subscript_expression": (NodeKind.INDEX, "object", "index"),
        "for_in_statement": (NodeKind.FOR, "left", "right", "body"),
        "return_statement": (NodeKind.RETURN,),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "await_expression", "as_expression", "satisfies_expression"),
        *("non_null_expression", "computed_property_name", "rest_pattern", "finally_clause"),
    )
    NAME_TYPES = ("identifier", "true", "false", "null", "undefined", "this")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "null": ir.NULL, "undefined": ir.UNDEFINED}

    visit_string = visit_template_string = Lowerer.lower_string
    visit_number = Lowerer.lower_number
    visit_binary_expression = Lowerer.lower_binary
    visit_unary_expression = Lowerer.lower_unary
    visit_update_expression = Lowerer.lower_increment
    visit_assignment_expression = visit_augmented_assignment_expression = Lowerer.lower_assignment
    visit_if_statement = visit_ternary_expression = Lowerer.lower_if_chain
    visit_break_statement = Lowerer.lower_break
    visit_continue_statement = Lowerer.lower_continue

    def lower_parameters(self, function: Node) -> list[IrNode]:
        parameters = []
        for child in function.children_by_field_name("parameter") or get_field_children(function, "parameters"):
            target = self.lower(child.child_by_field_name("pattern") or child)
            if target.kind is not NodeKind.PARAMETER:
                kind = NodeKind.PARAMETER
                if self.get_text(child).startswith("..."):
                    kind = NodeKind.REST_PARAMETER
                target = ir.make_node(kind, target, self.lower_field(child, "value"))
            parameters.append(target)
        return parameters

    def lower_function(self, node: Node) -> IrNode:
        return ir.make_function(
            self.visit_statement_block(node.child_by_field_name("body")), *self.lower_parameters(node)
        )

    def lower_class(self, node: Node) -> IrNode:
        return IrNode(NodeKind.TEST_CLASS, self.get_field_text(node, "name"))

    visit_arrow_function = visit_function_expression = visit_generator_function = lower_function
    visit_class = lower_class

    def visit_function_declaration(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.lower_function(node))

    def visit_class_declaration(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.lower_class(node))

    def visit_method_definition(self, node: Node) -> IrNode:
        return ir.make_pair(self.get_field_text(node, "name"), self.lower_function(node))

    def visit_statement_block(self, node: Node | None) -> IrNode:
        if node is None or node.type != "statement_block":
            return ir.make_scoped_block(self.lower(node))
        # Function declarations are hoisted.
        statements = sorted(get_children(node), key=lambda statement: statement.type != "function_declaration")
        return ir.make_scoped_block(*map(self.lower, statements))

    def visit_expression_statement(self, node: Node) -> IrNode:
        expression = get_children(node)[0]
        statement = self.lower(expression)
        if statement.kind is NodeKind.ATTRIBUTE and not re.match("to[A-Z]", statement.text):
            # Chai asserts when a property is read. A Jest matcher that is not called does nothing.
            return ir.make_call(statement)
        if expression.type == "call_expression" and self._is_never_awaited(node, statement.qualified_name):
            return ir.make_with(ir.make_suppress(Reason.NOT_AWAITED), ir.make_block(statement))
        return statement

    def _is_never_awaited(self, statement: Node, qualified_name: str) -> bool:
        members = qualified_name.split(".")[1:]
        if "resolves" in members[:-1] or "rejects" in members:
            return True
        is_deferred = qualified_name.startswith(SCHEDULING_FUNCTIONS) or "then" in members
        return is_deferred and not self._is_test_waiting(statement)

    def _is_test_waiting(self, statement: Node) -> bool:
        """Whether `statement` completes the test, or the test has a `done` callback that it has not called yet."""
        if re.search(rf"\b({COMPLETION_NAME})\b", self.get_text(statement)):
            return True
        ancestor = statement.parent
        if any(re.match(rf"({COMPLETION_NAME})\(", self.get_text(sibling)) for sibling in get_children(ancestor)):
            return False
        while ancestor is not None:
            if re.match(r"\(?done\b", get_field_text(ancestor, "parameters") or get_field_text(ancestor, "parameter")):
                return True
            ancestor = ancestor.parent
        return False

    def visit_variable_declarator(self, node: Node) -> IrNode:
        target, value = self.lower_fields(node, "name", "value")
        return ir.make_node(NodeKind.DECLARE, target, ir.replace_empty(value, ir.UNINITIALIZED))

    def visit_member_expression(self, node: Node) -> IrNode:
        owner = self.lower_field(node, "object")
        name = self.get_field_text(node, "property")
        if owner.kind is NodeKind.NAME and owner.text == "this":
            return ir.make_name(f"this.{name}")
        return IrNode(NodeKind.ATTRIBUTE, name, (owner,))

    def visit_call_expression(self, node: Node) -> IrNode:
        callee = self.lower(node.child_by_field_name("function") or node.child_by_field_name("constructor"))
        argument_list = node.child_by_field_name("arguments")
        if argument_list is not None and argument_list.type == "template_string":
            if callee.text == "each":
                return ir.make_call(callee, self._lower_template_table(argument_list))
            return ir.make_call(callee, self.lower(argument_list))
        arguments = self.lower_children(argument_list)
        if not arguments or arguments[-1].kind is not NodeKind.FUNCTION:
            return ir.make_call(callee, *arguments)
        if callee.kind is NodeKind.ATTRIBUTE and callee.text == "catch":
            handler = ir.make_node(NodeKind.CATCH, EMPTY, EMPTY, ir.make_call(arguments[-1], ir.EXCEPTION))
            return ir.make_node(NodeKind.TRY, ir.make_block(callee.children[0]), EMPTY, handler)
        root_name = callee.qualified_name.partition(".")[0]
        declares_test = root_name in TEST_FUNCTIONS or root_name in SUITE_FUNCTIONS or callee.text == "test"
        if declares_test and len(arguments) > 1:
            # A subtest, or a test that a helper declares.
            function = arguments[-1]
            options = [argument for argument in arguments[1:] if argument.kind is NodeKind.MAP]
            body = apply_declaration(callee, options, bind_context(function), self.get_span(node))
            arguments[-1] = ir.make_function(body, *function.children[0].children)
        return ir.make_call(callee, *arguments)

    visit_new_expression = visit_call_expression

    def _lower_template_table(self, node: Node) -> IrNode:
        headings = re.findall(r"\w+", self.get_text(node).partition("${")[0]) or [""]
        cells = [child for child in node.named_children if child.type == "template_substitution"]
        rows = []
        for row_cells in batched(cells, len(headings), strict=False):
            pairs = map(ir.make_pair, headings, map(self.lower_first_child, row_cells), strict=False)
            rows.append(IrNode(NodeKind.MAP, "", tuple(pairs), self.get_span(row_cells[0], row_cells[-1])))
        return ir.make_list(*rows)

    def visit_property_identifier(self, node: Node) -> IrNode:
        return ir.make_string(self.get_text(node))

    def visit_shorthand_property_identifier(self, node: Node) -> IrNode:
        name = self.get_text(node)
        return ir.make_pair(name, ir.make_name(name))

    visit_shorthand_property_identifier_pattern = visit_shorthand_property_identifier

    def visit_object_assignment_pattern(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "left")
        return ir.make_pair(name, ir.make_parameter(ir.make_name(name), self.lower_field(node, "right")))

    def visit_regex(self, node: Node) -> IrNode:
        return ir.make_regex(self.get_field_text(node, "pattern"))

    def visit_throw_statement(self, node: Node) -> IrNode:
        return ir.FAIL

    def visit_for_statement(self, node: Node) -> IrNode:
        return ir.make_loop(*self.lower_fields(node, "condition", "body"))

    visit_while_statement = visit_do_statement = visit_for_statement

    def visit_switch_case(self, node: Node) -> IrNode:
        value, *statements = self.lower_children(node)
        return ir.make_loop(value, ir.make_block(*statements))

    def visit_switch_default(self, node: Node) -> IrNode:
        return ir.make_loop(ir.NULL, ir.make_block(*self.lower_children(node)))

    def visit_try_statement(self, node: Node) -> IrNode:
        children = self.lower_fields(node, "body", "finalizer")
        handler = node.child_by_field_name("handler")
        if handler is not None:
            children.append(ir.make_node(NodeKind.CATCH, EMPTY, *self.lower_fields(handler, "parameter", "body")))
        return ir.make_node(NodeKind.TRY, *children)


def bind_context(test_function: IrNode) -> IrNode:
    """Return the body of a test, with its first parameter bound to the test context under its conventional name."""
    parameters, body = test_function.children
    if not parameters.children:
        return body
    target = parameters.children[0].children[0]
    if target.kind is not NodeKind.NAME or target.text in (*COMPLETION_CALLBACKS, "assert"):
        return body
    return ir.make_scoped_block(ir.make_node(NodeKind.DECLARE, target, CONTEXT), body)


def apply_declaration(callee: IrNode, options: list[IrNode], body: IrNode, span: SourceSpan) -> IrNode:
    """Put `body` under the modifiers in `callee`, as in `it.skip`, and under the options of its declaration."""
    return ir.make_block(ir.make_with(ir.make_call(DECLARATION, callee, *options), body, span))
