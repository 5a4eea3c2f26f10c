"""Select and interpret the tests that a change can affect. All other tests stay uninterpreted."""

import posixpath
from collections.abc import Iterator, Set
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change
from verifguard.check.test_diff import scope_diff
from verifguard.check.test_diff.prefilter import (
    PACKAGE_INITIALIZER,
    list_test_files,
    may_affect_other_files,
    may_contain_tests,
)
from verifguard.check.test_diff.test_trees import TestTree
from verifguard.project.paths import get_module_name
from verifguard.test_model.enums import Reason
from verifguard.test_model.ir import SourceSpan, make_block
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.test_case import TestCase
lazy from verifguard.change_analysis.code_text import get_stem

# An edited helper is followed into at most this many of the files that use it, and into no further file once
# their tests have taken this many interpreter steps.
MAX_HELPER_USERS = 40
MAX_HELPER_USER_STEPS = 100_000


class FocusedScope(NamedTuple):
    title: str
    span: SourceSpan


class SyntaxErrorInfo(NamedTuple):
    span: SourceSpan
    # Whether the text may be valid syntax that the grammar lacks.
    may_be_valid: bool


class ChangedTests:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.base = TestTree(change, change.base)
        self.head = TestTree(change, change.head)
        # By path: the old tests that the change edits or removes, and the new tests of the same files.
        self.old_tests: dict[str, list[TestCase]] = {}
        self.new_tests: dict[str, list[TestCase]] = {}
        self.focused_scopes: list[FocusedScope] = []
        # By old path: the first syntax error of each file that had tests and no error.
        self.syntax_errors: dict[str, SyntaxErrorInfo] = {}
        self.edited_helpers: dict[str, set[bytes]] = {}
        # The new paths of files that only gain tests. Those tests are interpreted on demand.
        self._extended_files: dict[str, list[Scope] | None] = {}
        self._extended_modules: dict[str, TestModule] = {}
        self._reincluded_paths: set[str] = set()
        # By directory: the names that a package initializer newly replaces.
        self._package_patches: dict[str, dict[str, SourceSpan | None]] = {}
        self.old_paths = _match_files(change)

        for path in self.old_paths:
            self._record_package_patches(path)
        for new_path, old_path in self.old_paths.items():
            self._compare_files(old_path, new_path)
        for path in sorted(self._reincluded_paths - change.files.keys()):
            self._compare_files(path, path)
        step_limit = self.head.step_count + MAX_HELPER_USER_STEPS
        for path, names in self._find_helper_users().items():
            if self.head.step_count > step_limit:
                break
            self._compare_files(self.old_paths.get(path, path), path, names)

    @cached_property
    def added_tests(self) -> list[TestCase]:
        """The new tests of the files in which no old test changed."""
        tests: list[TestCase] = []
        for path, scopes in self._extended_files.items():
            if self.new_tests.get(path):
                continue
            module = self._extended_modules.pop(path, None) or self.head.read_module(path)
            tests.extend(self._interpret_new(module, scope) for scope in scopes or module.tests)
        return tests

    def iter_versions(self) -> Iterator[tuple[TestModule, TestModule]]:
        for new_path, old_path in self.old_paths.items():
            yield self.base.read_module(old_path), self.head.read_module(new_path)

    def _compare_files(self, old_path: str, new_path: str, edited_imports: Set[bytes] = frozenset()) -> None:
        file = self.change.files.get(old_path)
        if file and not file.old_entry and not may_affect_other_files(file):
            self._extended_files[new_path] = None
            return
        old = self.base.read_module(old_path)
        new = self.head.read_module(new_path)
        if old.top.hidden == Reason.FILE_NOT_COLLECTED and old_path == new_path:
            # The base tree has tests under this name, so the project configures its runner to collect it.
            old.top.hidden = new.top.hidden = None
        redefined_names = scope_diff.find_redefined_names(old, new)
        edited_names = {name for name in redefined_names if not self._has_same_value(old, new, name.decode())}
        edited_names = scope_diff.add_dependent_names(
            old, new, edited_names | edited_imports, via_imports=bool(edited_imports)
        )
        old_scopes, new_scopes = scope_diff.find_altered_tests(old, new, edited_names)

        loadable_scopes = [scope for scope in old_scopes if not scope_diff.was_unloadable(old, new, scope)]
        self.old_tests[old_path] = [self.base.interpret(old, scope) for scope in loadable_scopes]
        if old_scopes:
            self.new_tests[new_path] = [self._interpret_new(new, scope) for scope in new_scopes]
        elif new_scopes:
            self._extended_files[new_path] = new_scopes
            self._extended_modules[new_path] = new

        self._record_focus(old, new)
        self._record_syntax_error(old, new)
        for path, declaration in old.includes.items():
            if new.includes.get(path) != declaration and self.change.head.has_file(path):
                self._reincluded_paths.add(path)
        if edited_names:
            helpers = edited_names & scope_diff.list_helper_names(old) & scope_diff.list_helper_names(new)
            if helpers:
                self.edited_helpers.setdefault(new_path, set()).update(helpers)

    def _has_same_value(self, old: TestModule, new: TestModule, name: str) -> bool:
        """Return whether a top-level `name` is only reformatted, or imported from another module of its package."""
        for module in (old, new):
            if [scope for scope in module.scopes if name in scope.definitions] != [module.top]:
                return False
        old_value = self.base.resolve_name(old, name)
        new_value = self.head.resolve_name(new, name)
        return old_value.key == new_value.key and _get_package(old_value.origin) == _get_package(new_value.origin)

    def _interpret_new(self, module: TestModule, scope: Scope) -> TestCase:
        test = self.head.interpret(module, scope)
        test.patched |= self._package_patches.get(module.directory, {})
        return test

    def _record_focus(self, old: TestModule, new: TestModule) -> None:
        known_titles = {scope.title for scope in (*old.scopes, *old.tests) if scope.focused}
        for test in new.tests:
            for scope in test.chain:
                if scope.focused and scope.title not in known_titles:
                    known_titles.add(scope.title)
                    self.focused_scopes.append(FocusedScope(scope.title, test.span))
                    break

    def _record_syntax_error(self, old: TestModule, new: TestModule) -> None:
        span = new.find_syntax_error()
        if span and old.tests and not old.find_syntax_error():
            self.syntax_errors[old.path] = SyntaxErrorInfo(span, new.may_be_newer_syntax())

    def _record_package_patches(self, path: str) -> None:
        if not self.change.is_test(path) or PACKAGE_INITIALIZER not in self.change.files[path].new_text:
            return
        old_patches = _find_initial_patches(self.base, path)
        for name, span in _find_initial_patches(self.head, path).items():
            if name not in old_patches:
                self._package_patches.setdefault(posixpath.dirname(path), {})[name] = span
                self.edited_helpers.setdefault(path, set()).add(name.encode())

    def _find_helper_users(self) -> dict[str, set[bytes]]:
        """Map each test file that uses an edited helper of another file to the names of those helpers."""
        users: dict[str, set[bytes]] = {}
        for path, helper_names in self.edited_helpers.items():
            language = languages.get_language(path)
            if language is None or not self.change.is_test(path):
                continue
            is_implicit = language.HAS_PACKAGE_SCOPE or get_stem(path) == "conftest"
            if language.is_test_file(path) and not is_implicit:
                continue
            names = set(helper_names)
            if b"default" in names:
                # An importer refers to a default export by the name of its file.
                names.remove(b"default")
                names.add(get_module_name(path).encode(errors="replace"))
            for user in islice(self._iter_users(path, names, is_implicit), MAX_HELPER_USERS):
                users.setdefault(user, set()).update(names)
        return users

    def _iter_users(self, helper_path: str, names: set[bytes], is_implicit: bool) -> Iterator[str]:
        words = sorted(name.decode(errors="replace") for name in names)
        for path in (*self.change.files, *self.change.grep_unchanged_files(words)):
            if path == helper_path or not self.change.is_test(path) or not may_contain_tests(self.change, path):
                continue
            is_in_scope = is_implicit and path.startswith(posixpath.dirname(helper_path))
            text = self.change.head.read_text(path)
            if (is_in_scope or get_module_name(helper_path) in text) and any(word in text for word in words):
                yield path


def _match_files(change: Change) -> dict[str, str]:
    """Map the new path of each changed file with tests to its old path. A deleted file maps to itself."""
    files = change.get_analysis(list_test_files)
    deleted_files = [file for file in files if not file.new_entry]
    by_entry = {file.old_entry: file.path for file in deleted_files}
    by_name = {posixpath.basename(file.path): file.path for file in deleted_files}
    unmatched_paths = {file.path for file in deleted_files}
    old_paths = {}
    for file in files:
        if not file.new_entry:
            continue
        old_paths[file.path] = file.path
        source = by_entry.get(file.new_entry) or by_name.get(posixpath.basename(file.path), "")
        is_same_grammar = languages.get_grammar_name(source) == languages.get_grammar_name(file.path)
        if not file.old_entry and source in unmatched_paths and is_same_grammar:
            unmatched_paths.remove(source)
            old_paths[file.path] = source
    return old_paths | {path: path for path in sorted(unmatched_paths)}


def _find_initial_patches(tree: TestTree, path: str) -> dict[str, SourceSpan | None]:
    module = tree.read_module(path)
    empty_test = Scope(module.top, "", b"", make_block)
    return tree.interpret(module, empty_test).patched


def _get_package(origin: tuple[str, ...]) -> str:
    """Return the top-level package of an absolute import; empty for a relative one."""
    return "".join(origin[:1]).partition(".")[0]
