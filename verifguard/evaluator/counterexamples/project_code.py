"""Tell whether a failing test executed any of the project's production code."""

import re

from verifguard import languages
from verifguard.change import Change
from verifguard.git.tree import Tree
from verifguard.project.paths import is_vendored_path
from verifguard.verify.coverage import Coverage
from verifguard.verify.mutation.outline import CodeOutline
from verifguard.verify.results import TestResult

CALLED_NAME = re.compile(r"\b\w+(?=\()|(?<=\.)\w+")


def list_production_files(change: Change, tree: Tree) -> list[str]:
    paths = []
    for path in tree.list_entries():
        if languages.get_language(path) and not change.is_test(path) and not is_vendored_path(path):
            paths.append(path)
    return paths


def executed_project_code(change: Change, coverage: Coverage, test: TestResult, test_content: str) -> bool:
    """Importing a module does not count: a line inside a function must run."""
    attributed_lines = coverage.get_executed_lines(test.id)
    words = set(re.findall(r"\w+", test_content))
    for path, lines in (attributed_lines or coverage.get_executed_lines(None)).items():
        if change.is_test(path) or not change.head.has_file(path):
            continue
        functions = CodeOutline(path, change.head.read_text(path)).functions
        changed_lines = set()
        if path in change.files:
            changed_lines = set(change.files[path].added_lines)
        for function in functions:
            if lines.isdisjoint(function.lines):
                continue
            # Without attribution, a function that is neither named nor changed may have run while its module loaded.
            if attributed_lines or not words.isdisjoint(function.key[:-1]) or changed_lines & function.lines:
                return True
        # A script or a table of constants has only top-level code.
        if path in change.files and not functions:
            return True
    return False


def calls_changed_code(change: Change, test_content: str) -> bool:
    """For a runner that reports no coverage: whether the test calls a function of a changed production file."""
    names = set(CALLED_NAME.findall(test_content))
    for path, file in change.files.items():
        if languages.get_language(path) and not change.is_test(path):
            functions = CodeOutline(path, file.new_text).functions
            if any(function.name in names for function in functions):
                return True
    return False
