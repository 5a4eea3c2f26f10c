"""Build the record of what a person approves."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from verifguard import approval
from verifguard.approval.edits import compute_edits
from verifguard.approval.matching import get_changed_sections
from verifguard.approval.record import ApprovalRecord, ApprovedFile
from verifguard.change import Change
from verifguard.finding import Finding
from verifguard.protected_files import ProtectedFiles
from verifguard.util.redaction import redact


def get_timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def draft_record(
    change: Change, paths: Iterable[str], findings: Sequence[Finding], reason: str, *, is_waiver: bool = False
) -> ApprovalRecord:
    """Return an unsigned record that approves `findings` and the edits to `paths`."""
    protected_files = ProtectedFiles(change.trusted, change.manifest)
    files = {}
    for path in sorted(paths):
        file = change.files[path]
        new_oid = ""
        if file.new_entry is not None:
            new_oid = file.new_entry.oid
        files[path] = ApprovedFile(compute_edits(file), get_changed_sections(protected_files, file), new_oid)

    waived_tree = ""
    if is_waiver:
        waived_tree = approval.write_tree_without_records(change)
    return ApprovalRecord(
        approver=change.git.get_config("user.email") or "a person",
        reason=redact(reason),
        time=get_timestamp(),
        root_commit="",
        findings=[approval.summarize_finding(finding) for finding in findings],
        files=files,
        base_commit=change.git.resolve_commit(change.base.revision) or "",
        waived_tree=waived_tree,
    )
