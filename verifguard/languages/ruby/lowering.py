"""Convert Ruby syntax to IR. A block becomes the last argument of its call."""

import re
from functools import cached_property
from textwrap import dedent
from typing import ClassVar

from tree_sitter import Node

from verifguard.syntax.parsing import find_child, get_children, get_field_children, walk
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Role
from verifguard.test_model.ir import EMPTY, IrNode
from verifguard.test_model.lowering import Lowerer, join_strings

PARAMETER_KINDS = {"splat_parameter": NodeKind.REST_PARAMETER, "hash_splat_parameter": NodeKind.KEYWORD_REST_PARAMETER}
# As a statement, one of these names is a call and not a variable.
BARE_CALLS = ("skip", "pending", "omit", "flunk", "pass", "fail", "raise", "exit", "exit!")
IDENTITY_METHODS = ("freeze", "dup", "to_h", "to_hash")
LOOP_METHODS = ("each", "each_pair", "each_with_index", "times", "upto")
MATCHER_METHODS = ("to", "not_to", "to_not", "should", "should_not")
# The matchers whose block computes the observed value.
OBSERVING_MATCHERS = ("change", "not_change")
BLOCK_PARAMETER = ir.make_name("<block>")
STANDARD_ERROR = ir.make_name("StandardError")


class RubyLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("array", "string_array", "symbol_array", "exceptions"), (NodeKind.LIST,)),
        **dict.fromkeys(("left_assignment_list", "right_assignment_list", "destructured_parameter"), (NodeKind.LIST,)),
        "hash": (NodeKind.MAP,),
        "range": (NodeKind.SLICE, "begin", "end"),
        "for": (NodeKind.FOR, "pattern", "value", "body"),
    }
    TRANSPARENT_TYPES = ("pattern", "in", "exception_variable", "block_argument")
    NAME_TYPES = ("identifier", "constant", "global_variable", "class_variable", "true", "false", "nil", "self")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "nil": ir.NULL, "anything": ir.WILDCARD}

    visit_integer = visit_float = Lowerer.lower_number
    visit_string = visit_bare_string = visit_bare_symbol = visit_delimited_symbol = Lowerer.lower_string
    visit_binary = Lowerer.lower_binary
    visit_unary = Lowerer.lower_unary
    visit_operator_assignment = Lowerer.lower_assignment
    visit_conditional = Lowerer.lower_if_chain
    visit_break = Lowerer.lower_break
    visit_next = Lowerer.lower_continue

    def visit_simple_symbol(self, node: Node) -> IrNode:
        return ir.make_string(self.get_text(node).removeprefix(":"))

    visit_hash_key_symbol = visit_simple_symbol

    def visit_chained_string(self, node: Node) -> IrNode:
        return join_strings(self.lower_children(node))

    def visit_splat_argument(self, node: Node) -> IrNode:
        # An anonymous splat has no operand.
        return ir.make_node(NodeKind.SPREAD, self.lower_first_child(node))

    visit_hash_splat_argument = visit_splat_argument

    def visit_regex(self, node: Node) -> IrNode:
        pattern = self.lower_raw_string(node)
        if pattern.kind is NodeKind.STRING:
            return ir.make_regex(pattern.text)
        return pattern

    @cached_property
    def _heredoc_bodies(self) -> dict[int, Node]:
        """By the offset of its opening delimiter, the body of each heredoc, which the grammar puts elsewhere."""
        nodes = list(walk(self.module.root))
        offsets = [node.start_byte for node in nodes if node.type == "heredoc_beginning"]
        return dict(zip(offsets, (node for node in nodes if node.type == "heredoc_body"), strict=False))

    def visit_heredoc_beginning(self, node: Node) -> IrNode:
        body = self._heredoc_bodies.get(node.start_byte)
        if body is None:
            return self.lower_opaque(node)
        string = self.lower_string(body)
        if string.kind is NodeKind.STRING:
            return ir.make_string(dedent(string.text).removeprefix("\n"))
        return string

    def visit_instance_variable(self, node: Node) -> IrNode:
        return ir.make_name(f"self.{self.get_text(node)[1:]}")

    def visit_scope_resolution(self, node: Node) -> IrNode:
        if node.child_by_field_name("scope") is None:
            return self.lower_field(node, "name")
        return ir.make_attribute(self.lower_field(node, "scope"), self.get_field_text(node, "name"))

    def visit_element_reference(self, node: Node) -> IrNode:
        owner, *keys = self.lower_children(node)
        return ir.make_node(NodeKind.INDEX, owner, ir.make_tuple(keys))

    def visit_pair(self, node: Node) -> IrNode:
        key, value = self.lower_fields(node, "key", "value")
        return ir.make_node(NodeKind.PAIR, key, ir.replace_empty(value, ir.make_name(key.text)))

    def visit_assignment(self, node: Node) -> IrNode:
        assignment = self.lower_assignment(node)
        target, value = assignment.children
        if assignment.kind is NodeKind.ASSIGN and target.kind is NodeKind.CALL:
            return ir.make_node(NodeKind.ASSIGN, target.children[0], value)
        if assignment.kind is NodeKind.ASSIGN and value.kind is NodeKind.FUNCTION:
            return ir.make_node(NodeKind.DECLARE, target, value)
        return assignment

    def lower_statement(self, node: Node | None) -> IrNode:
        statement = self.lower(node)
        if node is not None and statement.kind is NodeKind.NAME and statement.text in BARE_CALLS:
            return ir.make_call(statement).with_span(self.get_span(node))
        return statement

    def visit_body_statement(self, node: Node) -> IrNode:
        statements = []
        handlers = []
        finally_body = EMPTY
        for child in get_children(node):
            if child.type == "rescue":
                exceptions = ir.make_tuple(
                    self.lower_children(child.child_by_field_name("exceptions")) or [STANDARD_ERROR]
                )
                handlers.append(ir.make_node(NodeKind.CATCH, exceptions, *self.lower_fields(child, "variable", "body")))
            elif child.type == "ensure":
                finally_body = self.visit_body_statement(child)
            elif child.type not in ("empty_statement", "heredoc_body"):
                statements.append(self.lower_statement(child))
        if handlers or finally_body is not EMPTY:
            statement = ir.make_node(NodeKind.TRY, ir.make_block(*statements), finally_body, *handlers)
            return ir.make_block(statement.with_span(self.get_span(node)))
        return ir.make_block(*statements)

    visit_begin = visit_block_body = visit_then = visit_else = visit_do = visit_body_statement

    def visit_parenthesized_statements(self, node: Node) -> IrNode:
        if len(get_children(node)) == 1:
            return self.lower_first_child(node)
        return self.visit_body_statement(node)

    def visit_rescue_modifier(self, node: Node) -> IrNode:
        body, handler = self.lower_fields(node, "body", "handler")
        handlers = ir.make_node(NodeKind.CATCH, STANDARD_ERROR, EMPTY, ir.make_block(handler))
        return ir.make_node(NodeKind.TRY, ir.make_block(body), EMPTY, handlers)

    def visit_if(self, node: Node) -> IrNode:
        children: list[IrNode] = []
        branch: Node | None = node
        while branch is not None and branch.type != "else":
            body = branch.child_by_field_name("consequence") or branch.child_by_field_name("body")
            children += [self.lower_condition(branch, not children), self.lower_statement(body)]
            branch = branch.child_by_field_name("alternative")
        return ir.make_node(NodeKind.IF, *children, self.lower(branch))

    visit_unless = visit_if_modifier = visit_unless_modifier = visit_if

    def lower_condition(self, branch: Node, is_first: bool) -> IrNode:
        condition = self.lower_field(branch, "condition")
        if branch.type.startswith("unless"):
            return ir.negate(condition)
        return condition

    def visit_case(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "value")
        children = []
        for clause in get_children(node):
            if clause.type == "when":
                patterns = ir.make_list(*map(self.lower, clause.children_by_field_name("pattern")))
                children += [ir.make_operation(Operator.SATISFIES, subject, patterns), self.lower_field(clause, "body")]
        return ir.make_node(NodeKind.IF, *children, self.lower(find_child(node, "else")))

    def visit_while(self, node: Node) -> IrNode:
        return ir.make_loop(*self.lower_fields(node, "condition", "body"))

    visit_until = visit_while_modifier = visit_until_modifier = visit_while

    def visit_return(self, node: Node) -> IrNode:
        return ir.make_node(NodeKind.RETURN, *self.lower_children(find_child(node, "argument_list")))

    def visit_yield(self, node: Node) -> IrNode:
        return ir.make_call(BLOCK_PARAMETER, *self.lower_children(find_child(node, "argument_list")))

    def lower_parameters(self, node: Node) -> list[IrNode]:
        parameters = []
        for child in get_field_children(node, "parameters"):
            target = self.lower(child.child_by_field_name("name") or child)
            kind = PARAMETER_KINDS.get(child.type, NodeKind.PARAMETER)
            parameters.append(ir.make_node(kind, target, self.lower_field(child, "value")))
        return parameters

    def lower_block(self, node: Node) -> IrNode:
        return ir.make_function(ir.make_block(self.lower_field(node, "body")), *self.lower_parameters(node))

    visit_block = visit_do_block = lower_block

    def visit_lambda(self, node: Node) -> IrNode:
        return ir.make_function(self.lower_field(node, "body").children[-1], *self.lower_parameters(node))

    def lower_method(self, node: Node) -> IrNode:
        parameters = self.lower_parameters(node)
        if re.search(r"\byield\b", self.get_text(node)):
            parameters.append(ir.make_parameter(BLOCK_PARAMETER))
        method = ir.make_function(ir.make_block(self.lower_field(node, "body")), *parameters)
        method.role = Role.GETTER
        return method

    def visit_method(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.lower_method(node))

    def visit_singleton_method(self, node: Node) -> IrNode:
        return matchers.make_stub(self.lower_field(node, "object"), self.get_field_text(node, "name"))

    def lower_arguments(self, call: Node) -> list[IrNode]:
        """A pair with a symbol for its key becomes a keyword argument."""
        arguments = []
        for argument in self.lower_children(call.child_by_field_name("arguments")):
            if argument.kind is NodeKind.PAIR and argument.children[0].kind is NodeKind.STRING:
                argument = IrNode(NodeKind.KEYWORD, argument.children[0].text, argument.children[1:])
            arguments.append(argument)
        return arguments

    def visit_call(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "method") or "call"
        block = node.child_by_field_name("block")
        if block is not None and name in LOOP_METHODS and node.child_by_field_name("receiver"):
            return self.lower_loop(node, NodeKind.FOR, self.lower_field(block, "body"))
        receiver = self.lower_field(node, "receiver")
        callee = ir.make_attribute(receiver, name)
        if receiver is EMPTY or (receiver.kind is NodeKind.NAME and receiver.text == "self"):
            callee = ir.make_name(name)
        elif name in ("new", "call"):
            callee = receiver
        argument_nodes = get_field_children(node, "arguments")
        if name in MATCHER_METHODS and argument_nodes:
            return ir.make_call(callee, self._lower_matcher(argument_nodes[0], block))
        arguments = self.lower_arguments(node)
        if block is None:
            if name in IDENTITY_METHODS:
                return receiver
            return ir.make_call(callee, *arguments)
        if name in ("lambda", "proc"):
            return self.lower(block)
        if name == "stub" and arguments:
            # minitest replaces the method for the duration of the block.
            stub = matchers.make_stub(receiver, arguments[0].text).with_span(self.get_span(node))
            return ir.make_block(stub, ir.make_call(self.lower(block)))
        return ir.make_call(callee, *arguments, self.lower(block))

    def lower_loop(self, call: Node, kind: NodeKind, body: IrNode) -> IrNode:
        """Lower a call such as `rows.each do |a, b|`, with `body` in place of the body of its block."""
        name = self.get_field_text(call, "method")
        targets = [
            parameter.children[0] for parameter in self.lower_parameters(call.child_by_field_name("block") or call)
        ]
        table = ir.make_call(ir.make_name("items"), self.lower_field(call, "receiver"))
        if name == "each_with_index":
            table = ir.make_call(ir.make_name("enumerate"), table)
            targets.reverse()
        elif name == "times":
            table = ir.make_call(ir.make_name("range"), table.children[1])
        return ir.make_node(kind, ir.make_tuple(targets), table, body)

    def _lower_matcher(self, node: Node, outer_block: Node | None = None) -> IrNode:
        """Lower an RSpec matcher without treating it as a call. A `do` block after it binds to `to` in the syntax."""
        if node.type == "identifier":
            return matchers.make_matcher(self.get_text(node), [])
        if node.type == "binary" and self.get_field_text(node, "left") == "be":
            return matchers.make_matcher(self.get_field_text(node, "operator"), [self.lower_field(node, "right")])
        if node.type != "call":
            return self.lower(node)
        name = self.get_field_text(node, "method")
        receiver = node.child_by_field_name("receiver")
        previous = EMPTY
        if receiver:
            previous = self._lower_matcher(receiver)
        if name in ("and", "or"):
            return matchers.make_matcher(
                name, list(map(self._lower_matcher, get_field_children(node, "arguments"))), previous
            )
        arguments = self.lower_arguments(node)
        block = node.child_by_field_name("block") or outer_block
        if block is not None and name in OBSERVING_MATCHERS:
            arguments.append(ir.make_call(self.lower(block)))
        elif block is not None:
            arguments.append(ir.make_node(NodeKind.CALLBACK, ir.make_call(self.lower(block), ir.EXCEPTION)))
        return matchers.make_matcher(name, arguments, previous)
