import pytest

from tests.helpers.changes import build_change
from verifguard.change_analysis.symbols import SymbolChanges


@pytest.mark.parametrize(
    ("path", "template"),
    [
        pytest.param("a.py", "import os\n\n@cache\ndef %s(x):\n    local = 1\n", id="python-function"),
        pytest.param("a.py", "class Cart:\n    def %s(self): ...\n", id="python-method"),
        pytest.param("a.js", "exports.%s = () => 1;\n", id="commonjs-export"),
        pytest.param("a.ts", "export const %s = (x: number) => x;\n", id="typescript-constant"),
        pytest.param("a.go", "package a\n\nfunc (c *Cart) %s() {}\n", id="go-method"),
        pytest.param("src/a.rs", "impl Cart {\n    pub fn %s(&self) {}\n}\n", id="rust-method"),
    ],
)
def test_finds_removed_and_added_definitions(repo, path, template):
    symbols = SymbolChanges(build_change(repo, {path: template % "total"}, {path: template % "sum_up"}))
    assert (symbols.removed, symbols.added) == ({"total"}, {"sum_up"})


def test_moved_definition_is_not_removed(repo):
    code = "def total():\n    return 'gross'\n"
    symbols = SymbolChanges(build_change(repo, {"a.py": code + "x = 1\n"}, {"a.py": "x = 1\n", "b.py": code}))
    assert not symbols.removed | symbols.removed_words


@pytest.mark.parametrize(
    ("path", "old_text", "new_text", "expected"),
    [
        pytest.param(
            "a.py",
            "def f():\n  return ('a',)",
            'def f():\n    """Doc."""\n    return ("a",)  # b\n',
            False,
            id="format",
        ),
        pytest.param("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", True, id="dedent"),
        pytest.param("a.js", "f('a b');", "f('a  b');", True, id="space-in-string"),
        pytest.param("a.js", "f(a + b);", "f(a - b);", True, id="operator"),
        pytest.param(
            "src/a.rs", "fn f() {}\n", "fn f() {}\n#[cfg(test)]\nmod t { #[test] fn g() {} }\n", False, id="inline-test"
        ),
        pytest.param("README.md", "a", "b", False, id="documentation"),
        pytest.param("app/words.txt", "a", "b", True, id="data"),
    ],
)
def test_detects_semantic_edit(repo, path, old_text, new_text, expected):
    assert SymbolChanges(build_change(repo, {path: old_text}, {path: new_text})).has_semantic_edit is expected


def test_references_exclude_comments_and_tests(repo):
    files = {"cli.py": "total()\n", "note.py": "# total\n", "test_a.py": "total()\n", "other.py": "subtotal()\n"}
    change = build_change(repo, files | {"a.py": "def total(): ...\n"}, files)
    assert SymbolChanges(change).find_references("total") == ["cli.py"]
