"""Find out whether a commit or a push in this worktree reaches verifguard, and why not.

`init`, `doctor`, the fallback hook and the agents' hooks all ask here.
"""

import os
import shlex
import shutil
from pathlib import Path

from verifguard.git import hooks
from verifguard.git.repo import Clone
from verifguard.install import native_hooks, worktree_hooks
from verifguard.install.entry_script import HOOK_COMMAND
from verifguard.install.managers import husky, lefthook, pre_commit
from verifguard.install.native_hooks import CALLERS_BY_HOOK

RUN_INIT = "Run `verifguard init`."
# The hook of pre-commit or prek that can replace each native hook, with the hook id that it must run.
FRAMEWORK_EQUIVALENTS = {
    "prepare-commit-msg": ("pre-commit", "verifguard"),
    "pre-push": ("pre-push", "verifguard-push"),
}


def find_unguarded_hooks(clone: Clone) -> list[str]:
    """Return the cause and, on the following lines, the fix for each hook that does not reach verifguard."""
    problems = []
    for hook_name in CALLERS_BY_HOOK:
        problem = diagnose_hook(clone, hook_name)
        if problem is None or has_fallback(clone, hook_name) or _is_run_by_framework(clone, hook_name):
            continue
        if problem not in problems:
            problems.append(problem)
    return problems


def get_fallback_name(hook_name: str) -> str:
    return f"verifguard-{hook_name}"


def has_fallback(clone: Clone, hook_name: str) -> bool:
    """Return whether this git runs the hook that `init` registered in its config."""
    if are_hooks_disabled(clone):
        return False
    return get_fallback_name(hook_name) in hooks.list_config_hooks(clone.git, hook_name)


def are_hooks_disabled(clone: Clone) -> bool:
    """`core.hooksPath=/dev/null` is git's documented way to disable all hooks."""
    return clone.get_hooks_directory() == Path(os.devnull)


def diagnose_hook(clone: Clone, hook_name: str) -> str | None:
    """Return why the script that git runs for `hook_name` does not call verifguard, or None if it does."""
    directory = worktree_hooks.get_configured_directory(clone)
    script = directory / hook_name
    # A script that forwards to a missing hook calls verifguard itself.
    if not _is_executable(script) and _is_executable(clone.get_hooks_directory() / hook_name):
        return None
    if husky.is_installed(clone):
        return _diagnose_husky(clone, script)
    if lefthook.is_lefthook_script(script):
        if not lefthook.has_entry(clone, hook_name):
            return f"lefthook has replaced the {hook_name} hook, and its config does not call verifguard.\n{RUN_INIT}"
        return diagnose_mode(script)
    if worktree_hooks.is_redirected(clone):
        return _diagnose_redirection(clone, script)
    return _diagnose_native_script(directory, hook_name)


def diagnose_mode(script: Path) -> str | None:
    if _is_executable(script):
        return None
    return f"the {script.name} hook is not executable, so git ignores it.\nRun `chmod +x {shlex.quote(str(script))}`."


def _is_executable(script: Path) -> bool:
    return os.access(script, os.X_OK)


def _is_run_by_framework(clone: Clone, hook_name: str) -> bool:
    hook_type, hook_id = FRAMEWORK_EQUIVALENTS[hook_name]
    return pre_commit.is_hook_installed(clone, hook_type) and hook_id in pre_commit.read_config(clone).own_hook_ids


def _diagnose_husky(clone: Clone, script: Path) -> str | None:
    if not script.parent.exists():
        return (
            f"core.hooksPath is husky's {script.parent.relative_to(clone.root)}, which this worktree lacks, so git "
            "runs no hook here.\nRun husky, as `npm install` does. `verifguard init` also covers every linked worktree."
        )
    if not husky.has_entry(clone, script.name):
        path = husky.get_script_path(clone, script.name)
        return f"husky runs git's hooks in this clone, and {path} does not call verifguard.\n{RUN_INIT}"
    return diagnose_mode(script)


def _diagnose_redirection(clone: Clone, script: Path) -> str | None:
    if f"verifguard-hook {CALLERS_BY_HOOK[script.name]}" in native_hooks.read_header(script):
        return diagnose_mode(script)

    default_directory = shlex.quote(str(clone.common_dir / "hooks"))
    scope = hooks.get_hooks_path_scope(clone.git)
    cause = hooks.HOOKS_PATH_KEY
    if not scope:
        cause = "a symlink"
        fix = f"rm {default_directory}"
    elif scope == "local":
        fix = f"git config --unset {hooks.HOOKS_PATH_KEY}"
    else:
        fix = f"git config {hooks.HOOKS_PATH_KEY} {default_directory}"
    lines = [
        f"{cause} redirects git's hooks to {script.parent}.",
        f"Run `{fix}`, then `verifguard init`.",
        "Or keep that directory, and add a line to each of these executable scripts:",
    ]
    for hook_name, caller in CALLERS_BY_HOOK.items():
        lines.append(f'  {script.with_name(hook_name)}: {HOOK_COMMAND} {caller} "$@" || exit')
    return "\n".join(lines)


def _diagnose_native_script(directory: Path, hook_name: str) -> str | None:
    script = native_hooks.get_script_path(directory, hook_name)
    if not native_hooks.is_own_script(script):
        return f"verifguard's {hook_name} hook is not installed.\n{RUN_INIT}"
    if not native_hooks.is_unmodified(script, [CALLERS_BY_HOOK[hook_name]]):
        return f"the {hook_name} hook was edited, or comes from another release.\n{RUN_INIT}"
    python = native_hooks.get_called_program(script)
    if not shutil.which(python):
        return f"the {hook_name} hook calls {python}, which is gone.\n{RUN_INIT}"
    return diagnose_mode(directory / hook_name) or diagnose_mode(script)
