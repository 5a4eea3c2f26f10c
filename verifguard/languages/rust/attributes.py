"""Translate the attributes that disable a Rust test or a statement: `ignore`, `cfg` and `cfg_attr`."""

import re
from collections.abc import Iterable

from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import IrNode

# The tag of a predicate that holds in a plain `cargo test`.
DEFAULT_TAG = "on by default"
DEFAULT_PREDICATES = ("test", "debug_assertions", 'panic="unwind"')
FALSE_PREDICATE = r"(?i)any\(\)|not\(test\)|\(false\)"


def translate_attributes(attributes: Iterable[str]) -> list[IrNode]:
    """Return a SKIP action for each of `attributes` that may disable its item."""
    skips = []
    for attribute in attributes:
        text = "".join(attribute.split()).lstrip("#![").removesuffix("]")
        name, _, arguments = text.removesuffix(")").partition("(")
        if name.startswith("ignore"):
            skips.append(ir.make_skip(Reason.IGNORED))
        elif name == "cfg_attr" and re.search(r",(ignore|should_panic)", arguments):
            skips.append(ir.make_skip(Reason.IGNORED, _parse_predicate(_split_arguments(arguments)[0])))
        elif name == "cfg" and re.search(FALSE_PREDICATE, text):
            skips.append(ir.make_skip(Reason.CFG_ATTRIBUTE))
        elif name == "cfg" and arguments != "test":
            skips.append(ir.make_skip(Reason.CFG_ATTRIBUTE, ir.negate(_parse_predicate(arguments))))
    return skips


def _parse_predicate(text: str) -> IrNode:
    name, _, arguments = text.removesuffix(")").partition("(")
    operands = [_parse_predicate(argument) for argument in _split_arguments(arguments) if argument]
    if name == "not" and operands:
        return ir.negate(operands[0])
    if name in ("any", "all") and operands:
        return ir.make_junction(name == "all", operands)
    if text in DEFAULT_PREDICATES:
        return IrNode(NodeKind.BUILD_TAG, DEFAULT_TAG)
    key, _, value = text.partition("=")
    if key in ("target_os", "target_family"):
        return IrNode(NodeKind.BUILD_TAG, value.strip('"'))
    return ir.make_name(text)


def _split_arguments(text: str) -> list[str]:
    """Split `text` at each comma outside parentheses."""
    arguments = []
    start = depth = 0
    for index, character in enumerate(text):
        if character == "(":
            depth += 1
        elif character == ")":
            depth -= 1
        elif character == "," and depth == 0:
            arguments.append(text[start:index])
            start = index + 1
    return [*arguments, text[start:]]
