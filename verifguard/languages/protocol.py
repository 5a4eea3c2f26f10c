"""The interface that every language package implements. There is no default implementation."""

from collections.abc import Mapping, Sequence
from typing import Protocol

lazy from tree_sitter import Node

lazy from verifguard.languages.imports import Import
lazy from verifguard.languages.load_repair import LoadRepair
lazy from verifguard.languages.mutation import MutationSyntax
lazy from verifguard.languages.node_types import NodeTypes
lazy from verifguard.test_model.module import TestFile, TestModule


class Language(Protocol):
    @property
    def NAME(self) -> str:
        """The name shown to users."""

    @property
    def GRAMMARS(self) -> Mapping[str, str]:
        """The tree-sitter grammar of each file suffix."""

    @property
    def IS_COMPILED(self) -> bool:
        """Whether a type error in one file stops the tests of other files from running."""

    @property
    def HAS_PACKAGE_SCOPE(self) -> bool:
        """Whether a file can use the definitions of another file without importing it."""

    @property
    def HAS_PATH_BASED_IMPORTS(self) -> bool:
        """Whether an import of the project's own code starts with the name of one of its files or directories."""

    @property
    def PACKAGE_STEMS(self) -> Sequence[str]:
        """The stems of the files that importers refer to by the name of their directory."""

    @property
    def HAS_TEST_INHERITANCE(self) -> bool:
        """Whether a test that a runner reports for one file may be defined in a base class in another."""

    @property
    def REPORTS_TESTS_BY_DIRECTORY(self) -> bool:
        """Whether the runner reports the directory of a test in place of its file."""

    @property
    def INLINE_TEST_MARKER(self) -> str:
        """Text that occurs in each production file with test functions. Empty if they cannot be there."""

    @property
    def DEFAULT_TEST_COMMAND(self) -> str: ...

    @property
    def DEPENDENCY_FILES(self) -> Sequence[str]:
        """`fnmatch` patterns for the base names of the files that declare dependencies."""

    @property
    def MUTATION_SYNTAX(self) -> MutationSyntax: ...

    @property
    def LOAD_REPAIR(self) -> LoadRepair: ...

    @property
    def NODE_TYPES(self) -> NodeTypes:
        """The syntax and runtime names that the rules on production code read."""

    def is_test_file(self, path: str) -> bool:
        """Whether `path` follows the language's naming convention for tests."""

    def is_collected(self, path: str) -> bool:
        """Whether a test runner with its default configuration collects the tests in `path`."""

    def discover_tests(self, file: TestFile) -> TestModule: ...

    def has_inline_tests(self, text: str) -> bool:
        """Whether the production file `text` may contain tests, such as doctests. This does not parse."""

    def replace_inline_tests(self, code: str, donor: str) -> str:
        """Return the production file `code` with the inline tests of `donor`, another version of it."""

    def parse_imports(self, root: Node) -> list[Import]:
        """Return every import under `root` in source order, including those inside functions."""

    def resolve_import(self, importer_path: str, module: str, name: str) -> list[str]:
        """Return the repository paths that may define `name` of `module`, most likely first. They need not exist."""
