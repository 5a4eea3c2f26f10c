"""What the commit and push hooks share."""

import os
import sys
from collections.abc import Callable

from verifguard import changes
from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import EXIT_PASS, Verdict
from verifguard.git.objects import Git
lazy from verifguard.ci.event_changes import find_job_change
lazy from verifguard.report.text import print_progress, render


def print_verdict(verdict: Verdict) -> int:
    """Print rejections in full and suspects briefly, and return the exit code."""
    if verdict.has_output:
        sys.stderr.write(render(verdict, brief_suspects=True))
    return verdict.exit_code


def is_in_commit() -> bool:
    """git sets this variable for the hooks of a commit or a merge, and `pre-commit run` does not."""
    return "GIT_INDEX_FILE" in os.environ


def get_framework_range(git: Git) -> Change | None:
    """Return the change of `pre-commit run --from-ref A --to-ref B`."""
    start = os.environ.get("PRE_COMMIT_FROM_REF")
    end = os.environ.get("PRE_COMMIT_TO_REF")
    if not start or not end:
        return None
    return changes.between(git, f"{start}...{end}")


def judge_ci_event(git: Git, judge: Callable[[Change], Verdict]) -> int:
    """`pre-commit run --all-files` stages nothing. Judge the job's pull request or push, or say that there is none."""
    try:
        change = find_job_change(git)
    except Fault as fault:
        # A lint job need not be able to fetch history. The pull request job is the one that must reach a verdict.
        print_progress(f"nothing was judged: {fault}")
        return EXIT_PASS
    if change is None:
        print_progress("nothing to judge: nothing is staged, and this run is for no pull request or pushed range.")
        return EXIT_PASS
    return print_verdict(judge(change))
