import sys

import click

from verifguard import changes, gate, report
from verifguard.cli._gate_options import change_options
from verifguard.cli._gate_runner import select_change
from verifguard.evaluator.counterexamples import rerun_counterexample
from verifguard.request import Request


@click.command("counterexample")
@click.argument("test_id", metavar="ID")
@change_options
def command(test_id: str, selector: str) -> int:
    """Run a saved counterexample again, in the sandbox. By default it runs on the worktree."""
    change = gate.resolve_manifest(select_change(selector or changes.WORKTREE_LABEL))
    verdict = rerun_counterexample(change, Request(("evaluate",)), test_id)
    sys.stdout.write(report.render(verdict))
    return verdict.exit_code
