"""The settings files that the gate never sees, and the values in them that decide whether hooks run."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from verifguard.agents.file_edits import FileEdit
from verifguard.project.formats import get_table, load_toml, select_keys
from verifguard.protected_files.sections.hooks import load_json_with_comments, select_agent_switches
from verifguard.util.files import read_optional

# Returns the values in a file's text that can disable hooks. Raises ValueError if the text is invalid.
type SwitchReader = Callable[[str], Any]

GIT_CONFIG_WORDS = ("hookspath", "[hook", "[include", "verifguard")


def check_settings_edit(edit: FileEdit, root: str) -> Iterator[str]:
    for path, read_switches in _get_readers(root).items():
        if edit.path not in (os.path.realpath(path), os.path.abspath(path)):
            continue
        old_text = (read_optional(path) or "").removeprefix("\ufeff")
        new_text: str | None = ""
        if not edit.is_deletion:
            new_text = edit.predict_text(old_text)
        if new_text is None:
            yield f"{path} can disable the hooks, and the result of this call is unknown. Use an exact edit."
        elif _read_leniently(read_switches, new_text) != _read_leniently(read_switches, old_text):
            yield f"this edit of {path} can disable the hooks."


def _read_leniently(read_switches: SwitchReader, text: str) -> Any:
    """The agent's own parser may accept a file that this one refuses, so all of such a file counts as a switch."""
    try:
        return read_switches(text)
    except ValueError:
        return text


def _get_readers(root: str) -> dict[str, SwitchReader]:
    def get_directory(variable: str, default: str) -> str:
        return os.environ.get(variable) or os.path.expanduser(default)

    config_home = get_directory("XDG_CONFIG_HOME", "~/.config")
    copilot_home = get_directory("COPILOT_HOME", "~/.copilot")
    return {
        os.path.expanduser("~/.gitconfig"): _read_git_switches,
        f"{config_home}/git/config": _read_git_switches,
        # husky sources these before each hook.
        os.path.expanduser("~/.huskyrc"): str.split,
        f"{config_home}/husky/init.sh": str.split,
        f"{get_directory('CLAUDE_CONFIG_DIR', '~/.claude')}/settings.json": _read_json_switches,
        f"{get_directory('GEMINI_CLI_HOME', '~')}/.gemini/settings.json": _read_json_switches,
        f"{copilot_home}/settings.json": _read_json_switches,
        f"{copilot_home}/config.json": _read_json_switches,
        f"{get_directory('CODEX_HOME', '~/.codex')}/config.toml": _read_codex_switches,
        f"{root}/.codex/config.toml": _read_codex_switches,
    }


def _read_git_switches(text: str) -> list[str]:
    lines = [line.strip() for line in text.lower().splitlines()]
    return [line for line in lines if any(word in line for word in GIT_CONFIG_WORDS)]


def _read_json_switches(text: str) -> dict[str, Any]:
    return select_agent_switches(load_json_with_comments(text.strip() or "{}"))


def _read_codex_switches(text: str) -> dict[str, Any]:
    document = load_toml(text)
    features = select_keys(document, "features.hooks", "features.codex_hooks")
    disabled_features = {name: value for name, value in features.items() if value is not True}
    # Codex skips a hook whose state has `enabled = false` or no matching `trusted_hash`.
    return disabled_features | get_table(document, "hooks.state")
