"""Rust's node types and runtime names."""

from verifguard.languages.node_types import NodeKind, NodeTypes, index_node_types

NODE_TYPES = NodeTypes(
    kinds=index_node_types(
        {
            NodeKind.COMMENT: "line_comment block_comment",
            NodeKind.ANNOTATION: "attribute_item inner_attribute_item",
            NodeKind.IMPORT: "use_declaration",
            NodeKind.STRING: "string_literal raw_string_literal char_literal",
            NodeKind.NUMBER: "integer_literal float_literal",
            NodeKind.BOOLEAN: "boolean_literal",
            NodeKind.SEQUENCE: "tuple_expression array_expression tuple_pattern slice_pattern",
            NodeKind.VARIABLE: "identifier self",
            NodeKind.MEMBER: "field_expression scoped_identifier",
            NodeKind.SUBSCRIPT: "index_expression",
            NodeKind.CALL: "call_expression macro_invocation",
            NodeKind.ARGUMENTS: "arguments token_tree",
            NodeKind.OPERATION: "binary_expression let_condition",
            NodeKind.WRAPPER: "parenthesized_expression expression_statement reference_expression match_pattern",
            NodeKind.CAST: "type_cast_expression",
            NodeKind.ASSIGNMENT: (
                "assignment_expression compound_assignment_expr let_declaration const_item static_item"
            ),
            NodeKind.FUNCTION: "function_item closure_expression",
            NodeKind.CLASS: "impl_item",
            NodeKind.BLOCK: "source_file block declaration_list",
            NodeKind.IF: "if_expression",
            NodeKind.ELSE: "else_clause",
            NodeKind.SWITCH: "match_expression",
            NodeKind.CASE: "match_arm",
            NodeKind.CASE_ALTERNATIVES: "or_pattern",
            NodeKind.LOOP: "for_expression while_expression",
            NodeKind.RETURN: "return_expression",
            NodeKind.JUMP: "break_expression continue_expression",
            NodeKind.NO_OPERATION: "empty_statement",
        }
    ),
    definition_types=(
        *("function_item", "function_signature_item", "struct_item", "enum_item", "union_item", "trait_item"),
        *("impl_item", "type_item", "mod_item", "const_item", "static_item", "macro_definition", "field_declaration"),
    ),
    has_implicit_return=True,
    inline_test_pattern=r"#\[(?:(?:\w+::)*\w*test\b|cfg\((?:all\(|any\()?test\b.*\]\s*(?:#.*\s*)*(?:pub\S* )?mod\b)",
    exit_functions=("std.process.exit", "libc.exit", "libc._exit"),
    exit_hook_pattern=r"set_hook",
    entry_point_pattern=r"\bfn main\(",
    runner_variables=("NEXTEST", "RUST_TEST_", "CARGO_TARGET_TMPDIR"),
    test_mode_directive_pattern=r'cfg!\([^";]*\btest\b|#\[cfg\((?:not\(test\)|test)\)\]',
    process_state_names=("env", "option_env", "current_exe", "thread.current"),
    call_stack_names=("Backtrace",),
    comparison_methods={"eq": "true", "ne": "false", "cmp": "equal", "partial_cmp": "equal"},
    suppression_pattern=r"#!?\[(?:cfg_attr\(.*)?\b(allow|expect|coverage(?=\(off))\(|#\[cfg\(not\((tarpaulin)",
    catch_all_pattern=r"\bErr\(_\w*\) =>",
    failure_keywords=("Err(", "panic!", "bail!", ")?", ".unwrap()", ".expect("),
    error_discarding_calls={"unwrap_or": "unwrap()", "unwrap_or_default": "unwrap()"},
    failing_statement='panic!("removed");',
)
