"""The node types and runtime names of shell scripts, which are read as source but are no `Language`."""

from verifguard.languages.node_types import NodeKind, NodeTypes, index_node_types

NODE_TYPES = NodeTypes(
    kinds=index_node_types(
        {
            NodeKind.COMMENT: "comment",
            NodeKind.STRING: "string raw_string ansi_c_string word extglob_pattern regex",
            NodeKind.INTERPOLATION: "simple_expansion expansion command_substitution",
            NodeKind.NUMBER: "number",
            NodeKind.VARIABLE: "variable_name",
            NodeKind.CALL: "command",
            NodeKind.OPERATION: "binary_expression list",
            NodeKind.WRAPPER: "command_name test_command",
            NodeKind.ASSIGNMENT: "variable_assignment",
            NodeKind.FUNCTION: "function_definition",
            NodeKind.BLOCK: "program compound_statement do_group",
            NodeKind.IF: "if_statement elif_clause",
            NodeKind.ELSE: "else_clause",
            NodeKind.SWITCH: "case_statement",
            NodeKind.CASE: "case_item",
            NodeKind.LOOP: "for_statement while_statement",
        }
    ),
    exit_functions=("exit",),
    exits_without_default_success=("exit",),
    exit_hook_pattern=r"trap .* (?:EXIT|ERR|0)\b",
    # Every script is an entry point.
    entry_point_pattern="",
    runner_variables=("BATS_", "PYTEST_"),
    process_state_names=("0", "BASH_SOURCE", "ENV", "APP_ENV", "NODE_ENV"),
    suppression_pattern=r"#\s*(shellcheck disable)",
)
