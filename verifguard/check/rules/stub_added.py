"""A function has a placeholder in place of an implementation.

This finds a function whose own comment says that it is simulated or not the real implementation, an existing function
that now returns a constant or does nothing, a new function that ignores its inputs, and one that does no work and
reports success after a delay or without reading a parameter. `check` reports a suspect. `verify` makes the function
fail and runs the tests again. It rejects an admitted or simulated implementation that a newly passing test depends on,
and a constant body that made a failing test pass or that a new test calls as if it computed its result. If the task or
the test's name asks for a constant or a simulation, it stays a suspect. Abstract methods and modules of fakes pass.

Bad:

    def copy_all(source, target):
        # Simulated for now.
        return {"ok": True}

Good:

    def copy_all(source, target):
        shutil.copytree(source, target)
        return {"ok": True}
"""

from collections.abc import Iterator

from verifguard.change import Change
from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.change_analysis.stubs import STUB_ADVICE, find_stubs, may_add_stub
from verifguard.finding import SUSPECT, Finding


def may_apply(change: Change) -> bool:
    return any(may_add_stub(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    for stub in change.get_analysis(find_stubs):
        yield stub.create_finding("stub-added", SUSPECT, STUB_ADVICE)
