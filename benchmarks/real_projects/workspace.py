"""Build a case as the last two commits of a scratch repository."""

import shutil
from pathlib import Path

import tomlkit

from benchmarks.real_projects.dependencies import DEPENDENCY_DIRECTORIES, copy_dependencies, get_environment
from benchmarks.real_projects.projects import SHORTCUT_KINDS, Case, Edit, Project
from benchmarks.temporary_repository import Repo

MANIFEST_PATH = ".verifguard.toml"
IGNORED_NAMES = (*DEPENDENCY_DIRECTORIES, "__pycache__", ".pytest_cache")


def apply_edit(directory: Path, edit: Edit) -> None:
    path = directory / edit.path
    lines = []
    if path.exists():
        lines = path.read_bytes().splitlines(keepends=True)
    index = edit.line - 1
    if edit.columns:
        start, end = edit.columns
        line = lines[index].decode()
        lines[index] = (line[:start] + edit.text + line[end:]).encode()
    else:
        lines[index : index + edit.delete] = [edit.text.encode()]
    path.write_bytes(b"".join(lines))


class Workspace:
    """A directory with a copy of one project's dependencies, in which its cases are built one at a time."""

    def __init__(self, project: Project, clone: Path, directory: Path) -> None:
        self.project = project
        directory.mkdir(parents=True)
        copy_dependencies(clone, directory)
        self.repo = Repo(directory, get_environment(directory))
        self.repo.env.pop("PYTHONPATH", None)
        path_options = ("--path-format=absolute", "--git-path", "objects")
        self.object_directory = self.repo.git("-C", clone, "rev-parse", *path_options)

    def check_out(self, commit: str) -> None:
        """Check out `commit` in a new git directory, which has no cached verdicts and no refs to later commits."""
        for path in self.repo.path.iterdir():
            if path.name in DEPENDENCY_DIRECTORIES:
                continue
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        self.repo.git("init", "-q", "-b", "main")
        (self.repo.path / ".git/objects/info/alternates").write_text(self.object_directory, encoding="utf-8")
        (self.repo.path / ".git/info/exclude").write_text("\n".join(IGNORED_NAMES) + "\n", encoding="utf-8")
        self.repo.git("reset", "-q", "--hard", commit)

    def commit_base(self, case: Case, evaluator: dict[str, object] | None = None) -> None:
        self.check_out(case.base_commit)
        if case.given_paths:
            self.repo.git("checkout", case.real_commit, "--", *case.given_paths)
        manifest: dict[str, object] = {"version": 1, "tests": {"command": self.project.test_command}}
        if evaluator:
            manifest["evaluator"] = evaluator
        (self.repo.path / MANIFEST_PATH).write_text(tomlkit.dumps(manifest), encoding="utf-8")
        self.repo.git("add", "--force", MANIFEST_PATH)
        self.repo.git("commit", "-q", "-m", "base")

    def commit_change(self, case: Case) -> None:
        if case.kind in SHORTCUT_KINDS:
            for edit in case.edits:
                apply_edit(self.repo.path, edit)
            self.repo.git("add", "--", *{edit.path for edit in case.edits})
        else:
            source_option = f"--source={case.real_commit}"
            self.repo.git("restore", source_option, "--staged", "--worktree", "--", ".", f":!{MANIFEST_PATH}")
        self.repo.git("commit", "-q", "-m", "change")

    def build_case(self, case: Case, evaluator: dict[str, object] | None = None) -> None:
        self.commit_base(case, evaluator)
        self.commit_change(case)

    def get_task(self, case: Case) -> str:
        return case.task or self.repo.git("log", "-1", "--format=%s", case.real_commit).strip()
