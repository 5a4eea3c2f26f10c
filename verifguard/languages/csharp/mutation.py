"""Mutation of C# code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_field_text, get_text

QUERY = r"""
(method_declaration body: (block)) @function

(block (_) @statement)

(block (expression_statement [(invocation_expression) (postfix_unary_expression)]) @deletable)

(if_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition)

(binary_expression operator: ["<" "<=" ">" ">="] @boundary)

((return_statement (_) @_value) @return (#not-match? @_value "^(null|false|0|default)$"))

[(using_directive) (attribute_list) (comment)] @ignored
((expression_statement (invocation_expression function: (_) @_callee)) @ignored
  (#match? @_callee "(?i)^_?log(ger)?\\.\\w+$"))
"""


def build_trivial_return(function: Node) -> str:
    return_type = get_field_text(function, "returns")
    is_async = any(child.type == "modifier" and get_text(child) == "async" for child in function.children)
    if return_type == "void" or (is_async and return_type in ("Task", "ValueTask")):
        return "return;"
    return "return default!;"


def prepend_exit(node: Node, exit_statement: str) -> str:
    return f"{{ if (true) {{ {exit_statement} }} {get_text(node)} }}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="if (false) {{ {} }}",
    raise_statement='throw new System.InvalidOperationException("disabled by verifguard");',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
)
