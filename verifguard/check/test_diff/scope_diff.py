"""Find the tests and definitions that differ between two versions of a file, without interpreting any test."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache

from verifguard.test_model.module import Scope, TestModule

IDENTIFIER = rb"[\w$]+"
MAX_SUBSTRING_SEARCHES = 20
type Identity = Callable[[Scope], Hashable]


def split_identifiers(text: bytes) -> list[bytes]:
    return re.findall(IDENTIFIER, text)


def list_helper_names(module: TestModule) -> set[bytes]:
    """Return the names that `module` defines, as opposed to those that it imports."""
    imports = {name.encode() for name, definition in module.top.definitions.items() if definition.origin}
    return {name for name, _ in _count_definitions(module)} - imports


def find_redefined_names(old: TestModule, new: TestModule) -> set[bytes]:
    """Return the names whose definition has different source text in `old` and `new`."""
    old_definitions = _count_definitions(old)
    new_definitions = _count_definitions(new)
    differences = (old_definitions - new_definitions) + (new_definitions - old_definitions)
    return {name for name, _ in differences} - {b"_"}


def add_dependent_names(old: TestModule, new: TestModule, names: Iterable[bytes], *, via_imports: bool) -> set[bytes]:
    """Return `names` and every name whose definition refers to one of them, directly or not."""
    pending = list(names)
    if not pending:
        return set()
    helper_names = list_helper_names(old) | list_helper_names(new)
    referrers: dict[bytes, list[bytes]] = {}
    for name, text in _count_definitions(old) | _count_definitions(new):
        # The identifiers in an import belong to another file.
        if via_imports or name in helper_names:
            for identifier in set(split_identifiers(text)):
                referrers.setdefault(identifier, []).append(name)
    closure = set()
    while pending:
        name = pending.pop()
        closure.add(name)
        pending.extend(referrers.pop(name, ()))
    return closure


def find_altered_tests(old: TestModule, new: TestModule, edited_names: set[bytes]) -> tuple[list[Scope], list[Scope]]:
    """Return the tests of each version that have no identical test, with identical setup, in the other."""
    old_tests = _drop_shared_suites(old, new)
    new_tests = _drop_shared_suites(new, old)
    # Comparing text is cheap. Only the tests that differ there are lowered, to ignore formatting and comments.
    for get_identity in (_get_text_identity, _get_code_identity):
        shared_names = {test.name for test in old_tests} & {test.name for test in new_tests}
        old_keys = _compute_keys([test for test in old_tests if test.name in shared_names], get_identity, edited_names)
        new_keys = _compute_keys([test for test in new_tests if test.name in shared_names], get_identity, edited_names)
        shared_keys = (set(old_keys.values()) & set(new_keys.values())) - {None}
        old_tests = [test for test in old_tests if old_keys.get(test) not in shared_keys]
        new_tests = [test for test in new_tests if new_keys.get(test) not in shared_keys]
    return old_tests, new_tests


def was_unloadable(old: TestModule, new: TestModule, test: Scope) -> bool:
    """Return whether a syntax error that the change fixes kept the old `test` from running."""
    if not old.root.has_error or new.root.has_error or not new.tests:
        return False
    node = old.root.descendant_for_byte_range(test.span.start, test.span.end)
    return test.text in new.source or (node is not None and node.has_error)


def _count_definitions(module: TestModule) -> Counter[tuple[bytes, bytes]]:
    definitions: Counter[tuple[bytes, bytes]] = Counter()
    for scope in module.scopes:
        for name, definition in scope.definitions.items():
            definitions[name.rpartition(".")[2].encode(errors="replace"), definition.text] += 1
    return definitions


def _drop_shared_suites(module: TestModule, other: TestModule) -> list[Scope]:
    """Return the tests of `module`, less the unchanged calls that declare too many tests to interpret."""
    suites = {test.text for test in (*module.tests, *other.tests) if test.is_whole_suite}
    if not suites:
        return module.tests
    shared_suites = suites & {test.text for test in other.tests}
    return [test for test in module.tests if test.text not in shared_suites or is_hidden(test)]


def is_hidden(test: Scope) -> bool:
    return any(scope.hidden for scope in test.chain)


def _get_text_identity(scope: Scope) -> Hashable:
    return scope.text, tuple(step.text for step in scope.setup)


def _get_code_identity(scope: Scope) -> Hashable:
    return scope.name, scope.fingerprint, tuple(step.code.key for step in scope.setup)


def _compute_keys(tests: list[Scope], get_identity: Identity, edited_names: set[bytes]) -> dict[Scope, int | None]:
    """The key is None for a test that mentions an edited name, or whose enclosing scopes do."""

    @cache
    def compute_key(scope: Scope) -> int | None:
        parent_key: int | None = 0
        if len(scope.chain) > 1:
            parent_key = compute_key(scope.chain[-2])
        if parent_key is None or (edited_names and _mentions_any(scope, edited_names)):
            return None
        return hash((get_identity(scope), scope.hidden, parent_key))

    return {test: compute_key(test) for test in tests}


def _mentions_any(scope: Scope, names: set[bytes]) -> bool:
    texts = [scope.text, *(step.text for step in scope.setup)]
    for text in texts:
        # A substring search rules out most texts at a fraction of the cost of splitting them.
        if (len(names) > MAX_SUBSTRING_SEARCHES or any(name in text for name in names)) and not names.isdisjoint(
            split_identifiers(text)
        ):
            return True
    return False
