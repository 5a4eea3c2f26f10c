import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard import languages
from verifguard.syntax.parsing import parse
from verifguard.syntax.text_edits import apply_edits
from verifguard.verify.mutation.mutants import generate_mutants, interleave_mutants
from verifguard.verify.mutation.outline import CodeOutline


def list_mutants(path, source):
    outline = CodeOutline(path, source)
    return interleave_mutants(generate_mutants(outline, statement) for statement in outline.statements)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        pytest.param(
            "a.py",
            "def f(n: int):\n    'Doc.'\n    logger.info(n)\n    if n < 1: return n\n    save(n)\n    return None\n",
            id="python",
        ),
        pytest.param(
            "a.js",
            "function f(n) { console.warn(n); if (n < 1) return n; else save(n); return null; }",
            id="javascript",
        ),
        pytest.param(
            "a.ts",
            "function f(n: number): N { type N = number; if (n < 1) { return n } save(n); return null; }",
            id="typescript",
        ),
        pytest.param(
            "a.go",
            "package a\nfunc f(n int) int {\nlog.Print(n)\nif n < 1 { return n }\nsave(n)\nreturn 0\n}\n",
            id="go",
        ),
        pytest.param("a.rs", 'fn f(n: i32) -> i32 { debug!("n"); if n < 1 { return n; } save(n); 0 }', id="rust"),
    ],
)
def test_each_statement_gets_a_mutant_before_any_gets_a_second(path, source):
    mutants = list_mutants(path, source)
    assert [mutant.operator.name for mutant in mutants] == [
        "NEGATE_CONDITION",
        "RETURN_CONSTANT",
        "DELETE_STATEMENT",
        "MOVE_BOUNDARY",
    ]
    for mutant in mutants:
        assert not parse(languages.get_grammar_name(path), apply_edits(source, [mutant.edit])).has_error


def test_function_that_removes_directories_is_not_mutated():
    assert list_mutants("a.py", "def clean(path):\n    if path:\n        shutil.rmtree(path)\n") == []


SIMPLE_STATEMENTS = st.sampled_from(
    ["'é'", "x = 'é' if a < 1 else b", "return a >= 2", "raise E", "g(); return 1", "yield a"]
)


@given(
    st.lists(
        st.tuples(st.sampled_from(["{}", "if a: {}", "if a:\n\t\t# note\n\t\t{}"]), SIMPLE_STATEMENTS),
        min_size=1,
        max_size=5,
    )
)
def test_python_mutants_and_trivial_bodies_are_valid_syntax(statements):
    source = "def f(a):\n" + "".join(f"\t{template.format(statement)}\n" for template, statement in statements)
    outline = CodeOutline("a.py", source)
    body = outline.functions[0].body
    trivial_source = source.replace(body.text.decode(), outline.syntax.prepend_exit(body, "return"), 1)
    assert ast.get_docstring(ast.parse(trivial_source).body[0]) == ast.get_docstring(ast.parse(source).body[0])
    for mutant in list_mutants("a.py", source):
        assert ast.dump(ast.parse(apply_edits(source, [mutant.edit]))) != ast.dump(ast.parse(source))
