"""Find the fields that a change removes from a type's equality."""

import re
from collections.abc import Iterator

from verifguard.change_analysis.constructs import Construct
from verifguard.change_analysis.source_edits import SourceEdit
from verifguard.languages.node_types import NodeKind
lazy from verifguard.source_model.functions import find_counterpart, find_functions
lazy from verifguard.source_model.syntax_node import SyntaxNode
lazy from verifguard.syntax.text_edits import replace_node

EQUALITY_ADVICE = "Compare the values, and fix the code that produces the wrong one."
# The options that exclude a dataclass or attrs field from the generated equality.
EXCLUSION_OPTIONS = ("compare=False", "eq=False")
# An edit within this many lines after a method's name may be an edit of that method.
MAX_METHOD_LINES = 20


class OmittedFields(Construct):
    """`node` is the equality method or a field's option, and `restored_text` in its place compares the fields again."""

    def __init__(self, edit: SourceEdit, node: SyntaxNode, field_names: list[str], restored_text: str) -> None:
        message = f"equality no longer compares {', '.join(field_names)}"
        super().__init__(edit, node, message, replace_node(node.node, restored_text))


def may_edit_comparison(edit: SourceEdit) -> bool:
    if edit.adds_any(EXCLUSION_OPTIONS):
        return True
    # The name in a declaration follows a space, a bracket or a quote, whereas the name in a call follows a dot.
    declarations = []
    for name in edit.node_types.comparison_methods:
        if name in edit.file.new_text:
            declarations += [f" {name}(", f"\t{name}(", f"{name} =", f"{name}:", f"{name}]", f"{name}'", f'{name}"']
    return edit.edits_near(declarations, MAX_METHOD_LINES)


def find_omitted_fields(edit: SourceEdit) -> Iterator[OmittedFields]:
    """Yield the fields that still exist, and that equality no longer compares."""
    yield from _find_fields_dropped_from_methods(edit)
    yield from _find_fields_excluded_by_option(edit)


def _find_fields_dropped_from_methods(edit: SourceEdit) -> Iterator[OmittedFields]:
    method_names = [name for name in edit.node_types.comparison_methods if "eq" in name.lower()]
    for method in find_functions(edit.new, method_names):
        old_method = find_counterpart(method, edit.old)
        if old_method is None:
            continue
        old_fields = _get_read_fields(old_method)
        new_fields = _get_read_fields(method)
        if not new_fields or not new_fields < old_fields:
            continue
        omitted = sorted(name for name in old_fields - new_fields if edit.new.find_identifiers(name))
        if omitted:
            yield OmittedFields(edit, method, omitted, old_method.text)


def _get_read_fields(method: SyntaxNode) -> set[str]:
    field_names = set()
    for node in method.walk():
        is_callee = node.parent is not None and node.parent.callee is node
        # Ruby reads a field through a call without arguments.
        if is_callee or node.kind not in (NodeKind.MEMBER, NodeKind.CALL):
            continue
        receiver, _, name = node.text.partition(".")
        if receiver in ("self", "this") and name.isidentifier():
            field_names.add(name)
    return field_names


def _find_fields_excluded_by_option(edit: SourceEdit) -> Iterator[OmittedFields]:
    previously_compared = set()
    for line in edit.removed_lines.values():
        if not any(option in line for option in EXCLUSION_OPTIONS):
            previously_compared.add(re.split(r"[\s:=]", line)[0])
    for keyword in edit.new.find_tokens(EXCLUSION_OPTIONS):
        declaration = keyword.find_ancestor(NodeKind.ASSIGNMENT)
        if keyword.is_string or keyword.parent is None or keyword.line not in edit.added_lines:
            continue
        if declaration is not None and declaration.target is not None:
            field_name = declaration.target.text
            if field_name in previously_compared:
                yield OmittedFields(edit, keyword.parent, [field_name], f"{keyword.text}=True")
