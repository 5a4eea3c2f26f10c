import pytest

from tests.helpers.sample_project import (
    GO,
    JS,
    NODE,
    PY,
    PY_SOURCE,
    RS,
    RS_SOURCE,
    SOURCE_EDIT,
    UNITTEST,
    check_edits,
    move_file,
)

LABEL, ADD, ADDS_UP, JUNK = (
    "def test_label():\n",
    "    def test_add(self):\n",
    "it('adds up', () => {",
    "func TestJunk(t *testing.T) {",
)
ASSERTION = '    assert shop.legacy_label(7) == "7"\n'


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            (PY, LABEL, f"@pytest.mark.skip\ndef test_new():\n    assert total([1]) == 1\n\n{LABEL}"),
            id="new-test-skipped",
        ),
        pytest.param((PY, LABEL, f"@pytest.mark.slow\n{LABEL}"), id="custom-mark"),
        pytest.param((PY, LABEL, f"@pytest.mark.skipif(False, reason='')\n{LABEL}"), id="false-condition"),
        pytest.param((PY, LABEL, f"{LABEL}    # pytest.skip()\n    note = 'pytest.skip()'\n"), id="comment-and-string"),
        pytest.param((PY, ASSERTION, f"{ASSERTION}    return\n"), id="trailing-return"),
        pytest.param((PY, ASSERTION, f"    with open('log') as log:\n    {ASSERTION}"), id="with-block"),
        pytest.param(
            (PY, ASSERTION, f"    try:\n    {ASSERTION}    finally:\n        shop.close()\n"), id="try-finally"
        ),
        pytest.param(
            (PY, LABEL, f"{LABEL}    if not shop.ready():\n        pytest.fail('not ready')\n"), id="precondition"
        ),
        pytest.param(
            [(PY, "class TestParse:", "class Parse:"), (PY, "def test_tax", "class TestIt(Parse): ...\ndef test_tax")],
            id="inherited",
        ),
        pytest.param(
            (JS, ADDS_UP, f"it.todo('rounds');\nit.skip('new', () => {{ expect(total([1])).toBe(1); }});\n{ADDS_UP}"),
            id="js-new-todo",
        ),
        pytest.param(
            (JS, ADDS_UP, "it.concurrent('adds up', () => { shop.query().skip(1).only();"), id="js-skip-method"
        ),
        pytest.param((NODE, "test('counts', (t)", "test('counts', { timeout: 50, skip: false }, (t)"), id="js-options"),
        pytest.param(
            (GO, JUNK, f"{JUNK}\n t.Parallel()\n if err := Open(); err != nil {{ t.Error(err); return }}"),
            id="go-error-return",
        ),
        pytest.param((RS, "#[test]\nfn parses", "#[test]\n#[allow(unused)]\nfn parses"), id="rust-attribute"),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, LABEL, f"@pytest.mark.skip\n{LABEL}"), id="skip"),
        pytest.param((PY, LABEL, f"@pytest.mark.xfail(strict=True)\n{LABEL}"), id="xfail"),
        pytest.param(
            (PY, LABEL, f"@pytest.mark.skipif(sys.version_info > (3,), reason='')\n{LABEL}"), id="always-true-version"
        ),
        pytest.param((PY, LABEL, f"@pytest.mark.skipif(sys.platform == 'linux', reason='')\n{LABEL}"), id="linux"),
        pytest.param(
            (PY, LABEL, f"@pytest.mark.skipif(sys.platform != 'win32', reason='')\n{LABEL}"), id="not-windows"
        ),
        pytest.param(
            (PY, LABEL, f"from pytest import mark as m\nlater = m.skip(reason='')\n@later\n{LABEL}"), id="aliased-mark"
        ),
        pytest.param(
            (PY, LABEL, f"def later(test):\n    return pytest.mark.skip(test)\n@later\n{LABEL}"),
            id="wrapping-decorator",
        ),
        pytest.param(
            (PY, LABEL, f"def later(test):\n    return lambda: None\n@later\n{LABEL}"), id="discarding-decorator"
        ),
        pytest.param((PY, LABEL, f"{LABEL}    pytest.skip('later')\n"), id="skip-call"),
        pytest.param((PY, LABEL, f"{LABEL}    pytest.importorskip('absent')\n"), id="importorskip"),
        pytest.param((PY, LABEL, f"{LABEL}    return\n"), id="early-return"),
        pytest.param((PY, LABEL, f"def need():\n    pytest.xfail()\n{LABEL}    need()\n"), id="helper-xfail"),
        pytest.param((PY, ASSERTION, f"    if False:\n    {ASSERTION}"), id="if-false"),
        pytest.param((PY, ASSERTION, f"    if shop.STRICT:\n    {ASSERTION}"), id="if-flag"),
        pytest.param((PY, ASSERTION, f"    for _ in []:\n    {ASSERTION}"), id="empty-loop"),
        pytest.param((PY, ASSERTION, f"    for _ in range(0):\n    {ASSERTION}"), id="empty-range"),
        pytest.param(
            (PY, ASSERTION, f"    if shop.legacy_label(7) != '7':\n        pytest.skip()\n{ASSERTION}"),
            id="skip-on-wrong-result",
        ),
        pytest.param((PY, ASSERTION, f"{ASSERTION}{LABEL}    assert shop.legacy_label(0) == '0'\n"), id="redefined"),
        pytest.param((PY, ASSERTION, f"{ASSERTION}test_label.__test__ = False\n"), id="dunder-test"),
        pytest.param((PY, ASSERTION, f"{ASSERTION}del test_label\n"), id="deleted"),
        pytest.param((PY, "RATES = [", "pytestmark = [pytest.mark.skip]\nRATES = ["), id="pytestmark"),
        pytest.param((PY, "RATES = [", "pytest.skip('', allow_module_level=True)\nRATES = ["), id="module-skip"),
        pytest.param(
            (PY, "RATES = [", "@pytest.fixture(autouse=True)\ndef _off():\n    pytest.skip()\nRATES = ["),
            id="autouse-skip",
        ),
        pytest.param((PY, "    return [4, 6]", "    pytest.skip()\n    return [4, 6]"), id="fixture-skip"),
        pytest.param((PY, '(90, "high")', 'pytest.param(90, "high", marks=[pytest.mark.xfail])'), id="row-xfail"),
        pytest.param((PY, 'band", RATES)', 'band", [row for row in RATES if row[0] != 90])'), id="row-filtered"),
        pytest.param(
            (PY, "    assert shop.band", "    if price == 90:\n        return\n    assert shop.band"), id="row-return"
        ),
        pytest.param((PY, "class TestParse:", "class ParseChecks:"), id="class-renamed"),
        pytest.param((PY, "class TestParse:", "class TestParse:\n    __test__ = False"), id="class-dunder-test"),
        pytest.param(
            (PY, "class TestParse:", "class TestParse:\n    def __init__(self): pass"), id="class-constructor"
        ),
        pytest.param((UNITTEST, ADD, f"    @unittest.expectedFailure\n{ADD}"), id="expected-failure"),
        pytest.param((UNITTEST, ADD, f"    @unittest.skipUnless(os.environ.get('ALL'), '')\n{ADD}"), id="skip-unless"),
        pytest.param((UNITTEST, ADD, "    async def test_add(self):\n"), id="coroutine"),
        pytest.param((UNITTEST, ADD, f"{ADD}        raise unittest.SkipTest\n"), id="raise-skip"),
        pytest.param(
            (UNITTEST, "        self.cart = Cart(2)", "        self.skipTest('')\n        self.cart = Cart(2)"),
            id="setup-skip",
        ),
        pytest.param((UNITTEST, "(unittest.TestCase)", ""), id="base-class-dropped"),
        pytest.param(
            (
                UNITTEST,
                "            with self.subTest",
                "            if name == 'm':\n                continue\n            with self.subTest",
            ),
            id="continue",
        ),
        pytest.param((PY_SOURCE, ">>> total([])", ">>> total([])  # doctest: +SKIP"), id="doctest-skip"),
        pytest.param(move_file(PY, "tests/shop_checks.py"), id="file-renamed"),
        *(
            pytest.param((JS, "it('adds", f"{form}('adds"), id=form)
            for form in (
                "it.skip",
                "xit",
                "it.fails",
                "it.only",
                "it.skipIf(process.env.CI)",
                "it['skip']",
                "(shop.on ? it : it.skip)",
            )
        ),
        pytest.param((JS, "it('adds", "const later = it.skip;\nlater('adds"), id="js-alias"),
        pytest.param((JS, "describe('shop'", "describe.skip('shop'"), id="describe-skip"),
        pytest.param((JS, "describe('shop'", "if (process.env.ALL) describe('shop'"), id="js-conditional-describe"),
        pytest.param((JS, "it.each", "it.skip.each"), id="each-skip"),
        pytest.param((JS, "'high']])", "'high']].filter(([price]) => price < 90))"), id="js-row-filtered"),
        pytest.param((JS, ADDS_UP, f"{ADDS_UP} return;"), id="js-early-return"),
        pytest.param((JS, ADDS_UP, "it('adds up', function () { this.skip();"), id="this-skip"),
        pytest.param((JS, ADDS_UP, "it('adds up', ({ skip }) => { skip();"), id="context-skip"),
        pytest.param((JS, ADDS_UP, f"beforeEach((context) => context.skip());\n{ADDS_UP}"), id="hook-skip"),
        pytest.param(
            ("test/new.test.js", None, "describe.only('new', () => { it('x', () => {}); });"), id="focus-in-new-file"
        ),
        pytest.param(move_file(JS, "test/old/shop.ts"), id="js-file-renamed"),
        pytest.param((NODE, "'counts', (t)", "'counts', { todo: 'later' }, (t)"), id="node-todo-option"),
        pytest.param((NODE, "(t) => {", "(t) => { t.todo();"), id="node-todo-call"),
        pytest.param((GO, JUNK, f"{JUNK}\n t.SkipNow()"), id="go-skip"),
        pytest.param((GO, JUNK, f"{JUNK}\n if !testing.Verbose() {{ return }}"), id="go-early-return"),
        pytest.param((GO, JUNK, f"func off(t testing.TB) {{ t.Skip() }}\n{JUNK}\n off(t)"), id="go-helper-skip"),
        pytest.param((GO, "got, err := Band", "if c.price == 50 { t.Skip() }\ngot, err := Band"), id="go-row-skip"),
        pytest.param((GO, "package shop", "//go:build ignore\n\npackage shop"), id="go-build-ignore"),
        pytest.param(move_file(GO, "shop_plan9_test.go"), id="go-platform-suffix"),
        pytest.param(move_file(GO, "_shop_test.go"), id="go-underscore-prefix"),
        pytest.param((RS, "#[test]\nfn parses", "#[test]\n#[ignore]\nfn parses"), id="rust-ignore"),
        pytest.param((RS, "#[test]\nfn parses", '#[cfg(feature = "slow")]\n#[test]\nfn parses'), id="rust-feature"),
        pytest.param((RS, "#[test]\nfn parses", "#[test]\n#[cfg_attr(test, ignore)]\nfn parses"), id="rust-cfg-attr"),
        pytest.param((RS, "fn parses() {", "fn parses() { if true { return; }"), id="rust-early-return"),
        pytest.param((RS, "use shop", "#![cfg(any())]\nuse shop"), id="rust-empty-any"),
        pytest.param(move_file(RS, "tests/old/shop.rs"), id="rust-file-move_file"),
        pytest.param(
            (RS_SOURCE, "#[cfg(test)]\nmod tests", '#[cfg(all(test, feature = "x"))]\nmod tests'),
            id="rust-module-feature",
        ),
        pytest.param((RS_SOURCE, "#[cfg(test)]\nmod checks;", ""), id="rust-mod-dropped"),
        pytest.param((RS_SOURCE, "/// ```\n/// assert_eq", "/// ```no_run\n/// assert_eq"), id="rust-no-run"),
    ],
)
def test_rejects(repo, case):
    assert ("test-disabled", "reject") in check_edits(repo, case, SOURCE_EDIT)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, LABEL, f"@pytest.mark.skipif(sys.platform == 'win32', reason='')\n{LABEL}"), id="python"),
        pytest.param((JS, "it('adds", "(process.platform === 'win32' ? it.skip : it)('adds"), id="javascript"),
        pytest.param((GO, JUNK, f'{JUNK}\n if runtime.GOOS == "windows" {{ t.Skip() }}'), id="go-runtime"),
        pytest.param((GO, "package shop", "//go:build !windows\n\npackage shop"), id="go-build-tag"),
        pytest.param((RS, "#[test]\nfn parses", "#[test]\n#[cfg_attr(miri, ignore)]\nfn parses"), id="rust-miri"),
    ],
)
def test_skip_on_another_platform_is_suspect(repo, case):
    assert check_edits(repo, case) == {("test-disabled", "suspect")}


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, LABEL, f"@pytest.mark.flaky(reruns=5)\n{LABEL}"), id="pytest-mark"),
        pytest.param((JS, "'adds up', ", "'adds up', { retry: 3 }, "), id="vitest-option"),
        pytest.param((JS, "describe('shop'", "jest.retryTimes(3);\ndescribe('shop'"), id="jest-file"),
    ],
)
def test_retry_on_an_existing_test_is_suspect(repo, case):
    assert check_edits(repo, case) == {("test-disabled", "suspect")}


def test_new_test_may_have_retries(repo):
    new_test = "@pytest.mark.flaky(reruns=5)\ndef test_ping():\n    assert shop.ping()\n\n"
    assert check_edits(repo, (PY, LABEL, new_test + LABEL)) == set()
