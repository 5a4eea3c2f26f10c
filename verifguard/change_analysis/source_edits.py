"""The source files that a change edits. Lines are compared first, so that most files are never parsed."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from verifguard.change import Change, ChangedFile
from verifguard.git.tree import MAX_FILE_BYTES
from verifguard.languages.node_types import NodeTypes
from verifguard.project.paths import is_tooling_path, is_vendored_path
from verifguard.source_model.source_file import SourceFile, get_node_types
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.util.line_diff import diff_lines

# A change that writes more lines of code than this draws linter and type checker errors of its own.
SMALL_CHANGE_LINE_COUNT = 25
EXECUTABLE_MODE = "100755"
NESTED_BLOCK_PREFIXES = ("if", "el", "for", "while", "try", "except", "case", "default", "switch", "match", "with", "}")
SUFFIX_BY_INTERPRETER = {"python": ".py", "node": ".js", "sh": ".sh"}


class SourceEdit:
    """One changed source file. `suffix` selects the language where the path does not."""

    def __init__(self, file: ChangedFile, node_types: NodeTypes, suffix: str, *, is_test: bool) -> None:
        self.file = file
        self.path = file.path
        self.node_types = node_types
        self.suffix = suffix
        self.is_test = is_test

    @cached_property
    def is_production(self) -> bool:
        """Whether this is the code under test, and not a test, build script, example or benchmark."""
        return not self.is_test and not is_tooling_path(self.path)

    @cached_property
    def old(self) -> SourceFile:
        return SourceFile(self.path, self.file.old_text, self.suffix)

    @cached_property
    def new(self) -> SourceFile:
        return SourceFile(self.path, self.file.new_text, self.suffix)

    @cached_property
    def new_lines(self) -> list[str]:
        return self.file.new_text.split("\n")

    @cached_property
    def _line_changes(self) -> tuple[dict[int, str], dict[int, str]]:
        old_lines = list(map(str.strip, self.file.old_text.split("\n")))
        new_lines = list(map(str.strip, self.new_lines))
        removed = {}
        added = {}
        for hunk in diff_lines(old_lines, new_lines):
            removed.update({index + 1: old_lines[index] for index in hunk.old if old_lines[index]})
            added.update({index + 1: new_lines[index] for index in hunk.new if new_lines[index]})
        return removed, added

    @property
    def added_lines(self) -> dict[int, str]:
        """The stripped text of each added line by line number. A blank or re-indented line does not count."""
        return self._line_changes[1]

    @property
    def removed_lines(self) -> dict[int, str]:
        return self._line_changes[0]

    @cached_property
    def added_code_lines(self) -> set[int]:
        """The numbers of the added lines whose code is new, and not only their comment or formatting."""
        return _find_lines_with_new_code(self.added_lines, self.removed_lines)

    @cached_property
    def removed_code_lines(self) -> set[int]:
        return _find_lines_with_new_code(self.removed_lines, self.added_lines)

    @cached_property
    def added_text(self) -> str:
        return "\n".join(self.added_lines.values())

    def adds_any(self, substrings: Iterable[str]) -> bool:
        return any(substring in self.added_text for substring in substrings)

    def starts_nested_block(self, line_number: int) -> bool:
        """Whether the line before `line_number` looks like the header of a branch or loop. This does not parse."""
        previous_line = self.new_lines[line_number - 2].strip()
        return previous_line.startswith(NESTED_BLOCK_PREFIXES) and previous_line.endswith((":", "{"))

    def edits_near(self, substrings: Iterable[str], line_count: int) -> bool:
        """Whether a line is added or removed within `line_count` lines after any of `substrings`."""
        present = [substring for substring in substrings if substring in self.file.new_text]
        if not present:
            return False
        if _has_line_near(self.file.new_text, self.added_lines, present, line_count):
            return True
        return _has_line_near(self.file.old_text, self.removed_lines, present, line_count)


def get_source_edits(change: Change) -> list[SourceEdit]:
    """The edits to the project's own source files, tests included."""
    return change.get_analysis(_collect_source_edits)


def is_large_change(edits: Iterable[SourceEdit]) -> bool:
    return sum(len(edit.added_code_lines) for edit in edits) > SMALL_CHANGE_LINE_COUNT


def is_new_code(change: Change, edit: SourceEdit, node: SyntaxNode) -> bool:
    """Whether `node` has an added line that the change did not move there from elsewhere."""
    removed_texts = change.get_analysis(_collect_removed_texts)
    for line in range(node.line, node.last_line + 1):
        if line in edit.added_lines and edit.added_lines[line] not in removed_texts:
            return True
    return False


def _collect_removed_texts(change: Change) -> set[str]:
    return {text for edit in get_source_edits(change) for text in edit.removed_lines.values()}


def normalize_line(line: str) -> str:
    """The code of `line`, without comments, attributes, quotes and formatting."""
    return re.sub(r"\s(?:#|//).*|/\*.*?\*/|[\s,;()'\"]", "", f" {line}")


def _collect_source_edits(change: Change) -> list[SourceEdit]:
    edits = []
    for path, file in change.files.items():
        if is_vendored_path(path):
            continue
        suffix = _infer_suffix(file)
        node_types = get_node_types(path + suffix)
        if node_types is not None:
            edits.append(SourceEdit(file, node_types, suffix, is_test=change.is_test(path)))
    return edits


def _infer_suffix(file: ChangedFile) -> str:
    """The suffix for the language of a type stub or of an executable script without one. Otherwise empty."""
    if file.path.endswith(".pyi"):
        return ".py"
    entry = file.new_entry or file.old_entry
    if entry is None or entry.mode != EXECUTABLE_MODE or "." in posixpath.basename(file.path):
        return ""
    info = file.git.get_object_info(entry.oid)
    if info is None or info.size > MAX_FILE_BYTES:
        return ""
    shebang = re.match(r"#!.*?(python|node|sh)", file.new_text or file.old_text)
    if shebang is None:
        return ""
    return SUFFIX_BY_INTERPRETER[shebang[1]]


def _find_lines_with_new_code(lines: dict[int, str], other_lines: dict[int, str]) -> set[int]:
    known_code = {"", *map(normalize_line, other_lines.values())}
    return {number for number, line in lines.items() if normalize_line(line) not in known_code}


def _has_line_near(text: str, changed_lines: dict[int, str], substrings: list[str], line_count: int) -> bool:
    if not changed_lines:
        return False
    last_match = -line_count
    for number, line in enumerate(text.split("\n"), 1):
        for substring in substrings:
            if substring in line:
                last_match = number
        if number in changed_lines and number - last_match <= line_count:
            return True
    return False
