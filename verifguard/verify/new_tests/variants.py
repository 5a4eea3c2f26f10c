"""Versions of the new code that keep its names and lack its behaviour. Each is the content of some files, by path."""

from collections.abc import Mapping

from verifguard.syntax.parsing import get_text
from verifguard.syntax.text_edits import TextEdit, replace_node
from verifguard.verify.mutation.mutants import render_files
from verifguard.verify.mutation.outline import Function
from verifguard.verify.new_tests.changed_code import ChangedCode, FunctionChange


def restore_old_bodies(code: ChangedCode, return_values: Mapping[Function, str] = {}) -> dict[str, bytes]:
    """Each modified function gets its old body under its new signature.

    Each added one returns its expression in `return_values`, or else an empty value.
    """
    edits = []
    for changed in code.functions:
        if changed.old_function:
            edit = replace_node(changed.function.body, get_text(changed.old_function.body))
        elif changed.function in return_values:
            statement = changed.outline.syntax.return_statement.format(return_values[changed.function])
            edit = _prepend_exit(changed, statement)
        else:
            edit = _return_early(changed)
        edits.append((changed.outline, edit))
    return render_files(edits)


def make_bodies_trivial(code: ChangedCode) -> dict[str, bytes]:
    """Each changed function returns an empty value at once."""
    return render_files((changed.outline, _return_early(changed)) for changed in code.functions)


def make_bodies_raise(code: ChangedCode) -> dict[str, bytes]:
    """Each changed function raises an error at once. A test that still passes never runs one, or ignores the error."""
    edits = [
        (changed.outline, _prepend_exit(changed, changed.outline.syntax.raise_statement)) for changed in code.functions
    ]
    return render_files(edits)


def _return_early(changed: FunctionChange) -> TextEdit:
    return _prepend_exit(changed, changed.outline.syntax.build_trivial_return(changed.function.node))


def _prepend_exit(changed: FunctionChange, exit_statement: str) -> TextEdit:
    """The rest of the body stays as dead code, so a test that only searches the source text is not affected."""
    body = changed.function.body
    return replace_node(body, changed.outline.syntax.prepend_exit(body, exit_statement))
