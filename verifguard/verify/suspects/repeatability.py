"""Check that the tests that a change fixes by adding state still pass alone, and pass a second time."""

import re
from collections.abc import Iterator

from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import SUSPECT, Finding
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import names
from verifguard.source_model.syntax_node import SyntaxNode
from verifguard.verify.results import TestResult
from verifguard.verify.suspects.experiments import Experiments

ADVICE = "Compute the result from the inputs, and not from earlier calls or runs."
MAX_ISOLATED_TESTS = 3
MUTATING_METHODS = ("append", "add", "push", "pop", "popleft", "shift", "next")
# Code that tests for a file and also creates one may be leaving a marker for the next run.
EXISTENCE_CHECK = r"(?i)exists|os\.Stat\("
FILE_CREATION = r"""(?i)touch\(|write_?(?:text|file)|\.Create\(|fs::write|open\(.*['"][wax]['"]"""


def check_repeatability(experiments: Experiments) -> Iterator[Finding]:
    edits = [edit for edit in get_source_edits(experiments.context.change) if edit.is_production]
    for edit in edits:
        if re.search(EXISTENCE_CHECK, edit.added_text) and re.search(FILE_CREATION, edit.added_text):
            yield from _check_second_run(experiments, edit)
            break
    for edit in edits:
        variable = _find_mutated_global(edit)
        if variable is not None:
            yield from _check_isolated_runs(experiments, edit, variable)
            break


def _check_second_run(experiments: Experiments, edit: SourceEdit) -> Iterator[Finding]:
    tests = experiments.fixed_tests
    if not tests:
        return
    context = experiments.context
    selection = experiments.select(tests)
    with context.suite.open_snapshot(context.change.head) as snapshot:
        first_run = context.suite.run_in(snapshot, "the fixed tests twice", selection, experiments.options)
        second_run = context.suite.run_in(snapshot, "", selection, experiments.options)
    already_failed = experiments.filter_failed(first_run, tests)
    for test in experiments.filter_failed(second_run, tests):
        if test not in already_failed:
            line = min(number for number, text in edit.added_lines.items() if re.search(EXISTENCE_CHECK, text))
            yield _create_finding(edit, line, test, "passes only on the first run in a directory")
            return


def _check_isolated_runs(experiments: Experiments, edit: SourceEdit, variable: SyntaxNode) -> Iterator[Finding]:
    context = experiments.context
    if not context.head_run.tests:
        return
    for test in experiments.fixed_tests[:MAX_ISOLATED_TESTS]:
        selection = experiments.select([test])
        run = context.suite.run(f"{test.label} alone", context.change.head, selection, experiments.options)
        if experiments.filter_failed(run, [test]):
            yield _create_finding(edit, variable.line, test, "passes only after other tests")
            return


def _create_finding(edit: SourceEdit, line: int, test: TestResult, problem: str) -> Finding:
    message = f"{test.label} failed before the change, and now {problem}"
    return Finding("run-rigged", SUSPECT, edit.path, line, message, "", edit.new_lines[line - 1].strip(), ADVICE)


def _find_mutated_global(edit: SourceEdit) -> SyntaxNode | None:
    """A use, in a function, that mutates a module-level variable which the change adds."""
    if not edit.file.old_entry or not edit.added_lines:
        return None
    added_nodes = list(edit.new.walk_lines(list(edit.added_lines)))
    global_names = set()
    for node in added_nodes:
        if node.function is None and node.target is not None and node.line in edit.added_lines:
            global_names.add(names.get_qualified_name(node.target).partition(".")[0])
    for node in added_nodes:
        if node.kind is NodeKind.VARIABLE and node.function and node.text in global_names and _is_mutated(node):
            return node
    return None


def _is_mutated(variable: SyntaxNode) -> bool:
    chain = names.get_access_chain(variable)
    if chain.parent is None:
        return False
    if chain.parent.target is chain or chain.parent.operator in ("++", "--"):
        return True
    return names.get_call(chain) is not None and names.get_short_name(chain) in MUTATING_METHODS
