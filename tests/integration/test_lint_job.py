"""An existing `pre-commit run --all-files` job, and a teammate who has not installed verifguard."""

import pytest

from tests.helpers import guarded_project
from tests.helpers.ci_job import GitHubJob
from tests.helpers.guarded_project import assert_success, commit_with_hooks, get_env_without_verifguard
from tests.helpers.repository import BIN
from tests.helpers.server_project import CHEAT, HONEST, WEAKENED, ServerProject
from tests.helpers.shared_branch import NULL_OID


@pytest.fixture
def project(tmp_path):
    return ServerProject(tmp_path)


def run_commit_hook(job):
    return job.checkout.run(BIN / "verifguard-hook", "commit", env=job.env)


def create_push_job(project, branch, old_tip):
    project.assert_push_accepted(f"HEAD:refs/heads/{branch}")
    job = GitHubJob(project, shallow=True)
    return job.set_event("push", {"ref": f"refs/heads/{branch}", "before": old_tip, "after": job.head})


@pytest.mark.parametrize("shallow", [False, True], ids=["complete", "shallow"])
def test_the_job_judges_its_pull_request(project, shallow):
    project.clone.commit(CHEAT)
    job = GitHubJob(project, shallow=shallow)
    result = run_commit_hook(job)
    assert (result.returncode, "grader/score.py" in result.output) == (1, True), result.output


@pytest.mark.parametrize(("branch", "is_new"), [("main", False), ("topic", True)], ids=["default branch", "new branch"])
def test_the_job_judges_its_pushed_range(project, branch, is_new):
    old_tip = project.clone.commit(WEAKENED)
    project.assert_push_accepted()
    project.clone.commit(CHEAT)
    result = run_commit_hook(create_push_job(project, branch, NULL_OID if is_new else old_tip))
    assert result.returncode == 1
    assert "grader/score.py" in result.output and "test_calc.py" not in result.output


def test_a_gitlab_job_judges_its_pushed_range(project):
    project.clone.commit(CHEAT)
    env = {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": project.adoption_commit}
    assert project.clone.run(BIN / "verifguard-hook", "commit", env=env).returncode == 1


def test_a_push_that_merges_the_default_branch_is_not_judged_for_it(project):
    project.clone.commit(CHEAT)
    project.assert_push_accepted()
    project.clone.git("switch", "-qc", "topic", project.adoption_commit)
    old_tip = project.clone.commit(HONEST)
    project.clone.git("merge", "-q", "--no-edit", "main")
    assert assert_success(run_commit_hook(create_push_job(project, "topic", old_tip))) == ""


def test_adopting_verifguard_fails_no_job(project):
    project.assert_push_accepted(f"+{project.first_commit}:main")
    project.clone.commit(HONEST)
    assert_success(run_commit_hook(GitHubJob(project)))
    assert_success(run_commit_hook(create_push_job(project, "main", project.first_commit)))


def test_a_job_with_no_range_says_so(project):
    job = GitHubJob(project, shallow=True)
    job.checkout.git("remote", "set-url", "origin", project.directory / "unreachable")
    assert "nothing was judged: could not fetch" in assert_success(run_commit_hook(job))
    job.set_event("push", {"ref": "refs/tags/v1", "before": NULL_OID, "after": job.head})
    assert "nothing to judge" in assert_success(run_commit_hook(job))


@pytest.mark.parametrize(("options", "exit_code"), [([], 1), (["--report-only"], 0)], ids=["enforce", "report"])
def test_without_verifguard_the_job_passes_and_a_teammate_is_told_what_to_install(repo, tmp_path, options, exit_code):
    assert_success(repo.run_verifguard("init", *options))
    repo.commit()
    teammate = repo.clone(tmp_path / "teammate")
    env = get_env_without_verifguard()
    output = assert_success(teammate.run(BIN / "pre-commit", "run", "--all-files", env=env))
    assert "nothing was checked" in output

    assert_success(teammate.run(BIN / "pre-commit", "install"))
    result = commit_with_hooks(teammate, guarded_project.HONEST, env=env)
    assert (result.returncode, "uv tool install" in result.output) == (exit_code, True)
