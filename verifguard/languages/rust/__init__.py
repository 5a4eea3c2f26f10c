"""Rust: `#[test]` functions in test files and inline modules, rstest, test-case and doctests."""

lazy from verifguard.languages.rust.discovery import RustTestModule
lazy from verifguard.languages.rust.imports import parse_imports as parse_imports
lazy from verifguard.languages.rust.imports import resolve_import as resolve_import
lazy from verifguard.languages.rust.inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.languages.rust.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.rust.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.rust.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "Rust"
GRAMMARS = {".rs": "rust"}
IS_COMPILED = True
HAS_PACKAGE_SCOPE = True
HAS_PATH_BASED_IMPORTS = False
PACKAGE_STEMS = ("lib", "mod")
HAS_TEST_INHERITANCE = False
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = "test]"
DEFAULT_TEST_COMMAND = "cargo test"
DEPENDENCY_FILES = ("Cargo.toml",)


def is_test_file(path: str) -> bool:
    stem = path.rpartition("/")[2].removesuffix(".rs")
    return stem == "tests" or stem.endswith(("_test", "_tests"))


def is_collected(path: str) -> bool:
    # Cargo runs the tests of every file that a crate includes, whatever its name.
    return True


def has_inline_tests(text: str) -> bool:
    # A `mod tests;` declaration counts, because it decides whether the tests of another file are built.
    return "test" in text or "```" in text


def discover_tests(file: TestFile) -> TestModule:
    return RustTestModule(file)
