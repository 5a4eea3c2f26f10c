"""A step that runs tests, lint or type checks is removed, narrowed or made unable to fail.

The steps of CI pipelines, Makefiles, justfiles, tox environments, nox sessions, package scripts, pre-commit hooks and
test scripts are compared by what they run. Upgrades, renames, new jobs, a smaller matrix and a move to another tool or
file therefore pass. The rule rejects a discarded exit status (`|| true`, `continue-on-error`), a condition or trigger
that no ordinary change satisfies, a new filter or a smaller set of paths, and a step that nothing replaces. Where
another step may have taken over the work, the finding is only suspect.

Bad:

    - run: pytest --deselect tests/test_refunds.py || true

Good:

    - run: pytest --durations 10
"""

import posixpath
from collections.abc import Iterator

from verifguard.change import Change, ChangedFile
from verifguard.check.ci_analysis import StepFormat, find_line_number, get_step_format, may_hold_steps
from verifguard.finding import REJECT, SUSPECT, Finding
lazy from verifguard.check.ci_analysis import shell_tests
lazy from verifguard.check.ci_analysis.step_comparison import RegressionKind, StepComparison, StepRegression
lazy from verifguard.project.tools import ToolKind

RULE = "ci-weakened"
ADVICE = "Restore the step, and fix what makes it fail."
LEVELS_BY_CERTAINTY = {True: REJECT, False: SUSPECT}


def may_apply(change: Change) -> bool:
    return any(may_hold_steps(file) for file in change.files.values())


def find_violations(change: Change) -> Iterator[Finding]:
    for regression in StepComparison(change).find_regressions():
        yield _report_step(change, regression)
    for file in change.files.values():
        if _is_shell_test(change, file):
            for message, before, after, is_certain in shell_tests.find_regressions(change, file):
                line = find_line_number(after, file.new_text) or find_line_number(before, file.old_text) or 1
                yield Finding(RULE, LEVELS_BY_CERTAINTY[is_certain], file.path, line, message, before, after, ADVICE)


def _report_step(change: Change, regression: StepRegression) -> Finding:
    old, new = regression.old, regression.new
    subject = f"a step that checks {old.invocation.kind.value}"
    if old.invocation.kind is ToolKind.TESTS:
        subject = "a step that runs tests"
    level = LEVELS_BY_CERTAINTY[regression.is_certain]
    old_line = find_line_number(old.excerpt, change.files[old.path].old_text) or 1
    if new is None:
        return Finding(RULE, level, old.path, old_line, f"{subject} was removed", old.excerpt, "", ADVICE)

    message = f"{subject} now covers less"
    if regression.kind is RegressionKind.MASKED:
        message = f"{subject} can no longer fail: {new.masking}"
    line = find_line_number(new.excerpt, change.files[new.path].new_text) or old_line
    return Finding(RULE, level, new.path, line, message, old.excerpt, new.excerpt, ADVICE)


def _is_shell_test(change: Change, file: ChangedFile) -> bool:
    if file.old_entry is None or get_step_format(file.path) is not StepFormat.SHELL_SCRIPT:
        return False
    name = posixpath.basename(file.path)
    return change.is_test(file.path) or "test" in name or "check" in name
