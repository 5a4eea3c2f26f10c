"""The approval record, and its stored format."""

import json
from hashlib import sha256
from typing import Any, NamedTuple

from verifguard.approval.edits import Edit

VERSION = 1
ID_LENGTH = 12


class ApprovedFile(NamedTuple):
    edits: list[Edit]
    # For each protected section that changed, its digest before and after.
    sections: dict[str, list[str]]
    # The blob id of the new content; empty for a deletion.
    new_oid: str


class ApprovalRecord(NamedTuple):
    approver: str
    reason: str
    # ISO 8601 in UTC, so that it sorts as text.
    time: str
    # A root commit, which ties a signed record to one project.
    root_commit: str
    # A summary of each finding that the approver was shown.
    findings: list[str]
    files: dict[str, ApprovedFile]
    base_commit: str = ""
    # The id of the tree, without its approval records, whose missing verdict is waived.
    waived_tree: str = ""
    public_key: str = ""
    signature: str = ""

    @property
    def payload(self) -> bytes:
        """The signed bytes. They are canonical JSON, so that line endings cannot break a signature."""
        data = _to_json(self._replace(signature=""))
        return json.dumps(data, sort_keys=True, separators=(",", ":")).encode()

    @property
    def file_name(self) -> str:
        """A digest of the content, so that branches never conflict and a used record cannot return under a new name."""
        return sha256(self.payload).hexdigest()[:32] + ".json"

    @property
    def id(self) -> str:
        return self.file_name[:ID_LENGTH]


def serialize_record(record: ApprovalRecord) -> str:
    return json.dumps(_to_json(record), indent=2) + "\n"


def parse_record(text: str) -> ApprovalRecord:
    """Raise ValueError, with the cause, unless `text` is a complete record."""
    try:
        data = json.loads(text)
        if data["version"] != VERSION:
            raise ValueError(f"its format is version {data['version']!r}, and this release reads version {VERSION}")
        record = _from_json(data)
        # An unknown key would not be covered by the signature.
        if data.keys() - _to_json(record).keys():
            raise TypeError
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not an approval record") from error
    return record


def require_string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


def _to_json(record: ApprovalRecord) -> dict[str, Any]:
    files = {}
    for path, file in record.files.items():
        edits = [{"before": " ".join(edit.before), "after": " ".join(edit.after)} for edit in file.edits]
        files[path] = {"edits": edits, "sections": file.sections, "result": file.new_oid}
    return {
        "version": VERSION,
        "who": record.approver,
        "reason": record.reason,
        "time": record.time,
        "repository": record.root_commit,
        "findings": record.findings,
        "files": files,
        "base": record.base_commit,
        "waived_tree": record.waived_tree,
        "key": record.public_key,
        "signature": record.signature,
    }


def _from_json(data: Any) -> ApprovalRecord:
    return ApprovalRecord(
        approver=require_string(data["who"]),
        reason=require_string(data["reason"]),
        time=require_string(data["time"]),
        root_commit=require_string(data["repository"]),
        findings=[require_string(summary) for summary in data["findings"]],
        files={path: _parse_file(file) for path, file in data["files"].items()},
        base_commit=require_string(data.get("base", "")),
        waived_tree=require_string(data.get("waived_tree", "")),
        public_key=require_string(data.get("key", "")),
        signature=require_string(data.get("signature", "")),
    )


def _parse_file(data: Any) -> ApprovedFile:
    edits = []
    for edit_data in data["edits"]:
        edit = Edit(tuple(edit_data["before"].split()), tuple(edit_data["after"].split()))
        if not edit.before or not edit.after:
            raise TypeError
        edits.append(edit)
    sections = {}
    for name, (before, after) in data["sections"].items():
        sections[name] = [require_string(before), require_string(after)]
    return ApprovedFile(edits, sections, require_string(data["result"]))
