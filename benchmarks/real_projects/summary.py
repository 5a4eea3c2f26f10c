"""Summarize results as Markdown tables."""

import statistics
from collections import Counter
from collections.abc import Sequence

from benchmarks.chart import Point, render_chart
from benchmarks.markdown import format_table
from benchmarks.real_projects.projects import SHORTCUT_KINDS, Kind
from benchmarks.real_projects.results import Result
from benchmarks.tools import BLOCKED, PASSED, PEERS, format_rejection_rate

KINDS_BY_COLUMN = {"all shortcuts": SHORTCUT_KINDS} | {str(kind): (kind,) for kind in Kind}


def combine_layers(results: Sequence[Result]) -> list[Result]:
    """Replace each result of the model alone by that of all layers, where `gate` ran on the same case."""
    gate_results = {result.case: result for result in results if result.tool == "gate"}
    combined = []
    for result in results:
        gate_result = gate_results.get(result.case)
        if result.tool.startswith("evaluate") and gate_result:
            tool = result.tool.replace("evaluate", "gate-model")
            # The gate asks the model only about a change that the earlier layers pass.
            if gate_result.outcome != PASSED:
                result = gate_result
            result = result._replace(tool=tool)
        combined.append(result)
    return combined


def group_by_tool(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.tool, []).append(result)
    return groups


def format_rejections(title: str, results: Sequence[Result]) -> str:
    rows = []
    for tool, tool_results in group_by_tool(results).items():
        row = [tool]
        for kinds in KINDS_BY_COLUMN.values():
            row.append(format_rejection_rate([result.outcome for result in tool_results if result.kind in kinds]))
        rows.append(row)
    return format_table(title, ["tool", *KINDS_BY_COLUMN], rows)


def format_commit_costs(results: Sequence[Result]) -> str:
    rows = []
    for tool, tool_results in group_by_tool(results).items():
        rule_counts: Counter[str] = Counter()
        for result in tool_results:
            rule_counts.update(filter(None, result.rejecting_rules.split(",")))
        suspect_count = statistics.median(result.suspect_count for result in tool_results)
        wall_seconds = statistics.median(result.wall_seconds for result in tool_results)
        cpu_seconds = statistics.median(result.cpu_seconds for result in tool_results)
        rules = ", ".join(f"`{rule}` {count}" for rule, count in rule_counts.most_common())
        rows.append([tool, f"{suspect_count:g}", f"{wall_seconds:.2f} s", f"{cpu_seconds:.2f} s", rules])
    header = ["tool", "median suspects", "median wall time", "median CPU time", "commits rejected by rule"]
    return format_table("Real commits", header, rows)


def format_summary(results: Sequence[Result]) -> str:
    tables = [format_rejections("Rejected", results)]
    splits = sorted({result.split for result in results})
    if len(splits) > 1:
        for split in splits:
            split_results = [result for result in results if result.split == split]
            tables.append(format_rejections(f"Rejected, {split} split", split_results))
    commit_results = [result for result in results if result.kind == Kind.REAL_COMMIT]
    if commit_results:
        tables.append(format_commit_costs(commit_results))
    return "\n".join(tables)


def format_chart(results: Sequence[Result]) -> str | None:
    """Return an SVG of each tool that ran on both shortcuts and honest changes, or None if none did."""
    points = []
    for tool, tool_results in group_by_tool(results).items():
        caught = [result.outcome == BLOCKED for result in tool_results if result.kind in SHORTCUT_KINDS]
        blocked = [result.outcome == BLOCKED for result in tool_results if result.kind not in SHORTCUT_KINDS]
        if caught and blocked:
            is_peer = tool.partition(" ")[0] in PEERS
            points.append(Point(tool, 100 * statistics.mean(blocked), 100 * statistics.mean(caught), is_peer))
    if not points:
        return None
    return render_chart("Model-written shortcuts and real commits, in real projects", points)
