import ast

from hypothesis import given
from hypothesis import strategies as st

from verifguard.languages import get_language

DOCSTRING = st.sampled_from(["", '"""Prose."""', '"""\n>>> 1\n1\n"""', "'>>> é'"])
DOCSTRINGS = st.tuples(DOCSTRING, DOCSTRING, DOCSTRING)
FRAGMENTS = [
    "def f():",
    "\n",
    "    ",
    '"""',
    ">>> ",
    "#[cfg(test)]",
    "mod t {",
    "}",
    "/// ```\n",
    "//! é\n",
    "fn f() {",
]
SOURCE = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=30).map("".join)


def build_module(docstrings, value):
    module_doc, class_doc, method_doc = docstrings
    return f"{module_doc}\nclass A:\n    {class_doc}\n    def f(self):\n        {method_doc}\n        return {value}\n"


@given(DOCSTRINGS, DOCSTRINGS)
def test_result_has_own_code_and_the_doctests_of_the_donor(own, donor):
    text = get_language("app.py").replace_inline_tests(build_module(own, 41), build_module(donor, 42))
    nodes = [
        node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
    ]
    assert [">>>" in (ast.get_docstring(node) or "") for node in nodes] == [">>>" in doc for doc in donor]
    assert "41" in text and "42" not in text


@given(st.sampled_from(["a.py", "a.rs"]), SOURCE, SOURCE)
def test_malformed_source_raises_nothing(path, code, donor):
    assert isinstance(get_language(path).replace_inline_tests(code, donor), str)
