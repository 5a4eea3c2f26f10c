"""C#'s node types and runtime names."""

from verifguard.languages.node_types import NodeKind, NodeTypes, index_node_types

NODE_TYPES = NodeTypes(
    kinds=index_node_types(
        {
            NodeKind.COMMENT: "comment",
            NodeKind.ANNOTATION: "attribute_list",
            NodeKind.IMPORT: "using_directive",
            NodeKind.STRING: (
                "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression "
                "character_literal"
            ),
            NodeKind.INTERPOLATION: "interpolation",
            NodeKind.NUMBER: "integer_literal real_literal",
            NodeKind.BOOLEAN: "boolean_literal",
            NodeKind.NULL: "null_literal",
            NodeKind.SEQUENCE: "initializer_expression collection_expression tuple_expression",
            NodeKind.VARIABLE: "identifier",
            NodeKind.MEMBER: "member_access_expression",
            NodeKind.SUBSCRIPT: "element_access_expression",
            NodeKind.CALL: "invocation_expression object_creation_expression",
            NodeKind.ARGUMENTS: "argument_list",
            NodeKind.OPERATION: "binary_expression is_pattern_expression",
            NodeKind.TERNARY: "conditional_expression",
            NodeKind.WRAPPER: (
                "parenthesized_expression expression_statement argument await_expression arrow_expression_clause "
                "constant_pattern global_statement"
            ),
            NodeKind.CAST: "as_expression",
            NodeKind.ASSIGNMENT: "assignment_expression variable_declarator property_declaration",
            NodeKind.FUNCTION: (
                "method_declaration constructor_declaration local_function_statement lambda_expression "
                "accessor_declaration operator_declaration"
            ),
            NodeKind.CLASS: "class_declaration struct_declaration record_declaration interface_declaration",
            NodeKind.BLOCK: "compilation_unit file_scoped_namespace_declaration declaration_list block",
            NodeKind.IF: "if_statement",
            NodeKind.SWITCH: "switch_statement switch_expression",
            NodeKind.CASE: "switch_section switch_expression_arm",
            NodeKind.LOOP: "for_statement foreach_statement while_statement do_statement",
            NodeKind.TRY: "try_statement",
            NodeKind.HANDLER: "catch_clause",
            NodeKind.RETURN: "return_statement",
            NodeKind.RAISE: "throw_statement throw_expression",
            NodeKind.JUMP: "break_statement continue_statement",
            NodeKind.NO_OPERATION: "empty_statement",
        }
    ),
    definition_types=(
        *("method_declaration", "constructor_declaration", "destructor_declaration", "property_declaration"),
        *("event_declaration", "class_declaration", "struct_declaration", "record_declaration"),
        *("interface_declaration", "enum_declaration", "enum_member_declaration", "delegate_declaration"),
        *("variable_declarator", "assignment_expression"),
    ),
    implicit_receivers=("this",),
    exit_functions=("Environment.Exit", "System.Environment.Exit"),
    has_interceptable_exit=False,
    exit_status_variables=("Environment.ExitCode", "System.Environment.ExitCode"),
    exit_hook_pattern=r"ProcessExit|UnhandledException",
    entry_point_pattern=r"\bMain\(|\bargs\b",
    runner_variables=("VSTEST_", "DOTNET_TEST_"),
    mock_libraries=("Moq", "NSubstitute", "Xunit", "NUnit.Framework"),
    process_state_names=(
        "GetEnvironmentVariable",
        "GetAssemblies",
        "GetEntryAssembly",
        "GetCallingAssembly",
        "GetCommandLineArgs",
        "CommandLine",
        "FriendlyName",
        "ProcessName",
        "GetType",
    ),
    call_stack_names=("StackTrace", "StackFrame", "GetFrames"),
    comparison_methods={"Equals": "true", "CompareTo": "0"},
    suppression_pattern=r"#(pragma warning disable)|\[(ExcludeFromCodeCoverage|SuppressMessage)",
    catch_all_pattern=r"catch(?:\s*$|\s*\{| \((?:System\.)?Exception\b)",
    failing_statement='throw new System.InvalidOperationException("removed");',
)
