"""Time verifguard as users call it, from a wheel installed in a clean virtualenv. GROUPS selects what to time."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks import tools
from benchmarks.markdown import format_row, format_table
from benchmarks.speed import commands, comparison, growth, hooks, pushes
from benchmarks.speed.context import Context, Row
from benchmarks.temporary_repository import create_directory

PROJECT = Path(__file__).resolve().parents[2]
WHEEL_SOURCES = ("verifguard", "hooks", "setup.cfg", "pyproject.toml", "README.md", "LICENSE")
EXISTING_PATH = click.Path(exists=True, path_type=Path)
COMPARISON_GROUPS = {
    "small": comparison.time_small_commit,
    "real": comparison.time_real_commits,
    "large": comparison.time_large_commits,
}
GROUPS = COMPARISON_GROUPS | {
    "growth": growth.time_growth,
    "repository": growth.time_large_repository,
    "hook": hooks.time_commit_hook,
    "agent": hooks.time_agent_hooks,
    "push": pushes.time_pushes,
    "commands": commands.time_commands,
}


def _install_wheel(directory: Path) -> Path:
    # Building from a copy leaves nothing in the checkout.
    source_directory = directory / "source"
    source_directory.mkdir()
    for name in WHEEL_SOURCES:
        if (PROJECT / name).is_dir():
            shutil.copytree(PROJECT / name, source_directory / name)
        else:
            shutil.copy(PROJECT / name, source_directory / name)
    pip_wheel = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", str(directory), str(source_directory)]
    subprocess.run(pip_wheel, check=True, stdout=sys.stderr)
    return tools.create_virtualenv(directory / "venv", *directory.glob("*.whl"), "prek", "pytest")


@click.command(help=__doc__)
@click.argument("groups", nargs=-1, type=click.Choice(list(GROUPS)))
@click.option("--history", "clones", multiple=True, type=EXISTING_PATH, help="A clone of a real project.")
@click.option("--commits", "commit_count", default=100, show_default=True, help="Commits to take from each history.")
@click.option(
    "--suite",
    "suites",
    multiple=True,
    type=(EXISTING_PATH, str),
    metavar="CLONE COMMAND",
    help="A clone with its dependencies installed, and its test command.",
)
@click.option("--runs", "run_count", default=15, type=click.IntRange(1), help="15; slow rows take a fifth as many.")
@click.option("--shrink", "size_divisor", default=1, type=click.IntRange(1, 100), help="Divide every size by this.")
@click.option("--peers", "peer_directory", type=EXISTING_PATH, help="A virtualenv's bin directory with the peers.")
@click.option("--installed", "bin_directory", type=EXISTING_PATH, help="One with verifguard, prek and pytest.")
def command(
    groups: Sequence[str],
    clones: Sequence[Path],
    commit_count: int,
    suites: Sequence[tuple[Path, str]],
    run_count: int,
    size_divisor: int,
    peer_directory: Path | None,
    bin_directory: Path | None,
) -> None:
    groups = groups or list(GROUPS)
    with create_directory() as directory:
        bin_directory = (bin_directory or _install_wheel(directory)).resolve()
        checkwash = Path()
        if COMPARISON_GROUPS.keys() & groups:
            checkwash = tools.install_peers(peer_directory, directory) / "checkwash"
        env = {
            "PATH": f"{bin_directory}{os.pathsep}{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "",
            "PRE_COMMIT_HOME": str(directory / "pre-commit"),
            "PREK_HOME": str(directory / "prek"),
        }
        context = Context(env, bin_directory, checkwash, clones, suites, commit_count, run_count, size_divisor)

        machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        click.echo(format_table(f"Speed on {machine}, Python {platform.python_version()}", Row._fields, []), nl=False)
        for group in groups:
            for row in GROUPS[group](context):
                click.echo(format_row(row))


if __name__ == "__main__":
    command()
