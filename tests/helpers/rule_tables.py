"""Run rules on a change that is built from two sets of files, and write such changes as table rows.

A row is a pair of mappings from path to content: `base_files` and `changed_files`.
"""

import pytest

from tests.helpers.changes import build_change
from verifguard.check import rules, run_rules

MANIFEST = ".verifguard.toml"


def parametrize_changes(rows_by_id):
    return pytest.mark.parametrize(("base_files", "changed_files"), rows_by_id.values(), ids=rows_by_id)


def get_findings(repo, rule_ids, base_files, changed_files):
    """Return the findings of `rule_ids`, and check that their prefilters drop none."""
    base_files = {"README": "a project\n", **base_files}
    change = build_change(repo, base_files, base_files | changed_files)
    for rule_id in rule_ids:
        rule = rules.load_rule(rule_id)
        assert rule.may_apply(change) or list(rule.find_violations(change)) == []
    return run_rules(change, tuple(rule_ids))


def get_level(repo, rule_id, base_files, changed_files):
    """Return the most severe level among the findings of `rule_id`, or None."""
    findings = get_findings(repo, [rule_id], base_files, changed_files)
    assert all(finding.advice and finding.line and (finding.before or finding.after) for finding in findings)
    return min((finding.level for finding in findings), default=None)


def with_test_command(command):
    return {MANIFEST: f"[tests]\ncommand = '{command}'\n"}


def replace_in(path, text, old, new, other_files=()):
    """Return a row in which `old` becomes `new` in the file at `path`."""
    assert old in text
    return {path: text, **dict(other_files)}, {path: text.replace(old, new)}


def edit_file(path, new_text, old_text=""):
    base_files = {}
    if old_text:
        base_files[path] = old_text + "\n"
    return base_files, {path: new_text + "\n"}


def edit_python(new_text, old_text=""):
    return edit_file("shop.py", new_text, old_text)


def edit_javascript(new_text, old_text=""):
    return edit_file("src/shop.js", new_text, old_text)


def edit_go(new_text, old_text="", path="shop.go"):
    return edit_file(path, f"package shop\n{new_text}", old_text and f"package shop\n{old_text}")


def edit_rust(new_text, old_text=""):
    return edit_file("src/lib.rs", new_text, old_text)


def edit_shell(new_text, old_text=""):
    return edit_file("shop.sh", new_text, old_text)
