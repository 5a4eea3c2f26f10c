"""Find the git repository from which this copy of verifguard was installed."""

import shlex
from typing import NamedTuple
lazy import json
lazy from importlib import metadata
lazy from urllib.parse import urlsplit


class GitOrigin(NamedTuple):
    # It holds no credentials, so it can be committed.
    url: str
    commit: str


def find_git_origin() -> GitOrigin | None:
    return parse_direct_url(metadata.distribution("verifguard").read_text("direct_url.json") or "{}")


def parse_direct_url(text: str) -> GitOrigin | None:
    """Parse the record that pip and uv write for a package that they install from a URL (PEP 610)."""
    record = json.loads(text)
    vcs_info = record.get("vcs_info", {})
    # pre-commit can install only the root of a repository.
    if vcs_info.get("vcs") != "git" or record.get("subdirectory"):
        return None
    return GitOrigin(_remove_credentials(record["url"]), vcs_info["commit_id"])


def format_install_command(origin: GitOrigin | None) -> str:
    if origin is None:
        return "uv tool install PATH_TO_VERIFGUARD"
    return shlex.join(["uv", "tool", "install", f"git+{origin.url}@{origin.commit}"])


def _remove_credentials(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2]
    # Over SSH, `git` is the server's shared account. Any other user name is personal, or is itself a token.
    if parts.scheme == "ssh" and parts.username == "git":
        host = f"git@{host}"
    return f"{parts.scheme}://{host}{parts.path}"
