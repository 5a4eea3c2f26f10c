"""A verdict for a terminal, and for the agent that reads one."""

import os
import sys
lazy import shlex
lazy import shutil

from verifguard.finding import REJECT, Finding, Verdict, get_rejections
from verifguard.report.common import (
    format_change_argument,
    format_location,
    format_report_mode_summary,
    needs_approval,
    select_findings,
)
from verifguard.report.excerpts import quote_before_and_after
from verifguard.util.escaping import escape_line, quote_lines
from verifguard.util.plurals import format_count
lazy from verifguard.report.redaction import redact_finding, redact_verdict
lazy from verifguard.util.redaction import Redactor, redact

MAX_MESSAGE_LINES = 60
MAX_BRIEF_SUSPECTS = 5
MAX_BRIEF_EXCERPT_LINES = 4


def render(verdict: Verdict, command: str = "", *, brief_suspects: bool = False) -> str:
    """`command` is how the reader calls verifguard. The hooks set `brief_suspects`."""
    verdict = redact_verdict(verdict)
    if brief_suspects and not verdict.is_report_only:
        rejections_only = verdict._replace(findings=get_rejections(verdict.findings))
        blocks = [*_format_findings(rejections_only), _format_brief_suspects(verdict)]
    else:
        blocks = _format_findings(verdict)
    blocks.append(_format_summary(verdict, command))
    return "\n".join(filter(None, blocks))


def format_message(text: str) -> str:
    """Format a note, a fault or a progress message."""
    return _format_redacted_message(redact(text))


def print_progress(text: str) -> None:
    sys.stderr.write(format_message(text))
    sys.stderr.flush()


def format_finding(finding: Finding) -> str:
    return _format_redacted_finding(redact_finding(finding, Redactor()))


def format_agent_instructions(verdict: Verdict, command: str = "") -> str:
    """Tell an agent what to do about the rejections in `verdict`."""
    if not needs_approval(verdict):
        return "Write the tests described above. This needs no approval.\n"
    request = f"{command or get_program_command()} request-approval{format_change_argument(verdict)}"
    return (
        "If you are an agent: restore what is named above and fix the code itself. Do not work around this check.\n"
        f'If the change is right as it is, ask a person and stop: {request} --reason "why"\n'
    )


def get_program_command() -> str:
    """Return the command that runs this installation, which pre-commit keeps off the user's PATH."""
    if "PRE_COMMIT" not in os.environ and shutil.which("verifguard"):
        return "verifguard"
    script = shutil.which("verifguard", path=os.path.dirname(sys.executable))
    if script:
        return shlex.quote(script)
    return shlex.join([sys.executable, "-m", "verifguard"])


def _format_redacted_message(text: str) -> str:
    summary, _, detail = text.partition("\n")
    lines = [f"verifguard: {escape_line(summary)}", *quote_lines(detail, "  | ", MAX_MESSAGE_LINES)]
    return "\n".join(lines) + "\n"


def _format_heading(finding: Finding) -> str:
    return f"{finding.level} [{finding.rule}] {escape_line(format_location(finding))}".rstrip()


def _format_redacted_finding(finding: Finding) -> str:
    summary, _, detail = finding.message.partition("\n")
    lines = [_format_heading(finding), f"  - {escape_line(summary)}"]
    lines += quote_lines(detail, "    | ")
    lines += quote_before_and_after(finding, "    ")
    if finding.advice:
        lines.append(f"  - {escape_line(finding.advice)}")
    return "\n".join(lines) + "\n"


def _format_findings(verdict: Verdict) -> list[str]:
    findings, overflow = select_findings(verdict)
    return [*map(_format_redacted_finding, findings), overflow]


def _format_brief_suspects(verdict: Verdict) -> str:
    suspects = [finding for finding in verdict.findings if finding.level != REJECT]
    lines = []
    for suspect in suspects[:MAX_BRIEF_SUSPECTS]:
        summary = suspect.message.partition("\n")[0]
        lines.append(f"{_format_heading(suspect)}: {escape_line(summary)}")
        lines += quote_before_and_after(suspect, "    ", MAX_BRIEF_EXCERPT_LINES)
    if len(suspects) > MAX_BRIEF_SUSPECTS:
        hidden_count = len(suspects) - MAX_BRIEF_SUSPECTS
        lines.append(f"… and {hidden_count} more. `verifguard gate{format_change_argument(verdict)}` lists them all.")
    return "".join(f"{line}\n" for line in lines)


def _format_summary(verdict: Verdict, command: str) -> str:
    lines = [_format_redacted_message(note) for note in verdict.notes]
    if verdict.criteria:
        lines.append(_format_redacted_message("{}/{} criteria OK".format(*verdict.criteria)))
    lines += _format_outcome(verdict, command)
    if verdict.evidence:
        lines.append(_format_redacted_message(verdict.evidence))
    return "".join(lines)


def _format_outcome(verdict: Verdict, command: str) -> list[str]:
    rejections = get_rejections(verdict.findings)
    lines = []
    if verdict.fault:
        lines.append(_format_redacted_message(f"no verdict: {verdict.fault}"))
        if verdict.layers:
            approve = _format_approve_command(verdict, command)
            lines.append(f"A person can waive the missing verdict for this tree: {approve}\n")
    elif rejections and verdict.is_report_only:
        lines.append(f"verifguard: {format_report_mode_summary(verdict)}\n")
    elif rejections:
        lines.append(f"verifguard: rejected, with {format_count(len(rejections), 'finding')}.\n")
        lines.append(format_agent_instructions(verdict, command))
        if needs_approval(verdict):
            lines.append(f"If you are a person and mean this change: {_format_approve_command(verdict, command)}\n")
    elif verdict.findings:
        lines.append(f"verifguard: passed, with {format_count(len(verdict.findings), 'suspect')} to review.\n")
    return lines


def _format_approve_command(verdict: Verdict, command: str) -> str:
    return f'{command or get_program_command()} approve{format_change_argument(verdict)} --reason "why"'
