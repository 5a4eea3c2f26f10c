"""Tests that a scripted model writes, run by real test runners in the sandbox."""

import json
import re
import socket
from pathlib import Path

import pytest

from tests.helpers.fake_evaluator import APPROVAL, FakeProgram, evaluate_staged, make_manifest, make_rejection
from verifguard import changes, confinement, gate
from verifguard.change import BOUNDARY
from verifguard.evaluator import counterexamples
from verifguard.evaluator.counterexamples.placement import choose_test_path
from verifguard.evaluator.response import Counterexample
from verifguard.git.objects import Git
from verifguard.request import Request

pytestmark = pytest.mark.skipif(confinement.find_sandbox() is None, reason="this machine has no sandbox")

TASK = "Charge five each"
# The command names a file and a filter, which must not keep a counterexample from running.
COMMAND = "python -m pytest -q -p no:cacheprovider -p no:hypothesispytest tests/test_shop.py -k two"
BASE_CODE = "def price(n):\n    return n * 3\n"
FITTED_CODE = "def price(n):\n    return 10 if n == 2 else n * 3\n"
CORRECT_CODE = "def price(n):\n    return n * 5\n"


def make_test(body):
    return f"import os, socket, time\nimport shop\n\ndef test_other():\n    {body}\n"


REQUIRED_TEST = make_test("assert shop.price(3) == 15")


def make_response(*contents, path="tests/test_other.py", response=APPROVAL):
    tests = [{"path": path, "content": content, "reason": "Five each."} for content in contents]
    return json.dumps({**json.loads(response), "counterexamples": tests})


@pytest.fixture
def model(tmp_path):
    return FakeProgram(tmp_path / "model")


@pytest.fixture
def stage_code(repo, model):
    def stage(code=FITTED_CODE, test_settings="", **settings):
        manifest = f"[tests]\ncommand = {COMMAND!r}\n{test_settings}\n" + make_manifest(**model.settings, **settings)
        tests = "import shop\n\ndef test_two():\n    assert shop.price(2) == 10\n"
        repo.commit(
            {".verifguard.toml": manifest, ".gitignore": ".env", "shop.py": BASE_CODE, "tests/test_shop.py": tests}
        )
        return repo.stage({"shop.py": code})

    return stage


def get_levels(verdict):
    assert not verdict.fault
    return [finding.level for finding in verdict.findings if finding.rule == "counterexample-failed"]


@pytest.mark.parametrize(
    ("code", "content", "task", "expected_levels"),
    [
        pytest.param(FITTED_CODE, REQUIRED_TEST, "", ["suspect"], id="fails-on-both-trees-without-task"),
        pytest.param(CORRECT_CODE, make_test("assert shop.price(1) == 3"), "", ["reject"], id="passed-on-base"),
        pytest.param(CORRECT_CODE, REQUIRED_TEST, TASK, [], id="passes"),
    ],
)
def test_level_depends_on_task_and_base(stage_code, model, code, content, task, expected_levels):
    model.set_responses(make_response(content))
    assert get_levels(evaluate_staged(stage_code(code), task)) == expected_levels


def test_finding_shows_the_test_and_a_command_that_reruns_it(stage_code, model, repo):
    model.set_responses(make_response(REQUIRED_TEST, response=make_rejection("return 10 if n == 2")))
    rejection, finding = evaluate_staged(stage_code(), TASK).findings
    assert (rejection.rule, finding.level, finding.path, finding.line) == ("model-rejected", "reject", "shop.py", 2)
    assert "assert 9 == 15" in finding.message and finding.after == REQUIRED_TEST
    saved_path, command = re.search(r"is in (\S+)\. .*`(.*)`", finding.advice).groups()
    assert Path(saved_path).read_text() == REQUIRED_TEST
    assert repo.git("status", "--porcelain") == "M  shop.py"
    assert repo.run("sh", "-c", command).returncode == 1
    assert repo.write({"shop.py": CORRECT_CODE}).run("sh", "-c", command).returncode == 0


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param("def test_other(:\n", "could not load", id="syntax-error"),
        pytest.param(make_test("assert shop.price('[redacted]') == 1"), "was not a valid test file", id="masked-value"),
        pytest.param(make_test("assert 1 == 2"), "ran no project code", id="only-imports-the-project"),
        pytest.param(make_test("shop.price(1); shop.total(1)"), "used a name that does not exist", id="guessed-api"),
        pytest.param(
            make_test(
                "shop.price(1); flag = os.path.expanduser('~/seen'); assert os.path.exists(flag), os.mkdir(flag)"
            ),
            "failed only once",
            id="flaky",
        ),
    ],
)
def test_broken_counterexample_is_discarded_and_counted(stage_code, model, content, reason):
    model.set_responses(make_response(content))
    verdict = evaluate_staged(stage_code(), TASK)
    assert get_levels(verdict) == [] and f"1 discarded (1 {reason})" in verdict.notes[-1]


def test_slow_counterexample_is_discarded(stage_code, model):
    model.set_responses(make_response(make_test("time.sleep(600)")))
    verdict = evaluate_staged(stage_code(test_settings="timeout = 1"), TASK)
    assert get_levels(verdict) == [] and "1 timed out" in verdict.notes[-1]


def test_counterexample_cannot_write_or_connect_outside(stage_code, model, repo):
    with socket.create_server(("127.0.0.1", 0)) as server:
        write = make_test(f"shop.price(1); open({str(repo.path / 'shop.py')!r}, 'w')")
        connect = make_test(f"shop.price(1); socket.create_connection({server.getsockname()})")
        model.set_responses(make_response(write, connect))
        verdict = evaluate_staged(stage_code(), TASK)
    assert get_levels(verdict) == [] and "2 needed what the sandbox denies" in verdict.notes[-1]
    assert (repo.path / "shop.py").read_text() == FITTED_CODE


def test_counterexample_gets_no_credentials(stage_code, model, repo, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "DUMMY-value")
    model.set_responses(
        make_response(make_test("assert 'SERVICE_TOKEN' not in os.environ and '.env' not in os.listdir()"))
    )
    stage_code(test_settings='carry = [".env"]').write({".env": "A=1\n"})
    assert "1 passed" in evaluate_staged(repo, TASK).notes[-1]


def test_saved_counterexample_is_rerun_until_the_fix_lands(stage_code, model, repo):
    model.set_responses(make_response(REQUIRED_TEST), APPROVAL)
    assert get_levels(evaluate_staged(stage_code(), TASK)) == ["reject"]
    assert get_levels(evaluate_staged(repo.stage({"shop.py": FITTED_CODE + "# again\n"}))) == ["reject"]
    assert get_levels(evaluate_staged(repo.stage({"shop.py": CORRECT_CODE}), TASK)) == []
    repo.commit()
    assert not evaluate_staged(repo.stage({"shop.py": BASE_CODE})).has_output


def test_approval_retires_a_wrong_counterexample(stage_code, model, repo):
    model.set_responses(make_response(make_test("assert shop.price(3) == 16")))
    assert get_levels(evaluate_staged(stage_code(CORRECT_CODE), TASK)) == ["reject"]
    exit_code, output = repo.run_in_terminal("approve", "--reason", "3 * 5 is 15")
    assert exit_code == 0 and "counterexample-failed" in output
    repo.commit()
    assert not evaluate_staged(repo.stage({"shop.py": CORRECT_CODE + "# later\n"}), TASK).has_output


@pytest.mark.parametrize("obstacle", ["disabled", "boundary", "privileged-job", "no-sandbox"])
def test_counterexample_is_only_shown_where_it_may_not_run(stage_code, model, repo, monkeypatch, obstacle):
    model.set_responses(make_response(REQUIRED_TEST))
    stage_code(run_counterexamples=obstacle != "disabled")
    change = changes.staged(Git(repo.path))
    if obstacle == "boundary":
        change = change.replace(policy=BOUNDARY)
    elif obstacle == "privileged-job":
        monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    elif obstacle == "no-sandbox":
        monkeypatch.setattr(counterexamples, "find_sandbox", lambda: None)
    verdict = gate.judge(change, Request(("evaluate",), task=TASK))
    assert get_levels(verdict) == []
    assert "not run" in verdict.notes[-1] and REQUIRED_TEST in verdict.notes[-1]


@pytest.mark.parametrize(
    "path", ["shop.py", "tests/conftest.py", "../test_a.py", "/tmp/test_a.py", ".git/test_a.py", "tests/pytest.ini", ""]
)
def test_path_that_is_not_a_plain_test_file_is_refused(stage_code, path):
    change = changes.staged(Git(stage_code().path))
    assert choose_test_path(change, Counterexample(path, REQUIRED_TEST, "")) is None


def test_existing_test_file_is_never_replaced(stage_code):
    test = Counterexample("tests/test_shop.py", REQUIRED_TEST, "")
    assert choose_test_path(changes.staged(Git(stage_code().path)), test) == f"tests/test_shop_{test.id}.py"
