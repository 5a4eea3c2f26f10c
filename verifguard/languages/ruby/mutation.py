"""Mutation of Ruby code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_text

QUERY = r"""
[(method body: (body_statement)) (singleton_method body: (body_statement))] @function

[
  (method body: (_ (_) @statement)) (singleton_method body: (_ (_) @statement))
  (do_block body: (_ (_) @statement)) (block body: (_ (_) @statement)) (then (_) @statement) (else (_) @statement)
]

[
  (method body: (body_statement [(call) (operator_assignment)] @deletable))
  (singleton_method body: (body_statement [(call) (operator_assignment)] @deletable))
  (do_block body: (body_statement [(call) (operator_assignment)] @deletable))
  (then [(call) (operator_assignment)] @deletable)
]

[
  (if condition: (_) @condition) (elsif condition: (_) @condition) (unless condition: (_) @condition)
  (if_modifier condition: (_) @condition) (unless_modifier condition: (_) @condition)
  (conditional condition: (_) @condition)
]

(binary operator: ["<" "<=" ">" ">="] @boundary)

((return (argument_list) @_value) @return (#not-match? @_value "^(nil|false)$"))

[
  (method body: (body_statement [(binary) (conditional) (identifier) (instance_variable) (array) (hash)] @return .))
  (singleton_method
    body: (body_statement [(binary) (conditional) (identifier) (instance_variable) (array) (hash)] @return .))
]

(comment) @ignored
((call receiver: (_) @_logger) @ignored (#match? @_logger "(?i)(^|[.@])log(ger)?$"))
"""


def build_trivial_return(function: Node) -> str:
    return "return nil"


def prepend_exit(node: Node, exit_statement: str) -> str:
    if node.type == "return":
        # A modifier that follows the statement must still apply to all of it.
        return f"({exit_statement}; {get_text(node)})"
    return f"{exit_statement}; {get_text(node)}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="nil",
    raise_statement='raise "disabled by verifguard"',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
    return_statement="return {}",
    placeholder_values=('"?"', "7", '["?"]', '{"?" => 7}'),
)
