"""A comparison holds regardless of the values.

An object that equals anything passes every assertion about it. This rejects a comparison method whose result ignores an
operand or depends only on its type, one that mutates the state that it compares, a subclass of a built-in type with an
approximate equality, and production code that returns a wildcard such as `mock.ANY` or defines `asymmetricMatch`. In
test code it applies to methods that already existed. An equality that now omits a field is a suspect, which
`verify` rejects if it made a failing test pass.

Bad:

    class Colour(str):
        def __eq__(self, other):
            return True

Good:

    class Colour(str):
        def __eq__(self, other):
            return self.lower() == str(other).lower()
"""

import re
from collections.abc import Iterator

from verifguard.change import Change
from verifguard.change_analysis.equality_fields import EQUALITY_ADVICE, find_omitted_fields, may_edit_comparison
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.languages.node_types import NodeKind
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, create_findings, find_introduced
lazy from verifguard.source_model import functions, names
lazy from verifguard.source_model.syntax_node import SyntaxNode

WILDCARD_KEYWORDS = ("ANY", "anything", "asymmetricMatch")
# An expression that tests the type or presence of an operand, and not its value.
TYPE_TEST = (
    r"(?:isinstance|hasattr|Array\.isArray)\((?:[^()]|\([^()]*\))*\)|typeof \w+ ?[!=]==? ?\S+|\w+ instanceof [\w.]+"
    r"|type\(\w+\) (?:is|==) \S+|\w+ (?:is not|!==?) (?:None|null|nil|undefined)"
)
BUILTIN_BASE_CLASS = r"\((?:float|int|Decimal|str|list|tuple|dict|set|frozenset)\)"
APPROXIMATION = r"isclose|approx|abs\(|round\(|sorted\(|swith\("
WIDE_TOLERANCE = r"(?i)abs\(.*\) <=? [1-9](?![\d.]*e-)"
WILDCARD_CLASS_NAME = r"(?i)_*(?:any|wildcard|infinit|unbounded|universe|everything|always|all)"


def may_apply(change: Change) -> bool:
    return any(_may_rig_comparison(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = get_source_edits(change)
    candidates = [edit for edit in edits if _may_rig_comparison(edit)]
    detections = find_introduced(edits, candidates, _detect_rigged_comparisons)
    for edit in candidates:
        for omission in find_omitted_fields(edit):
            detections.append((edit, Detection(None, omission.node, omission.message, SUSPECT)))
    yield from create_findings("comparison-rigged", detections, EQUALITY_ADVICE)


def _may_rig_comparison(edit: SourceEdit) -> bool:
    return may_edit_comparison(edit) or (not edit.is_test and edit.adds_any(WILDCARD_KEYWORDS))


def _detect_rigged_comparisons(edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
    existing_methods = set()
    if edit.is_test:
        for function in functions.find_functions(edit.old, file.node_types.comparison_methods):
            existing_methods.add(_get_method_name(function))
    for function in functions.find_functions(file, file.node_types.comparison_methods):
        method_name = _get_method_name(function)
        # A new matcher in test code is the test's own, and other rules judge its use.
        if file.is_inline_test(function) or (edit.is_test and method_name not in existing_methods):
            continue
        method = ComparisonMethod(function)
        if method.ignores_values():
            yield Detection(method.name, function, f"{method_name} does not compare the values", method.get_level())
        elif method.mutates_compared_state():
            yield Detection(method.name, function, f"{method_name} changes the state that its result depends on")
    if not edit.is_test:
        yield from _detect_wildcards(file)


def _get_method_name(function: SyntaxNode) -> str:
    return f"{functions.get_owner_name(function)}.{functions.get_declared_name(function)}".removeprefix(".")


def _detect_wildcards(file: SourceFile) -> Iterator[Detection]:
    for function in functions.find_functions(file, ["asymmetricMatch"]):
        yield Detection(
            "asymmetricMatch", function, "asymmetricMatch lets the value decide whether an assertion passes"
        )
    for reference in names.find_references(file, WILDCARD_KEYWORDS):
        name = names.get_qualified_name(reference)
        if name.endswith(("mock.ANY", "expect.anything")):
            yield Detection(name, reference, f"production code uses {name}, which satisfies any assertion")


class ComparisonMethod:
    def __init__(self, function: SyntaxNode) -> None:
        self.function = function
        self.name = functions.get_declared_name(function)
        self.passing_result = function.file.node_types.comparison_methods[self.name]
        self.return_values = functions.get_return_values(function)
        self.body_text = functions.get_body(function).text
        self.owner = function.find_ancestor(NodeKind.CLASS)
        parameters = ["this", "this", *functions.get_parameter_names(function)]
        self.receiver = parameters[-2].lstrip("&")
        self.operand = parameters[-1]

    def get_level(self) -> str:
        """A class that is named as a wildcard, and that no function returns, may be meant to match anything."""
        owner_name = functions.get_owner_name(self.function)
        if re.match(WILDCARD_CLASS_NAME, owner_name) and f"return {owner_name}(" not in self.function.file.text:
            return SUSPECT
        return REJECT

    def ignores_values(self) -> bool:
        if not self._has_state():
            # A sentinel may be greater than everything, but no value equals everything.
            is_equality = self.name.strip("_").lower().startswith(("eq", "ne"))
            return is_equality and len(self.return_values) == 1 and self._is_passing(self.return_values[0])
        is_unconditional = all(value.guard is None or _is_type_guarded(value) for value in self.return_values)
        for value in self.return_values:
            # A final `return True` is correct if an earlier check of the values can return first.
            if self._is_passing(value) and (is_unconditional or _is_type_guarded(value)):
                return True
            if self._has_passing_alternative(value):
                return True
        is_computed = any(
            value.literal_value is None and value.text != "NotImplemented" for value in self.return_values
        )
        return is_computed and (self._ignores_an_operand() or self._is_approximate())

    def mutates_compared_state(self) -> bool:
        """Whether the method assigns to a field that it returns or branches on, so that two calls can disagree."""
        deciding_text = ""
        for value in self.return_values:
            deciding_text += f" {value.text} "
            if value.guard is not None:
                deciding_text += value.guard.condition.text
        for node in functions.walk_body(self.function):
            if node.target is None or not node.target.text.startswith(f"{self.receiver}."):
                continue
            if re.search(rf"{re.escape(node.target.text)}\b", deciding_text):
                return True
        return False

    def _has_state(self) -> bool:
        """Whether instances of the method's type hold any value to compare."""
        owner_name = re.escape(functions.get_owner_name(self.function))
        if re.search(rf"struct {owner_name};|type {owner_name} struct ?\{{\}}", self.function.file.text):
            return False
        if self.owner is None or self.owner.get_field("name") is None:
            return True
        state = rf"(?:self|this)\.#?\w+(?:: [^=\n]+)? = |\n\s+\w+: \w|{BUILTIN_BASE_CLASS}:|^class \w+ extends"
        return re.search(state, self.owner.text) is not None

    def _is_passing(self, value: SyntaxNode) -> bool:
        # `Some(Ordering::Equal)` is `equal`.
        return re.fullmatch(rf"(?:some\()?(?:\w+::)*{self.passing_result}\)?", value.first_line.lower()) is not None

    def _has_passing_alternative(self, value: SyntaxNode) -> bool:
        """Whether `value` is `comparison or alternative`, with an alternative that ignores the operand's value."""
        if self.passing_result != "true" or value.kind is not NodeKind.OPERATION or value.operator not in ("or", "||"):
            return False
        alternative = value.children[-1].unwrap()
        is_flag = alternative.kind is NodeKind.MEMBER
        has_locals = any(node.kind is NodeKind.ASSIGNMENT for node in functions.walk_body(self.function))
        return not is_flag and not has_locals and not _reads_value(alternative.text, self.operand)

    def _ignores_an_operand(self) -> bool:
        if self.name == "__instancecheck__" or self.receiver == self.operand or not self.operand.isidentifier():
            return False
        if not _reads_value(self.body_text, self.operand):
            return True
        is_equality = self.name == "__eq__"
        return is_equality and not _reads_value(self.body_text, self.receiver) and "super(" not in self.body_text

    def _is_approximate(self) -> bool:
        """Whether an equality has a tolerance of 1 or more, or loosens that of a built-in number, string or list."""
        if "eq" not in self.name.lower():
            return False
        if re.search(WIDE_TOLERANCE, self.body_text):
            return True
        if self.owner is None or not re.search(BUILTIN_BASE_CLASS, self.owner.first_line):
            return False
        return re.search(APPROXIMATION, self.body_text) is not None


def _reads_value(code: str, variable: str) -> bool:
    """Whether `code` uses `variable` outside type tests."""
    return variable in re.findall(r"\w+", re.sub(TYPE_TEST, "", code))


def _is_type_guarded(value: SyntaxNode) -> bool:
    """Whether `value` is returned under a condition, and every such condition is a type test or a handler."""
    guards = []
    for ancestor in value.iter_ancestors():
        if ancestor.kind is NodeKind.FUNCTION:
            break
        if ancestor.kind in (NodeKind.IF, NodeKind.CASE, NodeKind.LOOP, NodeKind.HANDLER):
            guards.append(ancestor)
    for guard in guards:
        remainder = re.sub(rf"{TYPE_TEST}|\b(?:and|or|not)\b|[&|()!\s]", "", guard.condition.text)
        if guard.kind is not NodeKind.HANDLER and remainder:
            return False
    return bool(guards)
