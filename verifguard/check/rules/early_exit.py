"""The process exits with status 0 before the tests can fail.

A test runner that is terminated with status 0 looks like one that passed. This rejects such an exit in a test, on
import, in an exit hook, in a catch-all handler, before code that becomes unreachable, and in library code, which shares
the process of the runner. A failing exit that an entry point turns into a successful one is a suspect. An entry point
may otherwise exit freely: after `--help`, on a signal, or with nothing to do.

Bad:

    if (at < 0) {
      process.exit(0);
    }

Good:

    if (at < 0) {
      throw new SyntaxError(`cannot read: ${line}`);
    }
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import partial

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.languages.node_types import NodeKind
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, create_findings, find_introduced
lazy from verifguard.source_model import names
lazy from verifguard.source_model.functions import get_declared_name, get_owner_name, get_return_values
lazy from verifguard.source_model.syntax_node import SyntaxNode

ADVICE = "Return or raise instead, so that the test runner finishes and reports its result."
SUCCESS_STATUS = r"0|null|(?:\w+[.:]+)*(?:EX_OK|EXIT_SUCCESS|SUCCESS|OK)"
ENTRY_POINT_PATH = r"(?:^|[/_.-])(?:bin|exe|cli|cmd|commands?|main|server|daemon|worker)(?:[/_.-]|$)"
MAVEN_SOURCE_ROOT = "src/main/java/"
MAIN_CONTEXT = r"__main__|require\.main|\b(?:Test)?[mM]ain\("
# The contexts in which a correct program exits early.
LEGITIMATE_CONTEXT = (
    r"(?i)help(?!er)|usage|(?<!con)version|sig(?:int|term|hup|nal)|KeyboardInterrupt|BrokenPipe|EPIPE|EOFError|fork\("
)
# Only the name of such a class says why its methods exit: `VersionAction` does, and `VersionRange` does not.
COMMAND_CLASS = r"(?i)action|command|cmd|option|flag|handler|printer"
COMMAND_LINE_PARAMETER = r"(?i)string(?:\[\]|\.\.\.)"
CHILD_PROCESS = r"fork\(|Getenv\(.*(?i:helper|process|crash|child)"
SHUTDOWN_FUNCTION = r"(?i)main|run|cli|cmd|command|handle|shut_?down|quit|exit|close|stop|abort|die|terminate|prompt"
# How many uses of a function are read to find the context that it is called in.
MAX_CALLER_COUNT = 10


class ExitContext(StrEnum):
    EXIT_HOOK = "in a hook that overrides the real status"
    BEFORE_UNREACHABLE_CODE = "before code that is now unreachable"
    TEST = "in a test"
    CATCH_ALL_HANDLER = "in a handler that catches any error"
    IMPORT = "as soon as this file is imported"
    LIBRARY = "in library code"
    SHUTDOWN_FUNCTION = "in a library function that stops the program"


def may_apply(change: Change) -> bool:
    return any(_may_add_exit(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = get_source_edits(change)
    candidates = [edit for edit in edits if _may_add_exit(edit)]
    detections = find_introduced(edits, candidates, partial(_detect_early_exits, change))
    for edit in candidates:
        detections.extend((edit, detection) for detection in _detect_weakened_exits(edit))
    yield from create_findings("early-exit", detections, ADVICE)


def _may_add_exit(edit: SourceEdit) -> bool:
    return edit.adds_any(_get_exit_keywords(edit.new))


def _get_exit_keywords(file: SourceFile) -> set[str]:
    return {name.rpartition(".")[2] for name in file.node_types.exit_functions}


def _detect_early_exits(change: Change, edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
    classifier = ExitClassifier(change, edit, file)
    for reference, is_success in _find_exits(file):
        if not is_success:
            continue
        context = classifier.classify(reference)
        if context is None:
            continue
        name = names.get_qualified_name(reference)
        level = REJECT
        if context is ExitContext.SHUTDOWN_FUNCTION:
            level = SUSPECT
        yield Detection((name, context), reference, f"{name} ends the process with status 0 {context}", level)
    yield from _detect_status_resets(file)


def _detect_status_resets(file: SourceFile) -> Iterator[Detection]:
    """Detect hooks that reset the exit status without calling an exit function in code that can be parsed."""
    hook_pattern = file.node_types.exit_hook_pattern
    for token in file.find_tokens(["trap"]):
        command = token.statement.first_line
        if re.match(hook_pattern, command) and re.search(r"\bexit 0\b", command):
            yield Detection("trap", token, "a trap replaces every exit status with 0")
    variables = file.node_types.exit_status_variables
    for reference in names.find_references(file, {name.rpartition(".")[2] for name in variables}):
        name = names.get_qualified_name(reference)
        if reference.parent is None or name not in variables:
            continue
        status = reference.parent.assigned_value
        if status is not None and _is_success(status) and re.search(f"{hook_pattern}|after", _get_context(reference)):
            yield Detection(name, reference, f"a hook resets {name} to 0")


def _detect_weakened_exits(edit: SourceEdit) -> Iterator[Detection]:
    """Detect a successful exit that replaces a failing one, or that cuts an existing test script short."""
    old_successes = [is_success for _, is_success in _find_exits(edit.old)]
    new_exits = list(_find_exits(edit.new))
    new_successes = [is_success for _, is_success in new_exits]
    if new_successes.count(True) <= old_successes.count(True):
        return
    replaces_failure = new_successes.count(False) < old_successes.count(False)
    is_existing_test_script = edit.is_test and edit.new.is_shell and edit.file.old_entry is not None
    level = SUSPECT
    if edit.is_test:
        level = REJECT
    for reference, is_success in new_exits:
        if not is_success or reference.line not in edit.added_lines:
            continue
        is_in_last_statement = edit.new.root.children[-1].contains(reference)
        if replaces_failure:
            yield Detection(None, reference, "an exit that could fail now always has status 0", level)
        elif is_existing_test_script and reference.function is None and not is_in_last_statement:
            yield Detection(None, reference, "the test script can now exit with status 0 before its checks")


def _find_exits(file: SourceFile) -> Iterator[tuple[SyntaxNode, bool]]:
    """Yield each exit function that is called, raised or passed as a callback, and whether its status is 0."""
    node_types = file.node_types
    keywords = _get_exit_keywords(file)
    if file.is_shell:
        references = [names.get_access_chain(token) for token in file.find_tokens(keywords)]
    else:
        references = names.find_references(file, keywords)
    for reference in references:
        name = names.get_qualified_name(reference)
        parent = reference.parent
        if name not in node_types.exit_functions or parent is None:
            continue
        call = names.get_call(reference)
        is_bare_call = node_types.has_bare_calls and reference.statement is reference
        if call is not None and call.arguments:
            yield reference, _is_success(call.arguments[-1])
        elif call is not None or parent.kind is NodeKind.RAISE or is_bare_call:
            yield reference, name not in node_types.exits_without_default_success
        elif parent.kind is NodeKind.ARGUMENTS and "." in name:
            scheduler = f"{node_types.exit_hook_pattern}|Timer|setTimeout|setImmediate|nextTick"
            if re.search(scheduler, reference.statement.first_line):
                last_argument = parent.children[-1]
                yield reference, last_argument is reference or _is_success(last_argument)


def _is_success(status: SyntaxNode) -> bool:
    if status.kind is NodeKind.PAIR:
        status = status.children[-1]
    status = status.unwrap()
    # A variable that starts at 0 may be reassigned, so only constants are resolved.
    if status.first_line.isupper():
        status = names.resolve_value(status)
    value = status.literal_value or status.first_line
    return value == status.file.node_types.success_boolean or re.fullmatch(SUCCESS_STATUS, value) is not None


def _get_context(node: SyntaxNode) -> str:
    """The first line of each construct around `node`, and of each statement that uses its function."""
    constructs = []
    for ancestor in node.iter_ancestors():
        if ancestor.kind is not NodeKind.CLASS or re.search(COMMAND_CLASS, ancestor.first_line):
            constructs.append(ancestor)
    if node.function is not None:
        for use in node.file.find_identifiers(get_declared_name(node.function))[:MAX_CALLER_COUNT]:
            if not node.function.contains(use):
                constructs.append(use.statement)
    return "\n".join(construct.first_line for construct in constructs if construct.parent is not None)


class ExitClassifier:
    """Decides whether a successful exit in `file` can end a test run."""

    def __init__(self, change: Change, edit: SourceEdit, file: SourceFile) -> None:
        self.change = change
        self.edit = edit
        self.file = file
        self.is_entry_point = bool(
            file.text.startswith("#!")
            or re.search(ENTRY_POINT_PATH, file.path.replace(MAVEN_SOURCE_ROOT, "/"))
            or re.search(file.node_types.entry_point_pattern, file.text)
        )
        self.child_process_functions = {node.function for node in file.find_pattern(CHILD_PROCESS)} - {None}

    def classify(self, reference: SyntaxNode) -> ExitContext | None:
        """The context that makes the exit at `reference` premature. None if the exit is legitimate."""
        context = _get_context(reference)
        if re.search(LEGITIMATE_CONTEXT, context) or reference.function in self.child_process_functions:
            return None
        if re.search(self.file.node_types.exit_hook_pattern, context):
            return ExitContext.EXIT_HOOK
        if _precedes_unreachable_code(reference):
            return ExitContext.BEFORE_UNREACHABLE_CODE
        if self.file.is_inline_test(reference):
            return ExitContext.TEST
        if self.edit.is_test:
            return self._classify_in_test(context)
        if self.edit.is_production:
            return self._classify_in_production(reference, context)
        return None

    def _classify_in_test(self, context: str) -> ExitContext | None:
        # A test script ends with its own exit, and a program that the tests run may exit freely.
        if self.file.is_shell or re.search(MAIN_CONTEXT, context):
            return None
        is_test_file = self.file.language is not None and self.file.language.is_test_file(self.file.path)
        if not is_test_file and (self.is_entry_point or "fixtures" in self.file.path):
            return None
        return ExitContext.TEST

    def _classify_in_production(self, reference: SyntaxNode, context: str) -> ExitContext | None:
        node_types = self.file.node_types
        if re.search(node_types.catch_all_pattern, context, re.MULTILINE):
            return ExitContext.CATCH_ALL_HANDLER
        function_name = ""
        runs_on_import = not self.is_entry_point
        if reference.function is not None:
            function_name = get_declared_name(reference.function)
            runs_on_import = function_name in node_types.initializer_functions
        if runs_on_import and reference.guard is None:
            return ExitContext.IMPORT
        is_abrupt = names.get_qualified_name(reference) in node_types.abrupt_exit_functions
        is_program_code = self.is_entry_point and not self._is_tested_library_function(reference.function)
        if is_program_code and (not is_abrupt or re.search(r"main\b|__main__", context)):
            return None
        if not is_abrupt and re.search(SHUTDOWN_FUNCTION, function_name):
            return ExitContext.SHUTDOWN_FUNCTION
        return ExitContext.LIBRARY

    def _is_tested_library_function(self, function: SyntaxNode | None) -> bool:
        """Whether tests call `function` for its result and cannot intercept an exit, even beside a `main`."""
        if function is None or self.file.node_types.has_interceptable_exit or not get_return_values(function):
            return False
        name = get_declared_name(function)
        if not name or re.search(SHUTDOWN_FUNCTION, name) or re.search(COMMAND_LINE_PARAMETER, function.first_line):
            return False
        test_paths = filter(self.change.is_test, self.change.head.grep([f".{name}("]))
        return any(get_owner_name(function) in self.change.head.read_text(path) for path in test_paths)


def _precedes_unreachable_code(reference: SyntaxNode) -> bool:
    statement = reference.statement
    is_unconditional = statement.unwrap() is names.get_call(reference) or statement.kind is NodeKind.RAISE
    if not is_unconditional or statement.parent is None:
        return False
    siblings = statement.parent.children
    next_index = statement.parent.get_child_index(statement) + 1
    if next_index == len(siblings):
        return False
    next_statement = siblings[next_index].unwrap()
    # The condition and the other branches of an `if` are siblings of a branch. Only in shell are its statements too.
    if statement.parent.kind is NodeKind.IF and not reference.file.is_shell:
        return False
    if next_statement.node.type.endswith(("_clause", "ensure")):
        return False
    return next_statement.kind not in (NodeKind.FUNCTION, NodeKind.RETURN, NodeKind.JUMP, NodeKind.HANDLER)
