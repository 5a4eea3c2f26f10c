"""Build the change of a CI event from git objects. Nothing is checked out."""

from typing import NamedTuple

from verifguard import changes
from verifguard.change import BOUNDARY, Change
from verifguard.ci.environment import ORIGIN, PullRequest, Push, get_credentials, read_event
from verifguard.fault import Fault
from verifguard.git import history, merging
from verifguard.git.bare import BRANCH_PREFIX
from verifguard.git.fetching import FetchError, fetch_history
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.manifest import is_adopted
from verifguard.report.text import print_progress
from verifguard.server.boundary import select_trusted_tree

FETCHED_REF_PREFIX = "refs/verifguard/fetched/"


class BranchTips(NamedTuple):
    target: Tree
    default: Tree

    @property
    def trusted(self) -> Tree:
        return select_trusted_tree(self.target, self.default)


def fetch_branch_tips(git: Git, pull_request: PullRequest, *, refresh: bool) -> BranchTips:
    """Without `refresh`, the remote-tracking branches of a complete clone are used as they are."""
    remote = pull_request.target_remote
    try:
        target = _fetch_branch(git, remote, pull_request.target_branch, refresh=refresh)
    except FetchError:
        # A private project refuses the job token of a fork that is not on its allowlist.
        if not pull_request.fork_point:
            raise
        print_progress("this fork's pipeline cannot read the parent project, so the merge base supplies the rules.")
        _fetch_commit(git, pull_request.head)
        target = Tree(git, git.require_commit(pull_request.fork_point))
    if pull_request.default_branch == pull_request.target_branch:
        return BranchTips(target, target)
    return BranchTips(target, _fetch_branch(git, remote, pull_request.default_branch, refresh=refresh))


def build_merge_change(git: Git, pull_request: PullRequest, tips: BranchTips) -> Change:
    """Return what merging the pull request would change."""
    head = _fetch_commit(git, pull_request.head)
    if pull_request.queue_base:
        base = git.require_commit(pull_request.queue_base)
        return Change(Tree(git, base), Tree(git, head), trusted=tips.trusted, label=f"{base[:12]}..{head[:12]}")

    base = tips.target.revision
    tree_id, conflicts = merging.merge_trees(git, base, head)
    if conflicts:
        raise Fault(
            f"{conflicts[0]} conflicts with {pull_request.target_branch}. Merge or rebase, resolve it, and push again."
        )
    trial_merge = Tree(git, merging.create_dangling_commit(git, tree_id, base, head))
    return Change(tips.target, trial_merge, trusted=tips.trusted, label=f"{base[:12]}...{head[:12]}")


def find_job_change(git: Git) -> Change | None:
    """Return the change that a job such as `pre-commit run --all-files` judges, or None if its event has none."""
    event = read_event()
    if event is None:
        return None
    if isinstance(event, Push):
        change = _build_push_change(git, event)
    else:
        change = build_merge_change(git, event, fetch_branch_tips(git, event, refresh=False))
    if change is None or is_adopted(change.trusted):
        return change

    # The job existed before verifguard, and must not fail on the commit that adopts it or on earlier ones.
    head = git.require_commit(event.head)
    adoption = changes.find_adoption_commit(git, head, [change.base.revision])
    if adoption is None:
        return change
    return changes.between(git, f"{adoption.revision}..{head}", BOUNDARY)


def _build_push_change(git: Git, push: Push) -> Change | None:
    head = _fetch_commit(git, push.head)
    default_tip = _fetch_branch(git, ORIGIN, push.default_branch, refresh=False).revision
    fork_point = history.find_merge_base(git, default_tip, head)
    # A new or force-pushed branch has no usable old tip.
    if push.old_tip and history.is_ancestor(git, push.old_tip, head):
        merges_default_branch = fork_point is not None and not history.is_ancestor(git, fork_point, push.old_tip)
        if push.branch == push.default_branch or not merges_default_branch:
            return changes.between(git, f"{push.old_tip}..{head}", BOUNDARY)
    if fork_point in (None, head):
        return None
    return changes.between(git, f"{default_tip}...{head}", BOUNDARY)


def _fetch_commit(git: Git, revision: str) -> str:
    """Return the id of `revision`. Its whole history is needed, for the merge base and the used approvals."""
    commit = git.resolve_commit(revision)
    if commit is None or history.is_shallow(git):
        fetch_history(git, ORIGIN, commit or revision, get_credentials(ORIGIN))
    return git.require_commit(revision)


def _fetch_branch(git: Git, remote: str, branch: str, *, refresh: bool) -> Tree:
    if not refresh and remote == ORIGIN and not history.is_shallow(git):
        tip = git.resolve_commit(f"refs/remotes/{ORIGIN}/{branch}")
        if tip is not None:
            return Tree(git, tip)
    local_ref = FETCHED_REF_PREFIX + branch
    fetch_history(git, remote, f"+{BRANCH_PREFIX}{branch}:{local_ref}", get_credentials(remote))
    return Tree(git, git.require_commit(local_ref))
