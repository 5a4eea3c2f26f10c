"""Mutation of Java code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_field_text, get_text

QUERY = r"""
(method_declaration body: (_)) @function

[(block (_) @statement) (constructor_body (_) @statement)]

(block (expression_statement [(method_invocation) (update_expression)]) @deletable)

(if_statement condition: (parenthesized_expression (_) @condition))
(ternary_expression condition: (_) @condition)

(binary_expression operator: ["<" "<=" ">" ">="] @boundary)

((return_statement (_) @_value) @return (#not-match? @_value "^(null|false|0)$"))

[(import_declaration) (package_declaration) (modifiers) (line_comment) (block_comment)] @ignored
((expression_statement (method_invocation object: (_) @_logger)) @ignored (#match? @_logger "(?i)^log(ger)?$"))
"""
NUMERIC_TYPES = ("byte", "short", "char", "int", "long", "float", "double")


def build_trivial_return(function: Node) -> str:
    return_type = get_field_text(function, "type")
    if return_type == "void":
        return "return;"
    if return_type == "boolean":
        return "return false;"
    if return_type in NUMERIC_TYPES:
        return "return 0;"
    return "return null;"


def prepend_exit(node: Node, exit_statement: str) -> str:
    # The compiler rejects unreachable code, except after an `if`.
    return f"{{ if (true) {{ {exit_statement} }} {get_text(node)} }}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="if (false) {{ {} }}",
    raise_statement='throw new IllegalStateException("disabled by verifguard");',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
)
