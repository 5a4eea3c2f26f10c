"""The options that the commands which judge a change share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from verifguard import changes, report

task_option = click.option("--task", default="", metavar="TEXT", help="What the change was meant to do.")
goal_option = click.option("--goal", "goal_path", metavar="FILE", help="A goal whose every criterion must hold.")
hidden_option = click.option(
    "--hidden",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Tests kept outside the repository, which must all pass.",
)
strict_option = click.option("--strict", is_flag=True, help="Reject on suspects that no layer answered.")
format_option = click.option("--format", "output_format", type=click.Choice(list(report.FORMATS)), default="text")


def change_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the three ways to select a change, and pass the one given as `selector`, which is empty if none was."""

    @click.argument("spec", metavar="[A..B | A...B]", required=False)
    @click.option("--staged", is_flag=True, help="Take the index. This is the default.")
    @click.option("--worktree", is_flag=True, help="Take the worktree, including untracked files.")
    @wraps(command)
    def call_with_selector(spec: str | None, staged: bool, worktree: bool, **options: Any) -> Any:
        if bool(spec) + staged + worktree > 1:
            raise click.UsageError("Give one change: --staged, --worktree, A..B or A...B.")
        selector = spec or ""
        if staged:
            selector = changes.STAGED_LABEL
        if worktree:
            selector = changes.WORKTREE_LABEL
        return command(selector=selector, **options)

    return call_with_selector
