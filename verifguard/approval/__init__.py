"""Apply approvals to a change: approved edits, approved findings and waived faults."""

from collections.abc import Mapping, Sequence

from verifguard.approval.storage import APPROVALS_DIRECTORY, load_valid_records
from verifguard.change import Change
from verifguard.finding import Finding, LayerResult, Verdict, get_rejections
from verifguard.git.objects import TreeEntry
from verifguard.request import Request
lazy from verifguard.approval import lapses
lazy from verifguard.approval.matching import ApprovalMatcher, is_applicable
lazy from verifguard.approval.record import ApprovalRecord
lazy from verifguard.util.redaction import redact

__all__ = ["APPROVALS_DIRECTORY"]


def get_approved_entries(change: Change, approvers: Mapping[str, str]) -> tuple[dict[str, TreeEntry | None], list[str]]:
    """Return the effective base's entry for each file with an approved edit, and a note for each invalid record."""
    records, notes = load_valid_records(change, approvers)
    if not records:
        return {}, notes
    matcher = ApprovalMatcher(change, records)
    record_paths = {APPROVALS_DIRECTORY + record.file_name for record in records}
    entries = {}
    for path, file in change.files.items():
        entry = file.new_entry
        if path not in record_paths:
            entry = matcher.get_approved_entry(file)
        if entry != file.old_entry:
            entries[path] = entry
    return entries, notes


def summarize_finding(finding: Finding) -> str:
    """Return the text by which a record identifies a finding."""
    return _get_summary_prefix(finding) + redact(finding.message.partition("\n")[0])


def list_approved_findings(change: Change, request: Request) -> list[str]:
    """Return the summary of each finding in the records that are valid for `change`."""
    records, _ = load_valid_records(change, request.approvers)
    return [summary for record in records for summary in record.findings]


def remove_approved_findings(change: Change, request: Request, result: LayerResult) -> LayerResult:
    """Return `result` without the findings that a person was shown and approved, and with a note for each."""
    if not result.findings:
        return result
    records, _ = load_valid_records(change, request.approvers)
    findings = list(result.findings)
    notes = list(result.notes)
    for record in records:
        for finding in _select_approved_findings(change, record, findings):
            findings.remove(finding)
            notes.append(f"approved by {record.approver} ({record.reason}): {summarize_finding(finding)}")
    return result._replace(findings=findings, notes=notes)


def describe_lapsed_approvals(change: Change, request: Request, verdict: Verdict) -> list[str]:
    """Return a note for each rejected file whose approved lines were edited again."""
    records, _ = load_valid_records(change, request.approvers)
    rejected_paths = {finding.path for finding in get_rejections(verdict.findings)}
    notes = []
    for path in sorted(rejected_paths.intersection(change.files)):
        for record in records:
            if not is_applicable(change, record, path):
                continue
            line_ranges = lapses.find_lapsed_lines(change.files[path], record.files[path])
            if line_ranges:
                notes.append(
                    f"approval {record.id} by {record.approver} lapsed: "
                    f"{path} {lapses.format_line_ranges(line_ranges)} changed after it was granted."
                )
            # Older approvals of the file were superseded by this one.
            break
    return notes


def find_waiver(change: Change, request: Request) -> ApprovalRecord | None:
    """Return the record with which a person waived the missing verdict for exactly this head tree."""
    records, _ = load_valid_records(change, request.approvers)
    for record in records:
        if record.waived_tree and record.waived_tree == change.get_analysis(write_tree_without_records):
            return record
    return None


def write_tree_without_records(change: Change) -> str:
    record_paths = change.head.list_entries(APPROVALS_DIRECTORY.rstrip("/"))
    return change.head.with_entries(dict.fromkeys(record_paths)).oid


def _get_summary_prefix(finding: Finding) -> str:
    return f"{finding.rule} {finding.path}: "


def _select_approved_findings(change: Change, record: ApprovalRecord, findings: Sequence[Finding]) -> list[Finding]:
    changed_paths = {path for path in change.files if not path.startswith(APPROVALS_DIRECTORY)}
    approved_paths = {path for path in changed_paths if is_applicable(change, record, path)}
    if not approved_paths:
        return []
    for path, approval in record.files.items():
        if not lapses.contains_approved_edits(change.head, path, approval):
            return []

    # A message can vary between runs of one tree. For any other tree, only the very same finding is approved.
    is_approved_tree = approved_paths == changed_paths and all(
        _has_result(change, record, path) for path in changed_paths
    )
    approved_findings = []
    for finding in findings:
        if is_approved_tree:
            is_approved = any(summary.startswith(_get_summary_prefix(finding)) for summary in record.findings)
        else:
            is_approved = summarize_finding(finding) in record.findings
        if is_approved:
            approved_findings.append(finding)
    return approved_findings


def _has_result(change: Change, record: ApprovalRecord, path: str) -> bool:
    entry = change.files[path].new_entry
    if entry is None:
        return not record.files[path].new_oid
    return entry.oid == record.files[path].new_oid
