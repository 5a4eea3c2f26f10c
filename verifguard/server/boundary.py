"""Judge a change where only signed approvals count."""

from verifguard import gate
from verifguard.change import Change
from verifguard.finding import EXIT_REJECT, Verdict
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, InvalidManifestError, parse_manifest
from verifguard.request import Request


def judge_change(change: Change, request: Request) -> Verdict:
    """Return the gate's verdict. If the manifest lists no approvers, a rejection says how to get a signature."""
    verdict = gate.judge(change, request)
    if verdict.exit_code != EXIT_REJECT or gate.resolve_manifest(change).manifest.approvers:
        return verdict
    if request.approvers:
        advice = f"Add `--key FILE` to `approve`, with the key of {' or '.join(request.approvers)}."
    else:
        advice = "Name the first approver with `verifguard protect --approver`, or in the CI job's settings."
    return verdict.with_notes(f"an unsigned approval does not count here. {advice}")


def select_trusted_tree(branch_tip: Tree, default_branch_tip: Tree) -> Tree:
    """Return the tree whose manifest guards a branch: its own tip, unless only the default branch has a manifest."""
    if default_branch_tip.has_file(MANIFEST_PATH) and not branch_tip.has_file(MANIFEST_PATH):
        return default_branch_tip
    return branch_tip


def is_report_only(trusted_tree: Tree) -> bool:
    """Return whether the manifest has `mode = "report"`, for errors that occur outside the gate."""
    try:
        return parse_manifest(trusted_tree.read_text(MANIFEST_PATH)).is_report_only
    except InvalidManifestError:
        return False


def create_unenforced_verdict(reason: str) -> Verdict:
    """Return the pass that replaces a refusal or a fault under `mode = "report"`."""
    return Verdict(notes=[f'not blocked, since mode = "report": {reason}'], is_report_only=True)
