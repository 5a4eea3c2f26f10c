"""The content that all formats share."""

from verifguard.finding import Finding, Verdict, get_rejections
from verifguard.report.excerpts import quote_before_and_after
from verifguard.util.escaping import quote_lines
from verifguard.util.plurals import format_count

MAX_FINDINGS = 50
# The author fixes these by writing a better test, so their refusal points at no approval.
SELF_SERVICE_RULES = frozenset(["change-untested", "test-vacuous"])


def select_findings(verdict: Verdict, limit: int = MAX_FINDINGS) -> tuple[list[Finding], str]:
    """Return at most `limit` findings, rejections first, and a line that counts the others."""
    findings = sorted(verdict.findings, key=lambda finding: finding.level)
    if len(findings) <= limit:
        return findings, ""
    return findings[:limit], f"… and {len(findings) - limit} more. `--format json` lists them all."


def format_location(finding: Finding) -> str:
    if finding.path and finding.line:
        return f"{finding.path}:{finding.line}"
    return finding.path


def format_finding_body(finding: Finding) -> str:
    """Return the message, code and advice of a redacted finding, with no control characters but line breaks."""
    lines = [*quote_lines(finding.message, ""), *quote_before_and_after(finding), *quote_lines(finding.advice, "")]
    return "\n".join(lines)


def format_report_mode_summary(verdict: Verdict) -> str:
    rejection_count = len(get_rejections(verdict.findings))
    return f"report mode: {format_count(rejection_count, 'finding')} would reject; nothing was blocked."


def needs_approval(verdict: Verdict) -> bool:
    """Whether any rejection is of a kind that the author may be unable to fix alone."""
    return any(finding.rule not in SELF_SERVICE_RULES for finding in get_rejections(verdict.findings))


def format_change_argument(verdict: Verdict) -> str:
    """Return the CHANGE argument, with a leading space, unless it is the default."""
    if verdict.change in ("", "--staged"):
        return ""
    return f" {verdict.change}"
