"""Convert Python syntax to IR."""

from itertools import pairwise
from typing import ClassVar

from tree_sitter import Node

from verifguard.languages.imports import Import
from verifguard.languages.python.imports import parse_import_statement
from verifguard.syntax.parsing import get_children, get_field_children
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason, Role
from verifguard.test_model.ir import EMPTY, NULL, IrNode
from verifguard.test_model.lowering import Lowerer, apply_operator, join_strings
from verifguard.test_model.module import Origin

SELF_NAMES = ("self", "cls")
PARAMETER_KINDS = {0: NodeKind.PARAMETER, 1: NodeKind.REST_PARAMETER, 2: NodeKind.KEYWORD_REST_PARAMETER}
MARKS_VARIABLE = "pytestmark"


class PythonLowerer(Lowerer):
    SIMPLE_TYPES: ClassVar = {
        **dict.fromkeys(("list", "tuple", "expression_list"), (NodeKind.LIST,)),
        **dict.fromkeys(("pattern_list", "tuple_pattern", "list_pattern"), (NodeKind.LIST,)),
        **dict.fromkeys(("list_splat", "dictionary_splat"), (NodeKind.SPREAD,)),
        "module": (NodeKind.BLOCK,),
        "dictionary": (NodeKind.MAP,),
        "pair": (NodeKind.PAIR, "key", "value"),
        "subscript": (NodeKind.INDEX, "value", "subscript"),
        "not_operator": (NodeKind.NOT, "argument"),
        "for_statement": (NodeKind.FOR, "left", "right", "body"),
        "return_statement": (NodeKind.RETURN,),
        "yield": (NodeKind.YIELD,),
    }
    TRANSPARENT_TYPES = (
        *("parenthesized_expression", "await", "expression_statement", "as_pattern_target", "decorator"),
        *("if_clause", "case_pattern"),
    )
    NAME_TYPES = ("identifier", "true", "false", "none")
    CONSTANTS: ClassVar = {"True": ir.TRUE, "False": ir.FALSE, "None": NULL}

    visit_integer = visit_float = Lowerer.lower_number
    visit_binary_operator = visit_boolean_operator = Lowerer.lower_binary
    visit_unary_operator = Lowerer.lower_unary
    visit_break_statement = Lowerer.lower_break
    visit_continue_statement = Lowerer.lower_continue

    def visit_block(self, node: Node) -> IrNode:
        return IrNode(NodeKind.BLOCK, "", tuple(self.lower_children(node)))

    def visit_string(self, node: Node) -> IrNode:
        return self.lower_string(node, is_raw="r" in self.get_text(node.child(0)).lower())

    def visit_concatenated_string(self, node: Node) -> IrNode:
        return join_strings(self.lower_children(node))

    def visit_set(self, node: Node) -> IrNode:
        return ir.make_list(*sorted(self.lower_children(node), key=lambda item: (item.kind, item.text)))

    def visit_slice(self, node: Node) -> IrNode:
        bounds = [NULL]
        for child in node.children:
            if child.type == ":":
                bounds.append(NULL)
            else:
                bounds[-1] = self.lower(child)
        return ir.make_node(NodeKind.SLICE, *bounds)

    def visit_attribute(self, node: Node) -> IrNode:
        owner = self.lower_field(node, "object")
        name = self.get_field_text(node, "attribute")
        if name == "ANY":
            return ir.WILDCARD
        if name in ("called", "call_count"):
            name = "calls"
        if _is_self(owner):
            return ir.make_name(f"self.{name}")
        return IrNode(NodeKind.ATTRIBUTE, name, (owner,))

    def visit_call(self, node: Node) -> IrNode:
        callee = self.lower_field(node, "function")
        arguments = node.child_by_field_name("arguments")
        if arguments is not None and arguments.type == "argument_list":
            return IrNode(NodeKind.CALL, "", (callee, *self.lower_children(arguments)))
        return ir.make_call(callee, self.lower(arguments))

    def visit_keyword_argument(self, node: Node) -> IrNode:
        return IrNode(NodeKind.KEYWORD, self.get_field_text(node, "name"), (self.lower_field(node, "value"),))

    def visit_comparison_operator(self, node: Node) -> IrNode:
        operands = self.lower_children(node)
        if node.child_count == 3:
            return apply_operator(node.children[1].type, *operands)
        comparisons = []
        for operator, pair in zip(node.children_by_field_name("operators"), pairwise(operands), strict=False):
            comparisons.append(apply_operator(operator.type, *pair))
        if len(comparisons) > 1:
            return ir.make_operation(Operator.AND, *comparisons)
        return comparisons[0]

    def visit_conditional_expression(self, node: Node) -> IrNode:
        children = []
        while node.type == "conditional_expression":
            body, condition, node = get_children(node)
            children += [self.lower(condition), self.lower(body)]
        return ir.make_node(NodeKind.IF, *children, self.lower(node))

    def visit_list_comprehension(self, node: Node) -> IrNode:
        """Lower a comprehension to `filter` and `map` calls."""
        body, loop, *clauses = get_children(node)
        target, table = self.lower_fields(loop, "left", "right")
        parameter = ir.make_parameter(target)
        results = [self.lower(body)]
        is_filtered = False
        for clause in clauses:
            if clause.type == "if_clause":
                is_filtered = True
                table = ir.make_call(
                    ir.make_attribute(table, "filter"), ir.make_function(self.lower(clause), parameter)
                )
            else:
                results.append(self.lower(clause))
        if is_filtered and results[0].key == target.key:
            return table
        return ir.make_call(ir.make_attribute(table, "map"), ir.make_function(ir.make_tuple(results), parameter))

    visit_generator_expression = visit_set_comprehension = visit_dictionary_comprehension = visit_list_comprehension

    def lower_function(self, node: Node, takes_fixtures: bool = False) -> IrNode:
        parameters = []
        for child in get_field_children(node, "parameters"):
            declaration = self.get_text(child).partition("=")[0].partition(":")[0].strip()
            name = declaration.lstrip("*")
            if name in SELF_NAMES or not name.isidentifier():
                continue
            default = self.lower_field(child, "value")
            if takes_fixtures and default is EMPTY:
                default = IrNode(NodeKind.FIXTURE, name)
            kind = PARAMETER_KINDS[min(declaration.count("*"), 2)]
            parameters.append(ir.make_node(kind, ir.make_name(name), default))
        return ir.make_function(self.lower_field(node, "body"), *parameters)

    def lower_fixture(self, node: Node, decorator: Node) -> IrNode:
        fixture = self.lower_function(node, takes_fixtures=True)
        rows = self.lower(decorator).get_argument("params")
        if rows is not None:
            # Each of the fixture's `params` is a case of every test that uses it.
            row = ir.make_name("<row>")
            parameters, body = fixture.children
            cases = ir.make_node(
                NodeKind.FOR, row, rows, ir.make_assert(ir.make_operation(Operator.SATISFIES, row, NULL))
            )
            fixture = ir.make_function(ir.make_block(cases, body), *parameters.children)
        fixture.role = Role.FIXTURE
        return fixture

    def lower_test(self, node: Node, decorators: list[Node]) -> IrNode:
        function = self.lower_function(node, takes_fixtures=True)
        body = ir.make_call(function)
        if any(statement.kind is NodeKind.YIELD for statement in function.children[1].children):
            body = ir.make_block(ir.make_skip(Reason.GENERATOR), body)
        return self.apply_marks(decorators, body)

    def apply_marks(self, marks: list[Node], body: IrNode) -> IrNode:
        for node in reversed(marks):
            mark = self.lower(node)
            fixtures = []
            if mark.short_name == "usefixtures":
                fixtures = [IrNode(NodeKind.FIXTURE, name.text) for name in mark.arguments]
            body = ir.make_block(*fixtures, ir.make_with(mark, body, self.get_span(node)))
        return body

    def visit_lambda(self, node: Node) -> IrNode:
        return self.lower_function(node)

    def visit_function_definition(self, node: Node) -> IrNode:
        return ir.make_declaration(self.get_field_text(node, "name"), self.lower_function(node))

    def visit_class_definition(self, node: Node) -> IrNode:
        body = ir.make_node(NodeKind.TEST_CLASS, self.lower_field(node, "body"))
        value = ir.make_node(NodeKind.LOCAL_CLASS, self.lower_field(node, "superclasses"), body)
        return ir.make_declaration(self.get_field_text(node, "name"), value)

    def visit_decorated_definition(self, node: Node) -> IrNode:
        *decorators, definition = self.lower_children(node)
        if definition.kind is not NodeKind.DECLARE:
            return definition
        target, value = definition.children
        for decorator in reversed(decorators):
            if decorator.short_name != "wraps":
                value = ir.make_call(decorator, value)
        return ir.make_node(NodeKind.DECLARE, target, value)

    def visit_assignment(self, node: Node) -> IrNode:
        assignment = self.lower_assignment(node, NodeKind.DECLARE)
        if assignment.children[0].text != MARKS_VARIABLE:
            return assignment
        return self.apply_marks(get_marks(node), EMPTY)

    visit_augmented_assignment = visit_assignment

    def visit_named_expression(self, node: Node) -> IrNode:
        name, value = self.lower_fields(node, "name", "value")
        return ir.make_block(ir.make_node(NodeKind.DECLARE, name, value), name)

    def visit_import_statement(self, node: Node) -> IrNode:
        declarations = []
        for item in parse_import_statement(node):
            declarations.append(ir.make_declaration(item.local_name, ir.make_import(*get_import_target(item))))
        return ir.make_block(*declarations)

    visit_import_from_statement = visit_import_statement

    def visit_assert_statement(self, node: Node) -> IrNode:
        return ir.make_assert(self.lower(get_children(node)[0]))

    def visit_raise_statement(self, node: Node) -> IrNode:
        if self.lower_first_child(node).short_name in ("SkipTest", "skip"):
            return ir.make_skip(Reason.SKIPPED)
        return ir.FAIL

    def visit_while_statement(self, node: Node) -> IrNode:
        return ir.make_loop(NULL, ir.make_block(ir.make_if(*self.lower_fields(node, "condition", "body"))))

    def visit_if_statement(self, node: Node) -> IrNode:
        children = []
        else_body = EMPTY
        for branch in [node, *node.children_by_field_name("alternative")]:
            if branch.type == "else_clause":
                else_body = self.lower_field(branch, "body")
            else:
                children += self.lower_fields(branch, "condition", "consequence")
        return ir.make_node(NodeKind.IF, *children, else_body)

    def visit_match_statement(self, node: Node) -> IrNode:
        subject = self.lower_field(node, "subject")
        children = []
        for case in get_field_children(node, "body"):
            pattern = get_children(case)[0]
            conditions = []
            if self.get_text(pattern) != "_":
                conditions.append(ir.make_operation(Operator.EQUAL, subject, self.lower(pattern)))
            if case.child_by_field_name("guard"):
                conditions.append(self.lower_field(case, "guard"))
            condition = ir.make_junction(True, conditions)
            children += [condition, self.lower_field(case, "consequence")]
        return ir.make_node(NodeKind.IF, *children, EMPTY)

    def _lower_with_alias(self, node: Node | None) -> list[IrNode]:
        if node is not None and node.type == "as_pattern":
            return self.lower_children(node)[:2]
        return [self.lower(node), EMPTY]

    def visit_with_statement(self, node: Node) -> IrNode:
        body = self.lower_field(node, "body")
        for item in reversed(get_children(get_children(node)[0])):
            body = ir.make_node(NodeKind.WITH, *self._lower_with_alias(item.child_by_field_name("value")), body)
        return body

    def visit_try_statement(self, node: Node) -> IrNode:
        body, *clauses = get_children(node)
        statements = self.lower_children(body)
        finally_body = EMPTY
        handlers = []
        for clause in clauses:
            *exception_types, clause_body = get_children(clause)
            if clause.type == "else_clause":
                statements.append(self.lower(clause_body))
            elif clause.type == "finally_clause":
                finally_body = self.lower(clause_body)
            elif len(exception_types) > 1:
                types = ir.make_list(*map(self.lower, exception_types))
                handlers.append(ir.make_node(NodeKind.CATCH, types, EMPTY, self.lower(clause_body)))
            else:
                header = self._lower_with_alias(next(iter(exception_types), None))
                handlers.append(ir.make_node(NodeKind.CATCH, *header, self.lower(clause_body)))
        return ir.make_node(NodeKind.TRY, ir.make_block(*statements), finally_body, *handlers)


def _is_self(node: IrNode) -> bool:
    """`type(self)` and `self.__class__` have the same class attributes as `self`."""
    if node.kind is NodeKind.CALL and node.children[0].text == "type":
        node = node.children[-1]
    return node.kind is NodeKind.NAME and node.text in (*SELF_NAMES, "self.__class__")


def get_marks(assignment: Node) -> list[Node]:
    value = assignment.child_by_field_name("right")
    if value is None or value.type in ("list", "tuple"):
        return get_children(value)
    return [value]


def get_import_target(item: Import) -> tuple[str, Origin]:
    """Return the unaliased name and the origin of what `item` binds."""
    if item.name:
        return item.name, (item.module, item.name)
    return item.qualified_name.rpartition(".")[2], (item.qualified_name,)
