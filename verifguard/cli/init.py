import os
import shlex
import sys
from pathlib import Path

import click

from verifguard import changes, goal, rule_registry
from verifguard.agents import settings
from verifguard.check.test_diff import unparsed_tests
from verifguard.cli._init_prompts import REQUIRED_SETTINGS, ask_for_missing_choices
from verifguard.evaluator import availability
from verifguard.fault import Fault
from verifguard.git.repo import Clone, open_clone
from verifguard.install import agents, clone_hooks, files, hook_status
from verifguard.install.detection import judge_files
from verifguard.install.detection.commands import detect_suite_commands
from verifguard.install.detection.directory import ProjectDirectory
from verifguard.install.managers import pre_commit, select_manager
from verifguard.install.manifest_draft import Choices, apply_choices
from verifguard.install.origin import find_git_origin
from verifguard.manifest import MANIFEST_PATH, PROVIDERS, Manifest, is_adopted
from verifguard.report.text import get_program_command
from verifguard.util.escaping import escape_line


@click.command("init")
@click.option("--test", "tests", multiple=True, metavar="CMD", help="The command that runs the tests; one a suite.")
@click.option("--judge", multiple=True, metavar="GLOB", help="More files that are the judge, in gitignore syntax.")
@click.option("--goal", "goals", multiple=True, metavar="FILE", help="A goal whose criteria must hold.")
@click.option(
    "--evaluator", type=click.Choice(PROVIDERS, case_sensitive=False), help="The provider that reviews pushes."
)
@click.option("--model", metavar="NAME", help="The evaluator's model.")
@click.option("--tests-in-ci", is_flag=True, help="Leave a slow suite to CI: do not run it before a push.")
@click.option("--report-only", is_flag=True, help="Print every finding, and block nothing.")
@click.option(
    "--agent",
    "agent_names",
    multiple=True,
    type=click.Choice(settings.NAMES, case_sensitive=False),
    help="Also hook into this coding agent.",
)
def command(
    tests: tuple[str, ...],
    judge: tuple[str, ...],
    goals: tuple[str, ...],
    evaluator: str | None,
    model: str | None,
    tests_in_ci: bool,
    report_only: bool,
    agent_names: tuple[str, ...],
) -> None:
    """Write the manifest, add the hooks to your hook manager's config, and install them."""
    clone = open_clone()
    choices = Choices(
        test_commands=[test.strip() for test in tests if test.strip()],
        judge_patterns=[pattern.strip() for pattern in judge if pattern.strip()],
        goals=[_resolve_goal_path(clone.root, path) for path in goals],
        tests_in_ci=tests_in_ci,
        report_only=report_only,
    )
    if evaluator:
        choices = choices._replace(providers=[evaluator])
    if model:
        choices = choices._replace(evaluator_settings={"model": model})

    # Every input is validated before the first file is written.
    manager = select_manager(clone)
    manager_edits = manager.add_entries(clone, find_git_origin())
    manifest_text = files.read_text(clone.root / MANIFEST_PATH)
    if not manifest_text:
        choices = _complete_choices(clone, choices, agent_names)
    manifest_text = apply_choices(manifest_text, choices)
    agent_paths = [agents.install(clone.root, name) for name in agent_names]
    edits: files.FileEdits = {MANIFEST_PATH: manifest_text, **manager_edits}
    _print_lines(files.apply_edits(clone.root, edits))

    clone_hooks.install_hooks(clone, manager)
    problems = hook_status.find_unguarded_hooks(clone)
    if problems:
        raise Fault(f"the hooks do not run: {problems[0]}")
    click.echo("The commit and push hooks are installed.")
    if manager is pre_commit and pre_commit.read_config(clone).other_hooks and not pre_commit.is_installed(clone):
        click.echo("The config's other hooks were not running in this clone. `pre-commit install` turns them on.")
    _print_lines(_format_summary(clone, rule_registry.parse_valid_manifest(manifest_text)))
    _print_lines(_format_next_steps(clone, [*edits, *agent_paths, *choices.goals]))


def _print_lines(lines: list[str]) -> None:
    for line in lines:
        click.echo(escape_line(line))


def _resolve_goal_path(root: Path, path: str) -> str:
    goal.load(path)
    absolute_path = Path(path).resolve()
    if root not in absolute_path.parents:
        raise Fault(f"the goal {path} is outside this repository. Move it inside, then run this again.")
    return absolute_path.relative_to(root).as_posix()


def _complete_choices(clone: Clone, choices: Choices, agent_names: tuple[str, ...]) -> Choices:
    """Add what a new manifest needs and the options did not give."""
    root = ProjectDirectory(clone, clone.list_files())
    choices = choices._replace(
        judge_patterns=[*judge_files.find_grader_patterns(root), *choices.judge_patterns],
        goals=choices.goals or judge_files.find_goals(root),
    )
    if not choices.test_commands:
        suites = detect_suite_commands(root)
        choices = choices._replace(
            test_commands=[suite.script for suite in suites],
            reports=[suite.reports for suite in suites if suite.reports],
        )

    # The vendor of a coding agent sees the code already, so its model discloses nothing new.
    agent_providers = [name for name in dict.fromkeys(agent_names) if name in PROVIDERS]
    if agent_providers and not choices.providers:
        choices = choices._replace(providers=agent_providers)
        click.echo(
            f"The evaluator is {' or '.join(agent_providers)}, like the agent. `--evaluator NAME` overrides that."
        )
        _print_lines([availability.describe_provider(name) for name in agent_providers])
    if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty():
        return ask_for_missing_choices(choices)
    return choices


def _format_summary(clone: Clone, manifest: Manifest) -> list[str]:
    judge = ", ".join(["the built-in list", *manifest.judge.paths.patterns])
    rows = {
        "tests": _describe_tests(manifest),
        "goals": ", ".join(manifest.tests.goals),
        "judge": f"{judge} (see `verifguard manifest`)",
        "evaluator": _describe_evaluator(manifest),
        "languages": " ".join(unparsed_tests.list_notes(clone.list_files(), manifest.tests.paths)),
    }
    if manifest.is_report_only:
        rows["mode"] = "report: findings are printed, and nothing is blocked"
    return [f"  {topic:<10} {text}" for topic, text in rows.items() if text]


def _describe_tests(manifest: Manifest) -> str:
    commands = "; ".join(manifest.tests.command)
    if not commands:
        return "none found. Name them with `--test CMD`."
    if "verify" in manifest.push.layers:
        return f"{commands} (before each push; `--tests-in-ci` leaves a slow suite to CI)"
    return f"{commands} (left to CI, where `verifguard gate` or the Action must run them)"


def _describe_evaluator(manifest: Manifest) -> str:
    evaluator = manifest.evaluator
    if not evaluator.providers:
        return "not chosen, so no code leaves this machine. Choose with `--evaluator NAME`."
    names = " or ".join(evaluator.providers)
    key = REQUIRED_SETTINGS.get(evaluator.provider)
    if key is not None and not getattr(evaluator, key):
        return f'{names}, which needs a line `{key} = "..."` under [evaluator] in {MANIFEST_PATH} before you commit'
    return names


def _format_next_steps(clone: Clone, setup_paths: list[str]) -> list[str]:
    uncommitted_paths = clone.list_uncommitted_paths(setup_paths)
    if not uncommitted_paths:
        return []
    heading = "Next, commit the setup:"
    steps = [f"git add {shlex.join(os.path.relpath(clone.root / path) for path in uncommitted_paths)}"]
    if MANIFEST_PATH in uncommitted_paths and is_adopted(changes.get_head_tree(clone.git)):
        heading = "Next, commit the setup. verifguard already guards this repository, so a person must approve it:"
        steps.append(f'{get_program_command()} approve --reason "Set up verifguard"')
    steps.append('git commit -m "Set up verifguard"')
    return ["", heading, *(f"  {step}" for step in steps)]
