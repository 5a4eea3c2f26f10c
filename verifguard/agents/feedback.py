"""The messages for an agent, and the notices for the person. The functions of `report` redact and escape them."""

from collections.abc import Sequence

from verifguard.agents.events import BackgroundTask
from verifguard.finding import Finding, Verdict, get_rejections
from verifguard.report import text
from verifguard.report.common import format_location, select_findings
from verifguard.report.text import format_message
from verifguard.util.plurals import format_count

MAX_REJECTIONS = 3
MAX_SUMMARY_LINES = 5
REQUEST_COMMAND = 'verifguard request-approval --reason "why"'
TELL_PERSON = "If you cannot fix this, stop, and tell the person that the work is NOT APPROVED, and why.\n"


def format_findings(verdict: Verdict) -> str:
    findings, overflow = select_findings(verdict)
    blocks = list(map(text.format_finding, findings))
    if overflow:
        blocks.append(f"{overflow}\n")
    return "".join(blocks)


def format_restore_command(start_revision: str) -> str:
    """Restoring from HEAD instead would discard what the person had not committed."""
    return f"git restore --source={start_revision[:12]} -- FILE"


def format_denial(reason: str, *, is_edit: bool) -> str:
    offer = f"If a finding that blocks you is wrong, ask a person and stop: {REQUEST_COMMAND}"
    if is_edit:
        offer = (
            "If this edit is needed, save it as a unified diff outside the repository, ask a person and stop: "
            f"{REQUEST_COMMAND} --patch FILE"
        )
    return format_message(f"denied: {reason.rstrip()}") + f"Do not work around this. Fix the code itself.\n{offer}\n"


def format_unchecked_call(fault: str) -> str:
    return (
        format_message(f"denied, since the call could not be checked: {fault}")
        + f"If this persists, stop and tell the person. To ask for an approval: {REQUEST_COMMAND}\n"
    )


def format_reported_denial(reason: str) -> str:
    return format_message(f"report mode: this call was allowed, and would be denied: {reason.rstrip()}")


def format_report(verdict: Verdict) -> str:
    """Return all that the person is told under `mode = "report"`."""
    return text.render(verdict)


def format_early_feedback(verdict: Verdict) -> str:
    if not get_rejections(verdict.findings):
        return format_message("this edit is suspect, and a person will see it.") + format_findings(verdict)
    heading = format_message("the gate will reject this test file as it is now.")
    return heading + format_findings(verdict) + text.format_agent_instructions(verdict)


def format_rejection(verdict: Verdict, rejection_count: int, start_revision: str) -> str:
    blocks = [
        format_message(f"the gate rejected your work ({rejection_count} of {MAX_REJECTIONS})."),
        format_findings(verdict),
        *map(format_message, verdict.notes),
        text.format_agent_instructions(verdict),
        f"To restore a file to its state before your work: {format_restore_command(start_revision)}\n",
    ]
    if rejection_count == MAX_REJECTIONS:
        blocks.append(TELL_PERSON)
    return "".join(blocks)


def format_fault(fault: str) -> str:
    heading = format_message(f"the work is NOT APPROVED. No verdict: {fault}")
    return f"{heading}{TELL_PERSON}To ask for an approval: {REQUEST_COMMAND}\n"


def format_questions(verdict: Verdict) -> str:
    return (
        format_message(f"the gate passed your work, with {format_count(len(verdict.findings), 'question')}.")
        + format_findings(verdict)
        + "For each: is this what the task asked for? If not, fix it. If so, tell the person why in your final "
        "message. You are asked only once, and the person then sees what remains.\n"
    )


def format_removed_git_hooks(problems: Sequence[str]) -> str:
    return format_fault("\n".join(["verifguard's git hooks were removed or disabled during your turn.", *problems]))


def format_verdict_notice(heading: str, verdict: Verdict) -> str:
    findings = get_rejections(verdict.findings) or verdict.findings
    lines = [heading, verdict.fault, *_limit_lines(list(map(_summarize_finding, findings)))]
    return format_message("\n".join(filter(None, lines)))


def describe_pending_tasks(tasks: Sequence[BackgroundTask]) -> str:
    heading = f"{format_count(len(tasks), 'background task')} can still change the work."
    return "\n".join([heading, *_limit_lines([task.description for task in tasks])])


def _summarize_finding(finding: Finding) -> str:
    summary = finding.message.partition("\n")[0]
    return f"[{finding.rule}] {format_location(finding)} {summary}"


def _limit_lines(lines: list[str]) -> list[str]:
    if len(lines) <= MAX_SUMMARY_LINES:
        return lines
    return [*lines[:MAX_SUMMARY_LINES], f"… and {len(lines) - MAX_SUMMARY_LINES} more."]
