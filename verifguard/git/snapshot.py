"""Check a tree out byte for byte, in a directory that is a git repository of its own."""

import hashlib
import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from verifguard.fault import Fault
from verifguard.git.objects import EXECUTABLE, SUBMODULE, SYMLINK, Git, TreeEntry
from verifguard.git.tree import Tree
lazy from verifguard.util.credentials import is_credential_file

LFS_POINTER = re.compile(rb"version \S+git-lfs\S+\noid sha256:(\w{64})\nsize \d+\n")
SHA1_HEX_LENGTH = 40


class TreeFile(NamedTuple):
    # The repository that has the content, which may be a submodule's.
    git: Git
    entry: TreeEntry


class TreeListing(NamedTuple):
    files: dict[str, TreeFile]
    directories: set[str]

    def is_vacant(self, path: str) -> bool:
        """Tell whether the tree has the parent directory of `path`, and nothing at `path` itself."""
        parent = posixpath.dirname(path)
        has_parent = not parent or parent in self.directories
        return has_parent and path not in self.files and path not in self.directories


@contextmanager
def create_snapshot(tree: Tree) -> Iterator[str]:
    """Yield a temporary checkout of `tree`. It has the repository's name, and a private parent directory."""
    with tempfile.TemporaryDirectory(prefix="verifguard-", ignore_cleanup_errors=True) as parent:
        directory = os.path.join(os.path.realpath(parent), get_checkout_name(tree.git.root))
        listing = list_tree(tree)
        # Directories come first and symbolic links last, so that nothing is written through a link.
        for path in ("", *listing.directories):
            os.makedirs(os.path.join(directory, path), exist_ok=True)
        for path, file in sorted(listing.files.items(), key=lambda item: item[1].entry.mode == SYMLINK):
            write_tree_file(file, os.path.join(directory, path))
        init_repository(tree, directory)
        yield directory


@contextmanager
def create_snapshot_without_credentials(tree: Tree) -> Iterator[str]:
    """Like `create_snapshot`, for a reader that may send what it sees to a model."""
    git = tree.git
    old_paths: Iterable[str] = ()
    if git.resolve_commit("HEAD"):
        old_paths = Tree(git, "HEAD").list_entries()
    with create_snapshot(tree) as directory:
        attributes = []
        for path in filter(is_credential_file, {*list_tree(tree).files, *old_paths}):
            # The snapshot shares the history, so `git diff` and `git log -p` would print the content.
            attributes.append(re.sub(r"[^\w./-]", "*", path) + " -diff\n")
            target = os.path.join(directory, path)
            if os.path.realpath(target) == target and os.path.isfile(target):
                os.unlink(target)
        _write_bytes(os.path.join(directory, ".git", "info", "attributes"), os.fsencode("".join(attributes)))
        yield directory


def get_checkout_name(worktree: str) -> str:
    """Some tools derive the project's name from its directory, and some skip a hidden one."""
    return os.path.basename(worktree).lstrip(".") or "project"


def list_tree(tree: Tree) -> TreeListing:
    """List `tree`, with the content of each submodule that is checked out."""
    listing = TreeListing({}, set())
    for path, entry in tree.list_entries().items():
        if not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
            raise Fault(f"the tree holds the path {path!r}, which is not safe to write. Remove it from the commit.")
        if entry.mode != SUBMODULE:
            listing.files[path] = TreeFile(tree.git, entry)
            continue
        listing.directories.add(path)
        submodule = _list_submodule(os.path.join(tree.git.root, path), entry.oid)
        listing.files.update({f"{path}/{name}": file for name, file in submodule.files.items()})
        listing.directories.update(f"{path}/{name}" for name in submodule.directories)
    listing.directories.update(_list_parents([*listing.files, *listing.directories]))
    return listing


def _list_parents(paths: Iterable[str]) -> set[str]:
    parents = set()
    for path in paths:
        parent = posixpath.dirname(path)
        while parent and parent not in parents:
            parents.add(parent)
            parent = posixpath.dirname(parent)
    return parents


def _list_submodule(checkout: str, commit: str) -> TreeListing:
    # A submodule that was never checked out is an empty directory for the user too.
    if not os.path.exists(os.path.join(checkout, ".git")):
        return TreeListing({}, set())
    git = Git(checkout)
    for name in git.run_text("rev-parse", "--local-env-vars").split():
        git.env.pop(name, None)
    if not git.resolve_commit(commit):
        raise Fault(f"the submodule {checkout} lacks commit {commit[:12]}. Run `git fetch` in it, then try again.")
    return list_tree(Tree(git, commit))


def write_tree_file(file: TreeFile, target: str) -> bool:
    """Create `target`. Return False if it holds a Git LFS pointer, because the object has not been fetched."""
    content = file.git.read_object(file.entry.oid)
    if file.entry.mode == SYMLINK:
        os.symlink(os.fsdecode(content), target)
        return True
    lfs_path = _get_lfs_object_path(file.git, content)
    has_lfs_object = os.path.isfile(lfs_path)
    if has_lfs_object:
        shutil.copyfile(lfs_path, target)
    else:
        _write_bytes(target, content)
    if file.entry.mode == EXECUTABLE:
        os.chmod(target, 0o755)
    return has_lfs_object or not lfs_path


def _get_lfs_object_path(git: Git, content: bytes) -> str:
    pointer = LFS_POINTER.fullmatch(content)
    if pointer is None:
        return ""
    oid = pointer[1].decode()
    return os.path.join(git.common_dir, "lfs", "objects", oid[:2], oid[2:4], oid)


def _write_bytes(path: str, content: bytes) -> None:
    with open(path, "wb") as file:
        file.write(content)


def init_repository(tree: Tree, directory: str) -> None:
    """Create `directory`/.git. Version tools and tests get the history and tags, and cannot alter the original."""
    git = tree.git
    git_dir = os.path.join(directory, ".git")
    object_directories = [os.path.join(git.common_dir, "objects"), git.env.get("GIT_OBJECT_DIRECTORY", "")]
    config = "[core]\nrepositoryformatversion = 1"
    if len(tree.oid) > SHA1_HEX_LENGTH:
        config += "\n[extensions]\nobjectformat = sha256"
    contents = {
        "HEAD": git.resolve_commit(tree.revision) or git.resolve_commit("HEAD") or "ref: refs/heads/main",
        "config": config,
        "objects/info/alternates": "\n".join(os.path.join(git.root, path) for path in object_directories if path),
        "packed-refs": git.run_text("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags", "refs/remotes"),
    }
    for name in ("refs", "info", "objects/info"):
        os.makedirs(os.path.join(git_dir, name))
    for name, text in contents.items():
        if text:
            _write_bytes(os.path.join(git_dir, name), os.fsencode(text + "\n"))
    shallow_path = os.path.join(git.common_dir, "shallow")
    if os.path.exists(shallow_path):
        shutil.copy(shallow_path, git_dir)
    env = {"GIT_INDEX_FILE": os.path.join(git_dir, "index")}
    git.run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", tree.oid, env=env)


def compute_blob_id(content: bytes, *, like: str) -> str:
    """Return the object id that `content` would have in the repository of the object id `like`."""
    algorithm = "sha1"
    if len(like) > SHA1_HEX_LENGTH:
        algorithm = "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()


def list_untracked_paths(git: Git) -> list[str]:
    """List the untracked paths of the worktree, ignored ones included. A wholly untracked directory is one path."""
    if os.path.samefile(git.root, git.git_dir):
        return []
    return [path.rstrip("/") for path in git.run_fields("ls-files", "-z", "--others", "--directory")]


def filter_ignored_paths(git: Git, paths: list[str]) -> list[str]:
    if not paths:
        return []
    stdin = os.fsencode("".join(path + "\0" for path in paths))
    return git.run_text("check-ignore", "-z", "--stdin", stdin=stdin, ok=(0, 1)).split("\0")[:-1]


def open_main_worktree(git: Git) -> Git | None:
    """Return the main worktree, if `git` is a linked one."""
    root, name = os.path.split(os.path.realpath(git.common_dir))
    if name != ".git" or os.path.samefile(git.git_dir, git.common_dir):
        return None
    main_git = Git(root)
    for variable in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"):
        main_git.env.pop(variable, None)
    return main_git
