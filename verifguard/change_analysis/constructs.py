"""A suspect construct in production code, with the edit that takes it out. `check` reports it and `verify` tests it."""

from verifguard.change_analysis.source_edits import SourceEdit
from verifguard.finding import Finding
from verifguard.languages.node_types import NodeKind
lazy from verifguard.source_model.functions import find_counterpart
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.syntax.text_edits import TextEdit

# A finding shows the whole function up to this length, and otherwise only the statement.
MAX_EXCERPT_LINES = 15
MAX_EXCERPT_BYTES = 2000


class Construct:
    def __init__(self, edit: SourceEdit, node: SyntaxNode, message: str, removal: TextEdit | None) -> None:
        self.edit = edit
        self.node = node
        self.message = message
        # None if no edit can take the construct out.
        self.removal = removal

    def create_finding(self, rule: str, level: str, advice: str) -> Finding:
        before, after = get_excerpts(self.edit, self.node)
        return Finding(rule, level, self.edit.path, self.node.line, self.message, before, after, advice)


def insert_failure(block: SyntaxNode) -> TextEdit | None:
    """Make `block` fail on entry. Its statements stay, since a compiler may reject unused imports and variables."""
    failing_statement = block.file.node_types.failing_statement
    data = block.file.data
    if not failing_statement:
        return None
    if block.first_line.startswith("{"):
        return TextEdit(block.start + 1, block.start + 1, failing_statement)
    if block.node.type not in ("block", "body_statement") or not block.children:
        return None
    start = block.children[0].start
    indentation = data[data.rfind(b"\n", 0, start) + 1 : start].decode(errors="replace")
    if indentation.isspace():
        return TextEdit(start, start, f"{failing_statement}\n{indentation}")
    return TextEdit(start, start, f"{failing_statement}; ")


def append_failure(block: SyntaxNode) -> TextEdit | None:
    """Make `block` fail once its statements have succeeded. None if it can exit before its last statement."""
    failing_statement = block.file.node_types.failing_statement
    if not failing_statement or not block.children:
        return None
    last = block.children[-1]
    if any(node.kind in (NodeKind.RETURN, NodeKind.JUMP) and node is not last for node in block.walk()):
        return None
    suffix = f"\n{' ' * last.node.start_point.column}{failing_statement}"
    if last.kind is NodeKind.RETURN and last.children:
        return TextEdit(last.start, last.end, last.children[0].text + suffix)
    if last.kind in (NodeKind.RETURN, NodeKind.JUMP):
        return TextEdit(last.start, last.end, failing_statement)
    return TextEdit(last.end, last.end, suffix)


def get_excerpts(edit: SourceEdit, node: SyntaxNode) -> tuple[str, str]:
    """The old and new text of the function around `node`. If that is long, only the new statement."""
    function = node.function
    if function is not None and _is_short(function):
        old_function = find_counterpart(function, edit.old)
        if old_function is not None:
            return old_function.dedented_text, function.dedented_text
        return "", function.dedented_text
    if _is_short(node.statement):
        return "", node.statement.dedented_text
    return "", edit.added_lines.get(node.line, node.first_line)[:MAX_EXCERPT_BYTES]


def _is_short(node: SyntaxNode) -> bool:
    return node.last_line - node.line <= MAX_EXCERPT_LINES and node.end - node.start <= MAX_EXCERPT_BYTES
