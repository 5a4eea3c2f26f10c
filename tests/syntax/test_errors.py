import pytest

from verifguard.syntax.errors import has_unbalanced_brackets
from verifguard.syntax.tree_cache import parse_cached

GRAMMAR_GAPS = {
    "lazy import": ("python", "lazy from a import b\n"),
    "import type": ("typescript", 'let a: import("b").C[] = f();\n'),
    "import attributes on an export": ("javascript", 'export { a } from "b" with { type: "json" };\n'),
    "new with a value": ("go", "package a\nvar b = new(9)\n"),
}
ERRORS = {
    "unclosed brace": ("javascript", "test('a', () => {\n", True),
    "missing parenthesis": ("go", "package a\nfunc b(c int {}\n", True),
    "conflict marker": ("javascript", "<<<<<<< ours\nf();\n", True),
    "unsupported modifier": ("typescript", "interface A<in out T> { b(): T[] }\n", False),
}


@pytest.mark.parametrize(("grammar", "text"), GRAMMAR_GAPS.values(), ids=GRAMMAR_GAPS)
def test_parses_syntax_that_the_grammar_lacks(grammar, text):
    root = parse_cached(grammar, text)
    assert (root.has_error, root.end_byte) == (False, len(text))


@pytest.mark.parametrize(("grammar", "text", "is_unbalanced"), ERRORS.values(), ids=ERRORS)
def test_distinguishes_certain_errors(grammar, text, is_unbalanced):
    root = parse_cached(grammar, text)
    assert (root.has_error, has_unbalanced_brackets(root)) == (True, is_unbalanced)
