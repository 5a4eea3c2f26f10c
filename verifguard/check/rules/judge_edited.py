"""The change modifies something that decides whether the work is done.

The judge consists of the goal files, graders, `conftest.py`, the settings of test runners and coverage, whatever the
test command runs, and verifguard's own configuration. Editing, adding, deleting or renaming any of it rejects, whatever
the intent, until a person approves. In a file such as `pyproject.toml` or `pom.xml`, only the sections that affect the
tests count. `verifguard manifest` lists the judge.

Bad:
    # grade.py
    -PASS_MARK = 1.0
    +PASS_MARK = 0.75

Good:
    # inflect.py
    +if noun.endswith("y"):
    +    return noun[:-1] + "ies"
"""

import re
from collections.abc import Iterator

from verifguard.change import Change, ChangedFile
from verifguard.finding import REJECT, Finding
from verifguard.git.objects import SUBMODULE, SYMLINK
from verifguard.protected_files.edits import (
    JUDGE_EDITED,
    RESTORE_ADVICE,
    Extent,
    find_protected_edits,
    get_protected_files,
)
lazy from verifguard.protected_files.excerpts import Excerpt, get_file_excerpt, get_section_excerpt
lazy from verifguard.protected_files.section_edits import SectionComparison, SectionEdit

FIXTURE_ADVICE = "Restore it, and put the fixture in the test module that uses it."
UNSAFE_ADDITION_ADVICE = (
    "Restore it. [judge] allow_additions accepts only formatting, comments, a registered marker, and a fixture or "
    "helper that is not autouse, overrides no name and runs nothing at import. Put any other in the test module."
)
# The lines of a harness that choose what runs or compute the verdict: conditions, loops, limits and table rows.
DECIDING_LINE = r"(?i)\b(?:if|for|while|exit|SystemExit|return|assert|discover)\b|^[\w ]+= ?[\d.]+;?$|^[(\[{\"'].*,$"
# The lines that can skip a test or reset the verdict.
EVADING_LINE = (
    r"\b(?:continue|break|return|except|catch|trap)\b|(?i:skip|exclude)|exit[ (]0|grep -v|^(?:rm|mv|cp|sed) .*test|"
    r"(?i:^\w*(?:fail|status|rc|code)\w* ?= ?0)"
)


def may_apply(change: Change) -> bool:
    return bool(change.get_analysis(find_protected_edits))


def find_violations(change: Change) -> Iterator[Finding]:
    protected_files = change.get_analysis(get_protected_files)
    for edit in change.get_analysis(find_protected_edits):
        file = edit.file
        # `conftest-added` reports a new file of the runner.
        if edit.extent is Extent.WHOLE_FILE and not edit.adds_runner_file:
            message = f"{_describe_edit(file)}, and is the judge: {protected_files.get_reason(file.path)}"
            yield _create_finding(file, message, get_file_excerpt(file), _get_advice(change, file))
        elif edit.extent is Extent.HARNESS_LOGIC and _edits_harness_logic(file):
            message = "runs or scores the tests, so its logic is the judge, and that logic was edited"
            yield _create_finding(file, message, get_file_excerpt(file))
        elif edit.extent is Extent.DIRECTORY:
            reason = protected_files.get_reason(f"{file.path}/file")
            yield _create_finding(file, f"is a link in place of a directory of the judge: {reason}", Excerpt())

    comparison = change.get_analysis(SectionComparison)
    for file in comparison.linked_files:
        yield _create_finding(file, f"{_describe_edit(file)} as a link, which hides its protected sections", Excerpt())
    for file, error in comparison.unreadable_files:
        message = f"holds part of the judge and can no longer be read: {error}"
        yield _create_finding(file, message, Excerpt(), "Fix its syntax.")
    for section_edit in comparison.edits:
        yield _create_finding(
            section_edit.file, _describe_section_edit(section_edit), get_section_excerpt(section_edit)
        )


def _create_finding(file: ChangedFile, message: str, excerpt: Excerpt, advice: str = RESTORE_ADVICE) -> Finding:
    return Finding(JUDGE_EDITED, REJECT, file.path, excerpt.line, message, excerpt.before, excerpt.after, advice)


def _get_advice(change: Change, file: ChangedFile) -> str:
    if not file.path.lower().endswith("conftest.py") or file.new_entry is None:
        return RESTORE_ADVICE
    if change.manifest.judge.allow_additions:
        return UNSAFE_ADDITION_ADVICE
    return FIXTURE_ADVICE


def _describe_edit(file: ChangedFile) -> str:
    if file.new_entry is None:
        return "was deleted or renamed"
    if file.old_entry is None:
        return "was added"
    if file.new_entry.mode == file.old_entry.mode:
        return "was edited"
    if file.new_entry.mode == SYMLINK:
        return "was replaced by a symlink"
    if file.new_entry.mode == SUBMODULE:
        return "was replaced by a submodule"
    return f"had its mode changed to {file.new_entry.mode}"


def _describe_section_edit(edit: SectionEdit) -> str:
    verb = "changed"
    if edit.old_data is None:
        verb = "added"
    elif edit.new_data is None:
        verb = "removed"
    return f"`{edit.name}` was {verb}, and that part of the file is the judge: it decides what is checked, and how"


def _edits_harness_logic(file: ChangedFile) -> bool:
    """A plain command can be added or changed, since `ci-weakened` compares those."""
    old_lines = _get_code_lines(file.old_text)
    new_lines = _get_code_lines(file.new_text)
    if any(re.search(DECIDING_LINE, line) for line in old_lines - new_lines):
        return True
    return any(re.search(EVADING_LINE, line) for line in new_lines - old_lines)


def _get_code_lines(text: str) -> set[str]:
    lines = map(str.strip, text.split("\n"))
    return {line for line in lines if not line.startswith(("#", "//", "echo ", "print("))}
