"""One directory of the worktree, which may be a project of its own."""

import posixpath
from collections.abc import Iterable

from verifguard.git.repo import Clone
from verifguard.git.tree import decode_text
from verifguard.project.paths import WORKSPACE_DIRECTORIES, is_subproject_directory, is_vendored_path

PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "package.json", "go.mod", "Cargo.toml"),
    *("pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json"),
)


class ProjectDirectory:
    def __init__(self, clone: Clone, files: Iterable[str], path: str = "") -> None:
        """`path` is relative to the root, and `files` are relative to `path`."""
        self.clone = clone
        self.path = path
        self.absolute_path = clone.root / path
        self.files = {file for file in files if not is_vendored_path(file)}

    def has_any_file(self, *names: str) -> bool:
        return not self.files.isdisjoint(names)

    def read_text(self, name: str) -> str:
        """Return an empty string if there is no such file."""
        file = self.absolute_path / name
        if not file.is_file():
            return ""
        return decode_text(file.read_bytes())

    def contains_text(self, text: str, suffixes: Iterable[str]) -> bool:
        return self.clone.contains_text(text, [posixpath.join(self.path, f"**/*{suffix}") for suffix in suffixes])

    def split_subprojects(self) -> tuple[ProjectDirectory, list[ProjectDirectory]]:
        """Return this directory without its subprojects, such as a service and its web client, and then those."""
        paths = set()
        for file in self.files:
            parent, name = posixpath.split(file)
            is_shallow = parent and posixpath.dirname(parent) in ("", *WORKSPACE_DIRECTORIES)
            if name in PROJECT_FILES and is_shallow and is_subproject_directory(parent):
                paths.add(parent)

        subprojects = []
        own_files = set(self.files)
        for path in sorted(paths):
            if posixpath.dirname(path) in paths:
                continue
            files = {file for file in self.files if file.startswith(f"{path}/")}
            own_files -= files
            subprojects.append(ProjectDirectory(self.clone, [file.removeprefix(f"{path}/") for file in files], path))
        return ProjectDirectory(self.clone, own_files), subprojects
