"""The `verifguard` command. Each public module here is one subcommand, imported only when it is called."""

import sys

from verifguard.entry_point import run_main
lazy from verifguard.cli._gate_runner import run_gate
lazy from verifguard.cli._group import run_group
lazy from verifguard.request import Request


def _dispatch() -> int:
    # Importing click would be a third of the time of `check`, so a call that only names its change skips it.
    match sys.argv[1:]:
        case ["check"] | ["check", "--staged"]:
            return run_gate(Request(("check",)), "--staged")
        case ["check", selector] if selector == "--worktree" or not selector.startswith("-"):
            return run_gate(Request(("check",)), selector)
        case _:
            return run_group()


def main() -> None:
    run_main(_dispatch)
