"""Find the old tests that a change to the test code can affect. Only those need to run in their old form."""

import posixpath
import re

from tree_sitter import Node

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import collect_words, get_stem, split_words
from verifguard.syntax.parsing import get_field_text
from verifguard.test_model.module import TestModule
from verifguard.verify.results import TestResult
from verifguard.verify.test_index import TestIndex, is_test_side

# Lines that only group tests, or are comments other than compiler directives.
GROUPING_LINE = re.compile(
    r"[\s{}()\[\];]*|(?:#(?!\[)|//(?!go:)).*|#\[test\]|"
    r"describe\([^,]*, (?:\(\) =>|function ?\(\)) \{|class \w+(?:\(\S*TestCase\))?:"
)
# Files and functions that take effect without any test referring to them.
IMPLICIT_STEMS = ("conftest",)
IMPLICIT_NAME_PARTS = ("setup", "Setup", "config")
IMPLICIT_FUNCTIONS = frozenset({"init", "TestMain"})
# The nodes around a Go import and around the call in `const name = require("module")`.
IMPORT_WRAPPER_TYPES = frozenset(
    {"import_spec_list", "import_declaration", "variable_declarator", "lexical_declaration", "variable_declaration"}
)
GENERIC_DIRECTORIES = frozenset({"", "test", "tests", "spec", "__tests__", "src"})
SCRIPT_SUFFIXES = (".sh", ".bash", ".bats")


class AffectedTests:
    def __init__(self, change: Change, old_tests: TestIndex, new_tests: TestIndex) -> None:
        self.change = change
        self.old_tests = old_tests
        self.new_tests = new_tests
        self.affects_all = False
        # The files whose tests are all affected, and the titles of individually affected tests.
        self.files: set[str] = set()
        self.titles: set[str] = set()
        # The changed files that contain test code.
        self.paths = [path for path in change.files if is_test_side(change, path) or self._has_inline_edit(path)]
        self._visited_paths: set[str] = set()
        for path in self.paths:
            self._add_changed_file(path)

    def __bool__(self) -> bool:
        return bool(self.affects_all or self.files or self.titles)

    @property
    def has_edited_script(self) -> bool:
        """Whether a shell test was edited. No runner reports on those."""
        return any(path.endswith(SCRIPT_SUFFIXES) and self.change.files[path].old_entry for path in self.paths)

    def is_affected(self, test: TestResult) -> bool:
        if self.affects_all or test.file in self.files:
            return True
        is_in_edited_file = test.file in self.paths
        has_affected_title = test.title in self.titles
        if not (is_in_edited_file or has_affected_title):
            return False
        if any(definition.title == test.title for definition in self.old_tests.get_tests(test.file)):
            return is_in_edited_file and has_affected_title
        # A title that is computed at run time can come from any part of its file.
        return True

    def _has_inline_edit(self, path: str) -> bool:
        file = self.change.files[path]
        return bool(file.old_entry and file.new_entry) and self._restore_inline_tests(path) is not None

    def _restore_inline_tests(self, path: str) -> str | None:
        """Return the new code of `path` with its old inline tests, or None if those did not change."""
        language = languages.get_language(path)
        if language is None:
            return None
        file = self.change.files[path]
        text = language.replace_inline_tests(file.new_text, file.old_text)
        if text == file.new_text:
            return None
        return text

    def _add_changed_file(self, path: str) -> None:
        if not self.change.files[path].old_entry:
            if not self.new_tests.get_tests(path) or self._defines_implicit_function(path):
                self._add_dependents(path, must_have_dependent=False)
        elif not is_test_side(self.change, path):
            self.files.add(path)
            # With the same production code on both sides, only the tests can differ.
            old_module = languages.read_module(path, self._restore_inline_tests(path) or "", is_test=False)
            if self._add_edited_tests(path, old_module):
                self._add_whole_file(path)
        elif not self.old_tests.get_tests(path):
            self._add_dependents(path, must_have_dependent=True)
        elif self._add_edited_tests(path, self.old_tests.read_module(path)):
            self._add_whole_file(path)
            self._add_dependents(path, must_have_dependent=False)

    def _defines_implicit_function(self, path: str) -> bool:
        root = self.new_tests.read_module(path).root
        return any(get_field_text(node, "name") in IMPLICIT_FUNCTIONS for node in root.named_children)

    def _add_edited_tests(self, path: str, old_module: TestModule) -> bool:
        """Add the tests whose text or imports changed. Return whether the edit can affect the file's other tests."""
        old_imports, old_shared_lines = _split_shared_code(old_module)
        new_imports, new_shared_lines = _split_shared_code(self.new_tests.read_module(path))
        rebound_names = {local_name for local_name, _ in old_imports ^ new_imports}
        old_definitions = self.old_tests.get_tests(path)
        new_texts = {test.text for test in self.new_tests.get_tests(path)}
        for test in old_definitions:
            if test.text not in new_texts or not rebound_names.isdisjoint(split_words(test.text)):
                self.titles.add(test.title)
        if old_shared_lines != new_shared_lines or rebound_names & collect_words(old_shared_lines):
            return True
        # An import that no test uses is there for its side effects.
        return bool(rebound_names - collect_words([*new_texts, *(test.text for test in old_definitions)]))

    def _add_whole_file(self, path: str) -> None:
        self.files.add(path)
        language = languages.get_language(path)
        # go and cargo report no file, and a file that is not collected lends its tests to others.
        if language and (language.IS_COMPILED or not language.is_collected(path)):
            self.titles.update(test.title for test in self.old_tests.get_tests(path))

    def _add_dependents(self, path: str, *, must_have_dependent: bool) -> None:
        """Add the tests that may use the helper, fixture or snapshot at `path`.

        With `must_have_dependent`, a file that nothing refers to is assumed to be loaded for every test.
        """
        if path in self._visited_paths:
            return
        self._visited_paths.add(path)
        dependents = self._find_dependents(path)
        if not self._is_empty_module(path) and (_is_implicit(path) or (must_have_dependent and not dependents)):
            self.affects_all = True
        for dependent in dependents:
            self._add_whole_file(dependent)
            if not self.old_tests.get_tests(dependent):
                self._add_dependents(dependent, must_have_dependent=must_have_dependent)

    def _find_dependents(self, path: str) -> list[str]:
        directory, name = posixpath.split(path)
        language = languages.get_language(path)
        if language and language.HAS_PACKAGE_SCOPE:
            neighbours = [other for other in self.old_tests.paths if posixpath.dirname(other) == directory]
            if neighbours:
                return neighbours
        snapshot_owner = posixpath.join(posixpath.dirname(directory), name.removesuffix(".snap"))
        if name.endswith(".snap") and self.old_tests.tree.has_file(snapshot_owner):
            return [snapshot_owner]
        words = {get_stem(name.lstrip("."))}
        if language is None:
            # Data files are often found by listing their directory.
            words.update(directory.split("/"))
        matches = self.old_tests.tree.grep(words - GENERIC_DIRECTORIES)
        return sorted(set(matches).intersection(self.old_tests.paths) - {path})

    def _is_empty_module(self, path: str) -> bool:
        file = self.change.files.get(path)
        if file is None or not languages.get_language(path):
            return False
        return not (file.old_text + file.new_text).strip()


def _is_implicit(path: str) -> bool:
    stem = posixpath.splitext(posixpath.basename(path))[0]
    language = languages.get_language(path)
    if language and stem in language.PACKAGE_STEMS:
        return True
    return stem in IMPLICIT_STEMS or any(part in stem for part in IMPLICIT_NAME_PARTS)


def _split_shared_code(module: TestModule) -> tuple[set[tuple[str, str]], list[str]]:
    """Return what a file has outside its tests: (local name, origin) of each import, and its other lines."""
    language = languages.get_language(module.path)
    assert language
    source = bytearray(module.source)
    for test in module.tests:
        source[test.span.start : test.span.end] = b"\n" * (test.span.end - test.span.start)
    imports = set()
    for imported in language.parse_imports(module.root):
        statement = _find_top_level_import(imported.statement)
        if statement:
            imports.add((imported.local_name, f"{imported.module} {imported.name}"))
            source[statement.start_byte : statement.end_byte] = b"\n" * (statement.end_byte - statement.start_byte)
    lines = [line.strip() for line in source.decode(errors="replace").split("\n") if line]
    return imports, [line for line in lines if not GROUPING_LINE.fullmatch(line)]


def _find_top_level_import(node: Node) -> Node | None:
    """Return the top-level statement that consists of the import `node`, or None if `node` is nested in other code."""
    while node.parent and node.parent.type in IMPORT_WRAPPER_TYPES:
        node = node.parent
    if node.parent and node.parent.parent is None:
        return node
    return None
