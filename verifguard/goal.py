"""Parse a goal: a Markdown file whose list items are criteria."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from verifguard.fault import Fault

MAX_LINE_LENGTH = 20_000
CRITERION_FORMAT = "- [ ] `command` → `expected output`"

LIST_NUMBER = r"\(?(?:\d{1,9}(?:\.\d{1,9}){0,5}[.):]?|[^\W\d]{1,4}[.)])"
BULLET = rf"""(?:[^\w\s`#\["'(<]\ufe0f?|(?:\*\*)?{LIST_NUMBER}(?:\*\*)?)(?=[\s\[`])"""
LIST_ITEM = re.compile(
    rf"[\s>]*(?P<bullet>(?:{BULLET}\s*){{1,3}})?(?P<checkbox>\[\s?[^\]`]?\s?\])?\s*(?P<content>.*)", re.DOTALL
)
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(?P<code>.+?)(?<!`)\1(?!`)")
# Editors turn `--` into a dash, and escape `>`.
ARROW = re.compile(r"[→⇒⟶⟹➜➔➡⮕]\ufe0f?|[-=\u2013\u2014]{1,2}(?:\\?>|&gt;)")
CODE_FENCE = re.compile(r"\s*(?:(`{3,})[^`]*|(~{3,}).*)")
COMMENT_START, COMMENT_END = "<!--", "-->"


class Criterion(NamedTuple):
    command: str
    expected: str
    line: int

    def is_met_by(self, output: str) -> bool:
        """Whether `output` contains the expected text as whole tokens: `1` is not in `10`, `1.5`, `1,000` or `-1`."""
        expected = _normalize_text(self.expected)
        pattern = re.escape(expected)
        if re.match(r"\w", expected):
            pattern = r"(?<!\w)" + pattern
        if re.search(r"\w\Z", expected):
            pattern += r"(?!\w)"
        if expected[:1].isdigit():
            pattern = r"(?<!\d\.)(?<!(?<!\w)-)" + pattern
        if expected[-1:].isdigit():
            pattern += r"(?!\.\d|,\d{3}(?!\d))"
        return bool(re.search(pattern, _normalize_text(output)))


class Goal(NamedTuple):
    path: str
    text: str
    criteria: tuple[Criterion, ...]


class NumberedLine(NamedTuple):
    number: int
    text: str


def load(path: str) -> Goal:
    """Read a goal from disk."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            return parse_goal(path, file.read())
    except (OSError, UnicodeDecodeError) as error:
        raise Fault(f"cannot read the goal {path}: {error}. Give the path of a Markdown file in UTF-8.") from error


def parse_goal(path: str, text: str) -> Goal:
    criteria, malformed_lines = scan_criteria(text)
    if malformed_lines:
        line = malformed_lines[0]
        raise Fault(
            f"{path}, line {line.number}: cannot read this criterion: {line.text.strip()[:200]}\n"
            f"Write it as: {CRITERION_FORMAT}"
        )
    if not criteria:
        raise Fault(f"{path} has no criteria. Add at least one line such as: {CRITERION_FORMAT}")
    return Goal(path, text, tuple(criteria))


def scan_criteria(text: str) -> tuple[list[Criterion], list[NumberedLine]]:
    """Return the criteria in `text`, and the lines that resemble a criterion but are malformed."""
    criteria = []
    malformed_lines = []
    for line in _join_wrapped_items(_list_visible_lines(text.removeprefix("\ufeff"))):
        item = LIST_ITEM.match(line.text)
        assert item
        content = item["content"]
        # An indented line continues the item above.
        if not (item["bullet"] or item["checkbox"] or content.startswith("`") or line.text[0].isspace()):
            continue
        if len(line.text) > MAX_LINE_LENGTH:
            malformed_lines.append(line)
            continue
        criterion = _parse_criterion(content, line.number)
        if criterion:
            criteria.append(criterion)
        elif _resembles_criterion(content, has_checkbox=bool(item["checkbox"])):
            malformed_lines.append(line)
    return criteria, malformed_lines


def _normalize_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _parse_criterion(content: str, line_number: int) -> Criterion | None:
    candidates = []
    for command, expected in pairwise(CODE_SPAN.finditer(content)):
        separator = content[command.end() : expected.start()].strip(" \t\xa0*_")
        if ARROW.fullmatch(separator):
            candidates.append(Criterion(command["code"].strip(), expected["code"].strip(), line_number))
    if len(candidates) != 1 or "\0" in content:
        return None
    criterion = candidates[0]
    if not (criterion.command and criterion.expected):
        return None
    return criterion


def _resembles_criterion(content: str, *, has_checkbox: bool) -> bool:
    if has_checkbox and content.startswith("`"):
        return True
    prose = content
    if content.count("`") % 2 == 0:
        prose = CODE_SPAN.sub("", content)
    return bool(ARROW.search(prose)) and (has_checkbox or "`" in content)


def _list_visible_lines(text: str) -> list[NumberedLine]:
    """Return the non-blank lines outside code fences and comments. An unclosed fence or comment hides nothing."""
    visible_lines = []
    enclosed_lines: list[NumberedLine] = []
    terminator = ""
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        fence = CODE_FENCE.fullmatch(line)
        if terminator:
            enclosed_lines.append(NumberedLine(number, line))
        elif fence:
            terminator = fence[1] or fence[2]
            continue
        elif line.lstrip().startswith(COMMENT_START):
            terminator = COMMENT_END
        else:
            visible_lines.append(NumberedLine(number, line))
        if terminator and _closes_block(line, terminator):
            terminator = ""
            enclosed_lines = []
    return [line for line in visible_lines + enclosed_lines if line.text.strip()]


def _closes_block(line: str, terminator: str) -> bool:
    if terminator == COMMENT_END:
        return terminator in line
    return line.strip().startswith(terminator)


def _join_wrapped_items(lines: list[NumberedLine]) -> list[NumberedLine]:
    items: list[NumberedLine] = []
    for line in lines:
        if items and _wraps_at_arrow(items[-1].text, line.text):
            items[-1] = NumberedLine(items[-1].number, f"{items[-1].text} {line.text.strip()}")
        else:
            items.append(line)
    return items


def _wraps_at_arrow(item: str, next_line: str) -> bool:
    """Whether `next_line` continues `item`, which was broken just before or after its arrow."""
    if "`" not in item or len(item) > MAX_LINE_LENGTH:
        return False
    continuation = next_line.strip()[:MAX_LINE_LENGTH]
    trailing_text = item.rpartition("`")[2].strip()
    if ARROW.fullmatch(trailing_text):
        return bool(CODE_SPAN.fullmatch(continuation))
    # An arrow may also be the bullet of a complete criterion.
    return not trailing_text and bool(ARROW.match(continuation)) and not _parse_criterion(continuation, 0)
