"""Python: pytest, unittest and doctests."""

lazy from verifguard.languages.python.discovery import PythonTestModule
lazy from verifguard.languages.python.imports import parse_imports as parse_imports
lazy from verifguard.languages.python.imports import resolve_import as resolve_import
lazy from verifguard.languages.python.inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.languages.python.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.python.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.python.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "Python"
GRAMMARS = {".py": "python"}
IS_COMPILED = False
HAS_PACKAGE_SCOPE = False
HAS_PATH_BASED_IMPORTS = True
PACKAGE_STEMS = ("__init__",)
HAS_TEST_INHERITANCE = True
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "python -m pytest"
DEPENDENCY_FILES = ("pyproject.toml", "setup.cfg", "setup.py", "requirements*.txt")
# From pytest's `norecursedirs`.
UNCOLLECTED_DIRECTORIES = ("build", "dist", "venv")


def is_test_file(path: str) -> bool:
    stem = path.rpartition("/")[2].removesuffix(".py")
    if stem == "test":
        # Inside a package, as in `werkzeug/test.py`, this is usually a library's testing API.
        return path == "test.py"
    return stem in ("tests", "conftest") or stem.startswith("test_") or stem.endswith(("_test", "_tests"))


def is_collected(path: str) -> bool:
    *directories, file_name = path.split("/")
    if any(directory.startswith(".") or directory in UNCOLLECTED_DIRECTORIES for directory in directories):
        return False
    return file_name.startswith("test") or file_name.endswith("_test.py")


def has_inline_tests(text: str) -> bool:
    return ">>>" in text


def discover_tests(file: TestFile) -> TestModule:
    return PythonTestModule(file)
