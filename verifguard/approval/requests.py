"""Approval requests: what an agent asks a person to approve. A request approves nothing."""

import json
import os
from hashlib import sha256
from typing import Any, NamedTuple

from verifguard.approval.record import ID_LENGTH, require_string
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.util.files import list_directory, read_optional, write_private

VERSION = 1


class ApprovalRequest(NamedTuple):
    reason: str
    time: str
    worktree: str
    # The CHANGE argument, and the commit or tree ids that it named when the request was made.
    label: str
    base: str
    head: str
    trusted: str
    # If true, `base..head` is a patch that has not been applied to the worktree.
    is_patch: bool
    findings: list[str]
    paths: list[str]
    # The ids of the records that granted the request; empty while it is pending.
    approval_ids: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """A digest of the trees, so that a repeated request replaces the earlier one."""
        return sha256(json.dumps([self.worktree, self.base, self.head]).encode()).hexdigest()[:ID_LENGTH]


def save_request(git: Git, request: ApprovalRequest) -> None:
    data = {
        "version": VERSION,
        "reason": request.reason,
        "time": request.time,
        "worktree": request.worktree,
        "change": request.label,
        "base": request.base,
        "head": request.head,
        "trusted": request.trusted,
        "patch": request.is_patch,
        "findings": request.findings,
        "paths": request.paths,
        "approvals": request.approval_ids,
    }
    write_private(_get_path(git, request), json.dumps(data, indent=2) + "\n")


def delete_request(git: Git, request: ApprovalRequest) -> None:
    os.unlink(_get_path(git, request))


def list_requests(git: Git) -> list[ApprovalRequest]:
    """Return the pending and granted requests of all worktrees, oldest first."""
    requests = []
    for path in list_directory(os.path.join(git.state_dir, "requests")):
        try:
            request = _parse_request(json.loads(read_optional(path) or ""))
        except ValueError, KeyError, TypeError:
            # A damaged file requests nothing.
            continue
        # The id is a digest of the trees, so a request whose trees were replaced no longer has its id.
        if path == _get_path(git, request):
            requests.append(request)
    return sorted(requests, key=lambda request: request.time)


def list_pending_requests(git: Git) -> list[ApprovalRequest]:
    return [request for request in list_requests(git) if not request.approval_ids]


def get_pending_request(git: Git, request_id: str) -> ApprovalRequest:
    for request in list_pending_requests(git):
        if request.id == request_id.strip().lower():
            return request
    raise Fault(f"there is no pending request {request_id!r}. `verifguard approvals` lists them.")


def describe_pending_requests(git: Git) -> list[str]:
    """Return one line for each pending request, to show to a person."""
    lines = []
    for request in list_pending_requests(git):
        reason = request.reason.partition("\n")[0]
        lines.append(f"an approval is requested ({reason}). To review it: verifguard approve --request {request.id}")
    return lines


def _get_path(git: Git, request: ApprovalRequest) -> str:
    return os.path.join(git.state_dir, "requests", f"{request.id}.json")


def _parse_request(data: Any) -> ApprovalRequest:
    if data["version"] != VERSION:
        raise ValueError(f"unknown version {data['version']!r}")
    return ApprovalRequest(
        reason=require_string(data["reason"]),
        time=require_string(data["time"]),
        worktree=require_string(data["worktree"]),
        label=require_string(data["change"]),
        base=require_string(data["base"]),
        head=require_string(data["head"]),
        trusted=require_string(data["trusted"]),
        is_patch=bool(data["patch"]),
        findings=[require_string(summary) for summary in data["findings"]],
        paths=[require_string(path) for path in data["paths"]],
        approval_ids=tuple(require_string(approval_id) for approval_id in data["approvals"]),
    )
