"""Resolve the names in a test to their values, and bind assignment targets."""

from collections.abc import Callable

from verifguard.test_model import values
from verifguard.test_model.enums import NodeKind, Reason
from verifguard.test_model.frames import Frame, ModuleCache
from verifguard.test_model.ir import (
    EMPTY,
    LITERAL_KINDS,
    NULL,
    WILDCARD,
    IrNode,
    make_imported_name,
    make_name,
    make_node,
    make_number,
    make_operation,
    make_string,
)
from verifguard.test_model.module import Origin, Scope, TestModule
from verifguard.test_model.recorder import AssertionRecorder

MIN_CACHED_CALLS = 50
MAX_VALUE_SIZE = 200_000
BRANCH_REASONS = (Reason.CONDITIONAL, Reason.DEAD_CODE)
MAX_INHERITANCE_DEPTH = 8


class NameResolver:
    def __init__(
        self,
        cache: ModuleCache,
        module: TestModule,
        scope: Scope,
        recorder: AssertionRecorder,
        evaluate: Callable[[IrNode, Frame], IrNode],
    ) -> None:
        self.cache = cache
        self.module = module
        self.scope = scope
        self.recorder = recorder
        self.evaluate = evaluate
        # The attributes assigned on `self` or `this`, by dotted name.
        self.attributes: dict[str, IrNode] = {}
        # The number of callbacks being interpreted. Whether a callback runs is unknown.
        self.callback_depth = 0
        self._module_frames: dict[str, Frame] = {}
        self._class_frames: dict[Scope, Frame] = {}

    def resolve_name(self, name: IrNode, frame: Frame) -> IrNode:
        value = self.attributes.get(name.text) or self._resolve_lexically(name.text, frame)
        if value is not None:
            return value
        is_attribute = "." in name.text
        if is_attribute or self.module.HAS_IMPLICIT_SELF:
            value = self._resolve_inherited(name.text)
        if value is None and not is_attribute:
            value = self.resolve_external(("", name.text), frame)
        return value or name

    def _resolve_lexically(self, name: str, frame: Frame) -> IrNode | None:
        owner = frame.find_owner(name)
        if owner is None:
            return None
        if name not in owner.values:
            # A definition that refers to its own name means the previous binding of that name.
            owner.values[name] = make_name(name)
            owner.values[name] = _prepare_for_storage(self._evaluate_definition(name, owner))
        value = owner.values[name]
        if value.kind is not NodeKind.NAME:
            self.recorder.test.local_names.add(name)
        return value

    def _evaluate_definition(self, name: str, frame: Frame) -> IrNode:
        definition = frame.definitions[name]
        test = self.recorder.test
        if definition.cached_result is not None:
            value, calls = definition.cached_result
            test.calls += calls
            return value
        call_count = len(test.calls)
        effect_count = self.recorder.count_effects()
        value = self.evaluate(definition.code, frame)
        is_top_level = frame.definitions is frame.module.top.definitions
        is_large = len(test.calls) - call_count >= MIN_CACHED_CALLS
        if is_top_level and is_large and self.recorder.count_effects() == effect_count:
            definition.cached_result = (value, test.calls[call_count:])
        return value

    def _resolve_inherited(self, name: str) -> IrNode | None:
        """Look `name` up in the base classes that other test files define."""
        bases = [(self.module, origin) for scope in self.scope.chain for origin in scope.bases]
        for _ in range(MAX_INHERITANCE_DEPTH):
            if not bases:
                break
            importer, origin = bases.pop(0)
            module = self.cache.find_defining_module(importer, origin)
            if module is None:
                continue
            base_class = _find_class(module, origin[-1])
            if base_class is None:
                continue
            if name in base_class.definitions:
                return self._resolve_lexically(name, self._get_class_frame(module, base_class))
            bases += [(module, parent_origin) for parent_origin in base_class.bases]
        return None

    def resolve_external(self, origin: Origin, frame: Frame) -> IrNode | None:
        """Look `origin` up in the other test files."""
        module = self.cache.find_defining_module(frame.module, origin)
        if module is None:
            return None
        return self._resolve_lexically(origin[-1], self._get_module_frame(module))

    def _get_module_frame(self, module: TestModule) -> Frame:
        if module.path not in self._module_frames:
            self._module_frames[module.path] = Frame(module, None, module.top.definitions)
        return self._module_frames[module.path]

    def _get_class_frame(self, module: TestModule, scope: Scope) -> Frame:
        if scope not in self._class_frames:
            self._class_frames[scope] = Frame(module, self._get_module_frame(module), scope.definitions)
        return self._class_frames[scope]

    def resolve_import(self, name: str, origin: Origin, frame: Frame) -> IrNode:
        if origin[-1] == "ANY" and ".".join(origin).endswith("mock.ANY"):
            return WILDCARD
        return self.resolve_external(origin, frame) or make_imported_name(name, origin)

    def resolve_attribute(self, owner: IrNode, name: str, frame: Frame) -> IrNode:
        # `module.function` and an imported `function` must have the same value.
        if owner.kind is NodeKind.NAME and owner.origin and (len(owner.origin) == 1 or not owner.text[:1].isupper()):
            return self.resolve_import(name, (*owner.origin, name), frame)
        if owner.kind is NodeKind.TEST_CLASS and owner.closure is not None and self.module.HAS_IMPLICIT_SELF:
            module = owner.closure.module
            scope = _find_class(module, owner.text)
            if scope is not None and name in scope.definitions:
                return self._resolve_lexically(name, self._get_class_frame(module, scope)) or owner
        return values.get_item(owner, make_string(name))

    def bind(self, target: IrNode, value: IrNode, frame: Frame, is_declaration: bool = True) -> None:
        match target.kind:
            case NodeKind.NAME:
                self._assign_name(target.text, _prepare_for_storage(value), frame, is_declaration)
            case NodeKind.LIST:
                for index, child in enumerate(target.children):
                    self.bind(child, values.get_item(value, make_number(index)), frame, is_declaration)
            case NodeKind.MAP:
                for pair in target.children:
                    if pair.kind is NodeKind.PAIR:
                        member = self.resolve_attribute(value, pair.children[0].text, frame)
                        self.bind(pair.children[1], member, frame, is_declaration)
            case NodeKind.ALL_PARAMETERS | NodeKind.FIRST_PARAMETER:
                arguments: tuple[IrNode, ...] = (value,)
                if target.kind is NodeKind.ALL_PARAMETERS and value.kind is NodeKind.LIST:
                    arguments = value.children
                for parameter, argument in zip(target.children, arguments, strict=False):
                    self.bind(parameter, argument, frame)
            case NodeKind.PARAMETER | NodeKind.REST_PARAMETER:
                name, default = target.children
                if value.key == NULL.key and default is not EMPTY:
                    value = self.evaluate(default, frame)
                self.bind(name, value, frame)
            case NodeKind.ATTRIBUTE | NodeKind.INDEX:
                self._assign_member(self.evaluate(target, frame), value)

    def _assign_member(self, member: IrNode, value: IrNode) -> None:
        self.recorder.record_side_effect(make_operation("=", member, value))
        is_test_double = (
            value.kind in (NodeKind.FUNCTION, NodeKind.TEST_CLASS)
            or value.short_name in values.TEST_DOUBLE_FACTORIES
            or values.is_builtin(value)
        )
        if is_test_double or member.qualified_name.startswith("sys.modules"):
            self.recorder.record_patch(member.text)

    def _assign_name(self, name: str, value: IrNode, frame: Frame, is_declaration: bool) -> None:
        if "." in name:
            self.attributes[name] = value
            return
        owner: Frame | None = frame
        if not is_declaration:
            owner = frame.find_owner(name)
        if owner is None:
            # Test code did not define the name, so the assignment replaces a production function.
            if value.kind is NodeKind.FUNCTION:
                self.recorder.record_patch(name)
            owner = frame
        previous = owner.values.get(name)
        if previous is not None:
            branches = [item for item in self.recorder.path_conditions if item.reason in BRANCH_REASONS]
            if any(branch.condition is None for branch in branches):
                return
            may_not_run = bool(branches) or self.callback_depth > 0
            if may_not_run and (previous.kind in LITERAL_KINDS or value.key == NULL.key):
                value = make_node(NodeKind.EITHER, value, previous)
        owner.values[name] = value


def _find_class(module: TestModule, name: str) -> Scope | None:
    for scope in module.scopes:
        if scope.name == name:
            return scope
    return None


def _prepare_for_storage(value: IrNode) -> IrNode:
    """Make a value opaque if it is an empty collection, which exists to be filled, or if it is too large to split."""
    is_empty_collection = not value.children and value.kind in (NodeKind.LIST, NodeKind.MAP)
    if is_empty_collection or value.size > MAX_VALUE_SIZE:
        return make_node(NodeKind.MUTABLE, value)
    return value
