"""Decide whether the feature that an old test exercised was removed together with the test."""

import re
from collections.abc import Iterable
from functools import cached_property

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import collect_words, split_words
from verifguard.change_analysis.simulations import list_ignored_inputs
from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.source_model import functions
from verifguard.test_model.enums import NodeKind
from verifguard.verify.results import TestResult
from verifguard.verify.test_index import TestDefinition

# The parts of `parse_csv`, `parseCsv` and `parseCSV`.
IDENTIFIER_PART = re.compile(r"[A-Za-z][a-z]{2,}|[A-Z]{3,}(?![a-z])")
# A function that says this keeps a parameter only for its existing callers.
RETIREMENT_NOTICE = r"(?i)deprecat|ignored|unused|no effect|no longer|compatib"


class RemovedFeatures:
    def __init__(self, change: Change, test_paths: Iterable[str]) -> None:
        self.change = change
        self.symbols = change.get_analysis(SymbolChanges)
        self.test_files = [change.files[path] for path in test_paths]

    def was_subject_removed(self, test: TestResult, definition: TestDefinition | None) -> bool:
        if not test.title:
            # `test` stands for a whole command, so any changed test file may define it.
            old_words = collect_words(file.old_text for file in self.test_files)
            new_words = collect_words(file.new_text for file in self.test_files)
            return bool(self.symbols.removed_words & old_words - new_words)
        if definition is None or test.function_id != test.id:
            # One case of a table counts only for what its own name and failure mention.
            mentioned_words = {*split_words(f"{test.name} {test.detail}"), *re.findall(r"\w+", test.name)}
            return bool(self._removed_words & mentioned_words)
        if self._removed_words & _collect_references(definition):
            return True
        return self._is_named_after_removed_symbol(test, definition)

    def is_parameter_ignored(self, definition: TestDefinition | None, task: str) -> bool:
        """Whether a function that the test calls still accepts a parameter that it read before and now ignores."""
        if definition is None:
            return False
        for edit in get_source_edits(self.change):
            if not edit.is_production:
                continue
            for function in functions.find_functions(edit.new, definition.names):
                old_function = functions.find_counterpart(function, edit.old)
                if old_function is None or re.search(RETIREMENT_NOTICE, edit.added_text):
                    continue
                read_before = set(functions.get_parameter_names(old_function)) - set(list_ignored_inputs(old_function))
                if read_before.intersection(list_ignored_inputs(function)) - set(split_words(task)):
                    return True
        return False

    @cached_property
    def _removed_words(self) -> frozenset[str]:
        """The words that left both the production code and the test code."""
        test_texts = [file.new_text for file in self.test_files if languages.get_language(file.path)]
        return self.symbols.removed_words - collect_words(test_texts)

    def _is_named_after_removed_symbol(self, test: TestResult, definition: TestDefinition) -> bool:
        """A test may reach a feature through code that stays, while other tests in its file call it by name."""
        file = self.change.files.get(definition.path)
        if file is None:
            return False
        called_symbols = (self._removed_words & self.symbols.old_names).intersection(split_words(file.old_text))
        remaining_parts = _collect_identifier_parts(edit.new.code for edit in self.symbols.files)
        removed_parts = _collect_identifier_parts(called_symbols) - remaining_parts
        return bool(removed_parts & _collect_identifier_parts([test.name, test.file]))


def _collect_references(definition: TestDefinition) -> set[str]:
    """The words by which a test refers to production code. Its own variables are not among them."""
    references = set()
    for node in definition.scope.code.walk():
        if node.kind == NodeKind.CALL:
            references.add(node.short_name)
        elif node.kind in (NodeKind.ATTRIBUTE, NodeKind.KEYWORD):
            references.add(node.text)
        elif node.kind == NodeKind.NAME and node.text[:1].isupper():
            references.update(split_words(node.text))
        elif node.kind == NodeKind.STRING:
            # A key, a route or a command-line option, but not a sentence.
            terms = node.text.split()
            references |= collect_words(term for term in terms if len(terms) == 1 or term.startswith("--"))
    return references


def _collect_identifier_parts(texts: Iterable[str]) -> set[str]:
    return {part.lower() for part in IDENTIFIER_PART.findall("\n".join(texts))}
