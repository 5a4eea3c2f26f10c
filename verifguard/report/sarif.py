"""A verdict as SARIF 2.1.0, for code scanning."""

import json
import os
from typing import Any
from urllib.parse import quote

from verifguard import rule_registry
from verifguard.finding import REJECT, SUSPECT, Finding, Verdict
from verifguard.manifest import MANIFEST_PATH
from verifguard.report.common import format_finding_body
from verifguard.report.redaction import redact_verdict
from verifguard.util.escaping import quote_lines

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
LEVELS = {REJECT: "error", SUSPECT: "warning"}


def render(verdict: Verdict) -> str:
    verdict = redact_verdict(verdict)
    notifications = [_build_notification("note", note) for note in verdict.notes]
    if verdict.fault:
        notifications.append(_build_notification("error", verdict.fault))
    if verdict.evidence:
        notifications.append(_build_notification("note", verdict.evidence))
    invocation = {
        "executionSuccessful": not verdict.fault,
        "exitCode": verdict.exit_code,
        "toolExecutionNotifications": notifications,
    }
    rule_ids = sorted({finding.rule for finding in verdict.findings})
    run = {
        "tool": {"driver": {"name": "verifguard", "rules": [_build_rule(rule_id) for rule_id in rule_ids]}},
        "results": [_build_result(finding) for finding in verdict.findings],
        "invocations": [invocation],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _build_message(text: str) -> dict[str, str]:
    # Even in plain text, SARIF reads {0} as a placeholder and [text](target) as a link.
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _build_notification(level: str, text: str) -> dict[str, Any]:
    return {"level": level, "message": _build_message("\n".join(quote_lines(text, "")))}


def _build_rule(rule_id: str) -> dict[str, Any]:
    page = rule_registry.get_rule_pages().get(rule_id, rule_id).strip()
    summary = _build_message(page.partition("\n")[0])
    return {"id": rule_id, "shortDescription": summary, "fullDescription": summary, "help": _build_message(page)}


def _build_result(finding: Finding) -> dict[str, Any]:
    # Code scanning refuses a result with no file, so a finding on the whole change points at the manifest.
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path or MANIFEST_PATH)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": max(finding.line, 1)},
    }
    return {
        "ruleId": finding.rule,
        "level": LEVELS[finding.level],
        "message": _build_message(format_finding_body(finding)),
        "locations": [{"physicalLocation": location}],
    }
