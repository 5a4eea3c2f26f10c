"""Generate the mutants of a statement, and order them."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import zip_longest
from typing import NamedTuple

from tree_sitter import Node

from verifguard.syntax.parsing import get_text
from verifguard.syntax.text_edits import TextEdit, apply_edits, replace_node
from verifguard.verify.mutation.outline import CodeOutline, Statement

MOVED_BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
MAX_QUOTE_LENGTH = 60
# A mutant could direct these at the wrong directory or process, so the functions that name them are never mutated.
DESTRUCTIVE_NAMES = {"rmtree", "rm", "rmSync", "rimraf", "RemoveAll", "remove_dir_all", "kill", "killpg", "Kill"}


class Operator(IntEnum):
    """The mutants of a statement run in this order."""

    NEGATE_CONDITION = 1
    DELETE_STATEMENT = 2
    RETURN_CONSTANT = 3
    MOVE_BOUNDARY = 4


class Mutant(NamedTuple):
    operator: Operator
    outline: CodeOutline
    statement: Statement
    line: int
    edit: TextEdit
    # The edit in words, such as "negating `size > 0`".
    description: str


def generate_mutants(outline: CodeOutline, statement: Statement) -> list[Mutant]:
    """Statements outside functions have no mutants: most would only keep the module from loading."""
    if statement.function is None or not DESTRUCTIVE_NAMES.isdisjoint(statement.function.tokens):
        return []
    mutants = []
    for capture_name, node in statement.captures:
        for operator, replacement, description in _list_replacements(outline, capture_name, node):
            line = node.start_point.row + 1
            mutants.append(Mutant(operator, outline, statement, line, replace_node(node, replacement), description))
    return sorted(mutants, key=lambda mutant: mutant.operator)


def _list_replacements(outline: CodeOutline, capture_name: str, node: Node) -> Iterator[tuple[Operator, str, str]]:
    syntax = outline.syntax
    source = get_text(node)
    if capture_name == "condition":
        yield Operator.NEGATE_CONDITION, syntax.negated_condition.format(source), f"negating {_quote(node)}"
    elif capture_name == "deletable":
        yield Operator.DELETE_STATEMENT, syntax.skipped_statement.format(source), f"deleting {_quote(node)}"
    elif capture_name == "return":
        trivial_return = syntax.build_trivial_return(outline.find_enclosing_function(node))
        description = f"returning an empty value in place of {_quote(node)}"
        yield Operator.RETURN_CONSTANT, syntax.prepend_exit(node, trivial_return), description
    elif capture_name == "boundary":
        replacement = MOVED_BOUNDARIES[source]
        description = f"changing `{source}` to `{replacement}` in {_quote(node.parent or node)}"
        yield Operator.MOVE_BOUNDARY, replacement, description


def _quote(node: Node) -> str:
    source = " ".join(get_text(node).split())
    if len(source) > MAX_QUOTE_LENGTH:
        source = source[:MAX_QUOTE_LENGTH] + "…"
    return f"`{source}`"


def interleave_mutants(mutants_by_statement: Iterable[list[Mutant]]) -> list[Mutant]:
    """Order mutants so that each statement gets one before any gets a second."""
    ordered: list[Mutant] = []
    for mutants in zip_longest(*mutants_by_statement):
        ordered += filter(None, mutants)
    return ordered


def render_files(edits: Iterable[tuple[CodeOutline, TextEdit]]) -> dict[str, bytes]:
    """The content of each file that `edits` touch, by path."""
    edits_by_outline: dict[CodeOutline, list[TextEdit]] = {}
    for outline, edit in edits:
        edits_by_outline.setdefault(outline, []).append(edit)
    files = {}
    for outline, file_edits in edits_by_outline.items():
        lines = apply_edits(outline.text, file_edits).splitlines(keepends=True)
        # A shebang must stay on the first line.
        lines.insert(int(outline.text.startswith("#!")), outline.syntax.lint_suppression)
        files[outline.path] = "".join(lines).encode()
    return files
