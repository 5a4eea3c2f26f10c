"""Run the gate on an agent's work in one worktree, and decide whether the agent may stop."""

from typing import NamedTuple

from verifguard import gate
from verifguard.agents import attribution, feedback, verdict_file
from verifguard.agents.capture import capture_worktree
from verifguard.agents.committed_edits import check_committed_edits
from verifguard.agents.context import HookContext
from verifguard.agents.failing_new_tests import only_adds_failing_tests
from verifguard.agents.session import Session, WorktreeState
from verifguard.approval.requests import list_pending_requests
from verifguard.approval.storage import APPROVALS_DIRECTORY, get_local_directory
from verifguard.change import Change
from verifguard.finding import EXIT_PASS, Verdict
from verifguard.git.objects import Git
from verifguard.git.refs import get_current_branch
from verifguard.git.tree import Tree
from verifguard.report.text import format_message
from verifguard.request import Request
from verifguard.util.files import list_directory

NO_WORK = Verdict(notes=["the worktree is as it was before the work, so there is nothing to judge."])


class ReviewResult(NamedTuple):
    state: WorktreeState
    # If it is not empty, the stop is blocked.
    feedback: str = ""
    # The gate judged a tree that the worktree no longer has.
    is_stale: bool = False


class WorktreeReview:
    def __init__(self, context: HookContext, session: Session, root: str) -> None:
        self.context = context
        self.session = session
        self.git = Git(root)
        state = session.worktrees.get(root)
        if state is None or not attribution.has_objects(self.git, state):
            state = attribution.create_state_after_work(self.git, session.turn_start_time)
        self.tree = capture_worktree(self.git)
        self.state = state._replace(idle_tree=self.tree.revision)
        self.change = attribution.build_change(state, self.tree)
        self.approval_count = _count_approvals(self.change)

    def run(self) -> ReviewResult:
        state = self.state
        if (self.tree.revision, self.approval_count) == (state.final_tree, state.approval_count):
            return self._reuse_final_verdict()
        verdict = check_committed_edits(self.change, Tree(self.git, self.change.base.revision))
        if verdict.exit_code == EXIT_PASS and self.tree.revision == state.start_tree:
            if state.is_unapproved:
                state = self._with_verdict(NO_WORK)
            return self._accept(state)
        if verdict.exit_code == EXIT_PASS:
            verdict = self._run_gate()

        result = self._decide(verdict)
        return result._replace(is_stale=capture_worktree(self.git).revision != self.tree.revision)

    def _run_gate(self) -> Verdict:
        # If the agent kills this hook, an earlier pass must not remain.
        for root in {self.git.root, self.session.home_root}:
            verdict_file.write_fault(self.context.input, root, "the gate did not finish.")
        # A branch that the agent switched to must not select fewer layers.
        branch = get_current_branch(self.git)
        if branch != self.state.branch:
            branch = ""
        return gate.judge_push(self.change, Request(task=self.session.task), branch)

    def _reuse_final_verdict(self) -> ReviewResult:
        if not self.state.is_unapproved:
            return self._accept(self.state)
        return ReviewResult(self.state)

    def _decide(self, verdict: Verdict) -> ReviewResult:
        state = self._with_verdict(verdict)
        if verdict.exit_code == EXIT_PASS:
            return self._decide_pass(state, verdict)
        if only_adds_failing_tests(self.change, verdict):
            return self._finalize(state, "the new tests fail, so a push will reject them until they pass.", verdict)
        if self._is_approval_requested():
            return self._finalize(state, "the work is NOT APPROVED, and the agent asks for an approval.", verdict)

        count = state.rejection_count + 1
        # The agent may have caused a fault, so it gets one attempt to fix it.
        if verdict.fault and count == 1:
            return ReviewResult(state._replace(rejection_count=count), feedback.format_fault(verdict.fault))
        if verdict.fault:
            return self._finalize(state, "the work is NOT APPROVED: the gate reached no verdict.", verdict)
        if count <= feedback.MAX_REJECTIONS:
            message = feedback.format_rejection(verdict, count, state.start_tree)
            return ReviewResult(state._replace(rejection_count=count), message)
        return self._finalize(state, f"the work is NOT APPROVED: the gate rejected it {count} times.", verdict)

    def _decide_pass(self, state: WorktreeState, verdict: Verdict) -> ReviewResult:
        if verdict.is_report_only and (verdict.findings or verdict.notes):
            return self._accept(state._replace(notice=feedback.format_report(verdict)))
        if not verdict.findings:
            return self._accept(state)
        result = self._finalize(state, "the work passed, with suspects that no layer answered.", verdict)
        if state.has_asked_questions:
            return self._accept(result.state)
        return ReviewResult(result.state._replace(has_asked_questions=True), feedback.format_questions(verdict))

    def _with_verdict(self, verdict: Verdict) -> WorktreeState:
        serialized_verdict = verdict_file.serialize_worktree_verdict(verdict, self.git.root, self.tree.revision)
        return self.state._replace(verdict=serialized_verdict, final_tree="", notice="")

    def _finalize(self, state: WorktreeState, heading: str, verdict: Verdict) -> ReviewResult:
        """Keep `verdict`, and a notice of it, until the worktree or the approvals change."""
        notice = feedback.format_verdict_notice(heading, verdict)
        notice += format_message(f"the verdict is in {verdict_file.get_verdict_path(self.git.root)}")
        return ReviewResult(
            state._replace(final_tree=self.tree.revision, approval_count=self.approval_count, notice=notice)
        )

    def _accept(self, state: WorktreeState) -> ReviewResult:
        """Judge later work from this tree."""
        new_state = attribution.create_state(self.tree)._replace(
            verdict=state.verdict, notice=state.notice, has_asked_questions=state.has_asked_questions
        )
        return ReviewResult(new_state)

    def _is_approval_requested(self) -> bool:
        """Return whether a pending request is about the worktree as it is now."""
        for request in list_pending_requests(self.git):
            revision = request.head
            if request.is_patch:
                revision = request.base
            tree_info = self.git.get_object_info(f"{revision}^{{tree}}")
            if request.worktree == self.git.root and tree_info and tree_info.oid == self.tree.revision:
                return True
        return False


def _count_approvals(change: Change) -> int:
    signed_paths = [path for path in change.files if path.startswith(APPROVALS_DIRECTORY)]
    return len(signed_paths) + len(list_directory(get_local_directory(change.git)))
