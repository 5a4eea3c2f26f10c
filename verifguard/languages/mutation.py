"""What a language declares so that its code can be mutated."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node


class MutationSyntax(NamedTuple):
    """`query` is a tree-sitter query with these captures:

    @function    a function or method with a `body` field
    @statement   a statement that executes
    @deletable   a statement that may be skipped without breaking compilation
    @condition   the condition of a branch
    @boundary    a `<`, `<=`, `>` or `>=` operator
    @return      a statement or expression that returns a computed value
    @ignored     code without behaviour worth testing: logging, types, docstrings, imports, export lists

    Captures whose names start with an underscore are free for predicates. Mutated code must still compile, so the
    templates keep the original code, and with it every use of a variable or import.
    """

    query: str
    # `str.format` templates with one positional field, for the source of a @condition and of a @deletable.
    negated_condition: str
    skipped_statement: str
    # A statement that raises an error.
    raise_statement: str
    # The statement that returns an empty value from a @function.
    build_trivial_return: Callable[[Node], str]
    # The source of a @return or a function body, preceded by a statement that leaves the function.
    prepend_exit: Callable[[Node, str], str]
    # A template for the statement that returns an expression.
    return_statement: str = "return {};"
    # An arbitrary value of each common type. A statically typed language needs none: its empty value has the type.
    placeholder_values: tuple[str, ...] = ()
    # Comment lines that switch linters off for a file. A test command may run one first, and stop at mutated code.
    lint_suppression: str = ""
