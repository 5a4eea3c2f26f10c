"""The environment variables of a command that runs in a snapshot."""

import os
import posixpath
from collections.abc import Collection, Mapping

from verifguard.shell.walker import parse_commands
from verifguard.verify.snapshots.relocation import Relocator, is_within

VIRTUALENV_NAMES = (".venv", "venv", "env", ".env")
# These would send a snapshot's output into the user's own directories.
OUTPUT_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "COVERAGE_FILE", "PYTHONPYCACHEPREFIX")
# An entry that is in the worktree moves to the snapshot, whether or not the tree has it.
IMPORT_PATH_VARIABLES = ("PYTHONPATH", "NODE_PATH", "MYPYPATH", "RUBYLIB", "BUNDLE_GEMFILE")
TOOL_SETTINGS = {
    # By default these hard-link from a global store, so an installed file would share its inode with the user's.
    "UV_LINK_MODE": "copy",
    "pnpm_config_package_import_method": "clone-or-copy",
    # A task runner's cache would replay the output of an earlier run, and a daemon would outlive the snapshot.
    "TURBO_FORCE": "true",
    "NX_SKIP_NX_CACHE": "true",
    "NX_DAEMON": "false",
    # In strict mode, turbo removes the variables that load the probes.
    "TURBO_ENV_MODE": "loose",
}


def find_default_virtualenv(script: str, virtualenv_paths: Collection[str]) -> str | None:
    """Return the virtualenv of the directory that `script` starts by entering, or else that of the root."""
    directories = [""]
    commands = parse_commands(script)
    if commands and commands[0].program == "cd":
        directories.insert(0, commands[0].argv[-1])
    for directory in directories:
        for name in VIRTUALENV_NAMES:
            path = posixpath.normpath(posixpath.join(directory, name))
            if path in virtualenv_paths:
                return path
    return None


def activate_virtualenv(env: Mapping[str, str], virtualenv: str) -> dict[str, str]:
    search_path = os.pathsep.join([os.path.join(virtualenv, "bin"), *os.get_exec_path(env)])
    return {**env, "VIRTUAL_ENV": virtualenv, "PATH": search_path}


def relocate_environment(env: Mapping[str, str], relocator: Relocator, copies: Collection[str]) -> dict[str, str]:
    """Point `env` at the snapshot. `copies` are the directories that hold the private copies of dependencies."""

    def relocate_entry(name: str, entry: str) -> str:
        counterpart = relocator.relocate_path(entry)
        if name == "VIRTUAL_ENV":
            counterpart = os.path.dirname(relocator.relocate_path(os.path.join(entry, "bin")))
        if any(is_within(counterpart, copy) for copy in copies):
            return counterpart
        if name in IMPORT_PATH_VARIABLES and "site-packages" not in entry:
            return counterpart
        # Tools that are installed below the worktree, as direnv does it, have no counterpart.
        if name != "HOME" and os.path.exists(counterpart):
            return counterpart
        return entry

    relocated = {}
    for name, value in env.items():
        relocated[name] = os.pathsep.join(relocate_entry(name, entry) for entry in value.split(os.pathsep))
    return relocated | TOOL_SETTINGS
