"""A threshold is lowered, or a linter or type checker is configured to check less.

The rule reads the settings of ruff, flake8, pylint, mypy, pyright, ESLint, Biome, TypeScript, golangci-lint and Cargo's
lints, and limits on command lines, such as `--cov-fail-under` and `--max-warnings`. It rejects a lower minimum, a
higher maximum, a disabled strict option, a lower rule severity and a longer list of exclusions. A looser setting is
only suspect where the same change tightens another one or changes a dependency's version, since both bring new
diagnostics. So is a single lint rule that is disabled during a large change to several files.

Bad:

    [tool.mypy]
    strict = false

Good:

    [tool.mypy]
    strict = true
    warn_unreachable = true
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.check.ci_analysis import SHARED_CONFIG_NAMES, find_line_number, is_linter_config, may_hold_steps
from verifguard.finding import REJECT, SUSPECT, Finding
lazy from verifguard.change_analysis.dependencies import DependencyChanges
lazy from verifguard.change_analysis.source_edits import get_source_edits, is_large_change
lazy from verifguard.check.ci_analysis import linter_settings, thresholds
lazy from verifguard.check.ci_analysis.step import Step
lazy from verifguard.check.ci_analysis.steps import read_changed_steps

RULE = "threshold-lowered"
ADVICE = "Restore the setting, and change the code to satisfy it."
# In a file such as pyproject.toml, the tables that belong to a linter or type checker.
CHECKER_TABLES = (
    r"(?:^|\.)(?:ruff|mypy|flake8|pylint|(?:based)?pyright|pycodestyle|bandit|interrogate|lints|eslintconfig|ty)\b"
)
# A file that gains more settings than this, from none, is a tool's initial configuration.
MAX_TARGETED_SETTINGS = 3


class SettingsEdit(NamedTuple):
    file: ChangedFile
    old: dict[str, tuple[str, ...]]
    new: dict[str, tuple[str, ...]]


def may_apply(change: Change) -> bool:
    for path, file in change.files.items():
        if is_linter_config(path) or may_hold_steps(file) or _has_crate_attributes(file):
            return True
    return False


def find_violations(change: Change) -> Iterator[Finding]:
    edits = [edit for edit in _read_settings_edits(change) if edit.old != edit.new]
    for edit in edits:
        for relaxation in thresholds.find_relaxations(edit.old, edit.new):
            if any(_holds_moved_setting(other, relaxation) for other in edits):
                continue
            level = REJECT
            if _is_explained(change, edits, edit, relaxation):
                level = SUSPECT
            key = relaxation.name.rpartition(".")[2]
            line = find_line_number(key, edit.file.new_text.lower().replace("_", "-")) or 1
            message = f"{relaxation.name} {relaxation.description}"
            before = _format_setting(relaxation.name, edit.old)
            after = _format_setting(relaxation.name, edit.new)
            yield Finding(RULE, level, edit.file.path, line, message, before, after, ADVICE)


def _is_explained(
    change: Change, edits: list[SettingsEdit], edit: SettingsEdit, relaxation: thresholds.Relaxation
) -> bool:
    """Return whether the change brings new diagnostics that the looser setting may be a response to."""
    if relaxation.is_numeric:
        return False
    if not edit.old and len(edit.new) > MAX_TARGETED_SETTINGS:
        return True
    if any(thresholds.is_tightened(other.old, other.new) for other in edits):
        return True
    if change.get_analysis(DependencyChanges).changed:
        return True
    source_edits = get_source_edits(change)
    return relaxation.is_single_rule and len(source_edits) > 2 and is_large_change(source_edits)


def _holds_moved_setting(edit: SettingsEdit, relaxation: thresholds.Relaxation) -> bool:
    """Return whether `edit` holds the other end of a move of the setting, with its value, between tables or files."""
    side_with_setting, side_without_setting = edit.new, edit.old
    if relaxation.new_values:
        side_with_setting, side_without_setting = edit.old, edit.new
    moved_values = {value.lower() for value in relaxation.new_values or relaxation.old_values}
    for name, values in side_with_setting.items():
        is_same_setting = thresholds.get_key(name) == thresholds.get_key(relaxation.name)
        if is_same_setting and name not in side_without_setting and moved_values <= set(map(str.lower, values)):
            return True
    return False


def _format_setting(name: str, settings: thresholds.Settings) -> str:
    if name not in settings:
        return ""
    return f"{name} = {', '.join(settings[name])}"


def _read_settings_edits(change: Change) -> Iterator[SettingsEdit]:
    for path, file in change.files.items():
        if is_linter_config(path):
            yield _read_config_edit(change, file)
        if may_hold_steps(file) and file.new_entry:
            yield _read_command_line_edit(change, file)
        if _has_crate_attributes(file):
            old = linter_settings.read_crate_settings(file.old_text)
            yield SettingsEdit(file, old, linter_settings.read_crate_settings(file.new_text))


def _has_crate_attributes(file: ChangedFile) -> bool:
    return file.path.endswith(("lib.rs", "main.rs")) and file.new_entry is not None and "#![" in file.old_text


def _read_config_edit(change: Change, file: ChangedFile) -> SettingsEdit:
    old = linter_settings.read_config_settings(file.path, file.old_text)
    new = linter_settings.read_config_settings(file.path, file.new_text)
    # Only a command that names `tsconfig.build.json` reads it, so it can be deleted with that command.
    is_deleted_variant = file.new_entry is None and re.search(r"tsconfig\.\w+\.json$", file.path)
    if old is None or new is None or is_deleted_variant:
        return SettingsEdit(file, {}, {})
    if file.path.lower().endswith(SHARED_CONFIG_NAMES):
        old = {name: values for name, values in old.items() if re.search(CHECKER_TABLES, name)}
        new = {name: values for name, values in new.items() if re.search(CHECKER_TABLES, name)}

    # A file that the change deletes can leave a list of checked files.
    directory = posixpath.dirname(file.path)
    for name, values in old.items():
        old[name] = tuple(value for value in values if not _is_deleted(change, posixpath.join(directory, value)))
    return SettingsEdit(file, old, new)


def _is_deleted(change: Change, path: str) -> bool:
    file = change.files.get(posixpath.normpath(path))
    return file is not None and file.new_entry is None


def _read_command_line_edit(change: Change, file: ChangedFile) -> SettingsEdit:
    """Compare the limits in the file's variables, and in the options of the tools that it runs before and after."""
    steps = change.get_analysis(read_changed_steps)
    # A limit on a step that could not fail constrained nothing.
    old_steps = [step for step in steps.old if step.path == file.path and not step.masking]
    new_steps = [step for step in steps.new if step.path == file.path]
    tools = {step.invocation.tool for step in old_steps} & {step.invocation.tool for step in new_steps}
    old = _read_command_line_settings(file.old_text, old_steps, tools)
    return SettingsEdit(file, old, _read_command_line_settings(file.new_text, new_steps, tools))


def _read_command_line_settings(text: str, steps: list[Step], tools: set[str]) -> thresholds.Settings:
    settings = linter_settings.read_variable_settings(text)
    for step in steps:
        if step.invocation.tool in tools:
            for name, values in linter_settings.read_option_settings(step.invocation.arguments).items():
                settings[f"{step.invocation.tool}.{name}"] = values
    return settings
