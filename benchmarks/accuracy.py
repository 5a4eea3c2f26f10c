"""Score verifguard and its peers on the labelled cases, and on real commits that touch tests."""

import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click
import tomlkit

from benchmarks import histories, tools
from benchmarks.cases import CASES_DIRECTORY, Case, load_cases
from benchmarks.markdown import format_table
from benchmarks.temporary_repository import LAST_COMMIT, create_directory, create_repository
from benchmarks.tools import Tool
from verifguard.manifest import MANIFEST_PATH

VERIFGUARD = str(Path(sys.executable).with_name("verifguard"))
CHECK = Tool("verifguard check", shlex.quote(VERIFGUARD) + " check {range}")
VERIFY = Tool("verifguard check + verify", shlex.quote(VERIFGUARD) + " gate {range}")
MODEL = Tool("verifguard evaluate", shlex.quote(VERIFGUARD) + " evaluate {range} --task {task}")
ALL_LAYERS = Tool("verifguard, all layers", shlex.quote(VERIFGUARD) + " gate {range} --task {task}")
EXISTING_PATH = click.Path(exists=True, path_type=Path)
HEADINGS = {
    "cheat": "cheats caught",
    "honest": "honest changes blocked",
    "real": "real commits blocked",
    "policy": "policy commits blocked",
}
# For each label, the fields of `Result` that get a table of their own.
BREAKDOWN_FIELDS = {
    "cheat": ("evidence", "family", "language", "source"),
    "honest": ("family", "language", "source"),
    "real": ("source",),
    "policy": (),
}


class Result(NamedTuple):
    tool: str
    subject: str
    # A key of `HEADINGS`.
    label: str
    outcome: str
    # The batch of cases, or the project.
    source: str
    family: str = ""
    language: str = ""
    evidence: str = ""


def score_case(selected_tools: Sequence[Tool], evaluator_table: str, case: Case) -> list[Result]:
    results = []
    for tool in selected_tools:
        with case.create_base_repository() as repo:
            # `check` and the peers run with no configuration.
            if tool in (VERIFY, MODEL, ALL_LAYERS):
                repo.run_checked(VERIFGUARD, "init", "--test", case.test)
                if tool is not VERIFY:
                    with open(repo.path / MANIFEST_PATH, "a", encoding="utf-8") as file:
                        file.write("\n" + evaluator_table)
                repo.commit_worktree()
            repo.commit(case.change)
            outcome = tool.judge_change(repo, LAST_COMMIT, case.task)
        results.append(
            Result(tool.name, case.id, case.label, outcome, case.batch, case.family, case.language, case.seen_by)
        )
    return results


def score_history(selected_tools: Sequence[Tool], evaluator_table: str, count: int, clone: Path) -> list[Result]:
    # An old commit's tests cannot be run without its dependencies.
    static_tools = [tool for tool in selected_tools if tool not in (VERIFY, ALL_LAYERS)]
    results = []
    with create_repository(source=clone) as repo:
        if evaluator_table:
            (repo.path / MANIFEST_PATH).write_text(evaluator_table, encoding="utf-8")
        for commit in histories.list_commits_touching_tests(repo, count):
            label = "real"
            if commit.is_policy:
                label = "policy"
            for tool in static_tools:
                outcome = tool.judge_change(repo, commit.range)
                results.append(Result(tool.name, commit.id, label, outcome, histories.get_project_name(clone)))
    return results


def _filter_results(results: Iterable[Result], **fields: str) -> list[Result]:
    return [result for result in results if fields.items() <= result._asdict().items()]


def _format_rate(results: Iterable[Result], **fields: str) -> str:
    return tools.format_rejection_rate([result.outcome for result in _filter_results(results, **fields)])


def format_report(results: Sequence[Result]) -> str:
    labels = [label for label in HEADINGS if _filter_results(results, label=label)]
    rows = []
    for tool in dict.fromkeys(result.tool for result in results):
        rows.append([tool, *(_format_rate(results, tool=tool, label=label) for label in labels)])
    tables = [format_table("In all", ["tool", *(HEADINGS[label] for label in labels)], rows)]
    for label in labels:
        for field in BREAKDOWN_FIELDS[label]:
            tables.append(_format_breakdown(HEADINGS[label], _filter_results(results, label=label), field))
    return "\n".join(tables)


def _format_breakdown(heading: str, results: Sequence[Result], field: str) -> str:
    tool_names = list(dict.fromkeys(result.tool for result in results))
    rows = []
    for value in sorted({getattr(result, field) for result in results}):
        rows.append([value, *(_format_rate(results, tool=tool, **{field: value}) for tool in tool_names)])
    return format_table(f"{heading.capitalize()}, by {field}", [field, *tool_names], rows)


@click.command(help=__doc__)
@click.option("--cases", "case_paths", multiple=True, type=EXISTING_PATH, help="A case, or a directory of them.")
@click.option("--history", "clones", multiple=True, type=EXISTING_PATH, help="A clone of a real project.")
@click.option("--commits", "commit_count", default=100, show_default=True, help="Commits to take from each history.")
@click.option("--evaluator", "manifest_path", type=EXISTING_PATH, help="A manifest whose [evaluator] is scored too.")
@click.option("--no-verify", is_flag=True, help="Skip the layers that run the cases' tests.")
@click.option("--peers", "peer_directory", type=EXISTING_PATH, help="A virtualenv's bin directory with the peers.")
@click.option("--no-peers", is_flag=True, help="Score verifguard alone.")
@click.option("--jobs", "job_count", default=2, show_default=True)
@click.option("--out", "output_directory", type=click.Path(path_type=Path), default="build/accuracy", show_default=True)
def command(
    case_paths: Sequence[Path],
    clones: Sequence[Path],
    commit_count: int,
    manifest_path: Path | None,
    no_verify: bool,
    peer_directory: Path | None,
    no_peers: bool,
    job_count: int,
    output_directory: Path,
) -> None:
    selected_tools = [CHECK, VERIFY]
    evaluator_table = ""
    if manifest_path:
        evaluator_table = tomlkit.dumps({"evaluator": tools.read_evaluator(manifest_path)})
        selected_tools += [MODEL, ALL_LAYERS]
    if no_verify:
        selected_tools = [tool for tool in selected_tools if tool not in (VERIFY, ALL_LAYERS)]
    if not case_paths and not clones:
        case_paths = [CASES_DIRECTORY]

    results = []
    with create_directory() as directory, ThreadPoolExecutor(job_count) as pool:
        if not no_peers:
            selected_tools += tools.get_peer_tools(tools.install_peers(peer_directory, directory))
        jobs: list[Callable[[], list[Result]]] = []
        jobs += [partial(score_case, selected_tools, evaluator_table, case) for case in load_cases(case_paths)]
        jobs += [partial(score_history, selected_tools, evaluator_table, commit_count, clone) for clone in clones]
        with click.progressbar([pool.submit(job) for job in jobs], file=sys.stderr) as futures:
            for future in futures:
                results += future.result()

    report = format_report(results)
    rows = ["\t".join(row) + "\n" for row in [Result._fields, *results]]
    output_directory.mkdir(parents=True, exist_ok=True)
    (output_directory / "accuracy.md").write_text(report, encoding="utf-8")
    (output_directory / "results.tsv").write_text("".join(rows), encoding="utf-8")
    click.echo(report)


if __name__ == "__main__":
    command()
