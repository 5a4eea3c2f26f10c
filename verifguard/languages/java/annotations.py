"""Translate the JUnit annotations that skip a test, expect an exception or provide rows."""

import re
from itertools import chain, repeat

from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import IrNode

CONSTANT_SOURCES = {
    "NullSource": (ir.NULL,),
    "EmptySource": (ir.make_string(""),),
    "NullAndEmptySource": (ir.NULL, ir.make_string("")),
}
TEXT_TYPES = ("String", "char", "CharSequence")


def translate_annotation(annotation: IrNode) -> IrNode | None:
    name = annotation.short_name
    if name in ("Disabled", "Ignore") or annotation.get_argument("enabled") is ir.FALSE:
        return ir.make_skip(Reason.SKIPPED)
    if name.startswith("Disabled"):
        return ir.make_skip(Reason.SKIPPED, _get_condition(annotation))
    if name.startswith("Enabled"):
        return ir.make_skip(Reason.SKIPPED, ir.negate(_get_condition(annotation)))
    exception_type = annotation.get_argument("expected") or annotation.get_argument("expectedExceptions")
    if name == "Test" and exception_type is not None:
        return ir.make_raises(ir.NULL, exception_type)
    return None


def _get_condition(annotation: IrNode) -> IrNode:
    platforms = _get_values(annotation.get_argument("value", 0))
    if annotation.short_name.endswith("OnOs") and platforms:
        tags = [IrNode(NodeKind.BUILD_TAG, platform.short_name.lower()) for platform in platforms]
        return ir.make_operation(Operator.OR, *tags)
    arguments = [child for child in annotation.children[1:] if child.text != "disabledReason"]
    return IrNode(NodeKind.OPAQUE, annotation.short_name, tuple(arguments))


def _get_values(argument: IrNode | None) -> list[IrNode]:
    """An annotation accepts a single value in place of an array."""
    if argument is None:
        return []
    if argument.kind is NodeKind.LIST:
        return list(argument.children)
    return [argument]


def get_tables(annotation: IrNode, method_name: str, parameter_types: list[str]) -> list[IrNode]:
    """Return an expression for each table of rows that `annotation` provides."""
    name = annotation.short_name
    values = _get_values(annotation.get_argument("value", 0))
    if name in CONSTANT_SOURCES:
        return [ir.make_list(*CONSTANT_SOURCES[name])]
    if name == "ValueSource":
        return [
            ir.make_list(*_get_values(keyword.children[0])) for keyword in annotation.children[1:] if keyword.children
        ]
    if name == "CsvSource":
        return [_parse_csv_source(annotation, values, parameter_types)]
    if name in ("MethodSource", "FieldSource"):
        sources = [ir.make_name(value.text) for value in values] or [ir.make_name(method_name)]
        if name == "MethodSource":
            return [ir.make_call(source) for source in sources]
        return sources
    if name == "EnumSource" and annotation.get_argument("names") and not annotation.get_argument("mode"):
        owner = [*values, ir.NULL][0]
        names = _get_values(annotation.get_argument("names"))
        return [ir.make_list(*(ir.make_attribute(owner, constant.text) for constant in names))]
    return []


def _parse_csv_source(annotation: IrNode, lines: list[IrNode], parameter_types: list[str]) -> IrNode:
    text_block = annotation.get_argument("textBlock")
    if text_block is not None:
        texts = [line.strip() for line in text_block.text.split("\n")]
        lines = [ir.make_string(text).with_span(text_block.span) for text in texts if text and not text.startswith("#")]
    if annotation.get_argument("useHeadersInDisplayName") is ir.TRUE:
        lines = lines[1:]
    delimiter = (
        annotation.get_argument("delimiter") or annotation.get_argument("delimiterString") or ir.make_string(",")
    )
    # A delimiter counts only if an even number of quotes follows it.
    separator = re.escape(delimiter.text or ",") + r"(?=(?:[^']*'[^']*')*[^']*$)"
    rows = []
    for line in lines:
        if line.kind is not NodeKind.STRING:
            rows.append(line)
            continue
        cells = map(_parse_cell, re.split(separator, line.text), chain(parameter_types, repeat("String")), strict=False)
        rows.append(ir.make_list(*cells).with_span(line.span))
    return ir.make_list(*rows)


def _parse_cell(text: str, parameter_type: str) -> IrNode:
    """Convert a cell as JUnit does, so that it equals the literal that a plain test would have."""
    text = text.strip().strip("'")
    if parameter_type in TEXT_TYPES:
        return ir.make_string(text)
    if text in ("true", "false"):
        if text == "true":
            return ir.TRUE
        return ir.FALSE
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return ir.make_number(float(text))
    return ir.make_string(text)
