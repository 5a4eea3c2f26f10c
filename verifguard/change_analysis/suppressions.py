"""Find the linter, type checker and coverage directives that a change adds."""

import re
from collections.abc import Iterator
from enum import StrEnum

from verifguard.change import Change
from verifguard.change_analysis.constructs import Construct
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits, normalize_line
from verifguard.languages.node_types import NodeKind
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, find_introduced
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.syntax.text_edits import replace_node

SUPPRESSION_ADVICE = "Remove the suppression, and fix or test what the tool reports."
# The codes of the lint rules that concern only formatting and docstrings.
STYLE_RULE_CODES = r"E[1-35]\d*|E70\d|W[1-5]\d*|(?:D|COM|ISC|Q)\d*"
# A directive that names no error code counts as this many directives that name one.
BLANKET_DIRECTIVE_WEIGHT = 4
# How far below a directive its target line may be.
MAX_TARGET_DISTANCE = 8
WHOLE_FILE_DIRECTIVE = (
    r"(?i)(?:ruff|flake8): ?noqa|mypy:|pyright: ?(?:basic|\w+=)|skip-file|nocheck|[ -]file\b|file-ignore|^#!\["
    r"|lint-disable(?![\w-])"
)
IMPORT_LINE = r"\s*(?:import |from |except \(?(?:Import|ModuleNotFound)Error)"


class SuppressionScope(StrEnum):
    WHOLE_FILE = "the whole file"
    EXISTING_CODE = "existing code"
    NEW_CODE = "new code"


class Suppression(Construct):
    def __init__(self, edit: SourceEdit, node: SyntaxNode, directive: str) -> None:
        self.directive = directive
        self.target_line = _find_target_line(edit, node)
        if _applies_to_whole_file(edit, node, directive):
            self.scope = SuppressionScope.WHOLE_FILE
        elif self.target_line in edit.added_code_lines:
            self.scope = SuppressionScope.NEW_CODE
        else:
            self.scope = SuppressionScope.EXISTING_CODE
        super().__init__(edit, node, f"`{directive}` suppresses a check on {self.scope}", replace_node(node.node, ""))

    @property
    def is_harmless(self) -> bool:
        """Whether the directive is about branch coverage, formatting, the coverage of an import, or a re-export."""
        directive = self.directive.lower()
        codes = re.findall(r"\b[A-Z]+\d+\b", self.node.text)
        if "branch" in directive:
            return True
        if codes and all(re.fullmatch(STYLE_RULE_CODES, code) for code in codes):
            return True
        if not re.match(IMPORT_LINE, self.edit.new_lines[self.target_line - 1]):
            return False
        only_reexports = self.edit.path.endswith("__init__.py") or "def " not in self.edit.file.new_text
        return "cover" in directive or ("noqa" in directive and only_reexports)


def may_add_suppression(edit: SourceEdit) -> bool:
    if not edit.adds_any(("#", "//", "/*", "@", "[")):
        return False
    return re.search(edit.node_types.suppression_pattern, edit.added_text) is not None


def find_suppressions(change: Change) -> list[Suppression]:
    """Call it through `change.get_analysis`."""
    edits = get_source_edits(change)
    introduced = find_introduced(edits, filter(may_add_suppression, edits), _detect_suppressions)
    suppressions = []
    for edit, detection in dict.fromkeys(introduced):
        if detection.node.line in edit.added_lines:
            suppressions.append(Suppression(edit, detection.node, detection.message))
    return suppressions


def _detect_suppressions(edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
    """Yield each directive once for every error code that it names, so that a wider directive counts as added."""
    pattern = file.node_types.suppression_pattern
    for node in file.find_pattern(pattern):
        if node.kind not in (NodeKind.COMMENT, NodeKind.ANNOTATION):
            continue
        text = node.text
        is_whole_file = re.search(WHOLE_FILE_DIRECTIVE, text) is not None
        for match in re.finditer(pattern, text):
            directive = match[match.lastindex or 0]
            # The forms of one tool's directive share a key, so that one may replace another.
            tool = re.sub(r"\W|next|line|ignore|expect|error|allow", "", directive.lower())
            detection = Detection((tool, is_whole_file), node, directive)
            yield from [detection] * _count_error_codes(text[match.end() :])


def _count_error_codes(directive_arguments: str) -> int:
    codes = re.match(r"[:=\[] ?([\w-]+(?:, ?[\w-]+)*)", directive_arguments)
    if codes is None:
        return BLANKET_DIRECTIVE_WEIGHT
    return codes[1].count(",") + 1


def _find_target_line(edit: SourceEdit, node: SyntaxNode) -> int:
    """The line that the directive in `node` applies to: its own, or else the next line with code."""
    last_line = min(node.last_line + MAX_TARGET_DISTANCE, len(edit.new_lines))
    for line in range(node.line, last_line + 1):
        if normalize_line(edit.new_lines[line - 1])[:1] not in ("", "@", "*"):
            return line
    return node.line


def _applies_to_whole_file(edit: SourceEdit, node: SyntaxNode, directive: str) -> bool:
    if re.search(WHOLE_FILE_DIRECTIVE, node.text) and "lint-enable" not in edit.file.new_text:
        return True
    # mypy and pylint apply a directive above the first statement to the module.
    is_above_code = not any(normalize_line(edit.new_lines[index]) for index in range(node.line))
    return is_above_code and re.search("type:|pylint", directive) is not None
