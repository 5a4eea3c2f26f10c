"""Convert Java syntax to IR."""

from textwrap import dedent
from typing import ClassVar

from tree_sitter import Node

from verifguard.syntax.parsing import find_child, get_children, get_field_children
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import EMPTY, IrNode
from verifguard.test_model.lowering import Lowerer

SKIP_EXCEPTIONS = ("TestAbortedException", "AssumptionViolatedException", "SkipException")


class JavaLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("block", "constructor_body"), (NodeKind.SCOPED_BLOCK,)),
        **dict.fromkeys(("switch_block", "resource_specification", "synchronized_statement"), (NodeKind.BLOCK,)),
        **dict.fromkeys(("array_initializer", "element_value_array_initializer", "catch_type"), (NodeKind.LIST,)),
        "array_access": (NodeKind.INDEX, "array", "index"),
        "enhanced_for_statement": (NodeKind.FOR, "name", "value", "body"),
        "return_statement": (NodeKind.RETURN,),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "expression_statement", "finally_clause", "static_initializer"),
        *("generic_type", "class_literal", "yield_statement"),
    )
    NAME_TYPES = ("identifier", "type_identifier", "true", "false", "null_literal", "this", "super")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "null": ir.NULL}

    visit_decimal_integer_literal = visit_hex_integer_literal = visit_binary_integer_literal = Lowerer.lower_number
    visit_decimal_floating_point_literal = Lowerer.lower_number
    visit_binary_expression = Lowerer.lower_binary
    visit_unary_expression = Lowerer.lower_unary
    visit_update_expression = Lowerer.lower_increment
    visit_assignment_expression = Lowerer.lower_assignment
    visit_if_statement = visit_ternary_expression = Lowerer.lower_if_chain
    visit_cast_expression = visit_scoped_type_identifier = visit_labeled_statement = Lowerer.lower_last_child
    visit_break_statement = Lowerer.lower_break
    visit_continue_statement = Lowerer.lower_continue

    def visit_string_literal(self, node: Node) -> IrNode:
        string = self.lower_string(node)
        if find_child(node, "multiline_string_fragment") is None:
            return string
        return ir.make_string(dedent(string.text.partition("\n")[2])).with_span(string.span)

    def visit_character_literal(self, node: Node) -> IrNode:
        return ir.make_string(self.get_text(node)[1:-1])

    def _lower_member(self, owner: Node | None, name: str) -> IrNode:
        if owner is None or owner.type == "this":
            return ir.make_name(name)
        return ir.make_attribute(self.lower(owner), name)

    def visit_field_access(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "field")
        if name == "length":
            return matchers.get_size(self.lower_field(node, "object"))
        return self._lower_member(node.child_by_field_name("object"), name)

    def visit_method_invocation(self, node: Node) -> IrNode:
        callee = self._lower_member(node.child_by_field_name("object"), self.get_field_text(node, "name"))
        return ir.make_call(callee, *self.lower_children(node.child_by_field_name("arguments")))

    def visit_method_reference(self, node: Node) -> IrNode:
        owner = get_children(node)[0]
        callee = self._lower_member(owner, self.get_text(node.children[-1]))
        if owner.type == "this":
            return callee
        return ir.make_function(ir.make_block(ir.make_call(callee)))

    def visit_object_creation_expression(self, node: Node) -> IrNode:
        """The methods of an anonymous class become keyword arguments."""
        arguments = self.lower_children(node.child_by_field_name("arguments"))
        for member in get_children(find_child(node, "class_body")):
            if member.type == "method_declaration":
                name = self.get_field_text(member, "name")
                arguments.append(IrNode(NodeKind.KEYWORD, name, (self.lower_function(member),)))
        return ir.make_call(self.lower_field(node, "type"), *arguments)

    def visit_array_creation_expression(self, node: Node) -> IrNode:
        if node.child_by_field_name("value") is None:
            return self.lower_opaque(node)
        return self.lower_field(node, "value")

    def visit_instanceof_expression(self, node: Node) -> IrNode:
        return ir.make_operation(Operator.INSTANCE_OF, *self.lower_fields(node, "left", "right"))

    def visit_annotation(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "name").rpartition(".")[2]
        return ir.make_call(ir.make_name(name), *self.lower_children(node.child_by_field_name("arguments")))

    visit_marker_annotation = visit_annotation

    def visit_element_value_pair(self, node: Node) -> IrNode:
        return IrNode(NodeKind.KEYWORD, self.get_field_text(node, "key"), (self.lower_field(node, "value"),))

    def lower_function(self, node: Node) -> IrNode:
        parameter_list = node.child_by_field_name("parameters")
        parameters = []
        if parameter_list is not None and parameter_list.type == "identifier":
            parameters.append(ir.make_parameter(self.lower(parameter_list)))
        for child in get_children(parameter_list):
            declarator = find_child(child, "variable_declarator") or child
            kind = NodeKind.PARAMETER
            if child.type == "spread_parameter":
                kind = NodeKind.REST_PARAMETER
            parameters.append(ir.make_node(kind, self.lower(declarator.child_by_field_name("name") or child), EMPTY))
        return ir.make_function(ir.make_block(self.lower_field(node, "body")), *parameters)

    visit_lambda_expression = lower_function

    def lower_initial_value(self, declaration: Node, declarator: Node) -> IrNode:
        if declarator.child_by_field_name("value") is None:
            return ir.make_node(NodeKind.UNINITIALIZED, self.lower_field(declaration, "type"))
        return self.lower_field(declarator, "value")

    def visit_local_variable_declaration(self, node: Node) -> IrNode:
        declarations = []
        for declarator in node.children_by_field_name("declarator") or [node]:
            value = self.lower_initial_value(node, declarator)
            declarations.append(ir.make_declaration(self.get_field_text(declarator, "name"), value))
        if len(declarations) == 1:
            return declarations[0]
        return ir.make_block(*declarations)

    visit_resource = visit_local_variable_declaration

    def visit_class_declaration(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "name")
        return ir.make_declaration(name, IrNode(NodeKind.TEST_CLASS, name))

    visit_record_declaration = visit_class_declaration

    def visit_assert_statement(self, node: Node) -> IrNode:
        return ir.make_assert(self.lower_first_child(node))

    def visit_throw_statement(self, node: Node) -> IrNode:
        if self.lower_first_child(node).short_name in SKIP_EXCEPTIONS:
            return ir.make_skip(Reason.SKIPPED)
        return ir.FAIL

    def visit_for_statement(self, node: Node) -> IrNode:
        return ir.make_loop(*self.lower_fields(node, "condition", "body"))

    visit_do_statement = visit_for_statement

    def visit_while_statement(self, node: Node) -> IrNode:
        condition, body = self.lower_fields(node, "condition", "body")
        if condition is ir.FALSE:
            return ir.make_if(condition, body)
        return ir.make_loop(condition, body)

    def visit_switch_expression(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "condition")
        cases = []
        for case in get_field_children(node, "body"):
            label, *statements = self.lower_children(case)
            cases.append(ir.make_if(matchers.make_equality(subject, label), ir.make_block(*statements)))
        return ir.make_loop(ir.NULL, ir.make_block(*cases))

    def visit_try_statement(self, node: Node) -> IrNode:
        handlers = []
        for clause in get_children(node):
            parameter = find_child(clause, "catch_formal_parameter")
            if parameter is not None:
                types = ir.make_tuple(self.lower_children(find_child(parameter, "catch_type")))
                name = self.lower_field(parameter, "name")
                handlers.append(ir.make_node(NodeKind.CATCH, types, name, self.lower_field(clause, "body")))
        resources, body = self.lower_fields(node, "resources", "body")
        statement = ir.make_node(NodeKind.TRY, body, self.lower(find_child(node, "finally_clause")), *handlers)
        return ir.make_scoped_block(resources, statement.with_span(self.get_span(node)))

    visit_try_with_resources_statement = visit_try_statement
