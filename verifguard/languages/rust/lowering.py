"""Convert Rust syntax to IR."""

import re
from typing import ClassVar

from tree_sitter import Node

from verifguard.languages.rust.attributes import translate_attributes
from verifguard.syntax.parsing import find_child, get_children, get_field_children
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator, Role
from verifguard.test_model.ir import NULL, IrNode
from verifguard.test_model.lowering import Lowerer

# Calls whose result compares equal to their receiver or to their argument.
IDENTITY_METHODS = {
    "unwrap",
    "expect",
    "clone",
    "to_string",
    "to_owned",
    "into",
    "as_str",
    "as_ref",
    "as_slice",
    "to_vec",
}
IDENTITY_FUNCTIONS = ("Ok", "Some", "String.from", "AssertUnwindSafe")
VARIANT_PREDICATES = {"is_ok": "Ok", "is_err": "Err", "is_some": "Some", "is_none": "None"}
TOKEN = r'"(?:[^"\\]|\\.)*"|-?\d[\w.]*|\w+'
# The `$` of a macro's metavariable, and the description that ends a `test_case` row.
NON_EXPRESSION_TOKENS = r'(?<![^\s(&*,\[])\$(?=\w)|;\s*"[^"]*"\s*$'


class RustLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("array_expression", "tuple_expression", "tuple_pattern", "slice_pattern"), (NodeKind.LIST,)),
        **dict.fromkeys(("const_item", "static_item"), (NodeKind.DECLARE, "name", "value")),
        "source_file": (NodeKind.BLOCK,),
        "index_expression": (NodeKind.INDEX,),
        "return_expression": (NodeKind.RETURN,),
        "for_expression": (NodeKind.FOR, "pattern", "value", "body"),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "expression_statement", "try_expression", "await_expression"),
        *("type_cast_expression", "generic_function", "unsafe_block", "async_block", "reference_pattern"),
        *("generic_type", "generic_type_with_turbofish", "parameter"),
    )
    NAME_TYPES = ("identifier", "boolean_literal", "type_identifier", "field_identifier", "self")
    CONSTANTS: ClassVar = {"true": ir.TRUE, "false": ir.FALSE, "None": NULL}

    visit_string_literal = Lowerer.lower_string
    visit_raw_string_literal = Lowerer.lower_raw_string
    visit_integer_literal = visit_float_literal = Lowerer.lower_number
    visit_binary_expression = Lowerer.lower_binary
    visit_unary_expression = Lowerer.lower_unary
    visit_assignment_expression = visit_compound_assignment_expr = Lowerer.lower_assignment
    visit_reference_expression = visit_mut_pattern = Lowerer.lower_last_child
    visit_if_expression = Lowerer.lower_if_chain
    visit_break_expression = Lowerer.lower_break
    visit_continue_expression = Lowerer.lower_continue

    def lower_tokens(self, node: Node) -> IrNode:
        """Lower code that is not an expression to its names and literals."""
        tokens = []
        for token in re.findall(TOKEN, re.sub(r"(?m)^\s*//.*", "", self.get_text(node))):
            is_literal = token[0] in '"-' or token[0].isdigit()
            if is_literal:
                tokens.append(ir.make_string(token))
            else:
                tokens.append(ir.make_name(token))
        return ir.make_node(NodeKind.OPAQUE, *tokens)

    def lower_macro_arguments(self, token_tree: Node) -> IrNode:
        """Lower the arguments of a macro or an attribute to a list, as expressions if they parse."""
        span = self.get_span(token_tree)
        code = re.sub(NON_EXPRESSION_TOKENS, "", self.get_text(token_tree)[1:-1])
        lowerer, root = self.parse_embedded(f"[{code}\n];", span)
        if root.has_error:
            return IrNode(NodeKind.LIST, "", (self.lower_tokens(token_tree),), span)
        return IrNode(NodeKind.LIST, "", lowerer.lower(root.children[0]).children, span)

    def visit_macro_invocation(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "macro").rpartition(":")[2]
        token_tree = get_children(node)[-1]
        comma = find_child(token_tree, ",")
        if name in ("matches", "assert_matches") and comma is not None:
            code = self.source[token_tree.start_byte + 1 : comma.start_byte].decode(errors="replace")
            pattern = self.source[comma.end_byte : token_tree.end_byte - 1].decode(errors="replace")
            lowerer, root = self.parse_embedded(f"{code};", self.get_span(node))
            condition = _match_pattern(lowerer.lower_first_child(root), pattern)
            if name == "matches":
                return condition
            return ir.make_assert(condition)
        arguments = self.lower_macro_arguments(token_tree)
        if name == "vec":
            return arguments
        return ir.make_call(ir.make_name(f"{name}!"), *arguments.children)

    def visit_block(self, node: Node) -> IrNode:
        statements = []
        skips: list[IrNode] = []
        for child in get_children(node):
            if child.type == "attribute_item":
                skips += translate_attributes([self.get_text(child)])
                continue
            statement = self.lower(child)
            if skips:
                statement = ir.make_if(ir.negate(skips[0].children[0]), statement)
            statements.append(statement)
            skips = []
        return ir.make_scoped_block(*statements)

    def visit_let_declaration(self, node: Node) -> IrNode:
        target, value = self.lower_fields(node, "pattern", "value")
        return ir.make_node(NodeKind.DECLARE, target, ir.replace_empty(value, ir.UNINITIALIZED))

    def visit_struct_item(self, node: Node) -> IrNode:
        name = self.get_field_text(node, "name")
        return ir.make_declaration(name, IrNode(NodeKind.TEST_CLASS, name))

    visit_enum_item = visit_struct_item

    def visit_function_item(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.visit_closure_expression(node))

    def visit_closure_expression(self, node: Node) -> IrNode:
        parameters = []
        for child in get_field_children(node, "parameters"):
            if child.type != "attribute_item":
                parameters.append(ir.make_parameter(self.lower(child.child_by_field_name("pattern") or child)))
        return ir.make_function(ir.make_block(self.lower_field(node, "body")), *parameters)

    def visit_field_expression(self, node: Node) -> IrNode:
        owner = self.lower_field(node, "value")
        name = self.get_field_text(node, "field")
        if name.isdigit():
            return ir.make_node(NodeKind.INDEX, owner, IrNode(NodeKind.NUMBER, name))
        return ir.make_attribute(owner, name)

    def visit_scoped_identifier(self, node: Node) -> IrNode:
        owner = self.lower_field(node, "path")
        name = self.get_field_text(node, "name")
        is_defined = owner.kind is NodeKind.NAME and owner.text in self.module.top.definitions
        if is_defined or owner.text[:1].isupper():
            return ir.make_attribute(owner, name)
        return ir.make_imported_name(name, (self.get_field_text(node, "path"), name))

    visit_scoped_type_identifier = visit_scoped_identifier

    def visit_struct_expression(self, node: Node) -> IrNode:
        pairs = []
        for initializer in get_field_children(node, "body"):
            name = self.get_field_text(initializer, "field") or self.get_text(initializer)
            pairs.append(ir.make_pair(name, self.lower_last_child(initializer)))
        return IrNode(NodeKind.MAP, self.get_field_text(node, "name"), tuple(pairs))

    def visit_call_expression(self, node: Node) -> IrNode:
        callee = self.lower_field(node, "function")
        arguments = self.lower_children(node.child_by_field_name("arguments"))
        if callee.kind is NodeKind.ATTRIBUTE:
            receiver = callee.children[0]
            if callee.text in IDENTITY_METHODS:
                return receiver
            if callee.text in VARIANT_PREDICATES:
                return _match_pattern(receiver, VARIANT_PREDICATES[callee.text])
            if callee.text == "is_empty":
                return matchers.make_equality(ir.make_call(ir.make_attribute(receiver, "len")), matchers.ZERO)
        if len(arguments) == 1 and callee.qualified_name in IDENTITY_FUNCTIONS:
            return arguments[0]
        if callee.short_name == "catch_unwind" and arguments:
            attempt = ir.make_with(ir.make_suppress(), ir.make_block(ir.make_call(arguments[0])))
            return ir.make_node(NodeKind.EXCEPTION, attempt)
        return ir.make_call(callee, *arguments)

    def visit_range_expression(self, node: Node) -> IrNode:
        bounds = self.lower_children(node)
        if self.get_text(node).startswith(".."):
            bounds.insert(0, NULL)
        return ir.make_node(NodeKind.SLICE, *bounds)

    def visit_let_condition(self, node: Node) -> IrNode:
        return _match_pattern(self.lower_field(node, "value"), self.get_field_text(node, "pattern"))

    def visit_match_expression(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "value")
        children = []
        for arm in get_field_children(node, "body"):
            condition = _match_pattern(subject, self.get_field_text(arm, "pattern"))
            children += [condition, ir.make_block(self.lower_field(arm, "value"))]
        if not children:
            return subject
        # A match is exhaustive, so its last arm needs no condition.
        del children[-2]
        return ir.make_node(NodeKind.IF, *children)

    def visit_while_expression(self, node: Node) -> IrNode:
        return ir.make_loop(*self.lower_fields(node, "condition", "body"))

    visit_loop_expression = visit_while_expression


def _match_pattern(subject: IrNode, pattern: str) -> IrNode:
    """Represent `pattern` by the variants and literals that `subject` must contain. A wildcard adds none."""
    words = re.findall(r'"[^"]*"|\b[A-Z\d]\w*', pattern)
    if words == ["None"]:
        return matchers.make_equality(subject, NULL)
    if pattern in ("Some", "Some(_)"):
        return ir.negate(matchers.make_equality(subject, NULL))
    expected = ir.make_list(*map(ir.make_string, words))
    expected.role = Role.PATTERN
    condition = ir.make_operation(Operator.CONTAINS, subject, expected)
    binding = re.fullmatch(r"(?:Ok|Some)\(([a-z]\w*)\)", pattern)
    if binding is None:
        return condition
    return ir.make_block(ir.make_declaration(binding[1], subject), condition)
