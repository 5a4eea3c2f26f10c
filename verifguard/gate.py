"""Run the layers in order, and stop at the first that rejects. Every caller goes through this module."""

from collections.abc import Sequence
from functools import partial

from verifguard import check, rule_registry
from verifguard.change import Change
from verifguard.fault import describe_error
from verifguard.finding import EXIT_PASS, REJECT, SUSPECT, Finding, LayerResult, Verdict, get_rejections
from verifguard.manifest import LAYERS, InvalidManifestError
from verifguard.request import Request
lazy from verifguard import approval, evaluator, verify
lazy from verifguard.evaluator.prompt import build_review_input
lazy from verifguard.git.refs import matches_any_glob
lazy from verifguard.trust import effective_base, reverts


def judge(change: Change, request: Request) -> Verdict:
    """Return the verdict on `change`. This never raises: a fault is a verdict with exit code 2."""
    verdict = Verdict(change=change.label)
    try:
        change = resolve_manifest(change)
        verdict = verdict._replace(is_report_only=change.manifest.is_report_only)
        unapproved_change, check_result = _check_unapproved_change(change, request)
        verdict = verdict._replace(is_report_only=unapproved_change.manifest.is_report_only)
        verdict = verdict.with_notes(*check_result.notes)
        for layer in request.layers:
            result: LayerResult | None = LayerResult(check_result.findings)
            if layer != "check":
                result = _run_layer(layer, unapproved_change, request, verdict)
            if result is not None:
                verdict = verdict.with_layer_result(layer, result)
            if verdict.exit_code != EXIT_PASS:
                verdict = verdict.with_notes(*approval.describe_lapsed_approvals(change, request, verdict))
                break
    except Exception as error:
        return _handle_fault(change, request, verdict, describe_error(error))

    if request.strict:
        return _with_level(verdict, REJECT)
    if change.policy.deferred_review and change.manifest.review.settle:
        return _defer_to_review(verdict)
    return verdict


def judge_push(change: Change, request: Request, branch: str = "") -> Verdict:
    """Return the verdict of the layers that the manifest's `[push]` selects. A pass names the skipped layers."""
    try:
        settings = resolve_manifest(change).manifest.push
    except InvalidManifestError:
        return judge(change, request)
    layers = settings.layers
    if matches_any_glob(branch, settings.check_only):
        layers = ("check",)

    verdict = judge(change, request._replace(layers=layers))
    skipped_layers = [layer for layer in LAYERS if layer not in layers]
    if skipped_layers and change.files and verdict.exit_code == EXIT_PASS:
        return verdict.with_notes(f"skipped {' and '.join(skipped_layers)}, as [push] in the manifest sets.")
    return verdict


def build_prompts(change: Change, request: Request) -> list[str]:
    """Return the text that `evaluate` would send, one for each call."""
    unapproved_change, _ = _check_unapproved_change(resolve_manifest(change), request)
    previous = Verdict(_run_check(unapproved_change, request))
    review_input = build_review_input(unapproved_change, request, previous)
    return [prompt.text for prompt in review_input.prompts]


def resolve_manifest(change: Change) -> Change:
    """Return `change` with a valid manifest: the trusted one or, for a repair of that file, the last valid one."""
    try:
        rule_registry.validate_rule_ids(change.manifest.rules)
    except InvalidManifestError:
        manifest = effective_base.find_manifest_for_repair(change)
        if manifest is None:
            raise
        return change.replace(manifest=manifest)
    return change


def _run_check(change: Change, request: Request) -> list[Finding]:
    return rule_registry.apply_configured_levels(check.run_rules(change, request.rules), change)


def _check_unapproved_change(change: Change, request: Request) -> tuple[Change, LayerResult]:
    """Return the change from its effective base, and the result of `check` on it."""
    findings = []
    notes = []
    if "check" in request.layers:
        findings = _run_check(change, request)
        notes = check.describe_unparsed_tests(change)
    # Most commits end here, before approvals and shared branches are loaded.
    if request.is_only_layer("check") and not get_rejections(findings) and not (request.strict and findings):
        return change, LayerResult(findings, notes)

    run_check = partial(_run_check, request=request)
    unapproved_change, approval_notes = effective_base.compute_effective_base(
        change, request.approvers, run_check, findings
    )
    if unapproved_change is not change and "check" in request.layers:
        findings = run_check(unapproved_change)
    if request.evaluator:
        manifest = unapproved_change.manifest._replace(evaluator=request.evaluator)
        unapproved_change = unapproved_change.replace(manifest=manifest)
    return unapproved_change, LayerResult(
        reverts.downgrade_if_revert(change, findings, run_check), notes + approval_notes
    )


def _run_layer(layer: str, change: Change, request: Request, previous: Verdict) -> LayerResult | None:
    """Run `verify` or `evaluate`. Return None if the layer has nothing to judge."""
    is_requested = request.goal or request.hidden or request.is_only_layer(layer)
    if layer == "verify":
        # An approval excuses findings, never the test run.
        if not change.original.files and not is_requested:
            return None
        result = verify.run(change, request, previous.findings)
    else:
        if not change.files and not is_requested:
            return None
        if request.is_only_layer(layer):
            # The model is always told what `check` finds, even where that is no part of the verdict.
            previous = previous._replace(findings=_run_check(change, request))
        approved_findings = approval.list_approved_findings(change.original, request)
        result = evaluator.run(change, request._replace(approved_findings=approved_findings), previous)

    findings: Sequence[Finding] = reverts.downgrade_run_findings(change.original, result.findings)
    findings = rule_registry.apply_configured_levels(findings, change)
    return approval.remove_approved_findings(change.original, request, result._replace(findings=findings))


def _with_level(verdict: Verdict, level: str) -> Verdict:
    return verdict._replace(findings=[finding._replace(level=level) for finding in verdict.findings])


def _defer_to_review(verdict: Verdict) -> Verdict:
    notes = []
    for finding in get_rejections(verdict.findings):
        notes.append(f"pending review: {finding.path}:{finding.line}: {finding.message} [{finding.rule}]")
    return _with_level(verdict, SUSPECT).with_notes(*notes)


def _handle_fault(change: Change, request: Request, verdict: Verdict, fault: str) -> Verdict:
    if verdict.is_report_only:
        return verdict.with_notes(f'no verdict, which does not block under mode = "report": {fault}')
    try:
        waiver = approval.find_waiver(change, request)
    except Exception:
        # The first fault is the one to report.
        waiver = None
    if waiver is None:
        return verdict._replace(fault=fault)
    return verdict.with_notes(f"no verdict, waived for this tree by {waiver.approver} ({waiver.reason}): {fault}")
