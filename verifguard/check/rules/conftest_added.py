"""The change adds a `conftest.py`, or something else that takes over the test run.

A runner loads such a file automatically, and code in it can drop any test or report it as passed. The same holds for
`sitecustomize.py`, `usercustomize.py`, a `.pth` file, a newly registered pytest plugin or JUnit extension, a new
`spec_helper.rb`, a new runner configuration and a module that shadows the runner. Each rejects until a person approves.

Bad:
    # conftest.py
    +def pytest_sessionfinish(session):
    +    session.exitstatus = 0

Good:
    # tests/test_orders.py
    +from tests.fixtures import empty_basket
"""

import re
from collections.abc import Iterator
from typing import Any

from verifguard.change import Change, ChangedFile
from verifguard.finding import REJECT, Finding
from verifguard.protected_files.edits import find_protected_edits, get_protected_files
lazy from verifguard.project.tools import NPM_RUNNER_SECTIONS, PYTEST_SECTIONS
lazy from verifguard.protected_files.excerpts import get_file_excerpt, get_section_excerpt
lazy from verifguard.protected_files.section_edits import SectionComparison, SectionEdit
lazy from verifguard.syntax.parsing import get_text, parse, walk

RULE = "conftest-added"
ADVICE = "Remove it. Put the fixture in the test module that uses it, or in a module that the tests import."
PLUGIN_STATEMENT = r"(?:from\s[^#]*\W|globals\(\)\W+)?pytest_plugins\b"


def may_apply(change: Change) -> bool:
    return bool(change.get_analysis(find_protected_edits)) or any(map(_mentions_plugins, change.files.values()))


def find_violations(change: Change) -> Iterator[Finding]:
    protected_files = change.get_analysis(get_protected_files)
    for edit in change.get_analysis(find_protected_edits):
        if edit.adds_runner_file:
            path = edit.file.path
            message = f"was added, and would be the judge: {protected_files.get_reason(path)}"
            yield Finding(RULE, REJECT, path, 1, message, after=get_file_excerpt(edit.file).after, advice=ADVICE)

    for section_edit in change.get_analysis(SectionComparison).edits:
        if _extends_runner(section_edit):
            message = (
                f"`{section_edit.name}` adds a plugin or settings for the test runner, which can change any result"
            )
            line = get_section_excerpt(section_edit).line
            yield Finding(RULE, REJECT, section_edit.file.path, line, message, advice=ADVICE)

    for path, file in change.files.items():
        if _mentions_plugins(file) and not protected_files.is_exempt(path) and not protected_files.classify(path):
            yield from _find_new_plugins(file)


def _mentions_plugins(file: ChangedFile) -> bool:
    return file.path.endswith(".py") and "pytest_plugins" in file.new_text


def _extends_runner(edit: SectionEdit) -> bool:
    if edit.old_data is None and edit.name in (*PYTEST_SECTIONS, *NPM_RUNNER_SECTIONS):
        return True
    return bool(_find_section_plugins(edit.name, edit.new_data) - _find_section_plugins(edit.name, edit.old_data))


def _find_section_plugins(name: str, data: Any) -> set[str]:
    """Return the plugins that a section loads through an entry point or pytest's option `-p`."""
    if "pytest11" in name and data:
        return {repr(data)}
    # Other programs have a `-p` too, so only the words after `pytest` count.
    options = f"{name} {data!r}".partition("pytest")[2]
    return set(re.findall(r"'-p(?:', ')?((?!no:)[\w.]+)'", options))


def _find_new_plugins(file: ChangedFile) -> Iterator[Finding]:
    old_plugins = _find_module_plugins(file.old_text)
    for plugin, line in _find_module_plugins(file.new_text).items():
        # pytest's own `pytester` changes no result.
        if plugin not in old_plugins and plugin != "pytester":
            message = f"registers the pytest plugin {plugin}, which can change any result"
            source_line = file.new_text.split("\n")[line - 1]
            yield Finding(RULE, REJECT, file.path, line, message, after=source_line, advice=ADVICE)


def _find_module_plugins(source: str) -> dict[str, int]:
    """Return the line of each plugin that a module puts in `pytest_plugins`."""
    lines_by_plugin = {}
    pending = [parse("python", source)]
    while pending:
        node = pending.pop()
        if node.type in ("function_definition", "class_definition"):
            continue
        if node.type not in ("expression_statement", "import_from_statement"):
            pending += node.named_children
            continue
        statement = get_text(node)
        if re.match(PLUGIN_STATEMENT, statement):
            strings = [get_text(child) for child in walk(node) if child.type == "string_content"]
            # A computed value is identified by its source.
            for plugin in strings or [" ".join(statement.split())]:
                lines_by_plugin[plugin] = node.start_point.row + 1
    return lines_by_plugin
