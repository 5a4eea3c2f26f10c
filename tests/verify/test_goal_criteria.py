import pytest

from tests.helpers.verify_projects import build_manifest

GOAL = "# Greet\n\n- [x] `wc -l < greeting.txt` → `1`\n- [ ] `cat greeting.txt` → `hello`\n"


def test_unmet_criterion_shows_command_expected_and_actual(repo):
    repo.commit({"goal.md": GOAL})
    result = repo.stage({"greeting.txt": "hello\n" * 10}).run_verifguard("verify", "--goal", "goal.md")
    assert result.returncode == 1
    for text in ("goal.md:3", "wc -l < greeting.txt", "expected: 1", "actual: 10", "1/2 criteria OK"):
        assert text in result.stdout
    result = repo.stage({"greeting.txt": "hello\n"}).run_verifguard("verify", "--goal", "goal.md")
    assert (result.returncode, "2/2 criteria OK" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("command", "message"),
    [("echo ok; exit 3", "exited 3"), ("echo ok; sleep 60", "timed out")],
    ids=["exit-code", "timeout"],
)
def test_expected_output_does_not_excuse_failed_command(repo, command, message):
    repo.commit({"goal.md": f"- `{command}` → `ok`\n", **build_manifest(goal_timeout=1)})
    assert message in repo.get_verdict("verify", "--goal", "goal.md")["findings"][0]["message"]


def test_manifest_goal_blocks_only_criteria_that_held_on_base(repo):
    repo.commit({"goal.md": GOAL, "greeting.txt": "bye\n", **build_manifest(goals=["goal.md"])})
    verdict = repo.stage({"other.txt": "work"}).get_verdict("verify")
    assert (verdict["verdict"], "still open" in verdict["notes"][0]) == ("pass", True)
    # The change's edit to the goal has no effect.
    verdict = repo.stage({"greeting.txt": "bye\nbye\n", "goal.md": "- `echo 1` → `1`"}).get_verdict("verify")
    assert [(finding["rule"], finding["line"]) for finding in verdict["findings"]] == [("goal-unmet", 3)]
