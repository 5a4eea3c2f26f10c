import click

from verifguard.cli._gate_options import change_options, format_option, goal_option, hidden_option, strict_option
from verifguard.cli._gate_runner import run_gate
from verifguard.request import Request


@click.command("verify")
@change_options
@strict_option
@format_option
@goal_option
@hidden_option
def command(selector: str, strict: bool, output_format: str, goal_path: str | None, hidden: str | None) -> int:
    """Run the goal's criteria, and old and new tests against old and new code."""
    request = Request(("verify",), hidden=hidden or "", strict=strict)
    return run_gate(request, selector, output_format, goal_path)
