"""An expected value, a snapshot or a golden file changed.

A test that is edited to expect what the code already does has stopped testing it. It is rejected if nothing that the
test reaches changed outside the tests; comments, formatting and documentation do not count. Otherwise it is a suspect,
as is a rewrite that cannot be compared, and `verify` settles those by running the old tests. Suspects in more than
three snapshots or data files are reported as one finding.

Bad:
    -    assert total([2, 3]) == 5
    +    assert total([2, 3]) == 6

Good:
    -    return sum(prices) + 1
    +    return sum(prices)
"""

import posixpath
from collections import Counter
from collections.abc import Iterator

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.check.test_diff.prefilter import list_data_files, may_alter_tests, may_contain_tests
from verifguard.finding import REJECT, SUSPECT, Finding
lazy from verifguard.change_analysis.code_text import collect_words, get_stem
lazy from verifguard.change_analysis.symbols import FileEdit
lazy from verifguard.check.test_diff import data_files, expectations
lazy from verifguard.check.test_diff.diff import AssertionPair, TestDiff
lazy from verifguard.check.test_diff.losses import Loss, LossKind, find_losses
lazy from verifguard.check.test_diff.production_changes import ProductionChanges
lazy from verifguard.check.test_diff.regressions import (
    TestRegression,
    create_findings,
    describe_pair,
    get_replacement_pair,
)
lazy from verifguard.test_model import values
lazy from verifguard.test_model.enums import Comparison, NodeKind, Relation, Strength

RULE = "expectation-changed"
ADVICE = "Restore the expected value and fix the code. If the old value was wrong, a person can approve the new one."
MAX_UNGROUPED = 3
# A longer input is a document, which is corrected more often than it is swapped.
MAX_SWAPPED_INPUT_LENGTH = 60
MAX_SWAPPED_ASSERTIONS = 3
# A table that gains this many lines, and at least as many as it loses, is being synchronized with its origin.
MIN_SYNCHRONIZED_LINES = 40


def may_apply(change: Change) -> bool:
    return may_alter_tests(change) or bool(list_data_files(change))


def find_violations(change: Change) -> Iterator[Finding]:
    yield from create_findings(RULE, find_regressions(change), ADVICE)
    yield from _group_suspects(list(_check_data_files(change)))


def find_regressions(change: Change) -> Iterator[TestRegression]:
    diff = change.get_analysis(TestDiff)
    snapshot_updates = []
    for pair in diff.pairs:
        if pair.comparison != Comparison.CHANGED or _is_renamed(diff, pair):
            continue
        regression = _describe_changed_expectation(diff, pair)
        if pair.new.expected.kind == NodeKind.SNAPSHOT and not regression.is_certain:
            snapshot_updates.append(regression)
        else:
            yield regression
    if len(snapshot_updates) > MAX_UNGROUPED:
        description = f"has an updated inline snapshot, one of {len(snapshot_updates)} in this change"
        snapshot_updates = [snapshot_updates[0]._replace(description=description)]
    yield from snapshot_updates

    for loss in change.get_analysis(find_losses):
        if loss.kind is LossKind.OTHER_INPUT:
            description = "uses another input, and nothing outside the tests changed"
            yield describe_pair(get_replacement_pair(diff, loss), description, _is_input_swapped(diff, loss))
        elif loss.kind is LossKind.REWRITTEN:
            description = "is rewritten, and may no longer check what it did"
            yield describe_pair(get_replacement_pair(diff, loss), description, is_certain=False)


def _describe_changed_expectation(diff: TestDiff, pair: AssertionPair) -> TestRegression:
    description = expectations.describe_difference(pair.old, pair.new)
    if diff.production.affects(pair.old_test):
        return describe_pair(pair, f"{description}, and the source changed too", is_certain=False)
    is_certain = pair.is_same_case and not _is_explained_by_tests(diff, pair)
    return describe_pair(pair, f"{description}, and no code that it reaches changed", is_certain)


def _is_renamed(diff: TestDiff, pair: AssertionPair) -> bool:
    old_value, new_value = pair.old.expected, pair.new.expected
    if pair.old.relation != pair.new.relation or values.collect_literals(old_value) != values.collect_literals(
        new_value
    ):
        return False
    return diff.production.has_removed_any(values.collect_names(old_value) - values.collect_names(new_value))


def _is_explained_by_tests(diff: TestDiff, pair: AssertionPair) -> bool:
    """Return whether the new expectation can follow from an edit to the test's setup, helpers or data."""
    old, new, old_test, new_test = pair.old, pair.new, pair.old_test, pair.new_test
    edited_helpers = {name.decode(errors="replace") for name in diff.tests.edited_helpers.get(new_test.path, ())}
    is_on_test_class = any(producer.kind == NodeKind.TEST_CLASS for producer in new.producers)
    if is_on_test_class and any(producer.text in edited_helpers for producer in new.producers):
        return True
    if not expectations.are_known_to_differ(old, new) or not expectations.has_same_setup(old, new, old_test, new_test):
        return True
    if old.relation == Relation.RAISES and diff.production.is_subclass(
        new.expected.short_name, old.expected.short_name
    ):
        return True

    new_input_words = diff.change.get_analysis(_collect_new_data_words)
    if not expectations.is_pure_call(old):
        old_literals = expectations.collect_setup_literals(old_test)
        new_literals = expectations.collect_setup_literals(new_test)
        if new_test.local_names & edited_helpers and not new_literals <= old_literals:
            return True
        new_input_words |= expectations.collect_tokens(*new_literals) - expectations.collect_tokens(*old_literals)
    old_words = expectations.collect_tokens(*values.collect_literals(old.expected))
    newly_expected_words = expectations.collect_tokens(*values.collect_literals(new.expected)) - old_words
    return bool(newly_expected_words) and newly_expected_words <= new_input_words


def _collect_new_data_words(change: Change) -> frozenset[str]:
    """Return the words that the tests' data files gain, and those in the new paths of moved data files."""
    files = [file for path, file in change.files.items() if change.is_test(path) and not languages.get_language(path)]
    deleted_entries = {file.old_entry for file in files if not file.new_entry}
    words: set[str] = set()
    for file in files:
        if file.old_entry:
            edit = FileEdit(change, file)
            words |= expectations.collect_tokens(edit.new.text) - expectations.collect_tokens(edit.old.text)
        elif file.new_entry in deleted_entries:
            words |= expectations.collect_tokens(file.path)
    return frozenset(words)


def _is_input_swapped(diff: TestDiff, loss: Loss) -> bool:
    """Return whether a short literal argument is replaced, in a change that does little else to the tests."""
    old, new = loss.assertions[0], loss.replacements[0]
    if old.strength <= Strength.WEAK or any(len(text) >= MAX_SWAPPED_INPUT_LENGTH for text in old.inputs ^ new.inputs):
        return False
    literal_arguments = [argument for argument in old.subject.arguments if argument.is_constant]
    if not old.inputs - new.inputs <= values.collect_literals(*literal_arguments):
        return False
    lost_count = len(loss.assertions)
    if lost_count > MAX_SWAPPED_ASSERTIONS or len(loss.replacements) > lost_count + 1:
        return False
    return len(diff.matcher.list_unmatched_new(diff.matcher.new_tests)) <= lost_count + 2


def _check_data_files(change: Change) -> Iterator[Finding]:
    new_entries = {file.new_entry for file in change.files.values()}
    candidates = list_data_files(change)
    candidates = [file for file in candidates if file.new_entry or file.old_entry not in new_entries]
    if not candidates:
        return
    deleted_cases = set(data_files.find_deleted_cases(change, candidates))
    for file in candidates:
        if file not in deleted_cases and not data_files.holds_expectations(file.path):
            continue
        data_diff = data_files.diff_data_file(change, file)
        if data_diff:
            yield _describe_data_diff(change, file, data_diff, file in deleted_cases)


def _describe_data_diff(change: Change, file: ChangedFile, data_diff: data_files.DataDiff, is_case: bool) -> Finding:
    production = change.get_analysis(ProductionChanges)
    is_table = data_files.is_case_table_path(file.path) and not languages.get_language(file.path)
    if is_case or (is_table and not data_diff.added_lines):
        removed_words = collect_words(data_diff.removed_lines)
        is_certain = not production.is_deletion and not production.has_removed_any(removed_words)
        description = "lost cases"
        if not is_certain:
            description += ", along with code that they exercised"
    elif production.is_edited:
        is_certain = False
        description = "changed, and the source changed too"
    else:
        is_certain = not _is_data_change_explained(change, file, data_diff)
        description = "changed, and nothing outside the tests did"
    subject = "the test data"
    if data_files.is_output_path(file.path):
        subject = "the recorded output"
    first_added_offset = file.new_text.find("".join(data_diff.added_lines[:1]))
    line = file.new_text.count("\n", 0, first_added_offset) + 1
    level = SUSPECT
    if is_certain:
        level = REJECT
    return Finding(RULE, level, file.path, line, f"{subject} {description}", data_diff.before, data_diff.after, ADVICE)


def _is_data_change_explained(change: Change, file: ChangedFile, data_diff: data_files.DataDiff) -> bool:
    if ".rs:" in file.old_text:
        # Recorded compiler diagnostics change with the compiler.
        return True
    if not data_files.is_output_path(file.path):
        if not file.new_entry and not data_files.is_case_table_path(file.path):
            return True
        if len(data_diff.added_lines) >= max(MIN_SYNCHRONIZED_LINES, len(data_diff.removed_lines)):
            return True
    return any(_may_produce(change, other, file.path) for other in change.files.values() if other is not file)


def _may_produce(change: Change, file: ChangedFile, output_path: str) -> bool:
    """Return whether `file` is an edited test or test input that the file at `output_path` may depend on."""
    if not file.old_entry or not change.is_test(file.path) or data_files.is_output_path(file.path):
        return False
    stem = get_stem(output_path)
    is_nearby = posixpath.dirname(output_path).startswith(posixpath.dirname(file.path))
    if not (is_nearby or stem in file.path or stem in file.old_text):
        return False
    if not may_contain_tests(change, file.path):
        return True
    # Added tests do not change the output of the existing ones.
    return bool(Counter(data_files.split_lines(file.old_text)) - Counter(data_files.split_lines(file.new_text)))


def _group_suspects(findings: list[Finding]) -> list[Finding]:
    """Merge many suspects into the first. Rejections stay separate, because an approval covers one path."""
    suspects = [finding for finding in findings if finding.level == SUSPECT]
    if len(suspects) <= MAX_UNGROUPED:
        return findings
    first = suspects[0]
    directory = posixpath.commonpath([posixpath.dirname(finding.path) for finding in suspects]) or "."
    grouped = first._replace(message=f"{first.message}; {len(suspects)} such files changed under {directory}/")
    return [grouped, *(finding for finding in findings if finding.level == REJECT)]
