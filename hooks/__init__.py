"""The command `verifguard-hook CALLER [ARGUMENT]...`. Each caller's protocol is a module with `main(argv) -> int`."""

import sys
from importlib import import_module

from verifguard.entry_point import run_main
from verifguard.fault import Fault

MODULES_BY_CALLER = {
    "commit": "pre_commit",
    "message": "prepare_commit_msg",
    "push": "pre_push",
    "fallback": "fallback",
    "receive": "pre_receive",
    "pull-request": "pull_request",
    "agent": "agent",
}


def run_caller(caller: str, argv: list[str]) -> int:
    exit_code: int = import_module(f"{__name__}.{MODULES_BY_CALLER[caller]}").main(argv)
    return exit_code


def _dispatch() -> int:
    caller, *argv = sys.argv[1:] or [""]
    if caller not in MODULES_BY_CALLER:
        raise Fault(f"usage: verifguard-hook {'|'.join(MODULES_BY_CALLER)} [ARGUMENT]...")
    return run_caller(caller, argv)


def main() -> None:
    run_main(_dispatch)
