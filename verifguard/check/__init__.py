"""The `check` layer: rules that read a change and run nothing."""

from verifguard.change import Change
from verifguard.check import rules
from verifguard.check.test_diff import unparsed_tests
from verifguard.finding import Finding


def run_rules(change: Change, rule_ids: tuple[str, ...] = ()) -> list[Finding]:
    """Return the findings of `rule_ids`, or of every rule if it is empty, sorted by path and line."""
    if not change.files:
        return []
    findings: list[Finding] = []
    for rule_id in rule_ids or rules.list_rule_ids():
        if change.manifest.rules.get(rule_id) == "off":
            continue
        rule = rules.load_rule(rule_id)
        if rule.may_apply(change):
            findings += rule.find_violations(change)
    return sorted(dict.fromkeys(findings), key=lambda finding: (finding.path, finding.line))


def describe_unparsed_tests(change: Change) -> list[str]:
    """Return a note for each language in which `change` touches tests that no rule can read."""
    return unparsed_tests.list_notes(change.files, change.manifest.tests.paths)
