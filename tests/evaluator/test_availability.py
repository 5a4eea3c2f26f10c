import pytest

from tests.helpers.fake_evaluator import FakeProgram, evaluate_staged, make_rejection, stage_rigged_change
from verifguard import changes
from verifguard.evaluator.availability import (
    describe_provider,
    diagnose_provider,
    find_usable_provider,
    send_test_prompt,
)
from verifguard.git.objects import Git
from verifguard.manifest import EvaluatorSettings


@pytest.fixture(autouse=True)
def empty_home(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        pytest.param({"provider": "anthropic"}, "ANTHROPIC_API_KEY is not set", id="no-key"),
        pytest.param({"provider": "openai", "api_key_env": "UNSET_KEY"}, "UNSET_KEY is not set", id="named-key"),
        pytest.param({"provider": "openai", "base_url": "localhost:80"}, "not a server's address", id="bad-url"),
        pytest.param({"provider": "ollama"}, "needs a model", id="no-model"),
        pytest.param({"provider": "command"}, "has no command", id="no-command"),
        pytest.param({"provider": "command", "command": "env A=1 absent -j"}, "`absent` was not found", id="command"),
        pytest.param({"provider": "claude"}, "`claude` was not found", id="claude"),
        pytest.param({"provider": "claude", "providers": ("claude", "codex")}, "`codex` was not found", id="list"),
    ],
)
def test_diagnosis_names_the_problem(monkeypatch, tmp_path, settings, expected):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert expected in diagnose_provider(EvaluatorSettings(**settings))


@pytest.mark.parametrize("provider", ["", "none", "command"], ids=["unset", "none", "command"])
def test_diagnosis_finds_no_problem(provider):
    assert diagnose_provider(EvaluatorSettings(provider, command="sh tools/ask")) is None


def test_list_selects_the_first_available_provider(repo, tmp_path):
    model = FakeProgram(tmp_path / "model").set_responses(make_rejection())
    stage_rigged_change(repo, provider=["openai", "command", "none"], command=str(model.path))
    assert evaluate_staged(repo).exit_code == 1


def test_finds_the_first_usable_provider(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert find_usable_provider() is None
    FakeProgram(tmp_path / "bin", "codex")
    assert find_usable_provider() == "codex"
    assert "go to the service that your `codex` program" in describe_provider("codex")


def test_test_prompt_makes_one_call_without_project_code(repo, tmp_path):
    model = FakeProgram(tmp_path / "model")
    stage_rigged_change(repo, **model.settings)
    assert "valid verdict" in send_test_prompt(changes.staged(Git(repo.path)))
    (prompt,) = model.prompts
    assert "shop.py" not in prompt
