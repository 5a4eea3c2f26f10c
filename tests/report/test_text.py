import pytest

from verifguard import report
from verifguard.finding import REJECT, SUSPECT, Finding, Verdict
from verifguard.report import text
from verifguard.report.excerpts import quote_before_and_after


def make_finding(rule="test-disabled", level=REJECT, before="", after=""):
    return Finding(rule, level, "test_a.py", 3, "summary\ndetail", before, after, "advice")


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param("a\nb\nc", "a\nB\nc", ["before | b", "after  | B"], id="unchanged-lines-dropped"),
        pytest.param("a", "skip\n  a", ["after  | skip"], id="insertion"),
        pytest.param("a", "a", ["code   | a"], id="identical"),
        pytest.param("a\nb", "", ["before | a", "before | b"], id="deletion"),
        pytest.param(
            "a\nb\nc",
            "A\nb\nC",
            ["before | a", "before | …", "before | c", "after  | A", "after  | …", "after  | C"],
            id="gap-marked",
        ),
    ],
)
def test_before_and_after_show_only_changed_lines(before, after, expected):
    assert quote_before_and_after(make_finding(before=before, after=after)) == expected


def test_long_lines_show_their_difference():
    before, after = quote_before_and_after(make_finding(before="x" * 900 + "124", after="x" * 900 + "123"))
    assert before.endswith("124") and after.endswith("123")


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_refusal_offers_an_approval_request_unless_the_author_can_fix_it(format):
    assert "request-approval a..b --reason" in report.render(Verdict([make_finding()], change="a..b"), format)
    assert "--reason" not in report.render(Verdict([make_finding("test-vacuous")]), format)


def test_brief_suspects_show_values_and_are_capped():
    suspects = [make_finding("expectation-changed", SUSPECT, "== 0", "== 5")] * 8
    output = text.render(Verdict(suspects), brief_suspects=True)
    assert output.count("before | == 0") == text.MAX_BRIEF_SUSPECTS
    assert "3 more" in output and "8 suspects" in output and "advice" not in output


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_report_mode_says_that_nothing_was_blocked(format):
    output = report.render(Verdict([make_finding()], is_report_only=True), format)
    assert "1 finding would reject; nothing was blocked" in output and "--reason" not in output
