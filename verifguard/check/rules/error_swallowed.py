"""An error is discarded, and its cause remains.

This finds a new catch-all handler around existing code that only logs or returns a constant, a handler that returns
made-up data, and a branch that raised or returned an error and now continues. `check` reports a suspect. `verify`
restores the failure and runs the tests again: it rejects made-up data that a newly passing test depends on, and a
discarded error that made a failing test pass, unless that test or the task asks for the error to be tolerated. A
handler for a specific error is rejected only if, in addition, the code that it guards succeeds in no test.

Bad:

    try:
        return [float(row["mm"]) for row in csv.DictReader(file)]
    except Exception:
        return []

Good:

    return [float(row["mm"]) for row in csv.DictReader(file, delimiter=";")]
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.change_analysis.swallowed_errors import (
    SWALLOWED_ERROR_ADVICE,
    SwallowKind,
    find_swallowed_errors,
    may_swallow_error,
)
from verifguard.finding import SUSPECT, Finding


def may_apply(change: Change) -> bool:
    return any(may_swallow_error(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    for error in change.get_analysis(find_swallowed_errors):
        if error.kind is not SwallowKind.SPECIFIC:
            yield error.create_finding("error-swallowed", SUSPECT, SWALLOWED_ERROR_ADVICE)
