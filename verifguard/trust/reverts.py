"""Distinguish a revert, which removes a fix together with its tests, from a cheat."""

from collections.abc import Sequence

from verifguard import changes
from verifguard.change import Change, SharedBranches
from verifguard.check.rules import JUDGE_RULES
from verifguard.finding import SUSPECT, Finding, get_rejections
from verifguard.git import history
from verifguard.git.tree import Tree
from verifguard.languages import get_language
from verifguard.project.paths import is_documentation_path
from verifguard.rule_registry import REVERTIBLE_RUN_RULES
from verifguard.trust.effective_base import RunCheck

MAX_SEARCHED_COMMITS = 1000
MAX_EARLIER_VERSIONS = 20


def downgrade_if_revert(change: Change, findings: Sequence[Finding], run_check: RunCheck) -> Sequence[Finding]:
    """Turn the rejections of `check` into suspects if `change` exactly reverts a shared commit."""
    rejections = [finding for finding in get_rejections(findings) if finding.rule not in JUDGE_RULES]
    if not rejections:
        return findings
    commit = _find_reverted_commit(change)
    if commit is None or _is_repair_commit(change, commit, rejections, run_check):
        return findings
    return _downgrade_findings(findings, rejections, commit)


def downgrade_run_findings(change: Change, findings: Sequence[Finding]) -> Sequence[Finding]:
    """Turn the rejections that any revert causes in `verify` into suspects, if `change` is one."""
    rejections = [finding for finding in get_rejections(findings) if finding.rule in REVERTIBLE_RUN_RULES]
    if not rejections:
        return findings
    commit = _find_reverted_commit(change)
    if commit is None:
        return findings
    return _downgrade_findings(findings, rejections, commit)


def _downgrade_findings(findings: Sequence[Finding], rejections: Sequence[Finding], commit: str) -> list[Finding]:
    result = []
    for finding in findings:
        if finding in rejections:
            finding = finding._replace(level=SUSPECT, message=f"{finding.message} (this change reverts {commit[:12]})")
        result.append(finding)
    return result


def _is_repair_commit(change: Change, commit: str, rejections: Sequence[Finding], run_check: RunCheck) -> bool:
    """Return whether `commit` restored what an earlier commit had removed, so that its revert repeats the cheat."""
    git = change.git
    violations = {(finding.rule, finding.path, finding.message) for finding in rejections}
    removed_lines = {finding.before.partition("\n")[0] for finding in rejections}
    paths = [finding.path for finding in rejections]
    parent = Tree(git, git.require_commit(f"{commit}^"))

    for earlier in history.list_commits_touching(git, parent.revision, paths, MAX_EARLIER_VERSIONS):
        earlier_tree = Tree(git, earlier)
        diff = {path: entries for path, entries in earlier_tree.diff(parent).items() if path in change.files}
        earlier_change = change.replace(base=earlier_tree, head=parent, diff=diff)
        # A line that did not exist yet cannot have been removed.
        old_text = "\n".join(file.old_text for file in earlier_change.files.values())
        if not any(line in old_text for line in removed_lines):
            continue
        for finding in run_check(earlier_change):
            if (finding.rule, finding.path, finding.message) in violations:
                return True
    return False


def _changes_source_and_tests(change: Change) -> bool:
    has_source = False
    has_tests = False
    for path, file in change.files.items():
        if change.is_test(path):
            has_tests = True
        elif not is_documentation_path(path):
            has_source = True
            language = get_language(path)
            if language and language.has_inline_tests(file.old_text):
                has_tests = True
    return has_source and has_tests


def _find_reverted_commit(change: Change) -> str | None:
    git = change.git
    base_commit = git.resolve_commit(change.base.revision)
    if base_commit is None or not _changes_source_and_tests(change):
        return None
    candidates = history.find_commits_changing(git, base_commit, set(change.files), MAX_SEARCHED_COMMITS)
    if candidates and change.policy.shared_branches is not SharedBranches.NONE:
        tips = changes.get_shared_tips(change)
        candidates = [commit for commit in candidates if history.is_ancestor_of_any(git, commit, tips)]
    if not candidates:
        return None

    reversed_patch_id = history.compute_patch_id(git, change.head.oid, change.base.oid)
    for commit in candidates:
        if history.compute_patch_id(git, f"{commit}^", commit) == reversed_patch_id:
            return commit
    return None
