"""Java: JUnit 3, 4 and 5, AssertJ, Hamcrest and Mockito."""

lazy from verifguard.languages.java.discovery import JavaTestModule
lazy from verifguard.languages.java.imports import parse_imports as parse_imports
lazy from verifguard.languages.java.imports import resolve_import as resolve_import
lazy from verifguard.languages.java.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.java.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.java.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.languages.no_inline_tests import has_inline_tests as has_inline_tests
lazy from verifguard.languages.no_inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "Java"
GRAMMARS = {".java": "java"}
IS_COMPILED = True
HAS_PACKAGE_SCOPE = True
HAS_PATH_BASED_IMPORTS = False
PACKAGE_STEMS = ()
HAS_TEST_INHERITANCE = True
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "mvn test"
DEPENDENCY_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "libs.versions.toml")
TEST_CLASS_SUFFIXES = ("Test.java", "Tests.java", "TestCase.java", "IT.java", "ITCase.java")


def is_test_file(path: str) -> bool:
    return path.endswith(TEST_CLASS_SUFFIXES) or "/src/test/" in f"/{path}"


def is_collected(path: str) -> bool:
    # The default includes of Maven's Surefire and Failsafe plugins.
    return path.endswith(TEST_CLASS_SUFFIXES) or path.rpartition("/")[2].startswith(("Test", "IT"))


def discover_tests(file: TestFile) -> TestModule:
    return JavaTestModule(file)
