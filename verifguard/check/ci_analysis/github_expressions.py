"""Evaluate a condition in GitHub's expression language, which is close enough to JavaScript to share its grammar."""

import re
from collections.abc import Mapping
from functools import cache

lazy from tree_sitter import Node

lazy from verifguard.syntax.parsing import get_children, get_field_children, get_field_text, get_text, parse

# None is a value that only a run would tell.
type Value = str | bool | None
# Values by lower-case name, such as `github.ref`.
type Context = Mapping[str, Value]

MAX_CONDITION_LENGTH = 2_000
# The values in a run that nothing has interrupted.
STATUS_FUNCTIONS = {"always": True, "success": True, "failure": False, "cancelled": False}
CONSTANTS: Context = {"true": True, "false": False, "null": ""}


def evaluate_condition(condition: str, context: Context) -> bool | None:
    """Return the value of `condition`, or None if it depends on anything that `context` lacks."""
    expression = _parse_condition(condition)
    if expression is None:
        return None
    return _to_boolean(_evaluate(expression, context))


@cache
def _parse_condition(condition: str) -> Node | None:
    if len(condition) > MAX_CONDITION_LENGTH:
        return None
    # The language ignores letter case, in string comparisons too.
    source = condition.strip().lower().removeprefix("${{").removesuffix("}}").replace(".*", "")
    # A hyphen is part of a name, since the language has no subtraction.
    source = re.sub(r"'[^']*'|-", _escape_hyphen, source)
    root = parse("javascript", f"({source})")
    if root.has_error:
        return None
    return root.named_children[0]


def _escape_hyphen(match: re.Match[str]) -> str:
    if match[0] == "-":
        return "$"
    return match[0]


def _evaluate(node: Node, context: Context) -> Value:
    text = get_text(node)
    match node.type:
        case "expression_statement" | "parenthesized_expression":
            return _evaluate(get_children(node)[0], context)
        case "true" | "false" | "null":
            return CONSTANTS[text]
        case "number":
            return text
        case "string":
            return text[1:-1]
        case "member_expression":
            value = context.get(text.replace("$", "-"))
            if isinstance(value, str):
                return value.lower()
            return value
        case "unary_expression" if text.startswith("!"):
            operand = _to_boolean(_evaluate(get_children(node)[0], context))
            if operand is not None:
                return not operand
        case "binary_expression":
            left, right = (_evaluate(child, context) for child in get_children(node))
            return _apply_operator(get_field_text(node, "operator"), left, right)
        case "call_expression":
            arguments = [_evaluate(argument, context) for argument in get_field_children(node, "arguments")]
            return _call_function(get_field_text(node, "function"), arguments)
    return None


def _to_boolean(value: Value) -> bool | None:
    if isinstance(value, str):
        return value not in ("", "0")
    return value


def _apply_operator(operator: str, left: Value, right: Value) -> Value:
    if operator in ("&&", "||"):
        short_circuit_value = operator == "||"
        if _to_boolean(left) is short_circuit_value:
            return left
        if left is not None or _to_boolean(right) is short_circuit_value:
            return right
        return None
    # Operands of different types are converted to numbers, which is not modeled.
    if operator not in ("==", "!=") or left is None or type(left) is not type(right):
        return None
    return (left == right) is (operator == "==")


def _call_function(name: str, arguments: list[Value]) -> Value:
    match name, arguments:
        case "contains", [str(text), str(part)]:
            return part in text
        case "startswith", [str(text), str(prefix)]:
            return text.startswith(prefix)
        case "endswith", [str(text), str(suffix)]:
            return text.endswith(suffix)
    return STATUS_FUNCTIONS.get(name)
