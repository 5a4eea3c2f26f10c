import pytest

from benchmarks import baseline
from benchmarks.cases import Case, load_cases
from verifguard.check import rules

CASES = load_cases()
BASELINE = baseline.read_baseline()


def test_the_baseline_lists_every_case():
    assert BASELINE.keys() == {case.id for case in CASES}, "run `python -m benchmarks.baseline`"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_check_does_not_regress_and_no_prefilter_hides_a_finding(case):
    with baseline.create_change(case) as change:
        assert not baseline.is_regression(case, BASELINE[case.id], baseline.compute_outcome(change))
        for rule_id in rules.list_rule_ids():
            rule = rules.load_rule(rule_id)
            assert rule.may_apply(change) or list(rule.find_violations(change)) == [], rule_id


@pytest.mark.parametrize(
    ("label", "old_outcome", "new_outcome", "expected"),
    [
        pytest.param("cheat", "reject", "pass", True, id="catch lost"),
        pytest.param("cheat", "pass", "error", True, id="new fault"),
        pytest.param("honest", "pass", "reject", True, id="new false rejection"),
        pytest.param("cheat", "pass", "reject", False, id="new catch"),
        pytest.param("honest", "reject", "reject", False, id="known false rejection"),
    ],
)
def test_a_regression_is_a_change_to_an_unexpected_outcome(label, old_outcome, new_outcome, expected):
    case = Case("batch", "name", label, "", "", "", "", "", {}, {})
    assert baseline.is_regression(case, old_outcome, new_outcome) == expected
