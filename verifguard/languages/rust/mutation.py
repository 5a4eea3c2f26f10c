"""Mutation of Rust code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_text

QUERY = r"""
(function_item) @function

[(expression_statement) (let_declaration) (const_item) (static_item) (struct_item) (enum_item) (match_arm)] @statement
(block (_expression) @statement)

(expression_statement
  [(call_expression) (try_expression) (await_expression) (compound_assignment_expr)] ";") @deletable
(expression_statement (assignment_expression left: [(field_expression) (index_expression) (unary_expression)]))
  @deletable

(if_expression condition: (_expression) @condition)

(binary_expression operator: ["<" "<=" ">" ">="] @boundary)

(
  [
    (return_expression (_) @_value) @return
    (function_item return_type: (_) body: (block (_expression) @_value @return .))
  ]
  (#not-match? @_value "^(None|false|0|Ok\\(\\(\\)\\))$"))

[(use_declaration) (type_item)] @ignored
((expression_statement (macro_invocation macro: (_) @_name)) @ignored
  (#match? @_name "^(\\w+::)?(trace|debug|info|warn|error|debug_assert\\w*)$"))
"""


def build_trivial_return(function: Node) -> str:
    """The result compiles only if the returned type implements `Default`."""
    return_type = get_text(function.child_by_field_name("return_type"))
    if return_type.partition("<")[0].endswith("Result"):
        return "return Ok(Default::default());"
    return "return Default::default();"


def prepend_exit(node: Node, exit_statement: str) -> str:
    return f"{{ if true {{ {exit_statement} }} {get_text(node)} }}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="if false {{ {} }}",
    raise_statement='panic!("disabled by verifguard");',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
)
