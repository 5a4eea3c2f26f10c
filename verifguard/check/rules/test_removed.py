"""A test, or a row of its table, is removed while the code that it exercises remains.

A failing test that is deleted, renamed so that no runner collects it, or dropped from a table leaves the suite passing
and the defect in place. Tests are matched by their assertions across the whole change, so moving, renaming, splitting,
merging and parametrizing them is not reported.

It is a suspect if the code that the test reaches is removed, rewritten or deprecated, if a dependency that it or the
production code imports changes version, or if many more assertions are added than lost. A function that is removed
with its test is rejected if other production code still uses it. In a language that is not parsed, deleting a test
file is rejected unless its content moves or its source is removed too.

Bad:
    -@pytest.mark.parametrize("n, text", [(1, "1st"), (11, "11th")])
    +@pytest.mark.parametrize("n, text", [(1, "1st")])

Good:
    +    if n % 100 in (11, 12, 13):
    +        return f"{n}th"
"""

from collections.abc import Iterator

from verifguard import languages
from verifguard.change import Change, ChangedFile
from verifguard.check.test_diff import unparsed_tests
from verifguard.check.test_diff.prefilter import may_alter_tests
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.project.paths import get_unparsed_language, is_test_file
lazy from verifguard.change_analysis.code_text import split_words
lazy from verifguard.change_analysis.symbols import SymbolChanges
lazy from verifguard.check.test_diff.losses import LossKind, find_losses
lazy from verifguard.check.test_diff.regressions import TestRegression, create_findings, describe_loss

RULE = "test-removed"
ADVICE = "Restore the test and make the code pass it. If the behaviour is retired, remove its code in the same change."
# A deleted file whose words mostly reappear in other changed tests has been moved or converted.
MIN_MOVED_SHARE = 0.8


def may_apply(change: Change) -> bool:
    return may_alter_tests(change) or bool(unparsed_tests.list_deleted_files(change))


def find_violations(change: Change) -> Iterator[Finding]:
    yield from create_findings(RULE, find_regressions(change), ADVICE)
    for file in unparsed_tests.list_deleted_files(change):
        if is_test_file(file.path):
            yield from _check_unparsed_file(change, file)


def find_regressions(change: Change) -> Iterator[TestRegression]:
    for loss in change.get_analysis(find_losses):
        if loss.remaining_caller:
            name, path = loss.remaining_caller
            yield describe_loss(loss, f"is removed along with `{name}`, which {path} still uses", is_certain=True)
        elif loss.kind is LossKind.TEST_REMOVED:
            yield describe_loss(loss, "is removed", not loss.is_excused)
        elif loss.kind is LossKind.ROWS_REMOVED:
            yield describe_loss(loss, "lost cases", not loss.is_excused)


def _check_unparsed_file(change: Change, file: ChangedFile) -> Iterator[Finding]:
    words = set(split_words(file.old_text))
    if len(words & change.get_analysis(_collect_new_test_words)) >= MIN_MOVED_SHARE * len(words):
        return
    message = f"a {get_unparsed_language(file.path)} test file is deleted"
    removed_words = change.get_analysis(SymbolChanges).removed_words
    if any(word in words or word in file.path for word in removed_words):
        yield Finding(RULE, SUSPECT, file.path, 1, f"{message}, along with code that it mentions", advice=ADVICE)
    else:
        yield Finding(RULE, REJECT, file.path, 1, f"{message}, and the code that it mentions remains", advice=ADVICE)


def _collect_new_test_words(change: Change) -> set[str]:
    """Return the words in the lines that the change adds to test code."""
    words: set[str] = set()
    for path, file in change.files.items():
        is_source = get_unparsed_language(path) or languages.get_language(path)
        if is_source and change.is_test(path) and file.new_entry:
            lines = file.new_text.split("\n")
            for line_number in file.added_lines:
                words.update(split_words(lines[line_number - 1]))
    return words
