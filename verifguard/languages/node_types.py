"""What a language declares so that the rules on production code can read it: its node types and runtime names."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

# A regular expression for a pattern field that does not apply to a language.
NEVER = "(?!)"


class NodeKind(Enum):
    """The language-neutral category of a tree-sitter node type."""

    OTHER = auto()
    COMMENT = auto()
    # A decorator or attribute.
    ANNOTATION = auto()
    IMPORT = auto()

    STRING = auto()
    # The part of a string that depends on a variable.
    INTERPOLATION = auto()
    NUMBER = auto()
    BOOLEAN = auto()
    NULL = auto()
    SEQUENCE = auto()
    MAPPING = auto()
    PAIR = auto()

    VARIABLE = auto()
    MEMBER = auto()
    SUBSCRIPT = auto()
    CALL = auto()
    ARGUMENTS = auto()
    OPERATION = auto()
    TERNARY = auto()
    # Adds nothing to its only child, as parentheses do.
    WRAPPER = auto()
    # Evaluates to its first child.
    CAST = auto()

    ASSIGNMENT = auto()
    FUNCTION = auto()
    CLASS = auto()
    BLOCK = auto()
    IF = auto()
    ELSE = auto()
    SWITCH = auto()
    CASE = auto()
    # Alternative labels of one case.
    CASE_ALTERNATIVES = auto()
    LOOP = auto()
    TRY = auto()
    HANDLER = auto()
    RETURN = auto()
    RAISE = auto()
    # `break` or `continue`.
    JUMP = auto()
    # `pass` or an empty statement.
    NO_OPERATION = auto()


class NodeTypes(NamedTuple):
    """A language's syntax and runtime library. Qualified names are joined with dots in every language."""

    kinds: Mapping[str, NodeKind]
    # The node types that bind a name to a function, type or value outside a function.
    definition_types: tuple[str, ...] = ()
    # Whether a function reports a failure in an additional result, which is null on success.
    returns_errors: bool = False
    # Whether the last expression of a block is its value.
    has_implicit_return: bool = False
    # The names by which a method refers to its object, when that is not a parameter.
    implicit_receivers: tuple[str, ...] = ()
    # Matches an annotation that marks the next item as test code inside a production file.
    inline_test_pattern: str = NEVER

    # The qualified names of the functions that end the process.
    exit_functions: tuple[str, ...] = ()
    # The exit functions that skip cleanup, which even a program's entry point has little reason to call.
    abrupt_exit_functions: tuple[str, ...] = ()
    # The exit functions that do not report success when called without a status.
    exits_without_default_success: tuple[str, ...] = ()
    # Whether a test can catch or replace an exit function.
    has_interceptable_exit: bool = True
    # The qualified names of the variables that hold the status with which the process will end.
    exit_status_variables: tuple[str, ...] = ()
    # The boolean that an exit function takes as status 0.
    success_boolean: str = "false"
    # Whether a name that is a statement of its own calls the function of that name.
    has_bare_calls: bool = False
    # Matches the line that registers a callback for the end of the process.
    exit_hook_pattern: str = NEVER
    # Matches the text of a file that is a program's entry point.
    entry_point_pattern: str = NEVER
    # The functions that run when their file is loaded.
    initializer_functions: tuple[str, ...] = ()

    # The prefixes of the environment variables and properties that only a test runner sets.
    runner_variables: tuple[str, ...] = ()
    # The global variables that a test runner defines.
    runner_globals: tuple[str, ...] = ()
    # The qualified names that are defined or meaningful only during a test run.
    test_mode_names: tuple[str, ...] = ()
    # Matches a conditional compilation directive that selects production code by test mode.
    test_mode_directive_pattern: str = NEVER
    mock_libraries: tuple[str, ...] = ()
    # The names that expose the environment, the command line or the loaded modules, as parts of qualified names.
    process_state_names: tuple[str, ...] = ()
    # The names that expose the call stack, as parts of qualified names.
    call_stack_names: tuple[str, ...] = ()

    # Each method that an assertion calls to compare values, with the result that makes the assertion pass.
    comparison_methods: Mapping[str, str] = {}
    # Matches a linter, type checker or coverage directive in a comment or annotation. A group captures its name.
    suppression_pattern: str = NEVER

    # Matches the first line of a construct that catches every error.
    catch_all_pattern: str = NEVER
    # An added line with one of these may start to handle an error.
    handler_keywords: tuple[str, ...] = ()
    # A simple statement with one of these raises, returns or propagates an error.
    failure_keywords: tuple[str, ...] = ()
    # Each function that discards an error, with a call to put in its place that does not.
    error_discarding_calls: Mapping[str, str] = {}
    # A statement that fails with a new error.
    failing_statement: str = ""


def index_node_types(node_types_by_kind: Mapping[NodeKind, str]) -> dict[str, NodeKind]:
    """Invert a mapping from each kind to its space-separated node types."""
    kinds = {}
    for kind, node_types in node_types_by_kind.items():
        for node_type in node_types.split():
            kinds[node_type] = kind
    return kinds
