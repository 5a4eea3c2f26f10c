import codecs
import io

import click

from verifguard import changes
from verifguard.approval import summarize_finding
from verifguard.approval.drafting import get_timestamp
from verifguard.approval.requests import ApprovalRequest, save_request
from verifguard.change import Change
from verifguard.cli._approval_scope import compute_patch_scope, compute_scope, prepare_change, select_unpushed_commits
from verifguard.cli._gate_options import change_options
from verifguard.cli._gate_runner import select_change
from verifguard.fault import Fault
from verifguard.git.patches import apply_to_tree
from verifguard.git.tree import MAX_FILE_BYTES, Tree
from verifguard.report.text import get_program_command
from verifguard.util.redaction import redact


def _select_current_work(selector: str) -> Change:
    """Return the selected change. The default is the index, else the worktree, else the unpushed commits."""
    change = select_change(selector)
    if selector or change.files:
        return change
    change = changes.worktree(change.git)
    if change.files and not compute_scope(prepare_change(change)).is_empty:
        return change
    return select_unpushed_commits(change)


def _read_patch(patch_file: io.BufferedReader) -> bytes:
    patch = patch_file.read(MAX_FILE_BYTES + 1).removeprefix(codecs.BOM_UTF8)
    if len(patch) > MAX_FILE_BYTES:
        raise Fault(f"{patch_file.name} is past the limit of {MAX_FILE_BYTES // 2**20} MiB for a patch. Split it.")
    # git ends a header with LF even in a diff of CRLF files, so CRLF there means that the patch file was converted.
    if patch.partition(b"\n")[0].endswith(b"\r"):
        patch = patch.replace(b"\r\n", b"\n")
    return patch.removesuffix(b"\n") + b"\n"


def _get_revision(tree: Tree) -> str:
    if tree.overlay:
        return tree.oid
    return tree.revision


@click.command("request-approval")
@change_options
@click.option("--reason", required=True, metavar="TEXT", help="Why the change is needed.")
@click.option("--patch", "patch_file", type=click.File("rb"), metavar="FILE", help="An edit that you may not apply.")
def command(selector: str, reason: str, patch_file: io.BufferedReader | None) -> None:
    """Ask a person to approve the current findings, or to apply a patch. This approves nothing.

    The last line of output is the request's id.
    """
    if not reason.strip():
        raise click.UsageError("--reason must say why.")
    if patch_file is None:
        change = prepare_change(_select_current_work(selector))
        scope = compute_scope(change)
    else:
        work = select_change(selector or changes.WORKTREE_LABEL)
        patched_tree = apply_to_tree(work.head, _read_patch(patch_file))
        change = prepare_change(work.replace(base=work.head, head=patched_tree, diff=None))
        scope = compute_patch_scope(change)
    if scope.is_empty:
        raise Fault("nothing in this change needs an approval. To propose an edit that was denied, give --patch FILE.")

    request = ApprovalRequest(
        reason=redact(reason.strip()),
        time=get_timestamp(),
        worktree=change.git.root,
        label=change.label,
        base=_get_revision(change.base),
        head=_get_revision(change.head),
        trusted=_get_revision(change.trusted),
        is_patch=patch_file is not None,
        findings=[summarize_finding(finding) for finding in scope.findings],
        paths=sorted(scope.paths),
    )
    save_request(change.git, request)
    click.echo("The request is recorded, and nothing is approved yet. Stop, and ask a person to run:")
    click.echo(f"  {get_program_command()} approve --request {request.id}")
    click.echo(request.id)
