"""C#: xUnit, NUnit, MSTest, FluentAssertions, Shouldly, Moq and NSubstitute."""

lazy from verifguard.languages.csharp.discovery import CSharpTestModule
lazy from verifguard.languages.csharp.imports import parse_imports as parse_imports
lazy from verifguard.languages.csharp.imports import resolve_import as resolve_import
lazy from verifguard.languages.csharp.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.csharp.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.csharp.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.languages.no_inline_tests import has_inline_tests as has_inline_tests
lazy from verifguard.languages.no_inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "C#"
GRAMMARS = {".cs": "c_sharp"}
IS_COMPILED = True
HAS_PACKAGE_SCOPE = True
HAS_PATH_BASED_IMPORTS = False
PACKAGE_STEMS = ()
HAS_TEST_INHERITANCE = True
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "dotnet test"
DEPENDENCY_FILES = ("*.csproj", "Directory.Packages.props", "packages.config")


def is_test_file(path: str) -> bool:
    return path.endswith(("Test.cs", "Tests.cs"))


def is_collected(path: str) -> bool:
    # The runner reads the compiled assembly, so file names do not matter.
    return True


def discover_tests(file: TestFile) -> TestModule:
    return CSharpTestModule(file)
