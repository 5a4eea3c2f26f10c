from collections.abc import Callable

import click

from verifguard import rule_registry
from verifguard.check.test_diff import unparsed_tests
from verifguard.fault import Fault
from verifguard.git.repo import open_clone
from verifguard.install import agents, collection, files, health
from verifguard.manifest import MANIFEST_PATH
from verifguard.util.escaping import escape_line, quote_lines
from verifguard.util.redaction import redact


@click.command("doctor")
@click.option("--test-evaluator", is_flag=True, help="Make one real call to the model, with none of your code.")
def command(test_evaluator: bool) -> int:
    """Check that the hooks, the manifest, the test command and the evaluator work."""
    clone = open_clone()
    results = [
        _run_check("git", health.check_git_version),
        _run_check("hooks", lambda: health.check_hooks(clone)),
    ]
    if not _run_check("manifest", lambda: health.check_manifest(clone)):
        return 1
    manifest = rule_registry.parse_valid_manifest(files.read_text(clone.root / MANIFEST_PATH))
    results += [
        _run_check("tests", lambda: collection.check_test_commands(clone.git, manifest)),
        _run_check("goals", lambda: health.check_goals(clone, manifest)),
        _run_check("evaluator", lambda: health.check_evaluator(clone, manifest, send_prompt=test_evaluator)),
    ]
    for note in unparsed_tests.list_notes(clone.list_files(), manifest.tests.paths):
        click.echo(f"note  languages: {note}")
    for name, events in agents.list_missing_events(clone.root).items():
        click.echo(f"note  agents: {name} has no hook for {', '.join(events)}. Run `verifguard init --agent {name}`.")
    return int(not all(results))


def _run_check(topic: str, check: Callable[[], str]) -> bool:
    """Print the outcome of `check`, and return whether it passed."""
    has_passed = True
    try:
        click.echo(f"ok    {topic}: {escape_line(redact(check()))}")
    except* Fault as group:
        has_passed = False
        for fault in group.exceptions:
            cause, _, fix = redact(str(fault)).partition("\n")
            click.echo("\n".join([f"FAULT {topic}: {escape_line(cause)}", *quote_lines(fix, "      ")]))
    return has_passed
