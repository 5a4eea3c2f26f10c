"""Add verifguard's hooks to `.pre-commit-config.yaml`, and remove them."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from verifguard.install import yaml_edit
from verifguard.install.entry_script import HOOK_COMMAND
from verifguard.install.files import add_final_newline, match_final_newline
from verifguard.install.managers.pre_commit_config import (
    PARSE_ERRORS,
    PUBLISHED_HOOK_IDS,
    Config,
    InvalidConfigError,
    build_repo,
    get_required_settings,
)
from verifguard.install.origin import GitOrigin
from verifguard.project.formats import get_nested

CREATED_COMMENT = "# Created by `verifguard init`, which each clone runs once.\n"
EMPTY_CONFIG = "repos: []\n"
# This comment, on one line or two, tells `uninstall` in any clone which items are not the user's.
ADDITION_COMMENT = r"(?m)^# verifguard added \[(.*?)\](?: |\n# )to ([\w.]+)\b.*\n"
ADDITION_REASONS = {
    "repos": "",
    "default_stages": ", to keep other hooks from running at push",
    "default_install_hook_types": "",
    "ci.skip": ": pre-commit.ci has no range to judge. Use the Action",
}


def add_hooks(config: Config, origin: GitOrigin | None) -> str:
    """Return the text with the hooks and settings that it lacks. Entries that it already has are not changed."""
    text = add_final_newline(config.text) or CREATED_COMMENT
    try:
        if yaml.safe_load(text) is None:
            text += EMPTY_CONFIG
        if config.missing_hook_ids:
            text = _append_item(text, "repos", build_repo(config.missing_hook_ids, origin))
            # A local hook needs no comment, since its entry identifies it.
            if origin is not None:
                text = _add_comment(text, "repos", config.missing_hook_ids)
        for setting, items in get_required_settings(config).items():
            text = _add_missing_items(text, setting, items)
        text = _add_missing_items(text, "ci.skip", [*config.own_hook_ids, *config.missing_hook_ids])
    except PARSE_ERRORS as error:
        raise InvalidConfigError(config.path, error) from error
    return match_final_newline(text, config.text)


def remove_hooks(config: Config) -> str | None:
    """Return the text without what `add_hooks` added, or None if it created the file and nothing else is there."""
    text = add_final_newline(config.text)
    added_items: dict[str, list[str]] = {}
    for items, setting in re.findall(ADDITION_COMMENT, text):
        added_items.setdefault(setting, []).extend(items.split(", "))
    text = re.sub(ADDITION_COMMENT, "", text)
    remote_hook_ids = added_items.pop("repos", [])
    try:
        for hook in reversed(config.hooks):
            if hook.id in remote_hook_ids or (hook.id in PUBLISHED_HOOK_IDS and f"{HOOK_COMMAND} " in hook.entry):
                text = _remove_hook(text, hook.repo_index, hook.index_in_repo)
        for setting, setting_items in added_items.items():
            text = _remove_items(text, setting, setting_items)
    except PARSE_ERRORS as error:
        raise InvalidConfigError(config.path, error) from error
    if text == CREATED_COMMENT + EMPTY_CONFIG:
        return None
    return match_final_newline(text.replace(CREATED_COMMENT, ""), config.text)


def _read_list(text: str, setting: str) -> list[Any]:
    value = get_nested(yaml.safe_load(text), setting)
    if not isinstance(value, list | None):
        raise ValueError(f"{setting} must be a list")
    return value or []


def _append_item(text: str, setting: str, item: Any) -> str:
    edited = yaml_edit.append_item(text, setting.split("."), item)
    if _read_list(edited, setting) != [*_read_list(text, setting), item]:
        raise ValueError(f"{setting} cannot be extended")
    return edited


def _add_missing_items(text: str, setting: str, items: Sequence[str]) -> str:
    present_items = _read_list(text, setting)
    missing_items = [item for item in dict.fromkeys(items) if item not in present_items]
    if not missing_items:
        return text
    for item in missing_items:
        text = _append_item(text, setting, item)
    return _add_comment(text, setting, missing_items)


def _add_comment(text: str, setting: str, items: Sequence[str]) -> str:
    # Two lines stay within yamllint's default line length.
    lines = [f"verifguard added [{', '.join(items)}]", f"to {setting}{ADDITION_REASONS[setting]}."]
    return yaml_edit.insert_comment(text, setting.partition(".")[0], lines)


def _remove_hook(text: str, repo_index: int, index_in_repo: int) -> str:
    if len(_read_list(text, "repos")[repo_index]["hooks"]) == 1:
        return yaml_edit.remove_entry(text, ["repos", repo_index])
    return yaml_edit.remove_entry(text, ["repos", repo_index, "hooks", index_in_repo])


def _remove_items(text: str, setting: str, items: Sequence[str]) -> str:
    keys = setting.split(".")
    present_items = _read_list(text, setting)
    if present_items and all(item in items for item in present_items):
        return yaml_edit.remove_key(text, keys)
    for index in reversed(range(len(present_items))):
        if present_items[index] in items:
            text = yaml_edit.remove_entry(text, [*keys, index])
    return text
