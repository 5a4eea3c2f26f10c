"""Represent an approved edit as line digests, and find it again in a file that has changed since."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import NamedTuple

from verifguard.change import ChangedFile
from verifguard.git.objects import SUBMODULE, Git, TreeEntry
from verifguard.git.tree import decode_text
from verifguard.util.line_diff import Hunk, diff_lines

# Larger files and binary files are approved whole.
MAX_TEXT_BYTES = 2**20
ABSENT_HEADER = b"absent"
OPAQUE_HEADER = b"object "


class Edit(NamedTuple):
    """The digests of one hunk's old and new lines, with one line of context on each side."""

    before: tuple[str, ...]
    after: tuple[str, ...]


def compute_edits(file: ChangedFile) -> list[Edit]:
    old_digests = read_digests(file.git, file.old_entry)
    new_digests = read_digests(file.git, file.new_entry)
    groups: list[Hunk] = []
    for hunk in diff_lines(old_digests, new_digests):
        # Hunks whose context lines touch or overlap form one edit.
        if groups and hunk.old.start - groups[-1].old.stop <= 2:
            previous = groups.pop()
            hunk = Hunk(range(previous.old.start, hunk.old.stop), range(previous.new.start, hunk.new.stop))
        groups.append(hunk)
    return [Edit(_get_with_context(old_digests, old), _get_with_context(new_digests, new)) for old, new in groups]


def read_digests(git: Git, entry: TreeEntry | None) -> list[str]:
    """Return the digest of a file's header, then of each line. The index of a digest is thus its line number."""
    return _compute_digests(_read_lines(git, entry))


def is_file_addition(edits: Sequence[Edit]) -> bool:
    absent_file = tuple(_compute_digests([ABSENT_HEADER]))
    return any(edit.before == absent_file for edit in edits)


def find_occurrences(digests: Sequence[str], expected: tuple[str, ...]) -> list[int]:
    """Return each index at which `digests` contains the sequence `expected`."""
    indexes = []
    for index, digest in enumerate(digests):
        if digest == expected[0] and tuple(digests[index : index + len(expected)]) == expected:
            indexes.append(index)
    return indexes


def apply_approved_edits(file: ChangedFile, groups: Sequence[Sequence[Edit]]) -> TreeEntry | None:
    """Return the file's old entry, plus each group of edits that its new content still contains in full.

    `groups` is ordered newest first. The edits are reverted in the new content. What that removes is approved, and is
    applied to the old content wherever the two still agree.
    """
    old_lines = _read_lines(file.git, file.old_entry)
    new_lines = _read_lines(file.git, file.new_entry)
    old_digests = _compute_digests(old_lines)
    new_digests = _compute_digests(new_lines)
    unapproved = _revert_groups(new_digests, groups, old_digests)
    if unapproved == old_digests:
        return file.new_entry

    unapproved_hunks = diff_lines(unapproved, old_digests)
    for hunk in reversed(diff_lines(unapproved, new_digests)):
        offset = _get_line_offset(hunk.old, unapproved_hunks, len(unapproved))
        if offset is not None:
            old_lines[hunk.old.start + offset : hunk.old.stop + offset] = new_lines[hunk.new.start : hunk.new.stop]
    return _write_entry(file.git, old_lines)


def apply_fewest_hunks(file: ChangedFile, is_sufficient: Callable[[str], bool]) -> TreeEntry | None:
    """Return the file's old entry, plus only the hunks without which `is_sufficient(text)` is false."""
    old_lines = _read_lines(file.git, file.old_entry)
    lines = _read_lines(file.git, file.new_entry)
    for old, new in reversed(diff_lines(_compute_digests(old_lines), _compute_digests(lines))):
        reverted = [*lines[: new.start], *old_lines[old.start : old.stop], *lines[new.stop :]]
        if is_sufficient(decode_text(b"".join(reverted[1:]))):
            lines = reverted
    return _write_entry(file.git, lines)


def _read_lines(git: Git, entry: TreeEntry | None) -> list[bytes]:
    """Return a header with the file's mode, then its lines. An addition or a deletion is thus an ordinary edit."""
    if entry is None:
        return [ABSENT_HEADER]
    if entry.mode != SUBMODULE:
        info = git.get_object_info(entry.oid)
        if info is not None and info.size <= MAX_TEXT_BYTES:
            content = git.read_object(entry.oid)
            if b"\0" not in content:
                return [entry.mode.encode(), *content.splitlines(keepends=True)]
    return [OPAQUE_HEADER + f"{entry.mode} {entry.oid}".encode()]


def _write_entry(git: Git, lines: list[bytes]) -> TreeEntry | None:
    header, *content_lines = lines
    if header == ABSENT_HEADER:
        return None
    if header.startswith(OPAQUE_HEADER):
        mode, oid = header.removeprefix(OPAQUE_HEADER).decode().split()
        return TreeEntry(mode, oid)
    return TreeEntry(header.decode(), git.write_blob(b"".join(content_lines)))


def _compute_digests(lines: list[bytes]) -> list[str]:
    # The prefix keeps a line of content from having the digest of a header.
    header, *content_lines = lines
    prefixed_lines = [b"\0" + header, *(b"\1" + line for line in content_lines)]
    return [sha256(line).hexdigest()[:32] for line in prefixed_lines]


def _get_with_context(digests: list[str], indexes: range) -> tuple[str, ...]:
    return tuple(digests[max(indexes.start - 1, 0) : indexes.stop + 1])


def _get_line_offset(indexes: range, hunks: Sequence[Hunk], line_count: int) -> int | None:
    """Return how far `hunks` shift the lines at `indexes`, or None unless those lie in one run of equal lines."""
    run_start = 0
    offset = 0
    for hunk in [*hunks, Hunk(range(line_count, line_count), range(0))]:
        run_end = hunk.old.start
        if run_start < run_end and run_start <= indexes.start and indexes.stop <= run_end:
            return offset
        run_start = hunk.old.stop
        offset = hunk.new.stop - hunk.old.stop
    return None


def _revert_groups(digests: list[str], groups: Sequence[Sequence[Edit]], base: list[str]) -> list[str]:
    # A state that a later approval replaced is no longer approved.
    superseded: set[tuple[str, ...]] = set()
    for group in groups:
        if digests == base:
            break
        reverted = None
        if superseded.isdisjoint(edit.after for edit in group):
            reverted = _revert_group(digests, group, base)
        if reverted is None:
            superseded.update(edit.before for edit in group)
        else:
            digests = reverted
    return digests


def _revert_group(digests: list[str], group: Sequence[Edit], base: list[str]) -> list[str] | None:
    """Return `digests` without the edits of `group`, or None if one of them is missing."""
    for edit in group:
        candidates = []
        for index in find_occurrences(digests, edit.after):
            candidates.append([*digests[:index], *edit.before, *digests[index + len(edit.after) :]])
        if not candidates:
            return None
        if len(candidates) == 1:
            digests = candidates[0]
        else:
            # Of several occurrences, the approved one is that whose revert comes closest to the base.
            digests = min([digests, *candidates], key=lambda candidate: _count_differing_lines(base, candidate))
    return digests


def _count_differing_lines(old_digests: list[str], new_digests: list[str]) -> int:
    return sum(len(hunk.old) + len(hunk.new) for hunk in diff_lines(old_digests, new_digests))
