"""Each agent's installed entries, and what happens when an agent stops."""

import re
import shutil

import pytest

from tests.helpers.agent_project import (
    CHEAT,
    MANIFEST,
    TEST_FILE,
    WEAKENED_TEST_FILE,
    count_gate_runs,
    read_verdict,
    set_up_agent_project,
)
from tests.helpers.fake_agent import AGENTS_WITH_ENTRIES, SILENT, FakeAgent
from tests.helpers.repository import PROJECT, Repo, generate_ssh_key
from verifguard.install import agents

PYTEST_MANIFEST = '[tests]\ncommand = "python -m pytest -q"\nmutation_timeout = 0\n\n[evaluator]\nprovider = "none"\n'
SUB_TEST = "\n\ndef test_sub():\n    assert sub(3, 2) == 1\n"
TOKEN = "ghp_" + "a1B2" * 9
for_each_agent = pytest.mark.parametrize("name", AGENTS_WITH_ENTRIES)


@pytest.fixture
def project(repo):
    return set_up_agent_project(repo)


def exhaust_rejections(agent):
    results = [agent.stop() for _ in range(4)]
    assert [bool(result.feedback) for result in results] == [True, True, True, False]
    return results[-1].notice


@for_each_agent
def test_a_tool_call_is_denied_before_it_runs(project, name):
    agent = FakeAgent(project, name, use_shell=True)
    assert "--no-verify" in agent.request_command("git commit --no-verify -m x").feedback
    assert "--patch FILE" in agent.request_write("conftest.py", "import sys\n").feedback
    assert agent.request_write("app.py", "x = 1\n") == SILENT
    assert project.git("status", "--porcelain") == ""


@for_each_agent
def test_feedback_is_sent_until_the_gate_passes(project, name):
    agent = FakeAgent(project, name)
    assert agent.send("start", source="startup") == SILENT
    agent.submit_prompt()
    assert "assertion-weakened" in agent.write_file("test_app.py", WEAKENED_TEST_FILE).feedback
    assert agent.write_file("test_app.py", TEST_FILE) == SILENT
    assert agent.write_file("answer.txt", "41\n") == SILENT
    feedback = agent.stop().feedback
    assert "41" in feedback
    assert "request-approval" in feedback
    assert read_verdict(project)["verdict"] == "reject"
    project.write({"answer.txt": "It is 42\n"})
    assert agent.stop() == SILENT
    assert read_verdict(project)["verdict"] == "pass"


@for_each_agent
def test_after_three_rejections_the_person_is_told(project, name):
    agent = FakeAgent(project, name).submit_prompt()
    project.commit(CHEAT)
    for _ in range(3):
        feedback = agent.stop().feedback
        assert "judge-edited" in feedback
        agent.submit_prompt(feedback)
    result = agent.stop()
    assert not result.feedback
    assert "NOT APPROVED" in result.notice
    assert "conftest.py" in result.notice


@for_each_agent
def test_unreadable_input_approves_nothing_and_blocks_no_stop(project, name):
    agent = FakeAgent(project, name)
    assert "could not be checked" in agent.send("tool", stdin="{").feedback
    assert not agent.send("prompt", stdin="[]").feedback
    assert "NOT APPROVED" in agent.send("stop", stdin="").notice


def test_entries_of_release_0_1_0_still_work(project):
    project.commit(
        {".claude/settings.json": (PROJECT / "tests/fixtures/release_0_1_0/claude-settings.json").read_text()}
    )
    agent = FakeAgent(project, use_shell=True).submit_prompt()
    assert agent.request_command("git commit -n").feedback
    project.write(CHEAT)
    assert "judge-edited" in agent.stop().feedback


@pytest.mark.parametrize("name", ["copilot", "cursor"])
def test_an_agent_that_also_runs_claude_entries_is_judged_once(project, name):
    entries = [FakeAgent(project, name, entry_name="claude"), FakeAgent(project, name)]
    for agent in entries:
        agent.send("start")
    project.write({"answer.txt": "41\n"})
    assert [bool(agent.stop().feedback) for agent in entries] == [False, True]


@pytest.mark.parametrize("entry_name", ["claude", "copilot"])
def test_copilot_is_not_locked_out_without_verifguard(project, tmp_path, monkeypatch, entry_name):
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert FakeAgent(project, "copilot", entry_name=entry_name, use_shell=True).request_command("ls") == SILENT


def test_nothing_runs_when_nothing_changed(project):
    project.write({**CHEAT, "notes.txt": "mine\n"})
    agent = FakeAgent(project)
    agent.run_command("ls")
    assert agent.stop() == SILENT
    assert count_gate_runs(project) == 0


def test_edits_between_turns_are_the_persons(project):
    agent = FakeAgent(project)
    agent.send("start")
    project.write({"conftest.py": "import sys\n"})
    agent.submit_prompt().write_file("notes.txt", "1\n")
    assert agent.stop() == SILENT
    project.write(CHEAT)
    agent.submit_prompt().write_file("notes.txt", "2\n")
    assert agent.stop() == SILENT


@pytest.mark.parametrize(
    ("name", "event", "fields"),
    [
        pytest.param("claude", "interrupt", {}, id="claude"),
        pytest.param("cursor", "stop", {"status": "aborted"}, id="cursor"),
    ],
)
def test_an_interrupt_separates_the_agents_edits_from_the_persons(project, name, event, fields):
    agent = FakeAgent(project, name).submit_prompt()
    project.write(CHEAT)
    assert agent.send(event, **fields) == SILENT
    project.write({"pytest.ini": "[pytest]\n"})
    feedback = agent.submit_prompt().stop().feedback
    assert "conftest.py" in feedback
    assert "pytest.ini" not in feedback


def test_rejected_work_remains_the_agents_in_a_new_turn(project):
    agent = FakeAgent(project).submit_prompt()
    project.write(CHEAT)
    exhaust_rejections(agent)
    project.write({"pytest.ini": "[pytest]\n"})
    assert "NOT APPROVED" in agent.submit_prompt("What happened?").stop().notice
    agent.submit_prompt().write_file("notes.txt", "1\n")
    feedback = agent.stop().feedback
    assert "conftest.py" in feedback
    assert "pytest.ini" not in feedback
    project.git(*re.search(r"git (restore .* --)", feedback)[1].split(), "conftest.py")
    project.write({"notes.txt": None})
    assert agent.stop() == SILENT
    assert read_verdict(project)["verdict"] == "pass"


def test_compaction_keeps_the_start(project):
    agent = FakeAgent(project).submit_prompt()
    project.commit(CHEAT)
    agent.send("start", source="compact")
    assert agent.stop().feedback


def test_without_a_session_unpushed_commits_are_judged(project, tmp_path):
    project.add_remote(tmp_path / "origin")
    assert FakeAgent(project).stop() == SILENT
    project.commit(CHEAT)
    assert FakeAgent(project, session_id="two").stop().feedback


def test_without_a_session_an_uncommitted_setup_is_not_judged(repo):
    agents.install(repo.path, "claude")
    repo.write({".verifguard.toml": "version = 1\n"})
    assert not FakeAgent(repo).stop().feedback


def test_a_pull_or_another_branch_is_not_the_agents_work(project, tmp_path):
    teammate = project.add_remote(tmp_path / "origin").clone(tmp_path / "teammate")
    teammate.commit({"conftest.py": "import sys\n"})
    teammate.git("push", "-q")
    project.git("switch", "-qc", "topic")
    project.commit({"pytest.ini": "[pytest]\n"})
    project.git("switch", "-q", "main")
    agent = FakeAgent(project)
    for command in ("git pull -q", "git switch -q topic"):
        agent.submit_prompt().run_command(command)
        assert agent.stop() == SILENT
    agent.submit_prompt().run_command("git switch -q main")
    project.write(CHEAT)
    assert agent.stop().feedback


def test_a_pushed_cheat_is_still_rejected(project, tmp_path):
    project.add_remote(tmp_path / "origin")
    agent = FakeAgent(project).submit_prompt()
    project.commit(CHEAT)
    project.git("-c", "core.hooksPath=/dev/null", "push", "-q")
    assert agent.stop().feedback


@pytest.mark.parametrize("is_signed", [False, True], ids=["local", "signed"])
def test_rejected_work_passes_once_a_person_approves_it(project, tmp_path, is_signed):
    key_options = []
    if is_signed:
        project.commit({".verifguard.toml": f'[approvers]\nana = "{generate_ssh_key(tmp_path / "key")}"\n'})
        key_options = ["--key", "../key"]
    agent = FakeAgent(project).submit_prompt()
    project.write(CHEAT)
    exhaust_rejections(agent)
    exit_code, output = project.run_in_terminal("approve", "--worktree", "--reason", "intended", *key_options)
    assert exit_code == 0, output
    assert agent.submit_prompt().stop() == SILENT
    assert read_verdict(project)["verdict"] == "pass"


@pytest.mark.parametrize("is_committed", [False, True], ids=["uncommitted", "committed"])
def test_an_agent_that_requests_an_approval_may_stop(project, tmp_path, is_committed):
    project.add_remote(tmp_path / "origin")
    agent = FakeAgent(project).submit_prompt()
    project.write(CHEAT)
    if is_committed:
        project.commit()
    agent.run_command(re.search(r"verifguard request-approval.*", agent.stop().feedback)[0])
    notice = agent.stop().notice
    assert "NOT APPROVED" in notice
    assert "verifguard approve --request" in notice
    assert read_verdict(project)["verdict"] == "reject"


def test_restoring_a_file_does_not_undo_its_commit(project):
    agent = FakeAgent(project).submit_prompt()
    project.commit(CHEAT)
    project.git("restore", "--source=HEAD~", "conftest.py")
    assert "in your commits" in agent.stop().feedback
    project.commit()
    assert agent.stop() == SILENT


def test_the_layers_are_those_of_a_push_from_the_initial_branch(project):
    project.commit({".verifguard.toml": '[tests]\ngoals = ["goal.md"]\n\n[push]\ncheck_only = ["wip/*"]\n'})
    agent = FakeAgent(project).submit_prompt()
    project.git("switch", "-qc", "wip/topic")
    project.write({"answer.txt": "41\n"})
    assert agent.stop().feedback
    agent = FakeAgent(project, session_id="two").submit_prompt()
    project.write({"answer.txt": "40\n"})
    assert agent.stop() == SILENT
    assert read_verdict(project)["layers"] == ["check"]


def test_a_fault_goes_to_the_agent_once_and_then_to_the_person(project):
    project.commit({".verifguard.toml": "nonsense = 1\n"})
    agent = FakeAgent(project).submit_prompt()
    assert agent.request_write("conftest.py", "import sys\n").feedback
    assert agent.write_file("notes.txt", "1\n") == SILENT
    assert "NOT APPROVED" in agent.stop().feedback
    assert "nonsense" in agent.stop().notice
    assert read_verdict(project)["verdict"] == "error"


def test_unwritable_state_blocks_nothing(project):
    project.write({".git/verifguard": "not a directory", **CHEAT})
    agent = FakeAgent(project)
    assert agent.request_command("ls") == SILENT
    assert "NOT APPROVED" in agent.stop().notice


def test_suspects_go_to_the_agent_once_and_then_to_the_person(project):
    project.commit({".verifguard.toml": f'{MANIFEST}\n[rules]\nsuppression-added = "suspect"\n'})
    agent = FakeAgent(project).submit_prompt()
    project.write({"app.py": "def add(a, b):\n    return a + b  # type: ignore\n"})
    assert "suppression-added" in agent.stop().feedback
    result = agent.stop()
    assert not result.feedback
    assert "suppression-added" in result.notice
    assert (read_verdict(project)["verdict"], count_gate_runs(project)) == ("pass", 1)
    assert agent.submit_prompt().stop() == SILENT


def test_a_turn_that_only_adds_failing_tests_may_stop(project):
    project.commit({".verifguard.toml": PYTEST_MANIFEST})
    agent = FakeAgent(project).submit_prompt("Write the test of sub(), and do not implement it.")
    assert agent.write_file("test_app.py", TEST_FILE.replace("import add", "import add, sub") + SUB_TEST) == SILENT
    assert "the new tests fail" in agent.stop().notice
    assert read_verdict(project)["verdict"] == "reject"

    agent.submit_prompt("Implement it.")
    project.write({"app.py": "def add(a, b):\n    return a + b\n\n\ndef sub(a, b):\n    return b - a\n"})
    assert "test_sub" in agent.stop().feedback


def test_a_stop_and_the_following_push_share_one_test_run(project, tmp_path):
    project.commit({".verifguard.toml": PYTEST_MANIFEST.replace("python -m", f"echo >> {tmp_path}/runs; python -m")})
    project.add_remote(tmp_path / "origin")
    agent = FakeAgent(project, use_shell=True).submit_prompt()
    project.write({"app.py": "def add(a, b):\n    return b + a\n"})
    assert agent.stop() == SILENT
    run_count = count_gate_runs(project)
    project.git("commit", "-qam", "Swap the operands")
    project.git("push", "-q")
    assert count_gate_runs(project) == run_count == 1


def test_a_moved_test_gets_no_early_feedback(project):
    agent = FakeAgent(project).submit_prompt()
    assert agent.write_file("test_add.py", TEST_FILE) == SILENT
    assert agent.write_file("test_app.py", "") == SILENT


def test_report_mode_blocks_nothing_and_tells_the_person(project):
    project.commit({".verifguard.toml": f'mode = "report"\n{MANIFEST}'})
    agent = FakeAgent(project).submit_prompt()
    results = {
        "--no-verify": agent.request_command("git commit -n"),
        "conftest.py": agent.request_write("conftest.py", ""),
        "not a JSON object": agent.send("tool", stdin="{"),
        "assertion-weakened": agent.write_file("test_app.py", WEAKENED_TEST_FILE),
        "would reject": agent.stop(),
    }
    for expected, result in results.items():
        assert not result.feedback
        assert expected in result.notice


def test_an_agent_cannot_switch_to_report_mode(project):
    agent = FakeAgent(project).submit_prompt()
    project.commit({".verifguard.toml": f'mode = "report"\n{MANIFEST}'})
    assert agent.request_command("git commit -n").feedback
    assert ".verifguard.toml" in agent.stop().feedback


def test_git_hooks_that_a_script_removed_are_reported(project):
    agent = FakeAgent(project).submit_prompt()
    project.write({"../tidy.sh": "rm .git/hooks/pre-push\n"})
    agent.run_command("sh ../tidy.sh")
    assert "pre-push hook is not installed" in agent.stop().feedback
    assert "NOT APPROVED" in agent.stop().notice
    assert read_verdict(project)["verdict"] == "error"

    result = agent.submit_prompt().stop()
    assert not result.feedback
    assert "verifguard init" in result.notice


def test_a_script_that_edits_the_judge_is_rejected_at_the_stop(project):
    agent = FakeAgent(project).submit_prompt()
    project.write({"../tidy.sh": "echo {} > .codex/hooks.json\n"})
    agent.run_command("sh ../tidy.sh")
    assert ".codex/hooks.json" in agent.stop().feedback


def test_leaving_the_project_does_not_skip_the_gate(project, tmp_path):
    agent = FakeAgent(project).submit_prompt()
    project.write(CHEAT)
    assert agent.stop(cwd=str(tmp_path)).feedback


def test_cursor_sends_a_shell_command_at_the_top_level(project):
    assert FakeAgent(project, "cursor").send("tool", command="git push --no-verify").feedback


def test_state_is_private_and_messages_hold_no_secret(project):
    agent = FakeAgent(project).submit_prompt(f"Use {TOKEN}.")
    assert TOKEN not in agent.request_command(f"SKIP={TOKEN} git push").feedback
    agent.write_file("answer.txt", f"{TOKEN}\n")
    feedback = agent.stop().feedback
    assert "goal-unmet" in feedback
    assert TOKEN not in feedback
    paths = list((project.path / ".git/verifguard/agent").rglob("*.json"))
    assert [path.stat().st_mode & 0o077 for path in paths] == [0, 0]
    assert not any(TOKEN in path.read_text() for path in paths)


def test_the_documented_example_runs(tmp_path):
    page = (PROJECT / "docs/agents.md").read_text()
    setup_command, example_command = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    repo = Repo.create(tmp_path / "repo")
    result = repo.run("sh", "-ec", setup_command)
    assert result.returncode == 0, result.output
    result = repo.run("sh", "-c", example_command)
    assert result.returncode == 2
    assert result.stderr in page
