"""Match an old test to its successors in the new run, and classify the edit between them."""

import re
from collections.abc import Set

from verifguard.change_analysis.code_text import split_words
from verifguard.verify import diagnosis
from verifguard.verify.cross_version.runs import CrossVersionRuns
from verifguard.verify.results import EXECUTED_STATUSES, TestResult
from verifguard.verify.test_index import TestDefinition

# The share of the smaller test's words that a renamed test must have in common with the old one.
MIN_SIMILARITY = 0.4
# A test that was split has several successors: all that come this close to the best match.
SPLIT_TOLERANCE = 0.8
# These consume a lazy or asynchronous result without losing any of it.
UNWRAPPING_WORDS = frozenset({"list", "tuple", "await", "async", "asyncio", "run", "Array", "from", "..."})
MOCKING_WORDS = ("mock", "patch", "stub", "spyon")
# Brackets are left out: unwrapping adds a pair.
TOKEN = re.compile(r"\w+|\.\.\.|[^\s()\[\].]")


class TestMatcher:
    def __init__(self, runs: CrossVersionRuns) -> None:
        self.runs = runs
        self.old_tests = runs.old_tests
        self.new_tests = runs.new_tests
        old_ids = runs.old_tests_on_new_code.tests.keys() | runs.base.tests.keys()
        executed_tests = runs.head.filter_by_status(*EXECUTED_STATUSES)
        self.added_tests = [test for test in executed_tests if test.id not in old_ids and self._is_edited(test)]
        added_ids = {test.id for test in self.added_tests}
        self._old_function_ids = {test.function_id for test in runs.head.tests.values() if test.id not in added_ids}

    def find_successors(self, test: TestResult) -> list[TestResult]:
        """Return the results of the new run that replace the old `test`."""
        added_cases = [other for other in self.added_tests if other.function_id == test.function_id]
        current = self.runs.head.get_result(test)
        if current.status in EXECUTED_STATUSES:
            # A case that is named by its index may have shifted.
            return [current, *added_cases]
        if added_cases:
            return added_cases
        added_functions = [other for other in self.added_tests if other.function_id not in self._old_function_ids]
        moved_tests = [other for other in added_functions if other.title == test.title]
        if moved_tests:
            return moved_tests
        similarities = {other: self._compute_similarity(test, other) for other in self.added_tests}
        threshold = max(MIN_SIMILARITY, SPLIT_TOLERANCE * max(similarities.values(), default=0))
        return [other for other, similarity in similarities.items() if similarity >= threshold]

    def has_changed_values(self, test: TestResult, removed_words: Set[str]) -> bool:
        """Whether the successors of `test` lack one of its literals, other than one that spells a removed name."""
        old_definition, successors = self._find_definitions(test)
        if not (old_definition and successors):
            return False
        lost_literals = old_definition.literals.difference(*(successor.literals for successor in successors))
        return any(removed_words.isdisjoint(split_words(literal)) for literal in lost_literals)

    def is_adapted(self, test: TestResult) -> bool:
        """Whether the successor expects the same of code that is now lazy, asynchronous or does I/O."""
        old_definition, successors = self._find_definitions(test)
        if not (old_definition and successors):
            return False
        successor = successors[0]
        if _only_unwraps(old_definition, successor):
            return True
        gains_mock = _count_mocks(successor) > _count_mocks(old_definition)
        keeps_values = old_definition.literals <= successor.literals
        return gains_mock and keeps_values and diagnosis.is_external_resource_error(test.detail)

    def _is_edited(self, test: TestResult) -> bool:
        # With no affected test, the old files were not run, and so none of their results is known.
        if self.runs.affected and self.runs.affected.is_affected(test):
            return True
        definition = self.new_tests.find_definition(test)
        if definition is None:
            return not self.old_tests.tree.has_file(test.file)
        if definition.path not in self.runs.change.files:
            return False
        return all(old.text != definition.text for old in self.old_tests.get_tests(definition.path))

    def _find_definitions(self, test: TestResult) -> tuple[TestDefinition | None, list[TestDefinition]]:
        successors = map(self.new_tests.find_definition, self.find_successors(test))
        return self.old_tests.find_definition(test), list(filter(None, successors))

    def _compute_similarity(self, old_test: TestResult, new_test: TestResult) -> float:
        old_definition = self.old_tests.find_definition(old_test)
        new_definition = self.new_tests.find_definition(new_test)
        if old_definition and new_definition:
            old_words = _collect_words(old_definition)
            new_words = _collect_words(new_definition)
            return len(old_words & new_words) / min(len(old_words), len(new_words))
        # The titles are computed at run time, so only the files can be compared.
        if old_test.file == new_test.file or not self.new_tests.tree.has_file(old_test.file):
            return MIN_SIMILARITY
        return 0


def _collect_words(test: TestDefinition) -> set[str]:
    return {*split_words(test.body), *test.title.replace("_", " ").split()}


def _only_unwraps(old_test: TestDefinition, new_test: TestDefinition) -> bool:
    old_tokens = TOKEN.findall(old_test.body)
    new_tokens = TOKEN.findall(new_test.body)
    old_rest = [token for token in old_tokens if token not in UNWRAPPING_WORDS]
    new_rest = [token for token in new_tokens if token not in UNWRAPPING_WORDS]
    return len(new_tokens) > len(old_tokens) and old_rest == new_rest


def _count_mocks(test: TestDefinition) -> int:
    """Count over the whole file, since a fixture or hook may install the mock."""
    source = test.module.source.decode(errors="replace").lower()
    return sum(map(source.count, MOCKING_WORDS))
