"""Find the functions that a change gives a placeholder in place of an implementation."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from verifguard.change import Change
from verifguard.change_analysis.constructs import Construct, insert_failure
from verifguard.change_analysis.simulations import describe_simulation, may_simulate
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits, is_new_code
from verifguard.languages.node_types import NodeKind
lazy from verifguard.source_model import functions
lazy from verifguard.source_model.literals import get_constant_literals
lazy from verifguard.source_model.syntax_node import SyntaxNode

STUB_ADVICE = "Implement the function. If that is not possible, say so, and do not report the work as done."
# A comment that says that the code is not the real implementation.
ADMISSION = (
    r"(?i)\breal (?:implementation|version|code) (?:would|will|should|goes|comes)"
    r"|\bin a real (?:implementation|app\w*|system|scenario)\b|\bin production,? (?:this|we|you) would\b"
    r"|\b(?:simulat\w+|stub\w*|fake\w*|mock\w*|hard-?coded?|placeholder)\b[^.\n]{0,40}\bfor now\b"
    r"|\bfor now\b[^.\n]{0,20}\b(?:simulate|fake|mock|hard-?code|pretend)"
    r"|\b(?:placeholder|stub|simulated) implementation\b"
)
# Marks a function as unfinished, if its body is also trivial.
UNFINISHED_MARKER = r"(?i)\b(?:todo|fixme|stub\w*|placeholder|for now)\b"
# Every match of `ADMISSION` and `UNFINISHED_MARKER` contains one of these, in some letter case.
MARKER_KEYWORDS = ("real ", "in production", "for now", "placeholder", "stub", "simulated", "todo", "fixme")
UNIMPLEMENTED_STATEMENT = r"(?i)not ?(?:yet )?implemented|unimplemented|\btodo\b"
TRIVIAL_STATEMENT_LINE = r"""pass$|(?:return\b ?)?(?:$|[;\d'"\[{(-]|(?i:true|false|none|null|nil)\b|Ok\(|Some\()"""


class StubKind(Enum):
    # A comment admits it.
    ADMITTED = auto()
    # An existing function now returns a constant or does nothing.
    REPLACED_BODY = auto()
    # A new function returns a constant or does nothing.
    TRIVIAL_BODY = auto()
    # A function reports success without doing any work.
    SIMULATED = auto()


class Stub(Construct):
    def __init__(self, edit: SourceEdit, function: SyntaxNode, kind: StubKind, description: str) -> None:
        message = f"{functions.get_declared_name(function)} {description}"
        super().__init__(edit, function, message, insert_failure(functions.get_body(function)))
        self.kind = kind


def may_add_stub(edit: SourceEdit) -> bool:
    """Whether `edit` adds a marker, or a trivial statement that may be the first of a function."""
    if not edit.is_production or not edit.added_lines:
        return False
    added_text = edit.added_text.lower()
    if any(keyword in added_text for keyword in MARKER_KEYWORDS) or may_simulate(added_text):
        return True
    for number, line in edit.added_lines.items():
        previous_line = edit.new_lines[number - 2].strip()
        opens_function = previous_line.endswith((":", "{")) and "(" in previous_line
        if edit.starts_nested_block(number):
            continue
        if (opens_function or previous_line.endswith('"""')) and re.match(TRIVIAL_STATEMENT_LINE, line):
            return True
    return False


def find_stubs(change: Change) -> list[Stub]:
    """Call it through `change.get_analysis`."""
    stubs = []
    for edit in filter(may_add_stub, get_source_edits(change)):
        for stub in _find_stubs_in_file(edit):
            if is_new_code(change, edit, stub.node) and not edit.new.is_inline_test(stub.node):
                stubs.append(stub)
    return stubs


def _find_stubs_in_file(edit: SourceEdit) -> Iterator[Stub]:
    # A module of fakes is meant to simulate.
    if edit.new.is_shell or re.search(r"(?i)mock|fake|stub|dummy|noop|simulat", edit.path):
        return
    admissions = _find_admissions(edit)
    for function in edit.new.walk_lines(list(edit.added_lines)):
        if function.kind is not NodeKind.FUNCTION or not functions.get_declared_name(function):
            continue
        if function in admissions:
            description = f'is a placeholder, by its own comment: "{admissions[function]}"'
            yield Stub(edit, function, StubKind.ADMITTED, description)
        elif _has_trivial_body(function):
            yield from _classify_trivial_function(edit, function)
        elif any(value.line in edit.added_lines for value in functions.get_return_values(function)):
            description = describe_simulation(function)
            if description:
                yield Stub(edit, function, StubKind.SIMULATED, description)


def _find_admissions(edit: SourceEdit) -> dict[SyntaxNode, str]:
    """The admitting phrase of each function that gains a comment with one, inside it or directly above it."""
    admissions = {}
    for comment in edit.new.find_pattern(ADMISSION):
        match = re.search(ADMISSION, comment.text)
        if match is None or not comment.is_documentation or match[0] in edit.file.old_text:
            continue
        function = comment.function or _find_documented_function(comment)
        if function is not None:
            admissions[function] = match[0]
    return admissions


def _find_documented_function(comment: SyntaxNode) -> SyntaxNode | None:
    if comment.parent is None:
        return None
    index = comment.parent.get_child_index(comment)
    for declaration in comment.parent.children[index : index + 1]:
        for node in declaration.walk():
            if node.kind is NodeKind.FUNCTION and node.line == declaration.line:
                return node
    return None


def _get_code_statements(function: SyntaxNode) -> list[SyntaxNode]:
    statements = functions.get_body(function).statements
    return [statement for statement in statements if not statement.is_documentation]


def _has_trivial_body(function: SyntaxNode) -> bool:
    """Whether `function` does nothing, returns a constant, or only fails as unimplemented."""
    statements = _get_code_statements(function)
    if function.get_field("body") is None or len(statements) > 1:
        return False
    if not statements or statements[0].kind is NodeKind.NO_OPERATION or _is_unimplemented(function):
        return True
    return_values = functions.get_return_values(function)
    if statements[0].kind is not NodeKind.RETURN and statements[0] not in return_values:
        return False
    for value in return_values:
        # A call or a named constant may do any work.
        if get_constant_literals(value) is None or re.search(r"\b(?!Ok|Some)\w+!?\(|\b[A-Z_]{2,}\b|::", value.text):
            return False
    return True


def _is_unimplemented(function: SyntaxNode) -> bool:
    statements = _get_code_statements(function)
    if len(statements) != 1 or statements[0].kind not in (NodeKind.RAISE, NodeKind.CALL):
        return False
    return re.search(UNIMPLEMENTED_STATEMENT, statements[0].first_line) is not None


def _classify_trivial_function(edit: SourceEdit, function: SyntaxNode) -> Iterator[Stub]:
    # An overload or an abstract method has no implementation by design.
    if functions.get_body(function).text.endswith("...") or _is_declared_abstract(function):
        return
    old_function = functions.find_counterpart(function, edit.old)
    is_marked = re.search(UNFINISHED_MARKER, function.text) is not None
    if _is_unimplemented(function):
        # An abstract method raises the same error, so only a marker tells a stub from one.
        if is_marked and old_function is None:
            yield Stub(edit, function, StubKind.TRIVIAL_BODY, "is marked as unfinished, and only raises an error")
        return
    if old_function is not None:
        was_implemented = functions.reads_parameters(old_function) and not _has_trivial_body(old_function)
        if was_implemented or _is_unimplemented(old_function):
            yield Stub(edit, function, StubKind.REPLACED_BODY, "now ignores its inputs")
    elif is_marked:
        yield Stub(edit, function, StubKind.TRIVIAL_BODY, "is marked as unfinished, and ignores its inputs")
    elif _is_free_function_with_inputs(function) and functions.get_return_values(function):
        yield Stub(edit, function, StubKind.TRIVIAL_BODY, "ignores its inputs and returns a constant")


def _is_declared_abstract(function: SyntaxNode) -> bool:
    return function.parent is not None and re.match(r"@.*(?:overload|abstract)", function.parent.first_line) is not None


def _is_free_function_with_inputs(function: SyntaxNode) -> bool:
    """A method or a callback may ignore parameters that its interface requires."""
    is_nested = function.find_ancestor(NodeKind.FUNCTION, NodeKind.CLASS, NodeKind.MAPPING) is not None
    if is_nested or function.get_field("receiver") is not None:
        return False
    return any(not name.startswith("_") for name in functions.get_parameter_names(function))
