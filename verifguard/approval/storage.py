"""Load and store approval records: local ones in the git directory, and signed ones in the tree."""

import os
from collections.abc import Mapping

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.git import history
from verifguard.git.objects import Git
from verifguard.util.files import list_directory, read_optional, write_atomically, write_private
lazy from verifguard.approval import signing
lazy from verifguard.approval.record import ApprovalRecord, parse_record, serialize_record
lazy from verifguard.git.patches import stage_file

APPROVALS_DIRECTORY = ".verifguard/approvals/"


def get_local_directory(git: Git) -> str:
    return os.path.join(git.state_dir, "approvals")


def read_records(directory: str) -> dict[str, ApprovalRecord]:
    """Return the records in `directory` by path. Signatures are not verified."""
    records = {}
    for path in list_directory(directory):
        try:
            records[path] = parse_record(read_optional(path) or "")
        except ValueError:
            # A damaged file approves nothing.
            continue
    return records


def load_valid_records(change: Change, approvers: Mapping[str, str]) -> tuple[list[ApprovalRecord], list[str]]:
    """Return the records that are valid for `change`, newest first, and a note for each signed one that is not."""
    records: list[ApprovalRecord] = []
    if change.policy.local_approvals and not change.manifest.approvers:
        records += read_records(get_local_directory(change.git)).values()
    notes = []
    for path, file in change.files.items():
        if path.startswith(APPROVALS_DIRECTORY) and file.old_entry is None:
            try:
                records.append(_load_signed_record(change, path, change.manifest.approvers or approvers))
            except ValueError as error:
                notes.append(f"{path} does not count here: {error}.")
    return sorted(records, key=lambda record: record.time, reverse=True), notes


def save_local_record(git: Git, record: ApprovalRecord) -> None:
    write_private(os.path.join(get_local_directory(git), record.file_name), serialize_record(record))


def sign_and_stage_record(change: Change, record: ApprovalRecord, public_key: str, key_file: str) -> ApprovalRecord:
    git = change.git
    trusted_commit = git.resolve_commit(change.trusted.revision) or git.resolve_commit("HEAD")
    if trusted_commit is None or history.is_shallow(git):
        raise Fault("a signed approval names the project's first commit. Commit once, or `git fetch --unshallow`.")
    record = record._replace(root_commit=history.find_root_commit(git, trusted_commit), public_key=public_key)
    record = record._replace(signature=signing.sign_payload(record.payload, key_file))
    if not signing.verify_signature(record.payload, record.signature, public_key):
        raise Fault(f"{key_file}.pub is not the public key of {key_file}. Remove it, or give the right key.")

    path = APPROVALS_DIRECTORY + record.file_name
    write_atomically(os.path.join(git.root, path), serialize_record(record))
    stage_file(git, path)
    return record


def _load_signed_record(change: Change, path: str, approvers: Mapping[str, str]) -> ApprovalRecord:
    """Raise ValueError, with the cause, if the record at `path` is not valid for `change`."""
    git = change.git
    record = parse_record(change.files[path].new_text)
    if record.public_key not in approvers.values():
        raise ValueError("its key is not a trusted approver's")
    has_expected_name = path == APPROVALS_DIRECTORY + record.file_name
    if not has_expected_name or not signing.verify_signature(record.payload, record.signature, record.public_key):
        raise ValueError("it was altered after it was signed")

    trusted_commit = git.resolve_commit(change.trusted.revision) or git.resolve_commit("HEAD") or ""
    if not history.is_ancestor(git, record.root_commit, trusted_commit):
        raise ValueError("it was signed for another repository, or this clone is too shallow to tell")
    if history.has_path_in_history(git, git.resolve_commit(change.base.revision) or trusted_commit, path):
        raise ValueError("it was used before")
    return record
