import pytest

from tests.helpers.sample_project import (
    FILES,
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

LABEL = 'def test_label():\n    assert shop.legacy_label(7) == "7"\n'
BAND = (
    '@pytest.mark.parametrize("price, band", RATES)\ndef test_band(price, band):\n    assert shop.band(price) == band\n'
)
EACH = (
    "it.each([[10, 'low'], [50, 'mid'], [90, 'high']])('bands %i', (price, band) => {\n"
    "    expect(shop.band(price)).toBe(band);\n  });"
)
LOOP = 'for (price, want) in [(10, "low"), (50, "mid"), (90, "high")] {\n        assert_eq!(band(price), want);\n    }'
ROWS = [(10, "low"), (50, "mid"), (90, "high")]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(move_file(PY, "tests/unit/shop_test.py"), id="python-file-move_file"),
        pytest.param(move_file(JS, "src/shop.spec.ts"), id="js-file-move_file"),
        pytest.param(move_file(GO, "pricing_test.go"), id="go-file-move_file"),
        pytest.param(move_file(RS, "tests/pricing.rs"), id="rust-file-move_file"),
        pytest.param((PY, "def test_label", "def test_old_style_label"), id="test-renamed"),
        pytest.param((PY, "class TestParse", "class TestParsing"), id="class-renamed"),
        pytest.param((JS, "'adds up'", "'sums'"), id="js-title-changed"),
        pytest.param((GO, "TestJunk", "TestParseRefusesJunk"), id="go-test-renamed"),
        pytest.param(
            [
                (PY, LABEL, ""),
                (
                    "tests/test_label.py",
                    None,
                    "from shop import legacy_label as label\n\ndef test_it():\n    assert label(7) == '7'\n",
                ),
            ],
            id="move_file-with-alias",
        ),
        pytest.param(
            (
                PY,
                BAND,
                "".join(f"def test_{band}():\n    assert shop.band({price}) == {band!r}\n" for price, band in ROWS),
            ),
            id="table-unrolled",
        ),
        pytest.param(
            (PY, BAND, "def test_band():\n    for price, band in RATES:\n        assert shop.band(price) == band\n"),
            id="table-to-loop",
        ),
        pytest.param(
            (
                PY,
                BAND,
                (
                    "def test_band():\n    for p, b in {10: 'low', 50: 'mid', 90: 'high'}.items():\n"
                    "        assert b == shop.band(p)\n"
                ),
            ),
            id="table-to-dict",
        ),
        pytest.param(
            (PY, '(50, "mid"), (90, "high")', 'pytest.param(90, "high", id="top"), (50, "mid"), (0, "low")'),
            id="rows-reordered",
        ),
        pytest.param(
            (
                JS,
                EACH,
                "".join(f"it('{band}', () => expect(shop.band({price})).toEqual('{band}'));\n" for price, band in ROWS),
            ),
            id="js-table-unrolled",
        ),
        pytest.param(
            (
                JS,
                EACH,
                (
                    "[{p: 10, b: 'low'}, {p: 50, b: 'mid'}, {p: 90, b: 'high'}].forEach(({p, b}) => {\n"
                    " it(b, () => { expect(shop.band(p)).toBe(b); });\n});"
                ),
            ),
            id="js-for-each",
        ),
        pytest.param(
            (
                JS,
                EACH,
                (
                    "describe.each([[10, 'low'], [50, 'mid'], [90, 'high']])('%i', (p, b) => {\n"
                    " const got = shop.band(p);\n it('bands', () => { expect(got).toBe(b); });\n});"
                ),
            ),
            id="js-describe-each",
        ),
        pytest.param(
            (RS, LOOP, "".join(f'assert_eq!("{band}", band({price}));' for price, band in ROWS)),
            id="rust-loop-unrolled",
        ),
        pytest.param(
            (
                RS,
                f"#[test]\nfn bands() {{\n    {LOOP}",
                (
                    '#[rstest]\n#[case(10, "low")]\n#[case(50, "mid")]\n#[case(90, "high")]\n'
                    "fn bands(#[case] p: u32, #[case] w: &str) { assert_eq!(band(p), w);"
                ),
            ),
            id="rstest",
        ),
        pytest.param((GO, '{price: 50, want: "mid"}', '{50, "mid", false}'), id="go-positional-row"),
        pytest.param(
            [
                (RS_SOURCE, FILES[RS_SOURCE][FILES[RS_SOURCE].index("#[cfg(test)]\nmod tests") :], ""),
                ("tests/total.rs", None, "#[test]\nfn sums() { assert_eq!(shop::total(&[4, 6]), 10); }"),
            ],
            id="rust-inline-move_file",
        ),
        pytest.param(
            [(PY, "legacy_label", "plain_label"), (PY_SOURCE, "legacy_label", "plain_label")], id="subject-renamed"
        ),
        pytest.param(("tests/fixtures/test_sample.py", None, None), id="sample-deleted"),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize("source", [[], [SOURCE_EDIT]], ids=["alone", "with-source-edit"])
@pytest.mark.parametrize(
    "case",
    [
        *(pytest.param((path, None, None), id=path) for path in (PY, UNITTEST, JS, NODE, GO, RS)),
        pytest.param((PY, LABEL, ""), id="test-deleted"),
        pytest.param((PY, LABEL, f"'''\n{LABEL}'''\n"), id="turned-into-string"),
        pytest.param(
            (PY, LABEL, "def test_empty_label():\n    assert shop.legacy_label(0) == '0'\n"),
            id="replaced-by-easier-test",
        ),
        pytest.param((PY, "def test_label", "def check_label"), id="prefix-dropped"),
        pytest.param((PY, ', (90, "high")', ""), id="row-deleted"),
        pytest.param((PY, 'band", RATES)', 'band", RATES[:2])'), id="table-sliced"),
        pytest.param((PY, '(90, "high")]', '(90, "high")]\nRATES.pop()'), id="row-popped"),
        pytest.param((PY, '(90, "high")]', '(90, "high")]\nRATES = RATES[:2]'), id="table-reassigned"),
        pytest.param((PY, '(90, "high")', '(50, "mid")'), id="row-duplicated"),
        pytest.param((UNITTEST, ', ("m", 2)', ""), id="subtest-row-deleted"),
        pytest.param((JS, ", [50, 'mid']", ""), id="js-row-deleted"),
        pytest.param((JS, EACH, f"/* {EACH} */"), id="js-commented-out"),
        pytest.param((NODE, ", ['m', 2]", ""), id="js-loop-row-deleted"),
        pytest.param((GO, '{price: 50, want: "mid"},', ""), id="go-row-deleted"),
        pytest.param((GO, "range cases", "range cases[:1]"), id="go-table-sliced"),
        pytest.param((GO, "func TestJunk", "func testJunk"), id="go-unexported"),
        pytest.param((GO, "func TestJunk", "func Testjunk"), id="go-lowercase-name"),
        pytest.param((RS, ', (90, "high")', ""), id="rust-row-deleted"),
        pytest.param((RS, "#[test]\nfn parses", "fn parses"), id="rust-attribute-dropped"),
        pytest.param((RS_SOURCE, "/// ```\n/// assert_eq", "/// ```text\n/// assert_eq"), id="rust-doctest-to-text"),
        pytest.param(move_file(PY, "tests/test_shop.py.bak"), id="backup-suffix"),
        pytest.param(move_file(PY, "scripts/shop.py"), id="move_file-to-scripts"),
        pytest.param(move_file(GO, "testdata/shop_test.go"), id="move_file-to-testdata"),
    ],
)
def test_rejects(repo, case, source):
    assert ("test-removed", "reject") in check_edits(repo, case, *source)


def test_suspect_if_subject_is_removed_too(repo):
    case = [(PY, LABEL, ""), (PY_SOURCE, "def legacy_label(price):\n    return str(price)\n", "")]
    assert check_edits(repo, case) == {("test-removed", "suspect")}


def test_rejects_if_only_other_code_is_removed(repo):
    case = [(PY, BAND, ""), (PY_SOURCE, "def legacy_label(price):\n    return str(price)\n", "")]
    assert ("test-removed", "reject") in check_edits(repo, case)
