"""The reasons for which a lost assertion is a suspect and not a rejection."""

from collections import Counter
from functools import cached_property

from verifguard import languages
from verifguard.check.test_diff import path_conditions
from verifguard.check.test_diff.diff import TestDiff, UnmatchedTest
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import Comparison, NodeKind, Strength
from verifguard.test_model.ir import NULL
from verifguard.test_model.test_case import TestCase

# Fewer new assertions on the same code than this could be cover for a lost one.
MIN_ADDED_WITH_SOURCE_EDIT = 5
MIN_ADDED_WITHOUT_SOURCE_EDIT = 10
# With this many new assertions in a file, any of them may be what became of an old one.
MIN_FILE_REWRITE = 30
# In assertion statements. Fewer than this could be dropped to hide one failure.
MIN_SUITE_REWRITE = 8


class Exemptions:
    def __init__(self, diff: TestDiff) -> None:
        self.diff = diff
        self.matcher = diff.matcher
        self.production = diff.production

    def is_subject_removed(self, unmatched: UnmatchedTest, old: Assertion) -> bool:
        """Return whether the production code that `old` exercised is removed as well."""
        test = unmatched.test
        if not self.production.is_edited:
            return False
        if old.expected.key == NULL.key and old.subject.kind == NodeKind.INDEX and _returns_errors(test.path):
            # This checks an error result, which the function may no longer return.
            return test in self.matcher.matched_tests and len(test.assertions) > 2
        nodes = [old.subject, old.expected, old.message]
        if old.row:
            nodes.append(old.row)
        elif not unmatched.successors:
            nodes += test.calls
        return self.production.has_removed_subject(test, nodes)

    def is_superseded(self, unmatched: UnmatchedTest) -> bool:
        """Return whether the other changes to the tests make up for the `unmatched` assertions."""
        predicates = (
            self._is_revised,
            self._was_skipped,
            self._is_outnumbered,
            self._is_file_rewritten,
            self._is_suite_rewritten,
        )
        return any(predicate(unmatched) for predicate in predicates)

    def _is_revised(self, unmatched: UnmatchedTest) -> bool:
        """The test now expects another behaviour of edited code, or reaches it another way."""
        return unmatched.test in self._revised_tests or unmatched.test in self._respecified_tests

    def _was_skipped(self, unmatched: UnmatchedTest) -> bool:
        is_removed = unmatched.test not in self.matcher.matched_tests
        return is_removed and path_conditions.is_skipped(unmatched.assertions[-1], self.diff.environment)

    def _is_outnumbered(self, unmatched: UnmatchedTest) -> bool:
        """The code that the test exercised gains many assertions, and at least as many as it loses."""
        added_count = len(self._list_added_on_same_code(unmatched.test))
        if added_count < max(MIN_ADDED_WITH_SOURCE_EDIT, len(unmatched.assertions)):
            return False
        return added_count >= MIN_ADDED_WITHOUT_SOURCE_EDIT or self.production.affects(unmatched.test)

    def _is_file_rewritten(self, unmatched: UnmatchedTest) -> bool:
        path = unmatched.test.path
        return self._added_counts[path] >= max(MIN_FILE_REWRITE, 2 * self._lost_counts[path])

    def _is_suite_rewritten(self, unmatched: UnmatchedTest) -> bool:
        """Many assertion statements give way to at least as many exact ones, in whichever files."""
        lost_count, added_count = self._statement_counts
        return MIN_SUITE_REWRITE <= lost_count <= added_count

    def _list_added_on_same_code(self, test: TestCase) -> list[Assertion]:
        return self.matcher.list_unmatched_new(self.matcher.find_tests_sharing(test.names, min_share=0.5))

    @cached_property
    def _revised_tests(self) -> set[TestCase]:
        return {pair.old_test for pair in self.diff.pairs if not pair.is_same_case}

    @cached_property
    def _respecified_tests(self) -> set[TestCase]:
        tests = {pair.old_test for pair in self.diff.pairs if pair.comparison == Comparison.CHANGED}
        return set(filter(self.production.affects, tests))

    @cached_property
    def _added_assertions(self) -> list[Assertion]:
        return self.matcher.list_added_assertions(self.matcher.new_tests)

    @cached_property
    def _added_counts(self) -> Counter[str]:
        return Counter(self.matcher.owners[new].path for new in self._added_assertions if new.strength > Strength.WEAK)

    @cached_property
    def _lost_counts(self) -> Counter[str]:
        return Counter(self.matcher.owners[old].path for old in self.matcher.list_unmatched_old(self.matcher.old_tests))

    @cached_property
    def _statement_counts(self) -> tuple[int, int]:
        lost = {old.spans[-1:] for old in self.matcher.list_unmatched_old(self.matcher.old_tests)}
        added = {new.spans[-1:] for new in self._added_assertions if new.strength > Strength.PARTIAL}
        return len(lost), len(added)


def _returns_errors(path: str) -> bool:
    language = languages.get_language(path)
    return language is not None and language.NODE_TYPES.returns_errors
