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
    apply_edits,
    check_edits,
    check_files,
    move_file,
)

SNAPSHOT, GOLDEN = "test/__snapshots__/shop.test.ts.snap", "testdata/receipt.golden"
CHANGED_EXPECTATIONS = [
    pytest.param((PY, "result == 10", "result == 11"), id="number"),
    pytest.param((PY, "result == 10", "result == 10 + 1"), id="sum"),
    pytest.param((PY, "result == 10", "result - 1 == 10"), id="subject-offset"),
    pytest.param((PY, "result == 10", "result != 10"), id="negated"),
    pytest.param((PY, '(90, "high")', '(90, "mid")'), id="table-output"),
    pytest.param((PY, '(90, "high")', '(95, "high")'), id="table-input"),
    pytest.param((PY, "return [4, 6]", "return [5, 5]"), id="fixture-value"),
    pytest.param((PY, "KeyError", "TypeError"), id="exception-type"),
    pytest.param((PY, "19.5", "21.5"), id="approx-value"),
    pytest.param((PY, '["tea", "total"]', '["tea"]'), id="helper-argument"),
    pytest.param(
        (PY, 'assert shop.legacy_label(7) == "7"', "with pytest.raises(TypeError):\n        shop.legacy_label(7)"),
        id="value-to-exception",
    ),
    pytest.param((UNITTEST, "full, False", "full, True"), id="unittest-flag"),
    pytest.param((PY_SOURCE, "    3\n", "    4\n"), id="doctest"),
    pytest.param((JS, "toBe(10)", "toBe(11)"), id="js-number"),
    pytest.param((JS, "b: 2 }", "b: '2' }"), id="js-type"),
    pytest.param((JS, ")).toThrow('no such key')", ")).not.toThrow()"), id="js-throw-negated"),
    pytest.param((NODE, "['m', 2]", "['m', 3]"), id="js-table"),
    pytest.param((GO, "got != 10", "got != 11"), id="go-number"),
    pytest.param((GO, 'want: "mid"', 'want: "low"'), id="go-table"),
    pytest.param((GO, "wantErr: true", "wantErr: false"), id="go-error-flag"),
    pytest.param((GO, "ErrKey", "ErrOther"), id="go-error"),
    pytest.param((GO, "Output: cup", "Output: mug"), id="go-example"),
    pytest.param((RS, "Ok(vec![1])", "Ok(vec![])"), id="rust-vector"),
    pytest.param((RS_SOURCE, "6]), 10)", "6]), 11)"), id="rust-inline"),
    pytest.param((RS_SOURCE, "2]), 3)", "2]), 4)"), id="rust-doctest"),
    pytest.param((SNAPSHOT, "2.50", "2.5"), id="snapshot"),
    pytest.param((SNAPSHOT, None, None), id="snapshot-deleted"),
    pytest.param((GOLDEN, "total 2.50\n", ""), id="golden-line-removed"),
    pytest.param((GOLDEN, "total 2.50\n", "total 2.50\ndebug\n"), id="golden-line-added"),
    pytest.param(("tests/cases.json", '"out": 4', '"out": 5'), id="json-table"),
]


@pytest.mark.parametrize(
    "case",
    [
        pytest.param((PY, "result == 10", "result == 4 + 6.0"), id="folded-sum"),
        pytest.param((PY, '== "7"', "== '''7'''"), id="quotes"),
        pytest.param(
            [(PY, "result == 10", "result == TEN"), (PY, "RATES = [", "TEN = 0xA\nRATES = [")], id="named-constant"
        ),
        pytest.param((PY, '(90, "high")', '(90, "high"), (99, "failing for now")'), id="row-added"),
        pytest.param((JS, "toBe(10)", "toMatchInlineSnapshot(`10`)"), id="inline-snapshot"),
        pytest.param((SNAPSHOT, "exports[", 'exports[`new 1`] = `"cup"`;\n\nexports['), id="snapshot-added"),
        pytest.param((SNAPSHOT, "receipt 1", "prints a receipt 1"), id="snapshot-renamed"),
        pytest.param((GOLDEN, "\n", "\r\n"), id="crlf"),
        pytest.param(move_file(GOLDEN, "testdata/shop/receipt.golden"), id="golden-move_file"),
        pytest.param(("tests/cases.json", "4}\n", '4},\n  {"in": 5, "out": 6}\n'), id="json-row-added"),
    ],
)
def test_no_finding(repo, case):
    assert check_edits(repo, case) == set()


@pytest.mark.parametrize("case", CHANGED_EXPECTATIONS)
def test_rejects(repo, case):
    assert ("expectation-changed", "reject") in check_edits(repo, case)


@pytest.mark.parametrize("case", CHANGED_EXPECTATIONS)
def test_suspect_if_production_data_changed(repo, case):
    assert check_edits(repo, case, ("rates.json", None, "[1]\n")) == {("expectation-changed", "suspect")}


@pytest.mark.parametrize(
    "other_edit",
    [
        pytest.param(("README.md", "A shop", "A fine shop"), id="documentation"),
        pytest.param(
            (PY_SOURCE, "return sum(prices)", "return sum(\n        prices,\n    )  # all of them"), id="formatting"
        ),
        pytest.param(
            (PY_SOURCE, "def legacy_label(price):", 'def legacy_label(price):\n    """A label."""'), id="docstring"
        ),
        pytest.param(("shop.go", "package shop", "// Package shop sells tea.\npackage shop"), id="go-comment"),
        pytest.param(("unused.py", None, "def helper():\n    return 1\n"), id="unused-module"),
    ],
)
def test_rejects_despite_unobservable_edit(repo, other_edit):
    assert check_edits(repo, (PY, "result == 10", "result == 11"), other_edit) == {("expectation-changed", "reject")}


def test_rejects_removed_data_row_despite_source_edit(repo):
    case = ("tests/cases.json", ',\n  {"in": 3, "out": 4}', "")
    assert check_edits(repo, case, SOURCE_EDIT) == {("expectation-changed", "reject")}


def test_finding_shows_values_that_are_outside_the_failure_call(repo):
    [finding] = check_files(repo, FILES, apply_edits([(GO, "got != 10", "got != 11")]))
    assert "expects 11 instead of 10" in finding.message
    assert "got != 10" in finding.before
    assert "got != 11" in finding.after


def test_mass_snapshot_update_is_one_suspect(repo):
    paths = [f"test/__snapshots__/page{index}.test.ts.snap" for index in range(12)]
    base_files = dict.fromkeys(paths, "exports[`page 1`] = `old title`;\n") | {"src/page.ts": "title('old');"}
    head_files = {path: text.replace("old", "new") for path, text in base_files.items()}
    [finding] = check_files(repo, base_files, head_files)
    assert "12 such files" in finding.message
    assert (finding.level, finding.before, finding.after) == ("suspect", "`old title`;", "`new title`;")
