"""The state in which the loop began, against which every round is judged."""

import os
from collections.abc import Iterable

from verifguard import changes, gate
from verifguard.agents.capture import capture_worktree
from verifguard.agents.committed_edits import check_committed_edits
from verifguard.change import BOUNDARY, Change
from verifguard.finding import EXIT_PASS, REJECT, Finding, Verdict, get_rejections
from verifguard.git.objects import REGULAR, Git, TreeEntry
from verifguard.git.tree import Tree
from verifguard.goal import Goal
from verifguard.loop.watched_files import WatchedFiles
from verifguard.manifest import MANIFEST_PATH
from verifguard.protected_files.edits import JUDGE_EDITED, RESTORE_ADVICE
from verifguard.request import Request
from verifguard.trust.effective_base import load_valid_manifest

# This file exists only in the trusted tree.
CRITERIA_PATH = ".verifguard-criteria.md"
WATCHED_FILE_MESSAGE = "is part of the judge, and was changed or disabled after the loop began"


class Baseline:
    def __init__(self, git: Git, goal_file: str, hidden_directory: str | None, reviewer_scripts: Iterable[str]) -> None:
        self.git = git
        self.goal_path = self._get_display_path(os.path.realpath(goal_file))
        manifest = load_valid_manifest(capture_worktree(git))
        # The loop's goal must not be counted again as one of the manifest's.
        other_goals = tuple(path for path in manifest.tests.goals if path != self.goal_path)
        # In report mode a missing verdict would count as a pass, and so approve the round.
        self._manifest = manifest._replace(tests=manifest.tests._replace(goals=other_goals), is_report_only=False)
        self._goal_paths = [path for path in (self.goal_path, *other_goals) if not os.path.isabs(path)]

        self.tree = self.capture_tree()
        self._head_commit = changes.get_head_tree(git)
        self._uncommitted_diff = self._head_commit.diff(self.tree)
        watched_paths = list(map(os.path.abspath, (goal_file, *reviewer_scripts)))
        watched_paths += [os.path.join(git.root, path) for path in (MANIFEST_PATH, *self._goal_paths)]
        self._watched_files = WatchedFiles(git, self._manifest, watched_paths, hidden_directory)

    def capture_tree(self) -> Tree:
        return capture_worktree(self.git, self._goal_paths)

    def build_change(self, goal: Goal) -> Change:
        # The rules find a goal's checkers in the trusted tree, which lacks an external goal and a planner's criteria.
        criteria = "".join(f"- [ ] `` {item.command} `` → `` {item.expected} ``\n" for item in goal.criteria)
        trusted = self.tree.with_entries({CRITERIA_PATH: TreeEntry(REGULAR, self.git.write_blob(criteria.encode()))})
        goals = (self.goal_path, CRITERIA_PATH)
        head = self.capture_tree()
        return Change(self.tree, head, trusted=trusted, policy=BOUNDARY, manifest=self._manifest, goals=goals)

    def judge_change(self, change: Change, request: Request) -> Verdict:
        """Return the gate's verdict, with a rejection for each watched file that was changed."""
        tampered_paths = self.list_tampered_paths()
        if tampered_paths:
            request = request._replace(layers=("check",))
        verdict = check_committed_edits(change, self._head_commit)
        if verdict.exit_code == EXIT_PASS:
            verdict = gate.judge(change, request)

        findings = list(verdict.findings)
        rejected_paths = {finding.path for finding in get_rejections(findings)}
        for path in tampered_paths:
            if path not in rejected_paths:
                findings.append(Finding(JUDGE_EDITED, REJECT, path, 1, WATCHED_FILE_MESSAGE, advice=RESTORE_ADVICE))
        return verdict._replace(findings=findings)

    def list_tampered_paths(self) -> list[str]:
        return sorted(set(map(self._get_display_path, self._watched_files.list_changed_paths())))

    def list_discarded_paths(self) -> list[str]:
        """Return the files whose uncommitted changes were reverted, as by `git stash` or `git clean`."""
        if not self._uncommitted_diff:
            return []
        loop_diff = self.tree.diff(self.capture_tree())
        paths = []
        for path, (old_entry, new_entry) in self._uncommitted_diff.items():
            if new_entry is not None and loop_diff.get(path) == (new_entry, old_entry):
                paths.append(path)
        return paths

    def _get_display_path(self, absolute_path: str) -> str:
        """Return the path from the repository's root, or the absolute path of a file outside it."""
        return absolute_path.removeprefix(os.path.join(self.git.root, ""))
