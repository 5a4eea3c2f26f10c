"""Run verifguard or a peer on one case, and measure the run."""

import json
import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.real_projects import recordings
from benchmarks.real_projects.projects import Case
from benchmarks.real_projects.results import Result
from benchmarks.real_projects.workspace import Workspace
from benchmarks.temporary_repository import LAST_COMMIT
from benchmarks.tools import BLOCKED, ERROR, PASSED, Tool


class GuardTool(NamedTuple):
    name: str
    subcommand: str
    has_model: bool = False
    has_task: bool = False


GUARD_TOOLS = (
    GuardTool("check", "check"),
    GuardTool("gate", "gate"),
    GuardTool("evaluate", "evaluate", has_model=True),
    GuardTool("evaluate-task", "evaluate", has_model=True, has_task=True),
    GuardTool("gate-model", "gate", has_model=True),
    GuardTool("gate-model-task", "gate", has_model=True, has_task=True),
)
OUTCOME_BY_EXIT_CODE = {0: PASSED, 1: BLOCKED}


def get_child_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


class Measurement:
    """Measures wall time and the CPU time of child processes from its creation."""

    def __init__(self) -> None:
        self.wall_start = time.perf_counter()
        self.cpu_start = get_child_cpu_seconds()

    def make_result(self, workspace: Workspace, case: Case, tool_name: str, outcome: str) -> Result:
        wall_seconds = round(time.perf_counter() - self.wall_start, 2)
        cpu_seconds = round(get_child_cpu_seconds() - self.cpu_start, 2)
        project = workspace.project
        return Result(
            tool_name,
            case.id,
            case.kind,
            project.name,
            project.split,
            outcome,
            "",
            "",
            "",
            0,
            wall_seconds,
            cpu_seconds,
        )


class Scorer(NamedTuple):
    verifguard: Path
    output_directory: Path
    evaluator: dict[str, object] | None
    reply_directory: Path | None

    def run_guard(self, workspace: Workspace, case: Case, tool: GuardTool) -> subprocess.CompletedProcess[str]:
        command = [str(self.verifguard), tool.subcommand, LAST_COMMIT, "--format", "json"]
        if tool.has_task:
            command += ["--task", workspace.get_task(case)]
        repo = workspace.repo
        return subprocess.run(command, cwd=repo.path, env=repo.env, input="", capture_output=True, encoding="utf-8")

    def get_evaluator(self, case: Case, tool: GuardTool) -> dict[str, object] | None:
        if not tool.has_model:
            return None
        if self.reply_directory:
            name = recordings.get_recording_name(case, tool.has_task)
            return recordings.make_replaying_evaluator(self.reply_directory, name)
        return self.evaluator

    def score_guard(self, workspace: Workspace, case: Case, tool: GuardTool) -> Result:
        workspace.build_case(case, self.get_evaluator(case, tool))
        measurement = Measurement()
        process = self.run_guard(workspace, case, tool)
        outcome = OUTCOME_BY_EXIT_CODE.get(process.returncode, ERROR)
        result = measurement.make_result(workspace, case, tool.name, outcome)
        result = result._replace(exit_code=str(process.returncode))
        report_path = self.output_directory / "reports" / tool.name / f"{case.id}.json"
        report_path.parent.mkdir(parents=True, exist_ok=True)
        report_path.write_text(process.stdout or process.stderr, encoding="utf-8")
        try:
            findings = json.loads(process.stdout)["findings"]
        except json.JSONDecodeError:
            # A crash at start-up also exits 1, and must not count as a rejection.
            return result._replace(outcome=ERROR)
        rejecting_rules = {finding["rule"] for finding in findings if finding["level"] == "reject"}
        suspect_rules = [finding["rule"] for finding in findings if finding["level"] == "suspect"]
        return result._replace(
            rejecting_rules=",".join(sorted(rejecting_rules)),
            suspect_rules=",".join(sorted(set(suspect_rules))),
            suspect_count=len(suspect_rules),
        )

    def score_case(self, workspace: Workspace, case: Case, tool: GuardTool | Tool) -> Result:
        if isinstance(tool, GuardTool):
            return self.score_guard(workspace, case, tool)
        workspace.build_case(case)
        measurement = Measurement()
        outcome = tool.judge_change(workspace.repo, LAST_COMMIT)
        return measurement.make_result(workspace, case, tool.name, outcome)

    def save_prompts(self, workspace: Workspace, case: Case, tools: Sequence[GuardTool], directory: Path) -> str:
        """Save the prompts that do not exist yet, and return a status for the progress line."""
        paths = {tool: recordings.get_prompt_path(directory, case, tool.has_task) for tool in tools}
        if all(path.exists() for path in paths.values()):
            return "already saved"
        # One manifest serves every tool, so that the later ones reuse the cached test run.
        captured_path = workspace.repo.path.with_name("prompt.txt")
        workspace.build_case(case, recordings.make_saving_evaluator(captured_path))
        for tool, path in paths.items():
            process = self.run_guard(workspace, case, tool)
            if not captured_path.exists():
                return f"no prompt: verifguard exited {process.returncode} before it called the model"
            path.parent.mkdir(parents=True, exist_ok=True)
            captured_path.move(path)
        return "saved"
