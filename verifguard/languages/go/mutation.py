"""Mutation of Go code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_text

QUERY = r"""
[(function_declaration body: (_)) (method_declaration body: (_)) (func_literal)] @function

(statement_list (_) @statement)
[(var_declaration) (const_declaration) (type_declaration)] @statement

(statement_list
  [
    (expression_statement) (assignment_statement) (inc_statement) (dec_statement) (send_statement)
    (defer_statement) (go_statement) (break_statement) (continue_statement)
  ] @deletable
  (#not-match? @deletable "^panic\\("))

(if_statement condition: (_) @condition)

(binary_expression operator: ["<" "<=" ">" ">="] @boundary)

((return_statement (expression_list) @_values) @return (#not-match? @_values "^((nil|false|0|\"\"),? ?)+$"))

[(import_declaration) (package_clause)] @ignored
((expression_statement (call_expression function: (selector_expression) @_callee)) @ignored
  (#match? @_callee "(?i)(^|\\.)[sk]?log(ger)?\\.(print|debug|info|warn|error)\\w*$"))
"""


def build_trivial_return(function: Node) -> str:
    zero_values = [f"*new({type_name})" for type_name in _list_result_types(function)]
    return "return " + ", ".join(zero_values)


def _list_result_types(function: Node) -> list[str]:
    result = function.child_by_field_name("result")
    if result is None:
        return []
    if result.type != "parameter_list":
        return [get_text(result)]
    type_names = []
    for declaration in result.named_children:
        if declaration.type == "parameter_declaration":
            result_count = len(declaration.children_by_field_name("name")) or 1
            type_names += [get_text(declaration.child_by_field_name("type"))] * result_count
    return type_names


def prepend_exit(node: Node, exit_statement: str) -> str:
    return f"{{ if true {{ {exit_statement} }}; {get_text(node)} }}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="if false {{ {} }}",
    raise_statement='panic("disabled by verifguard")',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
)
