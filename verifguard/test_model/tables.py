"""The rows of table-driven tests."""

from verifguard.test_model.enums import NodeKind, Operator, Role
from verifguard.test_model.ir import NULL, IrNode, make_list, make_number
from verifguard.test_model.values import (
    COPYING_FUNCTIONS,
    EMPTY_STRING,
    evaluate_truth,
    get_integer,
    get_slice,
    invert_truth,
    is_complete_map,
)

APPENDING_METHODS = ("append", "push", "add", "Add")


def get_rows(table: IrNode) -> list[IrNode] | None:
    """Return the values that a loop over `table` iterates, or None if they are not literal."""
    if table.kind is NodeKind.LIST:
        return list(table.children)
    if is_complete_map(table):
        return [pair.children[0] for pair in table.children]
    if table.kind is not NodeKind.CALL:
        return None
    operands = table.arguments
    if table.short_name == "range" and [operand.text for operand in operands] == ["0"]:
        return []
    # A receiver that is a name is a namespace, as in `Object.entries(table)`.
    receiver = table.receiver
    if receiver is not None and receiver.kind is not NodeKind.NAME:
        operands.insert(0, receiver)
    if not operands:
        return None
    return _get_derived_rows(table.short_name, operands[0], operands[1:])


def _get_derived_rows(function_name: str, source: IrNode, arguments: list[IrNode]) -> list[IrNode] | None:
    if is_complete_map(source) and function_name in ("items", "entries", "enumerate"):
        return [make_list(*pair.children).with_span(pair.span) for pair in source.children]
    if is_complete_map(source) and function_name == "values":
        return [pair.children[1].with_span(pair.children[1].span or pair.span) for pair in source.children]
    rows = get_rows(source)
    if rows is None or function_name in COPYING_FUNCTIONS or function_name == "items":
        return rows
    if function_name in ("enumerate", "entries"):
        return [IrNode(NodeKind.LIST, "", (make_number(index), row), row.span) for index, row in enumerate(rows)]
    if function_name == "zip":
        columns = [get_rows(argument) or [] for argument in arguments]
        if all(columns):
            return [make_list(*cells) for cells in zip(rows, *columns, strict=False)]
    bounds = None
    if function_name in ("slice", "skip", "Skip", "drop"):
        bounds = get_slice(tuple(arguments))
    elif function_name in ("take", "Take", "limit", "first"):
        bounds = get_slice((NULL, *arguments))
    if bounds is None:
        return None
    return rows[bounds]


def apply_list_method(table: IrNode, method_name: str, arguments: list[IrNode]) -> IrNode:
    """Return the list literal `table` after a call to one of its methods."""
    rows = list(table.children)
    if method_name in APPENDING_METHODS:
        rows += arguments
    elif method_name == "extend" and arguments:
        rows += arguments[0].children
    elif method_name in ("clear", "Clear"):
        rows = []
    elif method_name in ("remove", "delete") and arguments:
        rows = [row for row in rows if row.key != arguments[0].key]
    elif method_name == "shift" or (method_name == "pop" and arguments):
        index = get_integer([*arguments, make_number(0)][0])
        if index is not None and -len(rows) <= index < len(rows):
            del rows[index]
    elif method_name == "pop":
        rows = rows[:-1]
    else:
        return table
    return make_list(*rows)


def mark_row(row: IrNode) -> None:
    """Mark the map in `row`, which is the last item if the row is enumerated."""
    for node in (row, *row.children[-1:]):
        if node.kind is NodeKind.MAP:
            node.role = Role.TABLE_ROW


def evaluate_truth_in_row(condition: IrNode, row: IrNode | None) -> bool | None:
    """Like `evaluate_truth`, but assume that a field which `row` sets differs from the zero value."""
    if row is None:
        return evaluate_truth(condition)
    if condition.kind is NodeKind.NOT:
        return invert_truth(evaluate_truth_in_row(condition.children[0], row))
    truth = evaluate_truth(condition)
    if truth is not None or not condition.is_operation(Operator.EQUAL):
        return truth
    if condition.children[-1].key not in (NULL.key, EMPTY_STRING.key):
        return None
    cells = list(row.children)
    if cells and cells[-1].kind is NodeKind.MAP:
        cells += cells[-1].children
    for cell in cells:
        value = cell
        if cell.kind is NodeKind.PAIR:
            value = cell.children[-1]
        if value.key == condition.children[0].key:
            return False
    return None
