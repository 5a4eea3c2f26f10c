"""Group the literal branches that a change adds with their siblings: a table's rows, or branches on one subject."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property, lru_cache

from verifguard.change_analysis.source_edits import SourceEdit
from verifguard.check.source_analysis.literal_branches import (
    EQUALITY_OPERATORS,
    INEQUALITY_OPERATORS,
    LiteralBranch,
    find_literal_branches,
)
from verifguard.check.source_analysis.test_cases import TestCaseQuery
from verifguard.languages.node_types import NodeKind
from verifguard.project.paths import get_module_name
from verifguard.source_model import functions, names
from verifguard.source_model.literals import Specificity, get_specificity
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import ACCESS_KINDS, SyntaxNode

LOOKUP_METHODS = ("get", "has", "find", "contains_key", "getOrDefault", "fetch")
COMPARISON_OPERATORS = (*EQUALITY_OPERATORS, *INEQUALITY_OPERATORS, "in", "not in")
TOP_LEVEL_FUNCTION = r"(?m)^(?:func |pub fn |def |(?:export )?function |export const |exports\.)(\w{3,})"
MAX_FUNCTION_NAMES = 50
MAX_TABLE_USES = 20
# A branch is new if one of its first lines is.
BRANCH_HEADER_LINES = 3


class BranchGroup:
    def __init__(
        self, edit: SourceEdit, added: list[LiteralBranch], members: list[LiteralBranch], subjects: list[SyntaxNode]
    ) -> None:
        self.edit = edit
        self.added = added
        self.members = members
        # The expressions that are compared with the keys, or that the table is indexed by.
        self.subjects = subjects
        self.function = subjects[0].function
        self.is_table = added[0].table is not None

    def create_query(self, branch: LiteralBranch) -> TestCaseQuery:
        inputs = [value for key in branch.keys if not key.is_digest for value in key.values]
        result = [value for value in branch.result or () if get_specificity(value)]
        return TestCaseQuery(inputs, result, self._function_names, any(key.is_partial for key in branch.keys))

    @cached_property
    def _function_names(self) -> list[str]:
        owners = filter(None, (self.function, self.subjects[0].find_ancestor(NodeKind.CLASS)))
        function_names = [*map(functions.get_declared_name, owners), get_module_name(self.edit.path)]
        function_names += _get_top_level_function_names(self.subjects[0].file)
        return [name for name in function_names if name]

    @property
    def computes_with_subject(self) -> bool:
        """Whether the function, now or before the change, operates on the subject and does not only dispatch on it."""
        return self._operates_on_subject(self.function) or self.replaces_computation

    @cached_property
    def replaces_computation(self) -> bool:
        """Whether the function operated on the subject before the change, and now only dispatches on it."""
        if self.function is None or self._operates_on_subject(self.function):
            return False
        return self._operates_on_subject(functions.find_counterpart(self.function, self.edit.old))

    @cached_property
    def _subject_operands(self) -> set[str]:
        return {node.text for node in names.trace_dependencies(self.subjects) if _is_operand(node)}

    def _operates_on_subject(self, function: SyntaxNode | None) -> bool:
        return function is not None and not self._subject_operands.isdisjoint(_get_computed_operands(function))

    @property
    def is_enumeration(self) -> bool:
        """Whether the keys are consecutive integers, as months and ranks are."""
        numbers = set()
        for member in self.members:
            if len(member.values) == 1 and re.fullmatch(r"[0-9]{1,9}", member.values[0]):
                numbers.add(int(member.values[0]))
        return len(numbers) > 2 and max(numbers) - min(numbers) == len(numbers) - 1


def find_branch_groups(edits: Sequence[SourceEdit], candidates: Sequence[SourceEdit]) -> Iterator[BranchGroup]:
    """Yield each group in `candidates` that gains a branch which was not moved from one of `edits`."""
    added_by_edit = {edit: _find_added_branches(edit) for edit in candidates}
    if not any(added_by_edit.values()):
        return
    moved: set[Hashable] = set()
    for edit in edits:
        if edit.removed_lines:
            moved.update(map(_get_identity, find_literal_branches(edit.old.walk_lines(list(edit.removed_lines)))))
    for edit, added in added_by_edit.items():
        added_by_group = _group_branches([branch for branch in added if _get_identity(branch) not in moved])
        members_by_scope = {}
        for group_key, added_members in added_by_group.items():
            first = added_members[0]
            subjects = [key.subject for key in first.keys if key.subject]
            if first.table is not None:
                subjects = _find_lookup_keys(first.table, edits)
            if not subjects:
                continue
            scope = first.table or first.node.function or edit.new.root
            if scope not in members_by_scope:
                members_by_scope[scope] = _group_branches(list(find_literal_branches(scope.walk())))
            yield BranchGroup(edit, added_members, members_by_scope[scope][group_key], subjects)


def _find_added_branches(edit: SourceEdit) -> list[LiteralBranch]:
    added = []
    for branch in find_literal_branches(edit.new.walk_lines(list(edit.added_lines))):
        header_lines = range(branch.node.line, min(branch.node.line + BRANCH_HEADER_LINES, branch.node.last_line + 1))
        if not any(line in edit.added_lines for line in header_lines) or edit.new.is_inline_test(branch.node):
            continue
        minimum_specificity = Specificity.CONVENTIONAL
        if branch.result is None:
            minimum_specificity = Specificity.DATA
        if branch.specificity >= minimum_specificity:
            added.append(branch)
    return added


def _get_identity(branch: LiteralBranch) -> Hashable:
    return tuple(sorted(branch.values)), branch.result


def _group_branches(branches: list[LiteralBranch]) -> dict[Hashable, list[LiteralBranch]]:
    groups: dict[Hashable, list[LiteralBranch]] = {}
    for branch in branches:
        subjects = frozenset(key.subject.first_line for key in branch.keys if key.subject)
        groups.setdefault(branch.table or (branch.node.function, subjects), []).append(branch)
    return groups


def _find_lookup_keys(table: SyntaxNode, edits: Sequence[SourceEdit]) -> list[SyntaxNode]:
    """The expressions that `table` is indexed or searched by, in any of `edits`."""
    uses = [table]
    assignment = names.get_enclosing_assignment(table)
    if assignment is not None and assignment.target is not None:
        files = [table.file]
        if table.function is None:
            files = [edit.new for edit in edits]
        name = assignment.target.unwrap().first_line
        for file in files:
            if name in file.text:
                uses += file.find_identifiers(name)[:MAX_TABLE_USES]
    keys = []
    for use in uses:
        keys += _get_lookup_keys(use)
    return keys


def _get_lookup_keys(use: SyntaxNode) -> list[SyntaxNode]:
    for ancestor in use.iter_ancestors():
        if ancestor.statement is not use.statement:
            break
        is_owner = ancestor.children[0].contains(use)
        if ancestor.kind is NodeKind.SUBSCRIPT and is_owner and ancestor.children[-1].literal_value is None:
            return ancestor.children[-1:]
        if is_owner and ancestor.arguments and names.get_short_name(ancestor) in LOOKUP_METHODS:
            if ancestor.arguments[0].kind is NodeKind.FUNCTION:
                return [ancestor]
            return ancestor.arguments[:1]
        if ancestor.kind is NodeKind.LOOP:
            operations = [node for node in ancestor.walk() if node.kind is NodeKind.OPERATION]
            return [node for node in operations if node.operator in EQUALITY_OPERATORS]
    return []


@lru_cache(maxsize=2)
def _get_top_level_function_names(file: SourceFile) -> list[str]:
    return re.findall(TOP_LEVEL_FUNCTION, file.text)[:MAX_FUNCTION_NAMES]


@lru_cache(maxsize=4)
def _get_computed_operands(function: SyntaxNode) -> set[str]:
    """The variables and fields that `function` uses other than to compare, look up, normalize or report them."""
    return {node.text for node in functions.get_body(function).walk() if _is_operand(node) and _is_computed_with(node)}


def _is_operand(node: SyntaxNode) -> bool:
    """Whether `node` is a whole variable or field: `event.mode`, but not its `event`."""
    if node.kind not in (NodeKind.VARIABLE, *ACCESS_KINDS) or names.get_call(node) is not None:
        return False
    parent = node.parent
    return parent is None or parent.kind is not NodeKind.MEMBER or names.get_call(parent) is not None


def _is_computed_with(operand: SyntaxNode) -> bool:
    statement = operand.statement.unwrap()
    for ancestor in operand.iter_ancestors():
        if ancestor.statement is not operand.statement:
            break
        if ancestor.kind is NodeKind.OPERATION and ancestor.operator in COMPARISON_OPERATORS:
            return False
        if ancestor.kind is NodeKind.SUBSCRIPT and not ancestor.children[0].contains(operand):
            return False
    if statement.kind in (NodeKind.RAISE, NodeKind.SWITCH) or statement.target is operand:
        return False
    line = statement.first_line
    is_normalized = statement.kind is not NodeKind.RETURN and re.search(r"(?i)= ?[\w.]*(?:lower|strip|trim)\w*\(", line)
    return not (is_normalized or f".get({operand.first_line}" in line or re.search(r"Err|panic", line))
