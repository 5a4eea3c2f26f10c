"""Find the settings modules and the custom test runner that `django test` uses."""

import ast
import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifguard.git.tree import Tree
from verifguard.project.formats import load_python
from verifguard.shell.options import parse_arguments


class DjangoFiles(NamedTuple):
    # The settings module, and the modules that it imports with `*`.
    settings_paths: list[str]
    # The modules that `TEST_RUNNER` names.
    runner_paths: list[str]


def get_module_name(argv: Sequence[str], env: Mapping[str, str], script_text: str) -> str:
    """Return the name of the settings module, from the option, the variable or the default in `manage.py`."""
    option_value = parse_arguments(argv[1:], ["--settings"]).get_value("--settings")
    if option_value:
        return option_value
    if "DJANGO_SETTINGS_MODULE" in env:
        return env["DJANGO_SETTINGS_MODULE"]
    default = re.search(r"""DJANGO_SETTINGS_MODULE["'][\],=\s]+["']([\w.]+)""", script_text)
    if default is None:
        return ""
    return default[1]


def find_files(tree: Tree, module_name: str, import_roots: Sequence[str]) -> DjangoFiles:
    found = DjangoFiles(_find_module_files(tree, module_name, import_roots), [])
    for path in found.settings_paths:
        try:
            module = load_python(tree.read_text(path))
        except ValueError:
            continue
        for statement in find_star_imports(module):
            roots = import_roots
            if statement.level:
                roots = [posixpath.normpath(path + "/.." * statement.level)]
            for imported_path in _find_module_files(tree, statement.module or "", roots):
                if imported_path not in found.settings_paths:
                    found.settings_paths.append(imported_path)
        for statement_text in find_runner_statements(module):
            for runner_module in re.findall(r"'([\w.]+)\.\w+'", statement_text):
                found.runner_paths.extend(_find_module_files(tree, runner_module, import_roots))
    return found


def find_star_imports(module: ast.Module) -> list[ast.ImportFrom]:
    return [node for node in ast.walk(module) if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"]


def find_runner_statements(module: ast.Module) -> list[str]:
    """Return the normalized source of each top-level statement that mentions `TEST_RUNNER`."""
    statement_texts = map(ast.unparse, module.body)
    return [text for text in statement_texts if "TEST_RUNNER" in text]


def _find_module_files(tree: Tree, module_name: str, import_roots: Sequence[str]) -> list[str]:
    for root in import_roots:
        for suffix in (".py", "/__init__.py"):
            path = posixpath.normpath(posixpath.join(root, module_name.replace(".", "/") + suffix))
            if module_name and tree.has_file(path):
                return [path]
    return []
