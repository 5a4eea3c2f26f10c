"""A verdict as annotations on a pull request: GitHub's workflow commands, and GitLab's code quality report."""

import json
from hashlib import sha256
from typing import Any

from verifguard.finding import REJECT, SUSPECT, Finding, Verdict
from verifguard.manifest import MANIFEST_PATH
from verifguard.report.common import format_finding_body, select_findings
from verifguard.report.redaction import redact_verdict
from verifguard.util.escaping import escape_line, quote_lines

MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
PROPERTY_ESCAPES = MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})
GITHUB_COMMANDS = {REJECT: "error", SUSPECT: "warning"}
GITLAB_SEVERITIES = {REJECT: "blocker", SUSPECT: "minor"}


def render_github(verdict: Verdict) -> str:
    verdict = redact_verdict(verdict)
    commands = []
    if verdict.fault:
        fault = "\n".join(quote_lines(verdict.fault, ""))
        commands.append(_format_workflow_command("error", fault, {"title": "verifguard has no verdict"}))
    findings, _ = select_findings(verdict)
    commands += map(_format_github_annotation, findings)
    if verdict.evidence:
        evidence = escape_line(verdict.evidence)
        commands.append(_format_workflow_command("notice", evidence, {"title": "verifguard evidence"}))
    return "".join(commands)


def render_gitlab(verdict: Verdict) -> str:
    issues = [_build_gitlab_issue(finding) for finding in redact_verdict(verdict).findings]
    return json.dumps(issues, indent=2) + "\n"


def _format_workflow_command(name: str, message: str, properties: dict[str, str]) -> str:
    pairs = [f"{key}={escape_line(value).translate(PROPERTY_ESCAPES)}" for key, value in properties.items()]
    return f"::{name} {','.join(pairs)}::{message.translate(MESSAGE_ESCAPES)}\n"


def _format_github_annotation(finding: Finding) -> str:
    properties = {}
    if finding.path:
        properties = {"file": finding.path, "line": str(max(finding.line, 1))}
    properties["title"] = f"verifguard {finding.rule}"
    return _format_workflow_command(GITHUB_COMMANDS[finding.level], format_finding_body(finding), properties)


def _build_gitlab_issue(finding: Finding) -> dict[str, Any]:
    return {
        "description": escape_line(finding.message.partition("\n")[0]),
        "check_name": finding.rule,
        "fingerprint": sha256(ascii(finding).encode()).hexdigest(),
        "severity": GITLAB_SEVERITIES[finding.level],
        "location": {"path": escape_line(finding.path or MANIFEST_PATH), "lines": {"begin": max(finding.line, 1)}},
    }
