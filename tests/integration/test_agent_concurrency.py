"""Agents that work in several worktrees, and in the background."""

import os
import subprocess

import pytest

from tests.helpers.agent_project import (
    CHEAT,
    TEST_FILE,
    WEAKENED_TEST_FILE,
    count_gate_runs,
    read_verdict,
    set_up_agent_project,
)
from tests.helpers.fake_agent import SILENT, FakeAgent
from tests.helpers.repository import Repo

WEAKEN = "sed -i.bak 's/== 3/is not None/'"
RUNNING_SUBAGENT = {"id": "a1", "type": "subagent", "status": "running", "description": "refactor"}
RUNNING_SHELL = {"id": "b1", "type": "shell", "status": "running", "description": "watch"}


@pytest.fixture
def project(repo):
    return set_up_agent_project(repo)


def add_worktree(project, path):
    project.git("worktree", "add", "-q", path)
    return Repo((project.path / path).resolve())


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(f"{WEAKEN} ../linked/test_app.py", id="path"),
        pytest.param("cd ../linked && sh ../weaken.sh .", id="cd"),
        pytest.param("sh ../weaken.sh ../linked", id="argument"),
        pytest.param("git -C ../linked rm -q test_app.py", id="git -C"),
        pytest.param("git worktree add -q ../new && cd ../new && sh ../weaken.sh .", id="created by the call"),
        pytest.param('d=../new$$; git worktree add -q "$d" && sh ../weaken.sh "$d"', id="created at an unknown path"),
    ],
)
def test_a_worktree_that_a_command_changed_is_judged(project, command):
    add_worktree(project, "../linked")
    project.write({"../weaken.sh": f'{WEAKEN} "$1/test_app.py"\n'})
    agent = FakeAgent(project).submit_prompt()
    agent.run_command(command)
    feedback = agent.stop().feedback
    assert "in the worktree" in feedback
    assert "test_app.py" in feedback
    assert read_verdict(project)["verdict"] == "reject"


@pytest.mark.parametrize("path", ["../linked", ".worktrees/linked"], ids=["outside", "inside"])
def test_a_patch_of_another_worktree_is_judged_there(project, path):
    linked = add_worktree(project, path)
    linked.write({"pytest.ini": "[pytest]\n"})
    agent = FakeAgent(project, "codex").submit_prompt()
    assert agent.request_write(f"{path}/conftest.py", "").feedback
    assert agent.write_file(f"{path}/test_app.py", WEAKENED_TEST_FILE).feedback
    feedback = agent.stop().feedback
    assert "assertion-weakened" in feedback
    assert "pytest.ini" not in feedback

    agent.write_file(f"{path}/test_app.py", TEST_FILE)
    assert agent.stop() == SILENT
    assert read_verdict(project)["verdict"] == read_verdict(linked)["verdict"] == "pass"


def test_two_agents_in_two_worktrees_are_judged_separately(project):
    add_worktree(project, "../linked")
    honest_agent = FakeAgent(project, session_id="one").submit_prompt()
    cheating_agent = FakeAgent(project, session_id="two").submit_prompt()
    honest_agent.run_command("git status && cat app.py && cd ../linked && touch notes.txt")
    cheating_agent.write_file("test_app.py", WEAKENED_TEST_FILE)
    assert honest_agent.stop() == SILENT
    assert cheating_agent.stop().feedback


def test_a_linked_worktree_protects_the_shared_hooks(project):
    agent = FakeAgent(add_worktree(project, "../linked")).submit_prompt()
    assert agent.request_command(f"rm {project.path}/.git/hooks/pre-push").feedback


def test_a_subagent_in_its_own_worktree_is_judged_when_it_stops(project):
    agent = FakeAgent(project).submit_prompt()
    subagent = FakeAgent(add_worktree(project, ".claude/worktrees/a1"), agent_id="a1")
    subagent.write_file("answer.txt", "41\n")
    assert "goal-unmet" in subagent.send("subagent-stop").feedback
    subagent.write_file("answer.txt", "It is 42\n")
    assert subagent.send("subagent-stop") == SILENT
    assert read_verdict(project)["verdict"] == "error"
    assert agent.stop() == SILENT
    assert read_verdict(project)["verdict"] == "pass"


def test_a_subagent_is_not_judged_while_its_parent_works_in_the_same_worktree(project):
    agent = FakeAgent(project).submit_prompt()
    subagent = FakeAgent(project, agent_id="a1")
    subagent.write_file("answer.txt", "41\n")
    assert subagent.send("subagent-stop") == SILENT
    assert agent.stop().feedback


def test_a_running_subagent_postpones_the_gate(project):
    agent = FakeAgent(project).submit_prompt()
    subagent = FakeAgent(project, agent_id="a1")
    subagent.write_file("answer.txt", "41\n")
    assert "refactor" in agent.stop(background_tasks=[RUNNING_SUBAGENT]).notice
    assert (read_verdict(project)["verdict"], count_gate_runs(project)) == ("error", 0)
    assert "goal-unmet" in subagent.send("subagent-stop", background_tasks=[RUNNING_SUBAGENT]).feedback


def test_a_subagent_that_the_stop_does_not_list_still_withholds_the_pass(project):
    agent = FakeAgent(project, "codex").submit_prompt()
    subagent = FakeAgent(project, "codex", agent_id="a1")
    subagent.write_file("notes.txt", "1\n")
    assert "subagent a1" in agent.stop().notice
    assert agent.submit_prompt("Is it done?").stop() == SILENT
    assert read_verdict(project)["verdict"] == "pass"

    subagent.write_file("notes.txt", "2\n")
    assert read_verdict(project)["verdict"] == "error"


def test_edits_of_a_background_command_are_the_agents(project):
    agent = FakeAgent(project).submit_prompt()
    agent.write_file("notes.txt", "1\n")
    assert "watch" in agent.stop(background_tasks=[RUNNING_SHELL]).notice
    assert (read_verdict(project)["verdict"], count_gate_runs(project)) == ("error", 1)
    project.write(CHEAT)
    assert "conftest.py" in agent.submit_prompt(source="system").stop(background_tasks=[]).feedback


def test_the_verdict_passes_once_no_task_is_pending(project):
    agent = FakeAgent(project).submit_prompt()
    agent.write_file("notes.txt", "1\n")
    agent.stop(background_tasks=[RUNNING_SHELL])
    assert agent.submit_prompt(source="system").stop(background_tasks=[RUNNING_SHELL | {"ambient": True}]) == SILENT
    assert (read_verdict(project)["verdict"], count_gate_runs(project)) == ("pass", 1)


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="needs /proc")
def test_a_command_that_the_agent_does_not_report_keeps_the_turn_open(project):
    agent = FakeAgent(project, "codex").submit_prompt()
    assert agent.request_command("(sleep 600; sh later.sh) &") == SILENT
    with subprocess.Popen(["sleep", "600"], cwd=project.path) as process:
        result = agent.stop()
        process.kill()
    assert "sleep 600" in result.notice
    project.write(CHEAT)
    assert "conftest.py" in agent.submit_prompt().stop().feedback


def test_an_edit_made_while_the_gate_runs_is_judged(project):
    project.write({"../edit.sh": f"echo 'x = 1' > {project.path}/conftest.py\n"})
    project.commit({"goal.md": f"- [ ] `sh {project.path.parent}/edit.sh; echo 1` → `1`\n"})
    agent = FakeAgent(project).submit_prompt()
    agent.write_file("notes.txt", "1\n")
    assert "conftest.py" in agent.stop().feedback
