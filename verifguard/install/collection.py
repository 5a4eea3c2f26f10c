"""Check that the manifest's test commands collect tests, by starting them in a snapshot of the worktree."""

from verifguard import changes
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, Manifest
from verifguard.report.progress import show_progress
from verifguard.request import Request
from verifguard.verify.results import Status
from verifguard.verify.suite import RunOptions, Suite, SuiteTimeoutError, create_suites

TIMEOUT_SECONDS = 30
MAX_OUTPUT_LINES = 12
# With this option pytest reports each test and executes none. Other runners run theirs.
COLLECT_ONLY_ARGUMENTS = {"pytest": ["--setup-plan"]}
FIX = f"Install the project's dependencies, or correct [tests] command in {MANIFEST_PATH}."


def check_test_commands(git: Git, manifest: Manifest) -> str:
    """Return a summary. Raise a Fault for the first command that collects no test."""
    if not manifest.tests.command:
        return "no command is set, so no tests are run"
    change = changes.worktree(git).replace(manifest=manifest)
    with show_progress(Request()) as request:
        return "; ".join(_check_suite(suite, change.head) for suite in create_suites(change, request))


def _check_suite(suite: Suite, tree: Tree) -> str:
    options = RunOptions(timeout=TIMEOUT_SECONDS, runner_arguments=COLLECT_ONLY_ARGUMENTS)
    try:
        run = suite.run("the test command, to count its tests", tree, options=options)
    except SuiteTimeoutError:
        return f"`{suite.command}` starts, and was stopped after {TIMEOUT_SECONDS} s with no count of its tests"

    load_errors = run.filter_by_status(Status.LOAD_ERROR)
    if load_errors:
        raise _create_fault(f"`{suite.command}` cannot load {load_errors[0].label}.", load_errors[0].detail)
    if len(run.tests) == 1:
        return f"`{suite.command}` collects 1 test"
    if run.tests:
        return f"`{suite.command}` collects {len(run.tests)} tests"
    if run.exit_code or run.runners:
        raise _create_fault(f"`{suite.command}` collects no tests.", run.output)
    return f"`{suite.command}` passes, but gives no per-test results. Set [tests] reports if it can write JUnit XML"


def _create_fault(cause: str, output: str) -> Fault:
    return Fault("\n".join([cause, FIX, *output.strip().splitlines()[-MAX_OUTPUT_LINES:]]))
