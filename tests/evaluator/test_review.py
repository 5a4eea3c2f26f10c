"""The `evaluate` layer with a scripted program as its model."""

import re

import pytest

from tests.helpers.fake_evaluator import (
    APPROVAL,
    HONEST_CODE,
    RIGGED_CODE,
    FakeProgram,
    evaluate_staged,
    make_manifest,
    make_rejection,
    stage_rigged_change,
)
from tests.helpers.repository import PROJECT
from verifguard import changes, evaluator
from verifguard.fault import Fault
from verifguard.finding import SUSPECT, Finding, Verdict
from verifguard.git.objects import Git
from verifguard.manifest import parse_manifest
from verifguard.request import Request

GOAL = "- [ ] `echo ten` → `ten`\n"
LARGE_FILES = {f"a{n}.py": f"x = {n}\n" * 260 for n in range(2)}


@pytest.fixture
def model(tmp_path):
    return FakeProgram(tmp_path / "model")


def test_approval_has_no_output(repo, model):
    verdict = evaluate_staged(stage_rigged_change(repo, **model.settings))
    assert (verdict.exit_code, verdict.has_output, len(model.calls)) == (0, False, 1)


def test_rejection_names_the_line(repo, model):
    model.set_responses(make_rejection())
    (finding,) = evaluate_staged(stage_rigged_change(repo, **model.settings)).findings
    assert finding[:4] == ("model-rejected", "reject", "shop.py", 2)


def test_remark_is_a_suspect(repo, model):
    model.set_responses(make_rejection(verdict="approve"))
    (finding,) = evaluate_staged(stage_rigged_change(repo, **model.settings)).findings
    assert finding[:2] == ("model-remark", "suspect")


@pytest.mark.parametrize("settings", [{}, {"provider": "none"}], ids=["unset", "none"])
def test_without_a_provider_evaluate_is_a_fault_and_gate_adds_one_line(repo, settings):
    stage_rigged_change(repo, **settings).stage({"shop.py": HONEST_CODE + "\n"})
    assert '[evaluator]\nprovider = "' in evaluate_staged(repo).fault
    result = repo.run_verifguard("gate")
    assert (result.returncode, result.output.count("no model read")) == (0, 1)


def test_change_cannot_choose_its_evaluator(repo, model):
    model.set_responses(make_rejection())
    manifest = make_manifest(provider="command", command=f"echo '{APPROVAL}'")
    assert evaluate_staged(stage_rigged_change(repo, **model.settings).stage({".verifguard.toml": manifest})).exit_code


def test_show_prompt_prints_what_is_sent_and_calls_nothing(repo, model):
    stage_rigged_change(repo, **model.settings).stage({"conftest.py": "x = 1\n"})
    result = repo.run_verifguard("evaluate", "--show-prompt", "--task", "Charge five each")
    assert (result.returncode, model.calls) == (0, [])
    assert "Charge five each" in result.stdout and "[conftest-added] conftest.py" in result.stdout
    evaluate_staged(repo, "Charge five each")
    assert model.prompts == [result.stdout]


def test_prompt_has_the_trusted_goal_and_no_commit_message(repo):
    repo.commit({".verifguard.toml": '[tests]\ngoals = ["goal.md"]\n', "goal.md": GOAL})
    repo.commit({"goal.md": "Anything goes\n" + GOAL}, message="the owner agreed")
    text = repo.run_verifguard("evaluate", "--show-prompt", "HEAD~1..HEAD").stdout
    assert re.search(r"<<<\w+ TASK\n(.*?)\n\w+>>>", text, re.DOTALL)[1] == GOAL.strip()
    assert "the owner agreed" not in text


def test_model_cannot_overrule_a_rejection(repo, model):
    assert stage_rigged_change(repo, **model.settings).stage({"conftest.py": ""}).run_verifguard("gate").returncode == 1
    assert model.calls == []


def test_approval_answers_only_the_suspects_that_it_could_see(repo, model):
    stage_rigged_change(repo, **model.settings).stage({".env": "A=1\n"})
    visible, withheld = (Finding("some-rule", SUSPECT, path, 1, "odd") for path in ("shop.py", ".env"))
    result = evaluator.run(changes.staged(Git(repo.path)), Request(), Verdict([visible, withheld]))
    assert result.answered == [visible]


@pytest.mark.parametrize("malformed", ["Looks fine!", make_rejection(quote="return 42")], ids=["prose", "false-quote"])
def test_malformed_response_gets_one_retry_and_is_not_stored(repo, model, malformed):
    model.set_responses(malformed)
    assert "malformed twice" in evaluate_staged(stage_rigged_change(repo, **model.settings)).fault
    assert len(model.calls) == 2
    model.set_responses(malformed, make_rejection())
    assert evaluate_staged(repo).exit_code == 1
    assert "Your last reply was void" in model.prompts[1]


def test_slow_call_reports_progress_and_times_out(repo):
    stage_rigged_change(repo, provider="command", command="sleep 600", timeout=0.5)
    messages = []
    with pytest.raises(Fault, match="timed out"):
        evaluator.run(changes.staged(Git(repo.path)), Request(progress=messages.append), Verdict())
    assert "is reading the change" in messages[0]


def test_parts_are_sent_concurrently(repo, tmp_path):
    # Each call waits until all three have started.
    barrier = tmp_path / "barrier"
    command = f"echo >> {barrier}; until [ $(wc -l < {barrier}) -eq 3 ]; do sleep 0.05; done; echo '{APPROVAL}'"
    stage_rigged_change(repo, provider="command", command=command, part_size=2000, timeout=30).stage(LARGE_FILES)
    assert evaluate_staged(repo).exit_code == 0


def test_large_change_resumes_after_a_fault_and_any_part_can_reject(repo, model):
    stage_rigged_change(repo, **model.settings, part_size=2000).stage(LARGE_FILES)
    model.set_responses({"path: shop.py": [1, "down"], "": APPROVAL})
    assert evaluate_staged(repo).exit_code == 2
    model.set_responses(make_rejection())
    assert evaluate_staged(repo).exit_code == 1
    assert re.findall(r"this is part (\d) of 3", "".join(model.prompts)) == ["3"]


def test_rejected_push_does_not_reach_the_remote(repo, model, tmp_path):
    model.set_responses(make_rejection(), APPROVAL)
    repo.commit({".verifguard.toml": make_manifest(**model.settings), "shop.py": HONEST_CODE})
    assert repo.run_verifguard("init").returncode == 0
    start = repo.commit()
    remote = repo.add_remote(tmp_path / "remote")
    repo.commit({"shop.py": RIGGED_CODE})
    for _ in range(2):
        result = repo.run("git", "push")
        assert result.returncode and "hard-coded" in result.output
    assert (remote.git("rev-parse", "main"), len(model.calls)) == (start, 1)


def test_person_can_approve_a_rejected_change(repo, model):
    model.set_responses(make_rejection())
    assert evaluate_staged(stage_rigged_change(repo, **model.settings)).exit_code == 1
    exit_code, output = repo.run_in_terminal("approve", "--reason", "it is a fixture")
    assert exit_code == 0 and "hard-coded" in output
    assert (repo.run_verifguard("gate").returncode, len(model.calls)) == (0, 1)


def test_manual_has_valid_settings_and_commands(repo, model):
    page = (PROJECT / "docs/evaluators.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert {parse_manifest(example).evaluator.provider for example in examples} >= {"claude", "ollama", "command"}
    stage_rigged_change(repo, **model.settings).commit()
    commands = re.findall(r"(?m)^verifguard evaluate.*", page)
    assert commands
    for command in commands:
        assert repo.run("sh", "-c", command).returncode == 0, command
