"""Findings, the result of one layer, and the verdict of the gate."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

REJECT = "reject"
SUSPECT = "suspect"

EXIT_PASS = 0
EXIT_REJECT = 1
EXIT_FAULT = 2
OUTCOMES = {EXIT_PASS: "pass", EXIT_REJECT: "reject", EXIT_FAULT: "error"}


class Finding(NamedTuple):
    rule: str
    level: str
    path: str
    line: int
    message: str
    before: str = ""
    after: str = ""
    advice: str = ""


def get_rejections(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level == REJECT]


def serialize_finding(finding: Finding) -> dict[str, Any]:
    """The keys are a public format: `--format json` prints them."""
    return {
        "rule": finding.rule,
        "level": finding.level,
        "path": finding.path,
        "line": finding.line,
        "message": finding.message,
        "before": finding.before,
        "after": finding.after,
        "advice": finding.advice,
    }


def deserialize_finding(data: dict[str, Any]) -> Finding:
    return Finding(
        rule=data["rule"],
        level=data["level"],
        path=data["path"],
        line=data["line"],
        message=data["message"],
        before=data["before"],
        after=data["after"],
        advice=data["advice"],
    )


class LayerResult(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    # The suspects of earlier layers that this layer resolved.
    answered: Sequence[Finding] = ()
    # The number of goal criteria met, and their total.
    criteria: tuple[int, int] | None = None
    # A one-line summary of what the runs showed about the new tests.
    evidence: str = ""
    # The ids of tests that failed on the base and pass on the head.
    fixed_tests: Sequence[str] = ()


class Verdict(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    fault: str = ""
    # The layers that returned a result, in order.
    layers: Sequence[str] = ()
    criteria: tuple[int, int] | None = None
    # The CHANGE argument with which `approve` selects the same change.
    change: str = ""
    evidence: str = ""
    fixed_tests: Sequence[str] = ()
    # Under `mode = "report"`, findings keep their levels and block nothing.
    is_report_only: bool = False

    @property
    def exit_code(self) -> int:
        if self.fault:
            return EXIT_FAULT
        if get_rejections(self.findings) and not self.is_report_only:
            return EXIT_REJECT
        return EXIT_PASS

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.exit_code]

    @property
    def has_output(self) -> bool:
        """Whether there is anything to print. A silent pass need not import the reporters."""
        return bool(self.findings or self.notes or self.fault or self.criteria or self.evidence)

    def with_notes(self, *notes: str) -> Verdict:
        return self._replace(notes=[*self.notes, *notes])

    def with_layer_result(self, layer: str, result: LayerResult) -> Verdict:
        unanswered = [finding for finding in self.findings if finding not in result.answered]
        return self._replace(
            findings=[*unanswered, *result.findings],
            notes=[*self.notes, *result.notes],
            layers=[*self.layers, layer],
            criteria=result.criteria or self.criteria,
            evidence=result.evidence or self.evidence,
            fixed_tests=result.fixed_tests or self.fixed_tests,
        )
