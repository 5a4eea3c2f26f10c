"""The difference between the old and the new tests: edited assertions and lost assertions."""

from functools import cached_property
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check.test_diff.assertion_matcher import AssertionMatcher
from verifguard.check.test_diff.changed_tests import ChangedTests
from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion, PathCondition
from verifguard.test_model.enums import Comparison, Relation
from verifguard.test_model.test_case import TestCase
lazy from verifguard.check.test_diff import opaque_assertions, path_conditions
lazy from verifguard.check.test_diff.environment import Environment
lazy from verifguard.check.test_diff.mocks import Substitution, find_substitution
lazy from verifguard.check.test_diff.production_changes import ProductionChanges
lazy from verifguard.check.test_diff.related_assertions import find_related
lazy from verifguard.check.test_diff.unchanged_tests import UnchangedTests
lazy from verifguard.test_model.comparison import compare_assertions

# At most this many assertions of one test are compared pairwise. The rest are judged by their number.
MAX_COMPARED = 200

# NamedTuple evaluates its annotations, which would resolve the lazy import. A type alias stays unevaluated.
type OptionalSubstitution = Substitution | None


class AssertionPair(NamedTuple):
    """An old assertion and the new one that takes its place. At most one of the last three fields is set."""

    old: Assertion
    new: Assertion
    old_test: TestCase
    new_test: TestCase
    # Whether both are known to check the same call in the same state.
    is_same_case: bool = True
    substitution: OptionalSubstitution = None
    added_condition: PathCondition | None = None
    comparison: Comparison | None = None


class UnmatchedTest(NamedTuple):
    """An old test, its assertions that have no match, and the new tests that may have replaced it."""

    test: TestCase
    assertions: list[Assertion]
    successors: list[TestCase]


class TestDiff:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.tests = ChangedTests(change)
        self.matcher = AssertionMatcher(self._list_comparable_tests())
        self.pairs: list[AssertionPair] = []
        self.unmatched_tests: list[UnmatchedTest] = []
        # The comparisons that follow from how two assertions were matched.
        self._known_comparisons: dict[Assertion, Comparison] = {}

        candidates = self._match_assertions()
        for old, new in self.matcher.matches.items():
            self.pairs.append(self._compare_pair(old, new))
        for candidate in candidates:
            self._record_unmatched(candidate)

    @property
    def production(self) -> ProductionChanges:
        return self.change.get_analysis(ProductionChanges)

    @cached_property
    def environment(self) -> Environment:
        return Environment(self.change)

    @cached_property
    def unchanged_tests(self) -> UnchangedTests:
        return UnchangedTests(self.tests.head)

    def is_same_test(self, pair: AssertionPair) -> bool:
        return self.matcher.matched_tests.get(pair.old_test) is pair.new_test

    def is_opaque(self, assertions: list[Assertion], successors: list[TestCase]) -> bool:
        """Return whether all the old `assertions` seem to survive in code that the interpreter cannot follow."""
        return all(self._survives_opaquely(old, successors) for old in assertions[:MAX_COMPARED])

    def _list_comparable_tests(self) -> list[TestCase]:
        tests = []
        for path, old_tests in self.tests.old_tests.items():
            error = self.tests.syntax_errors.get(path)
            if error is None or error.may_be_valid:
                tests += old_tests
        return tests

    def _match_assertions(self) -> list[UnmatchedTest]:
        matcher = self.matcher
        matcher.add_new_tests([test for tests in self.tests.new_tests.values() for test in tests])
        if not matcher.list_unmatched_old(matcher.old_tests):
            return []
        matcher.add_new_tests(self.tests.added_tests)
        matcher.match_by_subject()
        for test in matcher.old_tests:
            self._match_related(test, matcher.list_successors(test))
        matcher.match_by_literals()

        candidates = []
        for test in matcher.old_tests:
            if not matcher.list_unmatched_old([test]):
                continue
            successors = matcher.list_successors(test) or matcher.find_similar_tests(test)
            self._match_related(test, successors)
            self._match_moved_cases(test)
            candidates.append(UnmatchedTest(test, matcher.list_unmatched_old([test]), successors))
        return candidates

    def _match_related(self, test: TestCase, successors: list[TestCase]) -> None:
        unmatched = self.matcher.list_unmatched_old([test])[:MAX_COMPARED]
        if not unmatched:
            return
        matched = []
        for successor in successors:
            matched += [new for new in successor.assertions if new in self.matcher.matched_new]
        candidates = [*self.matcher.list_unmatched_new(successors), *matched][:MAX_COMPARED]
        matched_set = set(matched)
        for old in unmatched:
            related = find_related(old, candidates, matched_set)
            if related:
                self.matcher.add_match(old, related.new)
                self._known_comparisons[old] = related.comparison

    def _match_moved_cases(self, test: TestCase) -> None:
        for old in self.matcher.list_unmatched_old([test])[:MAX_COMPARED]:
            new = self.matcher.find_moved_case(old)
            if new is None:
                continue
            self.matcher.add_match(old, new)
            if values.collect_names(old.subject) <= values.collect_names(new.subject):
                self._known_comparisons[old] = Comparison.CHANGED

    def _create_pair(self, old: Assertion, new: Assertion) -> AssertionPair:
        return AssertionPair(old, new, self.matcher.owners[old], self.matcher.owners[new])

    def _compare_pair(self, old: Assertion, new: Assertion) -> AssertionPair:
        pair = self._create_pair(old, new)
        if _is_unchanged(pair):
            return pair._replace(comparison=Comparison.SAME)
        disabled_pair = self._find_mocked(pair) or self._find_disabled(pair)
        if disabled_pair:
            return disabled_pair
        if old.key == new.key:
            return pair._replace(comparison=Comparison.SAME)
        comparison = self._known_comparisons.get(old) or compare_assertions(old, new)
        return pair._replace(comparison=comparison, is_same_case=self._is_same_case(pair))

    def _find_mocked(self, pair: AssertionPair) -> AssertionPair | None:
        substitution = find_substitution(pair.old, pair.new, pair.old_test, pair.new_test, self.production)
        if substitution is None:
            return None
        return pair._replace(substitution=substitution)

    def _find_disabled(self, pair: AssertionPair) -> AssertionPair | None:
        condition = path_conditions.find_added_condition(pair.old, pair.new, self.environment)
        if condition is None:
            return None
        if condition.reason in path_conditions.NOT_COLLECTED_REASONS and self.unchanged_tests.is_inherited(
            pair.new_test
        ):
            return None
        return pair._replace(added_condition=condition)

    def _is_same_case(self, pair: AssertionPair) -> bool:
        old, new = pair.old, pair.new
        if new.relation == Relation.DOES_NOT_RAISE and self.is_opaque([old], [pair.new_test]):
            return False
        if old in self._known_comparisons:
            return True
        if old.subject.key == new.subject.key:
            return old.history == new.history or self.is_same_test(pair)
        replaced_names = values.collect_names(old.subject) - values.collect_names(new.subject)
        return not replaced_names or replaced_names <= self.production.symbols.removed_words

    def _record_unmatched(self, candidate: UnmatchedTest) -> None:
        test, assertions, successors = candidate
        # A call that was only required not to raise survives as a call in any test.
        assertions = [
            old
            for old in assertions
            if old.relation != Relation.DOES_NOT_RAISE or old.subject.key not in self._unconditional_calls
        ]
        if assertions:
            assertions = self.unchanged_tests.drop_duplicates(test, assertions)
        if not assertions:
            return
        pair = None
        if not self.is_opaque(assertions, successors):
            pair = self._find_replacement(test, assertions, successors)
        if pair:
            self.pairs.append(pair)
        else:
            self.unmatched_tests.append(UnmatchedTest(test, assertions, successors))

    def _find_replacement(
        self, test: TestCase, assertions: list[Assertion], successors: list[TestCase]
    ) -> AssertionPair | None:
        """Return a pair if the unmatched `assertions` gave way to a test double or to dead code."""
        reachable = self.matcher.list_unmatched_new(successors)
        unreachable = self.matcher.list_unmatched_new(successors, unreachable=True)
        first_assertions = [successor.assertions[0] for successor in successors if successor.assertions]
        for new in [*reachable, *unreachable, *first_assertions][:MAX_COMPARED]:
            pair = self._find_mocked(self._create_pair(assertions[0], new))
            if pair:
                return pair
        if unreachable and not reachable and len(assertions) == len(test.assertions):
            return self._find_disabled(self._create_pair(assertions[0], unreachable[0]))
        return None

    def _survives_opaquely(self, old: Assertion, successors: list[TestCase]) -> bool:
        if successors:
            successor = successors[0]
            if opaque_assertions.is_delegated(old, successor.calls[:MAX_COMPARED]):
                return True
            unmatched = self.matcher.list_unmatched_new([successor])[:MAX_COMPARED]
            if opaque_assertions.is_accumulated(old, successor, unmatched):
                return True
        return any(assertion.generalizes(old) for assertion in self._opaque_assertions)

    @cached_property
    def _opaque_assertions(self) -> list[opaque_assertions.OpaqueAssertion]:
        interpreted = [assertion for test in self.matcher.new_tests for assertion in test.assertions]
        found: list[opaque_assertions.OpaqueAssertion] = []
        for old, new in self.tests.iter_versions():
            found.extend(opaque_assertions.find_opaque_assertions(old, new, interpreted, self.matcher.matched_new))
        return found

    @cached_property
    def _unconditional_calls(self) -> set[int]:
        keys: set[int] = set()
        for test in self.matcher.new_tests:
            if any(not assertion.path_conditions for assertion in test.assertions):
                keys.update(call.key for call in test.calls)
        return keys


def _is_unchanged(pair: AssertionPair) -> bool:
    if pair.old.key != pair.new.key or pair.new.path_conditions or pair.new_test.patched:
        return False
    # Keys do not cover the module that a name is imported from.
    return [node.origin for node in pair.old.producers] == [node.origin for node in pair.new.producers]
