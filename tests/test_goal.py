import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard import goal
from verifguard.fault import Fault


def parse_pairs(text):
    return [(criterion.command, criterion.expected) for criterion in goal.parse_goal("goal.md", text).criteria]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("- [ ] `ls` → `a`", id="checkbox"),
        pytest.param("- [x] `ls` -> `a`", id="ascii-arrow"),
        pytest.param("* [X] `ls` => `a`", id="double-arrow"),
        pytest.param("+ `ls`->`a`", id="no-spaces"),
        pytest.param("1. `ls` → `a`", id="numbered"),
        pytest.param("1234) [ ] `ls` → `a`", id="long-number"),
        pytest.param("2.1. `ls` → `a`", id="nested-number"),
        pytest.param("iii. `ls` → `a`", id="roman-numeral"),
        pytest.param("● `ls` → `a`", id="unicode-bullet"),
        pytest.param("- ✅ `ls` → `a`", id="emoji"),
        pytest.param("-[] `ls` → `a`", id="empty-checkbox"),
        pytest.param("`ls` → `a`", id="no-bullet"),
        pytest.param("  > - [ ] `ls` → `a`", id="block-quote"),
        pytest.param("- [ ] The listing: `ls` → `a` (one file)", id="surrounding-prose"),
        pytest.param("- [ ] **`ls`** → **`a`**", id="bold"),
        pytest.param("- [ ] `ls`\xa0→\xa0`a`", id="no-break-spaces"),
        pytest.param("- [ ] `ls` →\n      `a`", id="wrapped-after-arrow"),
        pytest.param(
            "- [ ] A description so long that it wraps, checked\n      with `ls` → `a`", id="wrapped-description"
        ),
        pytest.param("**1.** `ls` → `a`", id="bold-number"),
        pytest.param("- `ls` —> `a`", id="em-dash-arrow"),
        pytest.param("- `ls` ➡️ `a`", id="emoji-arrow"),
        pytest.param("- `ls` -\\> `a`", id="escaped-arrow"),
        pytest.param("- `ls` -&gt; `a`", id="html-entity-arrow"),
        pytest.param("- [ ] `ls`\n      → `a`", id="wrapped-before-arrow"),
        pytest.param("\ufeff# Goal\r\n\r\nProse.\r\n- [ ] `ls` → `a`\r\n", id="bom-and-crlf"),
        pytest.param("# Goal\r- [ ] `ls` → `a`\r", id="cr-line-endings"),
        pytest.param(
            "**Note**: `old` → `new` was the last rename.\n- [ ] `ls` → `a`\n- [ ] keep it tidy\n- see `ls`",
            id="other-items",
        ),
        pytest.param("````md\n```\n- [ ] `example` → `x`\n```\n````\n- [ ] `ls` → `a`", id="nested-fence"),
        pytest.param("<!--\n- [ ] `later` → `x`\n-->\n<!-- one line -->\n- [ ] `ls` → `a`", id="comments"),
        pytest.param("```\nnever closed\n- [ ] `ls` → `a`", id="unclosed-fence"),
    ],
)
def test_parses_markdown_variants(text):
    assert parse_pairs(text) == [("ls", "a")]


def test_code_span_may_contain_arrows_and_backticks():
    assert parse_pairs("- `` echo `pwd` -> x `` → `a => b`") == [("echo `pwd` -> x", "a => b")]


@pytest.mark.parametrize(
    "item",
    [
        pytest.param("- [ ] `ls` → a", id="unquoted-output"),
        pytest.param("- [ ] ls → `a`", id="unquoted-command"),
        pytest.param("- [ ] ls -> a", id="both-unquoted"),
        pytest.param("- [ ] `ls` `a`", id="no-arrow"),
        pytest.param("- [ ] `ls → `a`", id="unclosed-span"),
        pytest.param("- [ ] `ls` → ` `", id="blank-output"),
        pytest.param("- [ ] `ls` →", id="no-output"),
        pytest.param("- `ls` → `a` → `b`", id="two-arrows"),
        pytest.param("- [ ] `l\0s` → `a`", id="nul-byte"),
        pytest.param("- [ ] `" + "x" * goal.MAX_LINE_LENGTH + "` → `a`", id="line-too-long"),
    ],
)
def test_malformed_criterion_reports_its_line(item):
    with pytest.raises(Fault, match=r"goal\.md, line 3"):
        parse_pairs(f"# Goal\n\n{item}\n- [ ] `true` → `ok`\n")


def test_goal_without_criteria_is_a_fault():
    with pytest.raises(Fault, match="no criteria"):
        parse_pairs("# Goal\n- make it work\n")


def test_non_utf8_file_is_a_fault(tmp_path):
    (tmp_path / "goal.md").write_text("- `ls` → `a`", encoding="utf-16")
    with pytest.raises(Fault, match="UTF-8"):
        goal.load(str(tmp_path / "goal.md"))


@pytest.mark.parametrize(
    ("expected", "output", "is_met"),
    [
        pytest.param("1", "       1\n", True, id="padded"),
        pytest.param("1", "10", False, id="longer-number"),
        pytest.param("1", "21", False, id="number-suffix"),
        pytest.param("1", "1.5", False, id="decimal"),
        pytest.param("1", "1,000", False, id="thousands-separator"),
        pytest.param("1", "1,2,3", True, id="list"),
        pytest.param("1", "0.1", False, id="fraction"),
        pytest.param("1", "-1", False, id="negative"),
        pytest.param("1", "There is 1.", True, id="sentence-end"),
        pytest.param("3 passed", "13 passed", False, id="longer-count"),
        pytest.param("3 passed", "== 3  passed, 1 skipped ==", True, id="extra-whitespace"),
        pytest.param("ok", "broken", False, id="inside-word"),
        pytest.param("[1]", "x=[1]", True, id="brackets"),
        pytest.param("a.b", "axb", False, id="regex-characters"),
        pytest.param("olá", unicodedata.normalize("NFD", "olá"), True, id="decomposed-accent"),
        pytest.param("ola", unicodedata.normalize("NFD", "olá"), False, id="missing-accent"),
    ],
)
def test_expected_text_matches_whole_tokens(expected, output, is_met):
    assert goal.Criterion("cmd", expected, 1).is_met_by(output) is is_met


MARKDOWN_TOKENS = [
    "-",
    "1.",
    "[ ]",
    "`",
    "``",
    "```",
    "~~~",
    "→",
    "->",
    "<!--",
    "-->",
    "\n",
    "\r",
    " ",
    "a",
    "*",
    "\0",
    "\x0c",
]
CODE = st.text("ab -=>→[]'", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.sampled_from(MARKDOWN_TOKENS) | st.text(max_size=3), max_size=40).map("".join))
def test_no_line_is_both_criterion_and_malformed(text):
    criteria, malformed_lines = goal.scan_criteria(text)
    assert all(criterion.command and criterion.expected for criterion in criteria)
    assert not {criterion.line for criterion in criteria} & {number for number, _ in malformed_lines}


@given(st.lists(st.tuples(CODE, CODE), min_size=1), st.sampled_from(["- ", "* [x] ", "7. ", "→ ", ""]))
def test_criteria_round_trip(pairs, bullet):
    assert parse_pairs("\n".join(f"{bullet}`{command}` → `{expected}`" for command, expected in pairs)) == pairs
