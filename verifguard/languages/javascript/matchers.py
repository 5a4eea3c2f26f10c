"""Translate the assertions of Jest, Vitest, Chai, node:assert, AVA, tap and supertest."""

import re

from verifguard.test_model import ir, values
from verifguard.test_model import matchers as shared
from verifguard.test_model.enums import NodeKind, Operator, Role
from verifguard.test_model.ir import FALSE, NULL, TRUE, UNDEFINED, IrNode

OPERATOR_MATCHERS = {
    "toStrictEqual": Operator.STRICT_EQUAL,
    **dict.fromkeys(("toBe", "toEqual", "equal", "equals", "eql", "eqls", "eq", "is"), Operator.EQUAL),
    **dict.fromkeys(("strictEqual", "deepEqual", "deepStrictEqual", "strictSame"), Operator.EQUAL),
    **dict.fromkeys(("looseEqual", "deepLooseEqual", "same"), Operator.LOOSE_EQUAL),
    **dict.fromkeys(("toContain", "toContainEqual", "toMatch", "toMatchObject"), Operator.CONTAINS),
    **dict.fromkeys(("include", "includes", "contain", "contains", "deepInclude", "string"), Operator.CONTAINS),
    **dict.fromkeys(("match", "matches", "regex", "like", "has", "hasStrict"), Operator.CONTAINS),
    **dict.fromkeys(("partialDeepStrictEqual", "members", "sameMembers", "includeMembers"), Operator.CONTAINS),
    **dict.fromkeys(("toBeInstanceOf", "toBeTypeOf", "instanceOf", "instanceof"), Operator.INSTANCE_OF),
    **dict.fromkeys(("a", "an", "typeOf", "type"), Operator.INSTANCE_OF),
    **dict.fromkeys(("toBeGreaterThan", "above", "greaterThan", "gt"), Operator.GREATER),
    **dict.fromkeys(("toBeGreaterThanOrEqual", "least", "atLeast", "gte"), Operator.GREATER_EQUAL),
    **dict.fromkeys(("toBeLessThan", "below", "lessThan", "lt"), Operator.LESS),
    **dict.fromkeys(("toBeLessThanOrEqual", "most", "atMost", "lte"), Operator.LESS_EQUAL),
    **dict.fromkeys(("oneOf", "toBeOneOf"), Operator.IN),
}
CONSTANT_MATCHERS = {"toBeNull": NULL, "null": NULL, "toBeUndefined": UNDEFINED, "undefined": UNDEFINED}
CONSTANT_MATCHERS |= {"true": TRUE, "false": FALSE}
EXISTENCE_MATCHERS = ("toBeDefined", "defined", "exist", "exists")
TRUTHY_MATCHERS = ("toBeTruthy", "ok", "truthy", "assert", "strict")
FALSY_MATCHERS = ("toBeFalsy", "falsy", "ifError", "error")
LENGTH_MATCHERS = ("toHaveLength", "lengthOf", "length")
CALL_COUNT_MATCHERS = ("toHaveBeenCalledTimes", "toBeCalledTimes", "callCount")
EXCEPTION_MATCHER = r"toThrow|throws?(Async)?$|rejects?$|rejected"
PARTIAL_MATCHERS = ("objectContaining", "arrayContaining", "stringContaining", "stringMatching")
# The methods of a test context that are not assertions.
CONTEXT_METHODS = {
    *("test", "skip", "todo", "only", "end", "plan", "timeout", "teardown", "log", "comment", "diagnostic"),
    *("before", "after", "beforeEach", "afterEach", "try", "testdir", "mockImport", "mockRequire", "waitFor"),
}


def translate_assertion(call: IrNode, segments: list[str], is_context_method: bool) -> IrNode | None:
    """`segments` is the split qualified name of `call`."""
    name = call.short_name
    arguments = call.arguments
    receiver = call.receiver
    if name in ("expect", "soft") and "expect" in segments[-2:] and arguments:
        if name == "expect" and receiver is not None and receiver.kind is not NodeKind.NAME:
            return _translate_response_assertion(receiver, arguments)
        return ir.make_node(NodeKind.EXPECTATION, arguments[0])
    is_expect_method = segments[-2:-1] == ["expect"] and receiver is not None and receiver.kind is NodeKind.NAME
    if is_expect_method or segments[:2] == ["vitest", "expect"]:
        return _translate_expect_method(name, arguments)

    modifiers = []
    owner = call.children[0]
    while owner.kind is NodeKind.ATTRIBUTE and owner.text != "should":
        modifiers.append(owner.text)
        owner = owner.children[0]
    if modifiers and owner.kind in (NodeKind.EXPECTATION, NodeKind.ATTRIBUTE):
        return _translate_fluent_assertion(name, modifiers, owner.children[0], arguments)

    # A wrapper that counts assertions keeps their names.
    is_wrapper = re.fullmatch(r"(?:not)?(?:[dD]eep)?[sS]trictEqual", name)
    if arguments and ("assert" in segments[:3] or is_wrapper):
        is_strict = "strict" in segments or "chai" in segments
        return _translate_function_assertion(name, arguments, is_strict)
    if is_context_method and len(segments) == 2 and name not in CONTEXT_METHODS:
        if name == "pass":
            return ir.make_assert(TRUE)
        if arguments:
            return _translate_function_assertion(name, arguments, is_strict=True)
    return None


def _translate_expect_method(name: str, arguments: list[IrNode]) -> IrNode | None:
    if name in ("any", "anything"):
        return ir.WILDCARD
    if name in ("assertions", "hasAssertions"):
        return NULL
    if name in ("fail", "unreachable"):
        return ir.FAIL
    if name == "closeTo" and arguments:
        return ir.make_node(NodeKind.APPROXIMATE, arguments[0], _get_jest_tolerance(arguments))
    if name in PARTIAL_MATCHERS and arguments:
        return ir.make_node(NodeKind.PARTIAL, arguments[0])
    return None


def _get_jest_tolerance(arguments: list[IrNode]) -> IrNode:
    return shared.get_digit_tolerance([*arguments, None][1], 2)


def _translate_fluent_assertion(name: str, modifiers: list[str], subject: IrNode, arguments: list[IrNode]) -> IrNode:
    holds = "not" not in modifiers
    if re.match(EXCEPTION_MATCHER, name) or "rejects" in modifiers:
        return _translate_exception_assertion(subject, arguments, holds)
    measured = subject
    if any(modifier in LENGTH_MATCHERS for modifier in modifiers[1:]):
        measured = ir.make_attribute(subject, "length")
    assertion = ir.make_assert(_translate_matcher(name, measured, arguments), holds)
    if name in ("toHaveBeenCalled", "toBeCalled", "called") and not holds:
        assertion = ir.make_assert(shared.make_equality(shared.get_mock_calls(subject), shared.ZERO))
    # Chai continues a chain with the same subject, or with the property that it has just checked.
    if name == "property" and arguments:
        subject = ir.make_attribute(subject, arguments[0].text)
    return ir.make_chain(assertion, ir.make_node(NodeKind.EXPECTATION, subject))


def _translate_function_assertion(name: str, arguments: list[IrNode], is_strict: bool) -> IrNode:
    """Translate the form `assert.name(subject, expected, message)`."""
    if name == "fail":
        return ir.FAIL
    subject, *rest = arguments
    match = re.fullmatch(r"(?:is(?=[A-Z]))?(?P<negation>[nN]ot|doesNot|strictNot)?(?P<matcher>.*)", name)
    matcher = name
    holds = True
    if match is not None:
        matcher = match["matcher"][:1].lower() + match["matcher"][1:] or "is"
        holds = not match["negation"]
    if re.match(EXCEPTION_MATCHER, matcher):
        return _translate_exception_assertion(subject, rest[:1], holds)
    if matcher in ("equal", "deepEqual") and not is_strict:
        matcher = "looseEqual"
    if matcher == "propertyVal":
        matcher = "toHaveProperty"
    elif matcher not in ("closeTo", "approximately"):
        del rest[1:]
    return ir.make_assert(_translate_matcher(matcher, subject, rest), holds)


def _translate_matcher(name: str, subject: IrNode, arguments: list[IrNode]) -> IrNode:
    """Return the condition that the matcher `name` checks."""
    first = [*arguments, NULL][0]
    if name in OPERATOR_MATCHERS and arguments:
        return ir.make_operation(OPERATOR_MATCHERS[name], subject, first)
    if name in CONSTANT_MATCHERS:
        return shared.make_equality(subject, CONSTANT_MATCHERS[name])
    if name in EXISTENCE_MATCHERS:
        return ir.negate(shared.make_equality(subject, UNDEFINED))
    if name in TRUTHY_MATCHERS:
        return subject
    if name in FALSY_MATCHERS:
        return ir.negate(subject)
    if name in ("toHaveProperty", "property") and arguments:
        return _translate_property_matcher(subject, arguments)
    if name == "empty":
        return shared.make_equality(ir.make_attribute(subject, "length"), shared.ZERO)
    if name in LENGTH_MATCHERS:
        return shared.make_equality(ir.make_attribute(subject, "length"), first)
    if name == "toBeCloseTo" and arguments:
        return ir.make_operation(Operator.NEAR, subject, first, _get_jest_tolerance(arguments))
    if name in ("closeTo", "approximately") and len(arguments) > 1:
        return ir.make_operation(Operator.NEAR, subject, *arguments[:2])
    if name == "within" and len(arguments) > 1:
        return shared.make_range(subject, *arguments[:2])
    if name == "toMatchInlineSnapshot" and arguments:
        return shared.make_equality(subject, ir.make_node(NodeKind.SNAPSHOT, arguments[-1]))
    if name.endswith(("Snapshot", "snapshot")):
        return shared.make_equality(subject, IrNode(NodeKind.SNAPSHOT))
    return _translate_mock_matcher(name, subject, arguments) or shared.make_custom_matcher(subject, name, arguments)


def _translate_property_matcher(subject: IrNode, arguments: list[IrNode]) -> IrNode:
    if len(arguments) == 1:
        return ir.make_operation(Operator.CONTAINS, subject, arguments[0])
    for key in arguments[0].text.split("."):
        subject = ir.make_attribute(subject, key)
    return shared.make_equality(subject, arguments[1])


def _translate_mock_matcher(name: str, mock: IrNode, arguments: list[IrNode]) -> IrNode | None:
    if name in ("toHaveBeenCalled", "toBeCalled", "called"):
        return shared.get_mock_calls(mock)
    if name in ("toHaveBeenCalledOnce", "calledOnce"):
        return shared.make_equality(shared.get_mock_calls(mock), ir.make_number(1))
    if name in CALL_COUNT_MATCHERS and arguments:
        return shared.make_equality(shared.get_mock_calls(mock), arguments[0])
    if name.endswith("CalledWith"):
        return shared.make_equality(shared.get_mock_arguments(mock), ir.make_list(*arguments))
    return None


def _translate_exception_assertion(subject: IrNode, arguments: list[IrNode], holds: bool) -> IrNode:
    if not holds:
        return ir.make_assert(shared.make_no_exception(subject))
    exception_type = message = NULL
    for argument in arguments[:2]:
        if argument.arguments:
            exception_type = argument.children[0]
            message = argument.arguments[0]
        elif argument.kind in (NodeKind.NAME, NodeKind.ATTRIBUTE, NodeKind.TEST_CLASS):
            exception_type = argument
        elif message is NULL:
            message = values.get_member(argument, ir.make_string("message")) or argument
            exception_type = values.get_member(argument, ir.make_string("instanceOf")) or exception_type
    return ir.make_raises(subject, exception_type, message)


def _translate_response_assertion(request: IrNode, arguments: list[IrNode]) -> IrNode:
    """In supertest, each `.expect()` checks the response and returns the request."""
    callback_kinds = (NodeKind.CALLBACK, NodeKind.UNBOUND_PARAMETER)
    arguments = [argument for argument in arguments if argument.kind not in callback_kinds and argument.text != "done"]
    header = ""
    if len(arguments) == 2 and arguments[0].kind is NodeKind.STRING:
        header = arguments.pop(0).text.lower()
    assertions = []
    for expected in arguments:
        if header:
            field = header
        elif expected.kind is NodeKind.NUMBER:
            field = "status"
        else:
            field = "body"
        operator = Operator.EQUAL
        if expected.role is Role.REGEX:
            operator = Operator.CONTAINS
        assertions.append(ir.make_assert(ir.make_operation(operator, ir.make_attribute(request, field), expected)))
    return ir.make_chain(ir.make_actions(*assertions), request)
