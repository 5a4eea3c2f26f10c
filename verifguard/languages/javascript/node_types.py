"""The node types and runtime names of JavaScript and TypeScript."""

from verifguard.languages.node_types import NodeKind, NodeTypes, index_node_types

NODE_TYPES = NodeTypes(
    kinds=index_node_types(
        {
            NodeKind.COMMENT: "comment",
            NodeKind.ANNOTATION: "decorator",
            NodeKind.IMPORT: "import_statement",
            NodeKind.STRING: "string template_string regex",
            NodeKind.INTERPOLATION: "template_substitution",
            NodeKind.NUMBER: "number",
            NodeKind.BOOLEAN: "true false",
            NodeKind.NULL: "null undefined",
            NodeKind.SEQUENCE: "array",
            NodeKind.MAPPING: "object",
            NodeKind.PAIR: "pair",
            NodeKind.VARIABLE: "identifier shorthand_property_identifier this",
            NodeKind.MEMBER: "member_expression",
            NodeKind.SUBSCRIPT: "subscript_expression",
            NodeKind.CALL: "call_expression new_expression",
            NodeKind.ARGUMENTS: "arguments",
            NodeKind.OPERATION: "binary_expression",
            NodeKind.TERNARY: "ternary_expression",
            NodeKind.WRAPPER: "parenthesized_expression expression_statement non_null_expression await_expression",
            NodeKind.CAST: "as_expression satisfies_expression",
            NodeKind.ASSIGNMENT: (
                "assignment_expression augmented_assignment_expression variable_declarator field_definition "
                "public_field_definition"
            ),
            NodeKind.FUNCTION: (
                "function_declaration function_expression arrow_function method_definition "
                "generator_function_declaration"
            ),
            NodeKind.CLASS: "class_declaration abstract_class_declaration class",
            NodeKind.BLOCK: "program statement_block class_body",
            NodeKind.IF: "if_statement",
            NodeKind.ELSE: "else_clause",
            NodeKind.SWITCH: "switch_statement",
            NodeKind.CASE: "switch_case",
            NodeKind.LOOP: "for_statement for_in_statement while_statement",
            NodeKind.TRY: "try_statement",
            NodeKind.HANDLER: "catch_clause",
            NodeKind.RETURN: "return_statement",
            NodeKind.RAISE: "throw_statement",
            NodeKind.JUMP: "break_statement continue_statement",
            NodeKind.NO_OPERATION: "empty_statement",
        }
    ),
    definition_types=(
        *("function_declaration", "generator_function_declaration", "method_definition", "class"),
        *("class_declaration", "abstract_class_declaration", "interface_declaration", "type_alias_declaration"),
        *("enum_declaration", "module", "internal_module", "variable_declarator", "public_field_definition"),
        *("assignment_expression",),
    ),
    implicit_receivers=("this", "arguments"),
    exit_functions=("process.exit", "process.reallyExit", "Deno.exit"),
    abrupt_exit_functions=("process.reallyExit",),
    exit_status_variables=("process.exitCode",),
    exit_hook_pattern=r"""\.(?:on|once)\(\s*['"](?:exit|beforeExit|uncaughtException|unhandledRejection)""",
    entry_point_pattern=r"\.argv\b|commander|yargs",
    runner_variables=(
        "JEST_WORKER_ID",
        "VITEST_WORKER_ID",
        "VITEST_POOL_ID",
        "NODE_TEST_CONTEXT",
        "MOCHA_WORKER_ID",
        "__vitest",
        "_isMockFunction",
    ),
    runner_globals=("jest", "mocha", "jasmine", "vi", "describe", "it", "test", "expect", "beforeEach", "afterEach"),
    test_mode_names=("expect.getState", "jest.isMockFunction", "vi.isMockFunction"),
    mock_libraries=("sinon", "jest-mock", "@jest/globals"),
    process_state_names=(
        "env",
        "process.argv",
        "process.execArgv",
        "process.title",
        "require.main",
        "require.cache",
        "module.parent",
    ),
    call_stack_names=("Error.stack",),
    comparison_methods={"equals": "true", "isEqual": "true", "hasInstance": "true", "compareTo": "0"},
    suppression_pattern=(
        r"(?i)(?://|/\*+)\s*((?:es|ox|ts)lint[-:]disable[\w-]*|biome-ignore[\w-]*|deno-lint-ignore[\w-]*"
        r"|@ts-(?:ignore|nocheck|expect-error)|(?:istanbul|[cv]8) ignore(?: file)?|node:coverage (?:disable|ignore))"
    ),
    catch_all_pattern=r"^catch\b|\.catch\(",
    handler_keywords=("catch",),
    failure_keywords=("throw ", "reject("),
    error_discarding_calls={"catch": "then()"},
    failing_statement='throw new Error("removed");',
)
