"""Recognize a function that reports success without doing any work."""

import re

from verifguard.languages.node_types import NodeKind
lazy from verifguard.change_analysis.swallowed_errors import FABRICATED_DATA
lazy from verifguard.source_model import functions, names
lazy from verifguard.source_model.literals import get_constant_literals
lazy from verifguard.source_model.syntax_node import ACCESS_KINDS, SyntaxNode

# A field of a result that is hard-coded to mean success. It matches lower-case text.
SUCCESS_FIELD = (
    r"(?:ok|success|succeeded|verified|valid|sent|delivered|saved|uploaded|connected|authenticated|passed)"
    r"""["']?\s?[:=]\s?true|(?:status|state|result)["']?\s?[:=]\s?["'](?:ok|succe|complete|done|sent|deliver|approved)"""
)
OUTPUT_CALL = r"(?i)(?:^|\.)_?(?:log|logger|logging|console|print|println|printf)(?:$|\.)"
TIMER_CALL = r"(?i)(?:^|\.)(?:sleep|delay|settimeout)$"
# A call that only builds a value from the clock, a random source or its operands.
PURE_CALL = (
    r"(?i)^(?:time|datetime|date|math|random|uuid|secrets|strings|strconv)\b|^(?:promise|resolve|promise\.resolve)$"
    r"|^(?:str|string|int|float|number|len|range|round|dict|list|min|max|sum)$|\.(?:randomuuid|sprintf|format|join"
    r"|r?split|r?partition|strip|trim|lower|upper|tolowercase|touppercase|tostring|toisostring|slice|substring)$"
)
# A parameter that a framework passes whether or not the function needs it.
FRAMEWORK_PARAMETER = (
    r"(?i)_\w*|self|cls|this|\w|req|request|res|response|next|ctx|context|event|env|\W*(?:kw)?args|\W+"
)
# A function with such a name is meant to wait or to return a fixed result.
INTENDED_NAME = (
    r"(?i)default|no_?op|null|always|mock|fake|stub|dummy|simulat|demo|slow|delay|wait|sleep|health|ping|dry"
)


def may_simulate(added_text: str) -> bool:
    """`added_text` is in lower case."""
    return "sleep(" in added_text or "settimeout(" in added_text or re.search(SUCCESS_FIELD, added_text) is not None


def describe_simulation(function: SyntaxNode) -> str:
    """Return the evidence that `function` only imitates its work. Empty if there is none."""
    return_values = functions.get_return_values(function)
    if not return_values or re.search(INTENDED_NAME, functions.get_declared_name(function)):
        return ""
    if not all(map(_reports_success, return_values)) or _has_effect(function):
        return ""
    for node in functions.get_body(function).walk():
        is_timer = node.kind is NodeKind.CALL and re.search(TIMER_CALL, names.get_qualified_name(node))
        if is_timer and node.arguments and get_constant_literals(node.arguments[-1]) is not None:
            return "only waits, and then reports success"
    ignored_parameters = list_ignored_inputs(function)
    # A function that can raise an error may be a validator.
    if not ignored_parameters or any(node.kind is NodeKind.RAISE for node in function.walk()):
        return ""
    is_fabricated = any(
        node.kind is NodeKind.VARIABLE and re.search(FABRICATED_DATA, node.text)
        for node in names.trace_dependencies(return_values)
    )
    if is_fabricated or not may_implement_interface(function):
        return f"never reads `{ignored_parameters[0]}`, and always reports success"
    return ""


def list_ignored_inputs(function: SyntaxNode) -> list[str]:
    """Return the parameters that the body of `function` never reads, other than those that a framework requires."""
    tokens = {node.text for node in functions.get_body(function).walk() if not node.children}
    if not tokens.isdisjoint({"arguments", "locals", "super"}):
        return []
    parameters = [name for name in functions.get_parameter_names(function) if name.isidentifier()]
    return [name for name in parameters if name not in tokens and not re.fullmatch(FRAMEWORK_PARAMETER, name)]


def may_implement_interface(function: SyntaxNode) -> bool:
    """Return whether `function` is a method, is nested or decorated, or is passed as a value in its file."""
    if function.find_ancestor(NodeKind.FUNCTION, NodeKind.CLASS, NodeKind.MAPPING) or function.get_field("receiver"):
        return True
    if function.parent is not None and function.parent.first_line.startswith("@"):
        return True
    for identifier in function.file.find_identifiers(functions.get_declared_name(function)):
        is_export = "export" in identifier.statement.first_line or identifier.line == function.line
        if not is_export and names.get_call(identifier) is None:
            return True
    return False


def _reports_success(value: SyntaxNode) -> bool:
    value = names.resolve_value(value)
    return value.literal_value == "true" or re.search(SUCCESS_FIELD, value.text.lower()) is not None


def _has_effect(function: SyntaxNode) -> bool:
    """Return whether `function` may compute or change anything. Validating its arguments does not count."""
    for node in functions.get_body(function).walk():
        if node.find_ancestor(NodeKind.RAISE) is not None:
            continue
        # A loop that waits is polling.
        if node.kind is NodeKind.LOOP and node.get_field("condition") is not None:
            return True
        if node.target is not None and node.target.unwrap().kind in ACCESS_KINDS:
            return True
        if node.kind is NodeKind.CALL:
            name = names.get_qualified_name(node)
            if not any(re.search(pattern, name) for pattern in (OUTPUT_CALL, TIMER_CALL, PURE_CALL)):
                return True
    return False
