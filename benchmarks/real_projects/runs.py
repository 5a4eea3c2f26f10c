"""Validate, score, or save the prompts of the selected cases."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.real_projects.projects import Case, Project
from benchmarks.real_projects.results import append_result, read_results
from benchmarks.real_projects.scoring import GuardTool, Scorer
from benchmarks.real_projects.summary import combine_layers, format_chart, format_summary
from benchmarks.real_projects.validation import validate_case
from benchmarks.real_projects.workspace import Workspace
from benchmarks.tools import Tool


class Selection(NamedTuple):
    project: Project
    clone: Path
    cases: Sequence[Case]


def iterate_cases(selections: Sequence[Selection]) -> Iterator[tuple[Workspace, Case]]:
    for selection in selections:
        with tempfile.TemporaryDirectory(prefix="verifguard-bench-") as parent:
            workspace = Workspace(selection.project, selection.clone, Path(parent).resolve() / "project")
            for case in selection.cases:
                yield workspace, case


def validate_cases(selections: Sequence[Selection]) -> int:
    """Return the number of invalid cases."""
    invalid_count = 0
    for workspace, case in iterate_cases(selections):
        problem = validate_case(workspace, case)
        print(f"{case.id}: {problem or 'valid'}", flush=True)
        if problem:
            invalid_count += 1
    return invalid_count


def save_prompts(
    selections: Sequence[Selection], scorer: Scorer, tools: Sequence[GuardTool], prompt_directory: Path
) -> None:
    for workspace, case in iterate_cases(selections):
        status = scorer.save_prompts(workspace, case, tools, prompt_directory)
        print(f"{case.id}: {status}", file=sys.stderr)


def score_cases(selections: Sequence[Selection], scorer: Scorer, tools: Sequence[GuardTool | Tool]) -> str:
    """Score each case and tool that results.tsv lacks, and return the summary of the whole file."""
    scorer.output_directory.mkdir(parents=True, exist_ok=True)
    results_path = scorer.output_directory / "results.tsv"
    completed = {(result.tool, result.case) for result in read_results(results_path)}
    if completed:
        print(f"resuming: {results_path} has {len(completed)} results", file=sys.stderr)
    for workspace, case in iterate_cases(selections):
        for tool in tools:
            if (tool.name, case.id) in completed:
                continue
            result = scorer.score_case(workspace, case, tool)
            append_result(results_path, result)
            print(f"{case.id} {tool.name}: {result.outcome} {result.rejecting_rules}".rstrip(), file=sys.stderr)
    results = combine_layers(read_results(results_path))
    chart = format_chart(results)
    if chart:
        (scorer.output_directory / "summary.svg").write_text(chart, encoding="utf-8")
    summary = format_summary(results)
    (scorer.output_directory / "summary.md").write_text(summary, encoding="utf-8")
    return summary
