"""Compute the effective base: the base, plus the edits that need no judging."""

from collections.abc import Callable, Mapping, Sequence

from verifguard import approval, changes, rule_registry
from verifguard.change import Change
from verifguard.check.rules import JUDGE_RULES
from verifguard.finding import Finding, get_rejections
from verifguard.git import history
from verifguard.git.objects import TreeEntry
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, PRE_COMMIT_CONFIG, InvalidManifestError, Manifest, is_adopted

type RunCheck = Callable[[Change], list[Finding]]
type Entries = dict[str, TreeEntry | None]


def compute_effective_base(
    change: Change, approvers: Mapping[str, str], run_check: RunCheck, findings: Sequence[Finding]
) -> tuple[Change, list[str]]:
    """Return the change that remains to be judged, and a note for each approval record that is invalid."""
    entries, notes = approval.get_approved_entries(change, approvers)
    for tip in changes.get_shared_tips(change):
        fork_point = _find_fork_point(change, tip)
        if fork_point is not None:
            shared_tree = Tree(change.git, tip)
            entries |= _get_shared_entries(change, fork_point, shared_tree)
            entries |= _get_repaired_entries(change, fork_point, shared_tree, run_check, findings)

    remaining = change
    if entries:
        remaining = change.with_base_entries(entries).replace(original=change)
    if MANIFEST_PATH in entries:
        remaining = remaining.replace(manifest=load_valid_manifest(remaining.base))

    adoption_entries = _get_adoption_entries(remaining)
    if adoption_entries:
        # Raises if the change adopts an invalid manifest.
        load_valid_manifest(change.head)
        remaining = remaining.with_base_entries(adoption_entries)
    return remaining, notes


def load_valid_manifest(tree: Tree) -> Manifest:
    return rule_registry.parse_valid_manifest(tree.read_text(MANIFEST_PATH))


def find_manifest_for_repair(change: Change) -> Manifest | None:
    """Return the last valid manifest if `change` only replaces an invalid one with a valid one, else None."""
    paths = [path for path in change.files if not path.startswith(approval.APPROVALS_DIRECTORY)]
    if paths != [MANIFEST_PATH]:
        return None
    load_valid_manifest(change.head)
    trusted_commit = change.git.resolve_commit(change.trusted.revision)
    if trusted_commit is None:
        return Manifest()
    for commit in history.list_commits_touching(change.git, trusted_commit, [MANIFEST_PATH]):
        try:
            return load_valid_manifest(Tree(change.git, commit))
        except InvalidManifestError:
            continue
    return Manifest()


def _get_adoption_entries(change: Change) -> Entries:
    """Return the configuration files with which `change` adopts verifguard."""
    paths = [path for path in (MANIFEST_PATH, PRE_COMMIT_CONFIG) if path in change.files]
    if not change.policy.adoption or not paths or is_adopted(change.trusted) or not is_adopted(change.head):
        return {}
    return {path: change.files[path].new_entry for path in paths}


def _find_fork_point(change: Change, tip: str) -> Tree | None:
    git = change.git
    commit = git.resolve_commit(change.base.revision) or git.resolve_commit("HEAD")
    if commit is None:
        return None
    merge_base = history.find_merge_base(git, commit, tip)
    if merge_base is None:
        return None
    return Tree(git, merge_base)


def _get_shared_entries(change: Change, fork_point: Tree, shared_tree: Tree) -> Entries:
    """Return the files that `change` updates to the shared branch's content, where this branch had not edited them."""
    if fork_point.revision == shared_tree.revision:
        return {}
    shared_diff = fork_point.diff(shared_tree)
    return {path: new for path, (old, new) in change.diff.items() if shared_diff.get(path) == (old, new)}


def _get_repaired_entries(
    change: Change, fork_point: Tree, shared_tree: Tree, run_check: RunCheck, findings: Sequence[Finding]
) -> Entries:
    """Return the files in which `change` undoes a rejected edit that was committed past the hooks."""
    violations = _group_rules_by_path(findings)
    if not violations:
        return {}

    def find_violations(base: Tree, head: Tree) -> dict[str, set[str]]:
        return _group_rules_by_path(run_check(change.replace(base=base, head=head, diff=None)))

    earlier_violations = find_violations(fork_point, change.base)
    # A repair violates the same rules as the edit that it undoes. Dropping this branch's own test repairs nothing.
    repaired_paths = {path for path, rules in violations.items() if rules <= earlier_violations.get(path, set())}
    if repaired_paths:
        since_fork_point = find_violations(fork_point, change.head)
        since_shared_tip = find_violations(shared_tree, change.head)
        repaired_paths -= since_fork_point.keys() & since_shared_tip.keys()
    return {path: change.files[path].new_entry for path in repaired_paths if path in change.files}


def _group_rules_by_path(findings: Sequence[Finding]) -> dict[str, set[str]]:
    rules_by_path: dict[str, set[str]] = {}
    for finding in get_rejections(findings):
        rules = rules_by_path.setdefault(finding.path, set())
        if finding.rule in JUDGE_RULES:
            # Deleting an added conftest.py violates the other one.
            rules.update(JUDGE_RULES)
        else:
            rules.add(finding.rule)
    return rules_by_path
