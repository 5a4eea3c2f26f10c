import json
import os
from typing import Any

import click

from verifguard.approval import APPROVALS_DIRECTORY, storage
from verifguard.approval.record import ApprovalRecord
from verifguard.approval.requests import ApprovalRequest, delete_request, list_pending_requests, list_requests
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.git.patches import stage_file
from verifguard.util.escaping import escape_line
from verifguard.util.redaction import Redactor


def _read_granted_records(git: Git) -> dict[str, ApprovalRecord]:
    """Return the local records and this worktree's signed ones, by path."""
    local_records = storage.read_records(storage.get_local_directory(git))
    return local_records | storage.read_records(os.path.join(git.root, APPROVALS_DIRECTORY))


def _serialize_request(request: ApprovalRequest) -> dict[str, Any]:
    return {
        "id": request.id,
        "time": request.time,
        "reason": request.reason,
        "paths": request.paths,
        "findings": request.findings,
        "patch": request.is_patch,
        "worktree": request.worktree,
    }


def _serialize_record(record: ApprovalRecord, request_id: str | None) -> dict[str, Any]:
    return {
        "id": record.id,
        "time": record.time,
        "reason": record.reason,
        "paths": list(record.files),
        "findings": record.findings,
        "who": record.approver,
        "signed": bool(record.signature),
        "request": request_id,
    }


def _list_approvals(git: Git) -> dict[str, list[dict[str, Any]]]:
    request_ids: dict[str, str] = {}
    for request in list_requests(git):
        request_ids |= dict.fromkeys(request.approval_ids, request.id)
    records = sorted(_read_granted_records(git).values(), key=lambda record: record.time)
    return {
        "pending": [_serialize_request(request) for request in list_pending_requests(git)],
        "granted": [_serialize_record(record, request_ids.get(record.id)) for record in records],
    }


def _print_approvals(approvals: dict[str, list[dict[str, Any]]]) -> None:
    for status, entries in approvals.items():
        for entry in entries:
            heading = f"{status}  {entry['id']}  {entry['time'][:10]}"
            if "who" in entry:
                heading += f"  by {entry['who']}"
            click.echo(escape_line(f"{heading}  {entry['reason']}"))
            for line in entry["findings"] or entry["paths"]:
                click.echo(escape_line(f"    - {line}"))
    if approvals["pending"]:
        click.echo("Review a pending request with `verifguard approve --request ID`.")
    elif not approvals["granted"]:
        click.echo("No approval is pending or granted.")


@click.group("approvals", invoke_without_command=True)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text")
@click.pass_context
def command(context: click.Context, output_format: str) -> None:
    """List pending requests and granted approvals, or revoke one."""
    if context.invoked_subcommand:
        return
    git = Git()
    approvals = Redactor(git.root).redact_data(_list_approvals(git))
    if output_format == "json":
        click.echo(json.dumps(approvals, indent=2))
    else:
        _print_approvals(approvals)


@command.command("revoke")
@click.argument("approval_id", metavar="ID")
def revoke_approval(approval_id: str) -> None:
    """Withdraw a pending request or a granted approval."""
    git = Git()
    ids = {approval_id.strip().lower()}
    requests = [request for request in list_requests(git) if not ids.isdisjoint([request.id, *request.approval_ids])]
    for request in requests:
        ids.update(request.approval_ids)
    records = {path: record for path, record in _read_granted_records(git).items() if record.id in ids}
    if not requests and not records:
        raise Fault(f"there is no request or approval {approval_id!r}. `verifguard approvals` lists them.")

    for path, record in records.items():
        os.unlink(path)
        click.echo(f"Revoked approval {record.id}.")
        if record.signature:
            stage_file(git, APPROVALS_DIRECTORY + os.path.basename(path))
            click.echo("Its signed record is removed from the index. If it was committed, commit the removal.")
    for request in requests:
        delete_request(git, request)
        click.echo(f"Withdrew request {request.id}.")
