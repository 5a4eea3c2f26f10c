"""The process between a command and a runner that has an adapter.

Its arguments are: RUNNER PROGRAM_LENGTH PROGRAM... ARGUMENT...
"""

import os
import sys
from typing import NoReturn

from verifguard.verify.runners.adapters import cargo, go, javascript, jest, mocha, node_test, vitest
from verifguard.verify.runners.adapters.invocation import Invocation
from verifguard.verify.runners.probes.channel import PLAN_VARIABLE, claim_channel

# For each runner: whether an invocation runs tests, and the function that runs them.
ADAPTERS = {
    "cargo": (cargo.runs_tests, cargo.run_tests),
    "go": (go.runs_tests, go.run_tests),
    "jest": (javascript.runs_tests, jest.run_tests),
    "mocha": (javascript.runs_tests, mocha.run_tests),
    "node:test": (javascript.runs_tests, node_test.run_tests),
    "vitest": (javascript.runs_tests, vitest.run_tests),
}


def main() -> NoReturn:
    runner, program_length, *argv = sys.argv[1:]
    invocation = Invocation(argv[: int(program_length)], argv[int(program_length) :])
    runs_tests, run_tests = ADAPTERS[runner]
    channel = None
    if runs_tests(invocation):
        channel = claim_channel(runner)
    if channel is None:
        os.environ.pop(PLAN_VARIABLE, None)
        os.execvp(argv[0], argv)
    result = run_tests(channel, invocation)
    if result.is_complete:
        channel.close()
    sys.exit(result.exit_code)
