"""Detect that a test now stubs a method of the class under test, and still calls its other methods."""

import re

from verifguard.change_analysis.code_text import get_stem
from verifguard.change_analysis.definitions import Definition
from verifguard.test_model import values
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import get_mock_calls
from verifguard.test_model.test_case import TestCase

# A method with one of these words wraps a clock, a random source or I/O, which a test has reason to replace.
ENVIRONMENT_WORDS = frozenset(
    {
        *("now", "today", "clock", "millis", "nano", "sleep", "wait", "rand", "random", "sample", "uuid", "guid"),
        *("env", "getenv", "environment", "system", "exec", "spawn", "process", "exit", "thread"),
        *("file", "files", "dir", "directory", "open", "read", "write", "print", "println", "puts", "warn", "console"),
        *("http", "client", "socket", "connect", "connection", "request", "download", "upload", "send", "deliver"),
        *("sql", "db", "database", "repository", "save", "publish", "notify", "enqueue"),
    }
)


def find_stubbed_subject_methods(old_test: TestCase, new_test: TestCase) -> list[IrNode]:
    """Return the methods that only `new_test` stubs, of a class that `old_test` calls and its file is named after."""
    file_stem = get_stem(new_test.path).replace("_", "").lower()
    called_classes = {call.receiver.short_name for call in old_test.calls if call.receiver is not None}
    old_stub_names = {method.text for method in old_test.stubbed_methods}
    methods = []
    for method in new_test.stubbed_methods:
        if method.kind != NodeKind.ATTRIBUTE or method.text in old_stub_names or _is_verified(new_test, method):
            continue
        class_name = _get_class_name(method.children[0])
        if class_name and class_name in called_classes and _is_named_after(file_stem, class_name):
            methods.append(method)
    return methods


def accesses_environment(method: Definition) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", method.code)
    return not ENVIRONMENT_WORDS.isdisjoint(map(str.lower, words))


def _get_class_name(instance: IrNode) -> str:
    if instance.short_name in values.TEST_DOUBLE_FACTORIES and instance.arguments:
        return instance.arguments[0].text
    return instance.short_name


def _is_named_after(file_stem: str, class_name: str) -> bool:
    return re.fullmatch(rf"(?:test)?{re.escape(class_name.lower())}(?:\w*tests?|spec|it)?", file_stem) is not None


def _is_verified(test: TestCase, method: IrNode) -> bool:
    """Return whether the stub is a message expectation, which adds a requirement."""
    return any(assertion.subject.contains(get_mock_calls(method)) for assertion in test.assertions)
