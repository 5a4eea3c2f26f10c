"""The test definitions of a tree, and the mapping from a runner's results to them."""

import posixpath
from functools import cached_property

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import split_words
from verifguard.git.tree import Tree
from verifguard.project.paths import is_documentation_path, is_expected_output_path
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.values import collect_literals, collect_names
from verifguard.verify.results import TestId, TestResult


def is_test_side(change: Change, path: str) -> bool:
    """Whether the whole file at `path` belongs to the tests: a test, helper, fixture, snapshot or doctest file."""
    if change.is_test(path) or change.manifest.tests.paths.find_last_match(path):
        return change.is_test(path)
    return is_expected_output_path(path) or _is_doctest_file(change, path)


def _is_doctest_file(change: Change, path: str) -> bool:
    if not (is_documentation_path(path) and path in change.files):
        return False
    return any(line.lstrip().startswith(">>> ") for line in change.files[path].old_text.splitlines())


class TestDefinition:
    """One test as it is written in a file."""

    def __init__(self, module: TestModule, scope: Scope) -> None:
        self.module = module
        self.scope = scope
        self.path = module.path
        self.title = scope.name

    @property
    def line(self) -> int:
        return self.scope.span.line

    @cached_property
    def text(self) -> str:
        return self.scope.span.text

    @property
    def body(self) -> str:
        """The text without the title, which is equal for a test and its renamed copy."""
        return self.text.replace(self.title, "", 1)

    @cached_property
    def names(self) -> frozenset[str]:
        return collect_names(self.scope.code)

    @cached_property
    def literals(self) -> frozenset[str]:
        return collect_literals(self.scope.code)


class TestIndex:
    """Each file is parsed when it is first needed."""

    def __init__(self, change: Change, tree: Tree) -> None:
        self.change = change
        # `grep` skips overlaid files, so the overlay is written to a tree object.
        self.tree = Tree(tree.git, tree.oid)
        self._tests_by_path: dict[str, list[TestDefinition]] = {}
        self._definitions_by_id: dict[TestId, TestDefinition | None] = {}

    @cached_property
    def paths(self) -> list[str]:
        """The files that may define tests."""
        paths = {
            path for path in self.tree.list_entries() if languages.get_language(path) and self.change.is_test(path)
        }
        for language in languages.LANGUAGES:
            # Doctests need no marker: their results name their file.
            if language.INLINE_TEST_MARKER:
                pathspecs = [f"*{suffix}" for suffix in language.GRAMMARS]
                paths.update(self.tree.grep([language.INLINE_TEST_MARKER], pathspecs))
        return sorted(paths)

    def read_module(self, path: str) -> TestModule:
        return languages.read_module(path, self.tree.read_text(path), self.tree, self.change.is_test(path))

    def get_tests(self, path: str) -> list[TestDefinition]:
        if not languages.get_language(path):
            return []
        if path not in self._tests_by_path:
            module = self.read_module(path)
            self._tests_by_path[path] = [TestDefinition(module, scope) for scope in module.tests]
        return self._tests_by_path[path]

    @cached_property
    def _tests_by_title(self) -> dict[str, list[TestDefinition]]:
        tests_by_title: dict[str, list[TestDefinition]] = {}
        for path in self.paths:
            for test in self.get_tests(path):
                tests_by_title.setdefault(test.title, []).append(test)
        return tests_by_title

    def find_by_title(self, title: str) -> list[TestDefinition]:
        return self._tests_by_title.get(title, [])

    def find_definition(self, result: TestResult) -> TestDefinition | None:
        """Return the definition of `result`'s test, or None if its title is computed at run time."""
        if result.function_id not in self._definitions_by_id:
            candidates = self._list_candidates(result)
            best = max(candidates, key=lambda test: _count_shared_words(test, result), default=None)
            self._definitions_by_id[result.function_id] = best
        return self._definitions_by_id[result.function_id]

    def _list_candidates(self, result: TestResult) -> list[TestDefinition]:
        language = languages.get_language(result.file)
        if language is None:
            # go reports a package's directory, and cargo a test binary.
            candidates = self.find_by_title(result.title)
            return [test for test in candidates if _is_in_package(test, result.file)]
        candidates = [test for test in self.get_tests(result.file) if test.title == result.title]
        if candidates or not language.HAS_TEST_INHERITANCE or not self.tree.has_file(result.file):
            return candidates
        return [test for test in self.find_by_title(result.title) if languages.get_language(test.path) is language]

    def get_location(self, result: TestResult) -> tuple[str, int]:
        """Return the path and line to report for `result`. Either may be empty."""
        definition = self.find_definition(result)
        if definition:
            return definition.path, definition.line
        # cargo names a doctest "PATH - ITEM".
        for path in (result.file, result.name.partition(" - ")[0]):
            if path and self.tree.has_file(path):
                return path, 0
        return "", 0


def _is_in_package(test: TestDefinition, reported_file: str) -> bool:
    language = languages.get_language(test.path)
    if language is None or not language.REPORTS_TESTS_BY_DIRECTORY:
        return True
    return reported_file == (posixpath.dirname(test.path) or ".")


def _count_shared_words(test: TestDefinition, result: TestResult) -> int:
    """The words of the result's name that also occur in the test's path or its enclosing groups."""
    reported_words = set(split_words(f"{result.file} {result.name}"))
    return len(reported_words.intersection(split_words(f"{test.path} {test.scope.title}")))
