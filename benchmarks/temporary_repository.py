"""Temporary repositories that ignore this machine's git configuration."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from verifguard.util import subprocesses

TIMEOUT = 600
GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_AUTHOR_NAME": "dev",
    "GIT_AUTHOR_EMAIL": "dev@example.com",
    "GIT_COMMITTER_NAME": "dev",
    "GIT_COMMITTER_EMAIL": "dev@example.com",
}
LAST_COMMIT = "HEAD~1..HEAD"
# None deletes a path.
type Files = Mapping[str, str | None]


class Repo:
    def __init__(self, path: Path, env: Mapping[str, str]) -> None:
        self.path = path
        self.env = {**subprocesses.get_user_environment(), **GIT_ENVIRONMENT, **env}
        # The hooks select another change in CI.
        self.env.pop("CI", None)

    def run(self, command: str | list[str], stdin: str = "") -> subprocesses.CommandResult:
        return subprocesses.run_command(command, cwd=str(self.path), env=self.env, timeout=TIMEOUT, stdin=stdin)

    def run_checked(self, *command: str | Path, stdin: str = "") -> str:
        """Return the command's stdout. Raise RuntimeError if it fails."""
        result = subprocess.run(command, cwd=self.path, env=self.env, input=stdin.encode(), capture_output=True)
        if result.returncode:
            output = (result.stdout + result.stderr).decode(errors="replace")
            raise RuntimeError(f"`{' '.join(map(str, command))}` exited {result.returncode}:\n{output[-2000:]}")
        return result.stdout.decode(errors="replace")

    def git(self, *args: str | Path, stdin: str = "") -> str:
        return self.run_checked("git", "-c", f"core.hooksPath={os.devnull}", "-c", "gc.auto=0", *args, stdin=stdin)

    def commit(self, *commits: Files) -> None:
        """Add `commits` to main, and check it out."""
        parent = self.git("for-each-ref", "--format=from %(objectname)", "refs/heads/main")
        commands = []
        for files in commits:
            commands.append(
                f"commit refs/heads/main\ncommitter dev <dev@example.com> 0 +0000\ndata 6\nchange\n{parent}"
            )
            commands += [_format_file_command(path, text) for path, text in files.items()]
            parent = ""
        self.git("fast-import", "--quiet", stdin="".join(commands))
        self.git("reset", "-q", "--hard")

    def stage(self, files: Files) -> None:
        self.commit(files)
        self.git("reset", "-q", "--soft", "HEAD~1")

    def commit_worktree(self) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "set-up")


def _format_file_command(path: str, text: str | None) -> str:
    """Return the `git fast-import` command that writes or deletes a file."""
    if text is None:
        return f"D {path}\n"
    mode = "100644"
    if text.startswith("#!"):
        mode = "100755"
    return f"M {mode} inline {path}\ndata {len(text.encode())}\n{text}\n"


@contextmanager
def create_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="verifguard-bench-", ignore_cleanup_errors=True) as path:
        yield Path(path).resolve()


@contextmanager
def create_repository(env: Mapping[str, str] | None = None, source: Path | None = None) -> Iterator[Repo]:
    """Yield an empty repository, or a clone of `source` with nothing checked out."""
    with create_directory() as parent:
        repo = Repo(parent / "project", env or {})
        repo.path.mkdir()
        if source:
            repo.git("clone", "-q", "--shared", "--no-checkout", source.resolve(), ".")
        else:
            repo.git("init", "-q", "-b", "main")
        yield repo
