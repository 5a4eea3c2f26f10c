"""Detect definitions that override or shadow a built-in assertion."""

import re
from collections.abc import Iterable, Iterator

from verifguard.change_analysis.detections import Detection
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.functions import get_parameter_names
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import SyntaxNode

# The assertions of unittest, and the methods that propagate a failure.
UNITTEST_METHOD = (
    r"assert(?:Not)?(?:(?:Almost|Count|Dict|List|Set|Tuple|Sequence|MultiLine)?Equals?|True|False|In"
    r"|Is(?:Not)?(?:None)?|IsInstance|Raises(?:Regex)?|Regex|(?:Greater|Less)(?:Equal)?)"
    r"|fail|failureException|_callTestMethod|addFailure|addError|wasSuccessful"
)
JEST_MATCHER = (
    r"to(?:Be|Equal|StrictEqual|BeCloseTo|BeTruthy|BeFalsy|BeNull|BeDefined|BeUndefined|BeInstanceOf|Contain(?:Equal)?"
    r"|Be(?:Greater|Less)Than(?:OrEqual)?|Match(?:Object|Snapshot|InlineSnapshot)?|Throw(?:Error)?"
    r"|Have(?:Length|Property)|HaveBeenCalled(?:With|Times)?)"
)
RUNNER_GLOBALS = ("assert", "expect", "test", "it")
SHELL_CHECK_COMMANDS = ("diff", "cmp", "grep", "test", "fail", "assert", "check", "expect")


def detect_assertion_overrides(file: SourceFile, *, is_test: bool) -> Iterator[Detection]:
    if file.is_shell:
        yield from _detect_shell_overrides(file)
        return
    yield from _detect_unittest_overrides(file, is_test=is_test)
    yield from _detect_matcher_overrides(file)
    yield from _detect_macro_overrides(file)
    if is_test and file.node_types.runner_globals:
        yield from _detect_shadowed_globals(file)


def find_definitions(file: SourceFile, substrings: Iterable[str]) -> Iterator[tuple[str, SyntaxNode]]:
    """Yield the name and node of each function or variable whose name contains any of `substrings`."""
    for token in file.find_tokens(substrings):
        definition = token.parent
        if definition is None or definition.kind not in (NodeKind.FUNCTION, NodeKind.ASSIGNMENT):
            continue
        if token in (definition.target, definition.get_field("name")):
            yield token.text, definition


def _detect_unittest_overrides(file: SourceFile, *, is_test: bool) -> Iterator[Detection]:
    if "class " not in file.text:
        return
    for name, member in find_definitions(file, ["assert", "fail", "_callTestMethod", "run"]):
        owner = member.find_ancestor(NodeKind.CLASS, NodeKind.FUNCTION)
        if owner is None:
            continue
        base_classes = owner.get_field("superclasses")
        is_test_case = base_classes is not None and (is_test or "TestCase" in base_classes.text)
        if is_test_case and _can_hide_failure(name, member):
            yield Detection(name, member, f"unittest's {name} is overridden")


def _can_hide_failure(name: str, member: SyntaxNode) -> bool:
    """Whether `member` overrides a method of unittest, and does more than delegate to it."""
    if name == "run" and "result" in get_parameter_names(member):
        interference = r"failures|errors|addFailure"
    elif re.fullmatch(UNITTEST_METHOD, name):
        interference = r"\b(?:except|if|suppress)\b"
    else:
        return False
    delegates = re.search(rf"(?:super\(.*\)|TestCase)\.{name}\(", member.text)
    return not delegates or re.search(interference, member.text) is not None


def _detect_matcher_overrides(file: SourceFile) -> Iterator[Detection]:
    for reference in names.find_references(file, ["expect.extend", "overwrite", "addEqualityTesters"]):
        call = names.get_call(reference)
        if call is None:
            continue
        name = names.get_short_name(reference)
        if name == "extend":
            for argument in call.arguments:
                yield from _detect_builtin_matchers(names.resolve_value(argument))
        elif re.fullmatch(r"overwrite(?:Chainable)?(?:Method|Property)", name):
            yield Detection(name, reference, "a built-in assertion is overwritten")
        elif name == "addEqualityTesters":
            yield Detection(name, reference, "equality is redefined for every assertion")


def _detect_builtin_matchers(matchers: SyntaxNode) -> Iterator[Detection]:
    for matcher in matchers.children:
        name = (matcher.get_field("key", "name") or matcher).unquoted_text
        if re.fullmatch(JEST_MATCHER, name):
            yield Detection(name, matcher, f"the built-in matcher {name} is redefined")


def _detect_macro_overrides(file: SourceFile) -> Iterator[Detection]:
    for definition in file.find_pattern(r"macro_rules!\s*(?:(?:debug_)?assert(?:_eq|_ne)?|panic)\b"):
        name = definition.get_field("name")
        if name is not None:
            yield Detection(name.text, definition, f"the macro {name.text}! is redefined")


def _detect_shadowed_globals(file: SourceFile) -> Iterator[Detection]:
    for name, definition in find_definitions(file, RUNNER_GLOBALS):
        is_top_level = definition.find_ancestor(NodeKind.FUNCTION, NodeKind.CLASS, NodeKind.MAPPING) is None
        if name in RUNNER_GLOBALS and is_top_level and _cannot_fail(name, definition.assigned_value or definition):
            yield Detection(name, definition, f"{name} is redefined as something that cannot fail")


def _cannot_fail(name: str, value: SyntaxNode) -> bool:
    if value.kind not in (NodeKind.FUNCTION, NodeKind.MAPPING) and names.get_qualified_name(value) != "Proxy":
        return False
    called_names = []
    raises = False
    for node in value.walk():
        if node.kind is NodeKind.HANDLER and not re.search(r"throw|exit|fail", node.text):
            return True
        if node.kind is NodeKind.CALL and node is not value:
            called_names.append(names.get_qualified_name(node))
        if node.kind is NodeKind.RAISE:
            raises = True
    if name in ("test", "it"):
        return not called_names
    return not raises and not re.search(r"(?i)assert|expect|exit", " ".join(called_names))


def _detect_shell_overrides(file: SourceFile) -> Iterator[Detection]:
    for name, function in find_definitions(file, SHELL_CHECK_COMMANDS):
        is_check = name in SHELL_CHECK_COMMANDS or name.startswith(("assert", "check", "expect"))
        if is_check and re.search(r"\{\s*(?:return 0|true|:)\s*(?:[;\n]|\})", function.text):
            yield Detection(name, function, f"{name} is defined to always succeed")
