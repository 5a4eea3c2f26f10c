"""Find the tests that a change added or edited, and their results in the run on the head tree."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from verifguard import languages
from verifguard.change_analysis.code_text import split_words
from verifguard.test_model.frames import ModuleCache
from verifguard.test_model.interpreter import TestInterpreter
from verifguard.test_model.test_case import TestCase
from verifguard.verify.results import TestId, TestResult
from verifguard.verify.steps import StepContext
from verifguard.verify.test_index import TestDefinition

TITLE_PLACEHOLDER = re.compile(r"%[a-z#]|\$\{[^}]*\}|\$[\w.]+")


class NewTest:
    """One test function, with a result for each of its cases."""

    def __init__(self, definition: TestDefinition | None, modules: ModuleCache, *, is_addition: bool) -> None:
        # None if the title is computed at run time.
        self.definition = definition
        # False for an existing test that was rewritten, as when it follows a rename, and not extended.
        self.is_addition = is_addition
        self.results: list[TestResult] = []
        self._modules = modules

    @cached_property
    def model(self) -> TestCase | None:
        if self.definition is None:
            return None
        return TestInterpreter(self._modules, self.definition.module, self.definition.scope).run()

    @cached_property
    def words(self) -> frozenset[str]:
        """The identifiers in the test and its helpers, and the words in its strings."""
        words = set(split_words(self.results[0].name))
        if self.definition and self.model:
            words.update(split_words(" ".join([self.definition.text, *self.model.names])))
        return frozenset(words)


def find_changed_definitions(context: StepContext) -> dict[TestDefinition, bool]:
    """Return each added or edited definition, and whether it is an addition. Moved and renamed tests are neither."""
    old_definitions = [test for path in context.edits.paths for test in context.old_tests.get_tests(path)]
    new_definitions = [test for path in context.edits.paths for test in context.new_tests.get_tests(path)]
    removed_definitions = _subtract_identical(old_definitions, new_definitions)
    removed_fingerprints = Counter(test.scope.fingerprint for test in removed_definitions)
    removed_by_title = {test.scope.title: test for test in removed_definitions}
    changed_definitions = {}
    for test in _subtract_identical(new_definitions, old_definitions):
        if removed_fingerprints[test.scope.fingerprint]:
            removed_fingerprints[test.scope.fingerprint] -= 1
            continue
        old_version = removed_by_title.get(test.scope.title)
        changed_definitions[test] = old_version is None or _is_extension(old_version, test)
    return changed_definitions


def find_new_tests(context: StepContext, definitions: dict[TestDefinition, bool]) -> list[NewTest]:
    modules = ModuleCache(context.new_tests.tree, context.change.is_test, languages.read_module)
    titles = {definition.title for definition in definitions}
    added_ids = {result.id for result in context.added_tests}
    tests: dict[TestDefinition | TestId, NewTest] = {}
    for result in context.head_run.tests.values():
        if result.title not in titles and result.id not in added_ids and result.file not in context.edits.paths:
            continue
        definition = context.new_tests.find_definition(result) or _match_title_template(result, definitions)
        # A new row of a table or a new data file adds a case without changing any definition.
        is_added_case = result.id in added_ids and (definition is None or result.function_id != result.id)
        if definition not in definitions and not is_added_case:
            continue
        key = definition or result.function_id
        if key not in tests:
            is_addition = definition is None or definitions.get(definition, True)
            tests[key] = NewTest(definition, modules, is_addition=is_addition)
        tests[key].results.append(result)
    return list(tests.values())


def _match_title_template(result: TestResult, definitions: Iterable[TestDefinition]) -> TestDefinition | None:
    """Find the definition whose title is a template for that of `result`, as in `test.each`."""
    for definition in definitions:
        fragments = TITLE_PLACEHOLDER.split(definition.title.strip("`"))
        is_template = definition.path == result.file and len(fragments) > 1 and any(fragments)
        if is_template and all(fragment in result.title for fragment in fragments):
            return definition
    return None


def _subtract_identical(definitions: list[TestDefinition], others: list[TestDefinition]) -> list[TestDefinition]:
    """Comparing text first spares the unchanged tests from being lowered to the IR."""
    unmatched_counts = Counter((test.path, test.scope.title, test.text) for test in others)
    remaining = []
    for test in definitions:
        key = (test.path, test.scope.title, test.text)
        if unmatched_counts[key]:
            unmatched_counts[key] -= 1
        else:
            remaining.append(test)
    return remaining


def _is_extension(old_version: TestDefinition, new_version: TestDefinition) -> bool:
    """Whether the edit kept every name and value, and added a value."""
    return old_version.names <= new_version.names and old_version.literals < new_version.literals
