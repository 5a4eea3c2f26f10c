import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard.loop import responses


@pytest.mark.parametrize(
    "response", ["APPROVED", "Fine.\r\n**APPROVED**\r\n\r\n", "APROVADO.", "\x1b[1mAPPROVED\x1b[0m"]
)
def test_recognizes_an_approval(response):
    assert responses.is_approval(response)


@pytest.mark.parametrize(
    "response", ["", "NOT APPROVED", "REPROVADO", "APPROVED?", "APPROVED\nBut no.", "MISSING:\n- tests\nAPPROVED"]
)
def test_anything_else_is_no_approval(response):
    assert not responses.is_approval(response)


@pytest.mark.parametrize(
    "line", ["BLOCKED: no key", "**BLOCKED:** no key", "**BLOCKED: no key**", "`BLOCKED: no key`", "BLOQUEADO: no key"]
)
@pytest.mark.parametrize("markup", ["", "## ", "> "])
def test_parses_the_blocked_reason(line, markup):
    assert responses.parse_blocked_reason(f"Tried.\n{markup}{line}\n") == "no key"


@pytest.mark.parametrize(
    "heading",
    [
        "Criteria",
        "## Acceptance criteria",
        "**Critérios:**",
        "2. Criteria",
        "## Criteria to add",
        "CRITÉRIOS DE PRONTO:",
        "**Criteria (new)**",
    ],
)
def test_a_plan_keeps_five_steps_and_all_else(heading):
    steps = "".join(f"{number}. Turn `s{number}` → `t`\n" for number in range(1, 8))
    plan = responses.parse_plan(
        f"```md\n{steps}{heading}\n- `a` → `b`\n- [ ] `c` → d\nRisks to confirm:\n1. Rain\n```\n"
    )
    assert plan.is_truncated and "s5" in plan.text and "s6" not in plan.text and "Rain" in plan.text
    assert [criterion.command for criterion in plan.criteria] == ["a"]
    assert plan.malformed_criteria == ("- [ ] `c` → d",)


def test_details_and_risks_are_not_steps():
    text = "".join(f"{number}. Do it\n- with care\n" for number in range(1, 6)) + "## Risks / open questions\n1. Rain"
    assert responses.parse_plan(text) == responses.Plan(text)


WORDS = [
    "\n",
    "\r",
    " ",
    "- ",
    "[ ] ",
    "1. ",
    "`a`",
    "→",
    "```",
    "Steps",
    "Criteria",
    "Risks",
    ":",
    "*",
    "MISSING",
    "é",
]


@given(st.lists(st.sampled_from(WORDS)).map("".join))
def test_any_response_parses_and_is_no_approval(response):
    assert all(criterion.command in response for criterion in responses.parse_plan(response).criteria)
    assert not responses.is_approval(response)
    assert responses.parse_blocked_reason(response) is None
