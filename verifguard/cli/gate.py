import click

from verifguard.cli._gate_options import (
    change_options,
    format_option,
    goal_option,
    hidden_option,
    strict_option,
    task_option,
)
from verifguard.cli._gate_runner import run_gate
from verifguard.request import Request


@click.command("gate")
@change_options
@strict_option
@format_option
@task_option
@goal_option
@hidden_option
def command(
    selector: str, strict: bool, output_format: str, task: str, goal_path: str | None, hidden: str | None
) -> int:
    """Run check, verify and evaluate, and stop at the first that rejects."""
    request = Request(task=task, hidden=hidden or "", strict=strict)
    return run_gate(request, selector, output_format, goal_path)
