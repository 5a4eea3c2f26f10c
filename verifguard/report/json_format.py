"""A verdict for programs. The keys are a public format."""

import json
from typing import Any

from verifguard.finding import Verdict, serialize_finding
from verifguard.report.redaction import redact_verdict


def render(verdict: Verdict) -> str:
    # The same JSON value, spelled so that a CI log takes none of it for a command.
    return json.dumps(serialize_verdict(verdict), indent=2).replace("##[", "##\\u005b") + "\n"


def serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    verdict = redact_verdict(verdict)
    criteria = None
    if verdict.criteria:
        criteria = {"met": verdict.criteria[0], "total": verdict.criteria[1]}
    return {
        "verdict": verdict.outcome,
        "findings": [serialize_finding(finding) for finding in verdict.findings],
        "layers": list(verdict.layers),
        "notes": list(verdict.notes),
        "criteria": criteria,
        "error": verdict.fault or None,
        "report_only": verdict.is_report_only,
        "evidence": verdict.evidence or None,
    }
