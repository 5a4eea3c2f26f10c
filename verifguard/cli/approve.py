import os
import sys
from collections.abc import Mapping
from typing import NamedTuple

import click

from verifguard import changes
from verifguard.approval import APPROVALS_DIRECTORY, signing, storage
from verifguard.approval.drafting import draft_record
from verifguard.approval.record import ApprovalRecord
from verifguard.approval.requests import ApprovalRequest, delete_request, get_pending_request, save_request
from verifguard.change import BOUNDARY, COMMIT, RANGE, Change
from verifguard.cli._approval_scope import (
    ApprovalScope,
    compute_patch_scope,
    compute_scope,
    prepare_change,
    select_unpushed_commits,
)
from verifguard.cli._gate_options import change_options
from verifguard.cli._gate_runner import select_change
from verifguard.fault import Fault
from verifguard.git import history, patches
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.report.text import format_finding, format_message
from verifguard.trust.effective_base import load_valid_manifest
from verifguard.util.credentials import is_credential_file
from verifguard.util.escaping import escape_line, quote_lines
from verifguard.util.redaction import Redactor

MAX_PATCH_LINES = 2000
KEY_ADVICE = (
    "Use a key that an agent cannot use: one with a passphrase (ssh-keygen -t ed25519 -f ~/.ssh/verifguard) "
    "or on hardware (-t ed25519-sk)."
)


class SigningKey(NamedTuple):
    file: str
    public_key: str


def _require_person(key_file: str | None, skip_prompt: bool) -> None:
    if skip_prompt and not key_file:
        raise Fault("--yes only signs, so it needs --key FILE with an approver's key. Or answer at a terminal.")
    if not skip_prompt and not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise Fault(
            "approving is for a person, and this is not a terminal. "
            'Ask one to run this command, or run `verifguard request-approval --reason "why"`.'
        )


def _load_requested_change(request: ApprovalRequest) -> Change:
    """Return the change as it was when it was requested, so that later edits are not approved unseen."""
    git = Git()
    if os.path.isdir(request.worktree):
        worktree_git = Git(request.worktree)
        if os.path.samefile(worktree_git.common_dir, git.common_dir):
            git = worktree_git
    trees = []
    for revision in (request.base, request.head, request.trusted):
        info = git.get_object_info(revision)
        if info is None:
            raise Fault(f"git no longer has the content of request {request.id}. Ask for a new request.")
        trees.append(Tree(git, info.oid))

    base, head, trusted = trees
    policy = RANGE
    if request.label in (changes.STAGED_LABEL, changes.WORKTREE_LABEL):
        policy = COMMIT
    return Change(base, head, trusted=trusted, policy=policy)


def _select_signing_key(key_file: str | None, approvers: Mapping[str, str]) -> SigningKey | None:
    """Return the key to sign with, or None for a local approval."""
    if not key_file and not approvers:
        return None
    names = ", ".join(approvers)
    key_file = key_file or signing.find_key_file(approvers.values())
    if key_file is None:
        raise Fault(f"approvals here are signed by {names}. Give your key with --key FILE.\n{KEY_ADVICE}")
    public_key = signing.read_public_key(key_file)
    if approvers and public_key not in approvers.values():
        raise Fault(f"{key_file} is not a key that the trusted manifest lists. Ask one of: {names}.")
    return SigningKey(key_file, public_key)


def _print_scope(change: Change, scope: ApprovalScope, heading: str) -> None:
    for finding in scope.findings:
        click.echo(format_finding(finding._replace(advice="")))
    if scope.fault:
        click.echo(format_message(f"no verdict: {scope.fault}"))
        click.echo("You would waive the missing verdict, for this exact tree only.")
        return

    click.echo(heading)
    redactor = Redactor(change.git.root)
    for path in sorted(scope.paths):
        patch = f"{path}: a credential file, whose content is not shown"
        if not is_credential_file(path):
            patch = redactor.redact_source(patches.format_patch(change.base, change.head, [path], 2), path)
        click.echo("\n".join(quote_lines(patch, "  ", limit=MAX_PATCH_LINES)))


def _apply_patch(change: Change) -> None:
    if patches.apply_tree_diff(change.base, change.head):
        click.echo(escape_line(f"Applied the patch in {change.git.root}, and staged it."))
    else:
        click.echo(escape_line(f"Applied the patch in {change.git.root}. It is not staged."))


def _sign_record(change: Change, record: ApprovalRecord, key: SigningKey) -> ApprovalRecord:
    approvers = change.manifest.approvers or load_valid_manifest(change.head).approvers
    for name, public_key in approvers.items():
        if public_key == key.public_key:
            record = record._replace(approver=name)
            break
    record = storage.sign_and_stage_record(change, record, key.public_key, key.file)

    path = APPROVALS_DIRECTORY + record.file_name
    click.echo(f"Signed and staged {path}. Commit it with the change (name it in `commit PATH`), or on top.")
    head_commit = change.git.resolve_commit(change.head.revision)
    if head_commit and not change.head.overlay and not history.is_ancestor(change.git, head_commit, "HEAD"):
        click.echo(f"This branch does not have {head_commit[:12]}. Switch to the one that does before you commit.")
    if not change.manifest.approvers:
        click.echo("The trusted manifest lists no approvers, so it counts only on a server that lists this key.")
    return record


def _approve_change(
    change: Change, reason: str, key_file: str | None, skip_prompt: bool, is_patch: bool = False
) -> tuple[str, ...]:
    """Show the change, ask, and store the approval. Return the ids of the records, or none if none is needed."""
    change = prepare_change(change)
    key = _select_signing_key(key_file, change.manifest.approvers)
    judged_change = change
    if key is not None:
        # A signed record must satisfy the server, which trusts nothing else.
        judged_change = change.replace(policy=BOUNDARY)
    if is_patch:
        scope = compute_patch_scope(judged_change)
        heading = "You would apply and approve these edits:"
    else:
        scope = compute_scope(judged_change)
        heading = "You would approve these edits:"
    if scope.is_empty:
        click.echo("Nothing in this change needs an approval.")
        return ()

    _print_scope(change, scope, heading)
    if key is not None and signing.is_unprotected(key.file):
        click.echo(escape_line(f"{key.file} has no passphrase. {KEY_ADVICE}"))
    if not skip_prompt and not click.confirm("Approve?", default=False):
        raise Fault("not approved.")

    record = draft_record(change, scope.paths, scope.findings, reason, is_waiver=bool(scope.fault))
    if is_patch:
        _apply_patch(change)
        record = record._replace(base_commit=change.git.resolve_commit("HEAD") or "")
    record_ids = []
    if not change.manifest.approvers and not skip_prompt:
        storage.save_local_record(change.git, record)
        record_ids.append(record.id)
        click.echo(f"Approved on this machine, as {record.id}. Commit or push again.")
    if key is not None:
        record_ids.append(_sign_record(change, record, key).id)
    return tuple(record_ids)


def _approve_request(request_id: str, reason: str, key_file: str | None, skip_prompt: bool) -> None:
    git = Git()
    request = get_pending_request(git, request_id)
    click.echo(format_message(f"request {request.id} gives this reason:\n{request.reason}"))
    change = _load_requested_change(request)
    record_ids = _approve_change(change, reason or request.reason, key_file, skip_prompt, request.is_patch)
    if record_ids:
        save_request(git, request._replace(approval_ids=record_ids))
    else:
        delete_request(git, request)


@click.command("approve")
@change_options
@click.option("--reason", default="", metavar="TEXT", help="Why the change is right. Required without --request.")
@click.option("--request", "request_id", metavar="ID", help="Grant a pending request, and apply its patch if any.")
@click.option(
    "--key", "key_file", metavar="FILE", type=click.Path(exists=True, dir_okay=False), help="The SSH key to sign with."
)
@click.option("--yes", "skip_prompt", is_flag=True, help="Sign with no prompt. Needs --key.")
def command(selector: str, reason: str, request_id: str | None, key_file: str | None, skip_prompt: bool) -> None:
    """Let a rejected change through, as a person. With nothing staged, it takes the unpushed commits."""
    reason = reason.strip()
    if request_id and selector:
        raise click.UsageError("A request names its own change. Give --request or a change, not both.")
    if not request_id and not reason:
        raise click.UsageError("--reason must say why.")
    _require_person(key_file, skip_prompt)
    if request_id:
        _approve_request(request_id, reason, key_file, skip_prompt)
        return

    change = select_change(selector)
    if not selector and not change.files:
        # A server also judges the commit that adopts verifguard.
        change = select_unpushed_commits(change, from_adoption=not key_file)
    record_ids = _approve_change(change, reason, key_file, skip_prompt)
    if not record_ids and selector in ("", changes.STAGED_LABEL):
        click.echo("For edits that are not staged, add --worktree. For commits, give a range: origin/main...HEAD.")
