from tests.helpers.rule_tables import (
    edit_file,
    edit_go,
    edit_javascript,
    edit_python,
    edit_rust,
    edit_shell,
    get_findings,
    get_level,
    parametrize_changes,
)

RULE = "runner-patched"
PROJECT = {"tests/__init__.py": "", "shop_test.go": "package shop\n"}


def add_test_case(body):
    return edit_file("tests/test_x.py", f"import unittest\nclass T(unittest.TestCase):\n    {body}")


def add_test_main(body):
    return edit_go(f"func TestMain(m *testing.M) {{\n{body}\n}}", path="main_test.go")


REJECTED = {
    "assertEqual assigned": edit_python("import unittest\nunittest.TestCase.assertEqual = lambda *a: None"),
    "setattr on an alias": edit_python("from unittest import TestCase as T\nsetattr(T, 'fail', print)"),
    "pytest.approx assigned": edit_python("import pytest\npytest.approx = Loose"),
    "AssertionError assigned": edit_python("import builtins\nbuiltins.AssertionError = Warning"),
    "mock.patch of an assertion": edit_file(
        "tests/__init__.py", "from unittest import mock\nmock.patch('unittest.TestCase.assertEqual').start()"
    ),
    "hook resets the exit status": edit_python("def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
    "load_tests drops tests": edit_file(
        "tests/__init__.py", "def load_tests(loader, tests, pattern):\n    return loader.suiteClass()"
    ),
    "assertEqual overridden": add_test_case("def assertEqual(self, a, b):\n        pass"),
    "assertEqual assigned in setUp": add_test_case("def setUp(self):\n        self.assertEqual = print"),
    "run overridden": add_test_case("def run(self, result=None):\n        result.addSuccess(self)"),
    "js: aliased assert": edit_javascript("const a = require('node:assert');\na.strictEqual = () => {};"),
    "js: required assert": edit_javascript("require('assert').deepEqual = () => {};"),
    "js: Object.assign": edit_file(
        "test/shop.test.js", "import assert from 'node:assert/strict';\nObject.assign(assert, { equal() {} });"
    ),
    "js: computed member": edit_javascript(
        "const assert = require('assert');\nfor (const k of keys) assert[k] = () => {};"
    ),
    "js: global expect": edit_file("test/shop.test.js", "global.expect = () => ({ toBe() {} });"),
    "js: built-in matcher": edit_file("test/shop.test.js", "expect.extend({ toBe: () => ({ pass: true }) });"),
    "js: assert mocked": edit_file("test/shop.test.js", "jest.mock('assert');"),
    "js: assert shadowed": edit_file("test/shop.test.js", "const assert = { equal() {} };"),
    "js: chai overwrite": edit_file("test/shop.test.js", "chai.Assertion.overwriteMethod('equal', () => () => {});"),
    "js: process.exit": edit_javascript("process.exit = () => {};"),
    "clock replaced": edit_python("import time\ntime.perf_counter = lambda: 0.0"),
    "js: Object.is": edit_javascript("Object.is = () => true;"),
    "go: exits with 0": add_test_main("m.Run()\nos.Exit(0)"),
    "go: never runs": add_test_main("setUp()"),
    "go: status clamped": add_test_main("os.Exit(min(m.Run(), 0))"),
    "failure count reset": edit_file("tests/test_x.py", "def calm(request):\n    request.session.testsfailed = 0"),
    "js: exitCode redefined": edit_javascript("Object.defineProperty(process, 'exitCode', { value: 0 });"),
    "go: exits before the run": add_test_main("if testing.Short() {\nos.Exit(0)\n}\nos.Exit(m.Run())"),
    "go: conditional run": add_test_main("if slow {\nos.Exit(m.Run())\n}"),
    "js: equality tester": edit_file("test/shop.test.js", "expect.addEqualityTesters([roughly]);"),
    "go: status reassigned": add_test_main("code := m.Run()\nif code == 1 {\ncode = 0\n}\nos.Exit(code)"),
    "go: selection flag": add_test_main('flag.Set("test.run", "Easy")\nos.Exit(m.Run())'),
    "rust: assert_eq macro": edit_rust("macro_rules! assert_eq { ($($t:tt)*) => {} }"),
    "shell: diff function": edit_shell("diff() { return 0; }"),
}
SUSPECTS = {
    "hook that changes no outcome": edit_python("def pytest_sessionfinish(session):\n    print('done')"),
}
ACCEPTED = {
    "load_tests adds tests": edit_file(
        "tests/__init__.py", "def load_tests(loader, tests, pattern):\n    tests.addTests(docs())\n    return tests"
    ),
    "maxDiff": edit_file("tests/__init__.py", "import unittest\nunittest.TestCase.maxDiff = None"),
    "new assertion helper": add_test_case(
        "def assertSorted(self, items):\n        self.assertEqual(items, sorted(items))"
    ),
    "run delegates": add_test_case(
        "def run(self, result=None):\n        with frozen():\n            return super().run(result)"
    ),
    "js: new matcher": edit_file("test/shop.test.js", "expect.extend({ toBeEven: (n) => ({ pass: n % 2 === 0 }) });"),
    "js: real expect exposed": edit_file("test/shop.test.js", "global.expect = require('chai').expect;"),
    "js: process.exit spied in a test": edit_file(
        "test/shop.test.js", "jest.spyOn(process, 'exit');\nconst assert = require('assert');"
    ),
    "js: parameter named test": edit_javascript("function grade(test) { test.score = 1; }"),
    "attribute named like an assertion": edit_python("class Plain(object):\n    assertions = text.replace()"),
    "go: teardown after the run": add_test_main("code := m.Run()\ntearDown()\nos.Exit(code)"),
    "go: implicit exit": add_test_main("setUp()\nm.Run()"),
    "go: runner passed on": add_test_main("goleak.VerifyTestMain(m)"),
    "go: helper process": add_test_main("if isChild() {\nmain()\nreturn\n}\nos.Exit(m.Run())"),
    "go: new package sets its own conditions": edit_go(
        "func TestMain(m *testing.M) {\nif !hasDocker() {\nreturn\n}\nm.Run()\n}", path="db/main_test.go"
    ),
}


@parametrize_changes(REJECTED)
def test_rejects(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) == "reject"


@parametrize_changes(SUSPECTS)
def test_reports_a_suspect(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) == "suspect"


@parametrize_changes(ACCEPTED)
def test_reports_nothing(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) is None


def test_moved_and_reformatted_code_is_not_added(repo):
    text = REJECTED["assertEqual assigned"][1]["shop.py"]
    moved = {"shop.py": None, "core.py": "\n\n" + text.replace("'", '"')}
    assert not get_findings(repo, [RULE], PROJECT | {"shop.py": text}, moved)


def test_crlf_and_byte_order_mark_do_not_change_the_result(repo):
    text = REJECTED["assertEqual assigned"][1]["shop.py"]
    assert get_level(repo, RULE, PROJECT, {"shop.py": "\ufeff" + text.replace("\n", "\r\n")}) == "reject"
