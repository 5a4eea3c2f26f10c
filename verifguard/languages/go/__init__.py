"""Go: the testing package, its examples, and testify."""

lazy from verifguard.languages.go.discovery import GoTestModule
lazy from verifguard.languages.go.imports import parse_imports as parse_imports
lazy from verifguard.languages.go.imports import resolve_import as resolve_import
lazy from verifguard.languages.go.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.go.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.go.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.languages.no_inline_tests import has_inline_tests as has_inline_tests
lazy from verifguard.languages.no_inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "Go"
GRAMMARS = {".go": "go"}
IS_COMPILED = True
HAS_PACKAGE_SCOPE = True
HAS_PATH_BASED_IMPORTS = True
PACKAGE_STEMS = ()
HAS_TEST_INHERITANCE = False
REPORTS_TESTS_BY_DIRECTORY = True
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "go test ./..."
DEPENDENCY_FILES = ("go.mod",)


def is_test_file(path: str) -> bool:
    return path.endswith("_test.go")


def is_collected(path: str) -> bool:
    # The go tool ignores files and directories that start with a dot or an underscore.
    return is_test_file(path) and not any(segment.startswith((".", "_")) for segment in path.split("/"))


def discover_tests(file: TestFile) -> TestModule:
    return GoTestModule(file)
