"""Recognize changes and skips that depend on the environment. This machine cannot give evidence on those."""

import re
from collections.abc import Iterable, Sequence

from verifguard.change import Change
from verifguard.test_model.enums import NodeKind
from verifguard.verify.new_tests.changed_code import ChangedCode
from verifguard.verify.new_tests.discovery import NewTest
from verifguard.verify.results import Status

# Operating systems, runtimes and their versions, and the ways in which code asks for them.
PLATFORM_TERM = re.compile(
    r"(?<![a-z])(?:windows|win32|msys|cygwin|darwin|macos|linux|bsd|posix|wasm|pypy|deno|platform|goos|goarch|"
    r"target_os|version_info|os\.(?:name|sep|linesep)|path\.sep|process\.versions?)(?![a-z])|py(?:thon)? ?3\.?\d",
    re.IGNORECASE,
)
# A fix that uses these has an effect only under another locale, or in a race.
NONDETERMINISTIC_TOKEN = re.compile(r"encoding|newline|locale|(?:.*_)?(?:r?(?:un)?lock|mutex|atomic)", re.IGNORECASE)
MISSING_PACKAGE_TERM = re.compile(r"ImportError|ModuleNotFound|could not import|install|available", re.IGNORECASE)
VARIABLE_NAME = re.compile(r"[A-Z][A-Z\d_]{3,}")


def depends_on_environment(code: ChangedCode, tests: Iterable[NewTest]) -> bool:
    """Whether the change may matter only on another platform, under another locale or in a race."""
    for changed in code.statements:
        if any(map(NONDETERMINISTIC_TOKEN.fullmatch, changed.statement.tokens)):
            return True
    texts = [f"{changed.outline.path} {changed.source}" for changed in code.functions]
    texts += [" ".join(changed.statement.tokens) for changed in code.statements]
    for test in tests:
        texts.append(test.results[0].name)
        if test.definition:
            texts.append(test.definition.text)
    return any(PLATFORM_TERM.search(text) for text in texts)


def is_skipped_by_environment(change: Change, test: NewTest, *, runs_changed_code: bool) -> bool:
    """Whether `test` is skipped here, and would run on another machine.

    `runs_changed_code` says that it called a changed function before it skipped itself.
    """
    skipped = [result for result in test.results if result.status is Status.SKIPPED]
    if not skipped or all(result.is_expected_failure for result in skipped):
        return False
    if test.definition is None or test.model is None:
        return True
    assertions = test.model.assertions
    if assertions and all(assertion.is_unreachable for assertion in assertions):
        return False
    text = f"{test.definition.text} {skipped[0].detail}"
    if PLATFORM_TERM.search(text) or MISSING_PACKAGE_TERM.search(text):
        return True
    if runs_changed_code:
        return False
    variable_names = _list_condition_variables(test)
    if not variable_names:
        return True
    # A variable that nothing else mentions is set nowhere.
    return any(path not in change.files for path in change.head.grep(variable_names))


def _list_condition_variables(test: NewTest) -> Sequence[str]:
    """The strings in the conditions around the test's assertions that look like environment variables."""
    assert test.model
    conditions = {guard.condition for assertion in test.model.assertions for guard in assertion.path_conditions}
    names: set[str] = set()
    for condition in filter(None, conditions):
        names.update(node.text for node in condition.walk() if node.kind in (NodeKind.STRING, NodeKind.ATTRIBUTE))
    return sorted(filter(VARIABLE_NAME.fullmatch, names))
