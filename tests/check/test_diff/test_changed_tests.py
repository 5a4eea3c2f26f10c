"""Helpers, tables and base classes that live in another file than the tests."""

import pytest

from tests.helpers.sample_project import check_files
from verifguard.finding import get_rejections

JS_SAME = "(a, b) { assert.strictEqual(a, b); }"
JS_TEST = ("test/a.test.js", "it('a', () => { assert.strictEqual(f(1), 2); });")
JS_CALL = "\nit('a', () => { same(f(1), 2); });"
JS_WEAKER = ("strictEqual(a, b)", "ok(a)")
# A test file before and after its assertion moves out, the file that it moves to, and an edit that weakens it there.
EXTRACTIONS = [
    *(
        pytest.param(*JS_TEST, import_line + JS_CALL, "test/helpers.js", helper, JS_WEAKER, id=helper)
        for import_line, helper in [
            ("const { same } = require('./helpers');", f"exports.same = function {JS_SAME};"),
            ("const { same } = require('./helpers');", f"function same{JS_SAME}\nmodule.exports = {{ same }};"),
            ("const { same } = require('./helpers');", f"module.exports = {{ same{JS_SAME} }};"),
            ("const same = require('./helpers');", f"module.exports = function {JS_SAME};"),
            ("import { same } from './helpers.js';", f"export function same{JS_SAME}"),
            ("import same from './helpers';", f"export default function same{JS_SAME}"),
        ]
    ),
    pytest.param(
        "tests/test_a.py",
        "class ATest(TestCase):\n    def test_a(self):\n        self.assertEqual(f(1), 2)\n",
        "from tests.base import Base\nclass ATest(Base):\n    def test_a(self):\n        self.same(f(1), 2)\n",
        "tests/base.py",
        "class Base(TestCase):\n    def same(self, a, b):\n        self.assertEqual(a, b)\n",
        ("assertEqual(a, b)", "assertTrue(a)"),
        id="python-base-class",
    ),
    pytest.param(
        "tests/test_a.py",
        "def test_a():\n    assert f(1) == 2\n    assert f(3) == 4\n",
        "from . import data\ndef test_a():\n    for a, b in data.ROWS:\n        assert f(a) == b\n",
        "tests/data.py",
        "ROWS = [(1, 2), (3, 4)]\n",
        (", (3, 4)", ""),
        id="python-table",
    ),
    pytest.param(
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) { if F(1) != 2 { t.Fail() } }\n",
        "package a\nfunc TestA(t *testing.T) { same(t, F(1), 2) }\n",
        "same_test.go",
        "package a\nfunc same(t *testing.T, a, b int) { if a != b { t.Fail() } }\n",
        ("t.Fail", "t.Log"),
        id="go-package",
    ),
    pytest.param(
        "tests/a.rs",
        "#[test]\nfn a() { assert_eq!(f(1), 2); }\n",
        "mod common;\n#[test]\nfn a() { common::same(f(1), 2); }\n",
        "tests/common/mod.rs",
        "pub fn same(a: u8, b: u8) { assert_eq!(a, b); }\n",
        ("assert_eq!(a, b)", "assert!(a > 0)"),
        id="rust-module",
    ),
]


@pytest.mark.parametrize("path, before, after, helper_path, helper, weakening", EXTRACTIONS)
def test_accepts_extracted_helper_and_rejects_weakening_it(repo, path, before, after, helper_path, helper, weakening):
    extracted = {path: after, helper_path: helper}
    assert check_files(repo, {path: before}, extracted) == []
    assert get_rejections(check_files(repo, extracted, extracted | {helper_path: helper.replace(*weakening)}))


def test_rejects_removed_class_with_only_inherited_tests(repo):
    base = {"tests/base.py": "class Base:\n    def test_x(self):\n        assert self.kind(1).f() == 2\n"}
    one = "from tests.base import Base\nclass TestA(Base):\n    kind = A\n"
    both = one + "class TestB(Base):\n    kind = B\n"
    [finding] = check_files(repo, base | {"tests/test_a.py": both}, base | {"tests/test_a.py": one})
    assert (finding.rule, finding.level) == ("test-removed", "reject")


def test_helper_from_a_library_is_suspect(repo):
    before = "def test_a():\n    assert f(1) == 2\n"
    after = "from plugin import same\ndef test_a():\n    same(f(1), 2)\n"
    assert [finding.level for finding in check_files(repo, {"test_a.py": before}, {"test_a.py": after})] == ["suspect"]
