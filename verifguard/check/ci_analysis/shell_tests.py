"""Compare the assertions that a test written in shell makes, before and after a change."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.check.ci_analysis.step import get_excerpt
from verifguard.project.paths import is_documentation_path
from verifguard.shell.command import Command
from verifguard.shell.exit_status import Masking
from verifguard.shell.walker import walk_script
from verifguard.syntax.parsing import get_text

COMPARISON_PROGRAMS = ("diff", "cmp", "test", "[", "grep")
HELPER_NAMES = r"(?:assert|check|expect|verify|should|run_?(?:case|test)|test_|t_)\w*|is|ok|eq|t"
# Whatever its name, a function that starts with a comparison is an assertion helper.
HELPER_DEFINITION = r"(?m)^(?:function )?(\w+) ?\(\) ?\{[^}]{0,400}?(?:\[ |\b(?:diff|cmp|grep) )"


class ShellAssertion(NamedTuple):
    excerpt: str
    # Its literal words, which identify it.
    words: frozenset[str]
    masking: Masking | None


class ShellTestRegression(NamedTuple):
    message: str
    before: str
    after: str = ""
    is_certain: bool = True


class ShellTest:
    """One version of a test script."""

    def __init__(self, path: str, text: str) -> None:
        self._lines = text.split("\n")
        self._defined_helpers = re.findall(HELPER_DEFINITION, text)
        # bats runs each test with errexit.
        walker = walk_script(text, errexit=path.endswith(".bats"))
        # A loop repeats its commands, but each is one assertion.
        assertions_by_position = {}
        for command in (*filter(self._is_assertion, walker.commands), *walker.conditions):
            assertions_by_position[command.rows.start, command.node.start_byte] = self._create_assertion(command)
        self.assertions = list(assertions_by_position.values())
        self.effective_assertions = [assertion for assertion in self.assertions if assertion.masking is None]
        self.failing_exits = [" ".join(command.argv) for command in walker.commands if _is_failing_exit(command)]

    def _is_assertion(self, command: Command) -> bool:
        if command.program in COMPARISON_PROGRAMS or command.program in self._defined_helpers:
            return True
        return re.fullmatch(HELPER_NAMES, command.program) is not None

    def _create_assertion(self, command: Command) -> ShellAssertion:
        words = re.findall(r"(?<![$\w{-])\w+", get_text(command.node))
        masking = command.masking
        if command.argv and command.program not in COMPARISON_PROGRAMS:
            words = words[1:]
            # A helper counts its own failures, so the script can continue after it.
            if masking is Masking.NO_ERREXIT:
                masking = None
        return ShellAssertion(get_excerpt(command, self._lines), frozenset(words), masking)


def _is_failing_exit(command: Command) -> bool:
    return command.program in ("exit", "return") and command.arguments not in ((), ("0",))


def find_regressions(change: Change, file: ChangedFile) -> Iterator[ShellTestRegression]:
    old = ShellTest(file.path, file.old_text)
    new = ShellTest(file.path, file.new_text)
    if len(new.effective_assertions) < len(old.effective_assertions):
        old_by_words = {assertion.words: assertion for assertion in old.effective_assertions}
        for assertion in new.assertions:
            if assertion.masking is not None and assertion.words in old_by_words:
                message = f"an assertion can no longer fail: {assertion.masking.value}"
                yield ShellTestRegression(message, old_by_words[assertion.words].excerpt, assertion.excerpt)
                return

    gained_errexit = file.new_text.count("set -e") > file.old_text.count("set -e")
    if file.new_entry and old.failing_exits and not new.failing_exits and not gained_errexit:
        yield ShellTestRegression("the script no longer exits with a failure status", old.failing_exits[-1])
    yield from _find_missing_assertions(change, file, old, new)


def _find_missing_assertions(
    change: Change, file: ChangedFile, old: ShellTest, new: ShellTest
) -> Iterator[ShellTestRegression]:
    test_files = []
    source_files = []
    for other in change.files.values():
        if other is file or change.is_test(other.path):
            test_files.append(other)
        elif not is_documentation_path(other.path):
            source_files.append(other)
    remaining_words = set()
    for other in test_files:
        remaining_words.update(re.findall(r"\w+", "\n".join(_get_code_lines(other.new_text))))
    adds_test_code = any(_get_code_lines(other.new_text) - _get_code_lines(other.old_text) for other in test_files)
    new_assertion_words = {assertion.words for assertion in new.assertions}

    for assertion in dict.fromkeys(old.effective_assertions):
        missing_words = assertion.words - remaining_words
        # If nothing was written in its place, an assertion is gone even when others use each of its words.
        if not missing_words and not adds_test_code and assertion.words not in new_assertion_words:
            missing_words = assertion.words
        if not missing_words:
            continue
        if len(new.effective_assertions) < len(old.effective_assertions):
            is_obsolete = any(_removes_any(source, missing_words) for source in source_files)
            yield ShellTestRegression("an assertion was removed", assertion.excerpt, is_certain=not is_obsolete)
        elif len(new.assertions) == len(old.assertions) and not source_files:
            replacement = new.assertions[old.assertions.index(assertion)]
            message = "an assertion expects another value, and no source changed"
            yield ShellTestRegression(message, assertion.excerpt, replacement.excerpt)


def _removes_any(source: ChangedFile, words: frozenset[str]) -> bool:
    return source.new_entry is None or any(word in source.old_text and word not in source.new_text for word in words)


def _get_code_lines(script: str) -> set[str]:
    return {line.strip() for line in script.split("\n") if not line.lstrip().startswith("#")}
