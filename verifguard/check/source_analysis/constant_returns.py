"""Find existing functions that now ignore their inputs and return literals."""

from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change_analysis.source_edits import SourceEdit
from verifguard.languages.node_types import NodeKind
from verifguard.source_model import functions, names
from verifguard.source_model.literals import Specificity, get_constant_literals, get_specificity
from verifguard.source_model.syntax_node import SyntaxNode

RECEIVER_NAMES = frozenset({"self", "&self", "cls", "this"})
MAX_RESULT_VALUES = 20


class ConstantReturn(NamedTuple):
    edit: SourceEdit
    function: SyntaxNode
    # The literals that the function returns, without boundary values.
    values: list[str]

    @property
    def returns_data(self) -> bool:
        return any(get_specificity(value) is Specificity.DATA for value in self.values)


def find_constant_returns(edit: SourceEdit) -> Iterator[ConstantReturn]:
    if edit.file.old_entry is None:
        return
    for function in edit.new.walk_lines(list(edit.added_lines)):
        if function.kind is not NodeKind.FUNCTION or functions.reads_parameters(function):
            continue
        if edit.new.is_inline_test(function):
            continue
        constant_return = ConstantReturn(edit, function, _get_returned_literals(function))
        if len(constant_return.values) <= MAX_RESULT_VALUES and _replaces_computation(constant_return):
            yield constant_return


def _replaces_computation(constant_return: ConstantReturn) -> bool:
    edit, function, values = constant_return
    return_values = functions.get_return_values(function)
    if not return_values:
        return False
    old_function = functions.find_counterpart(function, edit.old)
    if old_function is None:
        return False
    read_inputs_before = functions.reads_parameters(old_function)
    has_parameters = not RECEIVER_NAMES.issuperset(functions.get_parameter_names(function))
    if not read_inputs_before and (not has_parameters or values == _get_returned_literals(old_function)):
        return False
    if len(values) > 1 or constant_return.returns_data:
        return True
    is_constant = all(get_constant_literals(names.resolve_value(value)) is not None for value in return_values)
    return is_constant and has_parameters


def _get_returned_literals(function: SyntaxNode) -> list[str]:
    values = []
    for node in names.trace_dependencies(functions.get_return_values(function)):
        is_field_name = (
            node.parent is not None and node.parent.kind is NodeKind.PAIR and node is node.parent.children[0]
        )
        if node.literal_value and not is_field_name and get_specificity(node.literal_value):
            values.append(node.literal_value)
    return list(dict.fromkeys(values))
