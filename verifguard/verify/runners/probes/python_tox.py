"""Passes the probes on to the commands that tox starts: it removes every variable that its config does not list."""

from __future__ import annotations

import os
import subprocess
from typing import Any

SITE_VARIABLE = "VERIFGUARD_SITE"


def add_probe_variables(env: dict[str, str]) -> dict[str, str]:
    probe_variables = {name: value for name, value in os.environ.items() if name.startswith("VERIFGUARD_")}
    python_path = os.pathsep.join(filter(None, [os.environ.get(SITE_VARIABLE), env.get("PYTHONPATH")]))
    return {**env, **probe_variables, "PYTHONPATH": python_path}


def install(tox: Any, settings: dict[str, Any]) -> None:
    original_init = subprocess.Popen.__init__

    def init_with_probes(self: Any, *args: Any, **kwargs: Any) -> None:
        # tox sets TOX_ENV_NAME for the commands of a test environment.
        if "TOX_ENV_NAME" in (kwargs.get("env") or {}):
            kwargs["env"] = add_probe_variables(kwargs["env"])
        original_init(self, *args, **kwargs)

    subprocess.Popen.__init__ = init_with_probes  # type: ignore[method-assign]
