"""The runs that compare the two versions. Each is started when it is first needed, with as few tests as possible."""

from collections.abc import Collection
from functools import cached_property

from verifguard import languages
from verifguard.git.tree import Tree
from verifguard.verify import diagnosis
from verifguard.verify.cross_version.load_repair import add_new_definitions, isolate_load_errors
from verifguard.verify.hybrid_tree import build_old_code_tree, build_old_tests_tree
from verifguard.verify.results import EXECUTED_STATUSES, FAILING_STATUSES, Status, SuiteRun, TestId, TestResult
from verifguard.verify.selection import Selection, select_matching, select_only
from verifguard.verify.steps import StepContext

# A compiler reports only some errors at a time, and removing a test can leave an import unused.
MAX_REPAIR_ROUNDS = 4
MAX_OUTPUT_LENGTH = 6000
EMPTY_RUN = SuiteRun(0, "", {})


def lacks_symbol(test: TestResult, defined_names: Collection[str]) -> bool:
    """Whether `test` failed because a name that the other version defines is missing. That proves nothing."""
    if test.status is Status.LOAD_ERROR:
        return True
    return test.status in FAILING_STATUSES and diagnosis.is_missing_symbol_error(test.detail, set(defined_names))


class CrossVersionRuns:
    def __init__(self, context: StepContext) -> None:
        self.change = context.change
        self.suite = context.suite
        self.old_tests = context.old_tests
        self.new_tests = context.new_tests
        self.affected = context.edits
        # Where no runner reports on some tests, the whole command counts as one more test.
        self._uses_exit_code = not context.head_run.runners or self.affected.has_edited_script
        self.head = self._add_command_result(context.head_run)

    @cached_property
    def old_tests_on_new_code(self) -> SuiteRun:
        if not self.affected:
            return EMPTY_RUN
        known_tests = self._head_tests_in_old_files.values()
        selection = select_matching(known_tests, self.affected.is_affected, lambda file: file in self.affected.paths)
        if not self.affected.affects_all:
            # A file that gave no results can still be slow to collect.
            handled_files = {test.file for test in known_tests} | self.affected.files | set(self.affected.paths)
            silent_files = [path for path in self.old_tests.paths if path not in handled_files]
            skipped_files = [*selection.skipped_files, *filter(self.old_tests.get_tests, silent_files)]
            selection = selection._replace(skipped_files=skipped_files)
        return self._run_with_repair("the old tests on the new code", build_old_tests_tree(self.change), selection)

    def rerun_old_tests_on_new_code(self) -> SuiteRun:
        """Run every old test, in case one fails only when others are deselected."""
        return self._run_with_repair("all old tests on the new code", build_old_tests_tree(self.change), None)

    @cached_property
    def base(self) -> SuiteRun:
        """The base tree's results for at least the tests that now fail, are skipped or may be missing."""
        known_tests = (self._head_tests_in_old_files | self.old_tests_on_new_code.tests).values()
        needed_ids = {test.id for test in known_tests if self._needs_base_result(test)}
        incomplete_files = self._find_incomplete_files(known_tests)
        if not (needed_ids or incomplete_files):
            return EMPTY_RUN
        selection = select_matching(known_tests, lambda test: test.id in needed_ids, incomplete_files.__contains__)
        description = "the failing, skipped and unreported tests on the base commit"
        run = self.suite.get_results(description, self.change.base, self._adapt_selection(selection))
        return self._add_command_result(run)

    def run_new_tests_on_old_code(self, tests: Collection[TestResult], new_names: Collection[str]) -> SuiteRun:
        if not tests:
            return EMPTY_RUN
        tree = build_old_code_tree(self.change)
        selection = select_only(self.head, tests)
        run = self._run_with_repair("the edited tests on the old code", tree, selection)
        if not any(lacks_symbol(run.get_result(test), new_names) for test in tests):
            return run
        extended_tree = add_new_definitions(self.change, tree)
        if extended_tree.oid == tree.oid:
            return run
        description = "the edited tests on the old code with the new definitions"
        extended_run = self._run_with_repair(description, extended_tree, selection)
        executed_tests = {test.id: test for test in extended_run.filter_by_status(*EXECUTED_STATUSES)}
        return run._replace(tests=run.tests | executed_tests)

    @cached_property
    def _head_tests_in_old_files(self) -> dict[TestId, TestResult]:
        added_paths = {path for path, file in self.change.files.items() if not file.old_entry}
        return {test.id: test for test in self.head.tests.values() if test.file not in added_paths}

    def _needs_base_result(self, test: TestResult) -> bool:
        if self.head.get_result(test).status is Status.SKIPPED:
            return True
        if self.old_tests_on_new_code.get_result(test).status not in FAILING_STATUSES:
            return False
        return test.id in self.old_tests_on_new_code.tests or self.affected.is_affected(test)

    def _find_incomplete_files(self, known_tests: Collection[TestResult]) -> set[str]:
        """Return the old files whose definitions do not match the results one to one. Only they can have lost tests."""
        titles_by_file: dict[str, list[str]] = {}
        for test in known_tests:
            title = test.title
            if test.function_id != test.id:
                # The cases of a parametrized test cannot be counted from its definition, so they never match.
                title = test.name
            titles_by_file.setdefault(test.file, []).append(title)
        all_titles = {test.title for test in known_tests}
        languages_with_file_results = set(map(languages.get_language, titles_by_file))
        sample_tests = {test.file: test for test in known_tests}.values()
        run_languages = {languages.get_language(self.old_tests.get_location(test)[0]) for test in sample_tests}
        checks_all_languages = not known_tests or self._may_disable_suite()
        incomplete_files = set()
        for path in {*self.old_tests.paths, *filter(self.old_tests.tree.has_file, titles_by_file)}:
            language = languages.get_language(path)
            if not (language in run_languages or checks_all_languages):
                continue
            defined_titles = [test.title for test in self.old_tests.get_tests(path)]
            if language in languages_with_file_results:
                is_complete = sorted(defined_titles) == sorted(titles_by_file.get(path, []))
            else:
                is_complete = all_titles.issuperset(defined_titles)
            if not is_complete:
                incomplete_files.add(path)
        return incomplete_files

    def _may_disable_suite(self) -> bool:
        """Whether the change could keep a runner from starting. An edit to existing production code cannot."""
        for path, file in self.change.files.items():
            is_existing_code = file.old_entry and languages.get_language(path)
            if not is_existing_code or path in self.suite.command or path in self.affected.paths:
                return True
        return False

    def _run_with_repair(self, description: str, tree: Tree, selection: Selection | None) -> SuiteRun:
        """A file that does not load is repaired and run again, so that one missing name hides no other failure."""
        selection = self._adapt_selection(selection)
        combined_run = latest_run = self._add_command_result(self.suite.run(description, tree, selection))
        for _ in range(MAX_REPAIR_ROUNDS):
            load_errors = latest_run.filter_by_status(Status.LOAD_ERROR)
            if not load_errors:
                break
            paths = [error.file for error in load_errors]
            if "" in paths:
                paths = self.affected.paths
            error_output = "\n".join(error.detail for error in load_errors)
            repaired_tree = isolate_load_errors(self.change, tree, paths, error_output)
            if repaired_tree.oid == tree.oid:
                break
            tree = repaired_tree
            latest_run = self.suite.run(f"{description}, without the code that does not load", tree, selection)
            latest_run = self._add_command_result(latest_run)
            combined_run = combined_run._replace(tests=combined_run.tests | latest_run.tests)
        return combined_run

    def _adapt_selection(self, selection: Selection | None) -> Selection | None:
        """An exit code means something only for the whole suite."""
        if self._uses_exit_code:
            return None
        return selection

    def _add_command_result(self, run: SuiteRun) -> SuiteRun:
        if not self._uses_exit_code:
            return run
        status = Status.PASSED
        if run.exit_code:
            status = Status.FAILED
        result = TestResult("", f"`{self.suite.command}`", "", status, run.output[-MAX_OUTPUT_LENGTH:])
        return run._replace(tests={**run.tests, result.id: result})
