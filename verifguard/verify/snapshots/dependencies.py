"""Find the user's installed dependencies, and copy them so that a test command cannot modify the originals."""

import os
import re
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from verifguard.util.files import read_optional
from verifguard.util.subprocesses import is_virtualenv
from verifguard.verify.snapshots.mirror import DirectoryScan, Mirror, scan_directory
from verifguard.verify.snapshots.relocation import Relocator, compile_path_pattern

# Untracked directories into which package managers install. A virtualenv is recognized by its content.
INSTALL_DIRECTORIES = ("node_modules", "vendor", "vendor/bundle", ".bundle", ".tox", ".nox")
# Tools' caches inside an install directory. They may hold results for other code.
EXCLUDED_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})
# The files in which installers record absolute paths: scripts, editable installs and pnpm's state.
RELOCATABLE_FILE = re.compile(
    r"(?:^|/)(?:\.?bin/[^/]+|(?:site|dist)-packages/[^/]+\.(?:pth|egg-link)|(?:__editable__|_editable_)[^/]*\.py|"
    r"direct_url\.json|\.pnpm-workspace-state[^/]*|\.modules\.yaml)$"
)
MAX_RELOCATABLE_BYTES = 2**20


class Dependency:
    """One of the user's install directories."""

    def __init__(self, path: str) -> None:
        self.source = os.path.realpath(path)
        self.is_python_environment = is_virtualenv(path) or os.path.isdir(os.path.join(path, "conda-meta"))

    @cached_property
    def scan(self) -> DirectoryScan:
        return scan_directory(self.source, EXCLUDED_CACHES)

    def get_base_prefix(self) -> str:
        """Return the installation from which a virtualenv was created, or "" if this is none."""
        config = read_optional(os.path.join(self.source, "pyvenv.cfg")) or ""
        home = re.search(r"(?m)^home\s*=\s*(.+?)\s*$", config)
        if home:
            return os.path.dirname(home[1])
        return ""

    def get_pnpm_store(self) -> str:
        """Return the store from which pnpm filled this directory, or "" if it did not."""
        state = read_optional(os.path.join(self.source, ".modules.yaml")) or ""
        versioned_store = re.search(r'storeDir"?: "?([^"\n]+)', state)
        if versioned_store is None:
            return ""
        return os.path.dirname(versioned_store[1])

    def update_copy(self, mirror: Mirror, relocator: Relocator, *, keep_bytecode: bool) -> None:
        def copy_path(path: str, target: str) -> bool:
            # An installer may be running, and the user cannot use what they cannot read either.
            with suppress(FileNotFoundError, PermissionError):
                return copy_file(os.path.join(self.source, path), target, relocator)
            return False

        mirror.update(self.scan.signatures, copy_path, repr(relocator.destinations), keep_bytecode=keep_bytecode)


def copy_file(source: str, target: str, relocator: Relocator) -> bool:
    """Copy a file or a symbolic link, with its modification time. Return whether the copy depends on `relocator`.

    A hard link would be faster, and would let an in-place write through to the original.
    """
    status = os.lstat(source)
    if stat.S_ISLNK(status.st_mode):
        os.symlink(relocator.relocate_link(source, target), target)
        return True
    if not stat.S_ISREG(status.st_mode):
        return False
    is_relocatable = status.st_size <= MAX_RELOCATABLE_BYTES and RELOCATABLE_FILE.search(source) is not None
    if is_relocatable:
        with open(source, "rb") as source_file, open(target, "wb") as target_file:
            content = source_file.read()
            if b"\0" not in content:
                content = os.fsencode(relocator.relocate_text(os.fsdecode(content)))
            target_file.write(content)
    else:
        shutil.copyfile(source, target)
    os.chmod(target, stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
    return is_relocatable


def find_install_directories(worktree: str, untracked_paths: Iterable[str]) -> dict[str, Dependency]:
    """Return the dependencies among `untracked_paths`, by their path in `worktree`."""
    suffixes = tuple("/" + name for name in INSTALL_DIRECTORIES)
    dependencies = {}
    for path in untracked_paths:
        absolute_path = os.path.join(worktree, path)
        if (absolute_path.endswith(suffixes) and os.path.isdir(absolute_path)) or is_virtualenv(absolute_path):
            dependencies[path] = Dependency(absolute_path)
    return dependencies


def find_active_environments(env: Mapping[str, str], commands: Iterable[str]) -> list[str]:
    """Return the real path of each Python environment that `env` activates, or that one of `commands` names."""
    candidates = [env.get("VIRTUAL_ENV", ""), env.get("UV_PROJECT_ENVIRONMENT", "")]
    candidates += [os.path.dirname(directory.rstrip(os.sep)) for directory in os.get_exec_path(env)]
    for path in compile_path_pattern().findall("\n".join(commands)):
        candidates.append(os.path.dirname(os.path.dirname(path)))
    environments = [path for path in candidates if os.path.isabs(path) and is_virtualenv(path)]
    if has_active_conda_environment(env):
        environments.append(env["CONDA_PREFIX"])
    return list(dict.fromkeys(map(os.path.realpath, environments)))


def has_active_conda_environment(env: Mapping[str, str]) -> bool:
    """The base environment is activated by default, and contains all the others, so it does not count."""
    return env.get("CONDA_DEFAULT_ENV", "base") != "base" and os.path.isdir(env.get("CONDA_PREFIX", ""))
