"""The schema that `.pre-commit-config.yaml` and `prek.toml` share, and verifguard's entries in it."""

import shlex
import sys
import tomllib
from typing import Any, NamedTuple

import yaml

from verifguard.fault import Fault
from verifguard.install.entry_script import HOOK_COMMAND, format_entry_script
from verifguard.install.origin import GitOrigin

COMMIT_HOOK_ID = "verifguard"
PUSH_HOOK_ID = "verifguard-push"
# The ids in this project's .pre-commit-hooks.yaml.
PUBLISHED_HOOK_IDS = (COMMIT_HOOK_ID, "verifguard-judge", "verifguard-conftest", PUSH_HOOK_ID)
INSTALLED_HOOK_TYPES = ("pre-commit", "pre-merge-commit", "pre-push")
PARSE_ERRORS = (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class InvalidConfigError(Fault):
    def __init__(self, path: str, error: Exception) -> None:
        super().__init__(
            f"cannot edit {path} ({error}).\n"
            "Make `pre-commit validate-config` pass, with no anchors on its lists, then run this again."
        )


class Hook(NamedTuple):
    id: str
    entry: str
    is_remote: bool
    repo_index: int
    index_in_repo: int


class Config(NamedTuple):
    path: str
    text: str
    document: dict[str, Any]
    hooks: list[Hook]

    @property
    def own_hook_ids(self) -> list[str]:
        return [hook.id for hook in self.hooks if hook.id in PUBLISHED_HOOK_IDS]

    @property
    def other_hooks(self) -> list[Hook]:
        return [hook for hook in self.hooks if hook.id not in PUBLISHED_HOOK_IDS]

    @property
    def has_other_remote_hooks(self) -> bool:
        return any(hook.is_remote for hook in self.other_hooks)

    @property
    def missing_hook_ids(self) -> list[str]:
        return [hook_id for hook_id in (COMMIT_HOOK_ID, PUSH_HOOK_ID) if hook_id not in self.own_hook_ids]


def parse_config(path: str, text: str) -> Config:
    try:
        document = _load_document(path, text)
        hooks = []
        for repo_index, repo in enumerate(document.get("repos") or []):
            for index, hook in enumerate(repo["hooks"]):
                hooks.append(Hook(hook["id"], str(hook.get("entry", "")), "rev" in repo, repo_index, index))
    except PARSE_ERRORS as error:
        raise InvalidConfigError(path, error) from error
    return Config(path, text, document, hooks)


def build_repo(hook_ids: list[str], origin: GitOrigin | None) -> dict[str, Any]:
    """Return the item of `repos` that runs `hook_ids`. With an `origin`, the framework installs verifguard itself."""
    if origin is None:
        return {"repo": "local", "hooks": [_build_local_hook(hook_id) for hook_id in hook_ids]}
    # The framework would otherwise use the Python that runs it, which may be too old.
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    hooks = [{"id": hook_id, "language_version": python, "stages": _get_stages(hook_id)} for hook_id in hook_ids]
    return {"repo": origin.url, "rev": origin.commit, "hooks": hooks}


def get_required_settings(config: Config) -> dict[str, list[str]]:
    """Return the items that top-level lists need, so that `pre-commit install` installs the push hook."""
    settings = {}
    hook_types = config.document.get("default_install_hook_types") or ["pre-commit"]
    # A hook with no `stages` would start to run at push too.
    if "pre-push" not in hook_types and not config.document.get("default_stages"):
        settings["default_stages"] = list(dict.fromkeys(["pre-commit", *hook_types, "manual"]))
    settings["default_install_hook_types"] = list(INSTALLED_HOOK_TYPES)
    return settings


def _load_document(path: str, text: str) -> Any:
    if path.endswith(".toml"):
        return tomllib.loads(text)
    return yaml.safe_load(text) or {}


def _get_stages(hook_id: str) -> list[str]:
    # `manual` is left out, since lint jobs select that stage, and cannot run the tests.
    if hook_id == PUSH_HOOK_ID:
        return ["pre-push"]
    return ["pre-commit", "pre-merge-commit"]


def _build_local_hook(hook_id: str) -> dict[str, Any]:
    name, caller = {COMMIT_HOOK_ID: ("verifguard", "commit"), PUSH_HOOK_ID: ("verifguard (push)", "push")}[hook_id]
    script = format_entry_script(f"{HOOK_COMMAND} {caller}", origin=None)
    return {
        "id": hook_id,
        "name": name,
        "entry": f"sh -c {shlex.quote(script.rstrip())}\n",
        "language": "system",
        "stages": _get_stages(hook_id),
        "always_run": True,
        "pass_filenames": False,
        # The framework otherwise hides the suspects that a passing hook prints.
        "verbose": True,
    }
