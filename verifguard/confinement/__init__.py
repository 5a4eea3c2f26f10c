"""Run untrusted code with no credentials, no outbound network and no writes outside given directories."""

import os
import shutil
import sys
import tempfile
from functools import cache
from typing import Protocol

from verifguard.confinement import linux, macos
from verifguard.confinement.policy import Policy
from verifguard.util import subprocesses

PROBE_TIMEOUT = 30


class Sandbox(Protocol):
    def __call__(self, policy: Policy) -> list[str]:
        """Return the argv prefix that runs a command under `policy`."""


@cache
def find_sandbox() -> Sandbox | None:
    """Return the strongest sandbox that works on this machine, or None."""
    candidates: list[Sandbox] = []
    if sys.platform == "darwin":
        candidates = [macos.wrap_in_seatbelt]
    elif sys.platform == "linux":
        candidates = [linux.wrap_in_namespaces, linux.wrap_in_seccomp]
    return next(filter(is_working, candidates), None)


def is_working(sandbox: Sandbox) -> bool:
    """Kernel options, container profiles and AppArmor all decide this, so only a real run can tell."""
    with tempfile.TemporaryDirectory(prefix="verifguard-") as directory:
        command = [*sandbox(Policy(writable=[directory])), "true"]
        if not shutil.which(command[0]):
            return False
        result = subprocesses.run_command(command, cwd=directory, env={"PATH": os.defpath}, timeout=PROBE_TIMEOUT)
    return result.exit_code == 0
