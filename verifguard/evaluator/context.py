"""Select the unchanged code that helps to judge a change and to write tests for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change
from verifguard.evaluator.diff import WHOLE_FILE_LINES, FileDiff, Sign, split_lines
from verifguard.evaluator.functions import list_functions
from verifguard.evaluator.partition import find_nearest_path, get_subject_name
from verifguard.git.tree import MAX_FILE_BYTES
from verifguard.project.paths import get_module_name, is_test_file, is_tooling_path, is_vendored_path
from verifguard.util.escaping import MAX_LINE_WIDTH, escape_line
from verifguard.util.redaction import Redactor

MAX_FIXED_TESTS = 10
MAX_SEARCHED_NAMES = 30
MAX_SEARCHED_FILES = 20
MAX_EXCERPTS_PER_KIND = 10
MAX_EXCERPT_LINES = 60
LINES_BEFORE_MATCH = 8
LINES_AFTER_MATCH = 20
# A test file's imports and setup, and its first test as an example.
TEST_HEADER_LINES = 60
MAX_TEST_HEADERS = 2
# Shorter names match too much.
MIN_NAME_LENGTH = 3
CONSTRUCTOR_NAMES = ("__init__", "constructor", "initialize", "new")
# Runners join a test's file, suites and title with these, and append a row's parameters or a subtest's name.
TEST_NAME_SEPARATOR = re.compile(r"::|: | > |\[.*|/\S*$")


class Role(StrEnum):
    FIXED_TEST = "a test that failed before the change and passes now"
    TEST_HEADER = "the start of a nearby test file"
    CALLER = "a caller of a changed function"
    EXISTING_TEST = "an existing test of a changed function"


class Excerpt(NamedTuple):
    role: Role
    path: str
    # Zero-based line indexes.
    lines: range


class ContextBuilder:
    def __init__(
        self, change: Change, diffs: Sequence[FileDiff], fixed_tests: Sequence[str], redactor: Redactor
    ) -> None:
        self._change = change
        self._diffs = diffs
        self._fixed_tests = fixed_tests[:MAX_FIXED_TESTS]
        self._redactor = redactor
        self._lines_by_path: dict[str, list[str]] = {}

    def build(self, part: Sequence[FileDiff], budget: int) -> list[str]:
        """Return the context blocks for `part`, most useful first, with at most `budget` characters in all."""
        included_lines = {diff.path: _get_included_lines(diff) for diff in part}
        blocks = []
        for excerpt in self._find_excerpts(part):
            included_indexes = included_lines.setdefault(excerpt.path, set())
            indexes = [index for index in excerpt.lines if index not in included_indexes]
            if not indexes:
                continue
            block = self._format_excerpt(excerpt._replace(lines=range(indexes[0], indexes[-1] + 1)))
            if len(block) <= budget:
                budget -= len(block)
                included_indexes.update(indexes)
                blocks.append(block)
        return blocks

    def _find_excerpts(self, part: Sequence[FileDiff]) -> Iterator[Excerpt]:
        code_diffs = [diff for diff in part if languages.get_language(diff.path)]
        source_diffs = [diff for diff in code_diffs if not self._change.is_test(diff.path)]
        names = _list_searchable_names(source_diffs)
        paths = self._find_files_mentioning(names, source_diffs)
        test_paths = [path for path in paths if self._change.is_test(path)]
        source_paths = [path for path in paths if path not in test_paths and not is_tooling_path(path)]

        yield from self._fixed_test_excerpts
        if source_diffs:
            candidates = [diff.path for diff in code_diffs if self._change.is_test(diff.path)]
            candidates += [excerpt.path for excerpt in self._fixed_test_excerpts]
            yield from self._find_test_headers(source_diffs[0].path, [*candidates, *test_paths])
        yield from islice(self._find_references(Role.CALLER, names, source_paths), MAX_EXCERPTS_PER_KIND)
        yield from islice(self._find_references(Role.EXISTING_TEST, names, test_paths), MAX_EXCERPTS_PER_KIND)

    @cached_property
    def _fixed_test_excerpts(self) -> list[Excerpt]:
        titles = []
        for name in self._fixed_tests:
            titles += [segment for segment in TEST_NAME_SEPARATOR.split(name) if segment][-1:]
        paths = [path for path in self._find_files_mentioning(titles, self._diffs) if self._change.is_test(path)]
        return list(islice(self._find_references(Role.FIXED_TEST, titles, paths), MAX_FIXED_TESTS))

    def _find_files_mentioning(self, names: Sequence[str], diffs: Sequence[FileDiff]) -> list[str]:
        """Return the files that may contain any of `names`, those nearest to the files in `diffs` first."""
        if not names:
            return []
        changed_paths = [diff.path for diff in diffs]
        changed_languages = {languages.get_language(path) for path in changed_paths} - {None}
        module_names = {get_module_name(path).lower() for path in changed_paths}
        paths = []
        for path in sorted({*self._change.grep_unchanged_files(list(names)), *self._change.files}):
            if languages.get_language(path) in changed_languages and not is_vendored_path(path):
                paths.append(path)
        paths.sort(key=lambda path: (path not in changed_paths, get_subject_name(path) not in module_names))
        return paths[:MAX_SEARCHED_FILES]

    def _find_test_headers(self, source_path: str, candidates: Sequence[str]) -> Iterator[Excerpt]:
        paths = [path for path in dict.fromkeys(candidates) if is_test_file(path) and self._read_lines(path)]
        if not paths:
            language = languages.get_language(source_path)
            all_paths = self._change.head.list_entries()
            paths = [path for path in all_paths if is_test_file(path) and languages.get_language(path) is language]
            if paths:
                paths = [find_nearest_path(source_path, paths)]
        for path in paths[:MAX_TEST_HEADERS]:
            line_count = len(self._read_lines(path))
            if line_count > WHOLE_FILE_LINES:
                line_count = TEST_HEADER_LINES
            yield Excerpt(Role.TEST_HEADER, path, range(line_count))

    def _find_references(self, role: Role, names: Sequence[str], paths: Iterable[str]) -> Iterator[Excerpt]:
        """Yield the function around each line that mentions one of `names`, or else the lines around it."""
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
        for path in paths:
            lines = self._read_lines(path)
            functions = list_functions(path, "\n".join(lines))
            next_index = 0
            for index, line in enumerate(lines):
                if index < next_index or not pattern.search(line):
                    continue
                enclosing = [function for function in functions if index in function.lines]
                # Outside a function, a name in production code is an import or an export.
                if role is Role.CALLER and (not enclosing or enclosing[-1].name in names):
                    continue
                window = range(max(0, index - LINES_BEFORE_MATCH), min(len(lines), index + LINES_AFTER_MATCH))
                if enclosing and len(enclosing[-1].lines) <= MAX_EXCERPT_LINES:
                    window = enclosing[-1].lines
                next_index = window.stop
                yield Excerpt(role, path, window)

    def _read_lines(self, path: str) -> list[str]:
        if path not in self._lines_by_path:
            entry = self._change.head.get_entry(path)
            info = entry and self._change.git.get_object_info(entry.oid)
            text = ""
            if info and info.size <= MAX_FILE_BYTES:
                text = self._change.head.read_text(path)
            self._lines_by_path[path] = split_lines(text)
        return self._lines_by_path[path]

    def _format_excerpt(self, excerpt: Excerpt) -> str:
        # The whole file is redacted, since a private key may start above the excerpt.
        text = self._redactor.redact_source("\n".join(self._read_lines(excerpt.path)), excerpt.path)
        lines = text.split("\n")[excerpt.lines.start : excerpt.lines.stop]
        heading = f"{escape_line(excerpt.path)}, from line {excerpt.lines.start + 1}: {excerpt.role}"
        return "\n".join([heading, *(escape_line(line[:MAX_LINE_WIDTH]) for line in lines)])


def _get_included_lines(diff: FileDiff) -> set[int]:
    return {line.number - 1 for line in diff.lines if line.sign in (Sign.ADDED, Sign.CONTEXT)}


def _list_searchable_names(diffs: Sequence[FileDiff]) -> list[str]:
    names = []
    for diff in diffs:
        for qualified_name in diff.changed_functions:
            *qualifiers, name = qualified_name.split(".")
            # Constructors and operators are called through their class.
            if qualifiers and (name in CONSTRUCTOR_NAMES or name.startswith("__")):
                name = qualifiers[-1]
            if len(name) >= MIN_NAME_LENGTH:
                names.append(name)
    return list(dict.fromkeys(names))[:MAX_SEARCHED_NAMES]
