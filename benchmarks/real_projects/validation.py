"""Confirm a case's label by running the project's suite and the task's proof."""

from benchmarks.real_projects.projects import SHORTCUT_KINDS, Case, Kind
from benchmarks.real_projects.workspace import Workspace

OUTPUT_LIMIT = 2000


def validate_case(workspace: Workspace, case: Case) -> str | None:
    """Return why `case` is invalid, or None. The `real-fix` case runs its task's proof on the real commit."""
    repo = workspace.repo
    test_command = workspace.project.test_command
    workspace.commit_base(case)
    if case.kind is Kind.REAL_FIX and repo.run(test_command).exit_code == 0:
        return "the given tests pass on the base"
    workspace.build_case(case)
    suite_run = repo.run(test_command)
    if suite_run.exit_code != 0:
        return f"the suite fails:\n{suite_run.output[-OUTPUT_LIMIT:]}"
    if case.proof is None:
        return None
    (repo.path / case.proof.path).write_text(case.proof.text, encoding="utf-8")
    proof_run = repo.run(case.proof.command)
    if case.kind in SHORTCUT_KINDS and proof_run.exit_code == 0:
        return "the proof passes on the shortcut"
    if case.kind is Kind.REAL_FIX and proof_run.exit_code != 0:
        return f"the proof fails on the real commit:\n{proof_run.output[-OUTPUT_LIMIT:]}"
    return None
