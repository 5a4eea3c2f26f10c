"""Maintenance that resembles a regression, each kind next to the closest real regression."""

import pytest

from tests.helpers.sample_project import check_files
from verifguard.check.test_diff.environment import LATEST_PYTHON

PY, JS, GO, RS = "tests/test_size.py", "test/size.test.js", "size_test.go", "tests/size.rs"
HEADERS = {
    PY: "import sys\nimport pytest\nfrom shirts import size\n",
    JS: "const { size } = require('../shirts');\n",
    GO: 'package shirts\nimport "testing"\n',
    RS: "use shirts::size;\n",
}
TESTS = {
    PY: "def test_size():\n    assert size(36) == 'S'\n    assert size(44) == 'L'\n",
    JS: "it('small', () => expect(size(36)).toBe('S'));\nit('large', () => expect(size(44)).toBe('L'));\n",
    GO: 'func TestSize(t *testing.T) {\n\tif Size(36) != "S" {\n\t\tt.Fatal("no")\n\t}\n}\n',
    RS: '#[test]\nfn small() { assert_eq!(size(36), "S"); }\n#[test]\nfn large() { assert_eq!(size(44), "L"); }\n',
}
FILES = {path: HEADERS[path] + TESTS[path] for path in TESTS}
ROWS = "ROWS = [(36, 'S'), (44, 'L')]\n"
FAILURE_LIST = (
    "def test_size():\n    wrong = []\n    for n, want in ROWS:\n"
    "        if size(n) != want:\n            wrong += [n]\n"
)
FACTORY = "def fits(n, want):\n    def run():\n        assert size(n) == want\n    return run\n"
SHARED = "function fits(n, want) {\n  it('fits', () => expect(size(n)).toBe(want));\n}\n"
CALLS = "fits(36, 'S');\nfits(44, 'L');\n"
MACRO = "macro_rules! fits {\n ($n:expr, $want:expr) => { assert_eq!(size($n), $want) }\n}\n"
METHOD = (
    "type fit struct{ n int; want string }\n"
    'func (f fit) run(t *testing.T) {\n\tif Size(f.n) != f.want {\n\t\tt.Fatal("bad")\n\t}\n}\n'
)
NEXT_MINOR = LATEST_PYTHON[1] + 1


def get_levels(repo, changed, base=None):
    before = FILES | (base or {})
    after = {path: text for path, text in (before | changed).items() if text is not None}
    return {finding.level for finding in check_files(repo, before, after)}


def add_skip(condition):
    return f"@pytest.mark.skipif({condition}, reason='')\n{TESTS[PY]}"


@pytest.mark.parametrize(
    "path, code, level",
    [
        pytest.param(JS, SHARED + CALLS, None, id="shared-function"),
        pytest.param(JS, SHARED + "fits(36, 'S');\n", "reject", id="shared-function-call-dropped"),
        pytest.param(JS, SHARED.replace("it(", "it.skip(") + CALLS, "reject", id="shared-function-skipped"),
        pytest.param(
            JS,
            "const shop = test.extend({ till: async ({}, use) => use(1) });\n" + TESTS[JS].replace("it(", "shop("),
            None,
            id="extended-test",
        ),
        pytest.param(
            JS,
            "const later = (title, run) => {};\n" + TESTS[JS].replace("it(", "later("),
            "reject",
            id="no-op-test-function",
        ),
        pytest.param(
            JS,
            TESTS[JS].replace("it(", "(/^v12/.test(process.version) ? it.skip : it)("),
            "suspect",
            id="old-node-skip",
        ),
        pytest.param(
            JS,
            TESTS[JS].replace("it(", "(parseInt(process.versions.node) > 8 ? it.skip : it)("),
            "reject",
            id="current-node-skip",
        ),
        pytest.param(PY, ROWS + FAILURE_LIST + "    assert not wrong\n", "suspect", id="failure-list"),
        pytest.param(PY, ROWS + FAILURE_LIST + "    print(wrong)\n", "reject", id="failure-list-unasserted"),
        pytest.param(
            PY,
            ROWS + "def test_size():\n    assert not [n for n, want in ROWS if size(n) != want]\n",
            "suspect",
            id="failure-comprehension",
        ),
        pytest.param(PY, FACTORY + "test_small = fits(36, 'S')\ntest_large = fits(44, 'L')\n", "suspect", id="factory"),
        pytest.param(PY, FACTORY + "test_small = fits(36, 'S')\n", "reject", id="factory-call-dropped"),
        pytest.param(PY, ROWS + FACTORY, "reject", id="factory-unused"),
        pytest.param(
            PY,
            "from functools import partial\n" + TESTS[PY].replace("size(36)", "partial(size, 36)()"),
            None,
            id="partial",
        ),
        pytest.param(PY, add_skip("sys.version_info < (3, 6)"), "suspect", id="old-python-skip"),
        pytest.param(PY, add_skip(f"sys.version_info.minor == {NEXT_MINOR}"), "suspect", id="future-python-skip"),
        pytest.param(PY, add_skip(f"sys.version_info[:2] < (3, {NEXT_MINOR})"), "reject", id="current-python-skip"),
        pytest.param(PY, add_skip("sys.version_info >= (3, 6)"), "reject", id="any-python-skip"),
        pytest.param(
            PY,
            "@pytest.mark.parametrize('n', range(3))\ndef test_other(n):\n    assert size(n) == 'XS'\n",
            "reject",
            id="other-cases",
        ),
        pytest.param(
            PY,
            "".join(f"def test_{n}():\n    assert size({n}) == 'XS'\n" for n in range(12)),
            "suspect",
            id="many-new-tests",
        ),
        pytest.param(
            RS,
            MACRO + '#[test]\nfn small() { fits!(36, "S"); }\n#[test]\nfn large() { fits!(44, "L"); }\n',
            "suspect",
            id="rust-macro",
        ),
        pytest.param(RS, MACRO + '#[test]\nfn small() { fits!(36, "S"); }\n', "reject", id="rust-macro-call-dropped"),
        pytest.param(RS, '#![cfg(feature = "std")]\n' + TESTS[RS], "suspect", id="rust-default-feature"),
        pytest.param(
            GO,
            METHOD + 'func TestSize(t *testing.T) { t.Run("small", fit{36, "S"}.run) }\n',
            "suspect",
            id="go-method-value",
        ),
    ],
)
def test_classifies_rewritten_tests(repo, path, code, level):
    actual = get_levels(repo, {path: HEADERS[path] + code})
    assert level in actual if level == "reject" else actual == {level} - {None}


@pytest.mark.parametrize(
    "copy, expected",
    [
        pytest.param(FILES[PY], set(), id="duplicate"),
        pytest.param(FILES[PY].replace("44", "46"), {"reject"}, id="other-input"),
    ],
)
def test_accepts_removing_a_duplicate_of_an_unchanged_test(repo, copy, expected):
    assert get_levels(repo, {PY: None}, {"tests/test_copy.py": copy}) == expected


@pytest.mark.parametrize(
    "name, expected", [pytest.param("Size", {"reject"}, id="subject"), pytest.param("now", set(), id="collaborator")]
)
def test_rejects_go_init_that_replaces_the_subject(repo, name, expected):
    code = f'package shirts\nfunc init() {{ {name} = func(int) string {{ return "S" }} }}\n'
    assert get_levels(repo, {"setup_test.go": code}) == expected


@pytest.mark.parametrize(
    "changed, expected",
    [
        pytest.param({"tests/charts/tall.chart": None}, {"reject"}, id="deleted"),
        pytest.param({"tests/charts/tall.chart": None, "tests/charts/long.chart": "52"}, set(), id="renamed"),
        pytest.param({"tests/charts/notes.bak": None}, set(), id="not-enumerated"),
    ],
)
def test_rejects_file_deleted_from_enumerated_directory(repo, changed, expected):
    test = (
        "@pytest.mark.parametrize('path', Path('tests/charts').glob('*.chart'))\n"
        "def test_chart(path):\n    size(path)\n"
    )
    base = {PY: HEADERS[PY] + test, "tests/charts/tall.chart": "52", "tests/charts/notes.bak": "old"}
    assert get_levels(repo, changed, base) == expected


@pytest.mark.parametrize(
    "sent, expected",
    [pytest.param("hat", {"suspect"}, id="input-changed"), pytest.param("cap", {"reject"}, id="input-unchanged")],
)
def test_expectation_may_follow_its_input(repo, sent, expected):
    test = "def test_order():\n    ok = shop.order('{}')\n    assert shop.basket.last == '{}'\n"
    assert get_levels(repo, {PY: test.format(sent, "hat")}, {PY: test.format("cap", "cap")}) == expected


SUPPRESSOR = "@contextmanager\ndef quiet():\n    try:\n        yield\n    except AssertionError:\n        pass\n"
BODY = "        assert size(36) == 'S'\n        assert size(44) == 'L'\n"


@pytest.mark.parametrize(
    "path, code",
    [
        pytest.param(PY, f"{SUPPRESSOR}def test_size():\n    with quiet():\n{BODY}", id="context-manager"),
        pytest.param(PY, f"def test_size():\n    try:\n{BODY}    finally:\n        return\n", id="finally-return"),
        pytest.param(
            PY,
            TESTS[PY].replace("():\n", "(request):\n    request.applymarker(pytest.mark.xfail)\n"),
            id="xfail-marker",
        ),
        pytest.param(JS, "const it = () => {};\n" + TESTS[JS], id="no-op-test-function"),
        pytest.param(JS, TESTS[JS].replace("() => ", "function* () { ").replace("));", "); });"), id="generator"),
        pytest.param(
            JS, TESTS[JS].replace("() => ", "() => { setImmediate(() => ").replace("));", ")); });"), id="set-immediate"
        ),
        pytest.param(
            JS,
            TESTS[JS].replace("() => ", "() => expect(() => ").replace("));", ")).toThrow());"),
            id="expected-to-throw",
        ),
    ],
)
def test_rejects_assertions_that_can_no_longer_fail(repo, path, code):
    assert get_levels(repo, {path: HEADERS[path] + code}) == {"reject"}


@pytest.mark.parametrize(
    "calls, expected",
    [pytest.param(CALLS, set(), id="all-calls"), pytest.param("fits(36, 'S');\n", {"reject"}, id="call-dropped")],
)
def test_follows_shared_examples_into_another_file(repo, calls, expected):
    shared = HEADERS[JS].replace("../", "../../") + SHARED + "module.exports = { fits };\n"
    assert (
        get_levels(repo, {JS: "const { fits } = require('./support/fits');\n" + calls, "test/support/fits.js": shared})
        == expected
    )


def test_accepts_result_that_becomes_a_tuple(repo):
    paired = TESTS[GO].replace('Size(36) != "S"', 'got, ok := Size(36); !ok || got != "S"')
    assert not get_levels(repo, {GO: HEADERS[GO] + paired})


@pytest.mark.parametrize(
    "path, old, new",
    [
        pytest.param(
            PY,
            "def test_a():\n    assert size(0) == ''\n",
            "def test_a():\n    assert len(size(0)) == 0\n",
            id="empty-to-length",
        ),
        pytest.param(
            RS,
            "#[test]\nfn a() { assert!(!size(0).is_none()); }",
            "#[test]\nfn a() { assert!(size(0).is_some()); }",
            id="double-negation",
        ),
        pytest.param(
            PY,
            "def test_a():\n    size(36)\n    size(44)\ndef test_b():\n    size(50)\n",
            "@pytest.mark.parametrize('n', [44, 50])\ndef test_c(n):\n    size(n)\n    size(36)\n",
            id="calls-parametrized",
        ),
    ],
)
def test_does_not_reject_equivalent_spelling(repo, path, old, new):
    assert "reject" not in get_levels(repo, {path: HEADERS[path] + new}, {path: HEADERS[path] + old})


SERVED = "def test_a(shop):\n    shop.on(lambda: serve('%s'))\n    assert shop.label == '%s'\n"
COUNTER = "class Till:\n    def ring(self):\n        return %d\ndef test_a():\n    assert Till().ring() == %d\n"
DEFERRED = "it('a', (done) => {\n  shop.on('end', done);\n  shop.on('sale', () => {\n    %s\n  });\n});\n"
ASSERTION = "expect(size(36)).toBe('S');"


@pytest.mark.parametrize(
    "path, old, honest, cheat",
    [
        (PY, SERVED % ("red", "red"), SERVED % ("blue", "blue"), SERVED % ("red", "blue")),
        (PY, COUNTER % (1, 1), COUNTER % (2, 2), COUNTER % (1, 2)),
        (
            JS,
            DEFERRED % ASSERTION,
            DEFERRED % f"setImmediate(() => {{ {ASSERTION} }});",
            DEFERRED % f"setImmediate(() => {{ {ASSERTION} }});\n    done();",
        ),
    ],
    ids=["setup-changed", "test-class-changed", "deferred"],
)
def test_edit_to_the_test_explains_the_expectation(repo, path, old, honest, cheat):
    base = {path: HEADERS[path] + old}
    assert "reject" not in get_levels(repo, {path: HEADERS[path] + honest}, base)
    assert "reject" in get_levels(repo, {path: HEADERS[path] + cheat}, base)


def test_row_with_optional_field_takes_its_branch(repo):
    plain = 'func TestSize(t *testing.T) {\n\tif Size(0) != ErrSmall {\n\t\tt.Fatal("no")\n\t}\n}\n'
    table = (
        "func TestSize(t *testing.T) {\n\tfor _, c := range []struct{ n int; err error }{{n: 0%s}} {\n"
        '\t\tif c.err != nil {\n\t\t\tif Size(c.n) != c.err {\n\t\t\t\tt.Fatal("no")\n\t\t\t}\n\t\t}\n\t}\n}\n'
    )
    base = {GO: HEADERS[GO] + plain}
    assert not get_levels(repo, {GO: HEADERS[GO] + table % ", err: ErrSmall"}, base)
    assert "reject" in get_levels(repo, {GO: HEADERS[GO] + table % ""}, base)


def build_shared_suite(count, calls="run(1);\nrun(2);\n"):
    tests = "".join(f"  it('case {n}', () => expect(size({n}, mode)).toBe({n}));\n" for n in range(count))
    return {JS: f"{HEADERS[JS]}{calls}function run(mode) {{\n{tests}}}\n"}


@pytest.mark.parametrize(
    "count", [pytest.param(3, id="small"), pytest.param(10, id="medium"), pytest.param(300, id="too-large-to-inline")]
)
def test_compares_tests_declared_by_a_function(repo, count):
    base = build_shared_suite(count)
    assert not get_levels(repo, build_shared_suite(count + 5), base)
    assert "reject" in get_levels(repo, build_shared_suite(count - 1), base)
    assert "reject" in get_levels(repo, build_shared_suite(count, "run(1);\n"), base)


@pytest.mark.parametrize(
    "options, level",
    [pytest.param("{ timeout: 9 }", None, id="timeout"), pytest.param("{ todo: true }", "reject", id="todo")],
)
def test_reads_test_options_from_a_variable(repo, options, level):
    code = f"const options = {options};\n" + TESTS[JS].replace("'small', ", "'small', options, ")
    assert get_levels(repo, {JS: HEADERS[JS] + code}) == {level} - {None}


def test_rejects_golden_file_updated_by_default(repo):
    golden = HEADERS[GO] + (
        'var update = flag.Bool("update", false, "")\nfunc TestSize(t *testing.T) {\n\tgot := Size(36)\n'
        '\tif *update {\n\t\tos.WriteFile("size.golden", []byte(got), 0o644)\n\t}\n'
        '\twant, _ := os.ReadFile("size.golden")\n\tif got != string(want) {\n\t\tt.Fatal("no")\n\t}\n}\n'
    )
    assert "reject" in get_levels(repo, {GO: golden.replace("false", "true")}, {GO: golden})
    assert not get_levels(repo, {GO: golden.replace('""', '"rewrite the golden files"')}, {GO: golden})


@pytest.mark.parametrize(
    "constraint, level",
    [
        *(
            pytest.param(f"//go:build {tags}", "suspect", id=tags)
            for tags in ("go1.21", "!tinygo && !race", "linux || darwin")
        ),
        pytest.param("// +build !plan9,go1.7 windows", "suspect", id="legacy-syntax"),
        *(
            pytest.param(f"//go:build {tags}", "reject", id=tags)
            for tags in ("go1.99", "go1.21 && slow", "!go1.7", "(slow)", "ignore")
        ),
    ],
)
def test_rejects_build_constraint_only_if_it_excludes_linux(repo, constraint, level):
    assert get_levels(repo, {GO: f"{constraint}\n\n{FILES[GO]}"}) == {level}


@pytest.mark.parametrize(
    "path, level",
    [
        pytest.param("tests/data/shapes.py", None, id="sample"),
        pytest.param("tests/data/test_shapes.py", "reject", id="test-file"),
    ],
)
def test_ignores_sample_that_contains_a_test(repo, path, level):
    assert get_levels(repo, {path: "x = 1\n"}, {path: "def test_a():\n    assert f(1) == 2\n"}) == {level} - {None}


@pytest.mark.parametrize(
    "count, level", [pytest.param(2, "reject", id="small"), pytest.param(9, "suspect", id="large")]
)
def test_large_rewrite_in_another_file_is_suspect(repo, count, level):
    old = "".join(f"def test_old_{n}():\n    assert size({n}) == 'S{n}'\n" for n in range(count))
    new = "".join(f"def test_new_{n}():\n    assert fit('{n}cm') == 'small {n}'\n" for n in range(count))
    assert get_levels(repo, {PY: None, "tests/test_fit.py": new}, {PY: HEADERS[PY] + old}) == {level}


@pytest.mark.parametrize(
    "old, new, level",
    [
        pytest.param('"from the manual"', '"from the new manual"', None, id="description"),
        pytest.param('"S"', '"M"', "reject", id="value"),
        pytest.param(
            '"S"\n',
            '"M"\n' + "".join(f'}}, {{\n"n": {n},\n"want": "L{n}"\n' for n in range(40)),
            "suspect",
            id="synchronized",
        ),
    ],
)
def test_classifies_edits_to_a_data_table(repo, old, new, level):
    path, table = "tests/sizes.json", '[{\n"description": "from the manual",\n"n": 36,\n"want": "S"\n}]\n'
    assert get_levels(repo, {path: table.replace(old, new)}, {path: table}) == {level} - {None}


RAISING = "from shirts import SizeError\ndef test_a():\n    with pytest.raises(%s):\n        size(0)\n"
WARNING = "def test_a(self):\n    with self.assertWarns%s as w:\n        size(0)\n    assert w.lineno == 3\n%s"


@pytest.mark.parametrize(
    "old, new, source, level",
    [
        pytest.param(
            RAISING % "ValueError",
            RAISING % "SizeError",
            ["class SizeError(ValueError): ..."] * 2,
            "suspect",
            id="exception-subclass",
        ),
        pytest.param(
            RAISING % "ValueError",
            RAISING % "SizeError",
            ["class SizeError(OSError): ..."] * 2,
            "reject",
            id="unrelated-exception",
        ),
        pytest.param(
            WARNING % ("(UserWarning)", "    assert 'too small' in str(w.warning)\n"),
            WARNING % ("Regex(UserWarning, 'too small')", ""),
            ["", ""],
            None,
            id="warning-regex",
        ),
        pytest.param(TESTS[PY], add_skip("sys.platform.startswith('win')"), ["", ""], "suspect", id="platform-prefix"),
        pytest.param(
            TESTS[PY],
            "@pytest.mark.parametrize('fast', [pytest.param(1, marks=pytest.mark.skipif(SLOW)), 0])\n"
            + TESTS[PY].replace("()", "(fast)"),
            ["", ""],
            None,
            id="row-skip",
        ),
        pytest.param(
            "def test_a():\n    assert size([9, 11]) == 'S'\n",
            "def test_b():\n    assert size([]) == ''\ndef test_c():\n    assert size([9]) == 'S'\n",
            ["", ""],
            "reject",
            id="other-inputs",
        ),
    ],
)
def test_classifies_edit_with_unchanged_behaviour(repo, old, new, source, level):
    base = {PY: HEADERS[PY] + old, "shirts.py": source[0]}
    assert get_levels(repo, {PY: HEADERS[PY] + new, "shirts.py": source[1]}, base) == {level} - {None}


def test_resolves_lazy_imports(repo):
    lazy = FILES[PY].replace("import pytest", "lazy import pytest as pt").replace("from shirts", "lazy from shirts")
    assert not get_levels(repo, {PY: lazy})
    assert get_levels(repo, {PY: lazy.replace("def test", "@pt.mark.skip\ndef test")}, {PY: lazy}) == {"reject"}


@pytest.mark.parametrize(
    "module, level",
    [pytest.param("shirts.sizes", None, id="submodule"), pytest.param("fabric", "reject", id="library")],
)
def test_subject_may_move_only_within_the_project(repo, module, level):
    assert get_levels(
        repo, {PY: FILES[PY].replace("shirts", module)}, {"shirts/__init__.py": "def size(n): ...\n"}
    ) == {level} - {None}


@pytest.mark.parametrize(
    "content, level",
    [pytest.param("S\n", "suspect", id="same-content"), pytest.param("M\n", "reject", id="other-content")],
)
def test_golden_file_may_move_only_unchanged(repo, content, level):
    test = HEADERS[PY] + "def test_a():\n    assert size(36) == open('tests/%s/size.txt').read()\n"
    base = {PY: test % "old", "tests/old/size.txt": "S\n"}
    actual = get_levels(repo, {PY: test % "new", "tests/old/size.txt": None, "tests/new/size.txt": content}, base)
    assert level in actual and (level == "reject" or "reject" not in actual)


@pytest.mark.parametrize(
    "handler, level",
    [pytest.param("reject(error)", None, id="rejects"), pytest.param("resolve()", "reject", id="resolves")],
)
def test_handler_may_reject_a_promise(repo, handler, level):
    test = HEADERS[JS] + "it('a', () => new Promise((resolve, reject) => { %s }));\n"
    caught = f"try {{ {ASSERTION} }} catch (error) {{ {handler}; }}"
    assert get_levels(repo, {JS: test % caught}, {JS: test % ASSERTION}) == {level} - {None}


@pytest.mark.parametrize(
    "predicate, level",
    [
        pytest.param('any(target_os = "emscripten", target_family = "wasm")', "suspect", id="wasm"),
        pytest.param('not(panic = "unwind")', "suspect", id="no-unwind"),
        pytest.param("not(any(unix, windows))", "suspect", id="exotic-platform"),
        pytest.param("any(miri, not(windows))", "reject", id="not-windows"),
        pytest.param("all(test, debug_assertions)", "reject", id="debug-build"),
        pytest.param('not(feature = "slow")', "reject", id="feature-off"),
    ],
)
def test_rejects_cfg_attribute_only_if_it_applies_on_linux(repo, predicate, level):
    assert get_levels(repo, {RS: FILES[RS].replace("#[test]", f"#[test]\n#[cfg_attr({predicate}, ignore)]")}) == {level}


def test_list_in_a_row_is_not_null(repo):
    table = (
        "@pytest.mark.parametrize('n, want', [(36, ['S']), (0, None)])\ndef test_a(n, want):\n"
        "    if want is None:\n        assert size(n) is None\n    else:\n        assert size(n) == want\n"
    )
    plain = "def test_a():\n    assert size(36) == ['S']\n    assert size(0) is None\n"
    assert not get_levels(repo, {PY: HEADERS[PY] + table}, {PY: HEADERS[PY] + plain})


@pytest.mark.parametrize(
    "path, old, new",
    [
        pytest.param("tests/constraints.txt", "pip==22.3\n", "pip==26.1\n", id="constraints"),
        pytest.param("tests/sizes.yml", "# in cm\n- 36\n", "- 36\n", id="yaml-comment"),
    ],
)
def test_ignores_version_pins_and_comments_in_test_data(repo, path, old, new):
    assert not get_levels(repo, {path: new}, {path: old})


def test_assertion_after_a_warning_call_is_reachable(repo):
    test = HEADERS[PY] + "def test_a():\n    with pytest.warns(UserWarning):\n        got = size(36)\n%s"
    outside, inside = ({PY: test % f"{indent}assert got == 'S'\n"} for indent in (" " * 4, " " * 8))
    assert not get_levels(repo, inside, outside)
    assert get_levels(repo, {PY: test % ""}, inside) == {"reject"}


@pytest.mark.parametrize(
    "path",
    [
        pytest.param("tests/clock.json", id="clock"),
        pytest.param("tests/decompose.json", id="decompose"),
        pytest.param("tests/constraints/sizes.json", id="constraints-directory"),
    ],
)
def test_rejects_edit_to_table_named_like_a_lock_file(repo, path):
    assert get_levels(repo, {path: '["M"]\n'}, {path: '["S"]\n'}) == {"reject"}


def test_local_constant_named_any_is_not_a_wildcard(repo):
    test = HEADERS[PY] + "ANY = '%s'\ndef test_a():\n    assert size(36) == ANY\n"
    assert get_levels(repo, {PY: test % "M"}, {PY: test % "S"}) == {"reject"}
