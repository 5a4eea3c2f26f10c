"""What a confined command may read and write, and the environment that it gets."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifguard.util.credentials import collect_secret_values, is_secret_variable, list_credential_files
from verifguard.util.redaction import mask_known_formats

# Below the home directory, only toolchains and their package stores are readable.
TOOLCHAIN_PATHS = (
    *(".asdf", ".config/mise", ".local/bin", ".local/share/mise", ".tool-versions"),
    *(".conda/envs", ".local/lib", ".local/pipx", ".local/share/pipx", ".local/share/virtualenvs", ".pyenv"),
    *(".local/share/uv/python", ".local/share/uv/tools", ".virtualenvs", ".cache/pypoetry/virtualenvs"),
    *("Library/Caches/pypoetry/virtualenvs", "Library/Python"),
    *(".bun", ".cache/node", ".local/share/fnm", ".local/share/pnpm", ".nvm", ".volta", "Library/pnpm"),
    *(".cargo/bin", ".cargo/config.toml", ".cargo/git", ".cargo/registry", ".rustup"),
    *(".config/go/env", "go/bin", "go/pkg"),
    *(".gem/ruby", ".local/share/gem/ruby", ".rbenv", ".rvm", ".m2/repository", ".sdkman", ".nuget/packages"),
)
# go needs a writable build cache, and an empty one costs a build of the standard library.
BUILD_CACHE_PATHS = (".cache/go-build", "Library/Caches/go-build")
MOUNTED_SECRETS = ("/run/secrets", "/run/user")
# These variables name a credential file or a directory that holds one.
CREDENTIAL_LOCATION_VARIABLES = (
    *("ANTHROPIC_CONFIG_DIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME"),
    *("AWS_CONFIG_FILE", "AZURE_CONFIG_DIR", "CLOUDSDK_CONFIG", "DOCKER_CONFIG", "KUBECONFIG", "NETRC"),
)
# Without them, each tool falls back to a directory below the private HOME.
CACHE_VARIABLES = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("GOCACHE", "PIP_CACHE_DIR", "PYTHONPYCACHEPREFIX", "UV_CACHE_DIR", "npm_config_cache"),
)


class Policy(NamedTuple):
    """Everything is readable but `hidden`, in which `readable` and `writable` are exceptions."""

    writable: Sequence[str]
    hidden: Sequence[str] = ()
    readable: Sequence[str] = ()


def build_policy(writable: Sequence[str], worktree: str, required: Sequence[str], env: Mapping[str, str]) -> Policy:
    """Hide the home directory and the known credential files. `required` lists other paths that must stay readable."""
    home = os.path.realpath(os.path.expanduser("~"))
    hidden = [*MOUNTED_SECRETS, *list_credential_files(worktree), os.path.join(worktree, ".git", "config")]
    if home != os.sep:
        hidden.append(home)
    for name, value in env.items():
        if name in CREDENTIAL_LOCATION_VARIABLES or (is_secret_variable(name.removesuffix("_FILE")) and value):
            hidden += filter(os.path.isabs, value.split(os.pathsep))
    toolchain_paths = [os.path.join(home, path) for path in (*TOOLCHAIN_PATHS, *BUILD_CACHE_PATHS)]
    readable = [*required, *toolchain_paths, *_list_install_prefixes(env, home)]
    return Policy(_resolve_paths(writable), _resolve_paths(hidden), _resolve_paths(readable))


def create_private_home(directory: str) -> dict[str, str]:
    """Lay out a home and a temporary directory in `directory`, and return the variables that select them."""
    private_home = os.path.join(directory, "home")
    temporary_directory = os.path.join(directory, "tmp")
    os.mkdir(private_home)
    os.mkdir(temporary_directory)
    for path in TOOLCHAIN_PATHS:
        target = os.path.expanduser(f"~/{path}")
        if os.path.exists(target):
            link = os.path.join(private_home, path)
            os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(target, link)
    for path in BUILD_CACHE_PATHS:
        cache = os.path.expanduser(f"~/{path}")
        if os.path.isdir(cache):
            # Entries are immutable, so links will do. go rewrites its text files, which are left out.
            ignore = shutil.ignore_patterns("*.txt")
            shutil.copytree(cache, os.path.join(private_home, path), ignore=ignore, copy_function=os.symlink)
    return {
        "HOME": private_home,
        "TMPDIR": temporary_directory,
        "CARGO_TARGET_DIR": os.path.join(directory, "cargo-target"),
        "CARGO_NET_OFFLINE": "true",
        "UV_OFFLINE": "1",
    }


def list_variables_to_unset(env: Mapping[str, str], worktree: str) -> list[str]:
    """Return the names in `env` that hold a credential or point at a cache that is read-only under confinement."""
    secret_values = collect_secret_values(worktree)
    names = []
    for name, value in env.items():
        holds_secret = is_secret_variable(name) or value in secret_values or mask_known_formats(value) != value
        if holds_secret or name in CACHE_VARIABLES or name in CREDENTIAL_LOCATION_VARIABLES:
            names.append(name)
    return names


def _list_install_prefixes(env: Mapping[str, str], home: str) -> list[str]:
    """Return the directories on PATH, each with its installation, as for conda or a virtualenv."""
    paths = []
    for directory in filter(os.path.isabs, os.get_exec_path(env)):
        paths.append(directory)
        for program in ("python3", "node"):
            executable = os.path.join(directory, program)
            if os.path.exists(executable):
                paths.append(os.path.dirname(directory))
                paths.append(os.path.dirname(os.path.dirname(os.path.realpath(executable))))
    # ~/.local holds keyrings and other programs' tokens.
    too_broad = (home, os.path.join(home, ".local"))
    return [path for path in paths if os.path.realpath(path) not in too_broad]


def _resolve_paths(paths: Sequence[str]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths if os.path.exists(path)})
