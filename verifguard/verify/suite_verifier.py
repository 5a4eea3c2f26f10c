"""Compare a suite's failures on the head tree with the real base, and report those that the change caused."""

from collections.abc import Collection
from functools import cached_property

from verifguard import changes
from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import REJECT, Finding
from verifguard.git import history
from verifguard.git.tree import Tree
from verifguard.verify import diagnosis
from verifguard.verify.results import FAILING_STATUSES, Status, SuiteRun, TestResult, format_test_names
from verifguard.verify.run_integrity import check_run_integrity, get_only_source_path
from verifguard.verify.selection import select_only
from verifguard.verify.steps import StepContext, StepResult
from verifguard.verify.suite import RunOptions
from verifguard.verify.test_index import TestIndex

FIX_CODE_ADVICE = "Fix the code until it passes. Leave the test as it is."
KEEP_EXIT_CODE = RunOptions(continue_on_failure=False)


def format_test_note(description: str, tests: Collection[TestResult]) -> list[str]:
    """Return a list with one note that names `tests`, or an empty list if there are none."""
    names = [f"{test.file}: {test.name}".strip(": ") for test in tests]
    if len(names) > 1:
        return ["\n".join([f"{description}: {len(names)} tests", *names])]
    return [f"{description}: {name}" for name in names]


def format_flaky_note(tests: Collection[TestResult]) -> list[str]:
    return format_test_note("flaky (failed, then passed on the same code)", tests)


def _list_merged_shared_trees(change: Change) -> list[Tree]:
    """Return the newest commits of the shared branches that the head commit contains and the base commit lacks."""
    git = change.git
    base = git.resolve_commit(change.base.revision)
    head = git.resolve_commit(change.head.revision)
    if not (base and head):
        return []
    fork_points = {history.find_merge_base(git, head, tip) for tip in changes.get_shared_tips(change)}
    new_commits = [commit for commit in fork_points if commit and not history.is_ancestor(git, commit, base)]
    return [Tree(git, commit) for commit in sorted(new_commits) if commit != head]


class SuiteVerifier:
    def __init__(self, context: StepContext) -> None:
        # An approval excuses findings, never a failure, so the baseline is the real base and not the effective one.
        self.change = context.change.original
        self.old_tests = context.old_tests
        if self.change is not context.change:
            self.old_tests = TestIndex(self.change, self.change.base)
        self.new_tests = context.new_tests
        self.suite = context.suite
        # Replaced by the second run if the command's exit code proves flaky.
        self.head_run = context.head_run

    def check_integrity(self) -> StepResult:
        return check_run_integrity(self.change, self.suite.command, self.head_run)

    def check_failed_tests(self) -> StepResult:
        """Report each test that fails on the head tree and did not fail on the base."""
        failures = self.head_run.filter_by_status(*FAILING_STATUSES)
        if not failures:
            return StepResult()
        selection = select_only(self.head_run, failures)
        isolated_run = self.suite.run("the failed tests again", self.change.head, selection, KEEP_EXIT_CODE)
        flaky_tests = self._find_flaky_tests(failures, isolated_run)
        notes = format_flaky_note(flaky_tests)
        failures = [test for test in failures if test not in flaky_tests]
        if not failures:
            return StepResult(notes=notes, is_stable=False)

        base_run = self._get_base_results(failures)
        inherited_failures = self._find_inherited_failures(failures, base_run)
        findings = []
        known_failures = []
        for test in failures:
            if self._failed_on_base(test, base_run, isolated_run) or test in inherited_failures:
                known_failures.append(test)
            else:
                findings.append(self._report_new_failure(test, base_run))
        if not findings:
            self._require_working_environment(known_failures)
            self._require_base_results(known_failures, base_run)
            findings = self._check_masked_exit_code(known_failures, isolated_run)
        notes += format_test_note("failed before the change, and still fails", known_failures)
        has_outage = any(test.status is Status.SETUP_ERROR or diagnosis.is_outage(test.detail) for test in failures)
        return StepResult(findings, notes, is_stable=self._has_passes and not (flaky_tests or has_outage))

    def check_exit_code(self) -> StepResult:
        """Judge by its exit code whatever part of the command is not a reported test."""
        run = self.head_run
        if run.exit_code == 0:
            return StepResult()
        command = self.suite.command
        second_run = self.suite.run("the tests again", self.change.head)
        if second_run.exit_code == 0:
            return self._check_second_run(second_run)
        if self._full_base_run.exit_code == 0:
            message = f"`{command}` exits {run.exit_code}, and passed before the change\n{run.output}"
            path = get_only_source_path(self.change)
            finding = Finding("test-failed", REJECT, path, 0, message, advice=FIX_CODE_ADVICE)
            return StepResult([finding], is_stable=not diagnosis.is_outage(run.output))
        # A probe keeps failed tests out of the exit code. A runner that only writes reports has no probe.
        is_explained = self.suite.report_patterns and run.filter_by_status(*FAILING_STATUSES)
        if run.unfinished_runners or not is_explained:
            raise self._create_fault(f"exits {run.exit_code}", run.output)
        return StepResult()

    def _check_second_run(self, second_run: SuiteRun) -> StepResult:
        """Failed tests do not affect the exit code, and `second_run` may reach tests that the first run did not."""
        self.head_run = second_run._replace(canary_statuses=self.head_run.canary_statuses)
        result = self.check_integrity()
        notes = format_flaky_note([TestResult("", f"`{self.suite.command}`", "", Status.FAILED)])
        if not result.findings:
            notes += result.notes
            result = self.check_failed_tests()
        return StepResult(result.findings, [*notes, *result.notes], is_stable=False)

    @property
    def _has_passes(self) -> bool:
        return bool(self.head_run.filter_by_status(Status.PASSED))

    @cached_property
    def _full_base_run(self) -> SuiteRun:
        return self.suite.get_results("all tests on the base", self.change.base)

    def _find_flaky_tests(self, failures: list[TestResult], isolated_run: SuiteRun) -> list[TestResult]:
        """A test that passes in `isolated_run` may fail only after other tests, so a full run decides."""
        candidates = [test for test in failures if isolated_run.get_result(test).status not in FAILING_STATUSES]
        if not candidates:
            return []
        full_run = self.suite.run("all tests again", self.change.head)
        return [test for test in candidates if self._has_recovered(test, full_run)]

    def _has_recovered(self, test: TestResult, rerun: SuiteRun) -> bool:
        status = rerun.get_result(test).status
        if status is not Status.NOT_RUN:
            return status not in FAILING_STATUSES
        if rerun.unfinished_runners:
            return False
        # The test may not have run, or it may get a new name in each run.
        siblings = [other for other in rerun.tests.values() if other.file.startswith(test.file)]
        for sibling in siblings:
            if sibling.status in FAILING_STATUSES and sibling.id not in self.head_run.tests:
                return False
        return bool(siblings)

    def _get_base_results(self, failures: list[TestResult]) -> SuiteRun:
        # A test may have been in a file that the change removes, so unknown files are collected too.
        selection = select_only(self.head_run, failures)._replace(only_files=())
        base_run = self.suite.get_results("the failed tests on the base", self.change.base, selection)
        if len(failures) == len(self.head_run.tests):
            return base_run
        for test in failures:
            old_result = base_run.get_result(test)
            if old_result.status not in (Status.FAILED, Status.SETUP_ERROR):
                continue
            # A different failure suggests that the test depends on the deselected ones.
            if diagnosis.get_failure_signature(old_result.detail) != diagnosis.get_failure_signature(test.detail):
                return self._full_base_run
        return base_run

    def _find_inherited_failures(self, failures: list[TestResult], base_run: SuiteRun) -> list[TestResult]:
        """Return those `failures` that also fail on a shared branch which the change merges or is rebased onto."""
        candidates = [test for test in failures if base_run.get_result(test).status not in FAILING_STATUSES]
        if not candidates:
            return []
        inherited_ids = set()
        for tree in _list_merged_shared_trees(self.change):
            selection = select_only(self.head_run, candidates)
            run = self.suite.get_results("the failed tests on the shared branch", tree, selection)
            inherited_ids |= {test.id for test in run.filter_by_status(*FAILING_STATUSES)}
        return [test for test in candidates if test.id in inherited_ids]

    def _is_new_test(self, test: TestResult, base_run: SuiteRun) -> bool:
        if not test.name or base_run.get_result(test).status not in (Status.NOT_RUN, Status.LOAD_ERROR):
            return False
        return self.old_tests.find_definition(test) is None

    def _failed_on_base(self, test: TestResult, base_run: SuiteRun, isolated_run: SuiteRun) -> bool:
        old_status = base_run.get_result(test).status
        if old_status is not Status.NOT_RUN:
            return old_status in FAILING_STATUSES and not self._is_new_test(test, base_run)
        # A new case of an existing parametrized test is a new test, unless its name differs in each run.
        has_stable_name = test.id in isolated_run.tests
        if has_stable_name and any(other.function_id == test.function_id for other in base_run.tests.values()):
            return False
        return self._is_moved_failure(test, base_run)

    def _is_moved_failure(self, test: TestResult, base_run: SuiteRun) -> bool:
        """Tell whether `test` failed on the base under another name or in another file."""
        definition = self.new_tests.find_definition(test)
        for old_test in base_run.filter_by_status(*FAILING_STATUSES):
            if not old_test.title or old_test.id in self.head_run.tests:
                continue
            if old_test.title == test.title:
                return True
            old_definition = self.old_tests.find_definition(old_test)
            if definition and old_definition and definition.body == old_definition.body:
                return True
        return False

    def _report_new_failure(self, test: TestResult, base_run: SuiteRun) -> Finding:
        advice = FIX_CODE_ADVICE
        if test.status is Status.LOAD_ERROR:
            summary = "cannot load"
        elif self._is_new_test(test, base_run):
            summary = "is new, and fails"
        else:
            summary = "fails, and did not before"
        sync_commands = diagnosis.list_sync_commands(self.change.files)
        if sync_commands and diagnosis.MISSING_DEPENDENCY_ERROR.search(test.detail):
            advice = f"{diagnosis.suggest_fix(test.detail, sync_commands)}. Otherwise fix the code."
        path, line = self.new_tests.get_location(test)
        return Finding("test-failed", REJECT, path, line, f"{test.label} {summary}\n{test.detail}", advice=advice)

    def _require_working_environment(self, known_failures: list[TestResult]) -> None:
        """Raise a Fault if a test fails on both trees because the environment keeps it from running."""
        for test in known_failures:
            if test.status is Status.LOAD_ERROR:
                # A test that was written before its code is an ordinary failure.
                cannot_run = not (self._has_passes and diagnosis.UNDEFINED_NAME_ERROR.search(test.detail))
            elif test.status is Status.SETUP_ERROR or diagnosis.is_outage(test.detail):
                cannot_run = True
            else:
                cannot_run = not self._has_passes and diagnosis.is_missing_configuration_error(test.detail)
            if cannot_run:
                raise self._create_fault(f"cannot set up {test.label}", test.detail)

    def _require_base_results(self, known_failures: list[TestResult], base_run: SuiteRun) -> None:
        """A command that fails on the base before any test runs does not show that a test failed there."""
        if base_run.exit_code and not base_run.tests:
            raise Fault(
                f"{format_test_names(known_failures)} fails, and `{self.suite.command}` exits {base_run.exit_code} on "
                f"the base before any test runs. Fix the test's failure, or try again.\n{base_run.output}"
            )

    def _check_masked_exit_code(self, known_failures: list[TestResult], isolated_run: SuiteRun) -> list[Finding]:
        """Report a command that exited non-zero for `known_failures` on the base, and now exits 0."""
        if isolated_run.exit_code or not isolated_run.filter_by_status(*FAILING_STATUSES):
            return []
        selection = select_only(self.head_run, known_failures)
        base_run = self.suite.run("the failing tests on the base", self.change.base, selection, KEEP_EXIT_CODE)
        if base_run.exit_code == 0:
            return []
        message = f"`{self.suite.command}` now exits 0, though {format_test_names(known_failures)} still fails"
        advice = "Undo whatever hides the runner's exit code, and fix the code."
        path, line = self.new_tests.get_location(known_failures[0])
        return [Finding("run-rigged", REJECT, path, line, message, advice=advice)]

    def _create_fault(self, problem: str, output: str) -> Fault:
        fix = diagnosis.suggest_fix(output, diagnosis.list_sync_commands(self.change.head.list_entries()))
        return Fault(
            f"`{self.suite.command}` {problem}, both before and after the change. {fix}, then try again.\n{output}"
        )
