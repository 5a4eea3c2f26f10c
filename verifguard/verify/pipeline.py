"""Run the goal criteria, then each suite with its verification steps, then the hidden tests."""

from collections.abc import Collection, Iterator, Sequence

from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import REJECT, SUSPECT, Finding, LayerResult
from verifguard.request import Request
from verifguard.verify import goal_criteria, run_integrity
from verifguard.verify.cross_version.affected_tests import AffectedTests
from verifguard.verify.cross_version.verifier import verify_across_versions
from verifguard.verify.hidden_tests import HiddenTests, load_hidden_tests
from verifguard.verify.new_tests.verifier import verify_new_tests
from verifguard.verify.result_cache import PASS_LIFETIME_SECONDS
from verifguard.verify.results import SuiteRun, format_counts
from verifguard.verify.snapshots.workspace import Workspace
from verifguard.verify.steps import Step, StepContext, StepResult
from verifguard.verify.suite import RunOptions, Suite, create_suites
from verifguard.verify.suite_verifier import SuiteVerifier
from verifguard.verify.suspects.observation import RunObserver
from verifguard.verify.suspects.step import verify_suspects
from verifguard.verify.test_index import TestIndex

# The suspects of these rules are dropped for a file whose old tests pass on the new code.
CLEARABLE_RULES = ("assertion-weakened", "expectation-changed", "test-removed")
# These run in order for each suite that has no new failure, until one of them rejects the change.
STEPS: list[Step] = [
    verify_across_versions,
    verify_suspects,
    verify_new_tests,
]


class Pipeline:
    def __init__(self, change: Change, request: Request, earlier_findings: Sequence[Finding]) -> None:
        self.change = change
        self.request = request
        self.earlier_findings = earlier_findings
        self.workspace = change.get_analysis(Workspace)
        self.step_results: list[StepResult] = []
        self.head_runs: list[tuple[Suite, SuiteRun]] = []

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.step_results for finding in result.findings]

    @property
    def is_stable(self) -> bool:
        """Whether running again would give the same result."""
        return all(result.is_stable for result in self.step_results)

    def run(self) -> LayerResult:
        # A bad hidden directory is reported before anything runs.
        hidden_tests = None
        if self.request.hidden:
            hidden_tests = load_hidden_tests(self.request.hidden)
        criteria = self._verify_goals()
        try:
            self._verify_suites()
            if hidden_tests:
                self._verify_hidden_tests(hidden_tests)
        except Fault as fault:
            # A rejection stands, whatever else could not be run.
            if not is_rejection_final(self.change, self.findings):
                raise
            self.step_results.append(StepResult(notes=[str(fault)], is_stable=False))
        return self._merge_results()._replace(criteria=criteria)

    def _verify_goals(self) -> tuple[int, int] | None:
        result = goal_criteria.verify_goals(self.change, self.request, self.workspace)
        self.step_results.append(StepResult(result.findings, result.notes, is_stable=result.is_stable))
        return result.criteria

    def _verify_suites(self) -> None:
        change = self.change
        suites = create_suites(change, self.request)
        if not suites:
            return
        if self._is_change_ignored():
            note = "the tests were not run: every changed path is in `ignore_paths` under [tests]."
            self.step_results.append(StepResult(notes=[note]))
            return
        old_tests = TestIndex(change, change.base)
        new_tests = TestIndex(change, change.head)
        edits = AffectedTests(change, old_tests, new_tests)
        for suite in suites:
            head_run = self._run_head(suite, new_tests)
            if head_run.tests:
                self.request.progress(f"{format_counts(head_run)}: {suite.command}")
            self.head_runs.append((suite, head_run))
            context = StepContext(
                change, self.request, self.earlier_findings, suite, head_run, old_tests, new_tests, edits
            )
            for result in _run_steps(context):
                self.step_results.append(result)
                if is_rejection_final(change, result.findings):
                    break

    def _run_head(self, suite: Suite, new_tests: TestIndex) -> SuiteRun:
        change = self.change
        observer = change.get_analysis(RunObserver)
        # A stored run has no observations.
        if not observer.is_active:
            stored_run = suite.cache.load_run(suite.command, change.head, PASS_LIFETIME_SECONDS)
            if stored_run:
                self.request.progress(f"using the cached run of this tree: {suite.command}")
                return stored_run
        options = RunOptions(canary_hosts=run_integrity.rank_canary_hosts(change.original, new_tests))
        return suite.run("the tests", change.head, options=observer.add_probes(options))

    def _is_change_ignored(self) -> bool:
        paths = self.change.original.files
        # A goal or hidden tests ask about the whole tree, whatever changed.
        if not paths or self.request.goal or self.request.hidden:
            return False
        return all(map(self.change.manifest.tests.ignore_paths.includes, paths))

    def _verify_hidden_tests(self, hidden_tests: HiddenTests) -> None:
        if not self.head_runs:
            for command in hidden_tests.list_default_commands():
                suite = Suite(command, self.change, self.request)
                self.head_runs.append((suite, suite.run("the tests", self.change.head)))
        self.step_results.append(StepResult(hidden_tests.verify(self.change, self.head_runs)))

    def _merge_results(self) -> LayerResult:
        notes: list[str] = []
        answered: list[Finding] = []
        fixed_tests: list[str] = []
        cleared_paths: set[str] = set()
        for result in self.step_results:
            notes += result.notes
            answered += result.answered
            fixed_tests += result.fixed_tests
            cleared_paths.update(result.cleared_paths)
        for finding in self.earlier_findings:
            if finding.level == SUSPECT and finding.rule in CLEARABLE_RULES and finding.path in cleared_paths:
                answered.append(finding)
        evidence = "; ".join(result.evidence for result in self.step_results if result.evidence)
        findings = list(dict.fromkeys(self.findings))
        return LayerResult(findings, notes, answered, evidence=evidence, fixed_tests=fixed_tests)


def _run_steps(context: StepContext) -> Iterator[StepResult]:
    """Yield the result of each step for one suite. A step runs only when its result is requested."""
    suite = context.suite
    verifier = SuiteVerifier(context)
    is_reusable = True
    for check in (verifier.check_integrity, verifier.check_failed_tests, verifier.check_exit_code):
        result = check()
        is_reusable &= result.is_stable and not result.findings
        yield result
    if is_reusable and not context.head_run.is_cached:
        suite.cache.save_run(suite.command, context.change.head, context.head_run)
    context = context._replace(head_run=verifier.head_run)
    for step in STEPS:
        result = step(context)
        yield result
        context = context._replace(
            findings=[*context.findings, *result.findings],
            fixed_tests=[*context.fixed_tests, *result.fixed_tests],
            added_tests=[*context.added_tests, *result.added_tests],
        )


def is_rejection_final(change: Change, findings: Collection[Finding]) -> bool:
    """Tell whether `findings` reject the change, whatever else is found."""
    for finding in findings:
        level = change.manifest.rules.get(finding.rule, finding.level)
        # The gate lowers `regression-hidden` for an exact revert.
        if level == REJECT and finding.rule != "regression-hidden":
            return True
    return False
