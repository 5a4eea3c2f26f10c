"""Redirects pip to a private directory when it runs outside a virtualenv, where there is no copy to install into."""

from __future__ import annotations

import os
import site
import sys
import sysconfig
from typing import Any


def install(pip: Any, settings: dict[str, Any]) -> None:
    user_base = settings["user_base"]
    # A conda environment is its own base prefix.
    is_isolated = sys.prefix != sys.base_prefix or sys.prefix in settings["virtualenvs"]
    if is_isolated or {"--target", "-t", "--prefix", "--root"}.intersection(sys.argv):
        return
    # With `--user`, pip uninstalls nothing outside the user base.
    os.environ["PIP_USER"] = "1"
    os.environ["PYTHONUSERBASE"] = user_base
    site.USER_BASE = user_base
    site.USER_SITE = None
    sysconfig.get_config_vars()["userbase"] = user_base
