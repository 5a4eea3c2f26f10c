"""Convert Go syntax to IR."""

import re
from functools import cached_property
from typing import ClassVar

from tree_sitter import Node

from verifguard.syntax.parsing import get_children, get_field_children
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import EMPTY, NULL, IrNode
from verifguard.test_model.lowering import Lowerer

# What a deferred function has if it reports or keeps the panic that it recovers.
PANIC_HANDLING = r"Error|Fatal|Fail|assert|require|panic\(|[^\W_] = "


class GoLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("statement_list", "var_declaration", "const_declaration", "var_spec_list"), (NodeKind.BLOCK,)),
        "index_expression": (NodeKind.INDEX, "operand", "index"),
        "return_statement": (NodeKind.RETURN,),
        "variadic_argument": (NodeKind.SPREAD,),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "expression_statement", "literal_element", "go_statement", "pointer_type"),
    )
    NAME_TYPES = ("identifier", "true", "false", "nil", "type_identifier", "field_identifier", "package_identifier")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "nil": NULL}

    visit_interpreted_string_literal = Lowerer.lower_string
    visit_raw_string_literal = Lowerer.lower_raw_string
    visit_int_literal = visit_float_literal = Lowerer.lower_number
    visit_binary_expression = Lowerer.lower_binary
    visit_unary_expression = Lowerer.lower_unary
    visit_assignment_statement = Lowerer.lower_assignment
    visit_inc_statement = visit_dec_statement = Lowerer.lower_increment
    visit_break_statement = Lowerer.lower_break
    visit_continue_statement = Lowerer.lower_continue

    @cached_property
    def _struct_types(self) -> dict[str, Node]:
        """The struct types that the file declares at any depth, by name."""
        struct_types = {}
        for match in re.finditer(rb"\btype (\w+) (struct)", self.source):
            keyword = self.module.root.descendant_for_byte_range(*match.span(2))
            if keyword is not None and keyword.parent is not None and keyword.parent.type == "struct_type":
                struct_types[match[1].decode()] = keyword.parent
        return struct_types

    def visit_composite_literal(self, node: Node) -> IrNode:
        return self._lower_literal(node.child_by_field_name("type"), node.child_by_field_name("body") or node)

    def _lower_literal(self, type_node: Node | None, body: Node) -> IrNode:
        """Lower a slice to a list, and a map or a struct of known fields to a map. Any other type is a call."""
        if type_node is not None and type_node.type == "pointer_type":
            type_node = get_children(type_node)[0]
        type_node = self._struct_types.get(self.get_text(type_node), type_node)
        element_type = type_node and (
            type_node.child_by_field_name("element") or type_node.child_by_field_name("value")
        )
        field_names = self._get_field_names(type_node)
        items = []
        for index, element in enumerate(get_children(body)):
            key = None
            value_node = element
            if element.type == "keyed_element":
                key_node, value_node = get_children(element)
                key = ir.make_string(self.get_text(key_node))
                if element_type:
                    key = self.lower(key_node)
            elif index < len(field_names):
                key = ir.make_string(field_names[index])
            item = self._lower_element(value_node, element_type)
            if key is not None:
                item = IrNode(NodeKind.PAIR, "", (key, item), self.get_span(element))
            items.append(item)
        kind = NodeKind.LIST
        if items and items[0].kind is NodeKind.PAIR:
            kind = NodeKind.MAP
        literal = IrNode(kind, "", tuple(items), self.get_span(body))
        if type_node is None or element_type or field_names:
            return literal
        return ir.make_call(self.lower(type_node), literal)

    def _lower_element(self, element: Node, element_type: Node | None) -> IrNode:
        value = [*get_children(element), element][0]
        if value.type == "literal_value":
            return self._lower_literal(element_type, value)
        item = self.lower(value)
        if item.span is None:
            return item.with_span(self.get_span(value))
        return item

    def _get_field_names(self, type_node: Node | None) -> list[str]:
        if type_node is None or type_node.type != "struct_type":
            return []
        names = []
        for declaration in get_children(get_children(type_node)[0]):
            names += [self.get_text(name) for name in declaration.children_by_field_name("name")]
        return names

    def visit_selector_expression(self, node: Node) -> IrNode:
        return ir.make_attribute(self.lower_field(node, "operand"), self.get_field_text(node, "field"))

    def visit_qualified_type(self, node: Node) -> IrNode:
        return ir.make_name(self.get_field_text(node, "name"))

    def visit_call_expression(self, node: Node) -> IrNode:
        arguments = node.child_by_field_name("arguments")
        return ir.make_call(self.lower_field(node, "function"), *self.lower_children(arguments))

    def visit_slice_expression(self, node: Node) -> IrNode:
        bounds = [ir.replace_empty(bound, NULL) for bound in self.lower_fields(node, "start", "end")]
        return ir.make_node(NodeKind.INDEX, self.lower_field(node, "operand"), ir.make_node(NodeKind.SLICE, *bounds))

    def visit_func_literal(self, node: Node) -> IrNode:
        parameters = []
        for declaration in get_field_children(node, "parameters"):
            kind = NodeKind.PARAMETER
            if declaration.type.startswith("variadic"):
                kind = NodeKind.REST_PARAMETER
            for name in declaration.children_by_field_name("name"):
                parameters.append(ir.make_node(kind, self.lower(name), EMPTY))
        return ir.make_function(self.lower_field(node, "body"), *parameters)

    def visit_block(self, node: Node) -> IrNode:
        statements = []
        for statement_list in get_children(node):
            statements += self.lower_children(statement_list)
        return ir.make_scoped_block(*statements)

    def visit_expression_list(self, node: Node) -> IrNode:
        return ir.make_tuple(self.lower_children(node))

    def visit_short_var_declaration(self, node: Node) -> IrNode:
        return self.lower_assignment(node, NodeKind.DECLARE)

    def visit_var_spec(self, node: Node) -> IrNode:
        names = [self.lower(name) for name in node.children_by_field_name("name") if name.is_named]
        value = self.lower_field(node, "value")
        if value is EMPTY:
            value = ir.make_node(NodeKind.UNINITIALIZED, self.lower_field(node, "type"))
        return ir.make_node(NodeKind.DECLARE, ir.make_tuple(names), value)

    visit_const_spec = visit_var_spec

    def visit_type_spec(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "name")
        return ir.make_declaration(name, IrNode(NodeKind.TEST_CLASS, name))

    def visit_defer_statement(self, node: Node) -> IrNode:
        text = self.get_text(node)
        if "recover()" in text and not re.search(PANIC_HANDLING, text):
            return ir.make_skip(Reason.SWALLOWED, ir.make_name("recover"))
        return self.lower_first_child(node)

    def visit_if_statement(self, node: Node) -> IrNode:
        return ir.make_scoped_block(self.lower_field(node, "initializer"), self.lower_if_chain(node))

    def lower_condition(self, branch: Node, is_first: bool) -> IrNode:
        condition = self.lower_field(branch, "condition")
        if is_first or branch.child_by_field_name("initializer") is None:
            return condition
        return ir.make_block(self.lower_field(branch, "initializer"), condition)

    def visit_expression_switch_statement(self, node: Node) -> IrNode:
        initializer, subject = self.lower_fields(node, "initializer", "value")
        children = []
        default_body = EMPTY
        for case in get_children(node):
            if case.type == "default_case":
                default_body = ir.make_block(*self.lower_children(case))
            elif case.type == "expression_case":
                condition, *statements = self.lower_children(case)
                if subject is not EMPTY:
                    operator = Operator.EQUAL
                    if condition.kind is NodeKind.LIST:
                        operator = Operator.IN
                    condition = ir.make_operation(operator, subject, condition)
                children += [condition, ir.make_block(*statements)]
        chain = ir.make_node(NodeKind.IF, *children, default_body)
        return ir.make_scoped_block(initializer, ir.make_loop(NULL, chain))

    def visit_communication_case(self, node: Node) -> IrNode:
        communication, *statements = self.lower_children(node)
        return ir.make_if(communication, ir.make_block(*statements))

    def visit_for_statement(self, node: Node) -> IrNode:
        clause = get_children(node)[0]
        body = self.lower_field(node, "body")
        if clause.type == "block":
            return ir.make_loop(EMPTY, body)
        if clause.type != "range_clause":
            return ir.make_loop(self.lower(clause.child_by_field_name("condition") or clause), body)
        target = ir.make_list(*self.lower_children(clause.child_by_field_name("left")))
        table = ir.make_call(ir.make_name("enumerate"), self.lower_field(clause, "right"))
        return ir.make_scoped_block(ir.make_node(NodeKind.FOR, target, table, body))
