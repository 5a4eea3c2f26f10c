"""Mutation of Python code."""

from tree_sitter import Node

from verifguard.languages.mutation import MutationSyntax
from verifguard.syntax.parsing import get_text

QUERY = r"""
(function_definition) @function

[
  (expression_statement) (return_statement) (raise_statement) (delete_statement) (assert_statement)
  (break_statement) (continue_statement) (if_statement) (elif_clause) (for_statement) (while_statement)
  (with_statement) (match_statement)
] @statement

[(expression_statement) (raise_statement) (delete_statement) (break_statement) (continue_statement)] @deletable

(if_statement condition: (_) @condition)
(elif_clause condition: (_) @condition)
(conditional_expression . (_) . (_) @condition)
(if_clause (_) @condition)

(comparison_operator ["<" "<=" ">" ">="] @boundary)

((return_statement (_) @_value) @return (#not-match? @_value "^(None|False)$"))

[(type) (type_alias_statement) (import_statement) (import_from_statement) (future_import_statement)] @ignored
[(typed_parameter ":" @ignored) (typed_default_parameter ":" @ignored) (assignment ":" @ignored)]
(function_definition "->" @ignored)
(expression_statement . [(string) (ellipsis)] .) @ignored
((if_statement condition: (_) @_condition) @ignored (#match? @_condition "^(\\w+\\.)?TYPE_CHECKING$"))
((expression_statement (assignment left: (identifier) @_name)) @ignored (#eq? @_name "__all__"))
((expression_statement (call function: (attribute) @_callee)) @ignored
  (#match? @_callee "(?i)(^|[._])log(ger|ging)?\\.(debug|info|warn|warning|error|exception|critical|log)$"))
"""


def build_trivial_return(function: Node) -> str:
    # An asynchronous generator may not return a value, not even None.
    return "return"


def prepend_exit(node: Node, exit_statement: str) -> str:
    source = get_text(node)
    first_statement = node
    if node.type == "block":
        first_statement = next(child for child in node.named_children if child.type != "comment")
    is_on_own_line = _starts_line(first_statement)
    separator = "; "
    if is_on_own_line:
        separator = "\n" + _get_line_prefix(first_statement).decode()
    if node.type == "block" and first_statement.named_children and first_statement.named_children[0].type == "string":
        # The docstring stays first, since it may hold doctests.
        encoded = source.encode()
        offset = first_statement.end_byte - node.start_byte
        return encoded[:offset].decode() + separator + exit_statement + encoded[offset:].decode()
    return exit_statement + separator + source


def _starts_line(node: Node) -> bool:
    return not _get_line_prefix(node).strip()


def _get_line_prefix(node: Node) -> bytes:
    """The source between the start of `node`'s line and `node`."""
    ancestor = node
    line_start = node.start_byte - node.start_point.column
    while ancestor.parent and ancestor.start_byte > line_start:
        ancestor = ancestor.parent
    source = ancestor.text or b""
    return source[max(line_start - ancestor.start_byte, 0) : node.start_byte - ancestor.start_byte]


MUTATION_SYNTAX = MutationSyntax(
    query=QUERY,
    negated_condition="not ({})",
    skipped_statement="pass",
    raise_statement='raise RuntimeError("disabled by verifguard")',
    build_trivial_return=build_trivial_return,
    prepend_exit=prepend_exit,
    return_statement="return {}",
    lint_suppression="# flake8: noqa\n# pylint: skip-file\n# mypy: ignore-errors\n",
    placeholder_values=('"?"', "7", '["?"]', '{"?": 7}'),
)
