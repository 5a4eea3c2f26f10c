"""JavaScript and TypeScript: Jest, Vitest, Mocha with Chai, node:test, AVA and tap."""

lazy from verifguard.languages.javascript.discovery import JavaScriptTestModule
lazy from verifguard.languages.javascript.imports import parse_imports as parse_imports
lazy from verifguard.languages.javascript.imports import resolve_import as resolve_import
lazy from verifguard.languages.javascript.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.javascript.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.javascript.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.languages.no_inline_tests import has_inline_tests as has_inline_tests
lazy from verifguard.languages.no_inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "JavaScript"
GRAMMARS = {
    ".js": "javascript",
    ".jsx": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".ts": "typescript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".tsx": "tsx",
}
IS_COMPILED = False
HAS_PACKAGE_SCOPE = False
HAS_PATH_BASED_IMPORTS = False
PACKAGE_STEMS = ("index",)
HAS_TEST_INHERITANCE = False
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "npm test"
DEPENDENCY_FILES = ("package.json",)
TEST_STEM_SUFFIXES = (".test", "_test", "-test", ".spec", "_spec", "-spec")


def is_test_file(path: str) -> bool:
    stem = path.rpartition("/")[2].rpartition(".")[0]
    return stem == "test" or stem.startswith("test-") or stem.endswith(TEST_STEM_SUFFIXES)


def is_collected(path: str) -> bool:
    *directories, file_name = path.split("/")
    return (
        is_test_file(path)
        or file_name.startswith("spec.")
        or "__tests__" in directories
        or directories[-1:] == ["test"]
    )


def discover_tests(file: TestFile) -> TestModule:
    return JavaScriptTestModule(file)
