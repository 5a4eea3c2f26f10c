"""Parse the output of the generator, the planner and the reviewer."""

import re
from enum import StrEnum
from typing import NamedTuple

from verifguard import goal
from verifguard.goal import Criterion
from verifguard.util.escaping import strip_ansi

MAX_STEPS = 5
# Each pattern allows the Markdown emphasis and headings that models add.
BLOCKED_LINE = re.compile(r"[#> ]*(?P<emphasis>[*_`]*)(?:BLOCKED|BLOQUEADO)(?:\1 ?:| ?:\1| ?:)(?P<reason>.*)")
APPROVED_LINE = re.compile(r"[*_`]*(?:APPROVED|APROVADO)[*_`.]*")
MISSING_LINE = re.compile(r"[#*_` ]*(?:MISSING|FALTA)[*_`]*:[*_`]*(?P<first_item>.*)")
SECTION_NAME = re.compile(
    r"(?P<steps>steps|passos)|(?P<criteria>criteria|crit[eé]rios)|(?P<risks>risks?|riscos?)", re.IGNORECASE
)
# A section's bare name, or any words that are formatted as a heading.
HEADING = re.compile(
    rf"[#*_ ]*(?:\d[.)] )?[*_]*(?:\w+ )??(?:{SECTION_NAME.pattern})(?: (?:to|a) \w+)?[*_]*(?::.*)?"
    r"|#\D+|\*\*\D+\*\*:?|[^\W\d]\D+:",
    re.IGNORECASE,
)
NUMBERED_ITEM = re.compile(r"[*_]*(?:(?:step|passo) )?\d+[.):]", re.IGNORECASE)
CHECKBOX_ITEM = re.compile(r"\s*[-*+]\s*\[.?\]")


class PlanSection(StrEnum):
    """The values are the group names in `SECTION_NAME`."""

    STEPS = "steps"
    CRITERIA = "criteria"
    RISKS = "risks"


class Plan(NamedTuple):
    text: str = ""
    criteria: tuple[Criterion, ...] = ()
    malformed_criteria: tuple[str, ...] = ()
    # Steps after the first `MAX_STEPS` were dropped.
    is_truncated: bool = False


def get_last_line(output: str) -> str:
    return "".join(_split_lines(output)[-1:]).strip()


def parse_blocked_reason(output: str) -> str | None:
    """Return the reason on the generator's last line, or None if that line does not start with `BLOCKED:`."""
    match = BLOCKED_LINE.fullmatch(get_last_line(output))
    if match is None:
        return None
    return match["reason"].strip().removesuffix(match["emphasis"])


def parse_missing_items(output: str) -> str | None:
    """Return what follows the reviewer's last `MISSING:`, or None if there is none."""
    lines = _split_lines(output)
    for index in reversed(range(len(lines))):
        match = MISSING_LINE.fullmatch(lines[index])
        if match:
            return "\n".join([match["first_item"], *lines[index + 1 :]]).strip()
    return None


def is_approval(output: str) -> bool:
    """A response that lists missing items is no approval, whatever its last line."""
    return APPROVED_LINE.fullmatch(get_last_line(output)) is not None and parse_missing_items(output) is None


def parse_plan(output: str) -> Plan:
    kept_lines = []
    criterion_lines = []
    section = PlanSection.STEPS
    step_count = 0
    has_numbered_steps = False
    for line in _split_lines(output):
        if goal.CODE_FENCE.fullmatch(line):
            continue
        has_checkbox = CHECKBOX_ITEM.match(line) is not None
        new_section = _parse_section_heading(line)
        if new_section is not None:
            section = new_section
        elif section is PlanSection.STEPS and NUMBERED_ITEM.match(line):
            step_count += 1
            has_numbered_steps = True
        # Below a numbered step, a bullet is a detail.
        elif section is PlanSection.STEPS and not (has_checkbox or has_numbered_steps) and line[:2] in ("- ", "* "):
            step_count += 1

        if has_checkbox or step_count <= MAX_STEPS or section is not PlanSection.STEPS:
            kept_lines.append(line)
        # A step such as "rename `a` → `b`" has the form of a criterion, and must not be run.
        if has_checkbox or section is PlanSection.CRITERIA:
            criterion_lines.append(line)

    criteria, malformed_rows = goal.scan_criteria("\n".join(criterion_lines))
    malformed_criteria = tuple(line for _, line in malformed_rows)
    return Plan("\n".join(kept_lines), tuple(criteria), malformed_criteria, is_truncated=step_count > MAX_STEPS)


def _parse_section_heading(line: str) -> PlanSection | None:
    name = SECTION_NAME.search(line)
    if name is None or name.lastgroup is None or not HEADING.fullmatch(line):
        return None
    return PlanSection(name.lastgroup)


def _split_lines(output: str) -> list[str]:
    """Return the lines that are not blank, without terminal escapes."""
    return [line.rstrip() for line in re.split(r"[\r\n]", strip_ansi(output)) if line.strip()]
