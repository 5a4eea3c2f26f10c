"""Look in the head tree, outside the changed tests, for what keeps a lost assertion alive."""

import posixpath
import re
from functools import lru_cache
from itertools import islice

from verifguard.check.test_diff.prefilter import may_contain_tests
from verifguard.check.test_diff.scope_diff import split_identifiers
from verifguard.check.test_diff.test_trees import TestTree
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.module import Scope, TestModule
from verifguard.test_model.test_case import TestCase

# Other files are searched for at most this many tests, and at most this many files are parsed for each.
MAX_SEARCHES = 4
MAX_CANDIDATES = 40


class UnchangedTests:
    def __init__(self, head: TestTree) -> None:
        self.head = head
        self.change = head.change
        self._search_count = 0
        self._subclassed: dict[str, bool] = {}
        self._get_index = lru_cache(MAX_SEARCHES + 1)(self._build_index)

    def is_inherited(self, test: TestCase) -> bool:
        """Return whether a class in another test file inherits `test`, which gets it collected."""
        class_name = test.title.partition(" > ")[0]
        if class_name == test.name or not class_name.isidentifier():
            return False
        if class_name not in self._subclassed:
            paths = self._grep_test_files(class_name, like=test.path)
            texts = map(self.change.head.read_text, paths)
            pattern = rf"class \w+\([^)]*\b{class_name}\b"
            self._subclassed[class_name] = any(re.search(pattern, text) for text in texts)
        return self._subclassed[class_name]

    def drop_duplicates(self, test: TestCase, assertions: list[Assertion]) -> list[Assertion]:
        """Return the `assertions` of the old `test` that no test of the head tree makes unconditionally."""
        used_words = " ".join(test.inputs | test.names).encode(errors="replace")
        words = set(split_identifiers(test.span.source[test.span.start : test.span.end]))
        words.intersection_update(split_identifiers(used_words))
        surviving_keys = set()
        for path in self._find_candidate_files(test, words):
            for other in self._get_index(path).find_tests(words):
                for assertion in other.assertions:
                    if not assertion.path_conditions:
                        surviving_keys.add((assertion.key, assertion.history))
        return [assertion for assertion in assertions if (assertion.key, assertion.history) not in surviving_keys]

    def _find_candidate_files(self, test: TestCase, words: set[bytes]) -> list[str]:
        paths = []
        self._search_count += 1
        if words and self._search_count <= MAX_SEARCHES:
            texts = [word.decode() for word in words]
            longest_text = max(texts, key=lambda text: (len(text), text))
            for path in self._grep_test_files(longest_text, like=test.path)[:MAX_CANDIDATES]:
                content = self.change.head.read_text(path)
                if all(text in content for text in texts):
                    paths.append(path)
        del paths[MAX_SEARCHES:]
        if self.change.head.has_file(test.path):
            paths.append(test.path)
        return paths

    def _grep_test_files(self, word: str, like: str) -> list[str]:
        """Return the other test files with the extension of `like` that changed or contain `word`."""
        extension = posixpath.splitext(like)[1]
        paths = []
        for path in (*self.change.files, *self.change.grep_unchanged_files([word], (f"*{extension}",))):
            is_test_file = self.change.is_test(path) and may_contain_tests(self.change, path)
            if path != like and path.endswith(extension) and is_test_file:
                paths.append(path)
        return paths

    def _build_index(self, path: str) -> _TestIndex:
        return _TestIndex(self.head, self.head.read_module(path))


class _TestIndex:
    """The tests of one file by each lowercase word of their text."""

    def __init__(self, head: TestTree, module: TestModule) -> None:
        self.head = head
        self.module = module
        self.interpreted: dict[Scope, TestCase] = {}
        self.by_word: dict[bytes, list[Scope]] = {}
        for scope in module.tests:
            for word in set(split_identifiers(scope.text.lower())):
                self.by_word.setdefault(word, []).append(scope)

    def find_tests(self, words: set[bytes]) -> list[TestCase]:
        words = {word.lower() for word in words}
        candidates = min((self.by_word.get(word, []) for word in words), key=len, default=self.module.tests)
        matches = (scope for scope in candidates if all(word in scope.text.lower() for word in words))
        tests = []
        for scope in islice(matches, MAX_CANDIDATES):
            if scope not in self.interpreted:
                self.interpreted[scope] = self.head.interpret(self.module, scope)
            tests.append(self.interpreted[scope])
        return tests
