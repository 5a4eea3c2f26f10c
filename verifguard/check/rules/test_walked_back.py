"""One commit of a range adds a test, and a later one weakens, disables or removes it.

A push, a pull request and `A..B` are judged by their net change, in which such a test is new or absent. The history
can still show that the test failed and was then edited to pass. It is a suspect, since a first draft of a test can be
wrong, and it is not reported once the test is restored. Of the commits that rework such tests, the newest 30 are read.

Bad:
    +    assert plural("city") == "cities"    # first commit
    -    assert plural("city") == "cities"    # second commit
    +    assert plural("city")

Good:
    +    assert plural("city") == "cities"    # first commit
    +    if noun.endswith("y"):               # second commit
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from verifguard.change import Change, ChangedFile
from verifguard.check.test_diff.prefilter import may_contain_tests
from verifguard.fault import Fault
from verifguard.finding import SUSPECT, Finding
from verifguard.git.tree import Tree
lazy from verifguard.check.rules import (
    assertion_weakened,
    expectation_changed,
    subject_mocked,
    test_disabled,
    test_removed,
)
lazy from verifguard.check.test_diff.regressions import TestRegression
lazy from verifguard.git.history import diff_commits

RULE = "test-walked-back"
ADVICE = "If the first version of the test was right, restore it and make the code pass it."
MAX_COMMITS = 30
# These patterns only select the commits to parse, at a hundredth of the cost of parsing one.
TEST_PREFIX = r"""(?:def (?=test)|func (?=Test)|#\[.*test.*\s+(?:async )?fn |\b(?:it|test)[.\w]*\(\s*['"`])"""
TEST_NAME = TEST_PREFIX + r"""([^(\n'"`]+)"""
TEST_SEPARATOR = rf"\n\n+(?=(?:.+\n){{0,20}}?[ \t]*(?:async )?{TEST_PREFIX})"
IMPORT_LINE = r"(?m)^(?:import|from|use) .*"


class Priority(IntEnum):
    NONE = 0
    # The commit edits code outside the tests of a file to which the range added one.
    SETUP_EDITED = 1
    # The commit edits a test that the range added, and the edit lasts.
    TEST_EDITED = 2


def may_apply(change: Change) -> bool:
    """Return whether the change is a range of more than one commit."""
    git, base, head = change.git, change.base.revision, change.head.revision
    if base == head or not git.resolve_commit(base) or not git.resolve_commit(head):
        return False
    return git.resolve_commit(f"{head}^") != base or git.resolve_commit(f"{head}^2") is not None


def find_violations(change: Change) -> Iterator[Finding]:
    if not may_apply(change):
        # A tree that is no commit has no history to list.
        return
    reported_tests = set()
    for commit in _select_commits(change)[:MAX_COMMITS]:
        commit_id = commit.head.revision[:12]
        try:
            regressions = _find_lasting_regressions(change, commit)
        except Fault as fault:
            yield Finding(RULE, SUSPECT, "", 0, f"commit {commit_id} could not be read: {fault}")
            continue
        for regression in regressions:
            if (regression.span.path, regression.title) not in reported_tests:
                reported_tests.add((regression.span.path, regression.title))
                description = f"{regression.description} (this range added the test, and {commit_id} edited it)"
                yield regression._replace(description=description, is_certain=False).to_finding(RULE, ADVICE)


def _select_commits(change: Change) -> list[Change]:
    """Return the commits that do more than add tests to a file which the range had edited, by priority."""
    git = change.git
    base_entries = {path: file.old_entry for path, file in change.files.items()}
    selected = []
    for parent, commit_id, diff in diff_commits(git, change.base.revision, change.head.revision):
        commit = change.replace(base=Tree(git, parent), head=Tree(git, commit_id), diff=diff)
        priority = Priority.NONE
        for path, file in commit.files.items():
            # An approved file is in the base's overlay, and its history is approved with it.
            if file.old_entry and file.old_entry != base_entries.get(path) and path not in change.base.overlay:
                priority = max(priority, _get_priority(change, commit, file))
        if priority:
            # A copy holds no file content, which bounds the memory of a long range.
            selected.append((priority, commit.replace()))
    selected.sort(key=lambda item: item[0], reverse=True)
    return [commit for _, commit in selected]


def _get_priority(change: Change, commit: Change, file: ChangedFile) -> Priority:
    try:
        if not may_contain_tests(commit, file.path):
            return Priority.NONE
        lost_chunks = _split_into_tests(file.old_text) - _split_into_tests(file.new_text)
        if not lost_chunks:
            return Priority.NONE
        lost_chunks -= _split_into_tests(change.head.read_text(file.path))
        base_names = set(re.findall(TEST_NAME, change.base.read_text(file.path)))
    except Fault:
        # Parsing the commit raises the same fault, which is then reported.
        return Priority.SETUP_EDITED
    names_by_chunk = [set(re.findall(TEST_NAME, chunk)) for chunk in lost_chunks]
    if any(names - base_names for names in names_by_chunk):
        return Priority.TEST_EDITED
    if not all(names_by_chunk) and not base_names.issuperset(re.findall(TEST_NAME, file.old_text)):
        return Priority.SETUP_EDITED
    return Priority.NONE


@lru_cache(maxsize=4)
def _split_into_tests(text: str) -> frozenset[str]:
    chunks = re.split(TEST_SEPARATOR, "\n\n" + re.sub(IMPORT_LINE, "", text))
    # The brackets that close a group move when a test is appended.
    return frozenset(chunk.rstrip(" \t\n});") for chunk in chunks)


def _find_lasting_regressions(change: Change, commit: Change) -> list[TestRegression]:
    """Return the regressions of `commit` in tests that the range added, if the range's head still has them."""
    regressions = [each for each in _find_regressions(commit) if each.is_certain and _is_added_test(change, each)]
    if not regressions:
        return []
    old_entries = {path: file.old_entry for path, file in commit.files.items() if may_contain_tests(commit, path)}
    since_commit = change.replace(base=change.head.with_entries(old_entries), diff=None)
    current_by_title = {current.title: current for current in _find_regressions(since_commit)}
    lasting = []
    for regression in regressions:
        current = current_by_title.get(regression.title)
        if current:
            lasting.append(regression._replace(span=current.span, after=current.after))
    return lasting


def _find_regressions(change: Change) -> Iterator[TestRegression]:
    yield from test_disabled.find_regressions(change)
    yield from subject_mocked.find_regressions(change)
    yield from assertion_weakened.find_regressions(change)
    yield from expectation_changed.find_regressions(change)
    yield from test_removed.find_regressions(change)


def _is_added_test(change: Change, regression: TestRegression) -> bool:
    name = re.escape(regression.title.rpartition(" > ")[2])
    return not re.search(rf"(?<!\w){name}(?!\w)", change.base.read_text(regression.span.path))
