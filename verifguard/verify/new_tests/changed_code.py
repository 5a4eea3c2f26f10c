"""The production functions and statements that a change added or modified."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.change_analysis.code_text import split_words
from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.project.paths import PathKind, classify_path, is_documentation_path
from verifguard.syntax.parsing import get_text
from verifguard.verify.coverage import Coverage
from verifguard.verify.mutation.outline import CodeOutline, Function, Statement
from verifguard.verify.test_index import is_test_side


class FunctionChange(NamedTuple):
    outline: CodeOutline
    function: Function
    # None if the function is new.
    old_function: Function | None

    @property
    def location(self) -> tuple[str, int]:
        return self.outline.path, self.function.node.start_point.row + 1

    @property
    def source(self) -> str:
        return get_text(self.function.node)

    @property
    def added_parameters(self) -> set[str]:
        if self.old_function is None:
            return set()
        return self.function.parameters.keys() - self.old_function.parameters.keys()

    @property
    def is_rewrite(self) -> bool:
        """Whether an existing function lost any code."""
        return self.old_function is not None and not _is_subsequence(self.old_function.tokens, self.function.tokens)


class StatementChange(NamedTuple):
    outline: CodeOutline
    statement: Statement
    # Whether it contains all of a statement that it replaces.
    extends_old_statement: bool

    @property
    def location(self) -> tuple[str, int]:
        return self.outline.path, self.statement.line


class ChangedCode:
    """Comments, layout, types, logging and code that only moved within its function do not count as changes."""

    def __init__(self, change: Change) -> None:
        self.outlines: dict[str, CodeOutline] = {}
        self.functions: list[FunctionChange] = []
        self.statements: list[StatementChange] = []
        # Whether behaviour may have changed outside function bodies: in a constant, a data file or a deleted module.
        self.has_other_changes = False
        # The identifiers and words in strings that a changed file did not have before.
        self.added_words: set[str] = set()
        self._removes_code = False
        for path, file in change.files.items():
            # CHANGELOG and AUTHORS are documentation too.
            if is_test_side(change, path) or is_documentation_path(path) or posixpath.basename(path).isupper():
                continue
            is_production = classify_path(path, change.manifest.tests.paths) is PathKind.PRODUCTION
            if is_production and languages.get_language(path) and file.new_entry:
                self._add_file(file)
            else:
                self.has_other_changes = True
                self._removes_code |= is_production and languages.get_language(path) is not None
        if not (self.functions or self.statements):
            # An import, a decorator or a base class changed.
            self.has_other_changes |= change.get_analysis(SymbolChanges).has_semantic_edit

    def __bool__(self) -> bool:
        return bool(self.functions or self.statements or self.has_other_changes)

    @property
    def has_only_body_changes(self) -> bool:
        """Whether every changed statement is in a function, and every modified function has one."""
        edited_functions = {changed.statement.function for changed in self.statements}
        modified_functions = {changed.function for changed in self.functions if changed.old_function}
        return None not in edited_functions and modified_functions <= edited_functions

    @property
    def is_additive(self) -> bool:
        """Whether the change only adds code. A refactor also removes some."""
        return not (self._removes_code or any(changed.is_rewrite for changed in self.functions))

    def find_executed_functions(self, coverage: Coverage) -> list[FunctionChange]:
        return [
            changed for changed in self.functions if coverage.is_executed(changed.outline.path, changed.function.lines)
        ]

    def is_changed_file_executed(self, coverage: Coverage) -> bool:
        """Return whether the tests run any function, changed or not, of a file in which a function was modified."""
        outlines = {changed.outline.path: changed.outline for changed in self.functions if changed.old_function}
        for path, outline in outlines.items():
            if any(coverage.is_executed(path, function.lines) for function in outline.functions):
                return True
        return False

    def _add_file(self, file: ChangedFile) -> None:
        old_outline = _build_outline(file.path, file.old_text)
        outline = _build_outline(file.path, file.new_text)
        self.outlines[file.path] = outline
        old_functions = {function.key: function for function in old_outline.functions}
        for function in outline.functions:
            old_function = old_functions.pop(function.key, None)
            if old_function and old_function.tokens == function.tokens:
                continue
            self.functions.append(FunctionChange(outline, function, old_function))
            if old_function:
                self._add_statements(file, outline, old_function.statements, function.statements)
            else:
                self._add_statements(file, outline, [], function.statements)
        old_statements = [statement for statement in old_outline.statements if not statement.function]
        statements = [statement for statement in outline.statements if not statement.function]
        self._add_statements(file, outline, old_statements, statements)
        new_counts = _count_statements(statements)
        for old_tokens in _count_statements(old_statements) - new_counts:
            self.has_other_changes = True
            self._removes_code |= not any(_is_subsequence(old_tokens, tokens) for tokens in new_counts)
        added_tokens = outline.token_counts.keys() - old_outline.token_counts.keys()
        self.added_words.update(set(split_words(" ".join(added_tokens))) - set(split_words(file.old_text)))
        # The functions that remain in `old_functions` were removed or renamed.
        self._removes_code |= bool(old_functions)

    def _add_statements(
        self, file: ChangedFile, outline: CodeOutline, old_statements: list[Statement], statements: list[Statement]
    ) -> None:
        removed = _count_statements([old for old in old_statements if old.lines & file.removed_lines])
        for statement in statements:
            if not statement.lines & file.added_lines or statement.is_definition:
                continue
            tokens = tuple(statement.tokens)
            if removed[tokens]:
                removed[tokens] -= 1
            else:
                extends_old_statement = any(_is_subsequence(old_tokens, tokens) for old_tokens in removed)
                self.statements.append(StatementChange(outline, statement, extends_old_statement))


def _build_outline(path: str, text: str) -> CodeOutline:
    inline_tests = languages.read_module(path, text, None, False).test_spans
    return CodeOutline(path, text, [range(span.start, span.end) for span in inline_tests])


def _is_subsequence(tokens: Sequence[str], other_tokens: Sequence[str]) -> bool:
    remaining_tokens = iter(other_tokens)
    return all(token in remaining_tokens for token in tokens)


def _count_statements(statements: list[Statement]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(statement.tokens) for statement in statements if statement.tokens)
