"""Python's node types and runtime names."""

from verifguard.languages.node_types import NodeKind, NodeTypes, index_node_types

NODE_TYPES = NodeTypes(
    kinds=index_node_types(
        {
            NodeKind.COMMENT: "comment",
            NodeKind.ANNOTATION: "decorator",
            NodeKind.IMPORT: "import_statement import_from_statement",
            NodeKind.STRING: "string",
            NodeKind.INTERPOLATION: "interpolation",
            NodeKind.NUMBER: "integer float",
            NodeKind.BOOLEAN: "true false",
            NodeKind.NULL: "none",
            NodeKind.SEQUENCE: "list tuple set tuple_pattern list_pattern",
            NodeKind.MAPPING: "dictionary",
            NodeKind.PAIR: "pair keyword_argument",
            NodeKind.VARIABLE: "identifier",
            NodeKind.MEMBER: "attribute",
            NodeKind.SUBSCRIPT: "subscript",
            NodeKind.CALL: "call",
            NodeKind.ARGUMENTS: "argument_list",
            NodeKind.OPERATION: "comparison_operator boolean_operator binary_operator",
            NodeKind.TERNARY: "conditional_expression",
            NodeKind.WRAPPER: "parenthesized_expression expression_statement expression_list case_pattern await",
            NodeKind.ASSIGNMENT: "assignment augmented_assignment named_expression",
            NodeKind.FUNCTION: "function_definition lambda",
            NodeKind.CLASS: "class_definition",
            NodeKind.BLOCK: "module block",
            NodeKind.IF: "if_statement elif_clause",
            NodeKind.ELSE: "else_clause",
            NodeKind.SWITCH: "match_statement",
            NodeKind.CASE: "case_clause",
            NodeKind.CASE_ALTERNATIVES: "union_pattern",
            NodeKind.LOOP: "for_statement while_statement for_in_clause",
            NodeKind.TRY: "try_statement",
            NodeKind.HANDLER: "except_clause",
            NodeKind.RETURN: "return_statement",
            NodeKind.RAISE: "raise_statement",
            NodeKind.JUMP: "break_statement continue_statement",
            NodeKind.NO_OPERATION: "pass_statement ellipsis",
        }
    ),
    definition_types=("function_definition", "class_definition", "assignment"),
    exit_functions=("sys.exit", "exit", "quit", "SystemExit", "os._exit", "posix._exit", "pytest.exit"),
    abrupt_exit_functions=("os._exit", "posix._exit"),
    exits_without_default_success=("pytest.exit",),
    exit_hook_pattern=r"atexit|excepthook|__del__",
    entry_point_pattern=r"__name__ ?== ?.__main__|\.argv\b|argparse|import (?:click|typer)",
    runner_variables=("PYTEST_CURRENT_TEST", "PYTEST_VERSION", "PYTEST_XDIST_", "_called_from_test"),
    test_mode_names=("pytest.skip", "pytest.xfail", "unittest.SkipTest"),
    mock_libraries=("unittest.mock", "mock"),
    process_state_names=("environ", "getenv", "sys.modules", "sys.argv", "sys.orig_argv", "__main__", "find_spec"),
    call_stack_names=("_getframe", "currentframe", "inspect.stack", "extract_stack", "format_stack", "walk_stack"),
    comparison_methods={
        "__eq__": "true",
        "__ne__": "false",
        "__lt__": "true",
        "__le__": "true",
        "__gt__": "true",
        "__ge__": "true",
        "__contains__": "true",
        "__instancecheck__": "true",
    },
    suppression_pattern=(
        r"(?i)#\s*((?:ruff|flake8): ?noqa|noqa|(?:type|pyright|ty|pyrefly): ?ignore|nosec"
        r"|mypy: ?(?:ignore-errors|disable-error-code|allow-)|pyright: ?(?:basic|\w+=false)"
        r"|pragma:? ?no ?(?:cover|branch)|pylint: ?(?:disable|skip-file))|@(?:typing\.)?(no_type_check)"
    ),
    catch_all_pattern=(
        r"except(?: [^:]*\b(?:(?:Base)?Exception|AssertionError)\b[^:]*)?:|suppress\((?:Base)?Exception\)"
    ),
    handler_keywords=("except", "suppress("),
    failure_keywords=("raise",),
    error_discarding_calls={"suppress": "suppress()"},
    failing_statement='raise RuntimeError("removed")',
)
