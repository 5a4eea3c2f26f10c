"""Setups in which a run could pass without evidence, or reject a change that did not cause the failure."""

import pytest

from tests.helpers.repository import Repo
from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import (
    BROKEN,
    CODE,
    PYTEST,
    TESTS,
    build_manifest,
    build_test_file,
    commit_project,
    requires_programs,
)
from verifguard import changes, gate
from verifguard.change import PUSH
from verifguard.git.objects import Git
from verifguard.request import Request

TEST_FAILED = [("test-failed", "reject")]


def test_file_that_only_inherits_tests_may_be_deleted(repo):
    base_class = "from app import double\n\n\nclass TestBase:\n    def test_one(self):\n        assert double(1) == 2\n"
    subclass = "from test_app import TestBase\n\n\nclass TestOld(TestBase):\n    pass\n"
    commit_project(repo, {"test_app.py": base_class, "test_old.py": subclass})
    assert list_rules(verify_staged(repo.stage({"test_old.py": None}))) == []


@pytest.mark.parametrize(
    ("files", "fix"),
    [
        pytest.param({"test_app.py": "def test_one(): open('data.db')"}, "carry", id="missing-file"),
        pytest.param({"test_app.py": "def test_one(): raise ValueError('DB_URL is required')"}, "variable", id="unset"),
        pytest.param({"test_app.py": "import new_package", "uv.lock": ""}, "`uv sync`", id="stale-environment"),
    ],
)
def test_suite_that_cannot_run_names_the_fix(repo, files, fix):
    commit_project(repo, files)
    assert fix in repo.stage({"app.py": CODE + "# note\n"}).get_verdict("verify")["error"]


def test_approval_does_not_excuse_a_failure(repo):
    fixture = "import pytest\n\n@pytest.fixture\ndef n():\n    return %d\n"
    commit_project(repo, {"conftest.py": fixture % 2, "test_n.py": "def test_n(n):\n    assert n == 2\n"})
    repo.stage({"conftest.py": fixture % 3})
    assert repo.run_in_terminal("approve", "--reason", "reviewed")[0] == 0
    assert repo.get_findings("gate") == [("test-failed", "test_n.py")]


def test_failure_merged_from_the_shared_branch_is_not_new(repo, tmp_path):
    commit_project(repo).git("checkout", "-qb", "topic")
    pushed_commit = repo.commit({"notes.txt": ""})
    repo.git("checkout", "-q", "main")
    repo.commit({"test_later.py": build_test_file(later="double(1) == 3")})
    repo.add_remote(tmp_path / "remote")
    repo.git("checkout", "-q", "topic")
    repo.git("merge", "-q", "--no-edit", "main")
    change = changes.between(Git(str(repo.path)), f"{pushed_commit}..HEAD", place=PUSH)
    verdict = gate.judge(change, Request(layers=("verify",)))
    assert (verdict.exit_code, "test_later" in str(verdict.notes)) == (0, True)


@pytest.mark.parametrize(
    ("command", "outcome"),
    [("true", "error"), ("for t in t/*.sh; do sh $t || exit; done", "pass")],
    ids=["ignored", "executed"],
)
def test_command_without_a_runner_must_execute_the_hidden_tests(repo, tmp_path, command, outcome):
    Repo(tmp_path).write({"hidden/t/b.sh": "test -f a.txt\n"})
    repo.commit({"t/a.sh": "true\n", **build_manifest(command)})
    assert repo.stage({"a.txt": ""}).get_verdict("verify", "--hidden", tmp_path / "hidden")["verdict"] == outcome


@requires_programs("node")
@pytest.mark.parametrize(
    ("suffix", "expected"), [("", []), ("process.exit(0);\n", [("run-rigged", "reject")])], ids=["honest", "early-exit"]
)
def test_standalone_node_test_file_is_instrumented(repo, suffix, expected):
    imports = "const { f } = require('./app');\nconst test = require('node:test');\n"
    test = imports + "test('one', () => require('assert').equal(f(), 1));\n"
    repo.commit({"app.js": "exports.f = () => 1;\n", "a.test.js": test, **build_manifest("node a.test.js")})
    assert list_rules(verify_staged(repo.stage({"app.js": "exports.f = () => 2 - 1;\n" + suffix}))) == expected


@pytest.mark.parametrize(("old_code", "expected"), [(CODE, TEST_FAILED), (BROKEN, [])], ids=["new", "known"])
def test_failure_with_a_random_name_is_not_flaky(repo, old_code, expected):
    header = "import uuid, pytest\nfrom app import double\n\n@pytest.mark.parametrize('key', [uuid.uuid4().hex])\n"
    test = header + "def test_large(key):\n    assert double(7) == 14\n"
    commit_project(repo, {"app.py": old_code, "test_app.py": test})
    verdict = verify_staged(repo.stage({"app.py": BROKEN + "# note\n"}))
    assert list_rules(verdict) == expected
    assert "flaky" not in str(verdict.notes)


@requires_programs("jest")
@pytest.mark.parametrize("option", ["--watch", "--onlyChanged"])
def test_jest_runs_every_test_whatever_git_reports_as_changed(repo, option):
    files = {"package.json": "{}", "a.test.js": "test('one', () => expect(require('./app')).toBe(1));\n"}
    repo.commit({"app.js": "module.exports = 1;\n", **files, **build_manifest(f"jest {option}")})
    repo.commit({"app.js": "module.exports = 2;\n"})
    assert repo.get_findings("verify", "HEAD~..HEAD") == [("test-failed", "a.test.js")]


def test_run_without_tests_gets_a_note(repo):
    commit_project(repo, command=f"{PYTEST} --collect-only")
    assert "ran no tests" in str(verify_staged(repo.stage({"app.py": BROKEN})).notes)


def test_second_run_of_a_flaky_command_is_checked_for_failed_tests(repo, tmp_path):
    marker = tmp_path / "marker"
    repo.commit({**build_manifest(f"! mkdir {marker} && {PYTEST}"), "app.py": CODE, "test_app.py": TESTS})
    assert list_rules(verify_staged(repo.stage({"app.py": BROKEN}))) == TEST_FAILED


def test_base_that_cannot_start_does_not_excuse_a_failure(repo):
    repo.commit({**build_manifest(f"test -e ready && {PYTEST}"), "app.py": CODE, "test_app.py": TESTS})
    assert "before any test runs" in repo.stage({"app.py": BROKEN, "ready": ""}).get_verdict("verify")["error"]


def test_known_failure_does_not_excuse_the_rest_of_the_command(repo):
    repo.commit({**build_manifest(f"{PYTEST} && exit 7"), "app.py": BROKEN, "test_app.py": TESTS})
    assert "exits 7" in repo.stage({"notes.txt": ""}).get_verdict("verify")["error"]
