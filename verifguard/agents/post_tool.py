"""Run `check` on a test file right after an edit, so that the agent corrects it before building on it."""

from collections.abc import Iterable

from verifguard.agents.context import HookContext
from verifguard.agents.events import Response
from verifguard.agents.session import Session
from verifguard.agents.tool_calls import analyze_tool_call, group_edits_by_worktree, resolve_edits
lazy from verifguard import check, gate
lazy from verifguard.agents import attribution, feedback
lazy from verifguard.agents.capture import capture_worktree, store_file
lazy from verifguard.agents.trusted_tree import load_trusted_manifest, load_trusted_tree
lazy from verifguard.change import AGENT, Change
lazy from verifguard.finding import Verdict
lazy from verifguard.git.objects import Diff
lazy from verifguard.git.tree import Tree
lazy from verifguard.git.worktree import has_other_changes
lazy from verifguard.project.paths import is_test_path
lazy from verifguard.request import Request


def check_edited_tests(context: HookContext, session: Session) -> Response:
    edits = resolve_edits(analyze_tool_call(context.input, context.root).edits)
    for root, edits_by_path in group_edits_by_worktree(edits, context.root).items():
        verdict = _check_files(session, root, edits_by_path)
        if verdict.findings and verdict.is_report_only:
            return Response(notice=feedback.format_report(verdict))
        if verdict.findings:
            return Response(feedback=feedback.format_early_feedback(verdict))
    return Response()


def _check_files(session: Session, root: str, paths: Iterable[str]) -> Verdict:
    """Return the findings on the test files among `paths`."""
    start = load_trusted_tree(session, root)
    manifest = load_trusted_manifest(start)
    test_paths = [path for path in paths if is_test_path(path, manifest.tests.paths)]
    diff = _diff_files(start, test_paths)
    if not diff:
        return Verdict()
    head = start.with_entries({path: new_entry for path, (_, new_entry) in diff.items()})
    change = Change(start, head, policy=AGENT, label="--worktree", diff=diff, manifest=manifest)
    if not check.run_rules(change):
        return Verdict()

    # The rest of the work can explain a finding, as when a test was moved. Capturing it costs several git processes.
    state = session.worktrees.get(root)
    if state is not None and has_other_changes(start.git, start.revision, diff):
        change = attribution.build_change(state, capture_worktree(start.git))
    verdict = gate.judge(change, Request(layers=("check",)))
    return verdict._replace(findings=[finding for finding in verdict.findings if finding.path in diff])


def _diff_files(start: Tree, paths: Iterable[str]) -> Diff:
    diff: Diff = {}
    for path in paths:
        entries = (start.get_entry(path), store_file(start.git, path))
        if entries[0] != entries[1]:
            diff[path] = entries
    return diff
