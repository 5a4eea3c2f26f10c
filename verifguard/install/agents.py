"""Add verifguard's hooks to an agent's project settings, and remove them."""

import json
import re
from importlib import resources
from pathlib import Path
from typing import Any

from verifguard.agents.events import HookEvent
from verifguard.agents.settings import SETTINGS_BY_AGENT, AgentSettings, SettingsFormat
from verifguard.fault import Fault
from verifguard.install.entry_script import ALIAS, HOOK_COMMAND
from verifguard.install.files import read_text, write_text
from verifguard.util.files import read_optional

AGENT_COMMAND = f"{HOOK_COMMAND} agent"
# An agent treats a hook that times out as a pass, and the gate can run whole suites and a model.
STOP_TIMEOUT_SECONDS = 3600
# Codex allows an interrupt hook 1 second by default, and 3 at most.
CODEX_INTERRUPT_TIMEOUT_SECONDS = 3
# Copilot denies a tool call on any failure, such as git's exit code 1 where verifguard is not installed.
AGENTS_RUN_BY_COPILOT = ("claude", "copilot")
KEEP_ONLY_EXIT_CODE_2 = " || [ $? != 2 ] || exit 2"


def install(root: Path, name: str) -> str:
    """Add or update the hooks of the agent `name`, and return the path of its settings from `root`."""
    settings = SETTINGS_BY_AGENT[name]
    if settings.format is SettingsFormat.PLUGIN:
        write_text(root / settings.path, _read_plugin())
        return settings.path

    document = _load_settings(root, settings.path)
    hooks = dict(document.get("hooks", {}))
    for event_name in _list_outdated_events(name, hooks):
        other_entries = _remove_own_entries(hooks.get(event_name, []))
        hooks[event_name] = [*other_entries, _create_entry(name, settings.events[event_name])]
    if hooks != document.get("hooks"):
        if settings.format is SettingsFormat.FLAT:
            document = {"version": 1} | document
        _save_settings(root / settings.path, document | {"hooks": hooks})
    return settings.path


def uninstall(root: Path) -> list[str]:
    """Remove the hooks from every agent's settings, and return the paths that changed."""
    changed_paths = []
    for name in list_installed_agents(root):
        settings = SETTINGS_BY_AGENT[name]
        if settings.format is SettingsFormat.PLUGIN:
            _delete_file(root, settings.path)
        elif not _remove_hooks(root, settings):
            continue
        changed_paths.append(settings.path)
    return changed_paths


def list_installed_agents(root: Path) -> list[str]:
    names = []
    for name, settings in SETTINGS_BY_AGENT.items():
        text = read_optional(str(root / settings.path)) or ""
        if AGENT_COMMAND in text or (settings.format is SettingsFormat.PLUGIN and ALIAS in text):
            names.append(name)
    return names


def list_missing_events(root: Path) -> dict[str, list[str]]:
    """Return, for each installed agent that has any, the events that its settings do not pass to verifguard."""
    missing_events = {}
    for name in list_installed_agents(root):
        settings = SETTINGS_BY_AGENT[name]
        if settings.format is SettingsFormat.PLUGIN:
            continue
        hooks = _load_settings(root, settings.path).get("hooks", {})
        event_names = [event for event in settings.events if AGENT_COMMAND not in json.dumps(hooks.get(event))]
        if event_names:
            missing_events[name] = event_names
    return missing_events


def _read_plugin() -> str:
    return resources.read_text("verifguard.agents.protocols", "opencode_plugin.js", encoding="utf-8")


def _list_outdated_events(name: str, hooks: dict[str, list[Any]]) -> list[str]:
    """An entry that has the current command is kept as it is, with any settings that the user added."""
    event_names = []
    for event_name, event in SETTINGS_BY_AGENT[name].events.items():
        if json.dumps(_format_command(name, event)) not in json.dumps(hooks.get(event_name)):
            event_names.append(event_name)
    return event_names


def _format_command(name: str, event: HookEvent) -> str:
    command = f"{AGENT_COMMAND} {name} {event}"
    if event is HookEvent.PRE_TOOL and name in AGENTS_RUN_BY_COPILOT:
        return command + KEEP_ONLY_EXIT_CODE_2
    return command


def _create_entry(name: str, event: HookEvent) -> dict[str, Any]:
    settings = SETTINGS_BY_AGENT[name]
    handler: dict[str, Any] = {"type": "command", "command": _format_command(name, event)}
    if event in (HookEvent.STOP, HookEvent.SUBAGENT_STOP):
        handler[settings.timeout_key] = STOP_TIMEOUT_SECONDS * settings.timeout_units_per_second
    elif event is HookEvent.INTERRUPT and name == "codex":
        handler[settings.timeout_key] = CODEX_INTERRUPT_TIMEOUT_SECONDS

    matcher = {}
    if event is HookEvent.POST_TOOL and settings.editing_tools:
        matcher["matcher"] = settings.editing_tools
    if settings.format is SettingsFormat.FLAT:
        return matcher | handler
    if event is HookEvent.PRE_TOOL:
        matcher["matcher"] = ".*"
    return {**matcher, "hooks": [handler]}


def _remove_hooks(root: Path, settings: AgentSettings) -> bool:
    """Return whether the file had any of verifguard's entries."""
    document = _load_settings(root, settings.path)
    old_hooks = document.get("hooks", {})
    new_hooks = {}
    for event_name, entries in old_hooks.items():
        other_entries = _remove_own_entries(entries)
        if other_entries or not entries:
            new_hooks[event_name] = other_entries
    if new_hooks == old_hooks:
        return False

    document["hooks"] = new_hooks
    if not new_hooks:
        del document["hooks"]
    if document.keys() - {"version"}:
        _save_settings(root / settings.path, document)
    else:
        _delete_file(root, settings.path)
    return True


def _remove_own_entries(entries: list[Any]) -> list[Any]:
    """Return the handlers or groups in `entries` without verifguard's handlers."""
    other_entries = []
    for entry in entries:
        if not isinstance(entry, dict):
            other_entries.append(entry)
        elif entry.get("hooks") and isinstance(entry["hooks"], list):
            other_handlers = _remove_own_entries(entry["hooks"])
            if other_handlers:
                other_entries.append(entry | {"hooks": other_handlers})
        elif AGENT_COMMAND not in str(entry.get("command")):
            other_entries.append(entry)
    return other_entries


def _delete_file(root: Path, path: str) -> None:
    """Delete the file, and each directory above it that is then empty."""
    (root / path).unlink()
    for directory in Path(path).parents[:-1]:
        if any((root / directory).iterdir()):
            break
        (root / directory).rmdir()


def _load_settings(root: Path, path: str) -> dict[str, Any]:
    try:
        document = json.loads(read_text(root / path).strip() or "{}")
    except ValueError as error:
        raise Fault(
            f"{path} is not plain JSON ({error}), so it was not changed. Fix it or remove its comments, then retry."
        ) from error
    if isinstance(document, dict):
        hooks = document.get("hooks", {})
        if isinstance(hooks, dict) and all(isinstance(entries, list) for entries in hooks.values()):
            return document
    raise Fault(f'{path} was not changed: "hooks" must map each event to a list. Fix it, then retry.')


def _save_settings(path: Path, document: dict[str, Any]) -> None:
    """Write `document` with the indentation that the file has."""
    indent = "  "
    first_indent = re.search(r'(?m)^[ \t]+(?=")', read_text(path))
    if first_indent:
        indent = first_indent[0]
    write_text(path, json.dumps(document, indent=indent, ensure_ascii=False) + "\n")
