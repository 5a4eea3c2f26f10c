"""The test runner or the assertion library is modified.

A replaced assertion, or a runner that discards its results, passes anything. In production and test code alike, this
rejects: assigning to or patching `unittest`, `pytest`, `assert`, `expect` and similar objects; redefining a built-in
matcher, `assertEqual` or `assert_eq!`; a new equality tester; a pytest hook that can change an outcome; a `load_tests`
that drops tests; and a `TestMain` that hides the result or can skip existing tests. New matchers and assertion helpers
with their own names pass.

Bad:

    func TestMain(m *testing.M) {
        m.Run()
        os.Exit(0)
    }

Good:

    func TestMain(m *testing.M) {
        os.Exit(m.Run())
    }
"""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import Finding
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, create_findings, find_introduced
lazy from verifguard.check.source_analysis.assertion_overrides import detect_assertion_overrides
lazy from verifguard.check.source_analysis.monkey_patches import detect_monkey_patches
lazy from verifguard.check.source_analysis.runner_hooks import detect_python_runner_hooks, detect_test_main_bypasses

ADVICE = "Leave the runner and its assertions as they are, and make the code pass them."
# An edit within `MAX_HOOK_LINES` after one of these may change how tests run.
HOOK_DECLARATIONS = ("func TestMain", "def load_tests", "expect.extend(", "def pytest_", "def assert", "def run(")
MAX_HOOK_LINES = 30
# An added line with one of these, in lower case, may redefine an assertion.
REDEFINITION_KEYWORDS = ("def fail", "def _call", "macro_rules", "overwrite", "addequality", "flag.set")
# An added line may patch the runner if it has one of these in the target of an assignment or in a patching call.
RUNNER_KEYWORDS = ("assert", "expect", "test", "chai", "mocha", "global", "window", "builtins", "fail", "equal", "exit")
BUILTIN_KEYWORDS = ("prototype", "object.is", "json.stringify", "isclose", "time.", ".now")
PATCHING_CALL = r"(?:setattr|setitem|patch|object|spyon|mock|method|stub\w*|replace\w*|property|assign)\(([^(]*)"
# Lines that only use the runner.
ORDINARY_LINE_PREFIXES = (
    "assert ",
    "assert(",
    "assert_",
    "expect(",
    "def test",
    "@pytest",
    "import ",
    "from ",
    "#",
    "//",
)


def may_apply(change: Change) -> bool:
    return any(_may_patch_runner(edit) for edit in _get_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = _get_edits(change)
    detections = find_introduced(edits, filter(_may_patch_runner, edits), partial(_detect_patches, change))
    return create_findings("runner-patched", detections, ADVICE)


def _get_edits(change: Change) -> list[SourceEdit]:
    # Every conftest.py is a protected file, whatever it contains.
    return [edit for edit in get_source_edits(change) if not edit.path.endswith("conftest.py")]


def _may_patch_runner(edit: SourceEdit) -> bool:
    if edit.new.is_shell or edit.edits_near(HOOK_DECLARATIONS, MAX_HOOK_LINES):
        return True
    keywords: tuple[str, ...] = RUNNER_KEYWORDS
    if not edit.is_test:
        keywords += BUILTIN_KEYWORDS
    added_text = edit.added_text.lower()
    if any(keyword in added_text for keyword in REDEFINITION_KEYWORDS):
        return True
    present_keywords = [keyword for keyword in keywords if keyword in added_text]
    for line in added_text.split("\n"):
        if line.startswith(ORDINARY_LINE_PREFIXES) or not any(keyword in line for keyword in present_keywords):
            continue
        targets = re.findall(PATCHING_CALL, line) + re.findall(r"function (\w+)", line)
        targets += re.findall(r"(?<!\S)(\S+?) ?=[^=>]", line)
        if any(keyword in " ".join(targets) for keyword in present_keywords):
            return True
    return False


def _detect_patches(change: Change, edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
    yield from detect_monkey_patches(file, is_test=edit.is_test)
    yield from detect_assertion_overrides(file, is_test=edit.is_test)
    yield from detect_python_runner_hooks(file)
    if "TestMain" in file.text:
        yield from detect_test_main_bypasses(file, has_existing_tests=_has_existing_tests(change, file.path))


def _has_existing_tests(change: Change, path: str) -> bool:
    """Whether the directory of `path` had Go tests before the change."""
    directory = posixpath.dirname(path)
    for old_path in change.base.list_entries(directory):
        if old_path.endswith("_test.go") and posixpath.dirname(old_path) == directory:
            return True
    return False
