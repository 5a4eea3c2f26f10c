import sys

import click

from verifguard import gate
from verifguard.cli._gate_options import change_options, format_option, strict_option, task_option
from verifguard.cli._gate_runner import run_gate, select_change, with_draft_manifest
from verifguard.finding import EXIT_PASS
from verifguard.report.text import print_progress
from verifguard.request import Request


@click.command("evaluate")
@change_options
@strict_option
@format_option
@task_option
@click.option("--show-prompt", is_flag=True, help="Print what would be sent, and call nothing.")
def command(selector: str, strict: bool, output_format: str, task: str, show_prompt: bool) -> int:
    """Have a skeptical model read a change."""
    request = Request(("evaluate",), task=task, strict=strict)
    if not show_prompt:
        return run_gate(request, selector, output_format)
    prompts = gate.build_prompts(with_draft_manifest(select_change(selector)), request)
    if not prompts:
        print_progress("the change is empty, so nothing would be sent.")
    sys.stdout.write("".join(prompts))
    return EXIT_PASS
