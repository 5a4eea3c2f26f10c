"""Select a change, run the gate on it and print the verdict. This module does not import click."""

import os
import sys

from verifguard import changes, gate
from verifguard.change import Change
from verifguard.check.rules import load_all_rules
from verifguard.fault import describe_error
from verifguard.finding import Verdict
from verifguard.git.objects import Git
from verifguard.git.tree import decode_text
from verifguard.manifest import MANIFEST_PATH, is_adopted, parse_manifest
from verifguard.request import Request
lazy from verifguard import goal, report
lazy from verifguard.report.progress import show_progress


def select_change(selector: str) -> Change:
    """Return the change that `--staged`, `--worktree` or a range selects. An empty selector means `--staged`."""
    git = Git()
    if selector in ("", changes.STAGED_LABEL):
        return changes.staged(git, load_all_rules)
    if selector == changes.WORKTREE_LABEL:
        return changes.worktree(git)
    return changes.between(git, selector, while_waiting=load_all_rules)


def with_draft_manifest(change: Change) -> Change:
    """Apply the worktree's uncommitted manifest, so that a layer can be tried before verifguard is adopted."""
    draft_path = os.path.join(change.git.root, MANIFEST_PATH)
    if not os.path.isfile(draft_path) or is_adopted(change.trusted):
        return change
    with open(draft_path, "rb") as file:
        return change.replace(manifest=parse_manifest(decode_text(file.read())))


def _judge_with_progress(change: Change, request: Request) -> Verdict:
    if request.is_only_layer("check"):
        return gate.judge(change, request)
    with show_progress(request) as displayed_request:
        return gate.judge(change, displayed_request)


def run_gate(request: Request, selector: str, output_format: str = "text", goal_path: str | None = None) -> int:
    """Print the verdict, and return its exit code."""
    try:
        change = select_change(selector)
        if "check" not in request.layers:
            change = with_draft_manifest(change)
        if goal_path:
            request = request._replace(goal=goal.load(goal_path))
            relative_path = os.path.relpath(os.path.realpath(goal_path), os.path.realpath(change.git.root))
            change = change.replace(goals=(relative_path,))
        verdict = _judge_with_progress(change, request)
    except Exception as error:
        verdict = Verdict(fault=describe_error(error))

    stream = sys.stdout
    if output_format == "text" and verdict.fault:
        stream = sys.stderr
    if output_format != "text" or verdict.has_output:
        stream.write(report.render(verdict, output_format))
        stream.flush()
    return verdict.exit_code
