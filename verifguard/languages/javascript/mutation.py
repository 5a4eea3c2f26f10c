"""Mutation of JavaScript and TypeScript code.

Conditions are written `Boolean(0)` and `Boolean(1)`: after a literal, a type checker would report unreachable code.
"""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_text

# Only node types that the JavaScript and TypeScript grammars share can be named, so types are matched by text.
QUERY = r"""
[
  (function_declaration) (generator_function_declaration) (function_expression) (generator_function)
  (arrow_function) (method_definition)
] @function

[
  (expression_statement) (lexical_declaration) (variable_declaration) (return_statement) (throw_statement)
  (break_statement) (continue_statement) (if_statement) (for_statement) (for_in_statement) (while_statement)
  (do_statement) (switch_statement)
] @statement
(arrow_function body: (expression) @statement)

((expression_statement) @deletable (#not-match? @deletable "^super\\("))
[(throw_statement) (continue_statement)] @deletable

(if_statement condition: (parenthesized_expression (expression) @condition))
(ternary_expression condition: (_) @condition)

(binary_expression operator: ["<" "<=" ">" ">="] @boundary)

((return_statement (expression) @_value) @return (#not-match? @_value "^(null|undefined|false)$"))
(arrow_function body: (expression) @return)

[(import_statement) (export_clause)] @ignored
(expression_statement . (string) .) @ignored
((declaration) @ignored (#match? @ignored "^(interface|type|declare) "))
((formal_parameters (_ (_) @ignored)) (#match? @ignored "^:"))
((_ (formal_parameters) . (_) @ignored) (#match? @ignored "^:"))
((variable_declarator (_) @ignored) (#match? @ignored "^:"))
((program (_ (variable_declarator value: (call_expression function: (identifier) @_callee))) @ignored)
  (#eq? @_callee "require"))
((assignment_expression left: (_) @_target right: (object (shorthand_property_identifier) @ignored))
  (#eq? @_target "module.exports"))
((expression_statement (call_expression function: (_) @_callee)) @ignored
  (#match? @_callee "(?i)^debug$|(^|[._])(console|log|logger)\\.(trace|debug|info|warn|error)$"))
"""


def build_trivial_return(function: Node) -> str:
    # This null has the type `any`, without syntax that JavaScript lacks.
    return 'return JSON.parse("null");'


def prepend_exit(node: Node, exit_statement: str) -> str:
    source = get_text(node)
    if node.type not in ("statement_block", "return_statement"):
        source = f"return ({source});"
    return f"{{ if (Boolean(1)) {{ {exit_statement} }} {source} }}"


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="!({})",
    skipped_statement="{{ if (Boolean(0)) {{ {} }} }}",
    raise_statement='throw new Error("disabled by verifguard");',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
    placeholder_values=('"?"', "7", '["?"]'),
    lint_suppression="// @ts-nocheck\n/* eslint-disable */\n",
)
