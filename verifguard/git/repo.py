"""A clone that `init`, `doctor` and `uninstall` work on: its directories, its files and its local config."""

from pathlib import Path

lazy from git import Git as GitProgram
lazy from git import GitCommandError

from verifguard.fault import Fault
from verifguard.git import hooks
from verifguard.git.objects import Git, make_literal_pathspecs

# The exit codes of `git config --unset` for a key that is not set, and of any command outside a repository.
EXIT_KEY_NOT_SET = 5
EXIT_FATAL = 128


class Clone:
    """A repository with a worktree."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self.root = Path(git.root).resolve()
        self.common_dir = Path(git.common_dir).resolve()

    def get_hooks_directory(self) -> Path:
        return Path(hooks.get_hooks_directory(self.git))

    def set_config(self, key: str, value: str, config_file: Path | None = None) -> None:
        """Set `key` in `config_file`, which defaults to the repository's own config."""
        config_file = config_file or self.common_dir / "config"
        _run_git(self.root, "config", f"--file={config_file}", "--replace-all", key, value)

    def unset_config(self, key: str) -> None:
        _run_git(self.root, "config", "--local", "--unset-all", key, ignored_exit_code=EXIT_KEY_NOT_SET)

    def list_files(self) -> list[str]:
        """Return the paths that are tracked, or untracked and not ignored."""
        return self.git.run_fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")

    def list_uncommitted_paths(self, paths: list[str]) -> list[str]:
        """Return those of `paths` that differ from HEAD."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all")
        rows = self.git.run_fields("status", *options, "--", *make_literal_pathspecs(paths))
        return [row[len("XY ") :] for row in rows]

    def contains_text(self, text: str, globs: list[str]) -> bool:
        """Return whether a file of the worktree that matches one of `globs` contains `text`."""
        pathspecs = [f":(glob){glob}" for glob in globs]
        return self.git.run_unchecked("grep", "-qF", "--untracked", text, "--", *pathspecs).returncode == 0


def open_clone() -> Clone:
    """Return the clone that holds the current directory."""
    is_bare = _run_git(Path.cwd(), "rev-parse", "--is-bare-repository", ignored_exit_code=EXIT_FATAL)
    if not is_bare:
        raise Fault("this is not a git repository. Go to one where `git status` works, or run `git init`.")
    if is_bare == "true":
        raise Fault("this repository is bare. To guard what is pushed to it, use `verifguard protect`.")
    return Clone(Git())


def get_git_version() -> tuple[int, ...]:
    return GitProgram().version_info


def _run_git(directory: Path, *args: str, ignored_exit_code: int | None = None) -> str:
    try:
        return str(GitProgram(directory).execute(["git", *args]))
    except GitCommandError as error:
        if error.status == ignored_exit_code:
            return ""
        raise Fault(f"`git {args[0]}` failed: {error.stderr.strip()}\nFix that, then run this again.") from error
