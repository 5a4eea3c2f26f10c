"""Run every `check` rule on edits to a small project, for the tables of one language."""

from textwrap import dedent

import pytest

from tests.helpers.changes import build_change
from tests.helpers.sample_project import apply_edits
from verifguard.check import run_rules


def dedent_files(files):
    return {path: dedent(text).lstrip("\n") for path, text in files.items()}


def parametrize_rejected(rows_by_rule):
    """Parametrize `rule` and `edits` from a mapping of each rule to its rows, which are keyed by id."""
    rows = [pytest.param(rule, edits, id=name) for rule, rows in rows_by_rule.items() for name, edits in rows.items()]
    return pytest.mark.parametrize(("rule", "edits"), rows)


def parametrize_accepted(rows):
    return pytest.mark.parametrize("edits", rows.values(), ids=rows)


def get_rejecting_rules(repo, files, edits):
    """`edits` is one (path, old, new) edit or a list of them."""
    edit_list = edits if isinstance(edits, list) else [edits]
    findings = run_rules(build_change(repo, files, apply_edits(edit_list, files)), ())
    return {finding.rule for finding in findings if finding.level == "reject"}
