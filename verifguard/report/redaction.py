"""Apply redaction to every field of a verdict that can quote a file or a program's output."""

from verifguard.finding import Finding, Verdict
from verifguard.util.credentials import is_credential_file
from verifguard.util.redaction import Redactor


def redact_verdict(verdict: Verdict) -> Verdict:
    redactor = Redactor()
    return verdict._replace(
        findings=[redact_finding(finding, redactor) for finding in verdict.findings],
        notes=[redactor.redact(note) for note in verdict.notes],
        fault=redactor.redact(verdict.fault),
        evidence=redactor.redact(verdict.evidence),
    )


def redact_finding(finding: Finding, redactor: Redactor) -> Finding:
    if is_credential_file(finding.path):
        finding = finding._replace(before="", after="")
    return finding._replace(
        message=redactor.redact(finding.message),
        before=redactor.redact(finding.before),
        after=redactor.redact(finding.after),
        advice=redactor.redact(finding.advice),
    )
