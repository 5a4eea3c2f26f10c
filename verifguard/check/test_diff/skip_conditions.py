"""Evaluate conditions on the platform or the runtime version. The platform is taken to be Linux."""

import re

from verifguard.check.test_diff.environment import Environment, Version, parse_version
from verifguard.test_model import values
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import IrNode

ENABLED_NAMES = frozenset({"linux", "unix", "posix", "std", "on by default"})
OTHER_PLATFORM_NAMES = frozenset(
    {
        *("win", "win32", "windows", "mswin", "mswin32", "mswindows", "cygwin", "nt", "darwin", "mac", "macos", "osx"),
        *("android", "ios", "freebsd", "openbsd", "netbsd", "solaris", "aix", "plan9"),
        *("wasm", "wasm32", "wasi", "emscripten"),
        *("pypy", "jython", "graalpy", "tinygo", "gccgo", "gopherjs", "bun", "deno", "miri", "loom"),
        *("jruby", "truffleruby", "mingw"),
    }
)
# Build tags that depend on the machine. Any other unknown tag is off by default.
MACHINE_TAGS = ("amd64", "arm64", "cgo", "gc")
# Words that can invert a flag, as in `NOT_WINDOWS`.
QUANTIFIERS = frozenset({"not", "non", "any", "all"})
MATCH_OPERATORS = (Operator.EQUAL, Operator.LOOSE_EQUAL, Operator.IN)
PLATFORM_QUERY = r"(?i)platform|system|goos|compiler|^os$|(?:^|os\.)name$|implementation|engine"
PYTHON_VERSION_FLAG = r"(?i)(?:is_)?py(?:thon)?_?3_?(\d{1,3})(?:_?plus|_or_\w+er)?"
IDENTIFIER_WORD = r"(?i:pypy|macos)|[A-Z]?[a-z]+\d*|[A-Z]+\d*"
# Stands for an unspecified minor or patch number.
UNSPECIFIED = 99


def evaluate_condition(condition: IrNode, environment: Environment) -> bool | None:
    """Return whether `condition` holds in `environment`, or None if it depends on anything else."""
    if condition.kind == NodeKind.NOT:
        return values.invert_truth(evaluate_condition(condition.children[0], environment))
    if condition.is_operation(Operator.AND, Operator.OR):
        results = [evaluate_condition(operand, environment) for operand in condition.children]
        short_circuit_value = condition.text == Operator.OR
        if short_circuit_value in results:
            return short_circuit_value
        if None in results:
            return None
        return not short_circuit_value
    if condition.kind == NodeKind.BUILD_TAG:
        return _evaluate_build_tag(condition.text, environment)
    result = _evaluate_version_check(condition, environment)
    if result is None:
        return _evaluate_platform_check(condition)
    return result


def _evaluate_build_tag(tag: str, environment: Environment) -> bool | None:
    if tag.startswith("go1."):
        return parse_version(tag) <= environment.go_version
    if tag in MACHINE_TAGS:
        return None
    return tag in ENABLED_NAMES


def _evaluate_platform_check(condition: IrNode) -> bool | None:
    nodes = list(condition.walk())
    for node in nodes:
        if node.kind == NodeKind.NOT or (node.kind == NodeKind.OPERATION and node.text not in MATCH_OPERATORS):
            return None
    code_nodes = [node for node in nodes if node.kind != NodeKind.STRING]
    # A string names a platform only next to an expression that queries one.
    if not any(re.search(PLATFORM_QUERY, node.qualified_name or node.text) for node in code_nodes):
        nodes = code_nodes
    words = {word.lower() for word in re.findall(IDENTIFIER_WORD, " ".join(node.text for node in nodes))}
    if words & QUANTIFIERS or not words & (ENABLED_NAMES | OTHER_PLATFORM_NAMES):
        return None
    return bool(words & ENABLED_NAMES)


def _evaluate_version_check(condition: IrNode, environment: Environment) -> bool | None:
    flag = re.fullmatch(PYTHON_VERSION_FLAG, condition.short_name)
    if flag:
        return environment.python_version[1] >= int(flag[1])
    operands = list(condition.children)
    if condition.kind == NodeKind.CALL:
        operands = [*condition.children[0].children[:1], *condition.arguments]
    if len(operands) != 2 or operands[0].is_constant == operands[1].is_constant:
        return None
    query, literal = sorted(operands, key=lambda operand: operand.is_constant)
    actual = _get_queried_version(query, environment)
    expected = _get_literal_version(literal)
    if not actual or not expected or condition.text == Operator.IN:
        return None
    if literal.kind == NodeKind.MAP or condition.short_name == "includes":
        return actual[0] in expected
    # The whole of `sys.version_info` is longer than the literal, and so greater than an equal prefix.
    if query.short_name != "version_info":
        actual = actual[: len(expected)]
    if condition.text in values.COMPARISONS:
        compare = values.COMPARISONS[condition.text]
        if operands[0] is literal:
            return compare(expected, actual)
        return compare(actual, expected)
    if len(expected) == 1 or literal.kind == NodeKind.LIST:
        return actual == expected
    return None


def _get_queried_version(query: IrNode, environment: Environment) -> Version:
    names = set()
    for node in query.walk():
        names.update(node.qualified_name.split("."))
    if "version_info" in names:
        version = (*environment.python_version, UNSPECIFIED)[:3]
        is_minor = "minor" in names or (query.kind == NodeKind.INDEX and query.children[1].number == 1)
        if is_minor:
            return version[1:]
        return version
    if "process" in names and names & {"version", "versions"}:
        return (*environment.node_version, UNSPECIFIED, UNSPECIFIED)[:3]
    return ()


def _get_literal_version(literal: IrNode) -> Version:
    numbers: list[int] = []
    for item in literal.children or [literal]:
        node = item
        if item.children:
            # The keys of a map are the versions.
            node = item.children[0]
        numbers.extend(parse_version(node.text))
    return tuple(numbers)
