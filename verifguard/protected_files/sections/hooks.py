"""The entries that run verifguard, in the configuration of hook managers, coding agents and CI."""

import posixpath
import re
from typing import Any

from verifguard.project.formats import as_list, get_table, load_json, load_toml, load_yaml, select_keys, walk_values
from verifguard.protected_files.sections import HOOK_PREFIX, JOB_PREFIX, ConfigFile, Sections
lazy from verifguard.project.invocations import runs_tests
lazy from verifguard.shell.walker import walk_script

GUARDED_HOOK_TYPES = ("pre-commit", "pre-push")
# These keep all entries of a hook from running.
LEFTHOOK_HOOK_SWITCHES = ("skip", "only", "exclude_tags", "exclude", "files")
# These replace the program or merge in other configuration.
LEFTHOOK_GLOBAL_SWITCHES = ("lefthook", "rc", "extends", "remotes")
# The value with which each setting of an agent leaves its hooks enabled.
AGENT_SWITCH_DEFAULTS = {
    "disableAllHooks": False,
    "hooksConfig.enabled": True,
    "hooksConfig.disabled": [],
    "hooks.enabled": True,
    "disabledHooks": [],
}


def _mentions_verifguard(data: Any) -> bool:
    return any(isinstance(value, str) and "verifguard" in value for value in walk_values(data))


def load_json_with_comments(text: str) -> Any:
    return load_json(re.sub(r"(?m)^\s*//.*", "", text))


def _load_document(config: ConfigFile) -> Any:
    if config.path.endswith(".toml"):
        return load_toml(config.text)
    if config.path.endswith((".json", ".jsonc")):
        return load_json_with_comments(config.text)
    return load_yaml(config.text)


def read_pre_commit_config(config: ConfigFile) -> Sections:
    """Protect verifguard's hooks and those that run tests. prek's `prek.toml` has the same schema."""
    document = _load_document(config)
    sections: Sections = {}
    for repository in document.get("repos") or []:
        source = {key: value for key, value in repository.items() if key != "hooks"}
        for hook in repository.get("hooks") or []:
            ignored_keys = ["name", "description"]
            if not _mentions_verifguard([hook.get("id"), hook.get("entry")]):
                if "entry" not in hook or not runs_tests(hook["entry"]):
                    continue
                ignored_keys.append("additional_dependencies")
            settings = {key: value for key, value in hook.items() if key not in ignored_keys}
            sections.setdefault(f"{HOOK_PREFIX}{hook.get('id')}", []).append(source | settings)
    if sections:
        # Dropping a type would keep the next clone from installing that hook.
        for hook_type in document.get("default_install_hook_types") or ["pre-commit"]:
            if hook_type in GUARDED_HOOK_TYPES:
                sections[f"installs {hook_type}"] = True
    return sections


def read_husky_script(config: ConfigFile) -> Sections:
    """Protect each statement that runs verifguard, and whatever can keep it from running or failing."""
    if "verifguard" not in config.text:
        return {}
    entries = []
    early_exits = []
    # husky runs its hooks with `sh -e`.
    for command in walk_script(config.text, errexit=True).commands:
        statement = command.node
        while statement.parent is not None and statement.parent.type != "program":
            statement = statement.parent
        statement_words = (statement.text or b"").decode().split()
        if command.argv == ("exit", "0") or (command.node.text or b"").startswith(b"exec "):
            early_exits.append(statement_words)
        if command.program != "echo" and _mentions_verifguard(list(command.argv)):
            entries.append([statement_words, command.masking and command.masking.name, list(early_exits)])
    if not entries:
        return {}
    return {HOOK_PREFIX + posixpath.basename(config.path): entries}


def read_lefthook_config(config: ConfigFile) -> Sections:
    document = _load_document(config)
    is_override = "-local." in config.path
    sections = {}
    for name, hook in document.items():
        if not isinstance(hook, dict):
            continue
        entries = _select_lefthook_entries(hook)
        switches = select_keys(hook, *LEFTHOOK_HOOK_SWITCHES)
        # The local file is merged over the main one, so even a new entry in it can disable ours.
        if is_override and (entries or switches):
            sections[f"override of {name}"] = [entries, switches]
        elif entries:
            sections[HOOK_PREFIX + name] = [entries, switches, select_keys(document, *LEFTHOOK_GLOBAL_SWITCHES)]
    return sections


def _select_lefthook_entries(parent: dict[str, Any]) -> list[Any]:
    """Return verifguard's entries in a hook or a group of jobs, each with the settings of its groups."""
    entries: list[Any] = []
    for key in ("commands", "scripts"):
        for name, entry in get_table(parent, key).items():
            if _mentions_verifguard([name, entry]):
                entries.append([name, entry])
    for job in as_list(parent.get("jobs")):
        if not _mentions_verifguard(job):
            continue
        if "group" in job:
            job = {**job, "group": _select_lefthook_entries(job["group"])}
        entries.append(job)
    return entries


def read_agent_settings(config: ConfigFile) -> Sections:
    document = _load_document(config)
    sections: Sections = {}
    for event, groups in (document.get("hooks") or {}).items():
        if not isinstance(groups, list):
            continue
        for group in filter(_mentions_verifguard, groups):
            if isinstance(group, dict):
                group = {**group, "hooks": list(filter(_mentions_verifguard, group.get("hooks", [])))}
            sections.setdefault(HOOK_PREFIX + event, []).append(group)
    return sections | select_agent_switches(document)


def select_agent_switches(document: Any) -> dict[str, Any]:
    """Return the settings of an agent that disable some or all of its hooks."""
    switches = select_keys(document, *AGENT_SWITCH_DEFAULTS)
    return {name: value for name, value in switches.items() if value != AGENT_SWITCH_DEFAULTS[name]}


def read_agent_plugin(config: ConfigFile) -> Sections:
    return {HOOK_PREFIX + posixpath.basename(config.path): config.text}


def read_pipeline(config: ConfigFile) -> Sections:
    if "verifguard" not in config.text:
        return {}
    # A dependency bot can update the versions of other actions.
    document = load_yaml(re.sub(r"(uses:\s*(?!\S*verifguard)\S+?)@[\w./-]+", r"\1", config.text))
    shared_settings = select_keys(document, "on", "env", "defaults", "workflow")
    sections = {}
    for name, job in document.get("jobs", document).items():
        if _mentions_verifguard([name, job]):
            sections[JOB_PREFIX + name] = [job, shared_settings]
    return sections
