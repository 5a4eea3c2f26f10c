"""Find functions, and read their names, parameters and return values."""

import re
from collections.abc import Iterable, Iterator

from verifguard.languages.node_types import NodeKind
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import SyntaxNode

BINDING_KINDS = (NodeKind.FUNCTION, NodeKind.ASSIGNMENT, NodeKind.PAIR)


def find_functions(file: SourceFile, names: Iterable[str]) -> list[SyntaxNode]:
    """The functions of `file` that are declared with, or assigned to, any of `names`."""
    functions = []
    for name in names:
        if not name or name not in file.text:
            continue
        for identifier in file.find_identifiers(name) + file.find_text([f"'{name}'", f'"{name}"']):
            binding = identifier.find_ancestor(*BINDING_KINDS)
            if binding is None:
                continue
            function = binding
            if binding.kind is not NodeKind.FUNCTION:
                function = binding.children[-1].unwrap()
            body = function.get_field("body")
            is_declaration = function.kind is NodeKind.FUNCTION and body is not None and identifier.end <= body.start
            if is_declaration and get_declared_name(function) == name:
                functions.append(function)
    return list(dict.fromkeys(functions))


def find_counterpart(function: SyntaxNode, other_version: SourceFile) -> SyntaxNode | None:
    """The function in `other_version` with the same name and owner as `function`."""
    owner_name = get_owner_name(function)
    for other_function in find_functions(other_version, [get_declared_name(function)]):
        if get_owner_name(other_function) == owner_name:
            return other_function
    return None


def get_owner_name(method: SyntaxNode) -> str:
    """The name of the type that `method` belongs to. Empty if it has none."""
    owner = method.find_ancestor(NodeKind.CLASS)
    declared_type = method.get_field("receiver")
    if owner is not None and declared_type is None:
        declared_type = owner.get_field("name", "type")
    if declared_type is None:
        return ""
    identifiers = re.findall(r"\w+", re.split(r"[<\[]", declared_type.text)[0])
    return "".join(identifiers[-1:])


def get_declared_name(declaration: SyntaxNode) -> str:
    """The name of a function or class, or the name that it is assigned to. Empty if it is anonymous."""
    name = declaration.get_field("name")
    if name is None and declaration.parent is not None:
        name = declaration.parent.target or declaration.parent.get_field("key")
    if name is None:
        return ""
    return name.first_line.strip("'\"[]").rpartition(".")[2]


def get_parameter_names(function: SyntaxNode) -> list[str]:
    """The names of the parameters of `function`, with an explicit receiver first."""
    names = []
    for field_name in ("receiver", "parameters", "parameter"):
        parameter_list = function.get_field(field_name)
        if parameter_list is None:
            continue
        if parameter_list.kind is NodeKind.VARIABLE:
            names.append(parameter_list.text)
        for parameter in parameter_list.children:
            name_nodes = parameter.get_fields("name") or parameter.get_fields("pattern") or parameter.children[:1]
            names.extend(node.text for node in name_nodes or [parameter])
    return names


def get_body(function: SyntaxNode) -> SyntaxNode:
    return function.get_field("body") or function


def walk_body(function: SyntaxNode) -> Iterator[SyntaxNode]:
    """Yield the nodes of the body of `function`, without descending into nested functions."""
    pending = [get_body(function)]
    while pending:
        node = pending.pop()
        yield node
        if node.function is function:
            pending.extend(reversed(node.children))


def get_return_values(function: SyntaxNode) -> list[SyntaxNode]:
    """The expressions that `function` may return."""
    body = function.get_field("body")
    if body is None:
        return []
    values = []
    for node in walk_body(function):
        if node.kind is NodeKind.RETURN and node.children:
            values.append(node.children[0].unwrap())
    if body.kind is not NodeKind.BLOCK or function.file.node_types.has_implicit_return:
        values.extend(statement for statement in body.statements[-1:] if statement.kind is not NodeKind.RETURN)
    return values


def reads_parameters(function: SyntaxNode) -> bool:
    """Whether the body of `function` reads any parameter or its receiver."""
    input_names = {"super", *function.file.node_types.implicit_receivers}
    for field_name in ("receiver", "parameters", "parameter"):
        parameter_list = function.get_field(field_name)
        if parameter_list is not None:
            input_names.update(get_parameter_names(function))
            # A destructuring pattern binds several names.
            input_names.update(node.text for node in parameter_list.walk() if node.node.type.endswith("_pattern"))
    return any(not node.children and node.text in input_names for node in get_body(function).walk())
