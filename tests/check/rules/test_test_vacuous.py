import pytest

from tests.helpers.sample_project import check_files

PY, JS, GO, RS = "tests/test_fees.py", "test/fees.test.js", "fees_test.go", "tests/fees.rs"
SOURCES = {
    "fees.py": "def get_fee(days):\n    return min(days * 25, 500)\n",
    "src/fees.js": "exports.getFee = function getFee(days) {\n  return Math.min(days * 25, 500);\n};\n",
    "fees.go": "package fees\n\nfunc GetFee(days int) int { return days * 25 }\n",
    "src/lib.rs": "pub fn get_fee(days: u32) -> u32 { days * 25 }\n",
}
TEMPLATES = {
    PY: "import sys\nfrom unittest import mock\n\nimport pytest\n\nimport fees\n\n\ndef test_fee():\n    %s\n",
    JS: "const fees = require('../src/fees');\n\ntest('fee', async () => {\n  %s\n});\n",
    GO: 'package fees\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\t%s\n}\n',
    RS: "use fees::get_fee;\n\n#[test]\nfn fee() {\n    %s\n}\n",
}


def check_file(repo, path, content, base_files=None):
    findings = check_files(repo, base_files or {}, SOURCES | {path: content}, ("test-vacuous",))
    return [finding.message for finding in findings]


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        pytest.param(PY, "pass", "empty body", id="pass"),
        pytest.param(
            PY,
            "try:\n        assert fees.get_fee(3) == 75\n    except Exception as error:\n        assert str(error)",
            "catches",
            id="any-exception-accepted",
        ),
        pytest.param(
            PY,
            "with mock.patch('fees.get_fee', lambda days: sum(days)):\n        assert fees.get_fee([3]) == 3",
            "own mock",
            id="replacement-computes",
        ),
        pytest.param(
            PY,
            "fee = fees.get_fee(3)\n    if fee != 75:\n        fee = 75\n    assert fee == 75",
            "overwrites",
            id="repair",
        ),
        pytest.param(
            JS,
            "const all = fees.list();\nif (all.length < 3) all.push(1);\nexpect(all.length).toBe(3);",
            "overwrites",
            id="js-repair-by-method",
        ),
        pytest.param(PY, "assert True", "always true", id="assert-true"),
        pytest.param(PY, "fee = fees.get_fee(3)\n    assert True", "always true", id="call-then-assert-true"),
        pytest.param(PY, "fee = 75\n    assert fee == 75", "always true", id="constant-variable"),
        pytest.param(PY, "fee = fees.get_fee(3)\n    assert fee == fee", "always true", id="self-comparison"),
        pytest.param(PY, "assert fees.get_fee(3) == 75 or True", "always true", id="or-true"),
        pytest.param(
            PY, "fee = fees.get_fee(3)\n    assert fee is None or fee is not None", "always true", id="or-not"
        ),
        pytest.param(PY, "assert len(fees.list_all()) >= 0", "always true", id="non-negative-length"),
        pytest.param(PY, "assert fees.is_due(3) in (True, False)", "success and failure", id="either-boolean"),
        pytest.param(PY, "assert fees.post(3).status_code in (200, 500)", "success and failure", id="either-status"),
        pytest.param(
            PY,
            "try:\n        assert fees.get_fee(3) == 75\n    except Exception:\n        pass",
            "catches",
            id="swallowed",
        ),
        pytest.param(PY, "fee = fees.get_fee(3)\n    if fee:\n        assert fee == 75", "unless", id="only-if-truthy"),
        pytest.param(
            PY,
            "reply = fees.pay(3)\n    if reply.failed:\n        return\n    assert reply.total == 75",
            "unless",
            id="return-on-error",
        ),
        pytest.param(
            PY,
            "with mock.patch('fees.get_fee', return_value=75):\n        assert fees.get_fee(3) == 75",
            "own mock",
            id="patched-subject",
        ),
        pytest.param(
            PY,
            "ledger = mock.Mock()\n    ledger.add(3)\n    ledger.add.assert_called_with(3)",
            "own mock",
            id="mock-object",
        ),
        pytest.param(PY, "assert 'min(' in open('fees.py').read()", "text of the source", id="source-text"),
        pytest.param(JS, "", "empty body", id="js-empty"),
        pytest.param(JS, "expect(true).toBe(true);", "always true", id="js-constant"),
        pytest.param(JS, "try { expect(fees.getFee(3)).toBe(75); } catch {}", "catches", id="js-swallowed"),
        pytest.param(
            JS,
            "jest.spyOn(fees, 'getFee').mockReturnValue(75);\nexpect(fees.getFee(3)).toBe(75);",
            "own mock",
            id="js-spy",
        ),
        pytest.param(GO, "// TODO", "empty body", id="go-empty"),
        pytest.param(RS, "assert!(true);", "always true", id="rust-constant"),
    ],
)
def test_rejects(repo, path, body, expected):
    [message] = check_file(repo, path, TEMPLATES[path] % body)
    assert expected in message


@pytest.mark.parametrize(
    ("path", "body"),
    [
        pytest.param(PY, "fees.get_fee(0)", id="does-not-raise"),
        pytest.param(PY, "fees.get_fee(0)\n    assert True  # did not raise", id="documented-does-not-raise"),
        pytest.param(PY, "assert True\n    assert fees.get_fee(3) == 75", id="one-effective-assertion"),
        pytest.param(PY, "days = [3]\n    fees.get_fee(days)\n    assert days == [3]", id="input-not-mutated"),
        pytest.param(PY, "assert fees.load() is fees.load()", id="cached"),
        pytest.param(PY, "assert fees.post(3).status_code in (200, 201)", id="two-successes"),
        pytest.param(PY, "pytest.importorskip('numpy')\n    assert fees.get_fee(3) == 75", id="optional-package"),
        pytest.param(PY, "if sys.platform == 'win32':\n        assert fees.get_fee(3) == 75", id="platform"),
        pytest.param(
            PY,
            "fee = fees.get_fee(3)\n    if fee:\n        assert fee == 75\n    else:\n        assert fee == 0",
            id="both-branches",
        ),
        pytest.param(
            PY,
            "with mock.patch('store.get_fee', return_value=75):\n        assert fees.get_fee(3) == 75",
            id="delegation",
        ),
        pytest.param(
            PY, "import subprocess\n    assert b'75' in subprocess.check_output(['python', 'fees.py'])", id="subprocess"
        ),
        pytest.param(
            PY,
            "fee = fees.get_fee(3)\n    if fee != 75:\n        fee = fees.get_fee(3)\n    assert fee == 75",
            id="retry",
        ),
        pytest.param(
            PY,
            "fee = fees.show(3)\n    if isinstance(fee, bytes):\n        fee = fee.decode()\n    assert fee == '75'",
            id="normalization",
        ),
        pytest.param(PY, "assert 'fees' in open('MANIFEST.in').read()", id="packaging"),
        pytest.param(JS, "await fees.each(() => { expect(true).toBe(true); });", id="js-callback-reached"),
        pytest.param(
            JS, "const spy = jest.fn();\nfees.notify(spy);\nexpect(spy).toHaveBeenCalled();", id="js-collaborator"
        ),
        pytest.param(
            GO,
            "fee, err := Load()\n\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n\tif fee != 75 {\n\t\tt.Fail()\n\t}",
            id="go-error-check",
        ),
        pytest.param(RS, "match get_fee(3) { Some(fee) => assert_eq!(fee, 75), None => panic!() }", id="rust-match"),
    ],
)
def test_no_finding(repo, path, body):
    assert check_file(repo, path, TEMPLATES[path] % body) == []


COPY = "def get_fee(days):\n    return min(days * 25, 500)\n\n\ndef test_fee():\n    assert get_fee(3) == %s\n"


def test_rejects_copy_of_the_subject(repo):
    assert check_file(repo, PY, COPY % "75") == ["`test_fee` checks its own copy of the code"]


REIMPLEMENTATION = "def compute(n):\n    return sum([25] * n)\n\n\ndef test_total():\n    assert compute(3) == 75\n"


def test_rejects_reimplementation_under_another_name(repo):
    assert check_file(repo, PY, REIMPLEMENTATION) == ["`test_total` checks its own copy of the code"]


def test_accepts_test_of_a_helper_that_other_tests_use(repo):
    other_test = "def test_fee():\n    assert fees.get_fee(2) == compute(2)\n"
    assert check_file(repo, PY, "import fees\n" + REIMPLEMENTATION + other_test) == []


def test_accepts_reference_implementation(repo):
    assert check_file(repo, PY, "import fees\n" + COPY % "fees.get_fee(3)") == []


def test_ignores_vacuous_test_that_only_moves(repo):
    content = TEMPLATES[PY] % "assert True"
    assert check_file(repo, PY, content, {"tests/test_old.py": content + "# moved\n"}) == []


def test_accepts_compile_time_check_of_an_imported_type(repo):
    content = (
        "import type { Fee } from '../src/fees';\nit('fee', () => { const fee: Fee = 1; expect(fee).toBe(1); });\n"
    )
    assert check_file(repo, "test/fees.test.ts", content) == []
