"""Compare the protected sections of each changed file, before and after."""

import posixpath
from typing import Any, NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.protected_files import sections
from verifguard.protected_files.edits import Extent, find_protected_edits, get_protected_files, is_link
lazy from verifguard.protected_files import additions

# The build tools accept entities and UTF-16, which this parser refuses, so an unreadable file can hide settings.
XML_FORMATS = (sections.Format.POM, sections.Format.MSBUILD)


class SectionEdit(NamedTuple):
    file: ChangedFile
    name: str
    # None where the section is absent.
    old_data: Any
    new_data: Any


class SectionComparison:
    """Create it through `change.get_analysis`."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.edits: list[SectionEdit] = []
        # The files that became a symlink or submodule, which hides their sections.
        self.linked_files: list[ChangedFile] = []
        # The files that can no longer be parsed, with the parser's error.
        self.unreadable_files: list[tuple[ChangedFile, str]] = []
        for edit in change.get_analysis(find_protected_edits):
            if edit.extent is Extent.SECTIONS and not self._belongs_to_whole_package(edit.file):
                self._compare_file(edit.file)

    def _belongs_to_whole_package(self, file: ChangedFile) -> bool:
        """A project or package that is added or deleted whole brings or takes its own settings."""
        if file.old_entry is None and self.change.has_empty_base:
            return True
        directory = posixpath.dirname(file.path)
        if not directory or any(name.startswith(".") for name in directory.split("/")):
            return False
        if file.old_entry is None:
            return not self.change.base.list_entries(directory)
        return file.new_entry is None and not self.change.head.list_entries(directory)

    def _compare_file(self, file: ChangedFile) -> None:
        if is_link(file):
            self.linked_files.append(file)
            return
        protected_files = self.change.get_analysis(get_protected_files)
        was_readable = True
        try:
            old_sections = protected_files.read_sections(file.path, file.old_text)
        except ValueError:
            old_sections = {}
            was_readable = False
        try:
            new_sections = protected_files.read_sections(file.path, file.new_text)
        except ValueError as error:
            if old_sections or (was_readable and sections.find_format(file.path, {}) in XML_FORMATS):
                self.unreadable_files.append((file, str(error)))
            return
        for name in old_sections | new_sections:
            edit = SectionEdit(file, name, old_sections.get(name), new_sections.get(name))
            if edit.old_data != edit.new_data and not self._is_allowed(edit):
                self.edits.append(edit)

    def _is_allowed(self, edit: SectionEdit) -> bool:
        if edit.old_data is None:
            return self._is_allowed_addition(edit)
        if edit.new_data is None:
            return self._is_deleted_module(edit)
        if self.change.manifest.judge.allow_additions and "pytest" in edit.name:
            return additions.only_adds_markers(edit.old_data, edit.new_data)
        return False

    def _is_allowed_addition(self, edit: SectionEdit) -> bool:
        is_adoption = self.change.policy.adoption
        # One more hook takes nothing from the judge. On a server, verifguard's own hooks still need an approval.
        if edit.file.path in sections.PRE_COMMIT_CONFIGS:
            return is_adoption or "verifguard" not in edit.name
        # A second job could report a pass under the name of the required check.
        if edit.name.startswith(sections.JOB_PREFIX):
            return is_adoption
        if edit.file.path.endswith("Cargo.toml") and edit.name.startswith(sections.CARGO_TEST_PREFIX):
            return self._is_new_cargo_target(edit)
        return edit.name.startswith((sections.HOOK_PREFIX, sections.MODULE_PREFIX, sections.REGISTERED_TASK_PREFIX))

    def _is_new_cargo_target(self, edit: SectionEdit) -> bool:
        """A `[[test]]` replaces the test file with its name or path, so it is harmless only if neither existed."""
        name = edit.name.removeprefix(sections.CARGO_TEST_PREFIX)
        replaced_paths = [f"tests/{name}.rs", f"tests/{name}/main.rs"]
        for target in edit.new_data:
            # Any other key can disable tests that were just moved there.
            if target.keys() - {"name", "path"}:
                return False
            replaced_paths.append(str(target.get("path", "")))
        return not any(self.change.base.has_file(_resolve(edit.file, path)) for path in replaced_paths)

    def _is_deleted_module(self, edit: SectionEdit) -> bool:
        if not edit.name.startswith(sections.MODULE_PREFIX):
            return False
        # A renamed solution is deleted under its old name, and a missing one fails the build.
        if edit.file.new_entry is None:
            return True
        directory = _resolve(edit.file, edit.name.removeprefix(sections.MODULE_PREFIX))
        return directory.startswith(("..", "/")) or not self.change.head.list_entries(directory)


def _resolve(file: ChangedFile, relative_path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.path), relative_path))
