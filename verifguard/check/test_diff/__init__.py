"""Compare the tests of the base and head trees, assertion by assertion.

`changed_tests` selects and interprets the tests that a change can affect. `assertion_matcher` matches old assertions
to new ones. `diff.TestDiff` holds the result: pairs of matched assertions, and losses. The rules in `check.rules`
decide which of those are findings.
"""
