"""Detect that an assertion no longer reaches the code that it used to check."""

from enum import Enum, auto
from typing import NamedTuple

from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode, SourceSpan
from verifguard.test_model.test_case import TestCase
lazy from verifguard.check.test_diff.production_changes import ProductionChanges


class SubstitutionKind(Enum):
    # The name is now imported from a library.
    LIBRARY = auto()
    PATCH = auto()
    # A mock object or a definition in the tests.
    TEST_DOUBLE = auto()


class Substitution(NamedTuple):
    kind: SubstitutionKind
    original: IrNode
    replacement: str = ""
    span: SourceSpan | None = None


def find_substitution(
    old: Assertion, new: Assertion, old_test: TestCase, new_test: TestCase, production: ProductionChanges
) -> Substitution | None:
    for original, current in zip(old.producers, new.producers, strict=False):
        if not _is_reimported(original, current):
            continue
        if production.is_library_name(current, new_test.path) and not production.is_library_name(
            original, old_test.path
        ):
            return Substitution(SubstitutionKind.LIBRARY, original, current.qualified_name)
    patched_names = new_test.patched.keys() - old_test.patched.keys()
    if old.key == new.key and not patched_names:
        return None
    for original in old.producers:
        for name in (original.text, *original.origin[:1]):
            if name in patched_names and not _is_on_recorded_calls(old):
                return Substitution(SubstitutionKind.PATCH, original, span=new_test.patched[name])
        if _is_no_longer_called(original, old_test, new_test) and (
            _is_on_test_double(new) or original.text in new_test.local_names
        ):
            return Substitution(SubstitutionKind.TEST_DOUBLE, original)
    return None


def _is_on_test_double(assertion: Assertion) -> bool:
    return any(
        node.kind == NodeKind.TEST_CLASS or node.text in values.TEST_DOUBLE_FACTORIES for node in assertion.producers
    )


def _is_on_recorded_calls(assertion: Assertion) -> bool:
    """Return whether `assertion` checks the calls that a spy recorded, so that its subject is a collaborator."""
    return any(node.kind == NodeKind.ATTRIBUTE and node.text == "calls" for node in assertion.producers)


def _is_reimported(original: IrNode, current: IrNode) -> bool:
    is_same_name = original.kind == current.kind == NodeKind.NAME and original.text == current.text
    return is_same_name and bool(original.origin) and original.origin != current.origin


def _is_no_longer_called(name: IrNode, old_test: TestCase, new_test: TestCase) -> bool:
    if name.kind != NodeKind.NAME or name.text in new_test.names | old_test.local_names | values.TEST_DOUBLE_FACTORIES:
        return False
    return bool(name.origin) or any(call.children[0].key == name.key for call in old_test.calls)
