"""Match each old assertion to a new one, across the whole change, from the most to the least exact key."""

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.test_case import TestCase

# A key of None matches nothing.
type KeyFunction = Callable[[Assertion], Hashable]

# A word that more tests than this share does not identify any of them.
MAX_TESTS_PER_WORD = 80
MAX_SIMILAR_TESTS = 5
MIN_SIMILARITY = 0.6
COMMON_LITERALS = frozenset({"true", "false", "null"})


class AssertionMatcher:
    def __init__(self, old_tests: list[TestCase]) -> None:
        self.old_tests = old_tests
        self.new_tests: list[TestCase] = []
        self.owners: dict[Assertion, TestCase] = {}
        # Each old assertion's match, and the set of those matches.
        self.matches: dict[Assertion, Assertion] = {}
        self.matched_new: set[Assertion] = set()
        # For each old test, the new test with its name.
        self.matched_tests: dict[TestCase, TestCase] = {}
        self._register_owners(old_tests)

    def add_new_tests(self, tests: list[TestCase]) -> None:
        """Add candidates, and match tests by name and assertions by equality."""
        self.new_tests += tests
        self._register_owners(tests)
        self._match_tests(lambda test: (test.path, test.title))
        self._match_tests(lambda test: test.title)
        self._match_tests(lambda test: (test.path, test.name))
        self._match_tests(lambda test: test.name)
        for get_key in (_get_exact_key, _get_assertion_key):
            self._match_within_tests(get_key)
            self._match(self.old_tests, self.new_tests, get_key)
        # Removing one of two identical assertions loses nothing.
        by_exact_key = {_get_exact_key(old): new for old, new in self.matches.items()}
        for old in self.list_unmatched_old(self.old_tests):
            if _get_exact_key(old) in by_exact_key:
                self.matches[old] = by_exact_key[_get_exact_key(old)]

    def match_by_subject(self) -> None:
        """Match assertions that require something else of the same subject, or that became unreachable."""
        self._match_within_tests(_get_subject_and_state_key)
        self._match_within_tests(_get_assertion_key, unreachable=True)
        self._match(self.old_tests, self.new_tests, _get_assertion_key, unreachable=True)
        self._match_within_tests(_get_subject_key)
        self._match(self.old_tests, self.new_tests, _get_subject_and_state_key)
        self._match(self.old_tests, self.added_tests, _get_subject_key)

    def match_by_literals(self) -> None:
        """Match assertions whose identifiers differ, as after a rename."""
        self._match_within_tests(_get_literals_key)
        self._match(self.old_tests, self.new_tests, _get_literals_key)
        self._match_within_tests(_get_inputs_key)
        self._match(self.old_tests, self.added_tests, _get_inputs_key)

    def add_match(self, old: Assertion, new: Assertion) -> None:
        self.matches[old] = new
        self.matched_new.add(new)

    def list_unmatched_old(self, tests: Iterable[TestCase]) -> list[Assertion]:
        unmatched = []
        for test in tests:
            unmatched += [old for old in test.assertions if old not in self.matches and not old.is_unreachable]
        return unmatched

    def list_unmatched_new(self, tests: Iterable[TestCase], unreachable: bool = False) -> list[Assertion]:
        unmatched = []
        for test in tests:
            for new in test.assertions:
                if new not in self.matched_new and new.is_unreachable == unreachable:
                    unmatched.append(new)
        return unmatched

    def list_added_assertions(self, tests: list[TestCase]) -> list[Assertion]:
        """Return the unmatched assertions of the new `tests`, less those that repeat a matched one."""
        matched_keys: set[Hashable] = set()
        for test in tests:
            matched_keys.update(_get_exact_key(new) for new in test.assertions if new in self.matched_new)
        return [new for new in self.list_unmatched_new(tests) if _get_exact_key(new) not in matched_keys]

    def list_successors(self, test: TestCase) -> list[TestCase]:
        """Return the new test with the name of `test`, then those with the most of its assertions."""
        counts = Counter(self.owners[self.matches[old]] for old in test.assertions if old in self.matches)
        successors = [successor for successor, _ in counts.most_common()]
        if test in self.matched_tests:
            successors.insert(0, self.matched_tests[test])
        return list(dict.fromkeys(successors))

    @cached_property
    def added_tests(self) -> list[TestCase]:
        """The new tests whose name no old test has."""
        matched = set(self.matched_tests.values())
        return [test for test in self.new_tests if test not in matched]

    def find_tests_sharing(self, words: frozenset[str], min_share: float) -> list[TestCase]:
        """Return the new tests with unmatched assertions that use at least `min_share` of the literals or names."""
        counts: Counter[TestCase] = Counter()
        for word in sorted(words):
            counts.update(self._tests_by_word.get(word, [])[:MAX_TESTS_PER_WORD])
        return [test for test, count in counts.most_common() if count >= len(words) * min_share]

    def find_similar_tests(self, test: TestCase) -> list[TestCase]:
        """Return the new tests that pass the inputs of the old `test` to the same code."""
        candidates = self.find_tests_sharing(test.inputs or test.names, MIN_SIMILARITY)
        return [other for other in candidates if test.names & other.names or not other.calls][:MAX_SIMILAR_TESTS]

    def find_moved_case(self, old: Assertion) -> Assertion | None:
        """Return a new assertion on the call that `old` checks, in another test or another table row."""
        inputs = old.inputs
        if not inputs and old.row:
            inputs = values.collect_literals(old.row)
        subject_names = values.collect_names(old.subject)
        for new in self.list_unmatched_new(self.find_tests_sharing(inputs, 1))[:MAX_TESTS_PER_WORD]:
            if not new.strength or new.inputs != inputs or subject_names.isdisjoint(values.collect_names(new.subject)):
                continue
            if old.row and new.row and old.row.key != new.row.key:
                return new
            if self.matched_tests.get(self.owners[old]) is not self.owners[new]:
                return new
        return None

    @cached_property
    def _tests_by_word(self) -> dict[str, list[TestCase]]:
        index: dict[str, list[TestCase]] = {}
        for test in self.new_tests:
            if self.list_unmatched_new([test]):
                for word in test.inputs | test.names:
                    index.setdefault(word, []).append(test)
        return index

    def _register_owners(self, tests: list[TestCase]) -> None:
        for test in tests:
            self.owners.update(dict.fromkeys(test.assertions, test))

    def _match_tests(self, get_name: Callable[[TestCase], Hashable]) -> None:
        matched = set(self.matched_tests.values())
        candidates: dict[Hashable, deque[TestCase]] = {}
        for test in self.new_tests:
            if test not in matched:
                candidates.setdefault(get_name(test), deque()).append(test)
        for test in self.old_tests:
            if test not in self.matched_tests and candidates.get(get_name(test)):
                self.matched_tests[test] = candidates[get_name(test)].popleft()

    def _match_within_tests(self, get_key: KeyFunction, unreachable: bool = False) -> None:
        for old_test, new_test in self.matched_tests.items():
            self._match([old_test], [new_test], get_key, unreachable)

    def _match(
        self, old_tests: list[TestCase], new_tests: list[TestCase], get_key: KeyFunction, unreachable: bool = False
    ) -> None:
        unmatched_old = self.list_unmatched_old(old_tests)
        if not unmatched_old:
            return
        candidates: dict[Hashable, deque[Assertion]] = {}
        for new in sorted(self.list_unmatched_new(new_tests, unreachable), key=_get_priority):
            candidates.setdefault(get_key(new), deque()).append(new)
        candidates.pop(None, None)
        if not candidates:
            return
        for old in sorted(unmatched_old, key=_get_priority):
            queue = candidates.get(get_key(old))
            if queue:
                self.add_match(old, queue.popleft())


def _get_priority(assertion: Assertion) -> tuple[int, int]:
    return -assertion.strength, len(assertion.path_conditions)


def _get_assertion_key(assertion: Assertion) -> Hashable:
    return assertion.key


def _get_exact_key(assertion: Assertion) -> Hashable:
    return assertion.key, assertion.history, len(assertion.path_conditions)


def _get_subject_key(assertion: Assertion) -> Hashable:
    return assertion.subject.key


def _get_subject_and_state_key(assertion: Assertion) -> Hashable:
    return assertion.subject.key, assertion.history


def _get_literals_key(assertion: Assertion) -> Hashable:
    expected_literals = values.collect_literals(assertion.expected, assertion.message)
    if not assertion.inputs and expected_literals <= COMMON_LITERALS:
        return None
    return assertion.relation, assertion.inputs, expected_literals


def _get_inputs_key(assertion: Assertion) -> Hashable:
    """Return a key for the same inputs and the same part of the result."""
    if not assertion.inputs:
        return None
    subject = assertion.subject
    attribute = ""
    if subject.kind == NodeKind.ATTRIBUTE:
        attribute = subject.text
    return assertion.inputs, subject.kind, attribute, len(assertion.producers)
