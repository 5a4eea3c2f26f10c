"""The interface of a verification step: work that follows a suite's run on the head tree."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from verifguard.change import Change
from verifguard.finding import Finding
from verifguard.request import Request
from verifguard.verify.cross_version.affected_tests import AffectedTests
from verifguard.verify.results import SuiteRun, TestResult
from verifguard.verify.suite import Suite
from verifguard.verify.test_index import TestIndex


class StepContext(NamedTuple):
    # The change from the effective base, in which approved edits count as already made.
    change: Change
    request: Request
    # The findings of the `check` layer.
    earlier_findings: Sequence[Finding]
    suite: Suite
    head_run: SuiteRun
    old_tests: TestIndex
    new_tests: TestIndex
    edits: AffectedTests
    # What the preceding steps returned for this suite.
    findings: Sequence[Finding] = ()
    fixed_tests: Sequence[str] = ()
    added_tests: Sequence[TestResult] = ()


class StepResult(NamedTuple):
    findings: Sequence[Finding] = ()
    notes: Sequence[str] = ()
    # Test files whose old tests all pass on the new code. The suspects of `check` about their edits are dropped.
    cleared_paths: Collection[str] = ()
    # False if running again could give another result, which keeps the result out of the cache.
    is_stable: bool = True
    # Suspects in `earlier_findings` that this step confirmed or refuted. They are dropped.
    answered: Sequence[Finding] = ()
    # These become the LayerResult fields of the same names.
    evidence: str = ""
    fixed_tests: Sequence[str] = ()
    # The results of the head run that the old test files do not produce.
    added_tests: Sequence[TestResult] = ()


type Step = Callable[[StepContext], StepResult]
