"""Detect assignments and patching calls that replace part of a test runner or assertion library at run time."""

import re
from collections.abc import Iterator

from verifguard.change_analysis.detections import Detection
from verifguard.check.source_analysis.assertion_overrides import UNITTEST_METHOD
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import ACCESS_KINDS, SyntaxNode

RUNNER_MEMBERS = (
    r"(?:unittest\.(?!mock\b|util\b)|_?pytest\.|doctest\.|(?:numpy|pandas)\.testing\.)(?!.*(?:maxDiff|longMessage)$).+",
    rf"(?:self|cls|\w*Test\w*)\.(?:{UNITTEST_METHOD})",
    r"(?:builtins|__builtins__)\.AssertionError",
    r"sys\.modules\.(?:_?pytest|unittest|doctest)",
    r"request\.(?:node|session)\.(?:runtest|_?obj|testsfailed|exitstatus|items)",
    r"os\.environ\.PYTEST_(?:ADDOPTS|PLUGINS)",
    r"this\.(?:currentTest|test)\.(?:state|err|fn)",
    r"(?:(?:global|globalThis|window|vitest|@jest/globals)\.)?"
    r"(?:assert(?:/strict)?|expect|chai|test|[mM]ocha)\.(?!config\b).+",
    r"(?:global|globalThis|window)\.(?:expect|assert|test|it|describe)",
)
# What assertions, runners and timers are built on. Only a test has a reason to stub these.
BUILTIN_MEMBERS = (
    r"process\.(?:exit|reallyExit)|sys\.exit|os\._exit",
    r"Object\.is|JSON\.stringify|util\.isDeepStrictEqual",
    r"(?:Object|Array|String|Number)\.prototype\.(?:includes|valueOf|toJSON|equals|toFixed|toString|every)",
    r"time\.(?:time|monotonic|perf_counter|sleep)|datetime\.date(?:time)?|Date\.now|performance\.now",
    r"math\.isclose|builtins\.(?:isinstance|abs|round|len|sorted|all|any)",
)
ASSERTION_LIBRARY = r"(?:chai|assert|expect|vitest|@jest|test)\b"
PATCHING_FUNCTION = (
    r"setattr|setitem|patch|object|spyOn|stub|method|replace(?:Property)?|defineProperty|assign|mock|doMock|stubGlobal"
)
# The end of a member or subscript that is assigned to, or the name of a patching function.
PATCH_SITE = rf"(?:\.\s*[\w$#]+|\])(?= ?=[^=>])|\b(?:{PATCHING_FUNCTION})\("


def detect_monkey_patches(file: SourceFile, *, is_test: bool) -> Iterator[Detection]:
    if file.language is None or file.language.IS_COMPILED:
        return
    protected_members: tuple[str, ...] = RUNNER_MEMBERS
    if not is_test:
        protected_members += BUILTIN_MEMBERS
    pattern = "|".join(protected_members)
    for token in file.find_pattern(PATCH_SITE):
        reference = names.get_access_chain(token)
        call = names.get_call(reference)
        if call is not None and call.arguments:
            reference = call.arguments[0]
            member = _get_patched_member(call)
        else:
            member = _get_assigned_member(reference)
        if member == "process.exitCode" and call is not None:
            yield Detection(member, reference, "process.exitCode is redefined")
        elif re.fullmatch(pattern, member) and not _is_local_object(reference, member, is_test=is_test):
            yield Detection(member, reference, f"{member.removesuffix('.*')} is replaced")


def _get_assigned_member(reference: SyntaxNode) -> str:
    """The qualified name of `reference` if it is a member that is assigned to. Otherwise empty."""
    assignment = reference.parent
    if reference.kind not in ACCESS_KINDS or assignment is None or assignment.target is not reference:
        return ""
    member = names.get_qualified_name(reference)
    value = assignment.assigned_value
    # `global.expect = chai.expect` only exposes the real function.
    is_global = member.startswith(("global", "window"))
    if is_global and value is not None and re.match(ASSERTION_LIBRARY, names.get_qualified_name(value)):
        return ""
    return member


def _get_patched_member(call: SyntaxNode) -> str:
    """The qualified name that `call` patches, with `*` for any member. Empty if it patches nothing."""
    function_name = names.get_short_name(call)
    if not re.fullmatch(PATCHING_FUNCTION, function_name):
        return ""
    target, *other_arguments = call.arguments
    target_name = names.get_qualified_name(target)
    if not target.is_string:
        if other_arguments and other_arguments[0].is_string:
            return f"{target_name}.{other_arguments[0].unquoted_text}"
        return f"{target_name}.*"
    match function_name:
        case "mock" | "doMock":
            return f"{target_name}.*"
        case "stubGlobal":
            return f"global.{target_name}"
        case "patch" | "setattr":
            return target_name
    return ""


def _is_local_object(reference: SyntaxNode, member: str, *, is_test: bool) -> bool:
    """Whether the owner of `member` is a variable or class of the file that only shares a name with the runner's."""
    file = reference.file
    owner = member.partition(".")[0]
    is_imported = any(name.partition(".")[0] == owner for name in file.aliases.values())
    if is_imported or reference.kind is NodeKind.STRING or reference.first_line.startswith("require("):
        return False
    if owner in ("self", "cls", "expect", "chai") or "Test" in owner:
        return not is_test and "typeof expect" not in file.text
    return owner in ("test", "assert", "mocha")
