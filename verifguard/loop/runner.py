"""Run the planner once, then the generator, the gate and the reviewer in rounds.

Each step of a round returns the feedback for the next round, which is empty if the step passed.
"""

import os

from verifguard import goal
from verifguard.agents.feedback import format_findings, format_restore_command
from verifguard.approval.requests import describe_pending_requests
from verifguard.change import Change
from verifguard.evaluator.diff import build_file_diffs, create_redactor, format_file_diff
from verifguard.fault import Fault, describe_error
from verifguard.finding import EXIT_FAULT, EXIT_PASS, Verdict, get_rejections
from verifguard.git import discovery
from verifguard.git.objects import Git
from verifguard.git.temporary_repository import TemporaryRepository
from verifguard.git.tree import Tree
from verifguard.loop import commands, responses
from verifguard.loop.baseline import Baseline
from verifguard.loop.messages import MESSAGES_BY_LANGUAGE
from verifguard.loop.options import LoopOptions
from verifguard.loop.run_log import Outcome, RoundRecord, RunLog
from verifguard.loop.text import join_paragraphs, print_lines, quote_output, shorten_line
from verifguard.report.common import needs_approval
from verifguard.report.text import format_message, print_progress
from verifguard.request import Request
from verifguard.util.escaping import escape_line
from verifguard.util.redaction import redact
from verifguard.util.subprocesses import CommandResult

MAX_DIFF_LENGTH = 200_000
PRINTED_FAILURE_LINES = 3


class GeneratorBlockedError(Exception):
    """The generator cannot do the work honestly. The message is its reason."""


class Loop:
    def __init__(self, options: LoopOptions) -> None:
        self.options = options
        self.messages = MESSAGES_BY_LANGUAGE[options.lang]
        loaded_goal = goal.load(options.goal)
        self.git = _open_repository()
        self.is_temporary_repository = isinstance(self.git, TemporaryRepository)
        self.baseline = Baseline(self.git, options.goal, options.hidden, commands.find_scripts(options.reviewer or ""))
        self.goal = loaded_goal._replace(path=self.baseline.goal_path)
        self.plan_text = ""
        self.round_number = 0
        self.subdirectory_note = ""
        if not os.path.samefile(".", self.git.root):
            self.subdirectory_note = self.messages.subdirectory_note.format(path=self.git.root)
        self.log = RunLog(self.git.state_dir, options, self.baseline.tree.revision)
        self.log.write_log("goal.md", self.goal.text)

    def run(self) -> int:
        try:
            is_approved = self._run_rounds()
            self._warn_of_discarded_work()
        except (Exception, KeyboardInterrupt) as error:
            self.log.save_outcome(Outcome.ERROR, describe_error(error))
            raise
        finally:
            print_lines(*map(escape_line, describe_pending_requests(self.git)))
            print_lines(self.messages.logs.format(path=escape_line(self.log.record_path)))
        if is_approved:
            return EXIT_PASS
        return EXIT_FAULT

    def _run_rounds(self) -> bool:
        messages = self.messages
        if self.subdirectory_note:
            print_lines(escape_line(self.subdirectory_note))
        if self.options.planner:
            self._run_planner(self.options.planner)

        feedback = ""
        while self.round_number < self.options.max_rounds:
            self.round_number += 1
            try:
                feedback = self._run_generator(feedback) or self._judge_round()
            except GeneratorBlockedError as error:
                self.log.save_outcome(Outcome.BLOCKED, str(error))
                print_lines(messages.blocked.format(reason=escape_line(str(error))), messages.person_needed)
                return False
            self.log.rounds[-1].feedback = feedback
            if not feedback:
                self.log.save_outcome(Outcome.APPROVED)
                return True
            self.log.save_record()

        self.log.save_outcome(Outcome.STOPPED)
        template = messages.stopped_after_rounds
        if self.round_number == 1:
            template = messages.stopped_after_one_round
        print_lines(template.format(count=self.round_number), messages.person_needed)
        return False

    def _run_planner(self, command: str) -> None:
        messages = self.messages
        prompt = join_paragraphs(self.options.request, messages.planner_prompt, self.goal.text)
        result = self._run_command("planner", command, redact(prompt), self.baseline.tree)
        plan = responses.parse_plan(result.output)
        if result.exit_code or not plan.text:
            cause = "the planner printed no plan"
            if result.exit_code:
                cause = messages.failed.format(role=messages.planner, exit_code=result.exit_code)
            raise Fault(f"{cause}. Fix that command, or drop --planner.\n{result.stderr}")

        criteria = list(self.goal.criteria)
        for criterion in plan.criteria:
            if all((known.command, known.expected) != (criterion.command, criterion.expected) for known in criteria):
                # Line 0 means that the criterion is in no file.
                criteria.append(criterion._replace(line=0))
        self.log.plan = plan._replace(criteria=tuple(criteria[len(self.goal.criteria) :]))
        self.log.save_record()
        self.goal = self.goal._replace(criteria=tuple(criteria))
        self.plan_text = plan.text

        print_lines(messages.plan, quote_output(plan.text))
        if plan.is_truncated:
            print_lines(messages.steps_dropped)
        for line in plan.malformed_criteria:
            print_lines(messages.criterion_dropped.format(text=shorten_line(line)))

    def _run_generator(self, feedback: str) -> str:
        messages = self.messages
        paragraphs = [self.options.request]
        if self.plan_text:
            paragraphs.append(f"{messages.plan_instruction}\n{self.plan_text}")
        paragraphs.append(f"{messages.goal_instruction.format(path=self.options.goal)}\n{messages.blocked_instruction}")
        prompt = join_paragraphs(*paragraphs, self.subdirectory_note, feedback)
        result = self._run_command("generator", self.options.generator, redact(prompt))

        last_line = responses.get_last_line(result.output)
        self.log.rounds.append(RoundRecord(self.round_number, last_line, result.exit_code, result.timed_out))
        self.log.save_record()
        if last_line or not result.exit_code:
            self._print_round_line(messages.generator_says.format(text=shorten_line(last_line)))
        blocked_reason = responses.parse_blocked_reason(result.output)
        if blocked_reason is not None and not result.timed_out:
            raise GeneratorBlockedError(blocked_reason)
        if not result.exit_code:
            return ""

        cause, detail = self._describe_failure(messages.generator, result)
        self._print_round_line(f"{cause} → {messages.rejected}")
        print_lines(*detail.splitlines()[-PRINTED_FAILURE_LINES:])
        return join_paragraphs(messages.crash_feedback.format(cause=cause), detail)

    def _judge_round(self) -> str:
        options = self.options
        change = self.baseline.build_change(self.goal)
        request = Request(
            task=options.request,
            goal=self.goal,
            hidden=options.hidden or "",
            strict=options.strict,
            progress=print_progress,
        )
        verdict = self.baseline.judge_change(change, request)
        findings_text = format_findings(verdict)
        self.log.rounds[-1].tree = change.head.revision
        self.log.rounds[-1].verdict = verdict
        self.log.save_record()
        notes_text = "".join(map(format_message, verdict.notes))
        self.log.write_log(f"round-{self.round_number}-gate.log", findings_text + notes_text)
        if verdict.fault:
            self._print_round_line(f"{self.messages.evaluator}: {self.messages.no_verdict}")
            raise Fault(verdict.fault)

        self._print_verdict(verdict, findings_text)
        if get_rejections(verdict.findings):
            return self._format_gate_feedback(verdict, findings_text)
        if options.reviewer:
            return self._run_reviewer(options.reviewer, change, findings_text)
        return ""

    def _print_verdict(self, verdict: Verdict, findings_text: str) -> None:
        messages = self.messages
        rejection_count = len(get_rejections(verdict.findings))
        score = messages.finding_count.format(count=rejection_count)
        if verdict.criteria:
            score = messages.criteria_count.format(*verdict.criteria)
        outcome = messages.approved
        if rejection_count:
            outcome = messages.rejected
        self._print_round_line(f"{messages.evaluator}: {score} → {outcome}")
        print_lines(*(f"  {line}" for line in findings_text.splitlines()))
        for note in verdict.notes:
            print_progress(note)

    def _format_gate_feedback(self, verdict: Verdict, findings_text: str) -> str:
        paragraphs = [self.messages.gate_feedback, findings_text]
        # The criteria are counted only if `check` passed, and then there is nothing to restore.
        if not verdict.criteria and not self.is_temporary_repository:
            command = format_restore_command(self.baseline.tree.revision)
            paragraphs.append(self.messages.restore_instruction.format(command=command))
        if needs_approval(verdict) and not self.is_temporary_repository:
            paragraphs.append(self.messages.approval_instruction)
        return join_paragraphs(*paragraphs)

    def _run_reviewer(self, command: str, change: Change, suspects_text: str) -> str:
        messages = self.messages
        tree_before = self.baseline.capture_tree()
        result = self._run_command("reviewer", command, self._build_review_prompt(change, suspects_text), change.head)
        edited_paths = [*tree_before.diff(self.baseline.capture_tree()), *self.baseline.list_tampered_paths()]
        missing_items = responses.parse_missing_items(result.output)
        if result.exit_code:
            cause, detail = self._describe_failure(messages.reviewer, result)
        elif edited_paths:
            cause = f"{messages.reviewer}: {messages.worktree_edited}"
            detail = quote_output("\n".join(edited_paths))
        elif responses.is_approval(result.output):
            self._print_round_line(f"{messages.reviewer}: {messages.approved}")
            self.log.rounds[-1].review = messages.approved
            return ""
        elif missing_items is None:
            cause = f"{messages.reviewer}: {messages.unclear_review}"
            detail = quote_output(result.output)
        else:
            cause = f"{messages.reviewer}: {messages.missing}"
            detail = quote_output(missing_items or result.output)
        self._print_round_line(f"{cause} → {messages.rejected}")
        print_lines(*detail.splitlines())
        self.log.rounds[-1].review = cause
        return join_paragraphs(messages.review_feedback, f"{cause}\n{detail}")

    def _build_review_prompt(self, change: Change, suspects_text: str) -> str:
        redactor = create_redactor(change)
        diff = "\n\n".join(map(format_file_diff, build_file_diffs(change, redactor)))
        if len(diff) > MAX_DIFF_LENGTH:
            diff = f"{diff[:MAX_DIFF_LENGTH]}\n…\ngit diff {change.base.revision} {change.head.revision}"
        task = join_paragraphs(
            self.options.request, self.messages.reviewer_prompt, self.goal.text, self.plan_text, suspects_text
        )
        return join_paragraphs(redactor.redact(task), diff)

    def _run_command(self, role: str, command: str, prompt: str, snapshot_tree: Tree | None = None) -> CommandResult:
        """Run `command` in a copy of `snapshot_tree`, or else in the worktree, and log its input and output."""
        log_name = role
        if self.round_number:
            log_name = f"round-{self.round_number}-{role}"
        self.log.write_log(f"{log_name}-input.txt", prompt)
        if snapshot_tree is None:
            result = commands.run_in_worktree(command, prompt, self.options.timeout)
        else:
            result = commands.run_in_snapshot(command, prompt, self.options.timeout, snapshot_tree)
        self.log.write_log(f"{log_name}.log", result.output)
        self.log.write_log(f"{log_name}-errors.log", result.stderr)
        return result

    def _describe_failure(self, role: str, result: CommandResult) -> tuple[str, str]:
        """Return a summary of the failure, and the command's quoted output."""
        outputs = [result.output.strip(), result.stderr.strip()]
        if result.timed_out:
            outputs.append(self.messages.timed_out.format(seconds=self.options.timeout))
        summary = self.messages.failed.format(role=role, exit_code=result.exit_code)
        return summary, quote_output("\n".join(filter(None, outputs)))

    def _print_round_line(self, text: str) -> None:
        print_lines(self.messages.round_line.format(number=self.round_number, text=text))

    def _warn_of_discarded_work(self) -> None:
        if self.is_temporary_repository:
            return
        paths = self.baseline.list_discarded_paths()
        if paths:
            command = format_restore_command(self.baseline.tree.revision)
            print_lines(self.messages.work_discarded.format(paths=shorten_line(", ".join(paths)), command=command))


def _open_repository() -> Git:
    if discovery.find_worktree_root(".") or "GIT_DIR" in os.environ:
        return Git()
    cwd = os.getcwd()
    if cwd in (os.path.dirname(cwd), os.path.realpath(os.path.expanduser("~"))):
        raise Fault(f"the loop would copy all of {cwd}. Run it in the project's own directory.")
    return TemporaryRepository(cwd)
