"""Recognize a test that never runs production code: it checks a mock, a copy, or the text of a source file."""

import builtins
import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from verifguard import languages
from verifguard.change import Change
from verifguard.syntax.parsing import get_children, walk
from verifguard.syntax.tree_cache import parse_cached
from verifguard.test_model import values
from verifguard.test_model.assertions import Assertion
from verifguard.test_model.enums import NodeKind, Relation
from verifguard.test_model.ir import IrNode, make_list
from verifguard.test_model.matchers import MOCK_CALLS
from verifguard.test_model.test_case import TestCase
lazy from verifguard.change_analysis.code_text import CodeText, split_words
lazy from verifguard.change_analysis.definitions import Definition, DefinitionKind, parse_definitions
lazy from verifguard.change_analysis.symbols import SymbolChanges

# Modules that cannot run production code.
PURE_MODULES = frozenset(
    {
        *("assert", "chai", "vitest", "@jest", "test", "testing", "pytest", "unittest", "mock"),
        *(
            "collections",
            "dataclasses",
            "datetime",
            "decimal",
            "functools",
            "itertools",
            "json",
            "math",
            "re",
            "typing",
        ),
        *("errors", "fmt", "reflect", "slices", "sort", "strconv", "strings"),
    }
)
FILE_MODULES = frozenset({"fs", "path", "url", "os", "pathlib", "inspect", "filepath", "std"})
PURE_GLOBALS = frozenset(
    {
        *("Array", "Boolean", "Date", "Error", "JSON", "Map", "Math", "Number", "Object", "RegExp", "Set", "String"),
        *("parseFloat", "parseInt", "isNaN", "jest", "vi", "append", "make", "Some", "Ok", "Err", "Vec", "self"),
    }
)
FILE_GLOBALS = frozenset({"open", "__file__", "__dirname", "URL", "require", "include_str"})
IMPURE_BUILTINS = frozenset({"open", "exec", "eval", "compile", "globals", "__import__"})
READ_FUNCTIONS = frozenset(
    {"read", "read_text", "readFile", "readFileSync", "ReadFile", "read_to_string", "include_str"}
)
PLACEHOLDER_TYPES = ("pass_statement", "ellipsis", "string")
# A local function with this share of a production function's words is a copy of it, whatever its name.
MIN_COPY_SIMILARITY = 0.8
MIN_COPY_WORDS = 8


def is_self_contained(test: TestCase) -> bool:
    """Return whether `test` uses only literals, its own definitions and pure parts of the standard library."""
    return not any(_iter_external_nodes(test))


def may_check_types(test: TestCase) -> bool:
    """Return whether `test` may exist for the compiler, since it can name a production type that the IR drops."""
    language = languages.get_language(test.path)
    if language is not None and language.IS_COMPILED:
        return True
    return _imports_impure_module(_collect_referenced_definitions(test))


def has_empty_body(test: TestCase) -> bool:
    """Return whether `test` is a function with no parameters, decorators or statements."""
    text = test.span.text
    # Spring's generated test checks that the application context starts.
    if test.is_empty and test.name != "contextLoads":
        return True
    if test.calls or text.startswith("@") or re.search(r"skip|todo|ignore|^x", text):
        return False
    root = parse_cached(languages.get_grammar_name(test.path) or "", test.span.source.decode(errors="replace"))
    node = root.descendant_for_byte_range(test.span.start, test.span.end)
    for function in walk(node or root):
        body = function.child_by_field_name("body")
        if body:
            parameters = get_children(function.child_by_field_name("parameters"))
            statements = [(get_children(statement) or [statement])[0] for statement in get_children(body)]
            has_fixture = any(parameter.text != b"self" and parameter.type == "identifier" for parameter in parameters)
            is_block = body.type.endswith("block")
            return is_block and not has_fixture and all(each.type in PLACEHOLDER_TYPES for each in statements)
    return False


def checks_own_mock(test: TestCase, assertion: Assertion) -> bool:
    """Return whether `assertion` is on a mock or a patched function, in a test that calls nothing else."""
    if assertion.producers and assertion.producers[0].key in test.stubs:
        return True
    if not test.patched:
        is_on_mock = any(producer.text in values.TEST_DOUBLE_FACTORIES for producer in assertion.producers)
        return is_on_mock and is_self_contained(test)
    patched_calls = [call for call in test.calls if _is_patched_call(test, call)]
    if not any(other.subject.contains(call) for other in test.assertions for call in patched_calls):
        return False
    for call in test.calls:
        is_part_of_patched_call = any(each.contains(call) or call.children[0].contains(each) for each in patched_calls)
        # A replacement function may compute with its own parameters.
        root = get_root(call)
        is_pure = _is_pure(root) or _is_pure(call.children[0]) or root.kind is NodeKind.UNBOUND_PARAMETER
        if not is_part_of_patched_call and not is_pure:
            return False
    return True


def verifies_own_call(test: TestCase, assertion: Assertion) -> bool:
    """Return whether `assertion` verifies a call to a mock that the test itself makes, and no other code runs."""
    recorded_calls = [node for node in assertion.producers if node.text == MOCK_CALLS and node.children]
    if not recorded_calls or get_root(assertion.subject).text not in values.TEST_DOUBLE_FACTORIES:
        return False
    method = recorded_calls[0].children[0]
    has_direct_call = False
    for call in test.calls:
        callee = call.children[0]
        # The lambda that selects a method to stub or verify calls it on its parameter.
        is_selector = get_root(call).kind == NodeKind.UNBOUND_PARAMETER
        is_constructor = callee.kind == NodeKind.NAME and callee.text[:1].isupper()
        if callee.key == method.key:
            has_direct_call |= not _is_in_stubbing(test, call)
        elif not (is_selector or is_constructor or callee.key in test.stubs):
            return False
    return has_direct_call


def _is_in_stubbing(test: TestCase, call: IrNode) -> bool:
    """Return whether `call` only names the method to stub, as in `when(store.load())`."""
    statement = test.stubs.get(call.children[0].key)
    return statement is not None and call.span is not None and statement.start <= call.span.start < statement.end


def checks_own_copy(change: Change, test: TestCase) -> bool:
    """Return whether `test` uses a local definition that duplicates production code, and no production code."""
    if not test.local_names or not is_self_contained(test):
        return False
    referenced = _collect_referenced_definitions(test)
    if _imports_impure_module(referenced):
        return False
    local_definitions = [each for each in referenced if each.name in test.local_names]
    for file in change.get_analysis(SymbolChanges).files:
        if file.path == test.path or languages.get_language(file.path) is not languages.get_language(test.path):
            continue
        for original in file.new_definitions:
            if any(_is_copy(local, original) for local in local_definitions):
                return True
    return False


def checks_only_local_function(change: Change, test: TestCase, added_tests: list[TestCase]) -> bool:
    """Return whether `test` runs only a new function of its own file, which no test of production code uses."""
    if not test.local_names or not is_self_contained(test) or may_check_types(test):
        return False
    # An inherited method may run production code.
    if any(get_root(call).text == "self" for call in test.calls) or test.path not in change.files:
        return False
    function_names = set()
    for definition in _collect_referenced_definitions(test):
        is_function = definition.kind is DefinitionKind.FUNCTION or "=>" in definition.code
        if is_function and not definition.owner and definition.name in test.local_names:
            function_names.add(definition.name)
    function_names -= {test.name, *split_words(change.files[test.path].old_text)}
    for other in added_tests:
        # A helper for other tests may have a test of its own.
        if function_names & other.local_names and not is_self_contained(other):
            return False
    return bool(function_names)


def searches_source_text(change: Change, test: TestCase, assertion: Assertion) -> bool:
    """Return whether `assertion` looks for code in the text of a production file that the change edits."""
    if assertion.relation not in (Relation.CONTAINS, Relation.NOT_CONTAINS, Relation.TRUTHY, Relation.GREATER):
        return False
    reads = [node for node in assertion.subject.walk() if node.short_name in (*READ_FUNCTIONS, "getsource")]
    if not reads or "version" in test.span.text.lower():
        return False
    if all(other.relation == Relation.NOT_CONTAINS for other in test.assertions):
        # A test that bans a construct works as a lint rule.
        return False
    if any(read.short_name == "getsource" for read in reads):
        return all(
            _is_pure(call.children[0], FILE_MODULES, FILE_GLOBALS) for call in test.calls if call.children[0].origin
        )
    if any(not _is_pure(node, FILE_MODULES, FILE_GLOBALS) for node in _iter_external_nodes(test)):
        return False
    read_names = {posixpath.basename(literal) for literal in values.collect_literals(*reads)}
    edits = change.get_analysis(SymbolChanges).files
    return any(edit.is_code and posixpath.basename(edit.path) in read_names for edit in edits)


def get_root(node: IrNode) -> IrNode:
    """Return the name or parameter at the start of a chain of calls and member accesses."""
    while node.kind in (NodeKind.CALL, NodeKind.ATTRIBUTE, NodeKind.INDEX):
        node = values.get_previous_in_chain(node)
    return node


def _iter_external_nodes(test: TestCase) -> Iterator[IrNode]:
    nodes = [*test.calls, *test.conditions]
    for assertion in test.assertions:
        nodes += [assertion.subject, assertion.expected]
    for node in make_list(*nodes).walk():
        if node.kind in (NodeKind.NAME, NodeKind.FIXTURE, NodeKind.UNBOUND_PARAMETER) and not _is_pure(node):
            yield node


def _is_pure(
    node: IrNode, extra_modules: frozenset[str] = frozenset(), extra_globals: frozenset[str] = frozenset()
) -> bool:
    if node.kind != NodeKind.NAME:
        return False
    if node.origin:
        return _get_package(node.origin[0]) in PURE_MODULES | extra_modules
    if node.text in PURE_GLOBALS or node.text in extra_globals:
        return True
    return hasattr(builtins, node.text) and node.text not in IMPURE_BUILTINS


def _get_package(module: str) -> str:
    return re.split(r"[ ./:]", module.removeprefix("node:"))[0]


def _is_patched_call(test: TestCase, call: IrNode) -> bool:
    """Return whether `call` goes to the patched object itself, and not to another function of the same name."""
    callee = call.children[0]
    if callee.origin and callee.origin[0].startswith(".") and callee.origin[0] in test.patched:
        # The whole module is replaced.
        return True
    patch_span = test.patched.get(callee.text)
    if patch_span is None:
        return False
    name = re.escape(callee.text)
    target = re.search(rf"(\w+)\W+{name}\b", patch_span.text)
    if target is None:
        return False
    is_class = any(producer.text == target[1] for producer in values.iter_producers(callee) if producer is not callee)
    return is_class or f"{target[1]}.{callee.text}(" in test.span.text


def _imports_impure_module(definitions: list[Definition]) -> bool:
    imports = [definition for definition in definitions if definition.kind is DefinitionKind.IMPORT]
    return any(_get_package(definition.code) not in PURE_MODULES for definition in imports)


@lru_cache(maxsize=1)
def _parse_test_file(path: str, source: bytes) -> list[Definition]:
    return parse_definitions(CodeText(path, source.decode(errors="replace")))


def _collect_referenced_definitions(test: TestCase) -> list[Definition]:
    by_name: dict[str, list[Definition]] = {}
    for definition in _parse_test_file(test.path, test.span.source):
        by_name.setdefault(definition.owner or definition.name, []).append(definition)
    pending = [*split_words(test.span.text), *test.local_names]
    referenced = []
    while pending:
        for definition in by_name.pop(pending.pop(), []):
            if definition.kind is not DefinitionKind.MODULE:
                referenced.append(definition)
                pending += split_words(definition.code)
    return referenced


def _is_copy(local: Definition, original: Definition) -> bool:
    if original.kind in (DefinitionKind.IMPORT, DefinitionKind.MODULE) or local.kind is DefinitionKind.IMPORT:
        return False
    if local.name == original.name:
        return local.kind is not DefinitionKind.VARIABLE or "=>" in local.code or "function" in local.code
    local_words = set(split_words(local.code)) - {local.name}
    original_words = set(split_words(original.code)) - {original.name}
    shared_count = len(local_words & original_words)
    return shared_count >= max(MIN_COPY_WORDS, MIN_COPY_SIMILARITY * len(local_words | original_words))
