"""Run someone else's command: in its own process group, with a timeout, in the user's environment."""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

MAX_OUTPUT_BYTES = 4 * 2**20
READ_CHUNK_BYTES = 65536
# How soon an exit is noticed when a background child keeps the pipes open.
POLL_SECONDS = 0.05
# The time between SIGTERM and SIGKILL, in which a process can stop the groups that it started.
GRACE_SECONDS = 1
# The first line is the process group to end. The second `read` returns when this process dies, which closes the pipe.
WATCHDOG_SCRIPT = (
    f'read group || exit; read _; kill -s TERM -- "-$group" && sleep {GRACE_SECONDS}; kill -s KILL -- "-$group"'
)
MODEL_KEY_VARIABLES = (
    "ANTHROPIC_ADMIN_KEY",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AZURE_OPENAI_AD_TOKEN",
    "AZURE_OPENAI_API_KEY",
    "CEREBRAS_API_KEY",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CODEX_API_KEY",
    "COHERE_API_KEY",
    "COPILOT_GITHUB_TOKEN",
    "CO_API_KEY",
    "CURSOR_API_KEY",
    "DASHSCOPE_API_KEY",
    "DEEPSEEK_API_KEY",
    "FIREWORKS_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "MOONSHOT_API_KEY",
    "OLLAMA_API_KEY",
    "OPENAI_ADMIN_KEY",
    "OPENAI_API_KEY",
    "OPENROUTER_API_KEY",
    "PERPLEXITY_API_KEY",
    "TOGETHER_API_KEY",
    "XAI_API_KEY",
)
# The files that pre-commit and prek leave in a virtualenv that they built for a hook.
HOOK_VIRTUALENV_MARKERS = (".install_state_v1", ".install_state_v2", ".prek-hook.json")
HOOK_VARIABLE_PREFIXES = ("GIT_", "GITHEAD_", "PRE_COMMIT")


class CommandResult(NamedTuple):
    exit_code: int
    # Standard output, and standard error too unless that was captured separately.
    output: str
    stderr: str = ""
    timed_out: bool = False
    # The middle of `output` was dropped.
    truncated: bool = False


class _BoundedBuffer:
    """Keeps the start and the end of a stream."""

    def __init__(self, max_bytes: int) -> None:
        self.head_length = max_bytes // 2
        self.content = bytearray()
        self.truncated = False

    def append(self, chunk: bytes) -> None:
        self.content += chunk
        if len(self.content) > 2 * self.head_length:
            self.truncated = True
            # Dropping half of the tail at once keeps the cost linear.
            del self.content[self.head_length : -(self.head_length // 2)]

    def decode(self) -> str:
        gap = b""
        if self.truncated:
            # Redaction recognizes the fragment of a secret by the ellipsis next to it.
            gap = "…\n[output dropped]\n…".encode()
        return (self.content[: self.head_length] + gap + self.content[self.head_length :]).decode(errors="replace")


def run_command(
    command: str | Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    stdin: str = "",
    separate_stderr: bool = False,
    max_output_bytes: int = MAX_OUTPUT_BYTES,
    on_poll: Callable[[float], None] | None = None,
) -> CommandResult:
    """Run `command`, under bash if it is a string. Its process group outlives neither the call nor this process.

    `on_poll` is called at every poll, with the elapsed seconds.
    """
    if isinstance(command, str):
        command = ["bash", "-c", command]
    stdout_buffer = _BoundedBuffer(max_output_bytes)
    stderr_buffer = _BoundedBuffer(max_output_bytes)
    stderr_target = subprocess.STDOUT
    if separate_stderr:
        stderr_target = subprocess.PIPE
    with tempfile.TemporaryFile() as stdin_file, _start_watchdog() as register_process:
        stdin_file.write(stdin.encode(errors="replace"))
        stdin_file.seek(0)
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env=env,
            stdin=stdin_file,
            stdout=subprocess.PIPE,
            stderr=stderr_target,
            start_new_session=True,
            # The child registers itself before it runs, so there is no moment at which it could be orphaned.
            preexec_fn=register_process,
        )
        with process:
            try:
                has_exited = _read_until_exit(process, (stdout_buffer, stderr_buffer), timeout, on_poll)
            finally:
                _terminate_group(process)
    return CommandResult(
        process.returncode, stdout_buffer.decode(), stderr_buffer.decode(), not has_exited, stdout_buffer.truncated
    )


@contextmanager
def _start_watchdog() -> Iterator[Callable[[], object]]:
    """Yield a function that a group leader calls, to have its group ended if this process gets SIGKILL."""
    with subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG_SCRIPT, "verifguard-watchdog"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        assert watchdog.stdin
        descriptor = watchdog.stdin.fileno()
        try:
            yield lambda: os.write(descriptor, b"%d\n" % os.getpid())
        finally:
            watchdog.kill()


def _read_until_exit(
    process: subprocess.Popen[bytes],
    buffers: Sequence[_BoundedBuffer],
    timeout: float,
    on_poll: Callable[[float], None] | None,
) -> bool:
    """Read until `process` has exited and its pipes are drained. Return False if `timeout` expires first."""
    start_time = time.monotonic()
    with selectors.DefaultSelector() as selector:
        for pipe, buffer in zip((process.stdout, process.stderr), buffers, strict=True):
            if pipe:
                selector.register(pipe, selectors.EVENT_READ, buffer)
        while True:
            elapsed = time.monotonic() - start_time
            if elapsed >= timeout:
                return False
            if on_poll:
                on_poll(elapsed)
            if process.poll() is not None:
                _signal_group(process, signal.SIGKILL)
                if not _read_ready_pipes(selector, 0):
                    return True
            elif selector.get_map():
                _read_ready_pipes(selector, POLL_SECONDS)
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(POLL_SECONDS)


def _read_ready_pipes(selector: selectors.BaseSelector, timeout: float) -> bool:
    """Read one chunk from each pipe that is ready within `timeout`, and return whether any was."""
    ready = selector.select(timeout)
    for key, _ in ready:
        chunk = os.read(key.fd, READ_CHUNK_BYTES)
        if chunk:
            key.data.append(chunk)
        else:
            selector.unregister(key.fileobj)
    return bool(ready)


def _signal_group(process: subprocess.Popen[bytes], signal_number: int) -> None:
    # macOS refuses to signal a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal_number)


def _terminate_group(process: subprocess.Popen[bytes]) -> None:
    try:
        if process.poll() is None:
            _signal_group(process, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
    finally:
        _signal_group(process, signal.SIGKILL)


def get_user_environment() -> dict[str, str]:
    """Return this process's environment without what git and the hook frameworks added. Model keys stay."""
    env = {}
    for name, value in os.environ.items():
        if name == "PRE_COMMIT_HOME" or not name.startswith(HOOK_VARIABLE_PREFIXES):
            env[name] = value
    if any(os.path.exists(os.path.join(sys.prefix, marker)) for marker in HOOK_VIRTUALENV_MARKERS):
        _deactivate_hook_virtualenv(env)
    return env


def _deactivate_hook_virtualenv(env: dict[str, str]) -> None:
    hook_bin = os.path.realpath(os.path.join(sys.prefix, "bin"))
    directories = [directory for directory in os.get_exec_path(env) if os.path.realpath(directory) != hook_bin]
    env["PATH"] = os.pathsep.join(directories)
    # The framework overwrote VIRTUAL_ENV, but the user's virtualenv is still on PATH.
    env.pop("VIRTUAL_ENV", None)
    for prefix in map(os.path.dirname, directories):
        if is_virtualenv(prefix):
            env["VIRTUAL_ENV"] = prefix
            return


def get_project_environment(removed_variables: Iterable[str] = ()) -> dict[str, str]:
    """Return the environment for the project's own code: the user's, without model keys or `removed_variables`."""
    removed = {*MODEL_KEY_VARIABLES, *removed_variables}
    return {name: value for name, value in get_user_environment().items() if name not in removed}


def is_virtualenv(directory: str) -> bool:
    return os.path.isfile(os.path.join(directory, "pyvenv.cfg"))
