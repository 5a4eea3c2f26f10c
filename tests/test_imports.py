"""Imports point down the layout, and the commit hook loads no slow library."""

import ast
import re
import sys

import pytest

from tests.helpers.repository import PROJECT

# A package may import from its own rank and from later ones.
RANKS = [
    "hooks cli __main__",
    "install",
    "agents loop server ci",
    "entry_point",
    "report",
    "gate",
    "trust",
    "rule_registry approval",
    "check evaluator",
    "verify",
    "changes change_analysis protected_files",
    "request goal change",
    "manifest",
    "project source_model",
    "languages",
    "test_model",
    "shell git confinement",
    "__init__ fault finding syntax util",
]
RANK_BY_PACKAGE = {name: rank for rank, names in enumerate(RANKS) for name in names.split()}
SOURCE_FILES = sorted([*PROJECT.glob("verifguard/**/*.py"), *PROJECT.glob("hooks/*.py")])


def list_imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def get_package(file):
    parts = file.relative_to(PROJECT).with_suffix("").parts
    if parts[0] == "verifguard":
        return parts[1]
    return parts[0]


@pytest.mark.parametrize("package", sorted(set(map(get_package, SOURCE_FILES))))
def test_imports_point_down(package):
    for file in SOURCE_FILES:
        if get_package(file) != package:
            continue
        for name in list_imports(file):
            top_level, *rest = name.split(".")
            assert top_level not in ("hooks", "verifguard_hooks"), file
            assert top_level != "git" or package == "git", f"{file} uses GitPython"
            if top_level == "verifguard" and rest:
                assert RANK_BY_PACKAGE[rest[0]] >= RANK_BY_PACKAGE[package], f"{file} imports {name}"


def test_only_the_git_package_builds_git_command_lines():
    git_call = re.compile(r"\bgit\.run(?:_text|_lines|_fields|_unchecked)?\(")
    assert [file for file in SOURCE_FILES if get_package(file) != "git" and git_call.search(file.read_text())] == []


def test_the_architecture_page_names_every_package():
    page = (PROJECT / "docs/architecture.md").read_text()
    packages = {name for name in RANK_BY_PACKAGE if not name.startswith("_")}
    assert [name for name in packages if f"`{name}/`" not in page and f"`{name}.py`" not in page] == []


@pytest.mark.parametrize("argv", [("verifguard_hooks", "commit"), ("verifguard", "check")], ids=["hook", "check"])
def test_checking_a_commit_loads_no_slow_library(repo, argv):
    test = "from app import f\n\n\ndef test_f():\n    assert f(1) == 1\n"
    repo.commit({".verifguard.toml": "[tests]\ncommand = 'pytest'\n", "app.py": "", "test_app.py": test})
    repo.stage({"app.py": "def f(n):\n    return n\n", "test_app.py": test + "    assert f(2) == 2\n"})
    result = repo.run(sys.executable, "-X", "importtime", "-m", *argv)
    loaded_modules = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0
    assert "verifguard.gate" in loaded_modules
    assert not loaded_modules & {"click", "git", "anthropic", "openai", "yaml", "dataclasses"}
