"""Translate the calls of JavaScript test runners and mocking libraries. `matchers` has their assertions."""

import posixpath

from verifguard.languages.javascript import matchers
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.ir import NULL, TRUE, IrNode

SUITE_FUNCTIONS = {"describe", "xdescribe", "fdescribe", "context", "xcontext", "suite"}
TEST_FUNCTIONS = {"it", "xit", "fit", "test", "xtest", "specify", "xspecify"}
COMPLETION_CALLBACKS = ("done", "resolve", "cb", "callback", "next", "end")
# The callee of a synthetic call whose arguments are the callee and the options of a test declaration.
DECLARATION = ir.make_name("<test>")
# The argument that node:test, AVA and tap pass to a test.
CONTEXT = ir.make_name("<context>")
CONTEXT_NAMES = (CONTEXT.text, "t", "tap")
# The modifiers and options of a test declaration.
DISABLING_MODIFIERS = {
    **dict.fromkeys(("skip", "todo", "fixme", "ignore"), Reason.SKIPPED),
    **dict.fromkeys(("xit", "xtest", "xdescribe", "xcontext", "xspecify"), Reason.SKIPPED),
    **dict.fromkeys(("failing", "fails", "expectFailure"), Reason.EXPECTED_FAILURE),
}
SKIP_RECEIVERS = (*CONTEXT_NAMES, "this", "ctx", "context", "")
MODULE_MOCK_METHODS = ("mock", "doMock", "unstable_mockModule", "module")
STUBBING_METHOD_PREFIXES = (
    *("mockReturn", "mockResolved", "mockRejected", "mockImplementation"),
    *("returns", "resolves", "callsFake"),
)
# The number of arguments with which each method replaces a member instead of spying on it.
REPLACING_METHODS = {"stub": 2, "replace": 2, "replaceProperty": 2, "method": 3}


def get_module_name(specifier: str) -> str:
    """A specifier such as `../..` gets a fixed name, so that moving a test does not change its assertions."""
    return posixpath.basename(specifier.removeprefix("node:").rstrip("/")).partition(".")[0] or "index"


def translate_call(call: IrNode) -> IrNode | None:
    if call.kind is not NodeKind.CALL:
        return None
    name = call.short_name
    callee = call.children[0]
    arguments = call.arguments
    if callee.key == DECLARATION.key:
        return ir.make_actions(*_translate_options(arguments[1:]), *_translate_modifiers(arguments[0]))
    is_import = name in ("require", "requireActual") or callee.text == "import"
    if is_import and arguments and arguments[0].kind is NodeKind.STRING:
        return ir.make_import(get_module_name(arguments[0].text), (arguments[0].text,))
    segments = call.qualified_name.replace(":", ".").replace("/", ".").split(".")
    if segments[0] == "console":
        return NULL
    return (
        matchers.translate_assertion(call, segments, segments[0] in CONTEXT_NAMES)
        or _translate_completion(call, segments)
        or _translate_mock(call, segments)
    )


def _translate_options(options: list[IrNode]) -> list[IrNode]:
    skips = []
    for option_map in options:
        for pair in option_map.children:
            if pair.kind is NodeKind.PAIR and pair.children[0].text in DISABLING_MODIFIERS:
                skips.append(ir.make_skip(DISABLING_MODIFIERS[pair.children[0].text], pair.children[1]))
    return skips


def _translate_modifiers(callee: IrNode) -> list[IrNode]:
    # `(condition ? it : it.skip)` has a callee for each branch.
    if callee.kind is NodeKind.EITHER and len(callee.children) == 3:
        consequence, alternative, condition = callee.children
        branches = [(consequence, condition), (alternative, ir.negate(condition))]
    else:
        branches = [(callee, TRUE)]
    skips = []
    for branch, condition in branches:
        for node in branch.walk():
            if node.arguments and node.short_name == "skipIf":
                skips.append(ir.make_skip(Reason.SKIPPED, node.arguments[0]))
            elif node.arguments and node.short_name == "runIf":
                skips.append(ir.make_skip(Reason.SKIPPED, ir.negate(node.arguments[0])))
            elif node.kind in (NodeKind.NAME, NodeKind.ATTRIBUTE) and node.text in DISABLING_MODIFIERS:
                skips.append(ir.make_skip(DISABLING_MODIFIERS[node.text], condition))
    return skips


def _translate_completion(call: IrNode, segments: list[str]) -> IrNode | None:
    """Translate a call that fails, skips or ends the test."""
    name = call.short_name
    callee = call.children[0]
    arguments = call.arguments
    if name == "fail" or (name == "done" and arguments and arguments[0].kind is NodeKind.CALL):
        return ir.FAIL
    is_reject = callee.kind is NodeKind.UNBOUND_PARAMETER and callee.origin == ("reject",)
    if arguments and (name == "done" or (is_reject and arguments[0].kind is NodeKind.EXCEPTION)):
        return IrNode(NodeKind.RETHROW)
    if segments[-2:] == ["process", "exit"]:
        return ir.make_skip(Reason.AFTER_EXIT)
    if name in ("skip", "todo") and (len(segments) == 1 or segments[0] in SKIP_RECEIVERS):
        if arguments and arguments[0].kind not in (NodeKind.STRING, NodeKind.NUMBER):
            return ir.make_skip(Reason.SKIPPED, arguments[0])
        return ir.make_skip(Reason.SKIPPED)
    return None


def _translate_mock(call: IrNode, segments: list[str]) -> IrNode | None:
    name = call.short_name
    arguments = call.arguments
    is_mock_library = not {"sinon", "jest", "vi", "mock"}.isdisjoint(segments[:-1])
    if name in MODULE_MOCK_METHODS and arguments and (is_mock_library or arguments[0].kind is NodeKind.STRING):
        return _translate_module_mock(arguments[0], [*arguments, NULL][1])
    is_replacement = is_mock_library and name in REPLACING_METHODS and len(arguments) >= REPLACING_METHODS[name]
    if name.startswith(STUBBING_METHOD_PREFIXES) and call.receiver is not None:
        # The receiver is a call such as `jest.spyOn(object, "name")`.
        arguments = call.receiver.arguments
    elif not is_replacement:
        return None
    if len(arguments) < 2 or arguments[1].kind is not NodeKind.STRING:
        return None
    return ir.make_chain(ir.make_patch(arguments[1].text), call)


def _translate_module_mock(module: IrNode, factory: IrNode) -> IrNode:
    nodes = list(factory.walk())
    if any(node.text == "spy" for node in nodes):
        return ir.make_actions()
    # A factory that spreads the original module replaces only the members that it lists.
    if any(node.kind is NodeKind.SPREAD for node in nodes):
        return ir.make_actions(*(ir.make_patch(node.children[0].text) for node in nodes if node.kind is NodeKind.PAIR))
    return ir.make_patch([*module.origin, module.text][0])
