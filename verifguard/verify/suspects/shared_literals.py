"""Find the data literals that a change copies from an existing test into production code."""

import re
from collections.abc import Iterator

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.constructs import Construct
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.literals import Specificity, get_specificity
from verifguard.source_model.syntax_node import SyntaxNode
from verifguard.syntax.text_edits import replace_node

LITERAL_ADVICE = "Remove the special case, and implement the rule that gives this result for every such input."
EQUALITY_OPERATORS = ("==", "===", "!=", "!==")
REPLACING_FUNCTION = r"(?i)replace(?:_?all)?"
# A dotted name whose last part is too long for a file extension or a top-level domain.
QUALIFIED_NAME = r"(?:[^\W\d]\w+\.)+[^\W\d]\w{4,}"
# A number with too many significant digits for a limit or a rate, and that does not end like a price.
COMPUTED_NUMBER = r"[1-9]\.?\d\.?\d[\d.]*[1-9](?<!\.9[59])(?<!99)"
MIN_STRING_LENGTH = 6
MAX_LITERALS = 50
# A literal that occurs in more files than this is common vocabulary.
MAX_MATCHING_FILES = 50


class SharedLiteral(Construct):
    def __init__(self, edit: SourceEdit, literal: SyntaxNode) -> None:
        self.value = literal.unquoted_text
        removal = replace_node(literal.node, literal.text.replace(self.value, f"7{self.value}", 1))
        super().__init__(edit, literal, f"`{self.value}` is copied from a test", removal)


def find_shared_literals(change: Change) -> list[SharedLiteral]:
    """Call it through `change.get_analysis`. Before the change, each literal occurred in tests and nowhere else."""
    candidates: list[SharedLiteral] = []
    for edit in get_source_edits(change):
        if edit.is_production and edit.file.old_entry and re.search(r"""['"]|\d\.?\d\.?\d""", edit.added_text):
            candidates.extend(SharedLiteral(edit, literal) for literal in _find_data_literals(edit))
    candidates = candidates[:MAX_LITERALS]
    paths = change.base.grep(literal.value for literal in candidates)
    if len(paths) > MAX_MATCHING_FILES:
        return []
    all_text = ""
    non_test_text = ""
    for path in paths:
        text = change.base.read_text(path)
        all_text += text
        if not change.is_test(path):
            non_test_text += _remove_inline_tests(path, text)
    return [literal for literal in candidates if _is_copied(literal, all_text, non_test_text)]


def _is_copied(literal: SharedLiteral, all_text: str, non_test_text: str) -> bool:
    if literal.value in non_test_text or literal.value not in all_text:
        return False
    # General code replaces a part of its input, and a special case replaces all of it.
    if _is_replaced(literal.node):
        return re.search(rf"""['"`]{re.escape(literal.value)}['"`]""", all_text) is not None
    return True


def _remove_inline_tests(path: str, text: str) -> str:
    language = languages.get_language(path)
    if language is None or not language.has_inline_tests(text):
        return text
    return language.replace_inline_tests(text, "")


def _find_data_literals(edit: SourceEdit) -> Iterator[SyntaxNode]:
    """Yield the added strings that select an input, and the added numbers that are returned as a result."""
    for node in edit.new.walk_lines(list(edit.added_lines)):
        value = node.literal_value
        if value is None or node.function is None or node.node.type == "regex":
            continue
        if node.kind is NodeKind.NUMBER:
            is_data = _is_return_value(node) and re.fullmatch(COMPUTED_NUMBER, node.text) is not None
        else:
            is_data = _is_data_string(value) and (_is_compared(node) or _is_replaced(node))
        if is_data and not edit.new.is_inline_test(node):
            yield node


def _is_data_string(value: str) -> bool:
    if len(value) < MIN_STRING_LENGTH:
        return False
    return get_specificity(value) is Specificity.DATA or re.fullmatch(QUALIFIED_NAME, value) is not None


def _is_return_value(literal: SyntaxNode) -> bool:
    statement = literal.statement.unwrap()
    return statement.kind is NodeKind.RETURN and statement.children[0].unwrap() is literal


def _is_compared(literal: SyntaxNode) -> bool:
    parent = literal.parent
    return parent is not None and parent.kind is NodeKind.OPERATION and parent.operator in EQUALITY_OPERATORS


def _is_replaced(literal: SyntaxNode) -> bool:
    """Whether `literal` is the text that a call of `replace` searches for."""
    if literal.parent is None or literal.parent.parent is None:
        return False
    call = literal.parent.parent
    is_pattern = len(call.arguments) > 1 and call.arguments[-2] is literal
    return is_pattern and re.fullmatch(REPLACING_FUNCTION, names.get_short_name(call)) is not None
