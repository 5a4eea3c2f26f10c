"""Decide whether a GitHub workflow, job or step runs for an ordinary change."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice, product
from typing import Any

from verifguard.check.ci_analysis.github_expressions import Context, evaluate_condition
from verifguard.check.ci_analysis.step import Trigger
from verifguard.git.tree import Tree
from verifguard.project.formats import as_list, get_nested, get_table
from verifguard.project.paths import is_documentation_path

PULL_REQUEST_EVENTS = ("pull_request", "pull_request_target", "merge_group")
# The event that starts these is in another workflow.
INDIRECT_EVENTS = ("workflow_call", "workflow_run")
MAIN_BRANCHES = ("main", "master", "trunk", "develop", "dev")
LONG_LIVED_BRANCH = r"main|master|trunk|dev|next|stable|[*\d]"
TOPIC_BRANCH = "topic"
# An ordinary change opts in to nothing with a label or a keyword.
ORDINARY_CHANGE: Context = {
    "github.event.head_commit.message": "",
    "github.event.pull_request.title": "",
    "github.event.pull_request.body": "",
    "github.event.pull_request.labels.name": "",
    "github.event.pull_request.draft": False,
}
MAX_MATRIX_COMBINATIONS = 256


class WorkflowConditions:
    """For a pipeline of another CI service, only constant conditions have a known value."""

    def __init__(self, document: Any, tree: Tree) -> None:
        self.document = document
        self.tree = tree
        self._is_workflow = isinstance(document, dict) and "on" in document and "jobs" in document

    def get_trigger(self) -> Trigger:
        if not self._is_workflow:
            return Trigger.BEFORE_MERGE
        if not self._gating_events:
            return Trigger.NEVER
        if self._gating_events == ["push"] and not _matches_filter(TOPIC_BRANCH, self._push_branch_filter):
            return Trigger.AFTER_MERGE
        return Trigger.BEFORE_MERGE

    def is_always_false(self, condition: str, job: dict[str, Any]) -> bool:
        return all(value is False for value in self._evaluate_in_each_context(condition, job))

    def is_always_true(self, condition: str, job: dict[str, Any]) -> bool:
        return all(value is True for value in self._evaluate_in_each_context(condition, job))

    def find_skipped_dependency(self, job: dict[str, Any]) -> str:
        """Return the name of a job that `job` needs and that never runs, or "". GitHub then skips `job` too."""
        jobs = get_table(self.document, "jobs")
        # With a status function such as `always()`, a job runs whatever became of its dependencies.
        if not self._is_workflow or re.search(r"always\(|cancelled\(", str(job.get("if"))):
            return ""
        for name in map(str, as_list(job.get("needs"))):
            dependency = jobs.get(name)
            if isinstance(dependency, dict) and self.is_always_false(str(dependency.get("if", "true")), dependency):
                return name
        return ""

    def _evaluate_in_each_context(self, condition: str, job: dict[str, Any]) -> Iterator[bool | None]:
        variables = self._get_constant_variables(job)
        for event, matrix_values in product(self._event_contexts, _get_matrix_contexts(condition, job)):
            yield evaluate_condition(condition, {**ORDINARY_CHANGE, **variables, **event, **matrix_values})

    def _get_constant_variables(self, job: dict[str, Any]) -> Context:
        # A step can change a variable for the later ones.
        if "GITHUB_ENV" in str(job):
            return {}
        variables = get_table(self.document, "env") | get_table(job, "env")
        return {f"env.{name.lower()}": value for name, value in variables.items() if _is_literal(value)}

    @cached_property
    def _event_contexts(self) -> list[Context]:
        """The runs that can stop a change. Where pull requests start one, a run after the merge comes too late."""
        events = self._gating_events
        if not self._is_workflow or not events or not set(events).isdisjoint(INDIRECT_EVENTS):
            return [{}]
        contexts: list[Context] = []
        for event in set(events).intersection(PULL_REQUEST_EVENTS):
            contexts.append(_create_event_context(event, "refs/pull/", "1/merge", head_ref=TOPIC_BRANCH))
        if "push" in events:
            branches = [TOPIC_BRANCH]
            if not contexts:
                branches += [*MAIN_BRANCHES, *self._push_branch_filter]
            for branch in branches:
                if _matches_filter(branch, self._push_branch_filter):
                    contexts.append(_create_event_context("push", "refs/heads/", branch, head_ref=""))
        return contexts or [{}]

    @cached_property
    def _gating_events(self) -> list[str]:
        events = as_list(get_nested(self.document, "on"))
        return [
            event
            for event in ("push", *PULL_REQUEST_EVENTS, *INDIRECT_EVENTS)
            if event in events and self._is_triggered_by(event)
        ]

    @cached_property
    def _push_branch_filter(self) -> list[str]:
        return [str(pattern) for pattern in as_list(self._get_filters("push").get("branches"))] or ["*"]

    def _get_filters(self, event: str) -> dict[str, Any]:
        return get_table(self.document, f"on.{event}")

    def _is_triggered_by(self, event: str) -> bool:
        """Return whether the filters of `event` accept a change to the code on a long-lived branch."""
        filters = self._get_filters(event)
        if "branches" in filters:
            if not re.search(LONG_LIVED_BRANCH, str(filters["branches"])):
                return False
        elif "tags" in filters or "**" in as_list(filters.get("branches-ignore")):
            return False
        activity_types = as_list(filters.get("types"))
        if event.startswith("pull_request") and activity_types and "synchronize" not in activity_types:
            return "opened" in activity_types
        if "paths" in filters:
            return any(_matches_filter(path, as_list(filters["paths"])) for path in self._code_paths)
        if "paths-ignore" in filters:
            return not all(_matches_filter(path, as_list(filters["paths-ignore"])) for path in self._code_paths)
        return True

    @cached_property
    def _code_paths(self) -> list[str]:
        code_paths = []
        for path in self.tree.list_entries():
            if "." in path and not path.startswith((".", "docs/", "doc/")) and not is_documentation_path(path):
                code_paths.append(path)
        return code_paths or ["src/main.py"]


def _create_event_context(event: str, ref_prefix: str, ref_name: str, *, head_ref: str) -> Context:
    return {
        "github.event_name": event,
        "github.ref": ref_prefix + ref_name,
        "github.ref_name": ref_name,
        "github.ref_type": "branch",
        "github.head_ref": head_ref,
    }


def _matches_filter(name: str, patterns: list[Any]) -> bool:
    """Return whether a branch or path passes a filter, in which the last matching pattern decides."""
    for pattern in map(str, reversed(patterns)):
        glob = pattern.removeprefix("!")
        # `**/` also matches no directory at all.
        if fnmatchcase(name, glob) or fnmatchcase(name, glob.replace("**/", "")):
            return not pattern.startswith("!")
    return False


def _is_literal(value: Any) -> bool:
    return isinstance(value, str) and "${{" not in value


def _get_matrix_contexts(condition: str, job: dict[str, Any]) -> list[Context]:
    """Return each combination of values for the matrix keys in `condition`. A computed key stays unknown."""
    matrix = get_table(job, "strategy.matrix")
    included = as_list(matrix.get("include"))
    choices = []
    for key in set(re.findall(r"\bmatrix\.([\w-]+)", condition)):
        values = as_list(matrix.get(key)) + [
            entry[key] for entry in included if isinstance(entry, dict) and key in entry
        ]
        # A key that only `include` sets is empty in the other combinations.
        if key not in matrix:
            values.append("")
        if matrix and values and all(map(_is_literal, values)) and all(isinstance(entry, dict) for entry in included):
            choices.append([(f"matrix.{key.lower()}", _parse_boolean(value)) for value in values])
    combinations = list(islice(product(*choices), MAX_MATRIX_COMBINATIONS + 1))
    if len(combinations) > MAX_MATRIX_COMBINATIONS:
        return [{}]
    return [dict(combination) for combination in combinations]


def _parse_boolean(scalar: str) -> str | bool:
    return {"true": True, "false": False}.get(scalar, scalar)
