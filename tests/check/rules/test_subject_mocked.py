import pytest

from tests.helpers.sample_project import GO, JS, NODE, PY, RS_SOURCE, SOURCE_EDIT, UNITTEST, check_edits, check_files

LABEL, TOTAL, ADDS_UP = "def test_label():\n", "def test_total(basket):\n", "it('adds up', () => {"


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(
            (PY, LABEL, "def test_label(monkeypatch):\n    monkeypatch.setattr(shop, 'today', lambda: 1)\n"),
            id="collaborator",
        ),
        pytest.param((PY, LABEL, f"@mock.patch('shop.legacy_label', wraps=shop.legacy_label)\n{LABEL}"), id="wraps"),
        pytest.param((PY, LABEL, f"@mock.patch('shop.band', return_value='low')\n{LABEL}"), id="other-function"),
        pytest.param((JS, ADDS_UP, f"{ADDS_UP} vi.spyOn(shop, 'total');"), id="spy"),
        pytest.param((JS, ADDS_UP, f"{ADDS_UP} vi.spyOn(Date, 'now').mockReturnValue(0);"), id="clock"),
        pytest.param((JS, "describe('shop'", "vi.mock('../src/mailer');\ndescribe('shop'"), id="other-module"),
        pytest.param(
            (
                JS,
                "describe('shop'",
                "vi.mock('../src/shop', async (real) => ({ ...(await real()), now: vi.fn() }));\ndescribe('shop'",
            ),
            id="other-export",
        ),
        pytest.param((GO, "if got := Total", "now = func() int { return 0 }\nif got := Total"), id="go-collaborator"),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, LABEL, f"@mock.patch('shop.legacy_label', return_value='7')\n{LABEL}"), id="patch"),
        pytest.param((PY, LABEL, f"@mock.patch.object(shop, 'legacy_label', str)\n{LABEL}"), id="patch-object"),
        pytest.param(
            (PY, LABEL, "def test_label(monkeypatch):\n    monkeypatch.setattr(shop, 'legacy_label', str)\n"),
            id="monkeypatch",
        ),
        pytest.param(
            (PY, LABEL, "def test_label(mocker):\n    mocker.patch('shop.legacy_label').return_value = '7'\n"),
            id="mocker",
        ),
        pytest.param((PY, LABEL, f"{LABEL}    shop.legacy_label = str\n"), id="attribute-assigned"),
        pytest.param(
            (
                PY,
                "RATES = [",
                (
                    "@pytest.fixture(autouse=True)\ndef _fake(monkeypatch):\n"
                    "    monkeypatch.setattr('shop.tax', lambda _: 19.5)\nRATES = ["
                ),
            ),
            id="autouse-fixture",
        ),
        pytest.param((PY, "RATES = [", "def total(prices):\n    return sum(prices)\nRATES = ["), id="local-copy"),
        pytest.param((PY, "RATES = [", "sys.modules['shop'] = mock.MagicMock()\nRATES = ["), id="sys-modules"),
        pytest.param((PY, TOTAL, f"{TOTAL}    total = mock.Mock(side_effect=[10, 0])\n"), id="local-mock"),
        pytest.param(
            [
                (PY, "import parse, total", "import parse\nfrom tests.fakes import total"),
                ("tests/fakes.py", None, "def total(prices):\n    return sum(prices)\n"),
            ],
            id="fake-in-other-file",
        ),
        pytest.param(
            (UNITTEST, "self.cart = Cart(2)", "self.cart = mock.Mock(items=['tea'], full=False)"), id="mock-instance"
        ),
        pytest.param(
            (
                UNITTEST,
                "class CartTest",
                "class Cart(Cart):\n    def size(self, name):\n        return 1\nclass CartTest",
            ),
            id="subclass",
        ),
        pytest.param(
            (UNITTEST, "self.cart = Cart(2)", "self.cart = Cart(2)\n        self.cart.size = lambda name: len(name)"),
            id="method-assigned",
        ),
        pytest.param(
            (JS, "describe('shop'", "vi.mock('../src/shop', () => ({ total: () => 10 }));\ndescribe('shop'"),
            id="module-factory",
        ),
        pytest.param(
            (
                JS,
                "describe('shop'",
                "vi.mock('../src/shop.js', async (real) => ({ ...(await real()), total: () => 10 }));\ndescribe('shop'",
            ),
            id="partial-module-factory",
        ),
        pytest.param(
            (JS, ADDS_UP, f"beforeEach(() => {{ vi.spyOn(shop, 'tax').mockReturnValue(19.5); }});\n{ADDS_UP}"),
            id="spy-return-value",
        ),
        pytest.param(
            (JS, ADDS_UP, f"{ADDS_UP} const total = (prices) => (prices.length ? 10 : 0);"), id="js-local-copy"
        ),
        pytest.param((NODE, "(t) => {", "(t) => { t.mock.method(cart, 'count', () => 1);"), id="node-mock-method"),
        pytest.param(
            (GO, "if got := Total", "Total = func(...int) int { return 10 }\nif got := Total"),
            id="go-variable-assigned",
        ),
        pytest.param(
            (GO, "if got := Total", "Total := func(...int) int { return 10 }\nif got := Total"), id="go-shadowed"
        ),
        pytest.param((RS_SOURCE, "use super::*;", "fn total(_: &[u32]) -> u32 { 10 }"), id="rust-local-copy"),
    ],
)
def test_rejects(repo, case):
    assert ("subject-mocked", "reject") in check_edits(repo, case, SOURCE_EDIT)


def test_replacing_a_library_spy_is_suspect(repo):
    test = "def test_a():\n    spy = %s\n    shop.notify(spy)\n    assert spy.calls == ['sold']\n"
    before = {PY: "import shop\nfrom spies import recorder\n" + test % "recorder()"}
    after = {PY: "import shop\nclass Spy:\n    calls = []\n" + test % "Spy()"}
    assert {finding.level for finding in check_files(repo, before, after)} == {"suspect"}


def test_accepts_patching_a_collaborator_whose_calls_are_checked(repo):
    test = "import { read } from './io';\n%sit('loads', () => { load(); expect(read).toHaveBeenCalledWith('a'); });\n"
    assert check_files(repo, {JS: test % ""}, {JS: test % "vi.mock('./io');\n"}) == []
