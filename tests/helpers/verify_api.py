"""Run the `verify` layer in this process, which is quicker than the command."""

from verifguard import changes, gate
from verifguard.git.objects import Git
from verifguard.request import Request


def verify_staged(repo):
    verdict = gate.judge(changes.staged(Git(str(repo.path))), Request(layers=("verify",)))
    assert not verdict.fault, verdict.fault
    return verdict


def list_rules(verdict):
    return sorted({(finding.rule, finding.level) for finding in verdict.findings})
