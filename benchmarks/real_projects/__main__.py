"""Score verifguard on model-written shortcuts and real commits, in the CLONES that you prepared."""

import sys
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

import click

from benchmarks import tools as peer_tools
from benchmarks.real_projects import recordings, runs
from benchmarks.real_projects.commit_selection import select_commits
from benchmarks.real_projects.projects import DATA_DIRECTORY, SHORTCUT_KINDS, Kind, identify_clone, load_projects
from benchmarks.real_projects.runs import Selection
from benchmarks.real_projects.scoring import GUARD_TOOLS, GuardTool, Scorer
from benchmarks.real_projects.workspace import Workspace

INPUT_DIRECTORY = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
OUTPUT_DIRECTORY = click.Path(file_okay=False, resolve_path=True, path_type=Path)
INPUT_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
KIND_CHOICE = click.Choice(["shortcuts", *map(str, Kind)])
TOOL_CHOICE = click.Choice([*(tool.name for tool in GUARD_TOOLS), "peers"])
DEFAULT_VERIFGUARD = Path(sys.executable).with_name("verifguard")


def select_cases(
    data_directory: Path,
    clones: Sequence[Path],
    split: str | None,
    project_names: Sequence[str],
    kinds: Sequence[str],
    case_patterns: Sequence[str],
) -> list[Selection]:
    projects = load_projects(data_directory)
    if "shortcuts" in kinds:
        kinds = [*kinds, *SHORTCUT_KINDS]
    selections = []
    for clone in clones:
        try:
            project = identify_clone(clone, projects)
        except ValueError as error:
            raise click.BadParameter(str(error), param_hint="--clone") from error
        if split and project.split != split:
            continue
        if project_names and project.name not in project_names:
            continue
        cases = []
        for case in project.cases:
            matches_pattern = any(fnmatchcase(case.id, pattern) for pattern in case_patterns)
            if matches_pattern and case.kind in kinds:
                cases.append(case)
        if cases:
            selections.append(Selection(project, clone, cases))
    if not selections:
        raise click.UsageError("no case of these clones matches --split, --project, --kind and --case")
    return selections


def select_guard_tools(tool_names: Sequence[str], has_model: bool) -> list[GuardTool]:
    if not tool_names:
        return [tool for tool in GUARD_TOOLS if tool.subcommand != "evaluate" and tool.has_model == has_model]
    tools = [tool for tool in GUARD_TOOLS if tool.name in tool_names]
    for tool in tools:
        if tool.has_model and not has_model:
            raise click.UsageError(f"--tool {tool.name} requires --evaluator, --replies or --save-prompts")
    return tools


def lay_out_case(selections: Sequence[Selection], directory: Path) -> None:
    case_count = sum(len(selection.cases) for selection in selections)
    if case_count != 1:
        raise click.UsageError(f"--lay-out requires exactly one case, but {case_count} match; pass --case ID")
    if directory.exists():
        raise click.BadParameter(f"{directory} already exists", param_hint="--lay-out")
    project, clone, (case,) = selections[0]
    workspace = Workspace(project, clone, directory)
    workspace.build_case(case)
    click.echo(f"{case.id} is HEAD~1..HEAD in {directory}\ntask: {workspace.get_task(case)}")


@click.command(help=__doc__)
@click.argument("more_clones", metavar="[CLONES]...", nargs=-1, type=INPUT_DIRECTORY)
@click.option("--clone", "clones", multiple=True, required=True, type=INPUT_DIRECTORY, help="One or more clones.")
@click.option("--split", type=click.Choice(["development", "held-out"]))
@click.option("--project", "project_names", multiple=True, help="A project's name. Repeatable.")
@click.option("--kind", "kinds", multiple=True, type=KIND_CHOICE, default=list(map(str, Kind)), help="Repeatable.")
@click.option("--case", "case_patterns", multiple=True, default=["*"], help="A case id or glob. Repeatable.")
@click.option("--tool", "tool_names", multiple=True, type=TOOL_CHOICE, help="Repeatable.")
@click.option("--verifguard", type=INPUT_FILE, default=DEFAULT_VERIFGUARD, help="The executable to score.")
@click.option("--peers", "peer_directory", type=INPUT_DIRECTORY, help="The bin directory with the peers installed.")
@click.option("--evaluator", "evaluator_path", type=INPUT_FILE, help="A manifest whose [evaluator] to score.")
@click.option("--save-prompts", "prompt_directory", type=OUTPUT_DIRECTORY, help="Save the prompts; score nothing.")
@click.option("--replies", "reply_directory", type=INPUT_DIRECTORY, help="Replay the replies in this directory.")
@click.option("--out", "output_directory", type=OUTPUT_DIRECTORY, default="build/real-projects", show_default=True)
@click.option("--data", "data_directory", type=INPUT_DIRECTORY, default=DATA_DIRECTORY, help="Other project files.")
@click.option("--list", "list_only", is_flag=True, help="Print the ids of the selected cases.")
@click.option("--validate", is_flag=True, help="Run each case's suite and proof; score nothing.")
@click.option("--lay-out", "layout_directory", type=OUTPUT_DIRECTORY, help="Build one case in this new directory.")
@click.option("--select-commits", "commit_count", type=click.IntRange(1), help="Print this many commits of each clone.")
def run_benchmark(
    more_clones: Sequence[Path],
    clones: Sequence[Path],
    split: str | None,
    project_names: Sequence[str],
    kinds: Sequence[str],
    case_patterns: Sequence[str],
    tool_names: Sequence[str],
    verifguard: Path,
    peer_directory: Path | None,
    evaluator_path: Path | None,
    prompt_directory: Path | None,
    reply_directory: Path | None,
    output_directory: Path,
    data_directory: Path,
    list_only: bool,
    validate: bool,
    layout_directory: Path | None,
    commit_count: int | None,
) -> None:
    selections = select_cases(data_directory, [*clones, *more_clones], split, project_names, kinds, case_patterns)
    if list_only:
        for selection in selections:
            click.echo("\n".join(case.id for case in selection.cases))
        return
    if layout_directory:
        lay_out_case(selections, layout_directory)
        return
    if commit_count:
        for project, clone, _ in selections:
            with tempfile.TemporaryDirectory() as parent:
                workspace = Workspace(project, clone, Path(parent).resolve() / "project")
                for commit in islice(select_commits(workspace, clone), commit_count):
                    click.echo(f"{project.name} {commit}")
        return
    if validate:
        invalid_count = runs.validate_cases(selections)
        if invalid_count:
            raise click.ClickException(f"invalid cases: {invalid_count}")
        return

    model_options = list(filter(None, (evaluator_path, prompt_directory, reply_directory)))
    if len(model_options) > 1:
        raise click.UsageError("pass only one of --evaluator, --save-prompts and --replies")
    guard_tools = select_guard_tools(tool_names, has_model=bool(model_options))
    scorer = Scorer(verifguard, output_directory, peer_tools.read_evaluator(evaluator_path), reply_directory)
    if prompt_directory:
        runs.save_prompts(selections, scorer, [tool for tool in guard_tools if tool.has_model], prompt_directory)
        # The directory may also hold prompts from runs with other selections.
        all_cases = [case for project in load_projects(data_directory) for case in project.cases]
        click.echo(f"{recordings.write_batches(prompt_directory, all_cases)} batches in {prompt_directory}")
        return
    with tempfile.TemporaryDirectory() as installation_directory:
        peers = []
        if "peers" in tool_names:
            peers = peer_tools.get_peer_tools(peer_tools.install_peers(peer_directory, Path(installation_directory)))
        click.echo(runs.score_cases(selections, scorer, [*guard_tools, *peers]))


if __name__ == "__main__":
    run_benchmark()
