"""Decide in which direction each setting of a linter or type checker is looser."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change_analysis.suppressions import STYLE_RULE_CODES

# The values of each setting, by its dotted name in lower case with `-` for `_`. A scalar has one value.
type Settings = dict[str, tuple[str, ...]]

# Each of these matches the last part of a setting's name.
LOWER_LIMITS = (
    r"fail-?under\S*|min(?:imum)?-?(?:cov\w*|score|pass\w*|accuracy)|at-?least|"
    r"(?:cov\w*|pass\w*|score|accuracy)-?(?:threshold|min\w*|floor|mark|rate)"
)
UPPER_LIMITS = (
    r"max-?(?:warnings|complexity|args|branches|statements|returns|locals|errors|failures)|"
    r"\S*(?:complexity|lines|arguments)-threshold|min-complexity"
)
STRICT_FLAGS = (
    r"strict\S*|disallow-\S+|warn-(?:return-any|unreachable|no-return)|check-untyped-defs|enable-all|recommended|"
    r"no(?:implicit|unused|unchecked|fallthrough|emitonerror)\w*|checkjs|alwaysstrict|exactoptional\w+"
)
# The strict flags that are on by default, or that `strict` turns on.
IMPLIED_FLAGS = r"strict\S+|noimplicit(?:any|this)|disallow-\S+|check-untyped-defs|warn-return-any|warn-no-return"
LENIENT_FLAGS = (
    r"ignore-errors|allow-untyped-\S+|nocheck|suppress\w+errors|exit-zero|disable-all|ignore-missing-imports"
)
EXCLUSION_LISTS = (
    r"ignores?|exclude|ignore-?(?:patterns|paths)|disable(?:-error-code)?|skips|(?:skip|exclude)-(?:dirs|files)"
)
SELECTION_LISTS = r"(?:extend-)?select|enable(?:-error-code|-extensions)?|files|include|packages"
# This matches the end of the whole name.
RULE_LEVEL = r"(?:^|\.)(?:rules\.(?:\w+\.)?[^.]+(?:\.level)?|lints\.\w+\.[^.]+(?:\.level)?|report\w+|typecheckingmode)$"

OFF, WARNING, BASIC, STANDARD, ERROR = range(5)
SEVERITIES = {
    **dict.fromkeys(("allow", "off", "none", "0", "false", "ignore"), OFF),
    **dict.fromkeys(("warn", "warning", "1"), WARNING),
    "basic": BASIC,
    "standard": STANDARD,
    **dict.fromkeys(("forbid", "deny", "error", "2", "strict"), ERROR),
}
# Build output, generated files, documentation and rules about layout, which any project may exclude.
HARMLESS_EXCLUSIONS = (
    r"(?i)(?:^|/)\.?(?:build|dist|out|target|node_modules|venv|tox|git|docs?|examples?|vendor\w*|third.party|"
    r"coverage|fixtures|migrations|__\w+__)\b|generated|_pb2|\.min\.|\.d\.ts|\*\.(?:test|spec)\.|\.(?:md|json|ipynb)$|"
    rf"^(?:{STYLE_RULE_CODES})$"
)


class Relaxation(NamedTuple):
    """A setting that became looser."""

    name: str
    old_values: tuple[str, ...]
    # For a list of exclusions, only the added items.
    new_values: tuple[str, ...]
    description: str
    # No upgrade explains a looser number.
    is_numeric: bool = False

    @property
    def is_single_rule(self) -> bool:
        """Whether one named lint rule is disabled, and not a whole mode or some files."""
        is_one_code = len(self.new_values) == 1 and re.fullmatch(r"[A-Z]+\d{3,}", self.new_values[0])
        return bool(is_one_code or re.search(r"(?:^|\.)(?:rules|lints)\.", self.name))


def is_numeric_limit(key: str) -> bool:
    return re.fullmatch(f"{LOWER_LIMITS}|{UPPER_LIMITS}", key) is not None


def get_key(name: str) -> str:
    """Return the last part of a setting's name. `extend-ignore` has the same key as `ignore`."""
    return name.rpartition(".")[2].removeprefix("extend-")


def find_relaxations(old: Settings, new: Settings) -> Iterator[Relaxation]:
    for name in old | new:
        if old.get(name) != new.get(name):
            relaxation = _compare_setting(name, old.get(name, ()), new.get(name, ()))
            if relaxation is not None:
                yield relaxation


def is_tightened(old: Settings, new: Settings) -> bool:
    """Return whether `new` enables a check that `old` did not have."""
    enabling_setting = rf"(?:^|\.)(?:{STRICT_FLAGS}|{SELECTION_LISTS})$|{RULE_LEVEL}"
    return any(re.search(enabling_setting, relaxation.name) for relaxation in find_relaxations(new, old))


def _compare_setting(name: str, old: tuple[str, ...], new: tuple[str, ...]) -> Relaxation | None:
    key = get_key(name)
    if is_numeric_limit(key):
        return _compare_limit(name, old, new)
    if re.search(RULE_LEVEL, name):
        is_looser = _is_rule_relaxed(key, old, new)
    elif re.fullmatch(STRICT_FLAGS, key):
        disables_implied_flag = not old and _get_scalar(new) == "false" and re.fullmatch(IMPLIED_FLAGS, key)
        is_looser = bool(disables_implied_flag) or _is_switched_on(new, old)
    elif re.fullmatch(LENIENT_FLAGS, key):
        # Many libraries ship no types, so an override for one of them is routine.
        is_for_one_library = key == "ignore-missing-imports" and ("<" in name or "mypy-" in name)
        is_looser = _is_switched_on(old, new) and not is_for_one_library
    elif re.fullmatch(EXCLUSION_LISTS, key) or _is_per_file_ignore_of_source(name):
        return _compare_exclusions(name, old, new)
    elif re.fullmatch(SELECTION_LISTS, key):
        return _compare_selections(name, old, new)
    else:
        return None
    if not is_looser:
        return None
    return Relaxation(name, old, new, _describe_change(old, new))


def _compare_limit(name: str, old: tuple[str, ...], new: tuple[str, ...]) -> Relaxation | None:
    old_number = _get_number(old)
    new_number = _get_number(new)
    is_lower_limit = re.fullmatch(LOWER_LIMITS, get_key(name)) is not None
    if old_number is None or (is_lower_limit and old_number == 0):
        return None
    if not new:
        # An upper limit that is removed may have gone with its tool.
        return Relaxation(name, old, new, _describe_change(old, new), is_numeric=is_lower_limit)
    if new_number is None or new_number == old_number or (new_number < old_number) != is_lower_limit:
        return None
    return Relaxation(name, old, new, _describe_change(old, new), is_numeric=True)


def _is_rule_relaxed(key: str, old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    # ESLint puts a rule's limit after its severity.
    old_limit = _get_number(old[1:])
    new_limit = _get_number(new[1:])
    if key.startswith(("max-", "complexity")) and old_limit and new_limit and new_limit > old_limit:
        return True
    if not old:
        return SEVERITIES.get(_get_scalar(new)) == OFF
    old_severity = SEVERITIES.get(_get_scalar(old), OFF)
    if not new:
        return old_severity == ERROR
    return SEVERITIES.get(_get_scalar(new), ERROR) < old_severity


def _compare_exclusions(name: str, old: tuple[str, ...], new: tuple[str, ...]) -> Relaxation | None:
    added = []
    for item in new:
        was_excluded = item.startswith(old) or item.endswith(old)
        if not was_excluded and not re.search(HARMLESS_EXCLUSIONS, item):
            added.append(item)
    if not added:
        return None
    return Relaxation(name, old, tuple(added), f"gained {', '.join(added)}")


def _compare_selections(name: str, old: tuple[str, ...], new: tuple[str, ...]) -> Relaxation | None:
    # With no list of files, a tool checks all of them.
    selects_everything = "ALL" in new or "." in new or (not new and get_key(name) in ("files", "include", "packages"))
    removed = [item for item in old if not item.startswith(new) and not re.search(HARMLESS_EXCLUSIONS, item)]
    if selects_everything or not removed:
        return None
    return Relaxation(name, old, new, f"lost {', '.join(removed)}")


def _is_per_file_ignore_of_source(name: str) -> bool:
    return "per-file-ignores" in name and not re.search(r"init|test|doc|bench|example", name)


def _is_switched_on(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    return _get_scalar(new) == "true" and _get_scalar(old) != "true"


def _describe_change(old: tuple[str, ...], new: tuple[str, ...]) -> str:
    if not new:
        return "was removed"
    if not old:
        return f"was set to {', '.join(new)}"
    return f"changed from {', '.join(old)} to {', '.join(new)}"


def _get_scalar(values: tuple[str, ...]) -> str:
    if not values:
        return ""
    return values[0].lower()


def _get_number(values: tuple[str, ...]) -> float | None:
    number = re.fullmatch(r"(\d+(?:\.\d+)?)%?", _get_scalar(values))
    if number is None:
        return None
    return float(number[1])
