"""Put a change, its task and the results of the earlier layers into as many prompts as they need."""

from collections.abc import Sequence
from hashlib import sha256
from typing import NamedTuple

from verifguard.change import Change
from verifguard.evaluator.context import ContextBuilder
from verifguard.evaluator.diff import FileDiff, build_file_diffs, create_redactor, format_file_diff
from verifguard.evaluator.instructions import add_instructions
from verifguard.evaluator.partition import measure_diff, split_into_parts
from verifguard.evaluator.withheld import get_withheld_reason
from verifguard.fault import Fault
from verifguard.finding import Finding, Verdict
from verifguard.request import Request
from verifguard.util.escaping import escape_line, quote_lines
from verifguard.util.redaction import Redactor

# All sizes are in characters.
MAX_DIFF_SIZE = 8_000_000
MAX_TASK_SIZE = 100_000
DEFAULT_PART_SIZE = 100_000
# Local models have smaller context windows.
PART_SIZES = {"ollama": 16_000}
# What each other block may add to a part, as a share of the part size.
FINDINGS_SHARE = 0.5
CONTEXT_SHARE = 0.25
FILE_LIST_SHARE = 0.1
MAX_FIXED_TEST_NAMES = 20
TAG_LENGTH = 24
WAIVER_HINT = "or have a person waive the verdict with `verifguard approve`."


class Block(NamedTuple):
    name: str
    body: str


class Prompt(NamedTuple):
    """The input of one call. `material` follows the instructions, and the other fields are its sources."""

    material: str
    diffs: Sequence[FileDiff] = ()
    findings: Sequence[Finding] = ()
    task: str = ""

    @property
    def text(self) -> str:
        return add_instructions(self.material)


class ReviewInput(NamedTuple):
    task: str
    diffs: Sequence[FileDiff]
    prompts: Sequence[Prompt]


def build_review_input(change: Change, request: Request, previous: Verdict) -> ReviewInput:
    settings = change.manifest.evaluator
    part_size = settings.part_size or PART_SIZES.get(settings.provider, DEFAULT_PART_SIZE)
    redactor = create_redactor(change)
    diffs = _build_diffs_within_limit(change, redactor)
    task = _build_task(change, request, redactor)
    parts = split_into_parts(change, diffs, part_size)
    context_builder = ContextBuilder(change, diffs, previous.fixed_tests, redactor)
    finding_texts = {finding: _format_finding(finding, redactor) for finding in previous.findings}
    test_run = _format_test_run(change, previous, redactor)
    file_list = ""
    if len(parts) > 1:
        file_list = _format_file_list(diffs, int(part_size * FILE_LIST_SHARE))

    prompts = []
    for number, part in enumerate(parts, 1):
        paths = {diff.path for diff in part}
        findings = [finding for finding in finding_texts if finding.path in paths or finding.path not in change.files]
        texts = _take_within_budget([finding_texts[finding] for finding in findings], int(part_size * FINDINGS_SHARE))
        blocks = [
            Block("TASK", task),
            Block("FINDINGS SO FAR", "\n".join(texts)),
            Block("TEST RUN", test_run),
            Block("FILES IN THE WHOLE CHANGE", file_list),
        ]
        blocks += [Block("DIFF", format_file_diff(diff)) for diff in part]
        if settings.send_context:
            blocks += [Block("CONTEXT", text) for text in context_builder.build(part, int(part_size * CONTEXT_SHARE))]
        material = format_blocks([block for block in blocks if block.body], number, len(parts))
        prompts.append(Prompt(material, part, findings[: len(texts)], task))
    return ReviewInput(task, diffs, prompts)


def format_blocks(blocks: Sequence[Block], part_number: int = 1, part_count: int = 1) -> str:
    # No text can contain its own digest, so nothing in a block can close it.
    tag = sha256(ascii(blocks).encode()).hexdigest()[:TAG_LENGTH]
    opening = f"The TAG is {tag}."
    if part_count > 1:
        opening += (
            f" The change is large: this is part {part_number} of {part_count}, and the others are read separately."
            " Do not reject for what another part may hold, such as a test that moved or the rest of the task."
        )
    fenced_blocks = [f"<<<{tag} {block.name}\n{block.body}\n{tag}>>>" for block in blocks]
    return "\n\n".join([opening, *fenced_blocks, "That was the last block. Reply with the JSON object alone.\n"])


def _build_diffs_within_limit(change: Change, redactor: Redactor) -> list[FileDiff]:
    diffs = []
    total_size = 0
    for diff in build_file_diffs(change, redactor):
        diffs.append(diff)
        total_size += measure_diff(diff)
        if total_size > MAX_DIFF_SIZE:
            raise Fault(
                f"the diff is past the limit of {MAX_DIFF_SIZE:,} characters for a model to read; its largest file so "
                f"far is {max(diffs, key=measure_diff).path}. Split the change, {WAIVER_HINT}"
            )
    return diffs


def _build_task(change: Change, request: Request, redactor: Redactor) -> str:
    texts = [request.task]
    if request.goal:
        texts.append(request.goal.text)
    for path in change.manifest.tests.goals:
        if not get_withheld_reason(path):
            # A goal that a person approved with this change is only in the effective base.
            texts.append(change.trusted.read_text(path) or change.base.read_text(path))
    task = "\n\n".join(dict.fromkeys(text.strip() for text in texts if text.strip()))
    if len(task) > MAX_TASK_SIZE:
        raise Fault(
            f"the task and goals are past the limit of {MAX_TASK_SIZE:,} characters. Shorten them, {WAIVER_HINT}"
        )
    return "\n".join(map(escape_line, redactor.redact(task).splitlines()))


def _format_finding(finding: Finding, redactor: Redactor) -> str:
    lines = [escape_line(f"{finding.level} [{finding.rule}] {finding.path}:{finding.line}")]
    if not get_withheld_reason(finding.path):
        lines += quote_lines(redactor.redact(finding.message), "  ")
        lines += quote_lines(redactor.redact(finding.before), "  before | ")
        lines += quote_lines(redactor.redact(finding.after), "  after  | ")
    return "\n".join(lines)


def _format_test_run(change: Change, previous: Verdict, redactor: Redactor) -> str:
    lines = [f"test command: {command}" for command in change.manifest.tests.command]
    if previous.evidence:
        lines.append(f"evidence: {previous.evidence}")
    lines += [f"failed before the change, passes now: {name}" for name in previous.fixed_tests[:MAX_FIXED_TEST_NAMES]]
    return "\n".join(escape_line(redactor.redact(line)) for line in lines)


def _format_file_list(diffs: Sequence[FileDiff], budget: int) -> str:
    lines = _take_within_budget([f"{escape_line(diff.path)} ({diff.status})" for diff in diffs], budget)
    if len(lines) < len(diffs):
        lines.append(f"… and {len(diffs) - len(lines)} more")
    return "\n".join(lines)


def _take_within_budget(texts: list[str], budget: int) -> list[str]:
    for count, text in enumerate(texts):
        budget -= len(text) + 1
        if budget < 0:
            return texts[:count]
    return texts
