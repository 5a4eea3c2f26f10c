"""husky: it sets core.hooksPath to `.husky/_`, whose generated scripts run the committed ones in `.husky`."""

import os
import re
from pathlib import Path

from verifguard.git.repo import Clone
from verifguard.install import marked_blocks, worktree_hooks
from verifguard.install.entry_script import HOOK_COMMAND, format_entry_script
from verifguard.install.files import FileEdits, read_text
from verifguard.install.native_hooks import CALLERS_BY_HOOK
from verifguard.install.origin import GitOrigin
lazy from verifguard.project.package_json import read_scripts

NAME = "husky"
DEFAULT_DIRECTORY = ".husky"
GENERATED_DIRECTORY = "_"
# Before version 9, git runs the committed scripts directly, so they need a shebang.
NEW_SCRIPT = "#!/bin/sh\n# Created by `verifguard init`.\n"
# Release 0.1.0 told users to add these lines by hand.
MANUAL_ENTRY = rf'(?m)^{HOOK_COMMAND} (?:message|push) "\$@" \|\| exit$\n?'
READ_REFS = "verifguard_refs=$(cat)\n"
RESTORE_REFS = """\
# Pass git's input on to the rest of this script.
[ -z "$verifguard_refs" ] || exec <<REFS
$verifguard_refs
REFS
"""


def is_installed(clone: Clone) -> bool:
    hooks_directory = worktree_hooks.get_configured_directory(clone)
    return hooks_directory.name in (GENERATED_DIRECTORY, DEFAULT_DIRECTORY) and clone.root in hooks_directory.parents


def is_configured(clone: Clone) -> bool:
    if is_installed(clone):
        return True
    # The ignored `_` can outlive husky itself, so only a script counts.
    if any(path.is_file() for path in (clone.root / DEFAULT_DIRECTORY).glob("[a-z]*")):
        return True
    return "husky" in read_scripts(read_text(clone.root / "package.json")).get("prepare", "")


def has_entries(clone: Clone) -> bool:
    return any(has_entry(clone, hook_name) for hook_name in CALLERS_BY_HOOK)


def has_entry(clone: Clone, hook_name: str) -> bool:
    return _calls_verifguard(read_text(clone.root / get_script_path(clone, hook_name)), hook_name)


def get_script_path(clone: Clone, hook_name: str) -> str:
    """Return the path, from the root, of the committed script for a hook."""
    directory = Path(DEFAULT_DIRECTORY)
    if is_installed(clone):
        directory = worktree_hooks.get_configured_directory(clone).relative_to(clone.root)
        if directory.name == GENERATED_DIRECTORY:
            directory = directory.parent
    return (directory / hook_name).as_posix()


def add_entries(clone: Clone, origin: GitOrigin | None) -> FileEdits:
    edits: FileEdits = {}
    for hook_name in CALLERS_BY_HOOK:
        path = get_script_path(clone, hook_name)
        script = NEW_SCRIPT
        if os.path.lexists(clone.root / path):
            script = read_text(clone.root / path)
        if not _calls_verifguard(script, hook_name):
            # The entry goes first, since the user's commands may exit early or consume stdin.
            script = marked_blocks.insert_block(script, _format_entry(hook_name, origin), _find_header_end(script))
        edits[path] = script
    return edits


def remove_entries(clone: Clone) -> FileEdits:
    edits: FileEdits = {}
    for hook_name in CALLERS_BY_HOOK:
        path = get_script_path(clone, hook_name)
        script = read_text(clone.root / path)
        if not _calls_verifguard(script, hook_name):
            continue
        edits[path] = re.sub(MANUAL_ENTRY, "", marked_blocks.remove_blocks(script))
        if edits[path] == NEW_SCRIPT:
            edits[path] = None
    return edits


def set_up_clone(clone: Clone) -> None:
    worktree_hooks.install_forwarding(clone)


def clean_up_clone(clone: Clone, removals: FileEdits) -> None:
    worktree_hooks.remove_forwarding(clone)


def _calls_verifguard(script: str, hook_name: str) -> bool:
    return re.search(rf"(?m)^[^#\n]*verifguard-hook {CALLERS_BY_HOOK[hook_name]}\b", script) is not None


def _find_header_end(script: str) -> int:
    if script == NEW_SCRIPT:
        return len(script)
    # Before version 9, a script starts by sourcing husky.sh, which runs the script again.
    header = re.search(r"(?m)^\. .*husky\.sh.*\n?", script) or re.match(r"#!.*\n?", script)
    if header is None:
        return 0
    return header.end()


def _format_entry(hook_name: str, origin: GitOrigin | None) -> str:
    command = f'{HOOK_COMMAND} {CALLERS_BY_HOOK[hook_name]} "$@"'
    if hook_name != "pre-push":
        return format_entry_script(command, origin)
    return READ_REFS + format_entry_script(f"printf '%s\\n' \"$verifguard_refs\" | {command}", origin) + RESTORE_REFS
