"""Discover the tests, fuzz targets and examples of a Go file, and its build constraints."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache, partial

from tree_sitter import Node

from verifguard.git.tree import Tree
from verifguard.languages import go
from verifguard.languages.go import libraries
from verifguard.languages.go.imports import parse_imports, remove_major_version
from verifguard.languages.go.lowering import GoLowerer
from verifguard.syntax.parsing import get_children, get_field_text, get_text
from verifguard.test_model import ir
from verifguard.test_model.enums import NodeKind, Operator, Reason
from verifguard.test_model.ir import IrNode
from verifguard.test_model.module import Definition, Origin, TestModule, define_code, define_import

TEST_NAME = r"(Test|Fuzz|Example)(?![a-z]|Main$)"
PLATFORM_SUFFIX = (
    r"_(aix|android|darwin|freebsd|ios|js|linux|netbsd|openbsd|plan9|solaris|wasm|windows|386|arm|arm64|s390x)_test"
)
# The separators of `//go:build` and of the older `// +build`, from the lowest precedence.
CONSTRAINT_SEPARATORS = ((Operator.OR, r"\|\||(?<=\w) +(?=[!\w])"), (Operator.AND, "&&|,"))


class GoTestModule(TestModule):
    LOWERER_CLASS = GoLowerer
    HAS_BOOLEAN_CONDITIONS = True
    lowerer: GoLowerer

    def translate_call(self, call: IrNode) -> IrNode | None:
        return libraries.translate_call(call)

    def find_definition_files(self, origin: Origin) -> Iterable[str]:
        if origin[0] or self.tree is None:
            return []
        return _index_package(self.tree, self.directory).get(origin[-1], [])

    def discover_tests(self) -> None:
        if not go.is_collected(self.path):
            self.top.hidden = Reason.FILE_NOT_COLLECTED
        self._add_build_constraints()
        for declaration in get_children(self.root):
            if declaration.type in ("function_declaration", "method_declaration"):
                self._add_function(declaration)
            elif declaration.type == "import_declaration":
                for item in parse_imports(declaration):
                    origin = (remove_major_version(item.module),)
                    self.top.definitions[item.local_name] = define_import(item.qualified_name, origin)
            elif declaration.type != "package_clause":
                self._add_specs(declaration)

    def _add_build_constraints(self) -> None:
        header = (b"\n" + self.source).partition(b"\npackage ")[0].decode(errors="replace")
        constraints = re.findall(r"\n//go:build (.*)", header) or re.findall(r"\n// \+build (.*)", header)
        for constraint in constraints + re.findall(PLATFORM_SUFFIX, self.path):
            skip = ir.make_skip(Reason.BUILD_CONSTRAINT, ir.negate(_parse_constraint(constraint)))
            self.top.setup.append(define_code(skip, constraint.encode()))

    def _add_function(self, function: Node) -> None:
        name = get_field_text(function, "name")
        if re.match(TEST_NAME, name):
            self.add_test(self.top, name, self.get_span(function), partial(self._lower_test, function))
        elif function.type == "function_declaration":
            self.top.definitions[name] = self.define(function, self.lowerer.visit_func_literal)
            if name == "init":
                lower_body = partial(self.lowerer.lower_field, function, "body")
                self.top.setup.append(Definition(self.get_bytes(function), lower_body))

    def _add_specs(self, declaration: Node) -> None:
        for spec in get_children(declaration):
            if spec.type == "var_spec_list":
                self._add_specs(spec)
            elif spec.type.endswith("_spec"):
                for name in map(get_text, spec.children_by_field_name("name")):
                    self.top.definitions[name] = self.define(spec, partial(self._lower_variable, name))

    def _lower_variable(self, name: str, spec: Node) -> IrNode:
        return ir.make_scoped_block(self.lowerer.lower(spec), ir.make_name(name))

    def _lower_test(self, function: Node) -> IrNode:
        call = ir.make_call(ir.make_function(self.lowerer.lower_field(function, "body")))
        if not get_field_text(function, "name").startswith("Example"):
            return call
        match = re.search(r"(?is)//\s*(?P<unordered>unordered )?output:(?P<output>.*)", get_text(function))
        if match is None:
            return call
        expected = ir.make_string(" ".join(match["output"].replace("//", "").split()))
        operator = Operator.EQUAL
        if match["unordered"]:
            operator = Operator.CONTAINS
        return ir.make_block(call, ir.make_assert(ir.make_operation(operator, IrNode(NodeKind.SNAPSHOT), expected)))


@lru_cache(maxsize=8)
def _index_package(tree: Tree, directory: str) -> dict[str, list[str]]:
    """Return the test files in `directory` that declare each name, without parsing them."""
    index: dict[str, list[str]] = {}
    for path in tree.list_entries(directory):
        if go.is_test_file(path) and posixpath.dirname(path) == directory:
            for name in re.findall(r"\n(?:func|var|const|type) (\w+)", tree.read_text(path)):
                index.setdefault(name, []).append(path)
    return index


def _parse_constraint(text: str) -> IrNode:
    if "(" in text:
        return IrNode(NodeKind.OPAQUE, text)
    for operator, separator in CONSTRAINT_SEPARATORS:
        operands = re.split(separator, text.strip())
        if len(operands) > 1:
            return ir.make_operation(operator, *map(_parse_constraint, operands))
    tag = IrNode(NodeKind.BUILD_TAG, text.strip().lstrip("!"))
    if text.count("!") % 2:
        return ir.negate(tag)
    return tag
