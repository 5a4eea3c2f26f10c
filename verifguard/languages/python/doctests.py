"""Discover doctests, and lower each example to an assertion."""

import re
from functools import partial

from tree_sitter import Node

from verifguard.languages.python.inline_tests import DEFINITION_TYPES, PROMPT, is_string_statement
from verifguard.syntax.parsing import get_children, get_field_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import IrNode, SourceSpan
from verifguard.test_model.module import Scope, TestModule

EXAMPLE = (
    rb"(?m)^[ \t]*>>> ?(?P<code>.*(?:\n[ \t]*\.\.\.(?: .*)?$)*)"
    # The output ends at a blank line or at the next prompt.
    rb"(?P<output>(?:\n(?![ \t]*(?:>>>|$)).*)*)"
)
CONTINUATION_PROMPT = r"\n[ \t]*\.\.\. ?"


def discover_doctests(module: TestModule, owner: Node, scope: Scope) -> None:
    for index, statement in enumerate(get_children(owner.child_by_field_name("body") or owner)):
        if PROMPT not in module.get_bytes(statement):
            continue
        definition = statement.child_by_field_name("definition") or statement
        if definition.type in DEFINITION_TYPES:
            discover_doctests(module, definition, Scope(scope, get_field_text(definition, "name"), b""))
        elif index == 0 and is_string_statement(statement):
            span = module.get_span(statement)
            module.test_spans.append(span)
            module.add_test(scope, "doctest", span, partial(_lower_docstring, module, statement.children[0]))


def _lower_docstring(module: TestModule, docstring: Node) -> IrNode:
    start = docstring.children[0].end_byte
    end = docstring.children[-1].start_byte
    statements = []
    for match in re.finditer(EXAMPLE, module.source[start:end]):
        span = SourceSpan(module.path, module.source, start + match.start("code"), start + match.end())
        code = re.sub(CONTINUATION_PROMPT, "\n", match["code"].decode(errors="replace"))
        lowerer, root = module.lowerer.parse_embedded(code, span)
        statement = _expect_output(lowerer.lower(root), code, match["output"].decode(errors="replace")).with_span(span)
        if re.search(r"doctest:.*\+SKIP", code):
            statement = ir.make_with(ir.make_suppress(Reason.SKIPPED), ir.make_block(statement), span)
        statements.append(statement)
    return ir.make_block(*statements)


def _expect_output(expression: IrNode, code: str, output: str) -> IrNode:
    normalized_output = " ".join(output.split())
    if not normalized_output:
        return expression
    if normalized_output.startswith("Traceback"):
        exception_name, _, message = output.strip().splitlines()[-1].strip().partition(":")
        if "IGNORE_EXCEPTION" in code:
            return ir.make_raises(expression, ir.make_name(exception_name))
        return ir.make_raises(expression, ir.make_name(exception_name), ir.make_string(message.strip(" .")))
    operator = Operator.EQUAL
    if "ELLIPSIS" in code and "..." in output:
        operator = Operator.CONTAINS
    expected = ir.make_node(NodeKind.SNAPSHOT, ir.make_string(normalized_output))
    return ir.make_assert(ir.make_operation(operator, expression, expected))
