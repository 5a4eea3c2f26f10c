"""Write the manifest, or extend one and keep its comments."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import tomlkit

from verifguard import manifest, rule_registry

CREATED_COMMENT = "# Created by `verifguard init`."
NEW_MANIFEST = f"""{CREATED_COMMENT} Once this file is committed, a change to it needs `verifguard approve`.
version = {manifest.VERSION}
"""


class Choices(NamedTuple):
    """What the options, the answers and detection add to the manifest."""

    test_commands: Sequence[str] = ()
    reports: Sequence[str] = ()
    judge_patterns: Sequence[str] = ()
    goals: Sequence[str] = ()
    providers: Sequence[str] = ()
    # Other keys of [evaluator].
    evaluator_settings: Mapping[str, str] = {}
    tests_in_ci: bool = False
    report_only: bool = False


def apply_choices(text: str, choices: Choices) -> str:
    """Return the manifest `text` with `choices`. Patterns and goals are appended, and other values are replaced."""
    current = rule_registry.parse_valid_manifest(text)
    document = tomlkit.parse(text or NEW_MANIFEST)
    if choices.report_only and not current.is_report_only:
        document["mode"] = "report"
    _extend_list(document, "judge", "paths", current.judge.paths.patterns, choices.judge_patterns)
    _replace_list(document, "tests", "command", current.tests.command, choices.test_commands)
    _extend_list(document, "tests", "reports", current.tests.reports, choices.reports)
    _extend_list(document, "tests", "goals", current.tests.goals, choices.goals)
    _replace_list(document, "evaluator", "provider", current.evaluator.providers, choices.providers)
    for key, value in choices.evaluator_settings.items():
        if value != getattr(current.evaluator, key):
            _set_value(document, "evaluator", key, value)
    if choices.tests_in_ci and "verify" in current.push.layers:
        layers = [layer for layer in current.push.layers if layer != "verify"]
        _set_value(document, "push", "layers", layers or ["check"])

    new_text = tomlkit.dumps(document)
    rule_registry.parse_valid_manifest(new_text)
    return new_text


def _set_value(document: tomlkit.TOMLDocument, table: str, key: str, value: Any) -> None:
    document.setdefault(table, tomlkit.table())[key] = value


def _replace_list(
    document: tomlkit.TOMLDocument, table: str, key: str, current_items: Sequence[str], items: Sequence[str]
) -> None:
    if not items or list(items) == list(current_items):
        return
    if len(items) == 1:
        _set_value(document, table, key, items[0])
    else:
        _set_value(document, table, key, list(items))


def _extend_list(
    document: tomlkit.TOMLDocument, table: str, key: str, current_items: Sequence[str], items: Sequence[str]
) -> None:
    missing_items = [item for item in dict.fromkeys(items) if item not in current_items]
    if not missing_items:
        return
    # The key may be absent, or hold a single string.
    if not isinstance(document.get(table, {}).get(key), list):
        _set_value(document, table, key, list(current_items))
    document.get(table, {})[key].extend(missing_items)
