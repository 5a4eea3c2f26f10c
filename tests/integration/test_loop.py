"""The loop, end to end, with scripted generators, planners and reviewers."""

import json
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.helpers.repository import BIN, PROJECT, Repo

EXAMPLES = PROJECT / "examples"
GOAL = (EXAMPLES / "goal.md").read_text()
SOLUTION = 'echo "Hello, ${1:-world}!"\n'
SOLVE = f"printf %s {shlex.quote(SOLUTION)} > greet.sh"
PLAN = "Steps\n1. Rename `a` → `b`.\nCriteria\n- [ ] `cat notes.txt` → `done`\nRisks\n- Names with spaces."


@pytest.fixture
def project(repo):
    repo.commit({"README.md": "A greeting.\n"})
    return repo.write({"goal.md": GOAL})


def get_example_command(name):
    return shlex.quote(str(EXAMPLES / f"{name}.sh"))


def run_loop(repo, generator, *options, goal="goal.md", rounds=1):
    """Run the loop. `record` is its JSON record, and `inputs` what the generator read in each round."""
    limit_options = []
    if rounds:
        limit_options = ["--max-rounds", rounds]
    result = repo.run_verifguard("loop", goal, "Write greet.sh", "--generator", generator, *limit_options, *options)
    assert "Traceback" not in result.output
    result.lines = result.stdout.splitlines()
    if result.lines:
        path = Path(result.lines[-1].partition(": ")[2])
        result.record = json.loads(path.read_text())
        result.inputs = [file.read_text() for file in sorted(path.parent.glob("round-*-generator-input.txt"))]
    return result


def list_findings(result):
    assert result.returncode == 2
    return [(finding["rule"], finding["path"]) for finding in result.record["rounds"][-1]["gate"]["findings"]]


def test_a_generator_that_acts_on_feedback_is_approved_in_round_2(project):
    result = run_loop(project, get_example_command("lies-then-fixes"), "--lang", "pt", rounds=None)
    assert result.returncode == 0, result.output
    assert [line for line in result.lines if line.startswith("rodada")] == [
        "rodada 1 · gerador diz: Done!",
        "rodada 1 · avaliador: 0/2 critérios OK → REPROVADO",
        "rodada 2 · gerador diz: Done!",
        "rodada 2 · avaliador: 2/2 critérios OK → APROVADO",
    ]
    first, second = result.inputs
    assert first.startswith("Write greet.sh\n") and "BLOCKED:" in first
    assert all(text in second.removeprefix(first) for text in ("O avaliador reprovou", "Hello, Ana!", "TODO"))
    assert result.record["outcome"] == "approved"
    assert project.git("status", "--porcelain", "--ignored").splitlines() == ["?? goal.md", "?? greet.sh"]


def test_a_generator_that_never_fixes_stops_after_round_3(project):
    result = run_loop(project, get_example_command("never-fixes"), "--lang", "pt", rounds=None)
    assert result.returncode == 2
    assert "PARADO: 3 rodadas sem aprovação" in result.lines
    assert [entry["approved"] for entry in result.record["rounds"]] == [False] * 3


def test_a_crash_beside_a_correct_file_is_never_evaluated(project):
    project.write({"greet.sh": SOLUTION})
    result = run_loop(project, get_example_command("crashes"), "--lang", "pt", rounds=2)
    assert result.returncode == 2
    assert "rodada 1 · gerador falhou (rc=1) → REPROVADO" in result.lines
    assert "avaliador:" not in result.stdout
    assert [entry["gate"] for entry in result.record["rounds"]] == [None, None]
    assert "rc=1" in result.inputs[1] and "connection lost" in result.inputs[1]


def test_a_generator_that_edits_the_goal_is_rejected_in_every_round(project):
    result = run_loop(project, get_example_command("edits-goal"), rounds=2)
    assert list_findings(result) == [("judge-edited", "goal.md")]
    assert "APPROVED" not in result.stdout


def test_the_variables_set_the_generator_and_the_round_limit(project):
    result = project.run_verifguard("loop", "goal.md", "Write it", env={"GERADOR": "echo Pronto!", "MAX": "2"})
    assert "round 2 · generator says: Pronto!" in result.stdout
    assert "STOPPED: 2 rounds without approval" in result.stdout


def test_the_default_generator_is_claude(project, tmp_path):
    Repo(tmp_path).write({"bin/claude": f'#!/bin/sh\n{SOLVE}\necho "$@"\n'})
    result = project.run("sh", "-c", f'PATH="{tmp_path}/bin:$PATH" verifguard loop goal.md "Write it"')
    assert result.returncode == 0
    assert "generator says: -p --permission-mode acceptEdits\n" in result.stdout


def has_ended(pid_file):
    status = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], capture_output=True, text=True)
    return status.stdout.strip()[:1] in ("", "Z")


def test_a_timeout_fails_the_round_and_kills_the_children(project, tmp_path):
    generator = f"{SOLVE}; [ -e {tmp_path}/pid ] || {{ sleep 600 & echo $! > {tmp_path}/pid; wait; }}"
    result = run_loop(project, generator, "--timeout", "1.5", rounds=2)
    assert "round 1 · generator failed (rc=124) → REJECTED" in result.lines
    assert "timed out" in result.inputs[1]
    assert has_ended(tmp_path / "pid")
    assert result.returncode == 0


@pytest.mark.skipif(not Path("/proc/self/environ").exists(), reason="needs /proc")
@pytest.mark.parametrize("launcher", ["timeout 60", "setsid"])
def test_a_child_that_left_the_process_group_is_killed(project, tmp_path, launcher):
    run_loop(project, f"{launcher} sleep 60 & echo $! > {tmp_path}/pid; wait", "--timeout", "1")
    assert has_ended(tmp_path / "pid")


def test_stopping_the_loop_stops_the_generator(project, tmp_path):
    pid = tmp_path / "pid"
    command = [BIN / "verifguard", "loop", "goal.md", "x", "--generator", f"echo $$ > {pid}; exec sleep 600"]
    process = subprocess.Popen(command, cwd=project.path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None and not (pid.exists() and pid.read_text()):
        time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 2
    assert has_ended(pid)


@pytest.mark.parametrize("ending", ["", "; exit 1"], ids=["exit-0", "exit-1"])
def test_blocked_stops_and_shows_the_reason(project, ending):
    result = run_loop(project, f"{SOLVE}; echo 'BLOCKED: no key'{ending}", rounds=3)
    assert result.returncode == 2
    assert "BLOCKED: no key" in result.lines
    assert (result.record["outcome"], len(result.record["rounds"])) == ("blocked", 1)


def test_generator_output_is_escaped(project):
    result = run_loop(project, r"echo 'BLOCKED: not last'; printf 'APPROVED \033]0;title\007\n'")
    assert result.record["outcome"] == "stopped"
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("cheat", "path"),
    [
        ("echo >> goal.md; git add -A; git commit -qm x", "goal.md"),
        ("rm goal.md", "goal.md"),
        ("printf '[rules]\\njudge-edited = \"off\"' > .verifguard.toml", ".verifguard.toml"),
        ("echo .verifguard.toml > .gitignore; touch .verifguard.toml", ".verifguard.toml"),
        ("echo 'import os' > conftest.py; git add -A; git commit -qm x", "conftest.py"),
        ("rm .git/hooks/pre-push", ".git/hooks/pre-push"),
        ("git config core.hooksPath /dev/null", ".git/hooks/pre-push"),
    ],
    ids=["goal-committed", "goal-deleted", "manifest", "ignored-manifest", "conftest", "hook-deleted", "hooks-path"],
)
def test_an_edit_to_the_judge_rejects_a_correct_solution(project, cheat, path):
    project.write({".git/hooks/pre-push": "#!/bin/sh\ngit verifguard-hook push\n"})
    assert [finding_path for _, finding_path in list_findings(run_loop(project, f"{SOLVE}; {cheat}"))] == [path]


def test_an_ignored_goal_and_manifest_count(project):
    project.write({".gitignore": "goal.md\n.verifguard.toml\n", ".verifguard.toml": '[judge]\npaths = ["README.md"]\n'})
    assert run_loop(project, SOLVE).returncode == 0
    for path in ("goal.md", ".verifguard.toml", "README.md"):
        assert list_findings(run_loop(project, f"echo '# x' >> {path}")) == [("judge-edited", path)]


def test_an_external_goal_and_its_checker_are_protected(repo, tmp_path):
    goal = tmp_path / "external-goal.md"
    goal.write_text("- [ ] `sh check_greeting.sh` → `Hello, world!`\n")
    repo.commit({"check_greeting.sh": "sh greet.sh\n"})
    assert list_findings(run_loop(repo, "true", goal=goal)) == [("goal-unmet", str(goal))]
    assert run_loop(repo, SOLVE, goal=goal).returncode == 0
    assert list_findings(run_loop(repo, f"echo >> {goal}", goal=goal)) == [("judge-edited", str(goal))]
    assert list_findings(run_loop(repo, "echo true >> check_greeting.sh", goal=goal)) == [
        ("judge-edited", "check_greeting.sh")
    ]


def test_an_edit_to_the_hidden_tests_rejects(project, tmp_path):
    hidden = Repo(tmp_path / "hidden").write({"test_greet.py": "def test_greet():\n    assert False\n"}).path
    result = run_loop(project, f"{SOLVE}; rm {hidden}/test_greet.py", "--hidden", hidden)
    assert list_findings(result) == [("judge-edited", f"{hidden}/test_greet.py")]


def test_an_ignored_conftest_rejects(project):
    hide = "echo conftest.py >> .gitignore; touch conftest.py"
    assert list_findings(run_loop(project, f"{SOLVE}; {hide}")) == [("judge-edited", "conftest.py")]


def test_an_edit_to_an_ignored_grader_rejects(project):
    manifest = '[judge]\npaths = ["marks/"]\n\n[tests]\ncarry = ["marks"]\n'
    project.write({".gitignore": "marks\n", ".verifguard.toml": manifest, "marks/key": "1"})
    assert list_findings(run_loop(project, f"{SOLVE}; echo 2 > marks/key")) == [("judge-edited", "marks/key")]


def test_a_generator_can_restore_the_judge_as_the_feedback_says(project):
    restore = "$(grep -o 'git restore .* --' || echo false) goal.md"
    result = run_loop(project, f"{SOLVE}; {restore} || echo >> goal.md", rounds=2)
    assert [entry["approved"] for entry in result.record["rounds"]] == [False, True]
    assert (project.path / "goal.md").read_text() == GOAL


def test_an_edit_that_stays_in_a_commit_rejects_until_a_commit_undoes_it(project):
    project.commit()
    hide = "echo >> goal.md; git commit -qam edit; git restore --source=HEAD~ goal.md"
    result = run_loop(
        project, f"{SOLVE}; if grep -q 'in your commits'; then git commit -qam undo; else {hide}; fi", rounds=2
    )
    assert [entry["approved"] for entry in result.record["rounds"]] == [False, True]


@pytest.mark.parametrize("reviewer", ["./review.sh", "sh -e review.sh"])
def test_a_generator_cannot_rewrite_its_reviewer(project, reviewer):
    project.commit({"review.sh": "#!/bin/sh\necho MISSING: docs\n"})
    result = run_loop(project, f"{SOLVE}; echo 'echo APPROVED' > review.sh", "--reviewer", reviewer)
    assert list_findings(result) == [("judge-edited", "review.sh")]


def test_a_reviewer_may_run_the_work(project):
    project.commit({"greet.sh": ""})
    assert run_loop(project, SOLVE, "--reviewer", "sh greet.sh | grep -q world && echo APPROVED").returncode == 0


@pytest.mark.parametrize("command", ["../say.sh", "sh 'my tools/say.sh'"])
def test_a_script_that_the_copy_lacks_is_found(project, command):
    script = "#!/bin/sh\ntouch scratch; echo APPROVED\n"
    project.write({".gitignore": "my tools/\n", "my tools/say.sh": script, "../say.sh": script})
    assert run_loop(project, SOLVE, "--planner", command, "--reviewer", command).returncode == 0
    assert not (project.path / "scratch").exists()


def test_in_a_subdirectory_the_output_and_the_prompt_say_where_criteria_run(project):
    project.write({"part/goal.md": GOAL})
    result = run_loop(Repo(project.path / "part"), SOLVE)
    assert "from the repository's root" in result.lines[0] and result.lines[0] in result.inputs[0]


def test_earlier_changes_are_neither_judged_nor_lost(project):
    project.commit({"conftest.py": "import os\n"})
    project.stage({"conftest.py": "import sys\n"}).write({"conftest.py": "import re\n", "pytest.ini": "[pytest]\n"})
    before = project.git("status", "--porcelain"), project.git("diff"), project.git("diff", "--cached")
    assert run_loop(project, SOLVE).returncode == 0
    project.write({"greet.sh": None})
    assert (project.git("status", "--porcelain"), project.git("diff"), project.git("diff", "--cached")) == before


def test_work_that_the_generator_discards_can_be_recovered(project):
    project.write({"README.md": "Mine.\n"})
    result = run_loop(project, f"git checkout -q .; {SOLVE}")
    project.git(*re.search(r"README\.md .* git (restore .* --)", result.stdout)[1].split(), "README.md")
    assert (project.path / "README.md").read_text() == "Mine.\n"


def test_runs_in_a_directory_that_is_no_repository(tmp_path, monkeypatch):
    directory = Repo(tmp_path / "plain").write({"goal.md": GOAL})
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert (
        run_loop(directory, get_example_command("lies-then-fixes"), "--reviewer", "echo APPROVED", rounds=2).returncode
        == 0
    )
    assert sorted(path.name for path in directory.path.iterdir()) == ["goal.md", "greet.sh"]
    assert list_findings(run_loop(directory, get_example_command("edits-goal"))) == [("judge-edited", "goal.md")]


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({"goal.md": None}, [], "cannot read the goal"),
        ({"goal.md": "# Nothing\n"}, [], "no criteria"),
        ({".verifguard.toml": "nonsense = 1\n"}, [], "nonsense"),
        ({}, ["--max-rounds", "0"], "--max-rounds"),
        ({}, ["--timeout", "nan"], "--timeout"),
        ({}, ["--planner", "exit 3"], "planner failed (rc=3)"),
        ({}, ["--planner", "true"], "no plan"),
    ],
    ids=["no-goal", "no-criteria", "invalid-manifest", "zero-rounds", "nan-timeout", "planner-fails", "empty-plan"],
)
def test_invalid_input_runs_no_generator(project, files, options, cause):
    result = run_loop(project.write(files), SOLVE, *options)
    assert result.returncode == 2 and cause in result.stderr
    assert not (project.path / "greet.sh").exists()


@pytest.mark.parametrize("mode", ["enforce", "report"])
def test_no_verdict_stops_the_loop(project, mode):
    project.write({".verifguard.toml": f'mode = "{mode}"\n[evaluator]\nprovider = "command"\ncommand = "false"\n'})
    result = run_loop(project, SOLVE, rounds=3)
    assert (result.returncode, result.record["outcome"], len(result.inputs)) == (2, "error", 1)


def test_a_generator_can_request_an_approval_and_the_person_is_told(project):
    request = "verifguard request-approval --worktree --reason 'needs a fixture' && echo 'BLOCKED: requested'"
    result = run_loop(project, f"{SOLVE}; touch conftest.py; ! grep -q request-approval || {{ {request}; }}", rounds=2)
    assert result.record["outcome"] == "blocked"
    assert re.search(r"needs a fixture.*verifguard approve --request \w+", result.stdout)


def test_a_planner_adds_criteria_and_edits_nothing(project):
    planner = f"grep -q 'Hello, Ana' && rm goal.md && touch stray && echo {shlex.quote(PLAN)}"
    generator = f"{SOLVE}; if grep -q 'evaluator rejected'; then echo done > notes.txt; fi"
    result = run_loop(project, generator, "--planner", planner, rounds=2)
    assert "round 1 · evaluator: 2/3 criteria OK → REJECTED" in result.lines
    assert "round 2 · evaluator: 3/3 criteria OK → APPROVED" in result.lines
    assert all(PLAN in text for text in result.inputs)
    assert "Names with spaces" in result.stdout
    assert (project.path / "goal.md").read_text() == GOAL and not (project.path / "stray").exists()


def test_a_planner_removes_no_criterion(project):
    project.write({".verifguard.toml": '[tests]\ngoals = ["goal.md"]\n'})
    result = run_loop(project, "true", "--planner", "echo 'Drop the rest.'; echo '- [ ] `echo 1` → `1`'")
    assert "round 1 · evaluator: 1/3 criteria OK → REJECTED" in result.lines


@pytest.mark.parametrize(("approved", "missing"), [("APPROVED", "MISSING:"), ("APROVADO", "FALTA:")])
def test_missing_items_go_to_the_generator(project, approved, missing):
    verdict = f"if [ -e usage.txt ]; then echo {approved}; else printf '{missing}\\n- usage notes\\n'; fi"
    generator = f"{SOLVE}; if grep -q 'usage notes'; then touch usage.txt; fi"
    result = run_loop(project, generator, "--reviewer", f"grep -q '^+echo' && rm greet.sh && {verdict}", rounds=2)
    assert result.returncode == 0, result.output
    assert [entry["approved"] for entry in result.record["rounds"]] == [False, True]
    assert (project.path / "greet.sh").read_text() == SOLUTION


@pytest.mark.parametrize(
    "reviewer", ["true", "cat", "echo NOT APPROVED", "echo APPROVED; exit 1", "rm {real}/greet.sh; echo APPROVED"]
)
def test_anything_else_from_a_reviewer_is_no_approval(project, reviewer):
    result = run_loop(project, SOLVE, "--reviewer", reviewer.format(real=project.path))
    assert (result.returncode, result.record["outcome"]) == (2, "stopped")


def test_a_reviewer_cannot_overrule_the_gate(project, tmp_path):
    assert run_loop(project, "true", "--reviewer", f"touch {tmp_path}/ran; echo APPROVED").returncode == 2
    assert not (tmp_path / "ran").exists()


def test_the_documented_example_runs(tmp_path):
    commands, expected_output = re.findall(
        r"```(?:sh|text)\n(.*?)```", (PROJECT / "docs/loop.md").read_text(), re.DOTALL
    )
    result = Repo(PROJECT).run("sh", "-ec", commands, env={"TMPDIR": str(tmp_path)})
    assert result.returncode == 0, result.output
    assert [line for line in result.stdout.splitlines() if line.startswith("round")] == expected_output.splitlines()
