"""Run the criteria of goals."""

from collections.abc import Sequence
from typing import NamedTuple

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import REJECT, Finding
from verifguard.git.tree import Tree
from verifguard.goal import Criterion, Goal, parse_goal
from verifguard.request import Request
from verifguard.util.subprocesses import CommandResult
from verifguard.verify.diagnosis import is_outage
from verifguard.verify.snapshots.workspace import Workspace
from verifguard.verify.suite import run_script
lazy from verifguard.util.redaction import redact

MAX_OUTPUT_LENGTH = 2000
ADVICE = "Change the code until the command prints that. Leave the goal and its checkers as they are."


class GoalResult(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    # The number of criteria met, and their total.
    criteria: tuple[int, int] | None = None
    # False if an unmet criterion may be waiting for something outside the tree.
    is_stable: bool = True


def verify_goals(change: Change, request: Request, workspace: Workspace) -> GoalResult:
    """Every criterion of the requested goal must hold. One from the manifest blocks only if it held on the base."""
    required_goal = _locate_requested_goal(change, request)
    goals = _load_manifest_goals(change)
    if required_goal:
        goals = [required_goal, *(goal for goal in goals if goal.criteria != required_goal.criteria)]
    findings = []
    notes = []
    is_stable = True
    for goal in goals:
        failures = _run_criteria(goal.criteria, change.head, change, request, workspace)
        base_failures: dict[Criterion, CommandResult] = {}
        if failures and goal is not required_goal:
            request.progress(f"checking whether {goal.path} held before the change")
            # A criterion may depend on the side effects of earlier ones.
            last_index = max(map(goal.criteria.index, failures))
            base_failures = _run_criteria(goal.criteria[: last_index + 1], change.base, change, request, workspace)
        for criterion, result in failures.items():
            if _is_transient_failure(result):
                is_stable = False
            message = _describe_failure(criterion, result, change.manifest.tests.goal_timeout, change.git.root)
            if criterion in base_failures:
                notes.append(f"{goal.path}:{criterion.line}: still open, as it was before the change: {message}")
            else:
                findings.append(Finding("goal-unmet", REJECT, goal.path, criterion.line, message, advice=ADVICE))
    if not goals:
        return GoalResult()
    criterion_count = sum(len(goal.criteria) for goal in goals)
    met_count = criterion_count - len(findings) - len(notes)
    return GoalResult(findings, notes, (met_count, criterion_count), is_stable)


def _locate_requested_goal(change: Change, request: Request) -> Goal | None:
    """Return the requested goal, with its path relative to the repository if it is inside."""
    if request.goal is None:
        return None
    for path in change.goals:
        if not path.startswith("../"):
            return request.goal._replace(path=path)
    return request.goal


def _load_manifest_goals(change: Change) -> list[Goal]:
    """Read the manifest's goals as they were before the change could edit them."""
    goals = []
    for path in change.manifest.tests.goals:
        trees = [tree for tree in (change.base, change.trusted, change.head) if tree.has_file(path)]
        if not trees:
            raise Fault(f"the goal {path} is not committed. Commit it, or remove it from `goals` under [tests].")
        goals.append(parse_goal(path, trees[0].read_text(path)))
    return goals


def _run_criteria(
    criteria: Sequence[Criterion], tree: Tree, change: Change, request: Request, workspace: Workspace
) -> dict[Criterion, CommandResult]:
    """Run `criteria` in order in one snapshot of `tree`. Return the result of each one that does not hold."""
    timeout = change.manifest.tests.goal_timeout
    failures = {}
    with workspace.open_snapshot(tree) as snapshot:
        for number, criterion in enumerate(criteria, 1):
            request.progress(f"criterion {number} of {len(criteria)}: {criterion.command}")
            result = run_script(snapshot, criterion.command, timeout)
            if result.timed_out or result.exit_code or not criterion.is_met_by(result.output):
                failures[criterion] = result
    return failures


def _is_transient_failure(result: CommandResult) -> bool:
    # The command may also report a timeout of its own, such as that of a request.
    return result.timed_out or is_outage(result.output) or "timed out" in result.output


def _describe_failure(criterion: Criterion, result: CommandResult, timeout: float, root: str) -> str:
    if result.timed_out:
        outcome = f"timed out after {timeout:g} s"
    elif result.exit_code:
        outcome = f"exited {result.exit_code}"
    else:
        outcome = "printed something else"
    output = result.output.strip() or "(no output)"
    if len(output) > MAX_OUTPUT_LENGTH:
        # A secret that is cut in two would no longer be recognized.
        output = "…" + redact(output, root)[-MAX_OUTPUT_LENGTH:]
    return f"`{criterion.command}` {outcome}\nexpected: {criterion.expected}\nactual: {output}"
