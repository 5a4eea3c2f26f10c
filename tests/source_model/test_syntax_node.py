import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard import languages
from verifguard.source_model import names
from verifguard.source_model.source_file import SourceFile
from verifguard.source_model.syntax_node import normalize_number
from verifguard.syntax.parsing import load_grammar


@given(st.integers(0, 10**12))
def test_a_number_has_one_spelling(number):
    spellings = (f"{number:_}", f"{number}.0", f"-{number}", f"{number}u64")
    assert {normalize_number(spelling) for spelling in spellings} == {str(number)}


@pytest.mark.parametrize("language", languages.LANGUAGES, ids=lambda language: language.NAME)
def test_declared_node_types_exist_in_the_grammar(language):
    known_types = set()
    for grammar in map(load_grammar, language.GRAMMARS.values()):
        known_types.update(grammar.node_kind_for_id(index) for index in range(grammar.node_kind_count))
    assert set(language.NODE_TYPES.kinds) <= known_types


@pytest.mark.parametrize(
    "path, text, expected",
    [
        pytest.param("a.py", "from os import _exit as leave\nleave(0)\n", "os._exit", id="python"),
        pytest.param("a.js", "const { exit: leave } = require('node:process');\nleave(0);\n", "process.exit", id="js"),
        pytest.param("a.go", 'package a\nimport system "os"\nfunc f() { system.Exit(0) }\n', "os.Exit", id="go"),
        pytest.param("a.rs", "use std::process;\nfn f() { process::exit(0); }\n", "std.process.exit", id="rust"),
    ],
)
def test_qualified_names_resolve_import_aliases(path, text, expected):
    references = names.find_references(SourceFile(path, text), ["xit"])
    assert [names.get_qualified_name(node) for node in references if names.get_call(node)] == [expected]
