"""Confinement with Landlock, and with namespaces where the kernel lets an ordinary user create them."""

import json
import os
import sys

from verifguard.confinement.policy import Policy

LAUNCHER = os.path.join(os.path.dirname(__file__), "linux_launcher.py")
UNSHARE = ("unshare", "--map-current-user", "--keep-caps", "--net", "--ipc", "--pid", "--kill-child", "--mount-proc")


def wrap_in_namespaces(policy: Policy) -> list[str]:
    """The command gets a loopback interface of its own, and none of its processes outlives it."""
    return [*UNSHARE, *_build_launcher_command(policy, in_namespaces=True)]


def wrap_in_seccomp(policy: Policy) -> list[str]:
    """The command can open no network socket, and cannot leave its process group."""
    return _build_launcher_command(policy, in_namespaces=False)


def _build_launcher_command(policy: Policy, *, in_namespaces: bool) -> list[str]:
    options = {
        "writable": policy.writable,
        "hidden": policy.hidden,
        "readable": policy.readable,
        "in_namespaces": in_namespaces,
    }
    # -I and -S keep the snapshot and the runner's probes out of the launcher, which starts unconfined.
    return [sys.executable, "-I", "-S", LAUNCHER, json.dumps(options)]
