"""Shared code of the providers that run a program."""

import os
import shutil
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from verifguard.change import Change
from verifguard.evaluator.providers import ProviderTimeoutError, ProviderUnavailableError
from verifguard.evaluator.response import MalformedResponseError
from verifguard.fault import Fault
from verifguard.manifest import EvaluatorSettings
from verifguard.util import subprocesses
from verifguard.util.redaction import redact

# These lead to the repository or to a pull request's text.
LOCATION_VARIABLES = ("PWD", "OLDPWD", "CLAUDE_PROJECT_DIR", "GITHUB_EVENT_PATH")


class ProgramRunner:
    """Runs a provider's program from any thread, and ends the calls in progress when its context exits."""

    def __init__(self, settings: EvaluatorSettings, extra_env: Mapping[str, str] | None = None) -> None:
        self._settings = settings
        self._env = {**get_environment(), **(extra_env or {})}
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()

    def run(self, command: str | Sequence[str], stdin: str, directory: str) -> subprocesses.CommandResult:
        result = subprocesses.run_command(
            command,
            cwd=directory,
            env=self._env,
            timeout=self._settings.timeout,
            stdin=stdin,
            separate_stderr=True,
            on_poll=self._abort_if_closed,
        )
        if result.timed_out:
            raise ProviderTimeoutError(self._settings)
        if result.truncated:
            raise MalformedResponseError("it is far too long")
        return result

    def _abort_if_closed(self, elapsed: float) -> None:
        if self._closed.is_set():
            raise Fault(f"the call to the evaluator was cancelled after {elapsed:.0f} s.")


def get_environment() -> dict[str, str]:
    env = subprocesses.get_user_environment()
    return {name: value for name, value in env.items() if name not in LOCATION_VARIABLES}


def find_program(settings: EvaluatorSettings, name: str) -> str:
    path = shutil.which(name, path=get_environment().get("PATH"))
    if path is None:
        raise ProviderUnavailableError(settings, f"`{name}` was not found", "Install it, or put it on PATH.")
    return os.path.abspath(path)


def is_in_trusted_tree(change: Change, path: str) -> bool:
    """Whether the trusted tree has a file or directory at `path`."""
    if os.pardir in path.split("/"):
        return False
    if path == "." or change.trusted.has_file(path):
        return True
    return change.git.get_object_info(f"{change.trusted.revision}:{path}") is not None


def find_tracked_path(change: Change, absolute_path: str) -> str | None:
    """Return the repository path of a file or directory on disk, or of its link target, if git tracks it."""
    directory, name = os.path.split(absolute_path)
    root = os.path.realpath(change.git.root)
    for candidate in (os.path.join(os.path.realpath(directory), name), os.path.realpath(absolute_path)):
        path = os.path.relpath(candidate, root)
        if is_in_trusted_tree(change, path) or change.head.has_file(path):
            return path
    return None


def require_untracked(change: Change, program: str) -> None:
    path = find_tracked_path(change, program)
    if path:
        raise Fault(
            f"the evaluator would run {path} from the worktree, where the change can edit it. Take it off PATH, or "
            f'name it as command = "./{path}" so that the trusted copy runs.'
        )


@contextmanager
def create_empty_directory() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="verifguard-", ignore_cleanup_errors=True) as directory:
        yield directory


def require_success(settings: EvaluatorSettings, result: subprocesses.CommandResult, fix: str) -> None:
    if result.exit_code:
        detail = redact(result.stderr or result.output)
        raise ProviderUnavailableError(settings, f"it exited with code {result.exit_code}", fix, detail)
