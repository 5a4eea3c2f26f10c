"""Judge a pull request in CI. A job may hold the model's key or run the tests, never both."""

import os

from verifguard import gate
from verifguard.ci import reviews
from verifguard.ci.environment import PullRequest, read_event
from verifguard.ci.event_changes import BranchTips, build_merge_change, fetch_branch_tips
from verifguard.fault import Fault
from verifguard.finding import EXIT_REJECT, Verdict
from verifguard.git.objects import Git
from verifguard.manifest import EvaluatorSettings
from verifguard.request import Request
from verifguard.server import boundary
from verifguard.trust import effective_base
from verifguard.util import subprocesses


def judge_pull_request(git: Git, request: Request) -> Verdict:
    pull_request = read_event()
    if not isinstance(pull_request, PullRequest):
        raise Fault("this job runs for no pull or merge request. Start it from one, or use `verifguard gate A...B`.")
    tips = fetch_branch_tips(git, pull_request, refresh=True)
    try:
        return _judge_merge(git, pull_request, tips, request)
    except Fault as fault:
        if boundary.is_report_only(tips.trusted):
            return boundary.create_unenforced_verdict(f"no verdict: {fault}")
        raise


def _judge_merge(git: Git, pull_request: PullRequest, tips: BranchTips, request: Request) -> Verdict:
    change = build_merge_change(git, pull_request, tips)
    manifest = gate.resolve_manifest(change).manifest
    if pull_request.target_branch != pull_request.default_branch and "evaluate" in request.layers:
        # Anyone who can push to the target branch could otherwise send the key to their own command or URL.
        request = request._replace(evaluator=effective_base.load_valid_manifest(tips.default).evaluator)
    if "verify" in request.layers:
        _require_no_secrets(request, manifest.evaluator)

    verdict = boundary.judge_change(change, request)
    if verdict.exit_code != EXIT_REJECT:
        return verdict
    try:
        return reviews.apply_reviews(pull_request, manifest.review.logins, change, request, verdict)
    except Fault as fault:
        return verdict._replace(fault=str(fault))


def _require_no_secrets(request: Request, evaluator: EvaluatorSettings) -> None:
    """Tests can read their parent's environment and the runner's memory, so hiding a key from them is not enough."""
    key_variable = _find_key_variable(evaluator)
    if os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        risk = "a `pull_request_target` job can reach the repository's secrets"
    elif "evaluate" in request.layers:
        risk = "`evaluate` needs the model's key"
    elif key_variable:
        risk = f"this job holds {key_variable}"
    else:
        return
    raise Fault(f"`verify` runs the pull request's code, and {risk}. Run `verify` in a job that has no secrets.")


def _find_key_variable(evaluator: EvaluatorSettings) -> str | None:
    """Return the name of a variable that holds the evaluator's key in this job."""
    if evaluator.provider in ("", "none"):
        return None
    names: tuple[str, ...] = subprocesses.MODEL_KEY_VARIABLES
    if evaluator.api_key_env:
        names = (evaluator.api_key_env,)
    return next(filter(os.environ.get, names), None)
