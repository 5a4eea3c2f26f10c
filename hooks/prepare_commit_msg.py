"""The commit hook that git calls directly, or through husky or lefthook.

git runs prepare-commit-msg after the formatters of pre-commit, and also under --no-verify. It can abort the commit.
"""

from verifguard import changes
from verifguard.finding import EXIT_PASS
from verifguard.git.objects import Git
from verifguard.request import Request

from .pre_commit import consume_pass_stamp, judge_staged_change


def main(argv: list[str]) -> int:
    change = changes.staged(Git())
    if not change.files or consume_pass_stamp(change):
        return EXIT_PASS
    return judge_staged_change(change, Request(("check",)))
