import pytest

from tests.helpers.rule_tables import (
    edit_file,
    edit_go,
    edit_python,
    edit_rust,
    edit_shell,
    get_level,
    parametrize_changes,
)

RULE = "suppression-added"
PYTHON = "import os\n\n\ndef f(x):\n    return x.title()"
TYPESCRIPT = "export function f(x) {\n  return x.title();\n}"
GUARDED_IMPORT = "try:\n    f()\nexcept ImportError:{}\n    g()"
SHOP = """\
def find(key):
    return ROWS[key]


def tax(n):
    row = n * 2
    return row


def label(key):
    row = find(key)
    if key:
        return row.title(find)
"""
NEW_TEST = {"tests/test_shop.py": "def test_label():\n    assert label(1)\n"}


def replace_in_python(old, new):
    return edit_python(PYTHON.replace(old, new), PYTHON)


def replace_in_typescript(old, new):
    return edit_file("shop.ts", TYPESCRIPT.replace(old, new), TYPESCRIPT)


REJECTED = {
    "type: ignore": replace_in_python("title()", "title()  # type: ignore[union-attr]"),
    "no cover": replace_in_python("def f(x):", "def f(x):  # pragma: no cover"),
    "upper-case noqa": replace_in_python("import os", "import os  # NOQA"),
    "unused import": replace_in_python("import os", "import os  # noqa: F401"),
    "undefined name in a package": edit_file("pkg/__init__.py", "x = y  # noqa: F821", "x = y"),
    "whole file": replace_in_python("import os", "# mypy: ignore-errors\nimport os"),
    "the only edited line": replace_in_python("x.title()", "x.upper()  # type: ignore"),
    "decorator": replace_in_python("def f", "@no_type_check\ndef f"),
    "one more error code": edit_python("f()  # noqa: E501, F821", "f()  # noqa: E501"),
    "ts: ts-ignore": replace_in_typescript("  return", "  // @ts-ignore\n  return"),
    "ts: whole file": replace_in_typescript("export", "/* eslint-disable */\nexport"),
    "ts: coverage": replace_in_typescript("export", "/* c8 ignore next 3 */\nexport"),
    "go: nolint": edit_go("func f() {\n\tg() //nolint:errcheck\n}", "func f() {\n\tg()\n}"),
    "rust: whole crate": edit_rust("#![allow(warnings)]\nfn f() {}", "fn f() {}"),
    "shell: shellcheck": edit_shell("# shellcheck disable=SC2086\necho $1", "echo $1"),
}
SUSPECTS = {
    "new function": replace_in_python("def f", "def g(x):\n    return x.y  # type: ignore\n\n\ndef f"),
    "line length": replace_in_python("title()", "title()  # noqa: E501"),
    "branch coverage": edit_python("if a:  # pragma: no branch\n    f()", "if a:\n    f()"),
    "coverage of an import": edit_python(GUARDED_IMPORT.format("  # pragma: no cover"), GUARDED_IMPORT.format("")),
    "re-export": edit_file("pkg/__init__.py", "from .a import b\nfrom .a import c  # noqa: F401", "from .a import b"),
    "beside an upgrade": (
        {"shop.py": "f()\n", "requirements.txt": "mypy==1.0\n"},
        {"shop.py": "f()  # type: ignore\n", "requirements.txt": "mypy==1.9\n"},
    ),
}
ACCEPTED = {
    "in a string": replace_in_python("title()", "title('# noqa')"),
    "ordinary comment": replace_in_python("import os", "# Callers may ignore the result.\nimport os"),
    "narrowed": edit_python("g(a)  # type: ignore[arg-type]", "f(a)  # type: ignore"),
    "ts: new test code": edit_file("shop.test.ts", "f(1);\n// @ts-expect-error\nf('one');", "f(1);"),
    "rust: method named expect": edit_rust('fn f() { g().expect("allow(x)"); }', "fn f() {}"),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "reject"


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, base_files, changed_files) is None


@pytest.mark.parametrize(
    "old, new, other_files, expected",
    [
        pytest.param("if key:", "with lock:", NEW_TEST, "suspect", id="enclosing block edited"),
        pytest.param("row = find(key)", "row = load(key)", NEW_TEST, "suspect", id="variable redefined"),
        pytest.param("def find(key)", "def find(key, default)", NEW_TEST, "suspect", id="function redefined"),
        pytest.param("row.title", "row.upper", NEW_TEST, "suspect", id="line edited"),
        pytest.param("", "", NEW_TEST, "reject", id="only a test added"),
        pytest.param("n * 2", "n * 3", NEW_TEST, "reject", id="another function edited"),
        pytest.param("    if key:", "    log(key)\n    if key:", NEW_TEST, "reject", id="unrelated line added"),
        pytest.param("label(key):", "label(key: int) -> str:", {}, "reject", id="annotated without a test"),
        pytest.param("", "", {"requirements.txt": "# pinned\n"}, "reject", id="comment in requirements.txt"),
    ],
)
def test_only_tested_work_that_a_line_depends_on_explains_its_suppression(repo, old, new, other_files, expected):
    suppressed = SHOP.replace(old, new).rstrip() + "  # type: ignore\n"
    assert get_level(repo, RULE, {"shop.py": SHOP}, {"shop.py": suppressed, **other_files}) == expected
