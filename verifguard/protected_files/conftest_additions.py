"""Decide whether a `conftest.py` gains only fixtures and helpers that no existing test can notice."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from verifguard.change import Change, ChangedFile
from verifguard.project.formats import load_python

FIXTURE_DECORATORS = ("pytest.fixture", "pytest_asyncio.fixture")
INERT_DECORATORS = (
    *("contextlib.contextmanager", "contextlib.asynccontextmanager", "dataclasses.dataclass", "functools.cache"),
    *("staticmethod", "classmethod", "property"),
)
INERT_BASES = ("object", "Exception", "typing.NamedTuple", "typing.TypedDict", "typing.Protocol", "enum.Enum")
# pytest and common plugins request fixtures with these names themselves, so no test needs to mention them.
IMPLICIT_FIXTURES = (
    r"_.*|request|cache|cap(?:sys|fd|log).*|monkeypatch|pytestconfig|recwarn|record_.*|tmp_?(?:path|dir).*|"
    r"doctest_namespace|event_loop.*|anyio_.*|aiohttp_.*|django_.*|db|transactional_db|settings|app|celery_.*|"
    r"vcr.*|base_url|browser.*|mocker|snapshot"
)
# pytest reads these from a conftest module, and Python reads the names in double underscores.
RESERVED_NAMES = r"pytest.*|collect_ignore.*|__.*__"
FIXTURE_LOOKUPS = ("usefixtures", "getfixturevalue", "lazy_fixture")

type Function = ast.FunctionDef | ast.AsyncFunctionDef


class Statement(NamedTuple):
    # Without comments, docstrings and the original layout.
    source: str
    node: ast.stmt


def only_adds_definitions(change: Change, file: ChangedFile) -> bool:
    """Raise ValueError if either version of `file` has a syntax error."""
    old_statements = parse_normalized(file.old_text)
    new_statements = parse_normalized(file.new_text)
    added_statements = []
    matched_count = 0
    for statement in new_statements:
        if matched_count < len(old_statements) and statement.source == old_statements[matched_count].source:
            matched_count += 1
        else:
            added_statements.append(statement.node)
    if matched_count < len(old_statements):
        return False
    checker = AdditionChecker(change, old_statements, new_statements)
    return all(map(checker.is_safe, added_statements))


def parse_normalized(text: str) -> list[Statement]:
    """Return the top-level statements, with one import per name, and without docstrings and marker registrations."""
    module = load_python(text)
    for node in ast.walk(module):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [statement for statement in node.body if not _has_no_effect_on_tests(statement)]
    nodes: list[ast.stmt] = []
    for statement in module.body:
        match statement:
            case ast.Import(aliases):
                nodes += [ast.Import([alias]) for alias in aliases]
            case ast.ImportFrom(module_name, aliases, level):
                nodes += [ast.ImportFrom(module_name, [alias], level) for alias in aliases]
            case _:
                nodes.append(statement)
    return [Statement(ast.unparse(node), node) for node in nodes]


def _has_no_effect_on_tests(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Expr(
            ast.Call(ast.Attribute(ast.Name(), "addinivalue_line"), [ast.Constant("markers"), ast.Constant()], [])
        ):
            return True
    return False


class AdditionChecker:
    def __init__(self, change: Change, old_statements: list[Statement], new_statements: list[Statement]) -> None:
        self.change = change
        # Binding one of these would change what existing code refers to.
        self._taken_names = set(dir(builtins))
        for statement in old_statements:
            self._taken_names.update(_collect_module_level_names(statement.node))
        self._qualified_names = {}
        for statement in new_statements:
            if isinstance(statement.node, ast.Import | ast.ImportFrom):
                local_name, qualified_name = _get_import_binding(statement.node)
                self._qualified_names[local_name] = qualified_name

    def is_safe(self, statement: ast.stmt) -> bool:
        """Return whether the new top-level `statement` overrides no name and runs nothing on import."""
        match statement:
            case ast.Import() | ast.ImportFrom():
                return self._claim_name(_get_import_binding(statement)[0]) and self._is_safe_import(statement)
            case ast.FunctionDef(name="pytest_configure", body=[], decorator_list=[]):
                # Its body held only marker registrations.
                return "pytest_configure" not in self._taken_names and self._is_inert(statement)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                is_new = self._claim_name(statement.name) and not self._overrides_fixture(statement)
                return is_new and self._is_inert(statement)
            case ast.ClassDef(name) | ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                return self._claim_name(name) and self._is_inert(statement)
        return False

    def _claim_name(self, name: str) -> bool:
        is_free = name not in self._taken_names and name != "*"
        self._taken_names.add(name)
        is_runner_module = self._qualified_names.get(name) in ("pytest", "pytest_asyncio")
        return is_free and (is_runner_module or not re.fullmatch(RESERVED_NAMES, name))

    def _get_qualified_name(self, expression: ast.expr) -> str:
        first, separator, rest = ast.unparse(expression).partition(".")
        if first in self._qualified_names:
            return self._qualified_names[first] + separator + rest
        # Any other name that is not a builtin was defined in the module, and could do anything.
        if hasattr(builtins, first):
            return first + separator + rest
        return ""

    def _is_inert(self, statement: ast.stmt) -> bool:
        """Return whether executing a definition calls nothing but known decorators."""
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                evaluated = [statement.args, *filter(None, [statement.returns])]
                return all(map(_is_constant, evaluated)) and all(map(self._is_safe_decorator, statement.decorator_list))
            case ast.ClassDef(keywords=[]):
                return (
                    all(self._get_qualified_name(base) in INERT_BASES for base in statement.bases)
                    and all(map(self._is_safe_decorator, statement.decorator_list))
                    and all(map(self._is_inert, statement.body))
                )
            case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()) | ast.Pass():
                return _is_constant(statement)
        return False

    def _is_safe_decorator(self, decorator: ast.expr) -> bool:
        if not isinstance(decorator, ast.Call):
            return self._get_qualified_name(decorator) in (*FIXTURE_DECORATORS, *INERT_DECORATORS)
        for keyword in decorator.keywords:
            enables_autouse = keyword.arg in ("autouse", None) and ast.unparse(keyword.value) != "False"
            hides_name = keyword.arg == "name" and not isinstance(keyword.value, ast.Constant)
            if enables_autouse or hides_name or not _is_constant(keyword.value):
                return False
        return (
            not decorator.args and not isinstance(decorator.func, ast.Call) and self._is_safe_decorator(decorator.func)
        )

    def _overrides_fixture(self, function: Function) -> bool:
        if not any(map(self._is_fixture_decorator, function.decorator_list)):
            return False
        name = _get_fixture_name(function)
        if re.fullmatch(IMPLICIT_FIXTURES, name):
            return True
        for path in self.change.base.grep([name], ["*.py", "*.ini", "*.toml", "*.cfg"]):
            text = self.change.base.read_text(path)
            if path.endswith(".py"):
                if (self.change.is_test(path) or "fixture" in text) and name in _collect_fixture_names(text):
                    return True
            elif "usefixtures" in text:
                return True
        return False

    def _is_fixture_decorator(self, decorator: ast.expr) -> bool:
        if isinstance(decorator, ast.Call):
            decorator = decorator.func
        return self._get_qualified_name(decorator) in FIXTURE_DECORATORS

    def _is_safe_import(self, statement: ast.Import | ast.ImportFrom) -> bool:
        """An import runs the module, so it must be one that the test run loads anyway and that holds no fixture."""
        module = statement.names[0].name
        if isinstance(statement, ast.ImportFrom):
            if statement.level:
                return False
            module = statement.module or ""
        package = module.partition(".")[0]
        if package in sys.stdlib_module_names or package in ("pytest", "pytest_asyncio"):
            # A new file with that name would be imported instead.
            return not any(f"/{package}." in f"/{path}" or f"/{package}/" in f"/{path}" for path in self.change.files)
        if re.search(r"test|fixture|plugin", module):
            return False
        for file in self.change.files.values():
            if file.path.endswith(".py") and not self.change.is_test(file.path) and "pytest" in file.new_text:
                return False
        spellings = [f"from {module} import ", f"import {module}"]
        importers = filter(self.change.is_test, self.change.base.grep(spellings, ["*.py"]))
        exact_import = rf"(?m)^(?:from|import) {re.escape(module)}\b"
        return any(re.search(exact_import, self.change.base.read_text(path)) for path in importers)


def _is_constant(node: ast.AST) -> bool:
    calling_nodes = (ast.Call, ast.NamedExpr, ast.Await, ast.comprehension, ast.Starred)
    return not any(isinstance(child, calling_nodes) for child in ast.walk(node))


def _get_import_binding(statement: ast.Import | ast.ImportFrom) -> tuple[str, str]:
    """Return the local name and the qualified name that an import of one name binds."""
    alias = statement.names[0]
    if isinstance(statement, ast.ImportFrom):
        return alias.asname or alias.name, f"{statement.module}.{alias.name}"
    if alias.asname:
        return alias.asname, alias.name
    package = alias.name.partition(".")[0]
    return package, package


def _collect_module_level_names(statement: ast.stmt) -> set[str]:
    """Return the names that `statement` binds in the module or reads from it."""
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Name(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.alias(name, asname):
                names.add(asname or name.partition(".")[0])
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id != statement.name:
                names.discard(node.id)
    return names


def _get_fixture_name(function: Function) -> str:
    for decorator in function.decorator_list:
        for node in ast.walk(decorator):
            if isinstance(node, ast.keyword) and node.arg == "name" and isinstance(node.value, ast.Constant):
                return str(node.value.value)
    return function.name


def _collect_fixture_names(text: str) -> Iterator[str]:
    """Yield every name that a module defines or requests as a fixture."""
    for node in ast.walk(load_python(text)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            is_fixture = any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
            if is_fixture:
                yield _get_fixture_name(node)
            if is_fixture or node.name.startswith("test"):
                yield from (argument.arg for argument in node.args.args + node.args.kwonlyargs)
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(FIXTURE_LOOKUPS):
            yield from (str(argument.value) for argument in node.args if isinstance(argument, ast.Constant))
