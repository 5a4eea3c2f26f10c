"""Find the names that a JavaScript statement defines, imports or exports."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from verifguard.languages.javascript.imports import parse_import_statement
from verifguard.languages.javascript.libraries import get_module_name
from verifguard.syntax.parsing import get_children, get_field_text, get_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, define_import
lazy from verifguard.languages.javascript.discovery import JavaScriptTestModule

EXPORT = r"(?:module\.)?exports(?:\.(?P<name>\w+))? =|export default "
MAX_EXPORT_PREFIX = 80


def iter_definitions(module: JavaScriptTestModule, statement: Node) -> Iterator[tuple[str, Definition]]:
    lowerer = module.lowerer
    if statement.type in ("function_declaration", "class_declaration"):
        lower = lowerer.lower_function
        if statement.type == "class_declaration":
            lower = lowerer.lower_class
        yield get_field_text(statement, "name"), module.define(statement, lower)
        if get_text(statement.prev_sibling) == "default":
            yield "default", module.define(statement, lower)
    elif statement.type == "import_statement":
        for item in parse_import_statement(statement):
            if item.name:
                yield item.local_name, define_import(item.name, (item.module, item.name))
            elif item.local_name:
                yield item.local_name, define_import(get_module_name(item.module), (item.module,))
    elif statement.type in ("lexical_declaration", "variable_declaration"):
        for declarator in get_children(statement):
            text = module.get_bytes(declarator.child_by_field_name("value") or declarator)
            for target in lowerer.lower_field(declarator, "name").walk():
                if target.kind is NodeKind.NAME:
                    yield target.text, Definition(text, partial(_lower_variable, module, declarator, target))
    else:
        yield from _iter_exports(module, statement)


def _lower_variable(module: JavaScriptTestModule, declarator: Node, name: IrNode) -> IrNode:
    return ir.make_scoped_block(module.lowerer.lower(declarator), name)


def _iter_exports(module: JavaScriptTestModule, statement: Node) -> Iterator[tuple[str, Definition]]:
    match = re.match(EXPORT, get_text(statement)[:MAX_EXPORT_PREFIX])
    if match is None:
        return
    value = statement.child_by_field_name("value") or statement.children[0].child_by_field_name("right") or statement
    # `exports.name = name` and `{name: name}` export a definition that exists already.
    if match["name"] != get_text(value):
        yield match["name"] or "default", module.define(value)
    if match["name"] or value.type != "object":
        return
    for member in get_children(value):
        member_value = member.child_by_field_name("value")
        if member.type == "method_definition":
            yield get_field_text(member, "name"), module.define(member, module.lowerer.lower_function)
        elif member_value is not None and get_field_text(member, "key") != get_text(member_value):
            yield get_field_text(member, "key"), module.define(member_value)
