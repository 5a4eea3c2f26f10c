"""A digest of everything outside the tree that is known to affect a run, for the keys of cached results."""

import glob
import hashlib
import os
import re
from contextlib import suppress

import verifguard
from verifguard.change import Change
from verifguard.verify.snapshots.mirror import get_signature, is_bytecode, scan_directory
from verifguard.verify.snapshots.workspace import Workspace

# Variables that describe the terminal, the agent or the hook manager. They differ between an agent's stop hook and
# the push that follows it. PATH is covered through its directories.
VOLATILE_VARIABLE = re.compile(
    r"_|PATH|OLDPWD|PWD|SHLVL|COLUMNS|LINES|WINDOWID|GPG_TTY|PAGER|(?:NO|FORCE)_COLOR|COLORTERM|AI_AGENT|"
    r"(?:SSH|TMUX|TERM|XDG_SESSION|CLAUDE|CODEX|COPILOT|CURSOR|GEMINI|HUSKY|LEFTHOOK|PREK|VSCODE).*"
)


def compute_fingerprint(change: Change) -> str:
    workspace = change.get_analysis(Workspace)
    env = workspace.env
    dependencies = [*workspace.dependencies.values(), *workspace.external_environments, *workspace.linked_projects]
    copied_paths = [*workspace.generated_files.values(), *workspace.carried_files.values()]
    settings = change.manifest.tests
    parts = [
        (settings.reports, settings.timeout, _list_checked_out_submodules(change)),
        sorted(item for item in env.items() if not VOLATILE_VARIABLE.fullmatch(item[0])),
        [(dependency.source, _hash_signatures(dependency.scan.signatures)) for dependency in dependencies],
        [(path, hash_path(path)) for path in [verifguard.__path__[0], *copied_paths]],
        [(path, _hash_entries(path)) for path in _list_shared_directories(workspace)],
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def hash_path(path: str) -> tuple[int, int]:
    """Return a value that changes when the file `path`, or any file below the directory `path`, does."""
    with suppress(OSError):
        return get_signature(os.stat(path)), _hash_signatures(scan_directory(path).signatures)
    return 0, 0


def _hash_signatures(signatures: dict[str, int]) -> int:
    """A sum does not depend on the order of the scan. Each signature covers its file's inode number."""
    return sum(signature for path, signature in signatures.items() if not is_bytecode(path))


def _list_shared_directories(workspace: Workspace) -> list[str]:
    """Return the directories of programs and packages that the tests use in place."""
    # git prepends its own directory to PATH for a hook.
    git_directory = os.environ.get("GIT_EXEC_PATH")
    program_directories = [path for path in os.get_exec_path(workspace.env) if path != git_directory]
    directories = list(program_directories)
    for prefix in [*map(os.path.dirname, program_directories), os.path.expanduser("~/.local")]:
        directories += sorted(glob.glob(glob.escape(prefix) + "/lib/python3*/*-packages"))
    for name in ("PYTHONPATH", "NODE_PATH"):
        directories += workspace.env.get(name, "").split(os.pathsep)
    return [path for path in dict.fromkeys(directories) if os.path.isabs(path) and path not in workspace.worktrees]


def _hash_entries(directory: str) -> int:
    """An installer always adds or replaces a top-level entry, so deeper levels need no scan."""
    total = 0
    with suppress(OSError):
        for entry in os.scandir(directory):
            if not is_bytecode(entry.name):
                total += get_signature(entry.stat(follow_symlinks=False)) or entry.inode()
    return total


def _list_checked_out_submodules(change: Change) -> list[str]:
    paths = re.findall(r"(?m)^\s*path\s*=\s*(.+)", change.head.read_text(".gitmodules"))
    return [path for path in paths if os.path.exists(os.path.join(change.git.root, path, ".git"))]
