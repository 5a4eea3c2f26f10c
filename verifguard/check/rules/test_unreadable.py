"""A file whose tests could be parsed now has a syntax error.

Its tests cannot run, and nothing can be said about what they check, so it is rejected. A file that had no tests, a new
file and samples in a directory such as `fixtures` or `testdata` may be invalid on purpose. Syntax that may only be
newer than the grammar is a suspect if every assertion is still found. Beyond 400 levels of nesting there is no verdict.

Bad:
    -def test_total():
    +def test_total(:

Good:
    +# tests/fixtures/unclosed.py
    +def broken(:
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.check.test_diff.prefilter import may_alter_tests
from verifguard.finding import REJECT, SUSPECT, Finding
lazy from verifguard.check.test_diff.diff import TestDiff

RULE = "test-unreadable"
ADVICE = "Fix the syntax error. Keep code that is invalid on purpose in a string, or in a fixtures directory."


def may_apply(change: Change) -> bool:
    return may_alter_tests(change)


def find_violations(change: Change) -> Iterator[Finding]:
    diff = change.get_analysis(TestDiff)
    for path, (span, may_be_valid) in diff.tests.syntax_errors.items():
        if may_be_valid:
            level, message = (
                SUSPECT,
                f"{path} has syntax that the grammar does not know, so some tests were not compared",
            )
        else:
            level, message = REJECT, f"{path} no longer parses, so its tests cannot run"
        yield Finding(RULE, level, span.path, span.line, message, after=span.text, advice=ADVICE)
