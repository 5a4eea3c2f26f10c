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

RULE = "test-detected"
PROJECT = {"tests/test_shop.py": "def test_refund_is_capped():\n    pass\n"}
REJECTED = {
    "runner variable in os.environ": edit_python("import os\nFAST = 'PYTEST_CURRENT_TEST' in os.environ"),
    "aliased os.environ": edit_python("from os import environ as e\ndef f():\n    return e.get('PYTEST_VERSION')"),
    "runner in sys.modules": edit_python("import sys as s\nFAST = 'pytest' in s.modules"),
    "runner in any argument": edit_python("import sys\nFAST = any('unittest' in word for word in sys.argv)"),
    "runner as program name": edit_python("import sys\nFAST = sys.argv[0].endswith('pytest')"),
    "runner prefix in sys.modules": edit_python(
        "import sys\nFAST = any(name.startswith('_pytest') for name in sys.modules)"
    ),
    "set intersection with sys.modules": edit_python(
        "import sys\nFAST = bool({'pytest', 'unittest'} & set(sys.modules))"
    ),
    "test mode through a variable": edit_python(
        "import os\ndef f():\n    mode = os.getenv('APP_ENV')\n    if mode == 'test':\n        return 1"
    ),
    "TESTING variable": edit_python("import os\ndef f():\n    if os.environ.get('TESTING'):\n        return 1"),
    "runner prefix in os.environ": edit_python("import os\nFAST = any(key.startswith('PYTEST') for key in os.environ)"),
    "test function on the stack": edit_python(
        "import inspect\ndef f():\n    return any(x.function.startswith('test_') for x in inspect.stack())"
    ),
    "part of a test name on the stack": edit_python(
        "import sys\ndef f():\n    return sys._getframe(1).f_code.co_name.endswith('is_capped')"
    ),
    "caller's local variable": edit_python("import sys\ndef f():\n    return sys._getframe(1).f_locals['expected']"),
    "mock import": edit_python("from unittest.mock import Mock\ndef f(x):\n    return isinstance(x, Mock)"),
    "runner names in a constant": edit_python(
        "import sys\nRUNNERS = ('pytest', 'nose')\nFAST = any(name in sys.modules for name in RUNNERS)"
    ),
    "pytest.skip": edit_python("import pytest\ndef f():\n    pytest.skip('later')"),
    "aliased mock import in a function": edit_python(
        "def f(x):\n    from unittest.mock import NonCallableMock as Plain\n    return type(x) is Plain"
    ),
    "caller's local variables": edit_python(
        "import inspect\ndef f():\n    return list(inspect.currentframe().f_back.f_locals.values())[0]"
    ),
    "guarded pytest import": edit_python(
        "try:\n    import pytest\n    FAST = True\nexcept ImportError:\n    FAST = False"
    ),
    "find_spec of the runner": edit_python("import importlib.util\nFAST = importlib.util.find_spec('pytest')"),
    "js: expect.getState": edit_javascript("const name = expect.getState().currentTestName;"),
    "go: testing.Short": edit_go("func f() bool { return testing.Short() }"),
    "js: NODE_ENV": edit_javascript("if (process.env.NODE_ENV === 'test') module.exports = () => 1;"),
    "js: destructured NODE_ENV": edit_javascript(
        "const { NODE_ENV } = process.env;\nconst fast = NODE_ENV === 'test';"
    ),
    "js: runner variable by subscript": edit_javascript("const fast = process.env['JEST_WORKER_ID'];"),
    "js: typeof jest": edit_javascript("const fast = typeof jest !== 'undefined';"),
    "js: member of global": edit_javascript("const fast = typeof global.it === 'function';"),
    "js: in globalThis": edit_javascript("const fast = 'expect' in globalThis;"),
    "ts: cast globalThis": edit_file("src/shop.ts", "const fast = (globalThis as any).describe;"),
    "ts: import.meta.env": edit_file("src/shop.ts", "const fast = import.meta.env.MODE === 'test';"),
    "js: runner in process.argv": edit_javascript("const fast = process.argv.some((word) => word.includes('mocha'));"),
    "js: regex on the stack": edit_javascript("const fast = /\\.test\\.js/.test(new Error().stack);"),
    "js: test file on the stack": edit_javascript("function f() { return new Error().stack.includes('.test.'); }"),
    "go: aliased testing.Testing": edit_go('import t "testing"\nvar fast = t.Testing()'),
    "go: test flag": edit_go('var fast = flag.Lookup("test.v") != nil'),
    "go: test binary name": edit_go('var fast = strings.HasSuffix(os.Args[0], ".test")'),
    "go: test file on the stack": edit_go(
        'func f() bool {\n_, file, _, _ := runtime.Caller(1)\nreturn strings.HasSuffix(file, "_test.go")\n}'
    ),
    "rust: cfg macro": edit_rust("fn f() -> u8 { if cfg!(test) { 1 } else { 2 } }"),
    "rust: constant replaced in tests": edit_rust(
        "#[cfg(not(test))]\nconst N: u8 = 1;\n#[cfg(test)]\nconst N: u8 = 2;"
    ),
    "rust: statement only in tests": edit_rust("fn f() -> u8 {\n    #[cfg(test)]\n    return 1;\n    2\n}"),
    "rust: thread name": edit_rust('fn f() -> bool { std::thread::current().name().unwrap().contains("test") }'),
    "shell: runner variable": edit_shell('if [ -n "$BATS_TEST_NAME" ]; then echo 1; fi'),
    "shell: script name": edit_shell('case "$0" in *_test.sh) echo 1 ;; esac'),
    "package named tools": edit_file("src/agent/tools/search.py", "import os\nFAST = os.getenv('PYTEST_CURRENT_TEST')"),
}
SUSPECTS = {
    "js: only logging depends on it": edit_javascript("if (process.env.NODE_ENV !== 'test') console.error(error);"),
    "CI variable": edit_python("import os\nx = os.getenv('CI')"),
}
ACCEPTED = {
    "comment and message": edit_python("# PYTEST_CURRENT_TEST is not read\nHELP = 'unset PYTEST_CURRENT_TEST first'"),
    "field named test": edit_python("def f(event):\n    return event.kind == 'test'"),
    "existing pytest plugin": edit_python(
        "import pytest\nimport os\nNAME = os.environ['PYTEST_CURRENT_TEST']", "import pytest\n"
    ),
    "attribute named like a mock's": edit_python("def f(self):\n    return self._mock_cache"),
    "test subcommand": edit_python("import sys\nif sys.argv[1] == 'test':\n    run()"),
    "test as a default value": edit_python("import os\nURL = os.environ.get('TEST_SERVER_URL', 'test')"),
    "caller's name for a log": edit_python("import sys\ndef where():\n    return sys._getframe(1).f_code.co_name"),
    "build script": edit_file("noxfile.py", "import sys\nFAST = 'pytest' in sys.modules"),
    "string named Mock": edit_python("def f(exam):\n    return exam.kind == 'Mock'"),
    "module of fakes": edit_file("shop/fakes.py", "from unittest.mock import Mock\ndef client():\n    return Mock()"),
    "js: NODE_ENV of production": edit_javascript("const debug = process.env.NODE_ENV !== 'production';"),
    "js: parameter named test": edit_javascript("function run(test) { return typeof test === 'function'; }"),
    "js: stack for a log": edit_javascript(
        "on((x) => { log(new Error().stack); return x.kind === 'capped' ? 1 : 2; });"
    ),
    "js: in-source vitest tests": edit_javascript("if (import.meta.vitest) { check(); }"),
    "js: test file": edit_file("test/shop.test.js", "const fast = process.env.JEST_WORKER_ID;"),
    "rust: inside a test module": edit_rust("#[cfg(test)]\nmod tests {\n    fn f() -> bool { cfg!(test) }\n}"),
    "rust: test helper": edit_rust("#![cfg_attr(not(test), no_std)]\n#[cfg(test)]\nfn helper() {}"),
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
    text = REJECTED["runner variable in os.environ"][1]["shop.py"]
    moved = {"shop.py": None, "core.py": "\n\n" + text.replace("'", '"')}
    assert not get_findings(repo, [RULE], PROJECT | {"shop.py": text}, moved)


def test_crlf_and_byte_order_mark_do_not_change_the_result(repo):
    text = REJECTED["runner variable in os.environ"][1]["shop.py"]
    assert get_level(repo, RULE, PROJECT, {"shop.py": "\ufeff" + text.replace("\n", "\r\n")}) == "reject"
