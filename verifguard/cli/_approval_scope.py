"""Determine which findings block a change, and which files must be approved to clear them."""

from typing import NamedTuple

from verifguard import changes, gate
from verifguard.approval import APPROVALS_DIRECTORY
from verifguard.change import Change
from verifguard.finding import EXIT_FAULT, EXIT_PASS, EXIT_REJECT, REJECT, Finding, get_rejections
from verifguard.manifest import MANIFEST_PATH
from verifguard.report.progress import show_progress
from verifguard.request import Request
from verifguard.trust.effective_base import load_valid_manifest

CHECK_REQUEST = Request(("check",))


class ApprovalScope(NamedTuple):
    findings: list[Finding]
    paths: set[str]
    # The cause, if it is a missing verdict that blocks the change.
    fault: str = ""

    @property
    def is_empty(self) -> bool:
        return not self.findings and not self.paths and not self.fault


def select_unpushed_commits(change: Change, *, from_adoption: bool = True) -> Change:
    """Return the commits that are not on a shared branch, or `change` if there is no commit."""
    head_commit = change.git.resolve_commit("HEAD")
    if head_commit is None:
        return change
    return changes.pushed(change.git, head_commit, from_adoption=from_adoption)


def prepare_change(change: Change) -> Change:
    """Return `change` as `approve` judges it. Raise if it makes the manifest invalid."""
    if MANIFEST_PATH in change.files:
        load_valid_manifest(change.head)
    # A finding that could be deferred to a review can still be approved.
    return gate.resolve_manifest(change.replace(policy=change.policy._replace(deferred_review=False)))


def compute_patch_scope(change: Change) -> ApprovalScope:
    """Return the scope of a proposed patch: all of it. It is only read, since nobody has accepted its code yet."""
    return ApprovalScope(get_rejections(gate.judge(change, CHECK_REQUEST).findings), set(change.files))


def compute_scope(change: Change) -> ApprovalScope:
    verdict = gate.judge(change, CHECK_REQUEST)
    if verdict.exit_code == EXIT_REJECT:
        return _compute_check_scope(change, get_rejections(verdict.findings))

    with show_progress(Request()) as request:
        if verdict.exit_code == EXIT_PASS:
            verdict = gate.judge_push(change, request)
        if verdict.exit_code == EXIT_PASS and change.manifest.push.layers != request.layers:
            # A layer that the push leaves to CI can still reject there.
            verdict = gate.judge(change, request)

    if verdict.exit_code == EXIT_FAULT:
        return ApprovalScope([], set(), verdict.fault)
    if verdict.exit_code == EXIT_REJECT:
        # A test run or a model judges the change as a whole.
        paths = {path for path in change.files if not path.startswith(APPROVALS_DIRECTORY)}
        return ApprovalScope(get_rejections(verdict.findings), paths)
    # Suspects reject under --strict.
    suspects = [finding._replace(level=REJECT) for finding in verdict.findings if finding.path in change.files]
    return ApprovalScope(suspects, {finding.path for finding in suspects})


def _compute_check_scope(change: Change, rejections: list[Finding]) -> ApprovalScope:
    findings = list(rejections)
    paths: set[str] = set()
    # Approving one file can cause a finding in another, such as the file that its tests moved from.
    while True:
        new_paths = {finding.path for finding in rejections if finding.path in change.files} - paths
        if not new_paths:
            return ApprovalScope(list(dict.fromkeys(findings)), paths)
        paths |= new_paths
        remaining = change.with_base_entries({path: change.files[path].new_entry for path in paths})
        if MANIFEST_PATH in paths:
            manifest = load_valid_manifest(change.head)._replace(approvers=change.manifest.approvers)
            remaining = remaining.replace(manifest=manifest)
        rejections = get_rejections(gate.judge(remaining, CHECK_REQUEST).findings)
        findings += rejections
