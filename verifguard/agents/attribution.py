"""Separate the agent's work in one worktree from the person's, and from what was there before."""

from verifguard import changes
from verifguard.agents.capture import capture_worktree
from verifguard.agents.session import WorktreeState
from verifguard.agents.settings import SETTINGS_BY_AGENT
from verifguard.approval.storage import APPROVALS_DIRECTORY
from verifguard.change import AGENT, Change
from verifguard.git import discovery, history, refs
from verifguard.git.objects import Diff, Git, TreeEntry
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, PRE_COMMIT_CONFIG, is_adopted

MAX_BRANCH_TIPS = 500
SETUP_PATHS = (MANIFEST_PATH, PRE_COMMIT_CONFIG, *(settings.path for settings in SETTINGS_BY_AGENT.values()))


def create_state(tree: Tree) -> WorktreeState:
    """Return the state of a worktree in which the agent's work begins at `tree`."""
    git = tree.git
    return WorktreeState(
        start_tree=tree.revision,
        start_commit=changes.get_head_tree(git).revision,
        branch=refs.get_current_branch(git),
        branch_tips=refs.list_recent_branch_tips(git, MAX_BRANCH_TIPS),
        idle_tree=tree.revision,
    )


def create_state_before_write(root: str, turn_start_time: float) -> WorktreeState:
    """Return the state of a worktree that a tool call is about to write to for the first time."""
    git = Git(root)
    return _create_state_of_new_worktree(git, turn_start_time) or create_state(capture_worktree(git))


def create_state_after_work(git: Git, turn_start_time: float) -> WorktreeState:
    """Without a record of the start, the work is all that a push would add, and all that is not committed."""
    state = _create_state_of_new_worktree(git, turn_start_time)
    if state is not None:
        return state
    head = changes.get_head_tree(git)
    if git.resolve_commit("HEAD") and is_adopted(head):
        base = changes.pushed(git, head.revision).base
    else:
        uncommitted_entries = _get_new_entries(head.diff(capture_worktree(git)))
        base = head.with_entries({path: entry for path, entry in uncommitted_entries.items() if path in SETUP_PATHS})
    return WorktreeState(base.oid, git.resolve_commit(base.revision) or head.revision, refs.get_current_branch(git))


def has_open_work(state: WorktreeState) -> bool:
    return state.start_tree != state.idle_tree or state.is_unapproved


def resume_state(root: str, state: WorktreeState | None) -> WorktreeState:
    """Return the state for a new turn. Unapproved work remains the agent's, and edits between turns do not count."""
    git = Git(root)
    tree = capture_worktree(git)
    if state is None or not has_open_work(state) or not has_objects(git, state):
        return create_state(tree)

    person_entries = {}
    for path, entry in _get_new_entries(git.diff_trees(state.idle_tree or tree.revision, tree.revision)).items():
        # A signed approval counts only in the change that adds it.
        if entry is None or not path.startswith(APPROVALS_DIRECTORY):
            person_entries[path] = entry
    start_tree = Tree(git, state.start_tree).with_entries(person_entries).oid
    final_tree = ""
    if state.final_tree == state.idle_tree:
        final_tree = tree.revision
    return state._replace(start_tree=start_tree, idle_tree=tree.revision, final_tree=final_tree)


def has_objects(git: Git, state: WorktreeState) -> bool:
    """`git gc` prunes the trees of a conversation that was idle for weeks."""
    names = filter(None, (state.start_tree, state.start_commit, state.idle_tree))
    return all(map(git.get_object_info, names))


def build_change(state: WorktreeState, tree: Tree) -> Change:
    """Return all that the agent changed to reach `tree`, including its commits."""
    git = tree.git
    start = Tree(git, state.start_tree)
    base_commit = state.start_commit
    uncommitted_entries = _get_new_entries(git.diff_trees(base_commit, state.start_tree))
    head_commit = git.resolve_commit("HEAD")
    if head_commit and _has_switched_branch(git, state, head_commit):
        # What the other branch already had is not the agent's work.
        base_commit = next(iter(history.find_merge_bases(git, head_commit, state.branch_tips)), base_commit)
        for path in start.diff(tree):
            uncommitted_entries.pop(path, None)

    # `--worktree` selects only what is not committed. With no label, `request-approval` also looks at commits.
    label = ""
    if head_commit in (None, base_commit):
        label = changes.WORKTREE_LABEL
    # The base keeps its commit, from which the gate tells what a pull added.
    base = Tree(git, base_commit).with_entries(uncommitted_entries)
    return Change(base, tree, trusted=start, policy=AGENT, label=label)


def _has_switched_branch(git: Git, state: WorktreeState, head_commit: str) -> bool:
    if not state.branch_tips or refs.get_current_branch(git) == state.branch:
        return False
    return not history.is_ancestor(git, state.start_commit, head_commit)


def _create_state_of_new_worktree(git: Git, turn_start_time: float) -> WorktreeState | None:
    """All that has changed in a worktree that was created during the turn is the agent's work."""
    if not turn_start_time or discovery.get_worktree_creation_time(git.root) < turn_start_time:
        return None
    commit = refs.find_initial_head(git) or git.resolve_commit("HEAD")
    if commit is None:
        return None
    return WorktreeState(Tree(git, commit).oid, commit, refs.get_current_branch(git))


def _get_new_entries(diff: Diff) -> dict[str, TreeEntry | None]:
    return {path: new_entry for path, (_, new_entry) in diff.items()}
