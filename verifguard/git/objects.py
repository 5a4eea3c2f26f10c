"""Run git, and read objects in a way that no repository setting can redirect."""

import os
import subprocess
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from verifguard.fault import Fault

# Replace refs and grafts would let a repository show the guard other content than it stores.
GIT_COMMAND = ("git", "--no-replace-objects", "-c", "core.useReplaceRefs=false", "-c", "core.fsmonitor=false")
GIT_ENVIRONMENT = {
    "GIT_GRAFT_FILE": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ADVICE": "0",
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_NOGLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}
RAW_DIFF_OPTIONS = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
REPOSITORY_ADVICE = "Run verifguard in a working repository, with git 2.38+."

REGULAR = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"


class TreeEntry(NamedTuple):
    mode: str
    oid: str


class ObjectInfo(NamedTuple):
    oid: str
    type: str
    size: int


# For each changed path, its old and new entry; None on the side where it does not exist.
type Diff = dict[str, tuple[TreeEntry | None, TreeEntry | None]]
type Callback = Callable[[], object] | None
type Environment = Mapping[str, str] | None


class ObjectTooLargeError(Exception):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.size = size


class Git:
    """One repository. `root` is its worktree, or the repository itself if it is bare."""

    def __init__(self, directory: str = ".") -> None:
        self.root = os.path.abspath(directory)
        self.env = {**os.environ, **GIT_ENVIRONMENT}
        if not os.path.exists(os.path.join(self.root, ".git")):
            self.root = os.path.normpath(os.path.join(self.root, self.run_text("rev-parse", "--show-cdup")))

    def _start_process(self, args: tuple[str, ...], env: Environment = None) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            (*GIT_COMMAND, *args),
            cwd=self.root,
            env={**self.env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run_unchecked(
        self, *args: str, stdin: bytes = b"", env: Environment = None
    ) -> subprocess.CompletedProcess[bytes]:
        return _wait_for_process(self._start_process(args, env), args, stdin)

    def run(self, *args: str, stdin: bytes = b"", env: Environment = None, ok: tuple[int, ...] = (0,)) -> bytes:
        """Return the command's stdout. Raise `Fault` if its exit code is not in `ok`."""
        return _get_checked_output(self.run_unchecked(*args, stdin=stdin, env=env), ok)

    def run_text(self, *args: str, stdin: bytes = b"", env: Environment = None, ok: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, env=env, ok=ok)).removesuffix("\n")

    def run_lines(self, *args: str, stdin: bytes = b"") -> list[str]:
        # `splitlines` also splits at characters that a branch name or a commit subject may contain.
        return os.fsdecode(self.run(*args, stdin=stdin)).split("\n")[:-1]

    def run_fields(
        self, *args: str, stdin: bytes = b"", env: Environment = None, ok: tuple[int, ...] = (0,)
    ) -> list[str]:
        """Return the NUL-terminated fields of a command that is run with `-z`."""
        return _split_fields(self.run(*args, stdin=stdin, env=env, ok=ok))

    @cached_property
    def git_dir(self) -> str:
        """The git directory of this worktree."""
        default_path = os.path.join(self.root, ".git")
        if os.path.isdir(default_path) and "GIT_DIR" not in self.env:
            return default_path
        return self.run_text("rev-parse", "--absolute-git-dir")

    @cached_property
    def common_dir(self) -> str:
        """The git directory that linked worktrees share."""
        if os.path.exists(os.path.join(self.git_dir, "commondir")):
            return self.run_text("rev-parse", "--path-format=absolute", "--git-common-dir")
        return self.git_dir

    @property
    def state_dir(self) -> str:
        """The directory for verifguard's local state."""
        return os.path.join(self.common_dir, "verifguard")

    @cached_property
    def empty_tree(self) -> str:
        return self.run_text("hash-object", "-t", "tree", "--stdin")

    @cached_property
    def _cat_file(self) -> subprocess.Popen[bytes]:
        return self._start_process(("cat-file", "--batch-command", "-z"))

    def _stop_cat_file(self) -> None:
        with self._cat_file as process:
            process.kill()
        del self._cat_file

    def _send_command(self, command: str, name: str) -> ObjectInfo | None:
        """Send one command to `git cat-file`, and parse the header of its response."""
        process = self._cat_file
        assert process.stdin and process.stdout and process.stderr
        try:
            os.write(process.stdin.fileno(), os.fsencode(f"{command} {name}\0"))
            header = process.stdout.readline()
        except BrokenPipeError:
            header = b""
        if not header:
            cause = os.fsdecode(process.stderr.read()).strip()
            self._stop_cat_file()
            raise Fault(f"git could not read {name}: {cause}\n{REPOSITORY_ADVICE}")

        # For a missing object git echoes the name, which may span lines.
        if "\n" in name and os.fsencode(name).startswith(header):
            for _ in range(name.count("\n")):
                header = process.stdout.readline()
        if header.endswith((b" missing\n", b" ambiguous\n", b" submodule\n")):
            return None
        oid, object_type, size = header.decode().split()
        return ObjectInfo(oid, object_type, int(size))

    def get_object_info(self, name: str) -> ObjectInfo | None:
        return self._send_command("info", name)

    def read_object(self, name: str, max_size: int | None = None) -> bytes:
        """Return an object's content. Raise `ObjectTooLargeError` if it has more than `max_size` bytes."""
        info = self._send_command("contents", name)
        if info is None:
            raise Fault(f"object {name} is missing from this clone. Fetch it, or run `git fsck`.")
        if max_size is not None and info.size > max_size:
            # Restarting git is faster than draining the content from the pipe.
            self._stop_cat_file()
            raise ObjectTooLargeError(info.size)

        stdout = self._cat_file.stdout
        assert stdout
        content = stdout.read(info.size)
        if stdout.read(1) != b"\n":
            raise Fault(f"git stopped while reading {name}. Run `git fsck`, then try again.")
        return content

    def resolve_commit(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, or None."""
        info = self.get_object_info(revision + "^{commit}")
        if info is None:
            return None
        return info.oid

    def require_commit(self, revision: str) -> str:
        commit = self.resolve_commit(revision)
        if commit is None:
            raise Fault(f"{revision} is not a commit in this clone. Check the name, or fetch it (`fetch-depth: 0`).")
        return commit

    def write_blob(self, content: bytes) -> str:
        return self.run_text("hash-object", "-w", "--no-filters", "--stdin", stdin=content)

    def get_config(self, key: str) -> str:
        """Return the value of a setting, or an empty string if it is not set."""
        return self.run_text("config", "--get", key, ok=(0, 1))

    def diff_trees(self, old: str, new: str, while_waiting: Callback = None) -> Diff:
        return self._run_diff(("diff-tree", *RAW_DIFF_OPTIONS, old, new), while_waiting)

    def diff_index(self, old: str, while_waiting: Callback = None) -> Diff:
        """Return what a commit made now would change. This honours the temporary index of `commit -a`."""
        args = ("diff-index", "--cached", "--ita-invisible-in-index", *RAW_DIFF_OPTIONS, old, "--")
        return self._run_diff(args, while_waiting)

    def _run_diff(self, args: tuple[str, ...], while_waiting: Callback) -> Diff:
        process = self._start_process(args)
        # git can take as long to compute the diff as Python takes to import the rules.
        if while_waiting:
            while_waiting()
        return parse_raw_diff(_split_fields(_get_checked_output(_wait_for_process(process, args))))


def make_literal_pathspecs(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def parse_raw_diff(fields: list[str]) -> Diff:
    diff: Diff = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_oid, new_oid, status = header.removeprefix(":").split()
        if status == "U":
            raise Fault(f"{path} has unresolved conflicts. Resolve and stage them, then try again.")
        diff[path] = (_make_entry(old_mode, old_oid), _make_entry(new_mode, new_oid))
    return diff


def _make_entry(mode: str, oid: str) -> TreeEntry | None:
    if int(mode) == 0:
        return None
    return TreeEntry(mode, oid)


def _split_fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _wait_for_process(
    process: subprocess.Popen[bytes], args: tuple[str, ...], stdin: bytes = b""
) -> subprocess.CompletedProcess[bytes]:
    with process:
        try:
            stdout, stderr = process.communicate(stdin)
        except BaseException:
            process.terminate()
            raise
    return subprocess.CompletedProcess(args, process.returncode, stdout, stderr)


def _get_checked_output(result: subprocess.CompletedProcess[bytes], ok: tuple[int, ...] = (0,)) -> bytes:
    if result.returncode not in ok:
        cause = os.fsdecode(result.stderr).strip()
        raise Fault(f"`git {result.args[0]}` failed: {cause}\n{REPOSITORY_ADVICE}")
    return result.stdout
