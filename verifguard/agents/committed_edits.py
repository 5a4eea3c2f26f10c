"""Judge the edits that remain in an agent's commits after it restored the files."""

from verifguard import changes, gate
from verifguard.change import Change
from verifguard.finding import Verdict
from verifguard.git.tree import Tree
from verifguard.request import Request

ADVICE = "This is in your commits, although the worktree's file differs. Correct the file, and commit that."


def check_committed_edits(change: Change, start_commit: Tree) -> Verdict:
    """Run `check` on the files that were committed since `start_commit` and now differ from HEAD."""
    head = changes.get_head_tree(change.git)
    committed_diff = start_commit.diff(head)
    if not committed_diff:
        return Verdict()
    uncommitted_diff = change.head.diff(head)
    entries = {path: new_entry for path, (_, new_entry) in committed_diff.items() if path in uncommitted_diff}
    if not entries:
        return Verdict()
    verdict = gate.judge(change.replace(head=change.head.with_entries(entries), diff=None), Request(("check",)))
    findings = [finding._replace(advice=ADVICE) for finding in verdict.findings if finding.path in entries]
    return verdict._replace(findings=findings)
