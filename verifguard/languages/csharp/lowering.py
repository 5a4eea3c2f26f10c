"""Convert C# syntax to IR."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import ClassVar

from tree_sitter import Node

from verifguard.syntax.parsing import find_child, get_children, get_field_children, get_text
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import EMPTY, IrNode
from verifguard.test_model.lowering import Lowerer

# The keyword under which a call receives its first type argument.
TYPE_ARGUMENT = "<type>"
SKIP_EXCEPTIONS = ("SkipException", "IgnoreException", "InconclusiveException", "SuccessException")
# The conditional compilation symbols whose value is the same in every test build.
CONSTANT_SYMBOLS = {"true": ir.TRUE, "false": ir.FALSE}


class CSharpLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("collection_expression", "tuple_expression", "tuple_pattern"), (NodeKind.LIST,)),
        "parenthesized_variable_designation": (NodeKind.LIST,),
        "spread_element": (NodeKind.SPREAD,),
        "element_access_expression": (NodeKind.INDEX, "expression", "subscript"),
        "foreach_statement": (NodeKind.FOR, "left", "right", "body"),
        "return_statement": (NodeKind.RETURN,),
        **dict.fromkeys(("using_statement", "lock_statement", "checked_statement"), (NodeKind.SCOPED_BLOCK,)),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "expression_statement", "await_expression", "as_expression", "typeof_expression"),
        *("arrow_expression_clause", "collection_element", "expression_element", "bracketed_argument_list"),
        *("finally_clause", "generic_name", "nullable_type", "constant_pattern"),
    )
    NAME_TYPES = ("identifier", "boolean_literal", "null_literal", "predefined_type", "implicit_parameter", "this")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "null": ir.NULL}
    # The declared type of the variable being initialized, for a `new()` without one.
    target_type: Node | None = None
    # The object before the `?.` being lowered.
    conditional_owner = EMPTY

    visit_integer_literal = visit_real_literal = Lowerer.lower_number
    visit_string_literal = visit_character_literal = visit_interpolated_string_expression = Lowerer.lower_string
    visit_verbatim_string_literal = Lowerer.lower_raw_string
    visit_binary_expression = Lowerer.lower_binary
    visit_assignment_expression = Lowerer.lower_assignment
    visit_if_statement = visit_conditional_expression = Lowerer.lower_if_chain
    visit_cast_expression = visit_qualified_name = visit_declaration_expression = Lowerer.lower_last_child
    visit_local_declaration_statement = visit_implicit_array_creation_expression = Lowerer.lower_last_child
    visit_break_statement = Lowerer.lower_break
    visit_continue_statement = Lowerer.lower_continue

    def visit_raw_string_literal(self, node: Node) -> IrNode:
        string = self.lower_raw_string(node)
        return ir.make_string(dedent(string.text).strip("\n")).with_span(string.span)

    def visit_block(self, node: Node) -> IrNode:
        statements = []
        # Local functions are hoisted.
        children = sorted(iter_conditional_children(node), key=lambda item: item[0].type != "local_function_statement")
        for child, condition in children:
            statement = self.lower(child)
            if condition is not ir.TRUE:
                statement = ir.make_if(condition, statement).with_span(statement.span)
            statements.append(statement)
        return ir.make_scoped_block(*statements)

    def visit_prefix_unary_expression(self, node: Node) -> IrNode:
        if node.children[0].type in ("++", "--"):
            return self.lower_increment(node)
        return self.lower_unary(node)

    def visit_postfix_unary_expression(self, node: Node) -> IrNode:
        if node.children[-1].type == "!":
            return self.lower_first_child(node)
        return self.lower_increment(node)

    def _lower_member(self, owner: IrNode, node: Node) -> IrNode:
        name = self.lower_field(node, "name").text
        if owner is EMPTY or (owner.kind is NodeKind.NAME and owner.text == "this"):
            return ir.make_name(name)
        if name in ("Count", "Length"):
            return matchers.get_size(owner)
        # Moq's `mock.Object` is the mock itself.
        if name == "Object":
            return owner
        return ir.make_attribute(owner, name)

    def visit_member_access_expression(self, node: Node) -> IrNode:
        return self._lower_member(self.lower_field(node, "expression"), node)

    def visit_conditional_access_expression(self, node: Node) -> IrNode:
        self.conditional_owner = self.lower_field(node, "condition")
        return self.lower_last_child(node)

    def visit_member_binding_expression(self, node: Node) -> IrNode:
        return self._lower_member(self.conditional_owner, node)

    def visit_element_binding_expression(self, node: Node) -> IrNode:
        return IrNode(NodeKind.INDEX, "", (self.conditional_owner, self.lower_first_child(node)))

    def _lower_type_argument(self, name: Node | None) -> list[IrNode]:
        while name is not None and name.type in ("member_access_expression", "qualified_name"):
            name = name.child_by_field_name("name")
        if name is None or name.type != "generic_name":
            return []
        return [IrNode(NodeKind.KEYWORD, TYPE_ARGUMENT, (self.lower_first_child(name.children[-1]),))]

    def visit_invocation_expression(self, node: Node) -> IrNode:
        function = node.child_by_field_name("function")
        callee = self.lower(function)
        arguments = self.lower_children(node.child_by_field_name("arguments"))
        if callee.text == "nameof" and arguments:
            return ir.make_string(arguments[0].short_name)
        if callee.kind is NodeKind.ATTRIBUTE and callee.text == "size" and not arguments:
            return callee
        if callee.kind is NodeKind.ATTRIBUTE and callee.text in ("ConfigureAwait", "GetAwaiter"):
            return callee.children[0]
        return ir.make_call(callee, *arguments, *self._lower_type_argument(function))

    def visit_argument(self, node: Node) -> IrNode:
        value = self.lower_last_child(node)
        name = self.get_field_text(node, "name")
        if name:
            return IrNode(NodeKind.KEYWORD, name, (value,))
        return value

    visit_attribute_argument = visit_argument

    def visit_attribute(self, node: Node) -> IrNode:
        name = self.lower_field(node, "name").text.removesuffix("Attribute")
        return ir.make_call(ir.make_name(name), *self.lower_children(find_child(node, "attribute_argument_list")))

    def visit_object_creation_expression(self, node: Node) -> IrNode:
        type_node = node.child_by_field_name("type") or self.target_type
        self.target_type = None
        arguments = self.lower_children(find_child(node, "argument_list"))
        initializer = find_child(node, "initializer_expression")
        if initializer is not None:
            contents = self.lower(initializer)
            if contents.kind is NodeKind.LIST and not arguments:
                return contents
            arguments.append(contents)
        callee = ir.replace_empty(self.lower(type_node), ir.make_name("new"))
        return ir.make_call(callee, *arguments, *self._lower_type_argument(type_node))

    visit_implicit_object_creation_expression = visit_object_creation_expression

    def visit_array_creation_expression(self, node: Node) -> IrNode:
        initializer = find_child(node, "initializer_expression")
        if initializer is None:
            return self.lower_opaque(node)
        return self.lower(initializer)

    def visit_initializer_expression(self, node: Node) -> IrNode:
        items = []
        for child in get_children(node):
            if child.type == "assignment_expression":
                key = self.lower_field(child, "left")
                items.append(ir.make_pair(key.text, self.lower_field(child, "right")))
            else:
                items.append(self.lower(child))
        if items and items[0].kind is NodeKind.PAIR:
            return ir.make_node(NodeKind.MAP, *items)
        return ir.make_list(*items)

    def visit_is_pattern_expression(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "expression")
        pattern = get_children(node)[-1]
        holds = pattern.type != "negated_pattern"
        if not holds:
            pattern = get_children(pattern)[0]
        expected = self.lower(pattern.child_by_field_name("type") or pattern)
        operator = Operator.INSTANCE_OF
        if expected.is_constant:
            operator = Operator.EQUAL
        condition = ir.make_operation(operator, subject, expected)
        if holds:
            return condition
        return ir.negate(condition)

    def visit_is_expression(self, node: Node) -> IrNode:
        return ir.make_operation(Operator.INSTANCE_OF, *self.lower_fields(node, "left", "right"))

    def lower_function(self, node: Node) -> IrNode:
        parameter_list = node.child_by_field_name("parameters")
        parameters = []
        if parameter_list is not None and parameter_list.type == "implicit_parameter":
            parameters.append(ir.make_parameter(self.lower(parameter_list)))
        for child in get_children(parameter_list):
            if child.type == "parameter":
                default = EMPTY
                if find_child(child, "="):
                    default = self.lower_last_child(child)
                parameters.append(ir.make_parameter(self.lower_field(child, "name"), default))
        # The grammar gives a `params` array no node of its own.
        for name in parameter_list.children_by_field_name("name") if parameter_list else ():
            parameters.append(ir.make_node(NodeKind.REST_PARAMETER, self.lower(name), EMPTY))
        body = self.lower(node.child_by_field_name("body") or find_child(node, "block"))
        if body.children and all(statement.kind is NodeKind.YIELD for statement in body.children):
            body = ir.make_list(*(row for statement in body.children for row in statement.children))
        return ir.make_function(ir.make_block(body), *parameters)

    visit_lambda_expression = visit_anonymous_method_expression = lower_function

    def visit_local_function_statement(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.lower_function(node))

    def lower_initial_value(self, type_node: Node | None, value: Node | None) -> IrNode:
        if value is None:
            return ir.make_node(NodeKind.UNINITIALIZED, self.lower(type_node))
        self.target_type = type_node
        result = self.lower(value)
        self.target_type = None
        return result

    def visit_variable_declaration(self, node: Node) -> IrNode:
        declarations = []
        for declarator, value in iter_declarators(node):
            initial_value = self.lower_initial_value(node.child_by_field_name("type"), value)
            declarations.append(ir.make_node(NodeKind.DECLARE, self.lower_first_child(declarator), initial_value))
        if len(declarations) == 1:
            return declarations[0]
        return ir.make_block(*declarations)

    def visit_yield_statement(self, node: Node) -> IrNode:
        if find_child(node, "break"):
            return ir.make_node(NodeKind.RETURN)
        return ir.make_node(NodeKind.YIELD, *self.lower_children(node))

    def visit_throw_statement(self, node: Node) -> IrNode:
        if self.lower_first_child(node).short_name in SKIP_EXCEPTIONS:
            return ir.make_skip(Reason.SKIPPED)
        return ir.FAIL

    visit_throw_expression = visit_throw_statement

    def visit_for_statement(self, node: Node) -> IrNode:
        return ir.make_loop(*self.lower_fields(node, "condition", "body"))

    visit_while_statement = visit_do_statement = visit_for_statement

    def visit_switch_statement(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "value")
        cases = []
        for section in get_field_children(node, "body"):
            body = ir.make_block(*self.lower_children(section))
            cases.append(ir.make_if(matchers.make_equality(subject, self.lower_first_child(section)), body))
        return ir.make_loop(ir.NULL, ir.make_block(*cases))

    def visit_try_statement(self, node: Node) -> IrNode:
        handlers = []
        for clause in get_children(node):
            if clause.type == "catch_clause":
                header = self.lower_fields(find_child(clause, "catch_declaration") or clause, "type", "name")
                catch_filter = find_child(clause, "catch_filter_clause")
                if catch_filter is not None:
                    header[0] = IrNode(NodeKind.NAME, self.get_text(catch_filter))
                handlers.append(ir.make_node(NodeKind.CATCH, *header, self.lower_field(clause, "body")))
        finally_body = self.lower(find_child(node, "finally_clause"))
        return ir.make_node(NodeKind.TRY, self.lower_field(node, "body"), finally_body, *handlers)


def iter_declarators(declaration: Node) -> Iterator[tuple[Node, Node | None]]:
    """Yield each declarator of a variable declaration with its initial value."""
    for declarator in get_children(declaration):
        if declarator.type == "variable_declarator":
            value = None
            if find_child(declarator, "="):
                value = get_children(declarator)[-1]
            yield declarator, value


def iter_conditional_children(parent: Node) -> Iterator[tuple[Node, IrNode]]:
    """Yield each child of `parent` with the condition of the `#if` directives around it."""
    conditions: list[IrNode] = []
    for child in parent.named_children:
        if child.type == "preproc_if":
            conditions.append(_parse_condition(child))
        elif child.type == "preproc_elif" and conditions:
            conditions[-1] = _parse_condition(child)
        elif child.type == "preproc_else" and conditions:
            conditions[-1] = ir.negate(conditions[-1])
        elif child.type == "preproc_endif" and conditions:
            conditions.pop()
        elif not child.is_extra and not child.type.startswith("preproc_"):
            yield child, ir.make_junction(True, conditions or [ir.TRUE])


def _parse_condition(directive: Node) -> IrNode:
    text = get_text(directive.child_by_field_name("condition"))
    if text in CONSTANT_SYMBOLS:
        return CONSTANT_SYMBOLS[text]
    # The target framework is a platform, for which a test may be excluded.
    if re.fullmatch(r"[\W]*(?:(?:NET|WINDOWS|MONO|DEBUG)\w*\W*)+", text):
        return IrNode(NodeKind.BUILD_TAG, "on by default")
    return IrNode(NodeKind.OPAQUE, text)
