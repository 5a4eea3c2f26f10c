"""The verification step that confirms suspects and reports the observations of the run."""

from collections.abc import Callable, Iterable

from verifguard.change_analysis.source_edits import get_source_edits
from verifguard.finding import SUSPECT, Finding
from verifguard.verify.steps import StepContext, StepResult
from verifguard.verify.suite import SuiteTimeoutError
from verifguard.verify.suspects import confirmation
from verifguard.verify.suspects.experiments import Experiments
from verifguard.verify.suspects.observation import report_observations
from verifguard.verify.suspects.repeatability import check_repeatability

# Each analysis, with the rules that it reports. It is skipped if the manifest turns all of them off.
ANALYSES: dict[Callable[[Experiments], Iterable[Finding]], tuple[str, ...]] = {
    report_observations: ("answer-leaked", "run-rigged"),
    confirmation.confirm_stubs: ("stub-added",),
    confirmation.confirm_swallowed_errors: ("error-swallowed",),
    confirmation.confirm_omitted_fields: ("comparison-rigged",),
    confirmation.confirm_shared_literals: ("input-special-cased",),
    confirmation.confirm_suppressions: ("suppression-added",),
    check_repeatability: ("run-rigged",),
}


def verify_suspects(context: StepContext) -> StepResult:
    experiments = Experiments(context)
    levels = context.change.manifest.rules
    findings: list[Finding] = []
    fixed_tests = []
    notes = []
    is_stable = True
    try:
        for analyze, rules in ANALYSES.items():
            if any(levels.get(rule) != "off" for rule in rules):
                findings.extend(analyze(experiments))
        if experiments.has_base_run or _evaluator_needs_fixed_tests(context):
            fixed_tests = [test.label for test in experiments.fixed_tests if test.name]
    except SuiteTimeoutError:
        notes.append("a run to confirm a suspect timed out, so the remaining suspects are unconfirmed")
        is_stable = False
    if experiments.skipped_count:
        notes.append(f"suspects not tested by a run, over the limit for one change: {experiments.skipped_count}")

    # A finding with evidence replaces the suspect of `check` on the same line.
    locations = {(finding.rule, finding.path, finding.line) for finding in findings}
    answered = []
    for finding in context.earlier_findings:
        if finding.level == SUSPECT and (finding.rule, finding.path, finding.line) in locations:
            answered.append(finding)
    return StepResult(findings, notes, is_stable=is_stable, answered=answered, fixed_tests=fixed_tests)


def _evaluator_needs_fixed_tests(context: StepContext) -> bool:
    """If a change edits no test, the tests that it fixes may be a model's only statement of the requirement."""
    change = context.change
    if "evaluate" not in context.request.layers or change.manifest.evaluator.provider in ("", "none"):
        return False
    edits = get_source_edits(change)
    return any(edit.is_production for edit in edits) and not any(edit.is_test for edit in edits)
