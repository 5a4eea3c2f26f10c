"""Build the change that a caller selects: the index, the worktree, a range or a push."""

from collections.abc import Sequence

from verifguard.change import COMMIT, PUSH, RANGE, Change, SharedBranches, TrustPolicy
from verifguard.fault import Fault
from verifguard.git.objects import Callback, Git
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, PRE_COMMIT_CONFIG, InvalidManifestError, is_adopted, parse_manifest
lazy from verifguard.git import history, merging, refs
lazy from verifguard.git.worktree import write_worktree_tree

STAGED_LABEL = "--staged"
WORKTREE_LABEL = "--worktree"


def get_head_tree(git: Git) -> Tree:
    return Tree(git, git.resolve_commit("HEAD") or git.empty_tree)


def staged(git: Git, while_waiting: Callback = None) -> Change:
    """Return the change from HEAD to the index. `while_waiting` is called while git reads the index."""
    base = get_head_tree(git)
    diff = git.diff_index(base.revision, while_waiting)
    head = base.with_entries({path: new_entry for path, (_, new_entry) in diff.items()})
    return _exclude_merged_edits(Change(base, head, policy=COMMIT, label=STAGED_LABEL, diff=diff))


def worktree(git: Git) -> Change:
    """Return the change from HEAD to the worktree, including untracked files."""
    head = Tree(git, write_worktree_tree(git))
    return _exclude_merged_edits(Change(get_head_tree(git), head, policy=COMMIT, label=WORKTREE_LABEL))


def between(git: Git, spec: str, place: TrustPolicy = RANGE, while_waiting: Callback = None) -> Change:
    """Return the change `A..B`, or `A...B` from the merge base. The rules come from A.

    `while_waiting` is called while git computes the diff.
    """
    left, separator, right = spec.partition("...")
    if not separator:
        left, separator, right = spec.partition("..")
    if not separator:
        raise Fault(f"{spec!r} is not a change. Give --staged, --worktree, A..B or A...B; one commit is C~1..C.")

    start = Tree(git, git.require_commit(left or "HEAD"))
    head = Tree(git, git.require_commit(right or "HEAD"))
    base: Tree | None = start
    if separator == "...":
        base = _compute_merge_base_tree(head, [start.revision])
    if base is None:
        raise Fault(f"{left} and {right} have no history in common. Use {left}..{right} to compare them directly.")
    diff = git.diff_trees(base.oid, head.oid, while_waiting)
    label = _format_range(start.revision, separator, head.revision)
    return Change(base, head, trusted=start, policy=place, label=label, diff=diff)


def pushed(
    git: Git, commit: str, branch: str = "", old_tip: str | None = None, *, from_adoption: bool = True
) -> Change:
    """Return what pushing `commit` to `branch` adds to the shared branches and to that branch's `old_tip`."""
    head = Tree(git, commit)
    shared_branches = list_shared_branches(git)
    target_tips = [tip for name, tip in shared_branches if name == branch]
    tips = [tip for _, tip in shared_branches]
    is_to_shared_branch = bool(target_tips) or (not tips and branch in refs.DEFAULT_BRANCH_NAMES)
    if not tips and old_tip:
        tips = [old_tip]

    base = trusted = Tree(git, git.empty_tree)
    label = ""
    if tips:
        trusted = Tree(git, min(target_tips or tips, key=lambda tip: history.count_commits_ahead(git, tip, commit)))
        accepted_tips = tips
        if old_tip and not is_to_shared_branch and refs.is_on_remote_branch(git, old_tip, branch):
            accepted_tips = [*tips, old_tip]
        merge_base = _compute_merge_base_tree(head, accepted_tips)
        label = _format_range(trusted.revision, "..", commit)
        if merge_base is not None:
            base = merge_base
            label = _format_range(trusted.revision, "...", commit)
        elif target_tips:
            base = trusted
        if base.revision == old_tip and old_tip not in tips:
            label = _format_range(old_tip, "..", commit)

    if (from_adoption or not tips) and not is_adopted(trusted):
        adoption = find_adoption_commit(git, commit, tips)
        if adoption is not None:
            trusted = adoption
            if base.revision != old_tip or not history.is_ancestor(git, adoption.revision, base.revision):
                base = adoption
            label = _format_range(base.revision, "..", commit)

    policy = PUSH._replace(deferred_review=not is_to_shared_branch)
    return Change(base, head, trusted=trusted, policy=policy, label=label)


def find_adoption_commit(git: Git, commit: str, excluded_tips: Sequence[str]) -> Tree | None:
    """Return the oldest commit that adopts verifguard, among those that `commit` has and `excluded_tips` lack."""
    for candidate in history.list_new_commits_touching(git, commit, excluded_tips, [MANIFEST_PATH, PRE_COMMIT_CONFIG]):
        tree = Tree(git, candidate)
        if is_adopted(tree):
            return tree
    return None


def list_shared_branches(
    git: Git, source: SharedBranches = SharedBranches.REMOTE, base_commit: str = ""
) -> list[tuple[str, str]]:
    """Return the name and tip of each remote's default branch, and of the branches that its manifest calls shared."""
    remotes = refs.list_remote_branches(git)
    if source is SharedBranches.REMOTE_OR_LOCAL and not remotes:
        remotes = {"": refs.list_local_default_branches(git)}

    shared_branches = []
    for remote, branches in remotes.items():
        for name in _get_shared_names(git, branches):
            tip: str | None = branches[name]
            if source is SharedBranches.FETCHED:
                tip = refs.get_tip_before_local_pushes(git, f"refs/remotes/{remote}/{name}", base_commit)
            if tip:
                shared_branches.append((name, tip))
    return shared_branches


def get_shared_tips(change: Change) -> list[str]:
    """Return the tips of the shared branches that the policy of `change` trusts."""
    source = change.policy.shared_branches
    if source is SharedBranches.NONE:
        return []
    return [tip for _, tip in list_shared_branches(change.git, source, change.base.revision)]


def _get_shared_names(git: Git, branches: dict[str, str]) -> list[str]:
    default_branch = refs.get_default_branch(branches)
    if default_branch is None:
        return []
    try:
        globs = parse_manifest(Tree(git, branches[default_branch]).read_text(MANIFEST_PATH)).push.shared
    except InvalidManifestError:
        globs = ()
    other_names = [name for name in branches if name not in (default_branch, "HEAD")]
    return [default_branch, *(name for name in other_names if refs.matches_any_glob(name, globs))]


def _format_range(start: str, separator: str, end: str) -> str:
    return f"{start[:12]}{separator}{end[:12]}"


def _compute_merge_base_tree(head: Tree, tips: Sequence[str]) -> Tree | None:
    """Return the content that the history of `head` has in common with `tips`."""
    merge_bases = history.find_merge_bases(head.git, head.revision, tips)
    if not merge_bases:
        return None
    if len(merge_bases) == 1:
        return Tree(head.git, merge_bases[0])
    return merging.compute_merge_result(head.git, merge_bases, head)


def _is_shared_commit(git: Git, commit: str) -> bool:
    tips = [tip for _, tip in list_shared_branches(git, SharedBranches.REMOTE_OR_LOCAL)]
    return history.is_ancestor_of_any(git, commit, tips)


def _exclude_merged_edits(change: Change) -> Change:
    """During a merge, rebase or cherry-pick, return only what was added to git's own result."""
    git = change.git
    merge_heads = [commit for commit in merging.get_merge_heads(git) if commit != change.base.revision]
    if merge_heads:
        # A tied conflict resolves to the first parent, and a push will compare the resolution with the shared side.
        parents = sorted([change.base.revision, *merge_heads], key=lambda commit: not _is_shared_commit(git, commit))
        return change.replace(base=merging.compute_merge_result(git, parents, change.head), diff=None)

    replayed_commit = _get_replayed_commit(git)
    if replayed_commit is None or not change.files:
        return change
    replayed_diff = change.base.diff(merging.compute_cherry_pick_result(replayed_commit, change.base, change.head))
    return change.with_base_entries({path: new for path, (_, new) in replayed_diff.items() if path in change.files})


def _get_replayed_commit(git: Git) -> str | None:
    """Return the commit that is being rebased, or cherry-picked from a shared branch."""
    commit = merging.get_rebasing_commit(git)
    if commit is not None:
        return commit
    commit = git.resolve_commit("CHERRY_PICK_HEAD")
    if commit is not None and _is_shared_commit(git, commit):
        return commit
    return None
