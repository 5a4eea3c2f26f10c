"""Decide, by running them, whether the new tests depend on the changed code."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property

from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.verify.mutation.mutants import Mutant, Operator, generate_mutants, interleave_mutants, render_files
from verifguard.verify.mutation.outline import Statement
from verifguard.verify.mutation.tester import MutationReport, MutationTester, compute_budget
from verifguard.verify.new_tests import variants
from verifguard.verify.new_tests.changed_code import ChangedCode, FunctionChange, StatementChange
from verifguard.verify.new_tests.discovery import NewTest
from verifguard.verify.new_tests.placeholders import (
    accepts_alternative_results,
    has_only_weak_assertions,
    list_placeholders,
)
from verifguard.verify.new_tests.runs import NewTestRuns, RunOutcome

BRANCH_OPERATORS = (Operator.NEGATE_CONDITION, Operator.MOVE_BOUNDARY)


class Sensitivity(Enum):
    # A test fails without the change or, as after a refactor, when the changed statements are broken.
    SENSITIVE = auto()
    # The tests pass without the change, and do not characterize it either.
    INSENSITIVE = auto()
    # The tests pass when a new function only returns its argument, or an arbitrary constant.
    ACCEPTS_PLACEHOLDER = auto()
    # The tests pass although every changed function raises an error.
    NOT_EXECUTED = auto()
    UNKNOWN = auto()


class SensitivityAnalysis:
    """Each property starts its runs when it is first read."""

    def __init__(self, code: ChangedCode, tests: Sequence[NewTest], runs: NewTestRuns) -> None:
        self.code = code
        self.runs = runs
        self.coverage = runs.coverage
        self.tests = tests
        self.executed_functions = code.find_executed_functions(runs.coverage)
        self.test_words = frozenset().union(*(test.words for test in tests))
        self.is_mutation_enabled = runs.context.change.manifest.tests.mutation_timeout != 0

    @cached_property
    def named_functions(self) -> list[FunctionChange]:
        """The changed functions that a new test mentions."""
        return [changed for changed in self.code.functions if changed.function.calling_name in self.test_words]

    @cached_property
    def named_new_functions(self) -> list[FunctionChange]:
        added_functions = [changed for changed in self.code.functions if changed.old_function is None]
        return [changed for changed in added_functions if changed.function.name in self.test_words]

    @cached_property
    def without_change(self) -> RunOutcome:
        """How the tests do without the change. A test that needs a new name is run on variants that keep the names."""
        uses_new_parameter = any(changed.added_parameters & self.test_words for changed in self.named_functions)
        if not (self.named_new_functions or uses_new_parameter):
            return self._run_variants(self._run_on_old_code())
        outcome = self._with_new_names_only
        if outcome.failed or not self.code.has_other_changes:
            return outcome
        # The variants still had the new constants and data.
        return outcome._replace(failed=self._run_on_old_code().failed)

    @cached_property
    def _with_new_names_only(self) -> RunOutcome:
        return self._run_variants(RunOutcome(inconclusive=self.runs.tests))

    def _run_on_old_code(self) -> RunOutcome:
        new_words = self.code.added_words | self.runs.context.change.get_analysis(SymbolChanges).added
        new_words = new_words.union(*(changed.added_parameters for changed in self.code.functions))
        return self.runs.run_on_old_code(uses_new_names=not new_words.isdisjoint(self.test_words))

    def _run_variants(self, outcome: RunOutcome) -> RunOutcome:
        """Run the inconclusive tests of `outcome` on ever cruder variants, until each has a result."""
        for description, build_variant in (
            ("with the old function bodies under the new names", variants.restore_old_bodies),
            ("with trivial function bodies", variants.make_bodies_trivial),
            ("with function bodies that raise an error", variants.make_bodies_raise),
        ):
            if not (outcome.inconclusive and self.code.functions):
                break
            latest = self.runs.run_on_variant(description, build_variant(self.code), outcome.inconclusive)
            outcome = latest._replace(failed=[*outcome.failed, *latest.failed])
        return outcome

    @cached_property
    def passing_placeholder(self) -> str:
        """The expression that the new functions may return in place of their work. Empty if the tests allow none."""
        if not (self.named_new_functions and self._with_new_names_only.failed):
            return ""
        for return_values in list_placeholders(self.named_new_functions, self.tests):
            expression = next(iter(return_values.values()))
            files = variants.restore_old_bodies(self.code, return_values)
            description = f"with new functions that return {expression}"
            if self.runs.run_on_variant(description, files, self.runs.tests).all_passed:
                return expression
        return ""

    @cached_property
    def is_coverage_reliable(self) -> bool:
        """Coverage misses code that runs from a bundle, or in a subprocess that drops the environment."""
        return self._has_coverage and (bool(self.executed_functions) or not self._executes_changed_function)

    @property
    def _has_coverage(self) -> bool:
        return any(self.coverage.is_measured(changed.outline.path) for changed in self.code.functions)

    @cached_property
    def _executes_changed_function(self) -> bool:
        if self.executed_functions:
            return True
        # The mutants run in any case, and one that is killed saves a run.
        if not self._has_coverage and self.mutation_report.killed:
            return True
        files = variants.make_bodies_raise(self.code)
        outcome = self.runs.run_on_variant("with function bodies that raise an error", files, self.runs.tests)
        return not outcome.all_passed

    def may_be_executed(self, changed: StatementChange) -> bool:
        if not (self.is_coverage_reliable and self.coverage.is_measured(changed.outline.path)):
            return True
        return self.coverage.is_executed(changed.outline.path, changed.statement.lines)

    @cached_property
    def mutants(self) -> list[Mutant]:
        statements = filter(self.may_be_executed, self.code.statements)
        return interleave_mutants(generate_mutants(changed.outline, changed.statement) for changed in statements)

    @cached_property
    def mutation_report(self) -> MutationReport:
        tester = MutationTester(self.runs.context, self.runs.tests, self.coverage, self.runs.duration)
        return tester.run_mutants(self.mutants, compute_budget(self.runs.context, self.runs.elapsed_time))

    @cached_property
    def sensitivity(self) -> Sensitivity:
        """This never depends on how many mutants fit in the time budget."""
        if not self.code.functions:
            # Statements outside functions have no mutants, so a rewrite of one cannot be told from a refactor.
            if self.code.statements and self.code.is_additive and self.without_change.all_passed:
                return Sensitivity.INSENSITIVE
            return Sensitivity.UNKNOWN
        if self.without_change.failed:
            if self.passing_placeholder:
                return Sensitivity.ACCEPTS_PLACEHOLDER
            # A signature, a constant or a data file can be tested without running any function.
            may_test_other_change = self.code.has_other_changes or not self.code.has_only_body_changes
            if may_test_other_change or self.without_change.timed_out or self._executes_changed_function:
                return Sensitivity.SENSITIVE
            return Sensitivity.NOT_EXECUTED
        if self.without_change.inconclusive:
            return Sensitivity.UNKNOWN
        if not self._executes_changed_function:
            return Sensitivity.NOT_EXECUTED
        # Tests that assert no value do not characterize a refactor, although a crash in broken code fails them.
        if all(has_only_weak_assertions(test) and test.model and test.model.assertions for test in self.tests):
            return Sensitivity.INSENSITIVE
        # Nor do tests that allow several results, since the old and the new behaviour may both be among them.
        if self.code.is_additive and all(map(accepts_alternative_results, self.tests)):
            return Sensitivity.INSENSITIVE
        return self._break_changed_statements()

    def _break_changed_statements(self) -> Sensitivity:
        """Tell a refactor from an untested change, with one run that mutates every changed statement at once."""
        mutants = self._select_decisive_mutants()
        if mutants and not self.is_mutation_enabled:
            return Sensitivity.UNKNOWN
        if mutants:
            files = render_files((mutant.outline, mutant.edit) for mutant in mutants)
            outcome = self.runs.run_on_variant("with the changed statements broken", files, self.runs.tests)
            if outcome.failed:
                return Sensitivity.SENSITIVE
            if outcome.inconclusive:
                return Sensitivity.UNKNOWN
        if any(map(self._has_unmutated_rewrite, self.code.functions)):
            return Sensitivity.UNKNOWN
        return Sensitivity.INSENSITIVE

    def _select_decisive_mutants(self) -> list[Mutant]:
        """Return one mutant for each statement, among those whose failure would be due to the change.

        If the change only adds code, negating a guard or deleting an extended statement breaks the old behaviour
        too. The run on the old code has already shown that the tests do not need those additions.
        """
        modified_functions = {changed.function for changed in self.code.functions if changed.old_function}
        extended_statements = {changed.statement for changed in self.code.statements if changed.extends_old_statement}
        mutant_by_statement: dict[Statement, Mutant] = {}
        for mutant in self.mutants:
            breaks_old_code = mutant.operator in BRANCH_OPERATORS or mutant.statement in extended_statements
            if not (self.code.is_additive and breaks_old_code and mutant.statement.function in modified_functions):
                mutant_by_statement.setdefault(mutant.statement, mutant)
        return list(mutant_by_statement.values())

    def _has_unmutated_rewrite(self, changed_function: FunctionChange) -> bool:
        """Whether the function was rewritten in a way that no mutant can break: in a declaration, or by deletion."""
        if not changed_function.is_rewrite:
            return False
        statements = [
            changed for changed in self.code.statements if changed.statement.function is changed_function.function
        ]
        if not statements:
            return True
        executed_statements = filter(self.may_be_executed, statements)
        return any(not generate_mutants(changed.outline, changed.statement) for changed in executed_statements)
