"""Translate Rust's assertion and panic macros."""

from verifguard.test_model import ir, matchers
from verifguard.test_model.enums import Reason
from verifguard.test_model.ir import IrNode

PANIC_MACROS = ("panic!", "unreachable!", "unimplemented!", "todo!")


def translate_call(call: IrNode) -> IrNode | None:
    name = call.short_name.removeprefix("debug_").removeprefix("prop_")
    arguments = call.arguments
    if name in ("assert_eq!", "assert_ne!") and len(arguments) > 1:
        return ir.make_assert(matchers.make_equality(*arguments[:2]), name == "assert_eq!")
    if name == "assert!" and arguments:
        return ir.make_assert(arguments[0])
    if name in PANIC_MACROS:
        return ir.FAIL
    if name == "exit" and call.qualified_name.endswith("process.exit"):
        return ir.make_skip(Reason.AFTER_EXIT)
    return None
