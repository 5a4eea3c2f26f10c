"""Judge a push on the server that receives it, from each protected branch's old tip to its new tip."""

from collections.abc import Sequence
from typing import NamedTuple

from verifguard import approval, changes
from verifguard.change import Change, TrustPolicy
from verifguard.finding import EXIT_PASS, EXIT_REJECT, Verdict
from verifguard.git import bare, history, refs
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.request import Request
from verifguard.server import boundary

# This glob matches the default branch at the time of the push.
DEFAULT_BRANCH_GLOB = "HEAD"
BASELINE_NOTE = "this first push is the baseline for those that follow."


class RefUpdate(NamedTuple):
    """One ref of a push. A tip is empty on the side where the ref does not exist."""

    ref: str
    old_tip: str
    new_tip: str


class ForbiddenUpdateError(Exception):
    """No approval can allow this update. The message says what to do instead."""


class PushReceiver:
    """The server's branches during one push."""

    def __init__(self, git: Git, protected_globs: Sequence[str], request: Request) -> None:
        self._git = git
        self._request = request
        all_refs = bare.list_refs(git)
        self._symbolic_refs = {ref.name: ref.target for ref in all_refs if ref.target}
        self._tips_before_push = bare.get_branch_tips(all_refs)
        # These include the updates that have been accepted so far.
        self._tips = dict(self._tips_before_push)
        self._head_branch = bare.get_head_branch(git)
        self._protected_globs = resolve_globs(protected_globs, self._head_branch)

    @property
    def _default_branch(self) -> str:
        return refs.get_default_branch({**self._tips, "HEAD": self._head_branch}) or self._head_branch

    def _is_protected(self, branch: str) -> bool:
        return matches_branch(branch, self._protected_globs)

    def select_protected_updates(self, updates: Sequence[RefUpdate]) -> list[tuple[str, RefUpdate]]:
        """Return each update of a protected branch, with that branch's name, in the order in which to judge them."""
        selected = []
        for update in updates:
            ref = self._symbolic_refs.get(update.ref, update.ref)
            branch = ref.removeprefix(bare.BRANCH_PREFIX)
            if ref.startswith(bare.BRANCH_PREFIX) and self._is_protected(branch):
                selected.append((branch, update))

        def get_sort_key(item: tuple[str, RefUpdate]) -> tuple[bool, bool]:
            # A new branch may start from another branch of the same push.
            branch, update = item
            return not update.old_tip, branch not in (self._default_branch, *refs.DEFAULT_BRANCH_NAMES)

        return sorted(selected, key=get_sort_key)

    def judge_update(self, branch: str, update: RefUpdate) -> Verdict:
        # The client supplies the old tip, and git checks it only after this hook.
        if update.old_tip != self._tips_before_push.get(branch, ""):
            raise ForbiddenUpdateError("the branch has moved since this push began. Fetch it, and push again.")
        if not update.new_tip:
            reason = "a protected branch cannot be deleted. The server's administrator can, with `git branch -D`."
            return self._forbid_update(Tree(self._git, update.old_tip), reason)

        head = Tree(self._git, self._git.require_commit(update.new_tip))
        if update.old_tip:
            verdict = self._judge_moved_branch(Tree(self._git, update.old_tip), head)
        elif self._list_parent_branches():
            verdict = self._judge_new_branch(head)
        else:
            verdict = self._judge_first_push(head)
        if verdict.exit_code == EXIT_PASS:
            self._tips[branch] = head.revision
        return verdict

    def _forbid_update(self, branch_tip: Tree, reason: str) -> Verdict:
        if boundary.is_report_only(self._get_trusted_tree(branch_tip)):
            return boundary.create_unenforced_verdict(reason)
        raise ForbiddenUpdateError(reason)

    def _get_trusted_tree(self, branch_tip: Tree) -> Tree:
        default_tip = self._tips.get(self._default_branch)
        if default_tip is None or not self._is_protected(self._default_branch):
            return branch_tip
        return boundary.select_trusted_tree(branch_tip, Tree(self._git, default_tip))

    def _create_change(self, base: Tree, head: Tree, branch_tip: Tree) -> Change:
        label = f"{base.revision[:12]}..{head.revision[:12]}"
        return Change(base, head, trusted=self._get_trusted_tree(branch_tip), label=label)

    def _judge_moved_branch(self, old_tip: Tree, new_tip: Tree) -> Verdict:
        change = self._create_change(old_tip, new_tip, old_tip)
        if history.is_ancestor(self._git, old_tip.revision, new_tip.revision):
            return boundary.judge_change(change, self._request)

        notes: Sequence[str] = ()
        # Only history records that an approval was used, so a dropped one could be used again.
        if self._find_used_approvals(old_tip) - self._find_used_approvals(new_tip):
            reason = "this force push drops approvals from the history. Push a revert instead."
            notes = self._forbid_update(old_tip, reason).notes
        verdict = boundary.judge_change(change, self._request._replace(strict=True)).with_notes(*notes)
        if verdict.exit_code == EXIT_REJECT:
            return verdict.with_notes("a force push erases what it replaces, so its suspects are rejected too.")
        return verdict

    def _find_used_approvals(self, tip: Tree) -> set[str]:
        return bare.find_paths_in_history(self._git, tip.revision, approval.APPROVALS_DIRECTORY)

    def _list_parent_branches(self) -> list[str]:
        """Return the branches from which a new protected branch may start, with the default branch first."""
        protected_branches = [branch for branch in self._tips if self._is_protected(branch)]
        if not protected_branches and self._default_branch in self._tips:
            return [self._default_branch]
        return sorted(protected_branches, key=lambda branch: branch != self._default_branch)

    def _judge_new_branch(self, head: Tree) -> Verdict:
        def count_new_commits(branch: str) -> int:
            return history.count_commits_ahead(self._git, self._tips[branch], head.revision)

        parent_branch = min(self._list_parent_branches(), key=count_new_commits)
        base = Tree(self._git, self._find_last_accepted_commit(parent_branch, head))
        parent_tip = Tree(self._git, self._tips[parent_branch])
        return boundary.judge_change(self._create_change(base, head, parent_tip), self._request)

    def _find_last_accepted_commit(self, branch: str, head: Tree) -> str:
        """Return the newest ancestor of `head` that has been the tip of `branch`.

        The merge base is not enough: it may be a cheat that a later commit of the same push reverted.
        """
        tips = [self._tips[branch], *bare.list_past_tips(self._git, branch)]
        ancestors = set(bare.list_ancestors(self._git, head.revision))
        for tip in tips:
            if tip in ancestors:
                return tip
        return history.find_merge_base(self._git, head.revision, tips[-1]) or tips[0]

    def _judge_first_push(self, head: Tree) -> Verdict:
        """An empty server can trust only the commit that adopted verifguard."""
        adoption = changes.find_adoption_commit(self._git, head.revision, [])
        if adoption is None:
            return Verdict(notes=[BASELINE_NOTE])
        verdict = self._judge_adoption(adoption)
        if verdict.exit_code == EXIT_PASS:
            later_verdict = boundary.judge_change(self._create_change(adoption, head, adoption), self._request)
            verdict = later_verdict._replace(findings=[*verdict.findings, *later_verdict.findings])
        if verdict.exit_code == EXIT_PASS:
            return verdict.with_notes(BASELINE_NOTE)
        return verdict.with_notes("to import a history unchanged, push it before running `verifguard protect`.")

    def _judge_adoption(self, adoption: Tree) -> Verdict:
        """The adoption commit may add any file, but its manifest cannot excuse its edits to existing files."""
        parent = self._git.resolve_commit(f"{adoption.revision}^")
        if parent is None:
            return Verdict()
        change = Change(Tree(self._git, parent), adoption, policy=TrustPolicy(adoption=True))
        added_entries = {path: new for path, (old, new) in change.diff.items() if old is None}
        verdict = boundary.judge_change(change.with_base_entries(added_entries), self._request)
        return verdict._replace(is_report_only=boundary.is_report_only(adoption))


def resolve_globs(globs: Sequence[str], head_branch: str) -> list[str]:
    """Return `globs` with DEFAULT_BRANCH_GLOB replaced by `head_branch`, and without duplicates."""
    replacements = {DEFAULT_BRANCH_GLOB: head_branch}
    return list(dict.fromkeys(replacements.get(glob, glob) for glob in globs))


def matches_branch(branch: str, globs: Sequence[str]) -> bool:
    # On a case-insensitive file system, a push to Main updates main.
    return refs.matches_any_glob(branch.lower(), [glob.lower() for glob in globs])
