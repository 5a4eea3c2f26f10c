"""Translate the calls of minitest, test-unit and Mocha, and the metadata of RSpec. `rspec` has its matchers."""

from verifguard.languages.ruby import rspec
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import Matcher

# Assertions without their prefix. Those in this table take the subject first.
SUBJECT_FIRST_ASSERTIONS = {
    "": Matcher.TRUTHY,
    "nil": Matcher.NULL,
    "empty": Matcher.EMPTY,
    "true": Matcher.TRUE,
    "false": Matcher.FALSE,
    **dict.fromkeys(("includes", "include"), Matcher.CONTAINS),
}
EXPECTED_FIRST_ASSERTIONS = {
    **dict.fromkeys(("equal", "same", "same_as"), Matcher.EQUAL),
    **dict.fromkeys(("kind_of", "instance_of"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("in_delta", "in_epsilon", "close_to", "within_delta"), Matcher.NEAR),
    "match": Matcher.CONTAINS,
}
# From the longest, each with whether it states that its condition holds.
ASSERTION_PREFIXES = {"assert_not": False, "assert_no_": False, "assert": True, "refute": False}
EXPECTATION_PREFIXES = {"must_be": True, "must": True, "wont_be": False, "wont": False}
DEFAULT_DELTA = ir.make_number(0.001)
SKIP_REASONS = {
    **dict.fromkeys(("skip", "omit"), Reason.SKIPPED),
    **dict.fromkeys(("pending", "pend"), Reason.EXPECTED_FAILURE),
    **dict.fromkeys(("exit", "exit!"), Reason.AFTER_EXIT),
}
DOUBLE_FACTORIES = ("double", "instance_double", "class_double", "object_double", "spy", "instance_spy", "mock", "stub")
# RSpec matchers in place of an expected value.
TYPE_ARGUMENT_MATCHERS = ("kind_of", "a_kind_of", "instance_of", "an_instance_of", "be_a", "be_an")
PARTIAL_ARGUMENT_MATCHERS = (
    *("include", "including", "hash_including", "a_hash_including", "array_including", "a_collection_including"),
    *("match", "start_with", "a_string_including", "a_string_matching", "a_string_starting_with"),
)
STUBBING_METHODS = ("stubs", "expects", "define_singleton_method")


def translate_metadata(method_name: str, arguments: list[IrNode]) -> list[IrNode]:
    """Return the skips that the declaration of an example or a group implies."""
    skips = []
    if method_name.startswith("x") or method_name in ("skip", "pending"):
        skips.append(ir.make_skip(Reason.SKIPPED))
    for index, argument in enumerate(arguments):
        if index > 0 and argument.kind is NodeKind.STRING and argument.text in ("skip", "pending"):
            skips.append(ir.make_skip(SKIP_REASONS[argument.text]))
        elif argument.kind is NodeKind.KEYWORD and argument.text in ("skip", "pending", "unless"):
            skips.append(ir.make_skip(SKIP_REASONS.get(argument.text, Reason.SKIPPED), argument.children[0]))
        elif argument.kind is NodeKind.KEYWORD and argument.text == "if":
            skips.append(ir.make_skip(Reason.SKIPPED, ir.negate(argument.children[0])))
    return skips


def translate_call(call: IrNode) -> IrNode | None:
    if call.kind is not NodeKind.CALL:
        return None
    receiver = call.receiver
    if receiver is None:
        return _translate_function(call)
    name = call.short_name
    arguments = call.arguments
    if name.startswith(("must_", "wont_")):
        return _translate_expectation(name, receiver, rspec.collect_hash(list(call.children[1:])))
    if name in STUBBING_METHODS and arguments:
        return _translate_mocha_stub(name, receiver, arguments[0].text)
    return rspec.translate_method(call, receiver) or _translate_core_method(name, receiver, arguments)


def _translate_core_method(name: str, receiver: IrNode, arguments: list[IrNode]) -> IrNode | None:
    if arguments:
        return None
    if name in ("size", "length", "count"):
        return matchers.get_size(receiver)
    if name in ("empty?", "nil?"):
        return rspec.apply_predicate(receiver, name, [])
    return None


def _translate_mocha_stub(name: str, owner: IrNode, method_name: str) -> IrNode:
    actions = [matchers.make_stub(owner, method_name)]
    if owner.short_name == "any_instance" and owner.receiver is not None:
        actions = [rspec.make_any_instance_stub(owner.receiver, method_name)]
    if name == "expects":
        actions.append(matchers.make_call_assertions(ir.make_attribute(owner, method_name), None, None))
    return ir.make_chain(ir.make_actions(*actions), matchers.make_matcher(name, []))


def _translate_function(call: IrNode) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    if name in ("expect", "_", "value", "allow", "allow_any_instance_of", "expect_any_instance_of") and arguments:
        return rspec.make_target(name, arguments[0])
    if name in SKIP_REASONS:
        return ir.make_skip(SKIP_REASONS[name])
    if name in ("omit_if", "omit_unless") and arguments:
        return ir.make_skip(Reason.SKIPPED, ir.negate_unless(name == "omit_if", arguments[0]))
    if name in ("flunk", "fail", "raise"):
        return ir.FAIL
    if name == "pass":
        return ir.make_assert(ir.TRUE)
    if name in DOUBLE_FACTORIES:
        return _translate_double(call)
    if name in TYPE_ARGUMENT_MATCHERS:
        return ir.WILDCARD
    if name in PARTIAL_ARGUMENT_MATCHERS and call.children[1:]:
        return ir.make_node(NodeKind.PARTIAL, ir.make_tuple(rspec.collect_hash(list(call.children[1:]))))
    if name == "aggregate_failures":
        return ir.EMPTY
    for prefix, holds in ASSERTION_PREFIXES.items():
        if name.startswith(prefix) and arguments and not name.startswith("assert_nothing"):
            return _translate_assertion(
                name.removeprefix(prefix).lstrip("_"), rspec.collect_hash(list(call.children[1:])), holds
            )
    if name == "assert_nothing_raised" and arguments:
        return ir.make_assert(matchers.make_no_exception(arguments[-1]))
    return None


def _translate_double(call: IrNode) -> IrNode:
    double = matchers.make_mock([*call.arguments, ir.NULL][0])
    stubs = [matchers.make_stub(double, child.text) for child in call.children if child.kind is NodeKind.KEYWORD]
    return ir.make_chain(ir.make_actions(*stubs), double)


def _translate_expectation(name: str, receiver: IrNode, arguments: list[IrNode]) -> IrNode | None:
    """Translate `_(subject).must_equal(expected)` as the assertion that minitest defines it by."""
    subject = receiver
    if receiver.kind is NodeKind.EXPECTATION:
        subject = receiver.children[0]
    prefix = next(prefix for prefix in EXPECTATION_PREFIXES if name.startswith(prefix))
    suffix = name.removeprefix(prefix).lstrip("_")
    if suffix == "raise":
        return _translate_assertion(suffix, [*arguments, subject], True)
    index = int(suffix in EXPECTED_FIRST_ASSERTIONS)
    operands = [*arguments[:index], subject, *arguments[index:]]
    action = _translate_assertion(suffix or "operator", operands, EXPECTATION_PREFIXES[prefix])
    return action or ir.make_assert(matchers.make_custom_matcher(subject, name, arguments))


def _translate_assertion(suffix: str, arguments: list[IrNode], holds: bool) -> IrNode | None:
    if suffix in ("raises", "raise"):
        types = [argument for argument in arguments[:-1] if argument.kind is not NodeKind.STRING]
        return ir.make_chain(ir.make_raises(arguments[-1], ir.make_tuple(types or [ir.NULL])), ir.EXCEPTION)
    condition = None
    if suffix in SUBJECT_FIRST_ASSERTIONS:
        condition = matchers.build_condition(SUBJECT_FIRST_ASSERTIONS[suffix], arguments[0], arguments[1:])
    elif suffix in EXPECTED_FIRST_ASSERTIONS and len(arguments) > 1:
        expected, subject, *rest = arguments
        condition = matchers.build_condition(
            EXPECTED_FIRST_ASSERTIONS[suffix], subject, [expected, *rest, DEFAULT_DELTA]
        )
    elif suffix in ("operator", "predicate") and len(arguments) > 1:
        subject, operator, *rest = arguments
        condition = rspec.apply_predicate(subject, operator.text, [])
        if suffix == "operator" and rest:
            condition = ir.make_operation(operator.text, subject, rest[0])
    if condition is None:
        return None
    return ir.make_assert(condition, holds)
