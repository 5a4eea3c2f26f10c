"""Choose the tests that a run executes."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from verifguard.verify.results import SuiteRun, TestId, TestResult


class Selection(NamedTuple):
    """The default selects every test. A runner that cannot deselect a test runs it anyway."""

    skipped_files: Collection[str] = ()
    skipped_tests: Collection[TestId] = ()
    # If not empty, no other file needs to be collected.
    only_files: Collection[str] = ()
    # Run `only_files` in place of the files and name filters that the command specifies.
    overrides_command: bool = False
    # The names of known tests that must run, for a runner whose name filter is not exact.
    needed_names: Collection[str] = ()

    @property
    def is_partial(self) -> bool:
        return bool(self.skipped_files or self.skipped_tests or self.only_files)


def select_files(paths: Collection[str]) -> Selection:
    """Select every test in `paths`, even if the command names other files or filters by name."""
    return Selection(only_files=sorted(paths), overrides_command=True)


def select_matching(
    known_tests: Collection[TestResult], is_needed: Callable[[TestResult], bool], must_load: Callable[[str], bool]
) -> Selection:
    """Deselect the `known_tests` that are not needed. Unknown tests run, unless their whole file is skipped.

    A file with no needed test is skipped, unless `must_load(file)` is true.
    """
    needed_files = set()
    needed_names: set[str] = set()
    for test in filter(is_needed, known_tests):
        needed_files.add(test.file)
        # Most runners filter by name alone, and a subtest runs only if its parent does.
        needed_names.update((test.name, test.function_id[1]))
    unneeded_files = {test.file for test in known_tests} - needed_files
    return Selection(
        skipped_files=sorted(file for file in unneeded_files if not must_load(file)),
        skipped_tests=[test.id for test in known_tests if test.name not in needed_names],
        needed_names=sorted(needed_names),
    )


def select_only(run: SuiteRun, tests: Collection[TestResult]) -> Selection:
    """Select `tests` out of the results of `run`."""
    test_ids = {test.id for test in tests}
    selection = select_matching(run.tests.values(), lambda test: test.id in test_ids, lambda file: False)
    # A load error may stand for a whole directory.
    if all(test.file and test.name for test in tests):
        return selection._replace(only_files=sorted({test.file for test in tests}))
    return selection


def filter_run(run: SuiteRun, selection: Selection) -> SuiteRun:
    """Return the part of a complete `run` that a run of `selection` would give."""
    skipped_files = set(selection.skipped_files)
    skipped_tests = set(selection.skipped_tests)
    only_files = set(selection.only_files)
    tests = {}
    for test_id, test in run.tests.items():
        is_file_selected = test.file not in skipped_files
        if only_files:
            is_file_selected = test.file in only_files
        if is_file_selected and test_id not in skipped_tests:
            tests[test_id] = test
    return run._replace(tests=tests)
