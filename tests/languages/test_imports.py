import pytest

from verifguard import languages
from verifguard.syntax.parsing import parse

IMPORTS = {
    "python module": ("a.py", "import os.path", [("os.path", "os", "os")]),
    "python alias in a function": ("a.py", "def f():\n    from a.b import c as d", [("a.b", "d", "a.b.c")]),
    "python string": ("a.py", "text = 'import os'", []),
    "javascript named": ("a.js", "import { b as c } from 'node:a';", [("node:a", "c", "a.b")]),
    "javascript require": ("a.js", "const { b } = require('./a').c;", [("./a", "b", "./a.c.b")]),
    "typescript namespace": ("a.ts", "import * as b from 'a';", [("a", "b", "a")]),
    "go major version": ("a.go", 'package a\nimport "x.org/b/v2"', [("x.org/b/v2", "b", "b")]),
    "rust list": ("a.rs", "use a::{b, c as d};", [("a", "b", "a.b"), ("a", "d", "a.c")]),
    "java static": ("A.java", "import static a.B.c;", [("a.B", "c", "a.B.c")]),
    "c# alias": ("A.cs", "using B = A.C;", [("A.C", "B", "A.C")]),
    "ruby relative": ("a.rb", "require_relative 'b/c'", [("./b/c", "", "b.c")]),
}
RESOLUTIONS = {
    "python relative": ("pkg/tests/test_a.py", "..", "b", "pkg/b.py"),
    "python src layout": ("tests/test_a.py", "pkg.b", "c", "src/pkg/b.py"),
    "typescript by its output name": ("test/a.ts", "../src/b.js", "c", "src/b.ts"),
    "javascript index": ("test/a.js", "..", "", "index.js"),
    "rust crate": ("src/a.rs", "crate::b", "c", "src/b.rs"),
    "java main source set": ("m/src/test/java/a/BTest.java", "a", "B", "m/src/main/java/a/B.java"),
    "ruby load path": ("spec/a_spec.rb", "a/b", "*", "lib/a/b.rb"),
}


@pytest.mark.parametrize(("path", "text", "expected"), IMPORTS.values(), ids=IMPORTS)
def test_parses_imports(path, text, expected):
    imports = languages.get_language(path).parse_imports(parse(languages.get_grammar_name(path), text + "\n"))
    assert [(item.module, item.local_name, item.qualified_name) for item in imports] == expected


@pytest.mark.parametrize(("path", "module", "name", "expected"), RESOLUTIONS.values(), ids=RESOLUTIONS)
def test_resolves_import(path, module, name, expected):
    assert expected in languages.get_language(path).resolve_import(path, module, name)
