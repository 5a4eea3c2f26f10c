"""Find approved edits that were edited again, so that the approval no longer covers them."""

from verifguard.approval import edits
from verifguard.approval.record import ApprovedFile
from verifguard.change import ChangedFile
from verifguard.git.tree import Tree
from verifguard.util.line_diff import diff_lines


def contains_approved_edits(tree: Tree, path: str, approval: ApprovedFile) -> bool:
    digests = edits.read_digests(tree.git, tree.get_entry(path))
    return all(edits.find_occurrences(digests, edit.after) for edit in approval.edits)


def find_lapsed_lines(file: ChangedFile, approval: ApprovedFile) -> list[range]:
    """Return the line numbers in the new content that differ from what `approval` covers, within its edits."""
    new_digests = edits.read_digests(file.git, file.new_entry)
    approved_digests = edits.read_digests(file.git, file.old_entry)
    lapsed_regions = []
    for edit in approval.edits:
        occurrences = edits.find_occurrences(approved_digests, edit.before)
        if not occurrences:
            continue
        start = occurrences[0]
        approved_digests[start : start + len(edit.before)] = edit.after
        if not edits.find_occurrences(new_digests, edit.after):
            lapsed_regions.append(range(start, start + len(edit.after)))

    line_ranges = []
    last_line = max(len(new_digests) - 1, 1)
    for hunk in diff_lines(approved_digests, new_digests):
        if any(hunk.old.start < region.stop and region.start < hunk.old.stop for region in lapsed_regions):
            # A hunk that only deletes is reported at the line that follows it.
            first_line = min(max(hunk.new.start, 1), last_line)
            line_ranges.append(range(first_line, max(hunk.new.stop, first_line + 1)))
    return line_ranges


def format_line_ranges(line_ranges: list[range]) -> str:
    if len(line_ranges) == 1 and len(line_ranges[0]) == 1:
        return f"line {line_ranges[0].start}"
    parts = []
    for lines in line_ranges:
        if len(lines) == 1:
            parts.append(str(lines.start))
        else:
            parts.append(f"{lines.start}-{lines[-1]}")
    return f"lines {', '.join(parts)}"
