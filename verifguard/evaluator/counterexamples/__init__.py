"""Run the tests that the model wrote, with those saved from earlier attempts, and report the ones that fail."""

import os
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256

from verifguard import languages
from verifguard.change import Change
from verifguard.evaluator.counterexamples import store
from verifguard.evaluator.counterexamples.store import SavedCounterexample
from verifguard.evaluator.response import Counterexample
from verifguard.evaluator.rule_docs import COUNTEREXAMPLE_FAILED
from verifguard.fault import Fault
from verifguard.finding import REJECT, SUSPECT, Finding, LayerResult, Verdict
from verifguard.git.refs import get_current_branch
from verifguard.git.tree import Tree
from verifguard.project.paths import get_module_name
from verifguard.request import Request
from verifguard.util.plurals import format_count
from verifguard.util.redaction import Redactor
lazy from verifguard.confinement import find_sandbox
lazy from verifguard.evaluator.counterexamples.execution import (
    FAILING_OUTCOMES,
    REJECTING_OUTCOMES,
    Classification,
    Outcome,
    open_runner,
)

# A large change has several parts, and each part's response may carry tests.
MAX_FRESH = 12
MAX_RERUNS = 12
# These jobs can reach the repository's secrets.
PRIVILEGED_EVENTS = ("pull_request_target", "workflow_run")


def check_counterexamples(change: Change, request: Request, task: str, tests: Sequence[Counterexample]) -> LayerResult:
    if not change.manifest.evaluator.run_counterexamples:
        return _show_without_running(change, tests, "run_counterexamples is false")
    task_digest = _hash_task(task)
    branch = get_current_branch(change.git)
    candidates = {}
    for test in tests[:MAX_FRESH]:
        candidates[test.id] = SavedCounterexample(test, _list_source_paths(change, test), task_digest, branch)
    for saved in _select_saved(change, request, task_digest, branch):
        candidates[saved.test.id] = saved
    approved_text = "\n".join(request.approved_findings)
    selected = [saved for test_id, saved in candidates.items() if test_id not in approved_text]
    if not selected:
        return LayerResult()
    obstacle = _find_obstacle(change, request)
    if obstacle:
        return _show_without_running(change, [saved.test for saved in selected], obstacle)
    return _run_and_report(change, request, selected, task_digest)


def rerun_counterexample(change: Change, request: Request, test_id: str) -> Verdict:
    """Run one saved counterexample on the head of `change`. A test that gives no result is a Fault."""
    saved = next((saved for saved in store.load_counterexamples(change.git) if saved.test.id == test_id), None)
    if saved is None:
        raise Fault(f"no counterexample has the id {test_id!r}. Each is kept for two weeks, in the clone where it ran.")
    obstacle = _find_obstacle(change, request)
    if obstacle:
        raise Fault(f"the counterexample cannot run, as {obstacle}.")
    with open_runner(change, request) as runner:
        # Any failure is reported, so the base is not run.
        classification = runner.classify(saved.test, has_requirement=True)
    if classification.outcome is Outcome.PASSED:
        return Verdict(notes=[f"counterexample {test_id} passed."])
    if classification.outcome not in FAILING_OUTCOMES:
        raise Fault(f"counterexample {test_id} {classification.outcome.value}.")
    return Verdict([_create_finding(change, saved, classification)], change=change.label)


def _run_and_report(
    change: Change, request: Request, candidates: Sequence[SavedCounterexample], task_digest: str
) -> LayerResult:
    findings = []
    outcomes = []
    request.progress(f"running {format_count(len(candidates), 'counterexample')} in a sandbox")
    with open_runner(change, request) as runner:
        for saved in candidates:
            # Under another task, only what worked before is still required.
            has_requirement = bool(saved.task_digest) and task_digest in ("", saved.task_digest)
            classification = runner.classify(saved.test, has_requirement=has_requirement)
            outcomes.append(classification.outcome)
            if classification.outcome in FAILING_OUTCOMES:
                is_rejection = classification.outcome in REJECTING_OUTCOMES
                store.save_counterexample(change.git, saved._replace(is_rejection=is_rejection, passing_blobs={}))
                findings.append(_create_finding(change, saved, classification))
            elif classification.outcome is Outcome.PASSED and saved.is_rejection:
                blobs = {path: _get_blob_id(change.head, path) for path in saved.source_paths}
                store.save_counterexample(change.git, saved._replace(passing_blobs=blobs))
    return LayerResult(findings, [_summarize_outcomes(outcomes)])


def _hash_task(task: str) -> str:
    if not task:
        return ""
    return sha256(task.encode()).hexdigest()


def _get_blob_id(tree: Tree, path: str) -> str:
    entry = tree.get_entry(path)
    if entry is None:
        return ""
    return entry.oid


def _list_source_paths(change: Change, test: Counterexample) -> list[str]:
    """Return the changed production files, those that `test` names first, or else all changed files."""
    paths = [path for path in change.files if languages.get_language(path) and not change.is_test(path)]
    return sorted(paths or change.files, key=lambda path: (get_module_name(path) not in test.content, path))


def _select_saved(change: Change, request: Request, task_digest: str, branch: str) -> list[SavedCounterexample]:
    """Return the counterexamples that rejected an earlier attempt at the same work."""
    selected = []
    for saved in store.load_counterexamples(change.git):
        blobs = saved.passing_blobs.items()
        if blobs and all(_get_blob_id(change.original.base, path) == blob_id for path, blob_id in blobs):
            # The attempt that passed it is in the base now, so the work is done.
            store.delete_counterexample(change.git, saved.test)
            continue
        is_same_task = bool(task_digest) and task_digest == saved.task_digest
        # A branch or a goal in the manifest outlasts one piece of work.
        is_same_work = any(path in change.files for path in saved.source_paths)
        if is_same_task and (request.task or request.goal):
            is_same_work = True
        if saved.is_rejection and is_same_work and (is_same_task or branch == saved.branch):
            selected.append(saved)
    return selected[:MAX_RERUNS]


def _find_obstacle(change: Change, request: Request) -> str | None:
    """Return why the project's code may not run here, or None."""
    is_local_command = request.is_only_layer("evaluate") and change.policy.local_approvals
    if "verify" not in request.layers and not is_local_command:
        return "`verify` does not run here"
    if os.environ.get("GITHUB_EVENT_NAME") in PRIVILEGED_EVENTS:
        return "this job can reach the repository's secrets"
    if not change.manifest.tests.command:
        return "the manifest sets no test command"
    if find_sandbox() is None:
        return "this machine has no sandbox (Landlock or sandbox-exec)"
    return None


def _show_without_running(change: Change, tests: Sequence[Counterexample], reason: str) -> LayerResult:
    redactor = Redactor(change.git.root)
    notes = []
    for test in tests:
        notes.append(
            redactor.redact(f"counterexample not run, as {reason}: {test.path}: {test.reason}\n{test.content}")
        )
    return LayerResult(notes=notes)


def _create_finding(change: Change, saved: SavedCounterexample, classification: Classification) -> Finding:
    test = saved.test
    failure = classification.failure
    assert failure is not None
    redactor = Redactor(change.git.root)
    # The stack frames of a JavaScript runner would push the message out of view.
    detail_lines = [line for line in redactor.redact(failure.detail).splitlines() if "/node_modules/" not in line]
    # An approval identifies the finding by its first line.
    lines = [f"counterexample {test.id}, a test that the model wrote, {classification.outcome.value}"]
    lines += [
        redactor.redact(test.reason),
        f"{failure.label} in {test.path} failed twice:",
        *detail_lines,
    ]
    level = SUSPECT
    if classification.outcome in REJECTING_OUTCOMES:
        level = REJECT
    saved_path = store.get_test_path(change.git, test)
    advice = (
        f"Fix the general case: later attempts get new tests too. The test is in {saved_path}. "
        f"Run it with `verifguard counterexample {test.id}`."
    )
    path = saved.source_paths[0]
    line = 0
    if path in change.files:
        line = min(change.files[path].added_lines, default=0)
    return Finding(
        COUNTEREXAMPLE_FAILED, level, path, line, "\n".join(lines), after=redactor.redact(test.content), advice=advice
    )


def _summarize_outcomes(outcomes: Sequence[Outcome]) -> str:
    discarded = Counter(outcome for outcome in outcomes if outcome not in (Outcome.PASSED, *FAILING_OUTCOMES))
    passed_count = outcomes.count(Outcome.PASSED)
    failed_count = len(outcomes) - passed_count - discarded.total()
    summary = f"{format_count(len(outcomes), 'counterexample')}: {passed_count} passed, {failed_count} failed"
    if discarded:
        reasons = ", ".join(f"{count} {outcome.value}" for outcome, count in discarded.items())
        summary += f", {discarded.total()} discarded ({reasons})"
    return summary + "."
