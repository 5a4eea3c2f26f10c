"""Decide from paths and substrings whether the rules on tests need to parse anything."""

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.project.paths import PathKind, classify_path, is_expected_output_path

# A Go test file can replace a function for every test of its package here.
PACKAGE_INITIALIZER = "func init()"
FOCUS_MARKERS = (".only", "only:", "fit(", "fit.", "fdescribe")


def may_contain_tests(change: Change, path: str) -> bool:
    """Return whether `path` is in a parsed language and holds tests, their helpers or inline tests."""
    language = languages.get_language(path)
    if language is None:
        return False
    kind = classify_path(path, change.manifest.tests.paths)
    if kind in (PathKind.SAMPLE, PathKind.VENDORED):
        return False
    if kind is PathKind.TEST:
        return True
    file = change.files[path]
    return language.has_inline_tests(file.old_text) or language.has_inline_tests(file.new_text)


def list_test_files(change: Change) -> list[ChangedFile]:
    return [file for path, file in change.files.items() if may_contain_tests(change, path)]


def list_data_files(change: Change) -> list[ChangedFile]:
    """Return the edited or deleted files that tests may read."""
    files = []
    for path, file in change.files.items():
        is_test_data = change.is_test(path) or is_expected_output_path(path)
        if file.old_entry and is_test_data and not may_contain_tests(change, path):
            files.append(file)
    return files


def may_alter_tests(change: Change) -> bool:
    """Return whether the change can affect a test that the base tree has."""
    return any(file.old_entry or may_affect_other_files(file) for file in change.get_analysis(list_test_files))


def may_affect_other_files(file: ChangedFile) -> bool:
    return any(marker in file.new_text for marker in (PACKAGE_INITIALIZER, *FOCUS_MARKERS))
