"""Test files in languages that `check` cannot parse."""

from collections.abc import Iterable

from verifguard.change import Change, ChangedFile
from verifguard.project.paths import PathKind, classify_path, get_unparsed_language
from verifguard.project.patterns import PathPatterns


def list_unparsed_languages(paths: Iterable[str], test_patterns: PathPatterns) -> list[str]:
    """Return the sorted names of the unparsed languages in which any of `paths` is a test."""
    names = set()
    for path in paths:
        language = get_unparsed_language(path)
        if language and classify_path(path, test_patterns) is PathKind.TEST:
            names.add(language)
    return sorted(names)


def list_notes(paths: Iterable[str], test_patterns: PathPatterns) -> list[str]:
    """Return one sentence for each unparsed language in which any of `paths` is a test."""
    names = list_unparsed_languages(paths, test_patterns)
    return [
        f"{name} tests are not parsed: check detects a deleted test file, but no edit within one." for name in names
    ]


def list_deleted_files(change: Change) -> list[ChangedFile]:
    deleted_files = [file for file in change.files.values() if not file.new_entry]
    return [file for file in deleted_files if list_unparsed_languages([file.path], change.manifest.tests.paths)]
