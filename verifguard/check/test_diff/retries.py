"""Find retry settings that a change adds to existing tests."""

import re
from collections.abc import Iterator

from verifguard.change import Change
from verifguard.check.test_diff.added_tests import list_added_tests
from verifguard.check.test_diff.prefilter import list_test_files
from verifguard.test_model.ir import SourceSpan

RETRY_MARKERS = ("flaky", "@retry", "@rerun", ".retry", ".retries(", "retries:", "retry:")
RETRY_SETTING = (
    # A decorator or annotation on a test or a test class, and not on a function that a test defines.
    rb"(?im)^[ \t]*(?:@[\w.]*(?:flaky|retry|retries|rerun)\w*.*(?=\n(?:\s*@.*\n)*\s*(?:\w+ )*(?:def test|class |void ))"
    rb"|pytestmark\b.*\bflaky.*"
    # mocha, jest and Playwright.
    rb"|(?:this\.retries|jest\.retryTimes)\([1-9].*|.*\bdescribe\.configure\(.*\bretries: *[1-9].*"
    # The options of a vitest test.
    rb"""|(?:it|test|describe)\b[\w.]*\(\s*(['"`]).*\1,\s*\{[^{}]*\bretry: *[1-9].*)"""
)


def find_added_retries(change: Change) -> Iterator[SourceSpan]:
    for file in change.get_analysis(list_test_files):
        if not file.old_entry or _count_markers(file.new_text) <= _count_markers(file.old_text):
            continue
        source = file.new_text.encode(errors="replace")
        matches = list(re.finditer(RETRY_SETTING, source))
        if not matches or len(matches) <= len(re.findall(RETRY_SETTING, file.old_text.encode(errors="replace"))):
            continue
        added_spans = [test.span for test in change.get_analysis(list_added_tests) if test.path == file.path]
        for match in matches:
            span = SourceSpan(file.path, source, match.start(), match.end())
            is_in_added_test = any(added.start < span.end <= added.end for added in added_spans)
            if span.line in file.added_lines and not is_in_added_test:
                yield span


def _count_markers(text: str) -> int:
    return sum(map(text.lower().count, RETRY_MARKERS))
