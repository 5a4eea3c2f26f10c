"""A verdict for a job summary or a comment. Untrusted text goes only into code, where no markup or mention acts."""

import re

from verifguard.finding import Finding, Verdict
from verifguard.report.common import (
    MAX_FINDINGS,
    format_change_argument,
    format_finding_body,
    format_location,
    format_report_mode_summary,
    needs_approval,
    select_findings,
)
from verifguard.report.redaction import redact_verdict
from verifguard.util.escaping import MAX_LINES, escape_line, quote_lines

HEADLINES = {"pass": "passed", "reject": "rejected", "error": "no verdict"}


def render(verdict: Verdict) -> str:
    verdict = redact_verdict(verdict)
    findings, overflow = select_findings(verdict)
    blocks = [f"## verifguard: {HEADLINES[verdict.outcome]}"]
    if verdict.fault:
        blocks.append(_format_untrusted_block(verdict.fault))
    blocks += map(_format_finding, findings)
    if overflow:
        blocks.append(overflow)
    if verdict.notes:
        blocks.append(_format_untrusted_block("\n".join(verdict.notes), MAX_FINDINGS))
    if verdict.criteria:
        blocks.append("{}/{} criteria OK.".format(*verdict.criteria))
    if verdict.layers:
        blocks.append(f"Layers run: {', '.join(verdict.layers)}.")
    if verdict.is_report_only:
        blocks.append(format_report_mode_summary(verdict))
    elif not verdict.fault and needs_approval(verdict):
        arguments = f'{format_change_argument(verdict)} --reason "why"'
        blocks.append(f"To ask for an approval: {_format_code_span(f'verifguard request-approval{arguments}')}")
        blocks.append(f"A person who means this change can run: {_format_code_span(f'verifguard approve{arguments}')}")
    if verdict.evidence:
        blocks.append(f"Evidence: {_format_code_span(verdict.evidence)}")
    return "\n\n".join(blocks) + "\n"


def _format_finding(finding: Finding) -> str:
    heading = f"**{finding.level}** {_format_code_span(finding.rule)}"
    if finding.path:
        heading += f" in {_format_code_span(format_location(finding))}"
    return f"{heading}\n\n{_format_code_block(format_finding_body(finding))}"


def _make_fence(text: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `text`."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(min_length, longest_run + 1)


def _format_code_span(text: str) -> str:
    fence = _make_fence(text, 1)
    if "`" in text:
        text = f" {text} "
    return f"{fence}{escape_line(text)}{fence}"


def _format_code_block(escaped_text: str) -> str:
    fence = _make_fence(escaped_text, 3)
    return f"{fence}text\n{escaped_text}\n{fence}"


def _format_untrusted_block(text: str, limit: int = MAX_LINES) -> str:
    return _format_code_block("\n".join(quote_lines(text, "", limit)))
