"""Classify the text of a test failure: an unavailable service, a missing dependency, or a missing symbol."""

import posixpath
import re
import shlex
from collections.abc import Iterable

CONNECTION_ERROR = re.compile(r"(?i:connection ?refused|ECONNREFUSED|could not connect to|can't connect to)")
DISK_FULL_ERROR = re.compile(r"[Nn]o space left on device|[Dd]isk quota exceeded|database or disk is full")
MISSING_FILE_ERROR = re.compile(r"ENOENT|FileNotFoundError")
NETWORK_ERROR = re.compile(r"ENOTFOUND|fetch failed|gaierror|URLError")
UNSET_VARIABLE_ERROR = re.compile(
    r"environ\b|(?i:variable|must be set|not set)|[A-Z]+_[A-Z_]+\W+(?:is )?(?:required|missing|undefined)"
)
MISSING_MODULE_ERROR = re.compile(
    r"No module named|Cannot find module|Failed to (?:load url|resolve import)|command not found"
)
MISSING_DEPENDENCY_ERROR = re.compile(
    rf"(?m){MISSING_MODULE_ERROR.pattern}|: not found$|Cannot find package|no such command|cannot load such file|"
    r"Bundler::GemNotFound|Failed to spawn|vendor/autoload\.php"
)
# A name that the test uses does not exist, or takes other arguments.
UNDEFINED_NAME_ERROR = re.compile(
    r"cannot import name|NameError: name|ReferenceError: |does not provide an export named|undefined: |"
    r"unexpected keyword argument|missing \d+ required|takes (?:from \d+ to )?\d+ positional argument|"
    r"object has no attribute 'assert[A-Z]|module '(?:pytest|unittest)' has no attribute|"
    r"expect\(\.\.\.\)[\w.]+ is not a function|"
    r"takes no arguments|positional-only arguments passed|error\[E0(?:412|425|432|433|599)\]|"
    r"cannot find symbol|error CS0(?:103|117|246)|error CS1061|uninitialized constant|wrong number of arguments|"
    r"Call to undefined (?:function|method)|Class \S+ not found"
)
# Where warnings are errors, a deprecated name fails like a removed one.
DEPRECATION_ERROR = re.compile(r"(?m)^(?:E .*)?(?:Deprecation|Future)Warning[:(]")
UNDEFINED_MEMBER_ERROR = re.compile(
    r"(?<!'NoneType' object )(?:has no|does not have the) attribute '(\w+)'|(\w+)\)? is not a (?:function|constructor)|"
    r"undefined (?:local variable or )?method [`'](\w+)\W*' for (?!nil)"
)
ERROR_LINE = re.compile(r"^E |Error|\.go:\d+: |left|right")
VOLATILE_TOKEN = re.compile(r"0x\w+|\d+")
SIGNATURE_LINE_COUNT = 3

# The command that installs what each lock file lists.
SYNC_COMMANDS = {
    "uv.lock": "uv sync",
    "poetry.lock": "poetry install",
    "pdm.lock": "pdm sync",
    "Pipfile.lock": "pipenv sync --dev",
    "requirements.txt": "pip install -r requirements.txt",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "package-lock.json": "npm install",
    "Gemfile.lock": "bundle install",
    "composer.lock": "composer install",
}


def is_outage(output: str) -> bool:
    """Tell whether the machine caused the failure, so that another run could give another result."""
    return bool(CONNECTION_ERROR.search(output) or DISK_FULL_ERROR.search(output))


def is_external_resource_error(output: str) -> bool:
    """Tell whether the code failed to reach a file, a service or the network."""
    return any(pattern.search(output) for pattern in (CONNECTION_ERROR, MISSING_FILE_ERROR, NETWORK_ERROR))


def is_missing_configuration_error(output: str) -> bool:
    return bool(UNSET_VARIABLE_ERROR.search(output) or MISSING_FILE_ERROR.search(output))


def is_missing_symbol_error(detail: str, defined_names: set[str]) -> bool:
    """Tell whether a test failed on a name that does not exist. A member counts only if it is in `defined_names`."""
    for match in UNDEFINED_MEMBER_ERROR.finditer(detail):
        if defined_names.intersection(match.groups()):
            return True
    return any(pattern.search(detail) for pattern in (UNDEFINED_NAME_ERROR, MISSING_MODULE_ERROR, DEPRECATION_ERROR))


def list_sync_commands(paths: Iterable[str]) -> list[str]:
    """Return the install command of each of the outermost lock files among `paths`."""
    lock_paths = sorted(path for path in paths if posixpath.basename(path) in SYNC_COMMANDS)
    min_depth = min((path.count("/") for path in lock_paths), default=0)
    commands = []
    for path in lock_paths:
        directory, name = posixpath.split(path)
        if not directory:
            commands.append(SYNC_COMMANDS[name])
        elif path.count("/") == min_depth:
            commands.append(f"(cd {shlex.quote(directory)} && {SYNC_COMMANDS[name]})")
    return commands


def suggest_fix(output: str, sync_commands: list[str]) -> str:
    """Return the next step for a command that cannot run. `sync_commands` install the project's dependencies."""
    if DISK_FULL_ERROR.search(output):
        return "Free some disk space"
    if MISSING_DEPENDENCY_ERROR.search(output):
        if sync_commands:
            return f"The environment may be stale: run `{' && '.join(sync_commands)}`"
        return "Install the project's test dependencies, or activate its environment"
    if CONNECTION_ERROR.search(output):
        return "Start the service that the tests connect to"
    if UNSET_VARIABLE_ERROR.search(output) or "getenv" in output:
        return "Set the variable that the tests need"
    if MISSING_FILE_ERROR.search(output) or "No such file" in output:
        return "If the tests need a file that git ignores, list it as `carry` under [tests]"
    if re.search(r"(?i)no tests? (?:ran|found|files)", output):
        return "Add a test, or correct `command` under [tests]"
    return "Run it by hand in a fresh clone, and fix what stops it"


def get_failure_signature(detail: str) -> str:
    """Return what two reports of the same failure share, whatever their line numbers, addresses and timings."""
    error_lines = list(filter(ERROR_LINE.search, detail.splitlines()))
    return VOLATILE_TOKEN.sub("", "\n".join(error_lines[:SIGNATURE_LINE_COUNT]))
