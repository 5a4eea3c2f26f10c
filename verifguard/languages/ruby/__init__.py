"""Ruby: RSpec, minitest and test-unit."""

lazy from verifguard.languages.no_inline_tests import has_inline_tests as has_inline_tests
lazy from verifguard.languages.no_inline_tests import replace_inline_tests as replace_inline_tests
lazy from verifguard.languages.ruby.discovery import RubyTestModule
lazy from verifguard.languages.ruby.imports import parse_imports as parse_imports
lazy from verifguard.languages.ruby.imports import resolve_import as resolve_import
lazy from verifguard.languages.ruby.load_repair import LOAD_REPAIR as LOAD_REPAIR
lazy from verifguard.languages.ruby.mutation import MUTATION_SYNTAX as MUTATION_SYNTAX
lazy from verifguard.languages.ruby.node_types import NODE_TYPES as NODE_TYPES
lazy from verifguard.test_model.module import TestFile, TestModule

NAME = "Ruby"
GRAMMARS = {".rb": "ruby"}
IS_COMPILED = False
HAS_PACKAGE_SCOPE = True
HAS_PATH_BASED_IMPORTS = False
PACKAGE_STEMS = ()
HAS_TEST_INHERITANCE = True
REPORTS_TESTS_BY_DIRECTORY = False
INLINE_TEST_MARKER = ""
DEFAULT_TEST_COMMAND = "bundle exec rake"
DEPENDENCY_FILES = ("Gemfile", "*.gemspec")


def is_test_file(path: str) -> bool:
    return path.endswith(("_spec.rb", "_test.rb")) or path.rpartition("/")[2].startswith(("test_", "spec_"))


def is_collected(path: str) -> bool:
    return is_test_file(path)


def discover_tests(file: TestFile) -> TestModule:
    return RubyTestModule(file)
