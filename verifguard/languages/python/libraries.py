"""Translate the calls of pytest, unittest, unittest.mock and numpy.testing."""

from verifguard.test_model import ir, matchers, values
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.folding import evaluate_tolerance
from verifguard.test_model.ir import NULL, IrNode
from verifguard.test_model.lowering import apply_operator

# Assertion functions, without "assert" and "Not".
BINARY_ASSERTIONS = {
    **dict.fromkeys(("Equal", "Equals", "Is", "_equal", "_array_equal"), Operator.EQUAL),
    **dict.fromkeys(("ListEqual", "DictEqual", "SetEqual", "TupleEqual"), Operator.EQUAL),
    **dict.fromkeys(("SequenceEqual", "MultiLineEqual"), Operator.EQUAL),
    **dict.fromkeys(("Regex", "CountEqual", "StartsWith", "EndsWith"), Operator.CONTAINS),
    "In": Operator.IN,
    "IsInstance": Operator.INSTANCE_OF,
    "Greater": Operator.GREATER,
    "GreaterEqual": Operator.GREATER_EQUAL,
    "Less": Operator.LESS,
    "LessEqual": Operator.LESS_EQUAL,
}
# The keyword and the default of the precision, and the factor of the tolerance.
DIGIT_ASSERTIONS = {
    "AlmostEqual": ("places", 7, 0.5),
    "AlmostEquals": ("places", 7, 0.5),
    "_almost_equal": ("decimal", 7, 1.5),
    "_array_almost_equal": ("decimal", 6, 1.5),
    "_approx_equal": ("significant", 7, 10),
}
OPERATOR_FUNCTIONS = {"eq": "==", "ne": "!=", "is_": "is", "is_not": "is not", "contains": Operator.CONTAINS}
OPERATOR_FUNCTIONS |= {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}
EXCEPTION_ASSERTIONS = {
    **dict.fromkeys(("raises", "assertRaises", "assertRaisesRegex"), NodeKind.RAISES),
    **dict.fromkeys(("warns", "assertWarns", "assertWarnsRegex"), NodeKind.WARNS),
}
PATCH_FUNCTIONS = ("patch", "object", "setattr", "setitem", "multiple")
CONDITIONAL_SKIPS = ("skipif", "skipIf", "skipUnless", "importorskip")
SKIP_REASONS = {
    **dict.fromkeys(("skip", "skipTest", "SkipTest"), Reason.SKIPPED),
    **dict.fromkeys(("xfail", "expectedFailure"), Reason.EXPECTED_FAILURE),
    "exit": Reason.AFTER_EXIT,
}
RUNNER_NAMESPACES = ("pytest", "unittest", "self", "sys", "os")


def translate_call(call: IrNode) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    if name in EXCEPTION_ASSERTIONS and arguments and arguments[0].key != NULL.key:
        return _translate_exception_assertion(call, name)
    if name.startswith("assert") and call.kind is NodeKind.CALL:
        return _translate_assertion(call, name.removeprefix("assert"))
    if name == "approx" and arguments:
        tolerance = _get_tolerance(arguments[0], call.get_argument("rel", 1), call.get_argument("abs", 2))
        return ir.make_node(NodeKind.APPROXIMATE, arguments[0], tolerance)
    if name in ("applymarker", "add_marker") and arguments:
        return translate_call(arguments[0]) or arguments[0]
    if name == "suppress" and values.collect_names(*arguments) & {"AssertionError", "Exception", "BaseException"}:
        return ir.make_suppress()
    if name in PATCH_FUNCTIONS and arguments:
        return _translate_patch(call, name)
    qualified_name = call.qualified_name
    if qualified_name.partition(".")[0] in RUNNER_NAMESPACES:
        return _translate_mark(call, name)
    return _translate_standard_library(call, qualified_name, arguments)


def _translate_standard_library(call: IrNode, qualified_name: str, arguments: list[IrNode]) -> IrNode | None:
    if qualified_name == "dict" and call.kind is NodeKind.CALL and not arguments:
        pairs = [ir.make_pair(keyword.text, keyword.children[0]) for keyword in call.children[1:]]
        return ir.make_node(NodeKind.MAP, *pairs)
    if qualified_name == "re.escape" and arguments:
        return arguments[0]
    module, _, name = qualified_name.partition(".")
    if module == "operator" and name in OPERATOR_FUNCTIONS and len(arguments) == 2:
        return apply_operator(OPERATOR_FUNCTIONS[name], *arguments)
    return None


def _translate_exception_assertion(call: IrNode, name: str) -> IrNode:
    exception_type, *rest = call.arguments
    message = call.get_argument("match") or NULL
    if name.endswith("Regex") and rest:
        message = rest.pop(0)
    # The remaining arguments are a function and its arguments. A context manager has none.
    subject = ir.make_tuple(rest)
    if rest and rest[0].kind is not NodeKind.CALLBACK:
        subject = ir.make_call(*rest)
    return ir.make_node(EXCEPTION_ASSERTIONS[name], subject, exception_type, message)


def _get_tolerance(expected: IrNode, relative: IrNode | None, absolute: IrNode | None) -> IrNode:
    ratio = evaluate_tolerance(relative)
    if relative is None and absolute is None:
        ratio = 1e-6
    return ir.make_number(max(abs(expected.number or 1) * ratio, evaluate_tolerance(absolute)))


def _translate_assertion(call: IrNode, suffix: str) -> IrNode | None:
    arguments = call.arguments
    holds = "Not" not in suffix and suffix != "False"
    suffix = suffix.replace("Not", "")
    if suffix.startswith(("_called", "_awaited", "_any_call")) and call.receiver is not None:
        return _translate_mock_assertion(call, call.receiver, suffix)
    if suffix in ("True", "False") and arguments:
        return ir.make_assert(arguments[0], holds)
    if suffix == "IsNone" and arguments:
        return ir.make_assert(matchers.make_equality(arguments[0], NULL), holds)
    if len(arguments) < 2:
        return None
    if suffix in BINARY_ASSERTIONS:
        return ir.make_assert(ir.make_operation(BINARY_ASSERTIONS[suffix], *arguments[:2]), holds)
    if suffix in DIGIT_ASSERTIONS:
        keyword, default_digits, factor = DIGIT_ASSERTIONS[suffix]
        digits = call.get_argument(keyword, 2)
        tolerance = call.get_argument("delta") or matchers.get_digit_tolerance(digits, default_digits, factor)
    elif suffix in ("_allclose", "_close"):
        relative = call.get_argument("rtol", 2) or ir.make_number(1e-7)
        tolerance = _get_tolerance(arguments[1], relative, call.get_argument("atol", 3))
    else:
        return None
    return ir.make_assert(ir.make_operation(Operator.NEAR, *arguments[:2], tolerance), holds)


def _translate_mock_assertion(call: IrNode, mock: IrNode, suffix: str) -> IrNode:
    condition = matchers.get_mock_calls(mock)
    if "once" in suffix:
        condition = matchers.make_equality(condition, ir.make_number(1))
    if not suffix.endswith(("_with", "_call")):
        return ir.make_assert(condition)
    operator = Operator.EQUAL
    if suffix == "_any_call":
        operator = Operator.CONTAINS
    has_arguments = ir.make_operation(operator, matchers.get_mock_arguments(mock), ir.make_list(*call.children[1:]))
    return ir.make_actions(ir.make_assert(condition), ir.make_assert(has_arguments))


def _translate_patch(call: IrNode, name: str) -> IrNode | None:
    if call.get_argument("wraps") or (name != "setattr" and "patch" not in call.qualified_name):
        return None
    for target in call.arguments[:2]:
        if target.kind is NodeKind.STRING:
            return ir.make_chain(ir.make_patch(target.text.rpartition(".")[2]), call)
    return None


def _translate_mark(call: IrNode, name: str) -> IrNode | None:
    if name == "fail":
        return ir.FAIL
    if name == "parametrize":
        return _translate_parametrize(call)
    if name == "param":
        marks = call.get_argument("marks") or ir.make_list()
        mark_list = ir.get_items(marks)
        return IrNode(NodeKind.MARKED_ROW, "", (ir.make_tuple(call.arguments), *mark_list), call.span)
    condition = call.get_argument("condition", 0)
    if name in CONDITIONAL_SKIPS and condition is not None:
        # A string is either an expression or the name of a module, so its truth value is unknown.
        if condition.kind is NodeKind.STRING:
            condition = ir.make_name(condition.text)
        return ir.make_skip(Reason.SKIPPED, ir.negate_unless(name != "skipUnless", condition))
    if name == "xfail" and condition is not None and condition.kind is not NodeKind.STRING:
        return ir.make_skip(Reason.EXPECTED_FAILURE, condition)
    if name in SKIP_REASONS:
        return ir.make_skip(SKIP_REASONS[name])
    return None


def _translate_parametrize(call: IrNode) -> IrNode | None:
    argument_names = call.get_argument("argnames", 0)
    rows = call.get_argument("argvalues", 1)
    if argument_names is None or rows is None:
        return None
    if argument_names.kind is NodeKind.STRING:
        names = argument_names.text.replace(",", " ").split()
    else:
        names = [child.text for child in argument_names.children]
    if argument_names.kind is NodeKind.LIST and len(names) == 1 and rows.kind is NodeKind.LIST:
        # With a list of one name, each row is a tuple of one value.
        rows = ir.make_list(*map(_unwrap_row, rows.children))
    return ir.make_node(NodeKind.PARAMETRIZE, ir.make_tuple([ir.make_name(name) for name in names]), rows)


def _unwrap_row(row: IrNode) -> IrNode:
    if row.kind is NodeKind.LIST and len(row.children) == 1:
        return row.children[0]
    return row
