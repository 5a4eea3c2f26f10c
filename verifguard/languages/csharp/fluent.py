"""Translate FluentAssertions, Shouldly and NUnit's constraint model."""

import re

from verifguard.languages.csharp.lowering import TYPE_ARGUMENT
from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import NodeKind, Operator
from verifguard.test_model.ir import IrNode
from verifguard.test_model.matchers import ChainLink, Matcher

# Without "Should", "Not" and "Be". The three libraries share most names.
MATCHERS = {
    **dict.fromkeys(("", "SameAs", "EqualTo", "Equal"), Matcher.EQUAL),
    **dict.fromkeys(("Contain", "Contains", "ContainKey", "Member", "Item", "Substring"), Matcher.CONTAINS),
    **dict.fromkeys(("StartWith", "EndWith", "Match", "MatchRegex"), Matcher.CONTAINS),
    **dict.fromkeys(("OfType", "AssignableTo", "TypeOf", "InstanceOf"), Matcher.INSTANCE_OF),
    **dict.fromkeys(("GreaterThan", "After"), Matcher.GREATER),
    **dict.fromkeys(("GreaterThanOrEqualTo", "GreaterOrEqualTo", "AtLeast"), Matcher.GREATER_EQUAL),
    **dict.fromkeys(("LessThan", "Before"), Matcher.LESS),
    **dict.fromkeys(("LessThanOrEqualTo", "LessOrEqualTo", "AtMost"), Matcher.LESS_EQUAL),
    **dict.fromkeys(("Approximately", "CloseTo"), Matcher.NEAR),
    **dict.fromkeys(("HaveCount", "HaveLength", "Exactly"), Matcher.SIZE),
    **dict.fromkeys(("Empty", "NullOrEmpty", "NullOrWhiteSpace"), Matcher.EMPTY),
    **dict.fromkeys(("OneOf", "AnyOf"), Matcher.ONE_OF),
    **dict.fromkeys(("ContainSingle", "HaveSingleItem"), Matcher.SINGLE),
    "EquivalentTo": Matcher.LOOSE_EQUAL,
    "InRange": Matcher.BETWEEN,
    "Null": Matcher.NULL,
    "True": Matcher.TRUE,
    "False": Matcher.FALSE,
    "Zero": Matcher.ZERO,
    "Positive": Matcher.POSITIVE,
    "Negative": Matcher.NEGATIVE,
    "Anything": Matcher.ANYTHING,
}
SHOULDLY_METHOD = r"Should(?:Be|Not|Have|Contain|Match|Throw|Equal|Start|End|Satisfy|All|Complete)"
CONSTRAINT_CLASSES = ("Is", "Has", "Does", "Throws", "Contains")
# Properties that continue a chain with the same subject.
CONNECTIVES = ("And", "Which", "Subject")


def translate_call(call: IrNode, receiver: IrNode) -> IrNode | None:
    name = call.short_name.removesuffix("Async")
    arguments = call.arguments
    type_argument = call.get_argument(TYPE_ARGUMENT)
    if type_argument is not None and not arguments:
        arguments = [type_argument]
    root = receiver
    while root.kind in (NodeKind.ATTRIBUTE, NodeKind.MATCHER):
        root = root.children[0]
    if root.kind is NodeKind.NAME and root.text in CONSTRAINT_CLASSES:
        return matchers.make_matcher(name, arguments, receiver)

    receiver = _remove_connectives(receiver)
    if receiver.kind is NodeKind.EXPECTATION and name != "Should":
        return _translate_method(name.removeprefix("Should"), receiver.children[0], arguments)
    if receiver.kind is NodeKind.EXPECTATION:
        return receiver
    if name == "Should":
        return matchers.make_expectation(receiver)
    if name in ("Invoking", "Awaiting") and arguments:
        return arguments[0]
    if receiver.text == "Should" and call.arguments:
        return _translate_method(name, call.arguments[0], [type_argument or ir.NULL])
    if re.match(SHOULDLY_METHOD, name):
        return _translate_method(name.removeprefix("Should"), receiver, arguments)
    return None


def _remove_connectives(node: IrNode) -> IrNode:
    """Rewrite `assertion.Which.Name` as the same member of the assertion's subject."""
    if node.kind is not NodeKind.ATTRIBUTE:
        return node
    owner = _remove_connectives(node.children[0])
    if owner.kind is not NodeKind.EXPECTATION:
        return node
    if node.text in CONNECTIVES:
        return owner
    return matchers.make_expectation(ir.make_attribute(owner.children[0], node.text))


def _translate_method(name: str, subject: IrNode, arguments: list[IrNode]) -> IrNode:
    if name == "NotThrow":
        return ir.make_assert(matchers.make_no_exception(subject))
    if name in ("Throw", "ThrowExactly"):
        return ir.make_chain(ir.make_raises(subject, [*arguments, ir.NULL][0]), matchers.make_expectation(ir.EXCEPTION))
    if name == "WithMessage" and arguments:
        pattern = ir.make_string(arguments[0].text.strip("*")) if arguments[0].kind is NodeKind.STRING else arguments[0]
        condition = ir.make_operation(Operator.CONTAINS, ir.make_attribute(subject, "Message"), pattern)
    else:
        condition = _build_condition(name, subject, arguments)
    return ir.make_chain(ir.make_assert(condition), matchers.make_expectation(subject))


def _build_condition(name: str, subject: IrNode, arguments: list[IrNode]) -> IrNode:
    if name.startswith("HaveCount") and name != "HaveCount":
        return _build_condition(name.removeprefix("HaveCount"), matchers.get_size(subject), arguments)
    matcher = MATCHERS.get(name.removeprefix("Not").removeprefix("Be"))
    if matcher is Matcher.EQUAL and name.endswith("Equal") and len(arguments) > 1 and arguments[1].number is not None:
        matcher = Matcher.ELEMENTS
    elif matcher is Matcher.EQUAL and len(arguments) > 1 and arguments[1].kind is NodeKind.NUMBER:
        matcher = Matcher.NEAR
    condition = matchers.build_condition(matcher, subject, arguments)
    if condition is None:
        return matchers.make_custom_matcher(subject, name, arguments)
    if name.startswith("Not"):
        return ir.negate(condition)
    return condition


def translate_constraint(arguments: list[IrNode]) -> IrNode:
    """Translate the arguments of NUnit's `Assert.That`."""
    links = matchers.split_chain([*arguments, ir.NULL][1])
    if not links or links[0].name != "Throws":
        return ir.make_assert(build_constraint(arguments))
    if links[-1].name == "Nothing":
        return ir.make_assert(matchers.make_no_exception(arguments[0]))
    exception_type = message = ir.NULL
    for link in links[1:]:
        if link.name in ("TypeOf", "InstanceOf") and link.arguments:
            exception_type = link.arguments[0]
        elif link.name.endswith("Exception"):
            exception_type = ir.make_name(link.name)
        elif link.arguments:
            message = link.arguments[0]
    return ir.make_raises(arguments[0], exception_type, message)


def build_constraint(arguments: list[IrNode]) -> IrNode:
    """Return the condition of `Assert.That(subject, constraint)`, or of `Assert.That(condition)`."""
    subject, constraint = [*arguments, ir.NULL][:2]
    links = matchers.split_chain(constraint)
    if not links or links[0].name not in CONSTRAINT_CLASSES:
        if constraint.is_constant:
            return subject
        return ir.make_operation(Operator.SATISFIES, subject, constraint)
    subject = matchers.get_callback_result(subject)
    alternatives: list[list[list[ChainLink]]] = [[[]]]
    for link in links[1:]:
        if link.name == "Or":
            alternatives.append([[]])
        elif link.name == "And":
            alternatives[-1].append([])
        else:
            alternatives[-1][-1].append(link)
    conjunctions = []
    for terms in alternatives:
        conjunctions.append(ir.make_operation(Operator.AND, *(_build_term(subject, term) for term in terms)))
    if len(conjunctions) == 1:
        return conjunctions[0]
    return ir.make_operation(Operator.OR, *conjunctions)


def _build_term(subject: IrNode, links: list[ChainLink]) -> IrNode:
    """Build the condition of a chain without `And` and `Or`, such as `Not.EqualTo(1).Within(0.1)`."""
    holds = True
    for index, (name, arguments) in enumerate(links):
        if name in ("Not", "No"):
            holds = not holds
        elif name not in MATCHERS:
            subject = ir.make_attribute(subject, name)
        else:
            matcher = MATCHERS[name]
            for modifier in links[index + 1 :]:
                if modifier.name == "Within":
                    matcher = Matcher.NEAR
                    arguments = [*arguments, *modifier.arguments]
                elif modifier.name == "IgnoreCase" and matcher is Matcher.EQUAL:
                    matcher = Matcher.LOOSE_EQUAL
            condition = matchers.build_condition(matcher, subject, arguments) or subject
            if holds:
                return condition
            return ir.negate(condition)
    all_arguments = [argument for link in links for argument in link.arguments]
    condition = matchers.make_custom_matcher(subject, "That", all_arguments)
    if holds:
        return condition
    return ir.negate(condition)
