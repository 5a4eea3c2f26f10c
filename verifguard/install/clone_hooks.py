"""What `init` sets up inside `.git`: the alias, the native hook scripts and the fallback hooks."""

import shlex
import sys
from pathlib import Path

from verifguard.git.repo import Clone
from verifguard.install import native_hooks, worktree_hooks
from verifguard.install.entry_script import ALIAS_KEY, HOOK_COMMAND
from verifguard.install.hook_status import get_fallback_name
from verifguard.install.managers import HookManager, husky, lefthook
from verifguard.install.native_hooks import CALLERS_BY_HOOK

# Release 0.1.0 also installed a native pre-commit script.
NATIVE_HOOK_NAMES = (*CALLERS_BY_HOOK, "pre-commit")


def install_hooks(clone: Clone, manager: HookManager) -> None:
    clone.set_config(ALIAS_KEY, "!" + shlex.join([sys.executable, *native_hooks.PYTHON_ARGUMENTS]))
    # A git older than 2.54 ignores these settings.
    for hook_name in CALLERS_BY_HOOK:
        section = f"hook.{get_fallback_name(hook_name)}"
        clone.set_config(f"{section}.command", f"{HOOK_COMMAND} fallback {hook_name}")
        clone.set_config(f"{section}.event", hook_name)

    if manager is not husky:
        worktree_hooks.remove_forwarding(clone)
    manager.set_up_clone(clone)
    if worktree_hooks.is_redirected(clone):
        return
    hooks_directory = worktree_hooks.get_configured_directory(clone)
    for hook_name, caller in CALLERS_BY_HOOK.items():
        if manager is not lefthook or not lefthook.is_lefthook_script(hooks_directory / hook_name):
            native_hooks.install_script(hooks_directory, hook_name, [caller])
    native_hooks.remove_script(hooks_directory, "pre-commit")


def remove_hooks(clone: Clone) -> bool:
    """Return whether there was anything to remove."""
    was_installed = bool(clone.git.get_config(ALIAS_KEY))
    for hook_name in NATIVE_HOOK_NAMES:
        was_installed |= native_hooks.remove_script(_get_private_directory(clone), hook_name)
    for hook_name in CALLERS_BY_HOOK:
        # git refuses an event that has no command.
        clone.unset_config(f"hook.{get_fallback_name(hook_name)}.event")
        clone.unset_config(f"hook.{get_fallback_name(hook_name)}.command")
    clone.unset_config(ALIAS_KEY)
    return was_installed


def _get_private_directory(clone: Clone) -> Path:
    """Return the hooks directory inside `.git`."""
    if worktree_hooks.is_redirected(clone):
        return clone.common_dir / "hooks"
    return worktree_hooks.get_configured_directory(clone)
