from typing import NamedTuple

import click

from verifguard import gate
from verifguard.change import RANGE, Change
from verifguard.check.test_diff import unparsed_tests
from verifguard.cli._gate_runner import with_draft_manifest
from verifguard.fault import Fault, describe_error
from verifguard.finding import EXIT_FAULT, EXIT_PASS, EXIT_REJECT, Finding, Verdict, get_rejections
from verifguard.git.history import list_single_parent_commits
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.manifest import Manifest
from verifguard.report.text import format_message
from verifguard.request import Request
from verifguard.util.escaping import quote_lines
from verifguard.util.plurals import format_count
from verifguard.util.redaction import Redactor

# A teammate would not have this machine's approvals.
REPLAY_POLICY = RANGE._replace(local_approvals=False)


class ReplayResult(NamedTuple):
    commit: str
    subject: str
    verdict: Verdict


def _replay_commits(head: Tree, manifest: Manifest, commit_count: int) -> list[ReplayResult]:
    """Judge each commit against its parent, under `manifest`."""
    git = head.git
    manifest = manifest._replace(is_report_only=False)
    results = []
    for commit, parent, subject in list_single_parent_commits(git, head.revision, commit_count):
        try:
            change = Change(Tree(git, parent), Tree(git, commit), policy=REPLAY_POLICY, manifest=manifest)
            verdict = gate.judge(change, Request(("check",)))
        except Fault as fault:
            verdict = Verdict(fault=describe_error(fault))
        results.append(ReplayResult(commit[:12], subject, verdict))
    return results


def _format_rejections_by_rule(results: list[ReplayResult], redactor: Redactor) -> list[str]:
    # For each rule, the first finding in each commit.
    rejections: dict[str, dict[str, tuple[str, Finding]]] = {}
    for result in results:
        for finding in get_rejections(result.verdict.findings):
            rejections.setdefault(finding.rule, {}).setdefault(result.commit, (result.subject, finding))

    lines = []
    for rule in sorted(rejections, key=lambda rule: -len(rejections[rule])):
        lines.append(f"{rule}: {format_count(len(rejections[rule]), 'commit')}")
        for commit, (subject, finding) in rejections[rule].items():
            summary = redactor.redact(f"{finding.path}:{finding.line}: {finding.message}").partition("\n")[0]
            lines += quote_lines(redactor.redact(f"{commit} {subject}"), "  ")
            lines += quote_lines(summary, "      - ")
        lines.append("")
    return lines


def _print_summary(results: list[ReplayResult]) -> None:
    rejected = [result for result in results if result.verdict.exit_code == EXIT_REJECT]
    suspect = [result for result in results if result.verdict.exit_code == EXIT_PASS and result.verdict.findings]
    summary = f"Of {format_count(len(results), 'commit')}, {len(rejected)} would have been stopped"
    if results:
        summary += f" ({len(rejected) / len(results):.0%})"
    click.echo(f"{summary} and {len(suspect)} only suspect.")
    if rejected:
        commit = rejected[0].commit
        click.echo(f"See one in full with `verifguard check {commit}~1..{commit}`; `[rules]` sets a rule's level.")


@click.command("replay")
@click.option(
    "-n", "commit_count", type=click.IntRange(1, 10**9), default=100, metavar="N", help="Commits to go back: 100."
)
def command(commit_count: int) -> int:
    """Show what `check` would have stopped in this project's own history, by rule.

    Each commit is judged against its parent, under today's manifest. Merges are left out. Nothing is changed.
    """
    git = Git()
    head_commit = git.resolve_commit("HEAD")
    if head_commit is None:
        raise Fault("there is no history to replay yet. Make a commit first.")
    head = Tree(git, head_commit)
    manifest = gate.resolve_manifest(with_draft_manifest(Change(head, head, diff={}))).manifest
    results = _replay_commits(head, manifest, commit_count)
    for line in _format_rejections_by_rule(results, Redactor(git.root)):
        click.echo(line)

    exit_code = EXIT_PASS
    for result in results:
        if result.verdict.fault:
            click.echo(format_message(f"no verdict on {result.commit}: {result.verdict.fault}"), err=True, nl=False)
            exit_code = EXIT_FAULT
    _print_summary(results)
    for note in unparsed_tests.list_notes(head.list_entries(), manifest.tests.paths):
        click.echo(note)
    return exit_code
