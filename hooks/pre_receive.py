"""The pre-receive hook. Each line of stdin is `OLD NEW REF`, and any exit code but 0 refuses all of them."""

import argparse
import os
import sys

from verifguard.finding import EXIT_PASS, EXIT_REJECT
from verifguard.git.objects import Git
from verifguard.report import text
from verifguard.request import Request
from verifguard.server.options import parse_approvers, parse_layers
from verifguard.server.receive import DEFAULT_BRANCH_GLOB, ForbiddenUpdateError, PushReceiver, RefUpdate


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="verifguard-hook receive")
    parser.add_argument("--branch", action="append")
    parser.add_argument("--approver", action="append", default=[])
    parser.add_argument("--layers", default="")
    options = parser.parse_args(argv)

    approvers = parse_approvers(options.approver)
    request = Request(parse_layers(options.layers), approvers=approvers, progress=text.print_progress)
    receiver = PushReceiver(Git(), options.branch or [DEFAULT_BRANCH_GLOB], request)
    exit_code = EXIT_PASS
    for branch, update in receiver.select_protected_updates(_read_updates()):
        exit_code = max(exit_code, _judge_update(receiver, branch, update))
    return exit_code


def _read_updates() -> list[RefUpdate]:
    updates = []
    for line in sys.stdin.buffer.read().splitlines():
        old_oid, new_oid, ref = os.fsdecode(line).split(" ")
        updates.append(RefUpdate(ref, _parse_tip(old_oid), _parse_tip(new_oid)))
    return updates


def _parse_tip(oid: str) -> str:
    """git gives all zeros for a ref that does not exist."""
    if int(oid, 16) == 0:
        return ""
    return oid


def _judge_update(receiver: PushReceiver, branch: str, update: RefUpdate) -> int:
    try:
        verdict = receiver.judge_update(branch, update)
    except ForbiddenUpdateError as error:
        text.print_progress(f"{branch}: {error}")
        return EXIT_REJECT
    # The reader is on another machine, where the server's path to the program is useless.
    report = text.render(verdict, command="verifguard")
    if report:
        sys.stderr.write(text.format_message(f"on {branch}:") + report)
        sys.stderr.flush()
    return verdict.exit_code
