"""Read the steps of a CI pipeline. CI services use similar keys, so one traversal reads every dialect."""

import re
from collections.abc import Iterator
from typing import Any

from verifguard.check.ci_analysis.github_conditions import WorkflowConditions
from verifguard.check.ci_analysis.step import Step, StepContext, Trigger, describe_non_failing_option, find_script_steps
from verifguard.git.tree import Tree
from verifguard.project.formats import as_list, get_nested, get_table, load_yaml
from verifguard.project.invocations import Invocation
from verifguard.project.tools import ToolKind

SCRIPT_KEYS = ("run", "script", "scripts", "command", "commands", "bash", "test_script", "before_script", "cmd", "cmds")
ALLOW_FAILURE_KEYS = ("continue-on-error", "allow_failure", "continueOnError", "soft_fail", "ignore_error")
# GitLab pipelines of these kinds gate no change.
NON_GATING_SOURCES = {"tags", "schedules", "web", "triggers", "api"}
ACTION_PATTERNS = {
    ToolKind.LINT: r"golangci-lint|pre-commit(?!-ci)|prek|ruff|super-linter|clippy|staticcheck|shellcheck",
    ToolKind.TYPES: r"pyright|mypy",
    # A reusable workflow or a local action.
    ToolKind.UNKNOWN: r"\.ya?ml\b|^\./",
}


class PipelineReader:
    """Raises ValueError if `text`, the content of `path` in `tree`, is not valid YAML."""

    def __init__(self, path: str, text: str, tree: Tree) -> None:
        self.path = path
        self.text = text
        self.document = load_yaml(text)
        self.conditions = WorkflowConditions(self.document, tree)

    def read_steps(self) -> Iterator[Step]:
        # GitHub's default shell has no pipefail, and naming bash enables it.
        pipefail = "runs-on" not in self.text or bool(re.search(r"shell: *['\"]?bash", self.text))
        context = StepContext(self.path, errexit=True, pipefail=pipefail)
        trigger = self.conditions.get_trigger()
        # GitLab's `workflow` holds the rules for the whole pipeline.
        if trigger is Trigger.NEVER or _get_gitlab_masking(get_table(self.document, "workflow")):
            context = context._replace(masking="its workflow no longer runs on pushes or pull requests")
        for step in self._read_value(self.document, context, {}):
            yield step._replace(trigger=trigger)

    def _read_value(self, value: Any, context: StepContext, job: dict[str, Any]) -> Iterator[Step]:
        if isinstance(value, dict):
            yield from self._read_block(value, context, job)
        elif isinstance(value, list):
            for item in value:
                yield from self._read_value(item, context, job)

    def _read_block(self, block: dict[str, Any], context: StepContext, job: dict[str, Any]) -> Iterator[Step]:
        """Read a workflow, job or step. `job` is the enclosing job, if there is one."""
        if "steps" in block:
            job = block
        variables = get_table(block, "env") or get_table(block, "variables")
        context = context._replace(
            masking=context.masking or self._get_masking(block, job),
            pytest_addopts=str(variables.get("PYTEST_ADDOPTS", context.pytest_addopts)),
        )
        if isinstance(block.get("uses"), str):
            yield from _read_action(block, context)
        for key, value in block.items():
            if key in SCRIPT_KEYS and not isinstance(value, dict):
                lines = [line for line in as_list(value) if isinstance(line, str)]
                yield from find_script_steps("\n".join(lines), context)
            child_context = context
            if not context.masking and self._is_hidden_job(key):
                child_context = context._replace(masking="its job is hidden")
            yield from self._read_value(value, child_context, job)

    def _is_hidden_job(self, name: str) -> bool:
        """GitLab skips a job whose name starts with a dot, unless another job reuses it."""
        if not name.startswith("."):
            return False
        has_anchor = f"{name}: &" in self.text
        return not has_anchor and len(re.findall(rf"(?<![\w.]){re.escape(name)}(?![\w-])", self.text)) == 1

    def _get_masking(self, block: dict[str, Any], job: dict[str, Any]) -> str:
        """Return which setting of `block` keeps it from failing the build, or ""."""
        for key in ALLOW_FAILURE_KEYS:
            value = block.get(key)
            if isinstance(value, str) and (value == "yes" or self.conditions.is_always_true(value, job)):
                return f"`{key}: {value}` discards its exit status"
        for key in ("if", "condition"):
            value = block.get(key)
            if isinstance(value, str) and self.conditions.is_always_false(value, job):
                return f"`{key}: {value.strip()}` keeps it from running"
        skipped_job = self.conditions.find_skipped_dependency(block)
        if skipped_job:
            return f"it needs the job `{skipped_job}`, which never runs"
        return _get_gitlab_masking(block)


def _get_gitlab_masking(block: dict[str, Any]) -> str:
    rules = [rule for rule in as_list(block.get("rules")) if isinstance(rule, dict)] or [block]
    if all(rule.get("when") in ("manual", "never", "on_failure") for rule in rules):
        return f"`when: {rules[0]['when']}` keeps it from running"
    # Runners and linters report their findings with exit code 1.
    if "1" in as_list(get_nested(block, "allow_failure.exit_codes")):
        return "`allow_failure` accepts exit code 1"
    sources = [str(source) for source in as_list(block.get("only"))]
    if sources and NON_GATING_SOURCES.issuperset(sources):
        return f"`only: {', '.join(sources)}` keeps it from running"
    return ""


def _read_action(block: dict[str, Any], context: StepContext) -> Iterator[Step]:
    action = block["uses"].partition("@")[0]
    inputs = get_table(block, "with")
    arguments = str(inputs.get("args", ""))
    if "cargo" in action and "command" in inputs:
        yield from find_script_steps(f"cargo {inputs['command']} {arguments}", context)
    for kind, pattern in ACTION_PATTERNS.items():
        if re.search(pattern, action):
            invocation = Invocation(kind, action, arguments=tuple(arguments.split()))
            masking = context.masking or describe_non_failing_option(invocation)
            yield Step(invocation, context.path, "", f"uses: {block['uses']}", masking)
