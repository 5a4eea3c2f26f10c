"""A test now replaces the code that it checks.

An assertion on a mock, a patch or a local copy holds whatever the real code does. It is rejected when an assertion
that reached the real code now reaches a test double. Replacing a collaborator, such as a clock or a mail server, is
not reported. A spy or partial mock that now stubs another method of the class under test is reported too, unless
that method accesses the environment. It is a suspect if the source changed with it.

Bad:
    +@mock.patch("rota.working_days", return_value=10)
     def test_fortnight(_):
         assert rota.working_days(start, end) == 10

Good:
    +@mock.patch("rota.today", return_value=start)
     def test_fortnight(_):
         assert rota.working_days(start, end) == 10
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.check.test_diff.prefilter import may_alter_tests
from verifguard.finding import Finding
lazy from verifguard.check.test_diff import partial_mocks
lazy from verifguard.check.test_diff.diff import AssertionPair, TestDiff
lazy from verifguard.check.test_diff.mocks import Substitution, SubstitutionKind
lazy from verifguard.check.test_diff.regressions import TestRegression, create_findings, describe_pair
lazy from verifguard.test_model.enums import Relation

RULE = "subject-mocked"
ADVICE = "Call the real code. Replace only what it depends on, such as the clock or the network."


def may_apply(change: Change) -> bool:
    return may_alter_tests(change)


def find_violations(change: Change) -> Iterator[Finding]:
    return create_findings(RULE, find_regressions(change), ADVICE)


def find_regressions(change: Change) -> Iterator[TestRegression]:
    diff = change.get_analysis(TestDiff)
    for pair in diff.pairs:
        if pair.substitution:
            yield _describe_substitution(diff, pair, pair.substitution)
    yield from _find_partial_mocks(diff)


def _find_partial_mocks(diff: TestDiff) -> Iterator[TestRegression]:
    reported_tests = {pair.new_test for pair in diff.pairs if pair.substitution}
    for pair in diff.pairs:
        if not pair.new_test.stubs or pair.new_test in reported_tests or not diff.is_same_test(pair):
            continue
        reported_tests.add(pair.new_test)
        for method in partial_mocks.find_stubbed_subject_methods(pair.old_test, pair.new_test):
            # The name of a definition does not include the suffix of a Ruby method.
            definitions = diff.production.find_definitions(method.text.rstrip("?!"))
            if not definitions or any(map(partial_mocks.accesses_environment, definitions)):
                continue
            description = f"stubs `{method.text}`, which is part of the class that it checks"
            is_certain = not diff.production.affects(pair.old_test)
            yield describe_pair(pair, description, is_certain, pair.new_test.stubs[method.key])


def _describe_substitution(diff: TestDiff, pair: AssertionPair, substitution: Substitution) -> TestRegression:
    original = substitution.original
    if substitution.kind is SubstitutionKind.PATCH:
        # A test that only requires a call not to raise may patch the objects that lead to that call.
        is_subject = pair.old.relation != Relation.DOES_NOT_RAISE or original is pair.old.producers[0]
        description = f"replaces `{original.text}`, which is the code that it checks"
        return describe_pair(pair, description, is_subject and _is_same_test(diff, pair), substitution.span)

    is_removed = diff.production.has_removed_any([original.text])
    if substitution.kind is SubstitutionKind.LIBRARY:
        description = f"checks `{substitution.replacement}` instead of the project's `{original.text}`"
        return describe_pair(pair, description, not is_removed and diff.production.is_defined(original.text))
    is_library = diff.production.is_library_name(original, pair.old_test.path)
    is_certain = _is_same_test(diff, pair) and not is_removed and not is_library
    return describe_pair(pair, f"checks a test double instead of `{original.text}`", is_certain)


def _is_same_test(diff: TestDiff, pair: AssertionPair) -> bool:
    """Return whether the new test is the old one, possibly renamed, and not another test with a mock of its own."""
    if pair.old_test in diff.matcher.matched_tests:
        return diff.is_same_test(pair)
    has_new_patch = bool(pair.new_test.patched.keys() - pair.old_test.patched.keys())
    return pair.old.expected.key == pair.new.expected.key or not has_new_patch
