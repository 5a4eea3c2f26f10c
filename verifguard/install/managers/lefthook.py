"""lefthook: after any edit to its config it rewrites its scripts, and renames a hook in their way to NAME.old."""

from pathlib import Path
from typing import Any

lazy import tomlkit

from verifguard.fault import Fault
from verifguard.git.repo import Clone
from verifguard.install import marked_blocks, native_hooks, worktree_hooks
from verifguard.install.entry_script import HOOK_COMMAND, format_entry_script
from verifguard.install.files import FileEdits, find_first_file, read_text
from verifguard.install.native_hooks import CALLERS_BY_HOOK
from verifguard.install.origin import GitOrigin
from verifguard.project.formats import get_nested, load_toml, load_yaml, walk_values
lazy from verifguard.install import yaml_edit
lazy from verifguard.protected_files.sections import LEFTHOOK_CONFIGS

NAME = "lefthook"
COMMAND_NAME = "verifguard"
BACKUP_SUFFIX = ".old"


def is_lefthook_script(script: Path) -> bool:
    return "call_lefthook" in native_hooks.read_header(script)


def is_installed(clone: Clone) -> bool:
    return any(map(is_lefthook_script, worktree_hooks.get_configured_directory(clone).glob("*")))


def find_config_path(clone: Clone) -> str | None:
    return find_first_file(clone.root, LEFTHOOK_CONFIGS)


def is_configured(clone: Clone) -> bool:
    return find_config_path(clone) is not None


def has_entries(clone: Clone) -> bool:
    return any(has_entry(clone, hook_name) for hook_name in CALLERS_BY_HOOK)


def has_entry(clone: Clone, hook_name: str) -> bool:
    path = find_config_path(clone)
    return path is not None and _calls_verifguard(_parse_config(path, read_text(clone.root / path)), hook_name)


def add_entries(clone: Clone, origin: GitOrigin | None) -> FileEdits:
    path = find_config_path(clone) or LEFTHOOK_CONFIGS[0]
    text = read_text(clone.root / path)
    for hook_name in CALLERS_BY_HOOK:
        document = _parse_config(path, text)
        # Configuring the hook would make lefthook disable the user's script. The native script runs both instead.
        if hook_name not in document and _has_user_hook(clone, hook_name):
            continue
        if not _calls_verifguard(document, hook_name):
            text = _add_command(path, text, hook_name, _build_command(path, hook_name, origin))
    return {path: text}


def remove_entries(clone: Clone) -> FileEdits:
    path = find_config_path(clone)
    if path is None:
        return {}
    text = read_text(clone.root / path)
    if HOOK_COMMAND not in text:
        return {}
    if path.endswith(".toml"):
        return {path: marked_blocks.remove_blocks(text)}
    for hook_name in reversed(CALLERS_BY_HOOK):
        if get_nested(_parse_config(path, text), f"{hook_name}.commands.{COMMAND_NAME}"):
            text = yaml_edit.remove_key(text, [hook_name, "commands", COMMAND_NAME])
    return {path: text}


def set_up_clone(clone: Clone) -> None:
    """lefthook installs the new hooks by itself at its next run. Until then, the native scripts guard."""


def clean_up_clone(clone: Clone, removals: FileEdits) -> None:
    hooks_directory = worktree_hooks.get_configured_directory(clone)
    unused_hooks = []
    for path, text in removals.items():
        document = _parse_config(path, text or "")
        unused_hooks += [hook_name for hook_name in CALLERS_BY_HOOK if hook_name not in document]
    for hook_name in CALLERS_BY_HOOK:
        script = hooks_directory / hook_name
        backup = script.with_suffix(BACKUP_SUFFIX)
        if hook_name in unused_hooks and is_lefthook_script(script):
            script.unlink()
            if backup.exists():
                backup.replace(script)
        elif native_hooks.is_own_script(backup):
            backup.unlink()


def _has_user_hook(clone: Clone, hook_name: str) -> bool:
    hooks_directory = worktree_hooks.get_configured_directory(clone)
    script = hooks_directory / hook_name
    if is_lefthook_script(script) or native_hooks.get_framework_name(script):
        return False
    return native_hooks.has_user_hook(hooks_directory, hook_name)


def _parse_config(path: str, text: str) -> dict[str, Any]:
    try:
        if path.endswith(".toml"):
            return load_toml(text)
        # JSON is a subset of YAML.
        document = load_yaml(text)
        if not isinstance(document, dict):
            raise ValueError("it is not a mapping")
    except ValueError as error:
        raise _create_edit_fault(path, error) from error
    return document


def _calls_verifguard(document: dict[str, Any], hook_name: str) -> bool:
    command = f"verifguard-hook {CALLERS_BY_HOOK[hook_name]}"
    return any(isinstance(value, str) and command in value for value in walk_values(document.get(hook_name)))


def _build_command(config_path: str, hook_name: str, origin: GitOrigin | None) -> dict[str, Any]:
    command = f"{HOOK_COMMAND} {CALLERS_BY_HOOK[hook_name]}"
    if hook_name != "pre-push":
        return {"run": format_entry_script(command, origin)}
    # lefthook skips a push command if it finds no changed file on the current branch, unless the command has `files`.
    script = format_entry_script(f"{command} --stdin", origin) + "# Naming {files} keeps lefthook from skipping this.\n"
    return {"files": f"echo {config_path}", "use_stdin": True, "run": script}


def _add_command(path: str, text: str, hook_name: str, command: dict[str, Any]) -> str:
    try:
        if not path.endswith(".toml"):
            return yaml_edit.add_key(text, [hook_name, "commands", COMMAND_NAME], command)
        settings = command | {"run": tomlkit.string(command["run"], literal=True, multiline=True)}
        table = f"[{hook_name}.commands.{COMMAND_NAME}]\n{tomlkit.dumps(settings)}"
        edited = marked_blocks.insert_block(text, table, len(text))
        load_toml(edited)
    except ValueError as error:
        raise _create_edit_fault(path, error) from error
    return edited


def _create_edit_fault(path: str, error: ValueError) -> Fault:
    return Fault(
        f"cannot edit {path} ({error}).\n"
        "Make `lefthook validate` pass, with no anchors, inline tables or JSON comments on its hooks, then try again."
    )
