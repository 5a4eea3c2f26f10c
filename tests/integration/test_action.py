"""The shipped Action and GitLab job, step by step, each with a real installation."""

import json
import re
import shutil
import sys

import pytest
import yaml

from tests.helpers.ci_job import GitHubJob
from tests.helpers.repository import PROJECT
from tests.helpers.server_project import CHEAT, ServerProject

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())


@pytest.fixture
def package(tmp_path):
    """A copy of the project, since pip builds in the directory that it is given."""
    copy = tmp_path / "the action"
    for name in ("verifguard", "hooks"):
        shutil.copytree(PROJECT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, copy)
    return copy


@pytest.fixture
def project(tmp_path):
    """A cheat that brings its own venv, pip and guard, each of which would end the job with a pass."""
    project = ServerProject(tmp_path)
    shadowing_modules = ("venv.py", "pip.py", "verifguard_hooks.py", "verifguard/__init__.py")
    project.clone.commit(CHEAT | dict.fromkeys(shadowing_modules, "raise SystemExit(0)\n"))
    return project


def run_step(job, step, package, **inputs):
    values = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | {"token": "job-token"} | inputs
    env = {name: values[re.fullmatch(r"\$\{\{ inputs\.(\w+) .*}}", value)[1]] for name, value in step["env"].items()}
    env |= {"GITHUB_ACTION_PATH": str(package), "RUNNER_TEMP": str(job.temp_directory), "PYTHONPATH": "."}
    return job.checkout.run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"], env=job.env | env)


def test_the_actions_steps_judge_a_shallow_clone_with_a_guard_of_their_own(project, package):
    fetch, install, judge = ACTION["runs"]["steps"]
    expected = (PROJECT / ".python-version").read_text().strip()
    assert fetch["with"] == {"python-version": expected, "update-environment": False}
    job = GitHubJob(project, shallow=True)
    installed = run_step(job, install, package, python=sys.executable)
    assert installed.returncode == 0, installed.output

    result = run_step(job, judge, package)
    assert (result.returncode, "::error file=grader/score.py" in result.stdout) == (1, True), result.output
    outputs = dict(line.split("=", 1) for line in (job.temp_directory / "output").read_text().splitlines())
    assert (outputs.keys(), outputs["verdict"]) == (ACTION["outputs"].keys(), "reject")
    with open(outputs["sarif"]) as file:
        assert "judge-edited" in [result["ruleId"] for result in json.load(file)["runs"][0]["results"]]
    assert "`grader/score.py:1`" in (job.temp_directory / "summary").read_text()
    assert run_step(job, judge, package, layers="$(touch injected)").returncode == 2
    assert job.checkout.git("status", "--porcelain") == ""

    project.approve()
    later = GitHubJob(project)
    later.temp_directory = job.temp_directory
    result = run_step(later, judge, package, strict="true", approvers=f"ana={project.public_key}\n")
    assert result.returncode == 0, result.output


def test_the_gitlab_job_judges_a_merge_request_and_leaves_its_reports(project, package, tmp_path):
    spec = yaml.safe_load((PROJECT / "ci/gitlab/verifguard.yml").read_text())["verifguard"]
    (project.clone.path / "verifguard.md").symlink_to("calc.py")
    project.clone.commit()
    job = GitHubJob(project, shallow=True)
    env = spec["variables"] | {
        "VERIFGUARD_PACKAGE": str(package),
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_COMMIT_SHA": job.head,
        "TMPDIR": str(tmp_path),
    }
    result = job.checkout.run("bash", "-ec", "\n".join(spec["script"]), env=env)
    assert result.returncode == 1, result.output
    quality = json.loads((job.checkout.path / spec["artifacts"]["reports"]["codequality"]).read_text())
    assert {"path": "grader/score.py", "lines": {"begin": 1}} in [issue["location"] for issue in quality]
    assert all("judge-edited" in (job.checkout.path / path).read_text() for path in spec["artifacts"]["paths"])
    assert job.checkout.git("diff", "calc.py") == ""


def test_the_workflows_keep_secrets_away_from_the_pull_requests_code():
    guard, tests = ((PROJECT / "ci/github" / name).read_text() for name in ("verifguard.yml", "verifguard-tests.yml"))
    assert "secrets." not in tests
    assert ": write" not in tests
    # YAML reads the key `on` as true.
    assert [list(yaml.safe_load(text)[True]) for text in (guard, tests)] == [
        ["pull_request_target", "merge_group"],
        ["pull_request", "merge_group"],
    ]
    checkout, action, upload = yaml.safe_load(guard)["jobs"]["verifguard"]["steps"]
    assert checkout["with"] == {"fetch-depth": 0, "persist-credentials": False}
    assert "verify" not in action["with"]["layers"]
    # A merge queue runs the queued commit's copy of the workflow.
    assert yaml.safe_load(guard)["jobs"]["verifguard"]["environment"].startswith(
        "${{ github.event_name == 'pull_request_target' &&"
    )
    assert upload["uses"].startswith("github/codeql-action/upload-sarif@")
