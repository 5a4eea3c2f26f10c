"""Parse source text with tree-sitter."""
