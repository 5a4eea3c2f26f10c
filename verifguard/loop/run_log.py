"""The logs and the JSON record of one run. They are private files in the git directory, and are redacted."""

import json
import os
import tempfile
import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from verifguard.finding import Verdict
from verifguard.loop.options import LoopOptions
from verifguard.loop.responses import Plan
from verifguard.report.json_format import serialize_verdict
from verifguard.util.files import write_private
from verifguard.util.redaction import Redactor


class Outcome(StrEnum):
    # A run that is killed keeps this outcome.
    UNFINISHED = "unfinished"
    APPROVED = "approved"
    STOPPED = "stopped"
    BLOCKED = "blocked"
    ERROR = "error"


@dataclass
class RoundRecord:
    number: int
    last_line: str
    exit_code: int
    timed_out: bool
    # Each of these is None until the round reaches that step.
    tree: str | None = None
    verdict: Verdict | None = None
    review: str | None = None
    # Empty for an approved round.
    feedback: str | None = None


class RunLog:
    def __init__(self, state_dir: str, options: LoopOptions, start_tree: str) -> None:
        runs_directory = os.path.join(state_dir, "loop")
        os.makedirs(runs_directory, mode=0o700, exist_ok=True)
        self._directory = tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=runs_directory)
        self._options = options
        self._start_tree = start_tree
        self._outcome = Outcome.UNFINISHED
        self._cause = ""
        self.record_path = os.path.join(self._directory, "record.json")
        self.plan: Plan | None = None
        self.rounds: list[RoundRecord] = []
        self.save_record()

    def write_log(self, name: str, text: str) -> None:
        write_private(os.path.join(self._directory, name), Redactor().redact(text))

    def save_outcome(self, outcome: Outcome, cause: str = "") -> None:
        self._outcome = outcome
        self._cause = cause
        self.save_record()

    def save_record(self) -> None:
        write_private(self.record_path, json.dumps(Redactor().redact_data(self._serialize()), indent=2) + "\n")

    def _serialize(self) -> dict[str, Any]:
        """The keys are a public format."""
        options = self._options
        record: dict[str, Any] = {
            "outcome": self._outcome.value,
            "goal": options.goal,
            "request": options.request,
            "generator": options.generator,
            "max_rounds": options.max_rounds,
            "timeout": options.timeout,
            "lang": options.lang,
            "planner": options.planner,
            "reviewer": options.reviewer,
            "hidden": options.hidden,
            "strict": options.strict,
            "start": self._start_tree,
            "rounds": list(map(_serialize_round, self.rounds)),
        }
        if self.plan is not None:
            record["plan"] = self.plan.text
            record["added_criteria"] = [f"`{item.command}` → `{item.expected}`" for item in self.plan.criteria]
        if self._outcome is Outcome.BLOCKED:
            record["reason"] = self._cause
        if self._outcome is Outcome.ERROR:
            record["error"] = self._cause
        return record


def _serialize_round(round_record: RoundRecord) -> dict[str, Any]:
    data: dict[str, Any] = {
        "round": round_record.number,
        "said": round_record.last_line,
        "exit_code": round_record.exit_code,
        "timed_out": round_record.timed_out,
        "gate": None,
    }
    if round_record.verdict is not None:
        data["gate"] = serialize_verdict(round_record.verdict)
        data["tree"] = round_record.tree
    if round_record.review is not None:
        data["review"] = round_record.review
    if round_record.feedback is not None:
        data["approved"] = not round_record.feedback
        data["feedback"] = round_record.feedback
    return data
