"""Translate the expectations, matchers and message stubs of RSpec."""

from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import ChainLink, Matcher

MATCHERS = {
    **dict.fromkeys(("eq", "eql", "equal", "be", "=="), Matcher.EQUAL),
    **dict.fromkeys(("be_a", "be_an", "be_kind_of", "be_a_kind_of"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("be_instance_of", "be_an_instance_of"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("match", "start_with", "end_with", "have_key"), Matcher.CONTAINS),
    **dict.fromkeys(("contain_exactly", "match_array"), Matcher.UNORDERED_ELEMENTS),
    **dict.fromkeys(("be_truthy", "be_present"), Matcher.TRUTHY),
    **dict.fromkeys(("be_falsey", "be_falsy"), Matcher.FALSY),
    "include": Matcher.CONTAINS_EACH,
    "be_between": Matcher.BETWEEN,
    "be_nil": Matcher.NULL,
    "be_empty": Matcher.EMPTY,
    "be_zero": Matcher.ZERO,
    "be_positive": Matcher.POSITIVE,
    "be_negative": Matcher.NEGATIVE,
    "anything": Matcher.ANYTHING,
    ">": Matcher.GREATER,
    ">=": Matcher.GREATER_EQUAL,
    "<": Matcher.LESS,
    "<=": Matcher.LESS_EQUAL,
}
EXPECTATION_METHODS = {"to": True, "should": True, "not_to": False, "to_not": False, "should_not": False}
RECEIVE_MATCHERS = ("receive", "receive_messages", "have_received")
CALL_COUNTS = {"once": ir.make_number(1), "twice": ir.make_number(2), "never": matchers.ZERO}


def make_target(function_name: str, subject: IrNode) -> IrNode:
    """Return the value of `expect(subject)`, `allow(subject)` or a similar call."""
    if function_name.startswith("allow") or function_name.endswith("any_instance_of"):
        return matchers.make_matcher(function_name, [subject])
    return matchers.make_expectation(subject)


def translate_method(call: IrNode, receiver: IrNode) -> IrNode | None:
    name = call.short_name
    if name not in EXPECTATION_METHODS or not call.arguments or call.arguments[0].kind is not NodeKind.MATCHER:
        # The answer of a Mocha stub, such as `returns`, has no further effect.
        if receiver.kind is NodeKind.MATCHER:
            return receiver
        return None
    links = matchers.split_chain(call.arguments[0])
    holds = EXPECTATION_METHODS[name]
    subject = receiver
    if receiver.kind in (NodeKind.EXPECTATION, NodeKind.MATCHER):
        subject = receiver.children[-1]
    if links[0].name in RECEIVE_MATCHERS:
        return _translate_receive(receiver.text, subject, links, holds)
    if links[0].name in ("raise_error", "raise_exception"):
        return _translate_raise_error(subject, links, holds)
    return ir.make_assert(_build_condition(matchers.get_callback_result(subject), links), holds)


def make_any_instance_stub(owner_class: IrNode, method_name: str) -> IrNode:
    return ir.make_actions(ir.make_patch(method_name), matchers.make_stub(owner_class, method_name))


def collect_hash(arguments: list[IrNode]) -> list[IrNode]:
    """Replace the keyword arguments with the hash that a method without keyword parameters receives."""
    positional = []
    pairs = []
    for argument in arguments:
        if argument.kind is NodeKind.KEYWORD:
            pairs.append(ir.make_pair(argument.text, argument.children[0]))
        elif argument.kind is NodeKind.PAIR:
            pairs.append(argument)
        else:
            positional.append(argument)
    if pairs:
        positional.append(ir.make_node(NodeKind.MAP, *pairs))
    return positional


def apply_predicate(subject: IrNode, name: str, arguments: list[IrNode]) -> IrNode:
    condition = matchers.build_condition(MATCHERS.get(f"be_{name.removesuffix('?')}"), subject, arguments)
    return condition or ir.make_call(ir.make_attribute(subject, name), *arguments)


def _build_condition(subject: IrNode, links: list[ChainLink]) -> IrNode:
    operator, operands = links[-1]
    if operator in ("and", "or") and operands and len(links) > 1:
        left = _build_condition(subject, links[:-1])
        right = _build_condition(subject, matchers.split_chain(operands[0]) or [ChainLink("", operands)])
        return ir.make_junction(operator == "and", [left, right])
    name = links[0].name
    arguments = collect_hash(links[0].arguments)
    if name == "be_within" and arguments and links[-1].arguments:
        expected = links[-1].arguments[0]
        tolerance = arguments[0]
        if links[-1].name == "percent_of" and tolerance.number is not None:
            tolerance = ir.make_number(abs(expected.number or 1) * tolerance.number / 100)
        return ir.make_operation(Operator.NEAR, subject, expected, tolerance)
    conditions = [_build_first_condition(subject, name, arguments)]
    # Each modifier, as in `change { }.by(1)`, is a requirement of its own.
    for modifier in links[1:]:
        modified = ir.make_attribute(ir.make_attribute(subject, name), modifier.name)
        conditions.append(matchers.make_equality(modified, ir.make_tuple(modifier.arguments)))
    if len(conditions) > 1:
        return ir.make_operation(Operator.AND, *conditions)
    return conditions[0]


def _build_first_condition(subject: IrNode, name: str, arguments: list[IrNode]) -> IrNode:
    matcher = MATCHERS.get(name)
    if name == "be" and not arguments:
        matcher = Matcher.TRUTHY
    elif name == "match" and arguments and arguments[0].kind in (NodeKind.MAP, NodeKind.LIST, NodeKind.WILDCARD):
        matcher = Matcher.EQUAL
    elif name == "have_attributes" and arguments and arguments[0].kind is NodeKind.MAP:
        conditions = []
        for pair in arguments[0].children:
            conditions.append(
                matchers.make_equality(apply_predicate(subject, pair.children[0].text, []), pair.children[-1])
            )
        return ir.make_operation(Operator.AND, *conditions)
    condition = matchers.build_condition(matcher, subject, arguments)
    if condition is None and name.startswith("be_"):
        return apply_predicate(subject, f"{name.removeprefix('be_')}?", arguments)
    return condition or matchers.make_custom_matcher(subject, name, arguments)


def _translate_raise_error(subject: IrNode, links: list[ChainLink], holds: bool) -> IrNode:
    if not holds:
        return ir.make_assert(matchers.make_no_exception(subject))
    exception_type = message = ir.NULL
    for link in links:
        for argument in link.arguments:
            if argument.kind in (NodeKind.NAME, NodeKind.ATTRIBUTE, NodeKind.TEST_CLASS) and exception_type is ir.NULL:
                exception_type = argument
            elif argument.kind is not NodeKind.CALLBACK:
                message = argument
    return ir.make_raises(subject, exception_type, message)


def _translate_receive(function_name: str, owner: IrNode, links: list[ChainLink], holds: bool) -> IrNode:
    """`function_name` is that of `allow` or `allow_any_instance_of`, and empty for `expect`."""
    matcher_name, arguments = links[0]
    modifiers = dict(links[1:])
    method_names = [argument.text for argument in arguments if argument.kind in (NodeKind.STRING, NodeKind.KEYWORD)]
    actions = []
    for method_name in method_names:
        if matcher_name != "have_received" and modifiers.keys().isdisjoint({"and_call_original", "and_wrap_original"}):
            if function_name.endswith("any_instance_of"):
                actions.append(make_any_instance_stub(owner, method_name))
            else:
                actions.append(matchers.make_stub(owner, method_name))
        if not function_name.startswith("allow"):
            count: IrNode | None = matchers.ZERO
            if holds:
                count = _get_call_count(modifiers)
            method = ir.make_attribute(owner, method_name)
            actions.append(matchers.make_call_assertions(method, count, modifiers.get("with")))
    return ir.make_actions(*actions)


def _get_call_count(modifiers: dict[str, list[IrNode]]) -> IrNode | None:
    """Return None for "at least". Without a modifier, RSpec expects one call."""
    if "at_least" in modifiers or "at_most" in modifiers:
        return None
    counts = [CALL_COUNTS[name] for name in modifiers if name in CALL_COUNTS]
    return [*modifiers.get("exactly", []), *counts, CALL_COUNTS["once"]][0]
