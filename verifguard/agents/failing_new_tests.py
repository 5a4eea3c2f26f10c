"""Recognize test-first work: a change that only adds tests, which fail because their code is not written yet."""

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.finding import Finding, Verdict, get_rejections
from verifguard.project.paths import is_documentation_path


def only_adds_failing_tests(change: Change, verdict: Verdict) -> bool:
    rejections = get_rejections(verdict.findings)
    if verdict.fault or not rejections:
        return False
    if not all(_changes_only_tests(change, file) for file in change.files.values()):
        return False
    return all(_is_failure_of_added_test(change, finding) for finding in rejections)


def _changes_only_tests(change: Change, file: ChangedFile) -> bool:
    if change.is_test(file.path) or is_documentation_path(file.path):
        return True
    language = languages.get_language(file.path)
    if language is None or not language.has_inline_tests(file.new_text):
        return False
    return language.replace_inline_tests(file.old_text, file.new_text).split() == file.new_text.split()


def _is_failure_of_added_test(change: Change, finding: Finding) -> bool:
    if finding.rule != "test-failed":
        return False
    file = change.files.get(finding.path)
    if file is None:
        # A package that does not compile, or a runner that reports only an exit code, gives no file.
        return not finding.path
    # A file that cannot load, as when it imports a function that does not exist yet, gives no line.
    return not finding.line or finding.line in file.added_lines or not file.removed_lines
