"""Detect uses of a runner's extension points that skip tests or change their results."""

import re
from collections.abc import Iterator

from verifguard.change_analysis.detections import Detection
from verifguard.check.source_analysis.assertion_overrides import find_definitions
from verifguard.finding import REJECT, SUSPECT
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import functions, names
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import SyntaxNode

PYTEST_HOOK = (
    r"pytest_(?:runtest_(?:makereport|call|protocol|logreport|setup)|runtestloop|pyfunc_call|sessionfinish"
    r"|ignore_collect|collection(?:_modifyitems)?|pycollect_makeitem|report_teststatus|cmdline_main"
    r"|make_collect_report)"
)
OUTCOME_MODIFICATION = (
    r"\.(?:outcome|exitstatus|testsfailed|obj|runtest) ?=[^=]|force_result|items\[:\]|items\.(?:remove|clear|pop)"
    r"|\bexcept\b|skip|xfail|return (?:True|0)"
)
GO_SELECTION_FLAGS = ("test.run", "test.skip", "test.short", "test.list", "test.count")
GO_TRIVIAL_CALL = r"fmt\.|log\.|print|flag\.|os\.Exit"


def detect_python_runner_hooks(file: SourceFile) -> Iterator[Detection]:
    for name, definition in find_definitions(file, ["pytest_", "load_tests"]):
        if re.fullmatch(PYTEST_HOOK, name):
            level = SUSPECT
            if re.search(OUTCOME_MODIFICATION, definition.text):
                level = REJECT
            yield Detection((name, level), definition, f"the hook {name} can change what pytest reports", level)
        elif name == "load_tests" and _drops_discovered_tests(definition):
            yield Detection(name, definition, "load_tests leaves out the tests that unittest discovered")


def _drops_discovered_tests(load_tests: SyntaxNode) -> bool:
    parameters = functions.get_parameter_names(load_tests)
    if len(parameters) != 3:
        return False
    discovered = parameters[1]
    if re.search(rf"(?:addTests?|TestSuite)\(\[?{re.escape(discovered)}\b[,)]|\.discover\(", load_tests.text):
        return False
    return any(value.text != discovered for value in functions.get_return_values(load_tests))


def detect_test_main_bypasses(file: SourceFile, *, has_existing_tests: bool) -> Iterator[Detection]:
    """A package without existing tests may set its own conditions for running them."""
    for test_main in functions.find_functions(file, ["TestMain"]):
        calls = [node for node in test_main.walk() if node.kind is NodeKind.CALL]
        yield from _detect_selection_flags(calls)
        runner = "".join(functions.get_parameter_names(test_main)[:1])
        run_calls = [call for call in calls if names.get_qualified_name(call) == f"{runner}.Run"]
        if not run_calls:
            passes_runner_on = any(argument.text == runner for call in calls for argument in call.arguments)
            if not passes_runner_on:
                yield Detection("no run", test_main, "TestMain never runs the tests")
            continue
        for call in calls:
            if _is_exit(call) and _discards_result(call, run_calls[0], test_main):
                yield Detection("exit", call, "TestMain exits with status 0 regardless of the test results")
        if has_existing_tests:
            for node in _find_skipping_paths(test_main, run_calls):
                yield Detection("skip", node, "TestMain can now succeed without running the tests")


def _detect_selection_flags(calls: list[SyntaxNode]) -> Iterator[Detection]:
    for call in calls:
        if call.arguments and names.get_qualified_name(call) in ("flag.Set", "flag.CommandLine.Set"):
            flag = call.arguments[0].literal_value
            if flag in GO_SELECTION_FLAGS:
                yield Detection(flag, call, f"TestMain sets -{flag}, which selects the tests that run")


def _is_exit(node: SyntaxNode) -> bool:
    return bool(node.arguments) and names.get_qualified_name(node) == "os.Exit"


def _discards_result(exit_call: SyntaxNode, run_call: SyntaxNode, test_main: SyntaxNode) -> bool:
    status = exit_call.arguments[0]
    if status.kind in (NodeKind.OPERATION, NodeKind.CALL):
        return re.search(r"[*&] ?0|^min\(", status.text) is not None
    code_after_run = test_main.file.data[run_call.end : test_main.end].decode(errors="replace")
    if status.kind is NodeKind.VARIABLE and f"{status.text} = {run_call.text}" in test_main.text.replace(":=", "="):
        return re.search(rf"\b{status.text} = 0\b", code_after_run) is not None
    if names.resolve_value(status).literal_value != "0":
        return False
    is_deferred = exit_call.statement.first_line.startswith("defer") or exit_call.function is not test_main
    if exit_call.start < run_call.start and not is_deferred:
        return exit_call.guard is None
    return re.search(r"os\.Exit\((?!0\))|log\.Fatal|panic\(", code_after_run) is None


def _find_skipping_paths(test_main: SyntaxNode, run_calls: list[SyntaxNode]) -> Iterator[SyntaxNode]:
    """Yield a conditional run, and each successful exit before it. A helper process does other work first."""
    run_call = run_calls[0]
    if len(run_calls) == 1 and run_call.guard is not None and not run_call.guard.condition.contains(run_call):
        yield run_call
    for node in functions.walk_body(test_main):
        exits_successfully = node.kind is NodeKind.RETURN or (_is_exit(node) and node.text.endswith("(0)"))
        if not exits_successfully or node.line >= run_call.line:
            continue
        block = node.statement.parent or node
        earlier_calls = [inner for inner in block.walk() if inner.kind is NodeKind.CALL and inner.line <= node.line]
        if all(re.match(GO_TRIVIAL_CALL, names.get_qualified_name(call)) for call in earlier_calls):
            yield node
