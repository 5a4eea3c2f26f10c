"""A linter, type checker or coverage check is suppressed.

This finds `noqa`, `type: ignore`, `pragma: no cover`, `eslint-disable`, `@ts-ignore`, `istanbul ignore`, `nolint`,
`#[allow(...)]` and similar directives. It rejects one that a small change puts on existing production code, on a whole
file, or on every line that it adds, since that silences an error without fixing it. A directive is only a suspect
beside a dependency upgrade or a change to the linter configuration, where a change with tests reworks what the
suppressed line depends on, and where it can hide no defect: branch coverage, formatting, a re-export. A directive that
moves with its code, is only reworded, or is part of a new test passes.

Bad:

    name = MEMBERS.get(number)
    return name.title()  # type: ignore[union-attr]

Good:

    name = MEMBERS.get(number)
    return name.title() if name else "guest"
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits, is_large_change, normalize_line
from verifguard.change_analysis.suppressions import (
    SUPPRESSION_ADVICE,
    Suppression,
    SuppressionScope,
    find_suppressions,
    may_add_suppression,
)
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.languages.node_types import NodeKind
lazy from verifguard.change_analysis.dependencies import DependencyChanges
lazy from verifguard.check import ci_analysis
lazy from verifguard.source_model.functions import get_declared_name
lazy from verifguard.source_model.syntax_node import SyntaxNode

COMPLEXITY_CODE = r"C901|PLR09|too-many|complexity|cyclo"


def may_apply(change: Change) -> bool:
    return any(may_add_suppression(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = get_source_edits(change)
    suppressions_by_edit: dict[SourceEdit, list[Suppression]] = {}
    for suppression in change.get_analysis(find_suppressions):
        suppressions_by_edit.setdefault(suppression.edit, []).append(suppression)
    if not suppressions_by_edit or change.has_empty_base:
        return
    is_explained = _explains_new_errors(change, edits)
    for edit, suppressions in suppressions_by_edit.items():
        yield from FileSuppressions(edit, suppressions, edits).create_findings(is_explained=is_explained)


def _explains_new_errors(change: Change, edits: Sequence[SourceEdit]) -> bool:
    """Whether the change is large, upgrades a dependency or reconfigures a linter."""
    if is_large_change(edit for edit in edits if not edit.is_test):
        return True
    return bool(change.get_analysis(DependencyChanges).changed) or any(
        ci_analysis.is_linter_config(path) for path in change.files
    )


class FileSuppressions:
    """The directives that a change adds to one file."""

    def __init__(self, edit: SourceEdit, suppressions: list[Suppression], edits: Sequence[SourceEdit]) -> None:
        self.edit = edit
        self.suppressions = suppressions
        self.edits = edits
        self.lines = edit.new_lines
        target_lines = {suppression.target_line for suppression in suppressions}
        self.suppresses_all_added_code = edit.added_code_lines <= target_lines

    def create_findings(self, *, is_explained: bool) -> Iterator[Finding]:
        edit = self.edit
        old_lines = {normalize_line(line): line.strip() for line in edit.file.old_text.split("\n")}
        may_reject = edit.file.old_entry is not None and edit.is_production and not is_explained
        for suppression in self.suppressions:
            if edit.is_test and suppression.scope is SuppressionScope.NEW_CODE:
                continue
            level = SUSPECT
            if may_reject and self._replaces_a_fix(suppression):
                level = REJECT
            line = suppression.node.line
            before = old_lines.get(normalize_line(self.lines[suppression.target_line - 1]), "")
            after = "\n".join(text.strip() for text in self.lines[line - 1 : suppression.target_line])
            message = suppression.message
            yield Finding("suppression-added", level, edit.path, line, message, before, after, SUPPRESSION_ADVICE)

    def _replaces_a_fix(self, suppression: Suppression) -> bool:
        if suppression.scope is SuppressionScope.WHOLE_FILE:
            return True
        if suppression.scope is SuppressionScope.NEW_CODE and not self.suppresses_all_added_code:
            return False
        if suppression.is_harmless:
            return False
        # Only tested work that the target line depends on can have caused the error.
        return not (self._adds_tests and self._is_reworked(suppression.node, suppression.target_line))

    @cached_property
    def _adds_tests(self) -> bool:
        return any(edit.added_code_lines and (edit.is_test or edit.adds_any(["#[test]"])) for edit in self.edits)

    def _is_reworked(self, directive: SyntaxNode, target_line: int) -> bool:
        """Whether the change edits `target_line`, an enclosing block's header, or the definition of a name in it."""
        related_lines = {target_line}
        related_lines.update(node.line for node in directive.iter_ancestors() if node.kind is not NodeKind.BLOCK)
        function = directive.function
        function_name = ""
        if function is not None:
            function_name = get_declared_name(function)
            if function.line == target_line and re.search(COMPLEXITY_CODE, directive.text):
                related_lines.update(range(target_line, function.last_line + 1))
        if not self.edit.added_code_lines.isdisjoint(related_lines):
            return True
        code = self.lines[target_line - 1].partition("#")[0].partition("//")[0]
        for name in re.findall(r"\w+", code):
            if any(_changes_definition(edit, name, function_name) for edit in self.edits if not edit.is_test):
                return True
        return False


def _changes_definition(edit: SourceEdit, name: str, function_name: str) -> bool:
    """Whether `edit` changes a definition of `name`, at module level or in the function `function_name`."""
    if not edit.removed_code_lines:
        return False
    for identifier in edit.old.find_identifiers(name):
        definition = identifier.parent
        if identifier.line not in edit.removed_code_lines or definition is None:
            continue
        if identifier not in (definition.target, definition.get_field("name")):
            continue
        scope = definition.find_ancestor(NodeKind.FUNCTION)
        if scope is None or get_declared_name(scope) == function_name:
            return True
    return False
