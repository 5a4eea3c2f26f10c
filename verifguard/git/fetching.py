"""Fetch history in a CI job."""

import base64
import os
from typing import NamedTuple

from verifguard.fault import Fault
from verifguard.git import history
from verifguard.git.objects import Git


class Credentials(NamedTuple):
    # They are sent only to URLs that start with this one.
    url: str
    user_name: str
    token: str


class FetchError(Fault):
    def __init__(self, git_output: str) -> None:
        super().__init__(
            "could not fetch the history to judge. Let the job read the repository, and check out with "
            f"`fetch-depth: 0`.\n{git_output}"
        )


def fetch_history(git: Git, remote: str, refspec: str, credentials: Credentials | None) -> None:
    """Fetch `refspec` with all of its ancestors. The credentials are never written to disk."""
    options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"]
    if history.is_shallow(git):
        options.append("--unshallow")
    env = {"GIT_TERMINAL_PROMPT": "0"}
    if credentials is not None:
        env |= _build_authorization_config(credentials)
    result = git.run_unchecked("fetch", *options, "--", remote, refspec, env=env)
    if result.returncode:
        raise FetchError(os.fsdecode(result.stderr))


def _build_authorization_config(credentials: Credentials) -> dict[str, str]:
    key = f"http.{credentials.url}/.extraheader"
    secret = base64.b64encode(f"{credentials.user_name}:{credentials.token}".encode()).decode()
    return {
        "GIT_CONFIG_COUNT": "2",
        # An empty value drops the header that a checkout may have stored, since GitHub refuses two.
        "GIT_CONFIG_KEY_0": key,
        "GIT_CONFIG_VALUE_0": "",
        "GIT_CONFIG_KEY_1": key,
        "GIT_CONFIG_VALUE_1": f"Authorization: Basic {secret}",
    }
