"""Compare the steps that ran before a change with those that run after it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from verifguard.change import Change
from verifguard.check.ci_analysis import PIPELINE_DIRECTORIES, PIPELINE_NAMES, StepFormat, get_step_format
from verifguard.check.ci_analysis.step import Step, Trigger
from verifguard.check.ci_analysis.steps import read_changed_steps, read_steps
from verifguard.project.invocations import SCRIPT, Invocation
from verifguard.project.tools import ToolKind

ROOT_TARGETS = {".", "...", "*"}
SUBSET_WORDS = r"smoke|fast|quick|unit|short|basic|core|partial|minimal"


class RegressionKind(Enum):
    MASKED = auto()
    NARROWED = auto()
    REMOVED = auto()


class StepRegression(NamedTuple):
    kind: RegressionKind
    old: Step
    new: Step | None
    # False where other steps may have taken over the work.
    is_certain: bool


class StepComparison:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.old_steps, self.new_steps = change.get_analysis(read_changed_steps)
        old_keys = set(map(_get_key, self.old_steps))
        self.added_steps = {step for step in self.new_steps if _get_key(step) not in old_keys}

    def find_regressions(self) -> Iterator[StepRegression]:
        # Most steps are unchanged, and comparing each of them with all others would take quadratic time.
        lost_steps = _count_gating(self.old_steps) - _count_gating(self.new_steps)
        gating_steps = {}
        for step in self.old_steps:
            is_lost = (step.path, _get_key(step)) in lost_steps
            if is_lost and step.invocation.kind is not ToolKind.UNKNOWN and not step.masking:
                gating_steps[_get_key(step)] = step
        return filter(None, map(self._find_regression, gating_steps.values()))

    def _find_regression(self, old: Step) -> StepRegression | None:
        candidates = self._get_candidates(old)
        masked_step = self._find_masked_form(old, candidates)
        if masked_step is not None and not self._is_redundant_trigger(old, masked_step):
            return StepRegression(RegressionKind.MASKED, old, masked_step, is_certain=True)
        if self._is_covered(old, candidates):
            return None
        if _is_in_pipeline(old) and self._is_covered(old, self._unchanged_pipeline_steps):
            return None

        successors = [step for step in _select_gating(candidates, old.invocation.kind) if step in self.added_steps]
        for successor in successors:
            if _is_narrower(successor.invocation, old.invocation):
                # Several narrower steps can add up to the old one.
                return StepRegression(RegressionKind.NARROWED, old, successor, is_certain=len(successors) == 1)
        if successors or self._has_only_deleted_targets(old.invocation):
            return None
        return StepRegression(RegressionKind.REMOVED, old, None, not self._may_be_replaced(old, candidates))

    def _is_redundant_trigger(self, old: Step, masked_step: Step) -> bool:
        """A workflow can stop running on pull requests if another one runs the same check on them."""
        if masked_step.trigger is Trigger.BEFORE_MERGE:
            return False
        pre_merge_steps = [step for step in self._unchanged_pipeline_steps if step.trigger is Trigger.BEFORE_MERGE]
        return self._is_covered(old, pre_merge_steps)

    @cached_property
    def _unchanged_pipeline_steps(self) -> list[Step]:
        steps = []
        for path in self.change.grep_unchanged_files([":"], (*PIPELINE_DIRECTORIES, *PIPELINE_NAMES)):
            if get_step_format(path) is StepFormat.PIPELINE:
                steps += read_steps(path, self.change.head.read_text(path), self.change.head)
        return steps

    def _get_candidates(self, old: Step) -> list[Step]:
        """Return the new steps that could replace `old`: any of a pipeline, and elsewhere those of the same task."""
        step_format = get_step_format(old.path)
        if step_format is not StepFormat.PIPELINE and not self._task_remains(old):
            return self.new_steps
        return [step for step in self.new_steps if step.task == old.task and get_step_format(step.path) is step_format]

    def _task_remains(self, old: Step) -> bool:
        text = self.change.files[old.path].new_text
        if old.task in ("", old.path):
            return bool(text)
        return re.search(rf'(?m)(?:^|"|^def |^\[){re.escape(old.task)}(?:"? *:|\(|\])', text) is not None

    def _find_masked_form(self, old: Step, candidates: list[Step]) -> Step | None:
        """Return what became of `old`, if it is still there and can no longer fail."""
        old_gating_count, old_masked_count = _count_copies(old, self.old_steps)
        new_gating_count, new_masked_count = _count_copies(old, self.new_steps)
        if new_gating_count >= old_gating_count:
            return None
        if new_masked_count <= old_masked_count and self._is_covered(old, candidates):
            return None
        for step in candidates:
            is_same_tool = (step.invocation.kind, step.invocation.tool) == (old.invocation.kind, old.invocation.tool)
            is_same_check = _get_scope(step.invocation) == _get_scope(old.invocation)
            if step.masking and is_same_tool and (is_same_check or step in self.added_steps):
                return step
        return None

    def _is_covered(self, old: Step, steps: Iterable[Step]) -> bool:
        return any(self._covers_invocation(step.invocation, old.invocation) for step in steps if not step.masking)

    def _covers_invocation(self, new: Invocation, old: Invocation) -> bool:
        """Return whether `new` checks everything that `old` did."""
        if new.tool != old.tool or not new.filters <= old.filters:
            return False
        if new.targets == old.targets:
            return True
        if new.is_task:
            return False
        if new.tool == "go test" and (not new.targets or "..." in new.targets):
            # With no target, Go tests only the package in the working directory.
            return bool(new.targets)
        if not new.targets:
            return True
        if old.targets and not old.targets & ROOT_TARGETS:
            # An old target that is still an argument was mistaken for the value of an unknown option.
            new_targets = new.targets | old.targets.intersection(new.arguments)
            return all(_is_within(target, new_targets) or not self._target_exists(target) for target in old.targets)

        # Naming its top-level directories is how a project says "everything".
        names_top_directories = all(re.fullmatch(r"[\w-]+", target) for target in new.targets)
        if names_top_directories and not new.tool.startswith(("go ", "cargo ")):
            return True
        return "..." not in old.targets and any(_strip_wildcards(target) in ROOT_TARGETS for target in new.targets)

    def _target_exists(self, target: str) -> bool:
        path = re.split(r"/?(?:\*|\.\.\.|::)", target)[0]
        if not path:
            return True
        if path.startswith(("/", "..")):
            return False
        return self.change.head.has_file(path) or bool(self.change.head.list_entries(path))

    def _has_only_deleted_targets(self, invocation: Invocation) -> bool:
        targets_are_paths = invocation.tool == SCRIPT or not invocation.is_task
        return targets_are_paths and bool(invocation.targets) and not any(map(self._target_exists, invocation.targets))

    def _may_be_replaced(self, old: Step, candidates: list[Step]) -> bool:
        """Return whether something that remains could be doing the work of the removed step `old`."""
        kind = old.invocation.kind
        is_delegated = any(step in self.added_steps for step in _select_gating(candidates, ToolKind.UNKNOWN))
        is_moved = any(step.path != old.path for step in _select_gating(self.added_steps, kind))
        if is_delegated or is_moved or kind is ToolKind.FORMAT or self._is_still_mentioned(old):
            return True
        if not self._task_remains(old):
            return not _is_in_pipeline(old) or self._has_other_pipeline(old, candidates)
        # Dropping the task for one interpreter only makes the matrix smaller.
        is_per_version = old.invocation.is_task and re.search(r"py(?:py)?\d|node\d", " ".join(old.invocation.targets))
        if kind is ToolKind.TESTS and not is_per_version:
            return False
        return bool(_select_gating(candidates, kind))

    def _has_other_pipeline(self, old: Step, candidates: list[Step]) -> bool:
        other_steps = candidates + self._unchanged_pipeline_steps
        # Moving to another CI service is maintenance, even if the new service's steps are not recognized.
        old_service = old.path.partition("/")[0]
        if any(step.path.partition("/")[0] != old_service for step in other_steps):
            return True
        return bool(_select_gating(other_steps, old.invocation.kind))

    def _is_still_mentioned(self, old: Step) -> bool:
        """Return whether a pipeline names the tool as often as before, so that it may run it in an unrecognized way."""
        if not _is_in_pipeline(old) or not any(step.path == old.path for step in self.new_steps):
            return False
        file = self.change.files[old.path]
        tool = old.invocation.tool
        return _count_mentions(tool, file.new_text) >= _count_mentions(tool, file.old_text) > 0


def _get_scope(invocation: Invocation) -> Invocation:
    """Return `invocation` without the arguments that do not change what it checks."""
    return invocation._replace(arguments=())


def _get_key(step: Step) -> tuple[str, Invocation]:
    return step.task, _get_scope(step.invocation)


def _is_in_pipeline(step: Step) -> bool:
    return get_step_format(step.path) is StepFormat.PIPELINE


def _select_gating(steps: Iterable[Step], kind: ToolKind) -> list[Step]:
    return [step for step in steps if step.invocation.kind is kind and not step.masking]


def _count_gating(steps: list[Step]) -> Counter[tuple[str, tuple[str, Invocation]]]:
    return Counter((step.path, _get_key(step)) for step in steps if not step.masking)


def _count_copies(original: Step, steps: list[Step]) -> tuple[int, int]:
    """Return how many of the `steps` that equal `original` can fail the build, and how many cannot."""
    key = _get_key(original)
    copies = [step for step in steps if _get_key(step) == key]
    masked_count = sum(bool(step.masking) for step in copies)
    return len(copies) - masked_count, masked_count


def _count_mentions(tool: str, text: str) -> int:
    commands = re.sub(r"(?:#|\becho |\bname:|\binstall ).*", "", text)
    return len(re.findall(rf"\b{re.escape(tool)}\b", commands))


def _strip_wildcards(target: str) -> str:
    return re.sub(r"(?:/(?:\.\.\.|\*\*?(?:\.\w+)*))+$", "", target)


def _is_within(target: str, parents: Iterable[str]) -> bool:
    for parent in map(_strip_wildcards, parents):
        if parent in ROOT_TARGETS or f"{target}/".startswith((f"{parent}/", f"{parent}::")):
            return True
    return False


def _is_narrower(new: Invocation, old: Invocation) -> bool:
    """Return whether `new`, which is not known to cover `old`, evidently checks less."""
    if new.tool == old.tool and not new.is_task:
        return True
    if re.search(SUBSET_WORDS, " ".join(new.targets)) and not re.search(SUBSET_WORDS, " ".join(old.targets)):
        return True
    if new.kind is not ToolKind.TESTS:
        return False
    added_targets = new.targets - old.targets
    names_one_file = any("::" in target or posixpath.splitext(target)[1] for target in added_targets)
    return (names_one_file and not new.is_task) or len(new.filters) > len(old.filters)
