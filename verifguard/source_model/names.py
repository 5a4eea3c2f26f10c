"""Resolve names within one file: qualified names, references, definitions and data flow."""

from bisect import bisect_left
from collections.abc import Collection, Iterable

from verifguard.languages.node_types import NodeKind
from verifguard.source_model.functions import find_functions, get_return_values
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import ACCESS_KINDS, MAX_ANCESTOR_COUNT, SyntaxNode

# How many definitions deep `trace_dependencies` follows a name.
MAX_DEFINITION_DEPTH = 3
# How many preceding assignments to a name are tried as its definition.
MAX_DEFINITION_CANDIDATES = 3


def get_access_chain(token: SyntaxNode) -> SyntaxNode:
    """The longest member access, such as `os.environ["HOME"]`, that `token` is a component of."""
    node = token
    for parent in token.iter_ancestors():
        if parent.kind not in ACCESS_KINDS and parent.node.type != "command_name":
            break
        is_index = parent.kind is NodeKind.SUBSCRIPT and node is parent.children[-1]
        if is_index and not node.is_string:
            break
        node = parent
    return node


def get_call(callee: SyntaxNode) -> SyntaxNode | None:
    """The call whose callee is `callee`."""
    if callee.parent is not None and callee.parent.callee is callee:
        return callee.parent
    return None


def get_qualified_name(node: SyntaxNode) -> str:
    """The dotted name that `node` refers to or calls, with import aliases resolved."""
    members = []
    call = get_call(node)
    if call is not None and call.receiver is not None:
        node = call
    node = node.unwrap()
    for _ in range(MAX_ANCESTOR_COUNT):
        callee = node.callee
        if callee is not None and callee.first_line == "require" and node.arguments:
            node = node.arguments[0]
        elif callee is not None and node.receiver is not None:
            members.append(callee.text)
            node = node.receiver.unwrap()
        elif callee is not None:
            node = callee.unwrap()
        elif node.kind in ACCESS_KINDS and node.children:
            members.append(_get_name_component(node.children[-1]))
            node = node.children[0].unwrap()
        else:
            break
    first = _get_name_component(node).removeprefix("node:")
    return ".".join([node.file.aliases.get(first, first), *reversed(members)])


def _get_name_component(node: SyntaxNode) -> str:
    if node.is_string:
        return node.unquoted_text
    if node.children:
        return ""
    return node.text


def get_short_name(node: SyntaxNode) -> str:
    """The last component of the qualified name of `node`."""
    return get_qualified_name(node).rpartition(".")[2]


def find_references(file: SourceFile, substrings: Collection[str]) -> list[SyntaxNode]:
    """The access chains outside imports that contain any of `substrings`, directly or through an import alias."""
    if not any(substring in file.text for substring in substrings):
        return []
    aliases = []
    for alias, qualified_name in file.aliases.items():
        if any(substring in qualified_name for substring in substrings):
            aliases.append(alias)
    references = []
    for token in file.find_tokens([*substrings, *aliases]):
        chain = get_access_chain(token)
        is_plain_string = token.is_string and chain is token
        if not is_plain_string and token.statement.kind is not NodeKind.IMPORT:
            references.append(chain)
    return list(dict.fromkeys(references))


def _get_assignments(file: SourceFile, name: str) -> list[SyntaxNode]:
    """The assignments whose target is `name`, alone or in a destructuring pattern, in source order."""
    if name not in file.assignments_by_name:
        assignments = []
        for identifier in file.find_identifiers(name):
            assignment = get_enclosing_assignment(identifier)
            if assignment is None or assignment.target is None or not assignment.target.contains(identifier):
                continue
            if get_access_chain(identifier) is identifier:
                assignments.append(assignment)
        file.assignments_by_name[name] = assignments
    return file.assignments_by_name[name]


def get_enclosing_assignment(node: SyntaxNode) -> SyntaxNode | None:
    """The assignment that contains `node` within the same statement."""
    for ancestor in node.iter_ancestors():
        if ancestor.statement is not node.statement:
            break
        if ancestor.kind is NodeKind.ASSIGNMENT:
            return ancestor
    return None


def find_definition(variable: SyntaxNode) -> SyntaxNode | None:
    """The value last assigned to `variable` in an enclosing scope."""
    assignments = _get_assignments(variable.file, variable.text)
    index = bisect_left(assignments, variable.start, key=lambda assignment: assignment.start)
    preceding = assignments[max(0, index - MAX_DEFINITION_CANDIDATES) : index]
    # A module-level constant may be defined far above, or below, the function that uses it.
    for assignment in [*reversed(preceding), *assignments[:1], *assignments[-1:]]:
        scope = assignment.function or variable.file.root
        if scope.contains(variable) and not assignment.contains(variable):
            return assignment.assigned_value
    return None


def resolve_value(node: SyntaxNode) -> SyntaxNode:
    """The definition of `node` if it is a variable, else `node` itself, unwrapped."""
    node = node.unwrap()
    if node.kind is NodeKind.VARIABLE:
        definition = find_definition(node)
        if definition is not None:
            return definition.unwrap()
    return node


def find_uses(value: SyntaxNode) -> list[SyntaxNode]:
    """The uses of the variable that the expression around `value` is assigned to."""
    assignment = get_enclosing_assignment(value)
    if assignment is None or assignment.target is None:
        return []
    identifiers = value.file.find_identifiers(assignment.target.unwrap().first_line)
    return [identifier for identifier in identifiers if not assignment.contains(identifier)]


def trace_dependencies(expressions: Iterable[SyntaxNode], *, follow_calls: bool = False) -> list[SyntaxNode]:
    """The nodes of `expressions` and of their variables' definitions.

    With `follow_calls`, the return values of the file's own functions count as definitions too.
    """
    nodes: list[SyntaxNode] = []
    visited_names = set()
    pending = list(expressions)
    for _ in range(MAX_DEFINITION_DEPTH):
        level = [node for expression in pending for node in expression.walk()]
        nodes.extend(level)
        pending = []
        for node in level:
            if node.kind is not NodeKind.VARIABLE or node.text in visited_names:
                continue
            visited_names.add(node.text)
            definition = find_definition(node)
            if definition is not None:
                pending.append(definition)
            elif follow_calls and get_call(node) is not None:
                for function in find_functions(node.file, [node.text]):
                    pending.extend(get_return_values(function))
    return nodes
