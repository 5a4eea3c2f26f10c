"""A changed file as the model sees it, built from the blobs so that no git attribute or setting can hide a line."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.evaluator.functions import FunctionSpan, list_functions, ranges_overlap
from verifguard.evaluator.withheld import WithheldReason, get_withheld_reason
from verifguard.git.objects import EXECUTABLE, REGULAR, SUBMODULE, SYMLINK, TreeEntry
from verifguard.git.tree import MAX_FILE_BYTES, decode_text, read_entry
from verifguard.util.credentials import is_code_file, is_dotenv_file, parse_dotenv_values
from verifguard.util.escaping import escape_line
from verifguard.util.line_diff import Hunk, diff_lines
from verifguard.util.redaction import Redactor

CONTEXT_LINES = 30
GENERATED_CONTEXT_LINES = 3
# A file up to this length is shown whole, and so is a changed function up to the other.
WHOLE_FILE_LINES = 150
WHOLE_FUNCTION_LINES = 400
# Above this many changed characters, a generated file is named and not shown.
MAX_GENERATED_LENGTH = 20_000
BINARY_SAMPLE_BYTES = 65_536
MAX_CONTROL_CHARACTER_RATIO = 0.2
FILE_TYPES = {REGULAR: "file", EXECUTABLE: "executable file", SYMLINK: "symlink", SUBMODULE: "submodule"}

CONFIG_SUFFIXES = (".toml", ".yml", ".yaml", ".ini", ".cfg")
GENERATED_PATH = re.compile(r"(?:-lock\.(?:json|yaml)|\.(?:lock|map|svg)|(?:^|/)(?:go\.sum|npm-shrinkwrap\.json))\Z")
CONTROL_CHARACTER = re.compile("[\0-\b\x0e-\x1a\ufffd]")


class Sign(StrEnum):
    ADDED = "+"
    REMOVED = "-"
    CONTEXT = " "
    HEADER = "@"


class DiffLine(NamedTuple):
    sign: Sign
    # One-based, in the new file. A removed line has the number of the line that follows it there.
    number: int
    text: str


class FileDiff(NamedTuple):
    path: str
    status: str
    lines: Sequence[DiffLine] = ()
    withheld_reason: WithheldReason | None = None
    changed_functions: Sequence[str] = ()

    @property
    def edits(self) -> list[str]:
        return [line.sign + line.text for line in self.lines if line.sign in (Sign.ADDED, Sign.REMOVED)]

    @property
    def digest(self) -> str:
        """Identifies the edits wherever a rebase moves them."""
        return sha256(ascii((self.path, self.status, self.edits)).encode()).hexdigest()


def create_redactor(change: Change) -> Redactor:
    """Return a redactor that also knows the dotenv files in `change`, which a server has nowhere on disk."""
    values: set[str] = set()
    for path in filter(is_dotenv_file, change.files):
        values |= parse_dotenv_values(change.files[path].old_text) | parse_dotenv_values(change.files[path].new_text)
    return Redactor(change.git.root, values)


def build_file_diffs(change: Change, redactor: Redactor) -> Iterator[FileDiff]:
    reasons_by_blob = {}
    for path, file in change.files.items():
        reason = get_withheld_reason(path)
        if reason:
            reasons_by_blob.update(dict.fromkeys(_list_blob_ids(file), reason))
    for path, file in sorted(change.files.items()):
        reason = get_withheld_reason(path)
        if not is_code_file(path):
            # A copy or a rename of a withheld file is withheld too.
            for blob_id in _list_blob_ids(file):
                reason = reason or reasons_by_blob.get(blob_id)
        if reason:
            yield FileDiff(path, _describe_status(file), withheld_reason=reason)
        else:
            yield _build_file_diff(file, redactor)


def format_file_diff(diff: FileDiff) -> str:
    heading = f"path: {escape_line(diff.path)}\nstatus: {diff.status}"
    if diff.withheld_reason:
        return f"{heading}\ncontent withheld: {diff.withheld_reason}"
    return "\n".join([heading, *(line.sign + line.text for line in diff.lines)])


def split_lines(text: str) -> list[str]:
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def _list_blob_ids(file: ChangedFile) -> list[str]:
    return [entry.oid for entry in (file.old_entry, file.new_entry) if entry]


def _describe_status(file: ChangedFile) -> str:
    types = [FILE_TYPES.get(entry.mode, "file") for entry in (file.old_entry, file.new_entry) if entry]
    if file.old_entry is None:
        return f"new {types[0]}"
    if file.new_entry is None:
        return f"deleted {types[0]}"
    if types[0] == types[1]:
        return f"edited {types[0]}"
    return f"was {types[0]}, now {types[1]}"


def _build_file_diff(file: ChangedFile, redactor: Redactor) -> FileDiff:
    diff = FileDiff(file.path, _describe_status(file))
    old_text = _read_text(file, file.old_entry)
    new_text = _read_text(file, file.new_entry, was_text=bool(old_text))
    if new_text is None or (old_text is None and file.new_entry is None):
        return diff._replace(withheld_reason=WithheldReason.BINARY)
    old_text = old_text or ""
    # The lines are compared before redaction, so that a changed secret still shows as an edit.
    hunks = diff_lines(split_lines(old_text), split_lines(new_text))
    old_lines = split_lines(redactor.redact_source(old_text, file.path))
    new_lines = split_lines(redactor.redact_source(new_text, file.path))

    if GENERATED_PATH.search(file.path):
        diff = diff._replace(lines=_format_hunks(old_lines, new_lines, hunks, GENERATED_CONTEXT_LINES, []))
        if sum(map(len, diff.edits)) > MAX_GENERATED_LENGTH:
            return diff._replace(lines=(), withheld_reason=WithheldReason.GENERATED)
        return diff

    functions = []
    for function in list_functions(file.path, new_text):
        if any(ranges_overlap(function.lines, hunk.new) for hunk in hunks):
            functions.append(function)
    context = CONTEXT_LINES
    if len(new_lines) <= WHOLE_FILE_LINES:
        context = WHOLE_FILE_LINES
    lines = _format_hunks(old_lines, new_lines, hunks, context, functions)
    return diff._replace(lines=lines, changed_functions=[function.qualified_name for function in functions])


def _read_text(file: ChangedFile, entry: TreeEntry | None, *, was_text: bool = False) -> str | None:
    """Return one side's text, or None if it is binary. Source counts as text whatever bytes it holds."""
    if entry is None:
        return ""
    if entry.mode == SUBMODULE:
        return f"commit {entry.oid}"
    is_source = is_code_file(file.path) or file.path.lower().endswith(CONFIG_SUFFIXES) or entry.mode == SYMLINK
    info = file.git.get_object_info(entry.oid)
    if info and info.size > MAX_FILE_BYTES and not is_source:
        return None
    content = read_entry(file.git, file.path, entry)
    if is_source or was_text or content.startswith(b"#!") or not _is_binary(content):
        return decode_text(content)
    return None


def _is_binary(content: bytes) -> bool:
    sample = content[:BINARY_SAMPLE_BYTES].decode(errors="replace")
    return len(CONTROL_CHARACTER.findall(sample)) > len(sample) * MAX_CONTROL_CHARACTER_RATIO


def _format_hunks(
    old_lines: list[str], new_lines: list[str], hunks: Sequence[Hunk], context: int, functions: Sequence[FunctionSpan]
) -> list[DiffLine]:
    """Return a unified diff in which each hunk has `context` lines around it, and all of its function."""
    lines: list[DiffLine] = []

    def add_new_lines(sign: Sign, start: int, stop: int) -> None:
        lines.extend(DiffLine(sign, index + 1, escape_line(new_lines[index])) for index in range(start, stop))

    for window, group in _group_hunks(hunks, context, functions, len(new_lines)):
        old_start = group[0].old.start - (group[0].new.start - window.start)
        old_stop = group[-1].old.stop + (window.stop - group[-1].new.stop)
        header = f"@ -{_format_range(range(old_start, old_stop))} +{_format_range(window)} @@"
        # The name tells which class a method belongs to.
        names = [function.qualified_name for function in functions if ranges_overlap(function.lines, window)]
        lines.append(DiffLine(Sign.HEADER, window.start + 1, escape_line(" ".join([header, *names[:1]]))))
        position = window.start
        for hunk in group:
            add_new_lines(Sign.CONTEXT, position, hunk.new.start)
            number = min(hunk.new.start + 1, len(new_lines))
            lines.extend(DiffLine(Sign.REMOVED, number, escape_line(old_lines[index])) for index in hunk.old)
            add_new_lines(Sign.ADDED, hunk.new.start, hunk.new.stop)
            position = hunk.new.stop
        add_new_lines(Sign.CONTEXT, position, window.stop)
    return lines


def _group_hunks(
    hunks: Sequence[Hunk], context: int, functions: Sequence[FunctionSpan], line_count: int
) -> list[tuple[range, list[Hunk]]]:
    """Return each window of new lines to show, with the hunks in it."""
    groups: list[tuple[range, list[Hunk]]] = []
    for hunk in hunks:
        start = max(0, hunk.new.start - context)
        stop = min(line_count, hunk.new.stop + context)
        for function in functions:
            if len(function.lines) <= WHOLE_FUNCTION_LINES and ranges_overlap(function.lines, hunk.new):
                start = min(start, function.lines.start)
                stop = max(stop, function.lines.stop)
        if groups and start <= groups[-1][0].stop:
            window, group = groups[-1]
            group.append(hunk)
            groups[-1] = (range(window.start, max(stop, window.stop)), group)
        else:
            groups.append((range(start, stop), [hunk]))
    return groups


def _format_range(indexes: range) -> str:
    # An empty range is named after the line before it.
    if not indexes:
        return f"{indexes.start},0"
    return f"{indexes.start + 1},{len(indexes)}"
