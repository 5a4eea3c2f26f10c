import os

import click

from verifguard.git.repo import Clone, open_clone
from verifguard.install import agents, clone_hooks, files, manifest_draft, worktree_hooks
from verifguard.install.entry_script import HOOK_COMMAND
from verifguard.install.managers import MANAGERS, husky, pre_commit
from verifguard.manifest import MANIFEST_PATH
from verifguard.report.text import get_program_command
from verifguard.util.escaping import escape_line
from verifguard.util.files import write_private
from verifguard.verify.snapshots.cache import remove_repository_entries

MANIFEST_BACKUP_NAME = "uninstalled.toml"


@click.command("uninstall")
def command() -> None:
    """Undo `init`: remove its hooks, its entries in your hook manager's config, its manifest and its cache."""
    clone = open_clone()
    was_framework_installed = pre_commit.is_installed(clone)
    removals_by_manager = [(manager, manager.remove_entries(clone)) for manager in MANAGERS]
    messages = [f"Removed the agent's hooks from {path}" for path in agents.uninstall(clone.root)]
    for manager, removals in removals_by_manager:
        manager.clean_up_clone(clone, removals)
        messages += files.apply_edits(clone.root, removals)
    messages += _remove_manifest(clone)
    has_edited_worktree = bool(messages)

    if clone_hooks.remove_hooks(clone):
        messages.append("Removed the hooks. Any that you had before are restored.")
    if remove_repository_entries(clone.git):
        messages.append("Removed the cached snapshots and dependencies.")
    if not messages:
        messages.append("There was nothing of `verifguard init` to remove.")
    if has_edited_worktree:
        messages.append("Commit the change. If a server or CI runs verifguard, turn that off first.")
    if was_framework_installed and not pre_commit.is_installed(clone) and pre_commit.is_configured(clone):
        messages.append("To run the config's other hooks, use `pre-commit install`.")
    for message in [*messages, *_describe_leftovers(clone)]:
        click.echo(escape_line(message))


def _remove_manifest(clone: Clone) -> list[str]:
    path = clone.root / MANIFEST_PATH
    text = files.read_text(path)
    if manifest_draft.CREATED_COMMENT not in text:
        return []
    # It may hold edits that were never committed.
    backup_path = os.path.join(clone.git.state_dir, MANIFEST_BACKUP_NAME)
    write_private(backup_path, text)
    path.unlink()
    return [f"Removed {MANIFEST_PATH}. There is a copy in {backup_path}"]


def _describe_leftovers(clone: Clone) -> list[str]:
    """Name what the user set up by hand, which stays."""
    messages = []
    if (clone.root / MANIFEST_PATH).exists():
        messages.append(f"{MANIFEST_PATH} stays, since `init` did not create it.")
    for manager in MANAGERS:
        if manager.has_entries(clone):
            messages.append(
                f"The config of {manager.NAME} keeps the verifguard entries that you added yourself. "
                f'While they run, the commit needs `{get_program_command()} approve --reason "why"`.'
            )
    if worktree_hooks.is_redirected(clone) and not husky.is_installed(clone):
        messages.append(f"Remove any `{HOOK_COMMAND}` line from your hooks in {clone.get_hooks_directory()}.")
    return messages
