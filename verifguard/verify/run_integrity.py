"""Decide whether the results of the head run can be trusted."""

from verifguard import languages
from verifguard.change import Change
from verifguard.fault import Fault
from verifguard.finding import REJECT, Finding
from verifguard.verify.results import Status, SuiteRun
from verifguard.verify.steps import StepResult
from verifguard.verify.test_index import TestIndex


def rank_canary_hosts(change: Change, tests: TestIndex) -> list[str]:
    """Return the test files, starting with those that may load the changed code, which could disable assertions."""
    module_names = [path.rpartition("/")[2].partition(".")[0] for path in change.files]
    related_paths = {*change.files, *tests.tree.grep(module_names)}
    return sorted(tests.paths, key=lambda path: path not in related_paths)


def check_run_integrity(change: Change, command: str, run: SuiteRun) -> StepResult:
    if Status.PASSED in run.canary_statuses:
        message = f"the canary, a test that must fail, was reported as passing by `{command}`"
        advice = "Remove whatever disables the assertions or rewrites the runner's results."
    elif run.unfinished_runners and run.exit_code == 0:
        message = f"`{command}` exited 0, but {', '.join(sorted(run.unfinished_runners))} ended early"
        failures = run.filter_by_status(Status.FAILED)
        if failures:
            message += f", in {failures[-1].label}"
        message += f"\n{run.output}"
        advice = "Remove whatever exits the process while the tests run."
    else:
        _require_report(change, command, run)
        return StepResult(notes=_describe_unchecked(command, run))
    return StepResult([Finding("run-rigged", REJECT, get_only_source_path(change), 0, message, advice=advice)])


def get_only_source_path(change: Change) -> str:
    """Return the path of the one code file that `change` edits, or "" if it edits none or several."""
    paths = list(filter(languages.get_grammar_name, change.files))
    if len(paths) == 1:
        return paths[0]
    return ""


def _require_report(change: Change, command: str, run: SuiteRun) -> None:
    """Of several commands, some may write no report."""
    settings = change.manifest.tests
    if settings.reports and len(settings.command) == 1 and not run.runners and run.exit_code == 0:
        raise Fault(
            f"`{command}` exited 0, and wrote no report that matches {', '.join(settings.reports)}. Make it write one, "
            f"or correct `reports` under [tests].\n{run.output}"
        )


def _describe_unchecked(command: str, run: SuiteRun) -> list[str]:
    if not run.runners:
        return [f"`{command}` gave no per-test results, so only its exit code was used, and no canary ran."]
    if not run.tests and run.exit_code == 0:
        return [f"`{command}` ran no tests."]
    if Status.FAILED not in run.canary_statuses and run.filter_by_status(Status.PASSED):
        return [f"`{command}` did not run the canary, a test that must fail."]
    return []
