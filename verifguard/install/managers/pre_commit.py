"""pre-commit and prek, which read the same configs. Both are called the framework here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from verifguard.fault import Fault
from verifguard.git import hooks
from verifguard.git.repo import Clone
from verifguard.install import native_hooks, worktree_hooks
from verifguard.install.files import FileEdits, find_first_file, read_text
from verifguard.install.origin import GitOrigin
from verifguard.manifest import PRE_COMMIT_CONFIG
lazy from verifguard.install.managers import pre_commit_yaml, prek_toml
lazy from verifguard.install.managers.pre_commit_config import Config, parse_config

NAME = "pre-commit or prek"
PREK_CONFIG = "prek.toml"
# In prek's order of precedence. pre-commit reads only the second.
CONFIG_PATHS = (PREK_CONFIG, PRE_COMMIT_CONFIG, ".pre-commit-config.yml")
HOOK_TYPES = ("pre-commit", "pre-merge-commit", "pre-push", "prepare-commit-msg")
# The framework's hooks that `init` installed. `uninstall` removes only these.
INSTALLED_HOOKS_KEY = "verifguard.installed"


def list_framework_scripts(clone: Clone) -> list[Path]:
    hooks_directory = worktree_hooks.get_configured_directory(clone)
    scripts = [hooks_directory / hook_type for hook_type in HOOK_TYPES]
    return [script for script in scripts if native_hooks.get_framework_name(script)]


def is_hook_installed(clone: Clone, hook_type: str) -> bool:
    if native_hooks.get_framework_name(worktree_hooks.get_configured_directory(clone) / hook_type):
        return True
    # With git 2.54 or later, prek writes no script.
    return f"prek-managed-{hook_type}" in hooks.list_config_hooks(clone.git, hook_type)


def can_find_program(script: Path) -> bool:
    """A framework's script tries an absolute path, and then PATH."""
    programs = (native_hooks.get_called_program(script), native_hooks.get_framework_name(script) or "")
    return any(map(shutil.which, programs))


def is_installed(clone: Clone) -> bool:
    return any(is_hook_installed(clone, hook_type) for hook_type in HOOK_TYPES)


def is_configured(clone: Clone) -> bool:
    return find_first_file(clone.root, CONFIG_PATHS) is not None


def read_config(clone: Clone) -> Config:
    path = find_first_file(clone.root, CONFIG_PATHS) or PRE_COMMIT_CONFIG
    return parse_config(path, read_text(clone.root / path))


def has_entries(clone: Clone) -> bool:
    return bool(read_config(clone).own_hook_ids)


def add_entries(clone: Clone, origin: GitOrigin | None) -> FileEdits:
    # pre-commit refuses to install under core.hooksPath, so nothing would read a new config.
    if not is_configured(clone) and _has_custom_hooks_directory(clone):
        return {}
    config = read_config(clone)
    if config.path == PREK_CONFIG:
        return {config.path: prek_toml.add_hooks(config, origin)}
    return {config.path: pre_commit_yaml.add_hooks(config, origin)}


def remove_entries(clone: Clone) -> FileEdits:
    edits: FileEdits = {}
    for path in CONFIG_PATHS:
        text = read_text(clone.root / path)
        if "verifguard" not in text:
            continue
        if path == PREK_CONFIG:
            edits[path] = prek_toml.remove_hooks(text)
        else:
            edits[path] = pre_commit_yaml.remove_hooks(parse_config(path, text))
    return edits


def set_up_clone(clone: Clone) -> None:
    if _has_custom_hooks_directory(clone):
        return
    hook_types = []
    for script in list_framework_scripts(clone):
        script.chmod(script.stat().st_mode | 0o111)
        if native_hooks.get_framework_name(script) == "pre-commit" and not can_find_program(script):
            hook_types.append(script.name)
    if _should_install_commit_hook(clone):
        installed_hooks = {*clone.git.get_config(INSTALLED_HOOKS_KEY).split(), "pre-commit"}
        clone.set_config(INSTALLED_HOOKS_KEY, " ".join(sorted(installed_hooks)))
        hook_types.append("pre-commit")
    if hook_types:
        _run_pre_commit_install(clone, hook_types)


def clean_up_clone(clone: Clone, removals: FileEdits) -> None:
    installed_hooks = clone.git.get_config(INSTALLED_HOOKS_KEY).split()
    removes_config = None in removals.values()
    was_created_by_init = pre_commit_yaml.CREATED_COMMENT in read_text(clone.root / PRE_COMMIT_CONFIG)
    # Hooks that the user added to a config that `init` created have always run through the framework.
    is_still_needed = was_created_by_init and not removes_config
    if not is_still_needed and not worktree_hooks.is_redirected(clone):
        for script in list_framework_scripts(clone):
            # With no config, the framework's script would refuse every commit.
            if script.name in installed_hooks or removes_config:
                _remove_framework_script(script)
    clone.unset_config(INSTALLED_HOOKS_KEY)


def _has_custom_hooks_directory(clone: Clone) -> bool:
    return bool(hooks.get_hooks_path_scope(clone.git)) or worktree_hooks.is_redirected(clone)


def _should_install_commit_hook(clone: Clone) -> bool:
    config = read_config(clone)
    if config.path != PRE_COMMIT_CONFIG or is_hook_installed(clone, "pre-commit"):
        return False
    # The next commit would download and run other people's hooks, or fail if it is offline.
    if config.has_other_remote_hooks:
        return False
    # pre-commit moves an existing hook to NAME.legacy, and overwrites any file there.
    hook = clone.get_hooks_directory() / "pre-commit"
    return not (hook.exists() and hook.with_suffix(native_hooks.LEGACY_SUFFIX).exists())


def _run_pre_commit_install(clone: Clone, hook_types: list[str]) -> None:
    # A branch from before the config must still accept commits.
    argv = [sys.executable, "-P", "-m", "pre_commit", "install", "--allow-missing-config"]
    argv += [f"--hook-type={hook_type}" for hook_type in hook_types]
    result = subprocess.run(argv, cwd=clone.root, stdin=subprocess.DEVNULL, capture_output=True)
    if result.returncode:
        output = os.fsdecode(result.stdout + result.stderr).strip()
        raise Fault(f"`pre-commit install` failed. Fix what it reports, then run this again.\n{output}")


def _remove_framework_script(script: Path) -> None:
    legacy_script = script.with_suffix(native_hooks.LEGACY_SUFFIX)
    if os.path.lexists(legacy_script):
        legacy_script.replace(script)
    else:
        script.unlink()
