import click

from verifguard.cli._gate_options import change_options, format_option, strict_option
from verifguard.cli._gate_runner import run_gate
from verifguard.request import Request


@click.command("check")
@change_options
@strict_option
@format_option
def command(selector: str, strict: bool, output_format: str) -> int:
    """Read a change for cheats, without running anything."""
    return run_gate(Request(("check",), strict=strict), selector, output_format)
