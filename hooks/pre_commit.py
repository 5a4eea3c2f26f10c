"""The commit hook of pre-commit and prek. Its arguments are the rule ids to apply; none means all of `check`."""

import os

from verifguard import changes, gate
from verifguard.change import Change
from verifguard.check.rules import load_all_rules
from verifguard.finding import EXIT_PASS, EXIT_REJECT
from verifguard.git.objects import Git
from verifguard.manifest import PRE_COMMIT_CONFIG
from verifguard.request import Request
from verifguard.util import files
lazy from verifguard.git.hooks import get_hooks_directory
lazy from verifguard.report.text import print_progress
lazy from verifguard.server.boundary import judge_change

from ._common import get_framework_range, is_in_commit, judge_ci_event, print_verdict

PASS_STAMP_NAME = "verifguard-passed"
REMINDER_STAMP_NAME = "told-of-push-hook"


def main(argv: list[str]) -> int:
    git = Git()
    request = Request(("check",), rules=tuple(argv))
    change = get_framework_range(git)
    if change is not None:
        return print_verdict(gate.judge(change, request))

    preload_rules = None
    if not request.rules:
        preload_rules = load_all_rules
    change = changes.staged(git, while_waiting=preload_rules)
    if not change.files and not is_in_commit():
        return judge_ci_event(git, lambda job_change: judge_change(job_change, request))
    _remind_of_missing_push_hook(change)
    return judge_staged_change(change, request)


def judge_staged_change(change: Change, request: Request) -> int:
    # `commit -a` and `commit PATH` use a temporary index, which is gone by the time a person approves.
    uses_temporary_index = os.path.basename(os.environ.get("GIT_INDEX_FILE", "index")) != "index"
    if uses_temporary_index:
        change.label = changes.WORKTREE_LABEL
    verdict = gate.judge(change, request)
    if verdict.exit_code == EXIT_REJECT and uses_temporary_index and change.manifest.approvers:
        verdict = verdict.with_notes(
            "a signed approval counts only if the commit holds it. With `commit PATH`, name .verifguard too."
        )
    if verdict.exit_code == EXIT_PASS and not request.rules and is_in_commit():
        files.write_private(_get_stamp_path(change), _format_stamp(change))
    return print_verdict(verdict)


def consume_pass_stamp(change: Change) -> bool:
    """Return whether all of `check` has just passed exactly this change. A stamp can be used once."""
    path = _get_stamp_path(change)
    if files.read_optional(path) != _format_stamp(change):
        return False
    os.unlink(path)
    return True


def _get_stamp_path(change: Change) -> str:
    return os.path.join(change.git.git_dir, PASS_STAMP_NAME)


def _format_stamp(change: Change) -> str:
    return ascii((change.base.revision, change.diff))


def _remind_of_missing_push_hook(change: Change) -> None:
    """Without `default_install_hook_types`, `pre-commit install` omits the push hook. Say so once."""
    git = change.git
    stamp_path = os.path.join(git.state_dir, REMINDER_STAMP_NAME)
    if os.path.exists(os.path.join(git.common_dir, "hooks", "pre-push")) or os.path.exists(stamp_path):
        return
    if "verifguard-push" not in change.head.read_text(PRE_COMMIT_CONFIG):
        return
    if not os.path.exists(os.path.join(get_hooks_directory(git), "pre-push")):
        print_progress(
            "verifguard-push is configured, but no push hook is installed. Run `pre-commit install -t pre-push`."
        )
        files.write_private(stamp_path, "")
