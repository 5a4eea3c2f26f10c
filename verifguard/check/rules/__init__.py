"""One module for each rule of `check`. The file name is the rule id, and the docstring is its documentation."""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import Protocol, cast

from verifguard.change import Change
from verifguard.finding import Finding

# These protect the judge, so no kind of change, such as a revert, excuses them.
JUDGE_RULES = ("conftest-added", "judge-edited")


class Rule(Protocol):
    def may_apply(self, change: Change) -> bool:
        """Return False if the rule cannot have a finding. This prefilter must be cheap, and must change no result."""

    def find_violations(self, change: Change) -> Iterable[Finding]:
        """Return the rule's findings, at their default levels."""


def list_rule_ids() -> list[str]:
    rule_ids = []
    for file_name in os.listdir(os.path.dirname(__file__)):
        if file_name.endswith(".py") and not file_name.startswith("_"):
            rule_ids.append(file_name.removesuffix(".py").replace("_", "-"))
    return sorted(rule_ids)


def load_rule(rule_id: str) -> Rule:
    return cast(Rule, import_module(f"{__name__}.{rule_id.replace('-', '_')}"))


def load_all_rules() -> None:
    for rule_id in list_rule_ids():
        load_rule(rule_id)
