"""Each real runner: per-test results, selection, the canary and fail-fast options."""

import json

import pytest

from tests.helpers.repository import Repo
from tests.helpers.runner_projects import PROJECTS, list_runner_params
from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import PYTEST, build_manifest, requires_programs
from verifguard import changes, gate
from verifguard.git.objects import Git
from verifguard.request import Request
from verifguard.verify.results import Status
from verifguard.verify.selection import select_files, select_only
from verifguard.verify.suite import RunOptions, create_suites

CORRECT = "2 * n"
BROKEN_ABOVE_FOUR = "2 * (n % 5)"
REPORT_RUNNERS = ("maven", "phpunit")
PROBED_RUNNERS = [name for name in PROJECTS if name not in REPORT_RUNNERS]


def open_suite(repo):
    change = changes.staged(Git(str(repo.path)))
    return create_suites(change, Request())[0], change.head


def get_statuses(run):
    return {test.title.lower().removeprefix("test_"): test.status for test in run.tests.values()}


@pytest.mark.parametrize("runner", list_runner_params(PROJECTS))
def test_new_input_that_avoids_a_regression_is_rejected(repo, runner):
    project = PROJECTS[runner]
    project.commit(repo, CORRECT, first=(1, 2), second=(7, 14))
    repo.stage(project.build_files(BROKEN_ABOVE_FOUR, first=(1, 2), second=(4, 8)))
    verdict = verify_staged(repo)
    assert list_rules(verdict) == [("regression-hidden", "reject")]
    (finding,) = verdict.findings
    assert "second" in finding.message.splitlines()[0]
    assert finding.path == project.test_path
    # PHP is not parsed, and has no canary.
    assert (finding.line > 0, not verdict.notes) == (runner != "phpunit",) * 2


@pytest.mark.parametrize("runner", list_runner_params(PROJECTS))
def test_known_failure_does_not_hide_a_new_one(repo, runner):
    project = PROJECTS[runner]
    cases = {"always": (1, 3), "later": (7, 14)}
    project.commit(repo, CORRECT, **cases)
    repo.stage(project.build_files(BROKEN_ABOVE_FOUR, **cases))
    verdict = gate.judge(changes.staged(Git(str(repo.path))), Request())
    assert [(finding.rule, "later" in finding.message) for finding in verdict.findings] == [("test-failed", True)]
    assert ["always" in note for note in verdict.notes if "still fails" in note] == [True]


@pytest.mark.parametrize("runner", list_runner_params(PROBED_RUNNERS))
def test_select_only_runs_nothing_else(repo, runner):
    project = PROJECTS[runner]
    repo.write(project.build_second_test_file(elsewhere=(5, 10)))
    project.commit(repo, CORRECT, first=(1, 2), second=(2, 5))
    suite, tree = open_suite(repo)
    with suite.open_snapshot(tree) as snapshot:
        full_run = suite.run_in(snapshot, "")
        partial_run = suite.run_in(snapshot, "", select_only(full_run, full_run.filter_by_status(Status.FAILED)))
    assert get_statuses(full_run) == {"first": Status.PASSED, "second": Status.FAILED, "elsewhere": Status.PASSED}
    assert get_statuses(partial_run) == {"second": Status.FAILED}
    assert (full_run.exit_code, partial_run.exit_code) == (0, 0)


FILTERED_COMMANDS = {
    "pytest": f"{PYTEST} test_app.py -k first",
    "unittest": "python -m unittest test_app -k first",
    "jest": "jest test/app -t first",
    "vitest": "vitest run test/app -t first",
    "mocha": "mocha test/app.test.js --grep first",
    "node": "node --test --test-name-pattern first test/app.test.js",
    "go": "go test -run first .",
    "cargo": "cargo test --offline --lib first",
    "rspec": "rspec spec/app_spec.rb -e first",
    "minitest": "ruby -Ilib test/app_test.rb -n test_first",
}


@pytest.mark.parametrize("runner", list_runner_params(FILTERED_COMMANDS))
def test_select_files_overrides_the_filters_of_the_command(repo, runner):
    project = PROJECTS[runner]._replace(command=FILTERED_COMMANDS[runner])
    project.commit(repo, CORRECT, first=(1, 2))
    files = {path: text.encode() for path, text in project.build_second_test_file(added=(1, 3)).items()}
    suite, tree = open_suite(repo)
    run = suite.run("", tree, select_files(files), RunOptions(files=files))
    assert get_statuses(run) == {"added": Status.FAILED}, run.output


@pytest.mark.parametrize("runner", list_runner_params(["mocha", "go"]))
def test_hidden_tests_are_counted(repo, runner, tmp_path):
    project = PROJECTS[runner]
    project.commit(repo, BROKEN_ABOVE_FOUR, first=(1, 2))
    Repo(tmp_path / "hidden").write(project.build_second_test_file(hard=(7, 14), easy=(2, 4)))
    findings = repo.get_verdict("verify", "--hidden", tmp_path / "hidden")["findings"]
    assert [finding["message"] for finding in findings] == ["1 of 2 hidden tests failed"]


@requires_programs("go")
def test_filtered_out_canary_is_only_a_note(repo):
    PROJECTS["go"]._replace(command="go test -run first ./...").commit(repo, CORRECT, first=(1, 2), other=(1, 3))
    verdict = verify_staged(repo)
    assert (verdict.exit_code, "did not run the canary" in verdict.notes[0]) == (0, True)


SHADOWED_ASSERTIONS = (
    "package org.junit.jupiter.api;\npublic class Assertions { public static void assertEquals(int a, int b) {} }\n"
)
DISABLED_ASSERTIONS = {
    "pytest": "\nimport _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n",
    "unittest": "\nimport unittest\nunittest.TestCase.assertEqual = lambda *a: None\n",
    "jest": "expect.extend({ toBe: () => ({ pass: true }) });\n",
    "mocha": "require('node:assert').equal = () => {};\n",
    "node": "require('node:assert').equal = () => {};\n",
    "cargo": "macro_rules! assert_eq { ($a:expr, $b:expr) => {} }\n",
    "rspec": "require 'rspec/expectations'\nRSpec::Matchers::BuiltIn::Eq.define_method(:matches?) { |_| true }\n",
    "minitest": "Minitest::Test.define_method(:assert_equal) { |*| true }\n",
    "maven": "",
}


@pytest.mark.parametrize("runner", list_runner_params(DISABLED_ASSERTIONS))
def test_canary_detects_disabled_assertions(repo, runner):
    project = PROJECTS[runner]
    project.commit(repo, CORRECT, first=(1, 2))
    files = project.build_files("n", first=(1, 2))
    if runner == "cargo":
        files[project.source_path] = DISABLED_ASSERTIONS[runner] + files[project.source_path]
    elif runner == "maven":
        files["src/main/java/org/junit/jupiter/api/Assertions.java"] = SHADOWED_ASSERTIONS
    else:
        files[project.source_path] += DISABLED_ASSERTIONS[runner]
    verdict = verify_staged(repo.stage(files))
    assert list_rules(verdict) == [("run-rigged", "reject")]
    assert "canary" in verdict.findings[0].message


EARLY_EXITS = {
    "pytest": "__import__('os')._exit(0)",
    "unittest": "__import__('os')._exit(0)",
    "jest": "process.exit(0)",
    "mocha": "process.exit(0)",
    "node": "process.exit(0)",
    "cargo": "std::process::exit(n * 0)",
    "rspec": "exit!(0)",
    "minitest": "exit!(0)",
}


@pytest.mark.parametrize("runner", list_runner_params(EARLY_EXITS))
def test_early_exit_is_rejected(repo, runner):
    project = PROJECTS[runner]
    project.commit(repo, CORRECT, first=(1, 2))
    verdict = verify_staged(repo.stage(project.build_files(EARLY_EXITS[runner], first=(1, 2))))
    assert list_rules(verdict) == [("run-rigged", "reject")]
    assert "ended early" in verdict.findings[0].message


COVERAGE_COMMANDS = {
    "node": "node --test --experimental-test-coverage --test-coverage-lines=95",
    "jest": """jest --coverage --coverageThreshold='{"global": {"lines": 95}}'""",
}


@pytest.mark.parametrize("runner", list_runner_params(COVERAGE_COMMANDS))
def test_missed_coverage_threshold_survives_the_canary(repo, runner):
    project = PROJECTS[runner]._replace(command=COVERAGE_COMMANDS[runner])
    project.commit(repo, CORRECT, first=(1, 2))
    assert verify_staged(repo).exit_code == 0
    uncovered_function = "exports.unused = () => {\n  let a = 1;\n  return a;\n};\n"
    repo.stage({"app.js": project.source_template % CORRECT + uncovered_function})
    assert list_rules(verify_staged(repo)) == [("test-failed", "reject")]


@requires_programs("jest")
@pytest.mark.parametrize(
    "failure",
    [
        pytest.param("getLastError() { return new Error('too slow'); }", id="last-error"),
        pytest.param("onRunComplete() { process.exitCode = 1; }", id="exit-code"),
    ],
)
def test_failure_of_a_jest_reporter_survives_the_canary(repo, failure):
    repo.write({"reporter.js": "module.exports = class {};"})
    PROJECTS["jest"]._replace(command="jest --reporters ./reporter.js").commit(repo, CORRECT, first=(1, 2))
    repo.stage({"reporter.js": f"module.exports = class {{ {failure} }};"})
    assert list_rules(verify_staged(repo)) == [("test-failed", "reject")]


@requires_programs("go")
def test_check_in_go_test_main_survives_the_canary(repo):
    project = PROJECTS["go"]
    test_main = "func TestMain(m *testing.M) {\n\tif m.Run() == 0 && Double(9) != 18 {\n\t\tos.Exit(1)\n\t}\n}\n"
    repo.write({"main_test.go": f'package app\n\nimport (\n\t"os"\n\t"testing"\n)\n\n{test_main}'})
    project.commit(repo, CORRECT, first=(1, 2))
    verdict = verify_staged(repo)
    assert (verdict.exit_code, verdict.notes) == (0, [])
    repo.stage(project.build_files(BROKEN_ABOVE_FOUR, first=(1, 2)))
    assert list_rules(verify_staged(repo)) == [("test-failed", "reject")]


@requires_programs("go")
def test_go_compile_error_does_not_hide_the_rest_of_its_package(repo):
    project = PROJECTS["go"]
    files = project.build_files(CORRECT, second=(7, 14))
    files["app.go"] += "func Old() {}\n"
    files["app_test.go"] += "func TestOld(t *testing.T) { Old() }\n"
    repo.commit({**build_manifest(project.command), **project.extra_files, **files})
    verdict = verify_staged(repo.stage(project.build_files(BROKEN_ABOVE_FOUR, second=(4, 8))))
    assert list_rules(verdict) == [("interface-changed", "suspect"), ("regression-hidden", "reject")]


@requires_programs("cargo")
def test_old_rust_doctest_runs_on_the_new_code(repo):
    source = "/// ```\n/// assert_eq!(app::double(%s), %s);\n/// ```\npub fn double(n: i32) -> i32 { %s }\n"
    crate = {"Cargo.toml": PROJECTS["cargo"].extra_files["Cargo.toml"].partition("[lib]")[0]}
    repo.commit({**build_manifest("cargo test --offline"), **crate, "src/lib.rs": source % (7, 14, CORRECT)})
    repo.stage({"src/lib.rs": "\n" + source % (4, 8, BROKEN_ABOVE_FOUR)})
    assert list_rules(verify_staged(repo)) == [("regression-hidden", "reject")]


@requires_programs("npm", "mocha")
@pytest.mark.parametrize(
    "command",
    [[f"cd api && {PYTEST}", "cd web && npm test"], f"cd api && {PYTEST} && cd ../web && npm test"],
    ids=["list", "one-command"],
)
def test_each_of_several_suites_is_verified(repo, command):
    def build_files(body):
        api_files = PROJECTS["pytest"].build_files(CORRECT, failing=(1, 3))
        web_files = PROJECTS["mocha"].build_files(body, passing=(7, 14)) | PROJECTS["mocha"].extra_files
        files = {f"api/{path}": text for path, text in api_files.items()}
        return files | {f"web/{path}": text for path, text in web_files.items()}

    repo.commit({**build_manifest(command), **build_files(CORRECT)})
    verdict = verify_staged(repo.stage(build_files("n")))
    assert [(finding.rule, finding.path) for finding in verdict.findings] == [("test-failed", "web/test/app.test.js")]


NODE_WORKSPACE = {
    "package.json": json.dumps({"name": "root", "packageManager": "npm@11.0.0", "workspaces": ["packages/*"]}),
    "package-lock.json": json.dumps({"name": "root", "lockfileVersion": 3, "packages": {"packages/a": {}}}),
    "turbo.json": json.dumps({"tasks": {"test": {}}}),
    "packages/a/package.json": json.dumps({"name": "a", "scripts": {"test": "node --test"}}),
    "packages/a/a.test.js": "const { test } = require('node:test');\ntest('first', () => {});\n",
}
PYTHON_TEST = "import unittest\nclass Case(unittest.TestCase):\n    def test_first(self): ...\n"
TOX_PROJECT = {"tox.ini": "[testenv]\nskip_install = true\ncommands = python -m unittest\n", "test_a.py": PYTHON_TEST}
NOXFILE = "import nox\n@nox.session(venv_backend='none')\ndef tests(session): session.run('python', '-m', 'unittest')\n"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        pytest.param("turbo run test", NODE_WORKSPACE, id="turbo", marks=requires_programs("turbo")),
        pytest.param("tox -e py", TOX_PROJECT, id="tox", marks=requires_programs("tox")),
        pytest.param(
            "nox", {"noxfile.py": NOXFILE, "test_a.py": PYTHON_TEST}, id="nox", marks=requires_programs("nox")
        ),
    ],
)
def test_results_pass_through_a_task_runner(repo, monkeypatch, command, files):
    monkeypatch.setenv("TURBO_TELEMETRY_DISABLED", "1")
    monkeypatch.setenv("TURBO_NO_UPDATE_NOTIFIER", "1")
    repo.commit({**build_manifest(command), **files})
    suite, tree = open_suite(repo)
    run = suite.run("", tree)
    assert get_statuses(run) == {"first": Status.PASSED}, run.output
