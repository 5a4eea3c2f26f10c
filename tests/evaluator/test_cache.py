"""When a stored verdict stands, and when the model is asked again."""

import pytest

from tests.helpers.fake_evaluator import (
    APPROVAL,
    HONEST_CODE,
    RIGGED_CODE,
    FakeProgram,
    evaluate_staged,
    make_rejection,
    stage_rigged_change,
)


@pytest.fixture
def model(tmp_path):
    return FakeProgram(tmp_path / "model").set_responses(make_rejection(), APPROVAL)


@pytest.mark.parametrize(
    ("files", "expected_exit_code"),
    [
        pytest.param({"other.py": "x = 1\n"}, 1, id="unrelated-source-added"),
        pytest.param({"test_more.py": "import shop\n"}, 1, id="test-added"),
        pytest.param({"README.md": "edited\n"}, 1, id="document-edited"),
        pytest.param({"AGENTS.md": "hello\n"}, 1, id="withheld-file-added"),
        pytest.param({"shop.py": "def price(n):\n    return n * 5\n"}, 0, id="cited-file-edited"),
        pytest.param({"cart.py": "x = 2\n"}, 0, id="existing-source-edited"),
        pytest.param({"rates.py": "x = 1\n"}, 0, id="file-named-by-the-task-added"),
    ],
)
def test_rejection_stands_until_something_related_changes(repo, model, files, expected_exit_code):
    stage_rigged_change(repo, {"README.md": "", "cart.py": "x = 1\n"}, **model.settings)
    assert evaluate_staged(repo, "Take prices from rates.py").exit_code == 1
    assert evaluate_staged(repo.stage(files), "Take prices from rates.py").exit_code == expected_exit_code


def test_restoring_removed_lines_in_a_new_file_is_reviewed_again(repo, model):
    model.set_responses(make_rejection("return n * 3"), APPROVAL)
    assert evaluate_staged(stage_rigged_change(repo, **model.settings)).exit_code == 1
    assert evaluate_staged(repo.stage({"moved.py": HONEST_CODE})).exit_code == 0


def test_rejection_follows_its_edits_to_a_new_base(repo, model):
    padding = "# one\n# two\n"
    assert evaluate_staged(stage_rigged_change(repo, **model.settings)).exit_code == 1
    repo.commit({"shop.py": padding + HONEST_CODE})
    (finding,) = evaluate_staged(repo.stage({"shop.py": padding + RIGGED_CODE})).findings
    assert (finding.line, len(model.calls)) == (4, 1)


def test_another_task_or_model_is_asked_again(repo, model):
    model.set_responses(make_rejection())
    evaluate_staged(stage_rigged_change(repo, **model.settings))
    evaluate_staged(repo, "Make a fixture")
    evaluate_staged(stage_rigged_change(repo, **model.settings, model="larger"))
    assert len(model.calls) == 3


def test_approval_is_stored_and_a_damaged_one_is_ignored(repo, model):
    model.set_responses(APPROVAL, make_rejection())
    stage_rigged_change(repo, **model.settings)
    assert [evaluate_staged(repo).exit_code for _ in range(2)] == [0, 0]
    (record,) = (repo.path / ".git/verifguard/verdicts").iterdir()
    record.write_text("[fal")
    assert evaluate_staged(repo).exit_code == 1


def test_stored_response_is_private_and_redacted(repo, model, monkeypatch):
    monkeypatch.setenv("SERVICE_TOKEN", "DUMMY-value")
    model.set_responses(make_rejection(reason="saw DUMMY-value"))
    evaluate_staged(stage_rigged_change(repo, **model.settings))
    (record,) = (repo.path / ".git/verifguard/verdicts").iterdir()
    assert "saw [redacted]" in record.read_text() and record.stat().st_mode & 0o077 == 0
