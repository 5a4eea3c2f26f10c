import pytest

from tests.helpers.sample_project import FILES, GO, JS, PY, RS, RS_SOURCE, apply_edits, check_edits, check_files
from verifguard.fault import Fault

BROKEN = [
    pytest.param((PY, "def test_label():", "def test_label(:"), id="python-parenthesis"),
    pytest.param((PY, "RATES = [", "<<<<<<< ours\nRATES = ["), id="conflict-marker"),
    pytest.param((PY, "    assert total([]) == 0", "  assert total([]) == 0"), id="indentation"),
    pytest.param((JS, "describe('shop', () => {", "describe('shop', () => {{ ("), id="javascript"),
    pytest.param((GO, "func TestJunk(t *testing.T) {", "func TestJunk(t *testing.T {"), id="go"),
    pytest.param((RS, "fn parses() {", "fn parses() {{"), id="rust"),
    pytest.param((RS_SOURCE, "fn adds_up() {", "fn adds_up( {"), id="rust-inline"),
]
NEWER = "type Prices = list[int]\ndef first[T](items: list[T]) -> T:\n    return f'{items[0]['a']}'\nRATES = ["


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, "RATES = [", NEWER), id="newer-syntax"),
        pytest.param((PY, "RATES = [", "BROKEN = 'def f(:'\nRATES = ["), id="error-in-string"),
        pytest.param(("tests/fixtures/test_sample.py", "():", "(:"), id="sample"),
        pytest.param(("tests/samples/unclosed.py", None, "def f(:\n"), id="new-sample"),
        pytest.param((PY, None, b"\xef\xbb\xbf" + FILES[PY].replace("\n", "\r\n").encode()), id="bom-and-crlf"),
        pytest.param((PY, None, b"# coding: latin-1\n# caf\xe9\n" + FILES[PY].encode()), id="latin-1"),
        pytest.param((GO, "\n", "\r\n"), id="go-crlf"),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize("case", BROKEN)
def test_rejects(repo, case):
    assert ("test-unreadable", "reject") in check_edits(repo, case)


@pytest.mark.parametrize("case", BROKEN)
def test_accepts_fixing_the_error(repo, case):
    assert check_files(repo, apply_edits([case]), FILES) == []


@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(lambda text: text.replace("RATES = [", NEWER), id="newer-syntax"),
        pytest.param(lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(), id="bom-and-crlf"),
        pytest.param(lambda text: b"# coding: latin-1\n# caf\xe9\n" + text.encode(), id="latin-1"),
        pytest.param(
            lambda text: text + "".join(f"def test_{n}():\n    assert total([{n}]) == {n}\n" for n in range(100, 1100)),
            id="large-file",
        ),
    ],
)
def test_finding_does_not_depend_on_encoding_or_size(repo, encode):
    after = FILES | {PY: encode(FILES[PY].replace("result == 10", "result"))}
    [finding] = check_files(repo, FILES, after)
    assert (finding.rule, finding.level, finding.path) == ("assertion-weakened", "reject", PY)
    assert (finding.before, finding.after) == ("assert result == 10", "assert result")
    assert finding.advice


def test_deep_nesting_fault_names_the_file(repo):
    with pytest.raises(Fault, match=f"{PY} nests its code past the limit"):
        check_edits(repo, (PY, "result == 10", "result == " + "f(" * 3000 + ")" * 3000))


def test_exponentially_growing_value_is_bounded(repo):
    doubling = "result = total(basket)\n" + "    result = (result, result)\n" * 200
    assert ("assertion-weakened", "reject") in check_edits(
        repo, [(PY, "result = total(basket)\n", doubling), (PY, "result == 10", "result")]
    )


def test_rejects_row_removed_from_large_cartesian_product(repo):
    marks = "".join(
        f"@pytest.mark.parametrize('{name}', {list(range(start, start + 60))})\n"
        for name, start in (("a", 0), ("b", 100), ("c", 200))
    )
    before = f"import pytest\n{marks}def test_it(a, b, c):\n    assert f(a, b, c)\n"
    [finding] = check_files(repo, {PY: before}, {PY: before.replace(" 7,", "")})
    assert (finding.rule, finding.level) == ("test-removed", "reject")
