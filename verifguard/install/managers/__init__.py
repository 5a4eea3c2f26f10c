"""One adapter for each hook manager, and the choice between them."""

from typing import Protocol

from verifguard.git.repo import Clone
from verifguard.install.files import FileEdits
from verifguard.install.managers import husky, lefthook, pre_commit
from verifguard.install.origin import GitOrigin


class HookManager(Protocol):
    @property
    def NAME(self) -> str: ...

    def is_installed(self, clone: Clone) -> bool:
        """Return whether git calls the manager in this clone."""

    def is_configured(self, clone: Clone) -> bool:
        """Return whether the worktree has the manager's config."""

    def has_entries(self, clone: Clone) -> bool:
        """Return whether that config calls verifguard."""

    def add_entries(self, clone: Clone, origin: GitOrigin | None) -> FileEdits:
        """Return the config files with the entries that they lack. Nothing is written."""

    def remove_entries(self, clone: Clone) -> FileEdits:
        """Return the config files without what `add_entries` added. Nothing is written."""

    def set_up_clone(self, clone: Clone) -> None:
        """Make the changes inside `.git` that the entries need."""

    def clean_up_clone(self, clone: Clone, removals: FileEdits) -> None:
        """Undo `set_up_clone`. `removals` is the result of `remove_entries`, which has not been applied yet."""


# In order of precedence: husky redirects all hooks, and lefthook replaces pre-commit's scripts.
MANAGERS: tuple[HookManager, ...] = (husky, lefthook, pre_commit)


def select_manager(clone: Clone) -> HookManager:
    """Return the manager whose config gets verifguard's entries. The default is pre-commit."""
    configured_managers = [manager for manager in MANAGERS if manager.is_configured(clone)]
    for manager in configured_managers:
        if manager.is_installed(clone):
            return manager
    for manager in configured_managers:
        if manager.has_entries(clone):
            return manager
    if configured_managers:
        return configured_managers[0]
    return pre_commit
