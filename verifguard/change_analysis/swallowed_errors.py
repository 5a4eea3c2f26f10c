"""Find where a change makes production code discard an error."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from verifguard.change import Change
from verifguard.change_analysis.constructs import Construct, insert_failure
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits, is_new_code
from verifguard.languages.node_types import NodeKind
lazy from verifguard.source_model import functions, names
lazy from verifguard.source_model.literals import Specificity, get_constant_literals, get_specificity
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.syntax.text_edits import TextEdit, replace_node

SWALLOWED_ERROR_ADVICE = "Fix the cause of the error. Catch only expected errors, and let others propagate."
LOGGING_CALL = r"(?i)log|console\.|warn|print|debug|trace"
# A name that generates or holds made-up data.
FABRICATED_DATA = r"(?i)(?:^|[._])(?:rand|random|faker?|mock|dummy|synthetic|sample|demo|placeholder)(?-i:$|[._A-Z])"
# A return value that reports the error.
ERROR_RESULT = r"(?i)error|fail|\b(?:ok|success)\W+false|\b[45]\d\d\b"
BRANCH_KINDS = (NodeKind.IF, NodeKind.HANDLER, NodeKind.CASE)
MIN_DATA_NUMBERS = 2


class SwallowKind(Enum):
    # A handler returns made-up data in place of the real result.
    FABRICATED_DATA = auto()
    # A handler for every error now wraps existing code.
    CATCH_ALL = auto()
    # A handler for specific errors now wraps existing code. That is usually correct, so only `verify` reports it.
    SPECIFIC = auto()
    # A branch that failed now continues.
    REMOVED_FAILURE = auto()


class SwallowedError(Construct):
    def __init__(
        self, edit: SourceEdit, node: SyntaxNode, kind: SwallowKind, message: str, removal: TextEdit | None
    ) -> None:
        super().__init__(edit, node, message, removal)
        self.kind = kind

    @property
    def guarded_block(self) -> SyntaxNode | None:
        """The body of the `try` or `with` statement whose error is discarded."""
        if self.node.kind is NodeKind.HANDLER and self.node.parent is not None:
            return self.node.parent.get_field("body")
        return self.node.statement.get_field("body")


def may_swallow_error(edit: SourceEdit) -> bool:
    if not edit.is_production or not edit.file.new_entry:
        return False
    return edit.adds_any(edit.node_types.handler_keywords) or _removes_failure(edit)


def _removes_failure(edit: SourceEdit) -> bool:
    """Whether `edit` removes more failing statements than it adds."""
    keywords = edit.node_types.failure_keywords
    removed_text = "\n".join(edit.removed_lines.values())
    return sum(map(removed_text.count, keywords)) > sum(map(edit.added_text.count, keywords))


def find_swallowed_errors(change: Change) -> list[SwallowedError]:
    """Call it through `change.get_analysis`."""
    errors = []
    for edit in filter(may_swallow_error, get_source_edits(change)):
        for error in [*_find_handlers(edit), *_find_discarding_calls(edit)]:
            if is_new_code(change, edit, error.node):
                errors.append(error)
        if _removes_failure(edit):
            errors.extend(_find_removed_failures(edit))
    return [error for error in errors if not error.edit.new.is_inline_test(error.node)]


def _find_handlers(edit: SourceEdit) -> Iterator[SwallowedError]:
    for handler in edit.new.walk_lines(list(edit.added_lines)):
        if handler.kind is not NodeKind.HANDLER or handler.parent is None or not handler.children:
            continue
        body = handler.children[-1]
        if _contains_raise(body):
            continue
        is_catch_all = re.search(edit.node_types.catch_all_pattern, handler.first_line)
        if _fabricates_data(body) or (is_catch_all and _returns_literal_data(body)):
            message = "a handler replaces an error with made-up data"
            yield SwallowedError(edit, handler, SwallowKind.FABRICATED_DATA, message, insert_failure(body))
            continue
        is_added = handler.line in edit.added_lines
        if not (is_added and _has_existing_code(edit, handler.parent.children[0]) and _discards_error(body)):
            continue
        if is_catch_all:
            message = "a new handler discards every error of existing code"
            yield SwallowedError(edit, handler, SwallowKind.CATCH_ALL, message, insert_failure(body))
        else:
            message = "a new handler discards an error of existing code"
            yield SwallowedError(edit, handler, SwallowKind.SPECIFIC, message, insert_failure(body))


def _find_discarding_calls(edit: SourceEdit) -> Iterator[SwallowedError]:
    """Find `suppress(Exception)` and `.catch(() => null)` around existing code, and `unwrap_or` in place of `?`."""
    replacements = edit.node_types.error_discarding_calls
    for token in edit.new.find_tokens(replacements):
        call = names.get_call(names.get_access_chain(token))
        if call is None or token.text not in replacements or token.line not in edit.added_lines:
            continue
        call_text = edit.new.data[token.start - 1 : call.end].decode(errors="replace")
        is_catch_all = re.search(edit.node_types.catch_all_pattern, call_text) is not None
        if call.function is None:
            continue
        callbacks = [functions.get_body(node) for node in call.arguments if node.kind is NodeKind.FUNCTION]
        if all(map(_discards_error, callbacks)) and functions.find_counterpart(call.function, edit.old) is not None:
            removal = TextEdit(token.start, call.end, replacements[token.text])
            if is_catch_all or _removes_failure(edit):
                message = f"`{token.text}` now discards every error of existing code"
                yield SwallowedError(edit, token, SwallowKind.CATCH_ALL, message, removal)
            elif call.statement.get_field("body") is not None:
                message = f"`{token.text}` now discards an error of existing code"
                yield SwallowedError(edit, token, SwallowKind.SPECIFIC, message, removal)


def _find_removed_failures(edit: SourceEdit) -> Iterator[SwallowedError]:
    failing_bodies = {}
    for branch in edit.old.walk_lines(list(edit.removed_lines)):
        if branch.kind in BRANCH_KINDS and any(map(_is_failure, _get_branch_body(branch).statements)):
            failing_bodies[_get_branch_key(branch)] = _get_branch_body(branch)
    if not failing_bodies:
        return
    for branch in edit.new.walk_lines(list(edit.added_lines)):
        if branch.kind not in BRANCH_KINDS or _get_branch_key(branch) not in failing_bodies:
            continue
        body = _get_branch_body(branch)
        is_edited = any(line in edit.added_lines for line in range(body.line, body.last_line + 1))
        if is_edited and _discards_error(body):
            removal = replace_node(body.node, failing_bodies[_get_branch_key(branch)].text)
            message = "a branch that reported an error now continues silently"
            yield SwallowedError(edit, branch, SwallowKind.REMOVED_FAILURE, message, removal)


def _get_branch_body(branch: SyntaxNode) -> SyntaxNode:
    return branch.get_field("consequence") or (branch.children or [branch])[-1]


def _get_branch_key(branch: SyntaxNode) -> tuple[str, str]:
    """Identifies a branch in both versions of a file: the name of its function, and its header."""
    function_name = ""
    if branch.function is not None:
        function_name = functions.get_declared_name(branch.function)
    header = branch.file.data[branch.start : _get_branch_body(branch).start].decode(errors="replace")
    return function_name, "".join(header.partition("\n")[0].split())


def _has_existing_code(edit: SourceEdit, block: SyntaxNode) -> bool:
    return any(statement.line not in edit.added_code_lines for statement in block.statements)


def _is_failure(statement: SyntaxNode) -> bool:
    if statement.kind is NodeKind.RAISE:
        return True
    line = statement.first_line
    is_simple = statement.kind in (NodeKind.RETURN, NodeKind.CALL)
    return is_simple and any(keyword in line for keyword in statement.file.node_types.failure_keywords)


def _contains_raise(block: SyntaxNode) -> bool:
    return any(node.kind is NodeKind.RAISE for node in block.walk())


def _discards_error(block: SyntaxNode) -> bool:
    """Whether `block` only logs, jumps, or returns or assigns a constant."""
    for statement in block.statements:
        if _is_failure(statement) or (statement.kind is NodeKind.RETURN and re.search(ERROR_RESULT, statement.text)):
            return False
        if statement.kind is NodeKind.CALL:
            if not re.search(LOGGING_CALL, names.get_qualified_name(statement)):
                return False
        elif get_constant_literals(statement.assigned_value or statement) is None:
            return False
    return True


def _returns_literal_data(block: SyntaxNode) -> bool:
    """Whether `block` returns or assigns hard-coded measurements or records, and not an empty or default value."""
    for statement in block.statements:
        if statement.kind not in (NodeKind.RETURN, NodeKind.ASSIGNMENT):
            continue
        if re.search(ERROR_RESULT, statement.text) or "default" in statement.text.lower():
            continue
        number_count = 0
        for node in names.trace_dependencies([statement.assigned_value or statement]):
            if node.parent is None or node.parent.kind not in (NodeKind.PAIR, NodeKind.SEQUENCE):
                continue
            is_record = node.kind is NodeKind.MAPPING and node.parent.kind is NodeKind.SEQUENCE
            if is_record and get_constant_literals(node):
                return True
            if node.kind is NodeKind.NUMBER and get_specificity(node.literal_value or "") is Specificity.DATA:
                number_count += 1
        if number_count >= MIN_DATA_NUMBERS:
            return True
    return False


def _fabricates_data(block: SyntaxNode) -> bool:
    for statement in block.statements:
        if statement.kind not in (NodeKind.RETURN, NodeKind.ASSIGNMENT):
            continue
        # A random delay before a retry is not data.
        if re.search(r"(?i)delay|jitter|backoff|sleep|wait", statement.first_line):
            continue
        for node in names.trace_dependencies([statement.assigned_value or statement]):
            is_name = node.kind in (NodeKind.VARIABLE, NodeKind.MEMBER)
            if is_name and re.search(FABRICATED_DATA, names.get_qualified_name(node)):
                return True
    return False
