"""The push hook.

git calls it with arguments, and every ref on stdin. pre-commit and prek call it with no arguments, and only the first
ref in the environment.
"""

import os
import sys
from typing import NamedTuple
lazy from pathlib import Path

from verifguard import changes, gate
from verifguard.change import Change
from verifguard.finding import EXIT_PASS, Verdict
from verifguard.git.bare import BRANCH_PREFIX
from verifguard.git.objects import Git
from verifguard.report.progress import show_progress
from verifguard.report.text import print_progress
from verifguard.request import Request
from verifguard.util import files
lazy from verifguard.git.hooks import get_hooks_directory
lazy from verifguard.install.native_hooks import is_own_script

from ._common import get_framework_range, judge_ci_event, print_verdict

RESULT_STAMP_NAME = "verifguard-pushed"


class PushedRef(NamedTuple):
    revision: str
    remote_ref: str
    old_tip: str


def main(argv: list[str]) -> int:
    git = Git()
    if argv:
        return _judge_refs_from_stdin(git)
    if "PRE_COMMIT_REMOTE_NAME" in os.environ or "PRE_COMMIT_REMOTE_BRANCH" in os.environ:
        return _judge_ref_from_framework(git)

    # `pre-commit run --hook-stage manual` has no push to judge.
    change = get_framework_range(git)
    if change is None:
        change = changes.staged(git)
        if not change.files:
            return judge_ci_event(git, _judge_with_progress)
    return print_verdict(_judge_with_progress(change))


def _judge_refs_from_stdin(git: Git) -> int:
    pushed_refs = []
    for line in filter(None, sys.stdin.buffer.read().splitlines()):
        # The first field is the user's own expression, which may contain spaces.
        _, revision, remote_ref, old_tip = os.fsdecode(line).rsplit(" ", 3)
        pushed_refs.append(PushedRef(revision, remote_ref, old_tip))
    exit_code = _judge_refs(git, pushed_refs)
    revisions = [pushed_ref.revision for pushed_ref in pushed_refs]
    files.write_private(_get_stamp_path(git), " ".join([str(exit_code), *revisions]))
    return exit_code


def _judge_ref_from_framework(git: Git) -> int:
    # git runs the hooks in its config, such as prek's, before the script in the hooks directory.
    script = Path(get_hooks_directory(git), "pre-push")
    if is_own_script(script) and os.access(script, os.X_OK):
        return EXIT_PASS
    env = os.environ
    # If the push holds the root commit, pre-commit sets only the branch.
    revision = env.get("PRE_COMMIT_TO_REF") or env.get("PRE_COMMIT_LOCAL_BRANCH") or "HEAD"
    exit_code = _consume_result_stamp(git, git.require_commit(revision))
    if exit_code is not None:
        return exit_code
    pushed_ref = PushedRef(revision, env.get("PRE_COMMIT_REMOTE_BRANCH", ""), env.get("PRE_COMMIT_FROM_REF", ""))
    return _judge_refs(git, [pushed_ref])


def _get_stamp_path(git: Git) -> str:
    return os.path.join(git.git_dir, RESULT_STAMP_NAME)


def _consume_result_stamp(git: Git, commit: str) -> int | None:
    """Return the exit code of `pre-push.legacy`, which the framework runs first, if it has just judged `commit`."""
    stamp = files.read_optional(_get_stamp_path(git))
    if not stamp:
        return None
    os.unlink(_get_stamp_path(git))
    exit_code, *revisions = stamp.split()
    if commit not in map(git.resolve_commit, revisions):
        return None
    return int(exit_code)


def _judge_refs(git: Git, pushed_refs: list[PushedRef]) -> int:
    exit_code = EXIT_PASS
    printed_notes: set[str] = set()
    for pushed_ref in pushed_refs:
        verdict = _judge_ref(git, pushed_ref)
        new_notes = [note for note in verdict.notes if note not in printed_notes]
        printed_notes.update(new_notes)
        print_verdict(verdict._replace(notes=new_notes))
        if verdict.exit_code != EXIT_PASS:
            print_progress(f"{pushed_ref.remote_ref} was not pushed.")
        exit_code = max(exit_code, verdict.exit_code)
    return exit_code


def _judge_ref(git: Git, pushed_ref: PushedRef) -> Verdict:
    commit = git.resolve_commit(pushed_ref.revision)
    # A deletion, or a tag of a blob or a tree.
    if commit is None:
        return Verdict()
    old_tip = None
    if pushed_ref.old_tip:
        old_tip = git.resolve_commit(pushed_ref.old_tip)
    branch = pushed_ref.remote_ref.removeprefix(BRANCH_PREFIX)
    change = changes.pushed(git, commit, branch, old_tip)
    # Unrelated history, such as notes or a built site, has none of the project's tests.
    if change.has_empty_base and change.trusted.revision != change.base.revision:
        return gate.judge(change, Request(("check",)))

    verdict = _judge_with_progress(change, branch)
    if not change.files and not verdict.has_output and pushed_ref.remote_ref.startswith(BRANCH_PREFIX):
        return verdict.with_notes(f"nothing to check: {branch} adds only verifguard's setup or already shared changes.")
    return verdict


def _judge_with_progress(change: Change, branch: str = "") -> Verdict:
    with show_progress(Request()) as request:
        return gate.judge_push(change, request, branch)
