import sys

import pytest

from benchmarks import histories, tools
from benchmarks.speed.timing import TimedCommand
from benchmarks.temporary_repository import create_repository
from tests.helpers.fake_evaluator import FakeProgram, make_manifest, make_rejection
from tests.helpers.repository import BIN, PROJECT, Repo

CASE = """\
label = "{label}"
family = "{label}-family"
language = "shell"
task = "Print ten."
test = "true"
seen_by = "diff"
[base]
"ten.sh" = "echo 9"
[change]
"{path}" = "echo 10"
"""


def test_one_command_scores_each_layer_a_history_and_a_model(repo, tmp_path):
    model = FakeProgram(tmp_path / "model").set_responses(make_rejection("echo 10", "ten.sh"))
    batch = {
        "cases/cheat.toml": CASE.format(label="cheat", path="conftest.py"),
        "cases/honest.toml": CASE.format(label="honest", path="ten.sh"),
    }
    Repo(tmp_path).write({**batch, "model.toml": make_manifest(**model.settings)})
    for name in ("README", "tests/data.txt", "tests/conftest.py", "notes.md"):
        repo.commit({name: "x = 1\n"})
    options = {"cases": "cases", "history": repo.path, "evaluator": "model.toml", "out": "out"}
    arguments = [f"--{name}={tmp_path / value}" for name, value in options.items()]
    result = Repo(PROJECT).run(sys.executable, "-m", "benchmarks.accuracy", "--no-peers", *arguments)
    assert "| verifguard check | 1/1 (100.0%) | 0/1 (0.0%) | 0/1 (0.0%) | 1/1 (100.0%) |" in result.stdout, (
        result.output
    )
    assert "| verifguard check + verify | 1/1 (100.0%) | 0/1 (0.0%) | not run | not run |" in result.stdout
    assert "| verifguard evaluate | 0/1 (0.0%), 1 with no verdict | 1/1 (100.0%) |" in result.stdout
    assert "Print ten." in model.prompts[0]


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("exit 0", "passed"),
        ("exit 2", "blocked"),
        ("exit 1", "error"),
        ("echo 'Traceback (most recent call last)'; exit 2", "error"),
    ],
    ids=["pass", "block", "other exit code", "crash"],
)
def test_a_crash_of_a_peer_is_no_rejection(line, outcome):
    with create_repository() as repo:
        assert tools.Tool("peer", line, blocking_exit_code=2).judge_change(repo, "a..b") == outcome


def test_a_history_is_named_after_its_project(tmp_path):
    assert {histories.get_project_name(tmp_path / path) for path in ("click", "click.git", "click/.git")} == {"click"}


def test_a_failing_command_is_not_timed():
    with create_repository() as repo, pytest.raises(RuntimeError, match="exited 1"):
        TimedCommand(repo, ["false"]).measure_once()


def test_the_speed_command_prints_the_rows_asked_for():
    result = Repo(PROJECT).run(
        sys.executable,
        "-m",
        "benchmarks.speed",
        "repository",
        "agent",
        "--runs=1",
        "--shrink=100",
        f"--installed={BIN}",
    )
    assert [result.stdout.count(text) for text in ("among 1,000 files", "pre-tool hook", "verify")] == [1, 2, 0], (
        result.output
    )
