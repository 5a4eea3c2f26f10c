"""Match approval records against a change, to compute the entries of its effective base."""

import json
from collections.abc import Sequence
from hashlib import sha256

from verifguard.approval import edits
from verifguard.approval.record import ApprovalRecord, ApprovedFile
from verifguard.change import Change, ChangedFile
from verifguard.git import history
from verifguard.git.objects import TreeEntry
from verifguard.protected_files import ProtectedFiles


def compute_section_digests(protected_files: ProtectedFiles, path: str, text: str) -> dict[str, str] | None:
    """Return a digest of each protected section's parsed data, or None if `text` cannot be parsed."""
    try:
        sections = protected_files.read_sections(path, text)
    except ValueError:
        return None
    digests = {}
    for name, data in sections.items():
        digests[name] = sha256(json.dumps(data, sort_keys=True, default=str).encode()).hexdigest()
    return digests


def get_changed_sections(protected_files: ProtectedFiles, file: ChangedFile) -> dict[str, list[str]]:
    """Return the old and the new digest of each protected section that differs."""
    if not protected_files.has_protected_sections(file.path):
        return {}
    old = compute_section_digests(protected_files, file.path, file.old_text) or {}
    new = compute_section_digests(protected_files, file.path, file.new_text) or {}
    return {name: [old.get(name, ""), new.get(name, "")] for name in old | new if old.get(name) != new.get(name)}


def is_applicable(change: Change, record: ApprovalRecord, path: str) -> bool:
    """Return whether `record` has an approval for the changed file `path` that has not been used up."""
    approved_file = record.files.get(path)
    if approved_file is None:
        return False
    is_deletion = change.files[path].new_entry is None and not approved_file.new_oid
    if is_deletion:
        # A rename is approved whole: its deletion does not count without its addition.
        added_paths = [other for other, file in record.files.items() if edits.is_file_addition(file.edits)]
        return all(change.head.has_file(added_path) for added_path in added_paths)

    # A signed record is used up when it is merged. A local one is, once the base has had its result.
    git = change.git
    base_commit = git.resolve_commit(change.base.revision)
    if record.signature or not approved_file.new_oid or not base_commit or not git.resolve_commit(record.base_commit):
        return True
    return not history.has_blob_in_range(git, record.base_commit, base_commit, path, approved_file.new_oid)


class ApprovalMatcher:
    """`records` is ordered newest first."""

    def __init__(self, change: Change, records: Sequence[ApprovalRecord]) -> None:
        self.change = change
        self.records = records
        self.protected_files = ProtectedFiles(change.trusted, change.manifest, change.goals)

    def get_approved_entry(self, file: ChangedFile) -> TreeEntry | None:
        """Return the file's old entry, plus the approved part of its change."""
        approvals = [
            record.files[file.path] for record in self.records if is_applicable(self.change, record, file.path)
        ]
        if self.protected_files.get_reason(file.path) or self.protected_files.has_protected_sections(file.path):
            return self._match_protected_file(file, approvals)
        return self._match_unprotected_file(file, approvals)

    def _match_protected_file(self, file: ChangedFile, approvals: list[ApprovedFile]) -> TreeEntry | None:
        if not approvals:
            return file.old_entry
        # Apply all of a protected file's approved hunks or none: a subset was never reviewed.
        entry = edits.apply_approved_edits(file, [approval.edits for approval in approvals])
        remainder = ChangedFile(file.git, file.path, entry, file.new_entry)
        if entry == file.new_entry or not self._are_sections_approved(remainder, approvals):
            return entry

        # The approved sections were reformatted.
        expected = compute_section_digests(self.protected_files, file.path, file.new_text)

        def has_expected_sections(text: str) -> bool:
            return compute_section_digests(self.protected_files, file.path, text) == expected

        return edits.apply_fewest_hunks(remainder, has_expected_sections)

    def _match_unprotected_file(self, file: ChangedFile, approvals: list[ApprovedFile]) -> TreeEntry | None:
        candidates = [file]
        # A test file may have been renamed, in this change or in its base.
        if self.change.is_test(file.path):
            if file.old_entry and file.new_entry and not approvals:
                approvals = self._get_approvals_of_renamed_tests()
            elif file.new_entry is None and approvals:
                for added in self.change.files.values():
                    if added.old_entry is None and self.change.is_test(added.path):
                        candidates.append(ChangedFile(file.git, file.path, file.old_entry, added.new_entry))
        if not approvals:
            return file.old_entry

        single_edits = [[edit] for approval in approvals for edit in approval.edits]
        for candidate in candidates:
            entry = edits.apply_approved_edits(candidate, single_edits)
            if entry != file.old_entry:
                return entry
        return file.old_entry

    def _get_approvals_of_renamed_tests(self) -> list[ApprovedFile]:
        change = self.change
        approvals = []
        for record in self.records:
            for path, approval in record.files.items():
                if change.is_test(path) and not change.head.has_file(path) and not change.base.has_file(path):
                    approvals.append(approval)
        return approvals

    def _are_sections_approved(self, file: ChangedFile, approvals: list[ApprovedFile]) -> bool:
        if file.old_entry is None or file.new_entry is None:
            return False
        changed_sections = get_changed_sections(self.protected_files, file)
        for name, (old_digest, new_digest) in changed_sections.items():
            transitions = [approval.sections[name] for approval in approvals if name in approval.sections]
            if not _is_reachable(old_digest, new_digest, transitions):
                return False
        return bool(changed_sections)


def _is_reachable(old_digest: str, new_digest: str, transitions: list[list[str]]) -> bool:
    """Return whether the approved `transitions`, newest first, lead from `old_digest` to `new_digest`."""
    digest = new_digest
    for before, after in transitions:
        if digest == after:
            digest = before
        elif digest == before:
            # A later approval replaced this state.
            return False
        if digest == old_digest:
            return True
    return False
