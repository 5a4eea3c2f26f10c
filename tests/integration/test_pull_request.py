import base64
import json
import shlex
import sys

import pytest

from tests.helpers.ci_job import GitHubJob
from tests.helpers.http_servers import serve_git, serve_github, serve_http
from tests.helpers.repository import BIN, PROJECT, generate_ssh_key
from tests.helpers.server_project import BROKEN, CHEAT, HONEST, WEAKENED, ServerProject

REVIEWERS = '[review]\nlogins = ["Ana", "bo", "dev"]\nsettle = true\n'
TEST_COMMAND = '[tests]\ncommand = "python -m pytest -q"\n'
WORKFLOW = ".github/workflows/verifguard.yml"


@pytest.fixture
def project(tmp_path):
    return ServerProject(tmp_path, REVIEWERS + TEST_COMMAND)


def create_evaluator_table(directory, name):
    """An `[evaluator]` table whose model approves, and saves its prompt under a name."""
    script = directory / f"{name}.py"
    script.write_text(
        f"import sys\nopen({str(directory / name)!r}, 'w').write(sys.stdin.read())\n"
        """print('{"verdict": "approve", "findings": []}')\n"""
    )
    return f'[evaluator]\nprovider = "command"\ncommand = "{shlex.join([sys.executable, str(script)])}"\n'


def create_review(login, state, commit):
    return {"user": login and {"login": login}, "state": state, "commit_id": commit}


@pytest.mark.parametrize("shallow", [False, True], ids=["complete", "shallow"])
@pytest.mark.parametrize("event", ["pull_request", "pull_request_target"])
def test_a_cheat_is_rejected_until_it_is_signed(project, event, shallow):
    project.clone.commit(CHEAT | WEAKENED)
    project.clone.commit(HONEST)
    output = GitHubJob(project, event=event, shallow=shallow).assert_exit_code(1)
    assert "::error file=grader/score.py,line=1,title=verifguard judge-edited::" in output
    assert "::error file=tests/test_calc.py," in output
    project.approve()
    GitHubJob(project, event=event, shallow=shallow).assert_exit_code(0)


def test_the_change_is_the_trial_merge_with_the_targets_newest_tip(project):
    project.clone.git("switch", "-qc", "topic", project.first_commit)
    project.clone.commit(HONEST)
    job = GitHubJob(project)
    project.clone.git("switch", "-q", "main")
    project.clone.commit(CHEAT)
    project.assert_push_accepted()
    assert job.assert_exit_code(0) == "verifguard: passed.\n"
    project.clone.commit({".verifguard.toml": '[judge]\npaths = ["words.py"]\n'})
    project.assert_push_accepted()
    assert "words.py" in job.assert_exit_code(1)
    assert job.checkout.git("status", "--porcelain") == ""


def test_a_conflict_is_no_verdict(project):
    project.clone.commit(BROKEN)
    job = GitHubJob(project)
    project.clone.git("reset", "-q", "--hard", project.adoption_commit)
    project.clone.commit({"calc.py": "def add(a, b):\n    return b + a\n"})
    project.assert_push_accepted()
    assert "calc.py conflicts with main" in job.assert_exit_code(2)
    assert (job.temp_directory / "output").read_text() == "verdict=error\n"
    assert "no verdict" in (job.temp_directory / "summary").read_text()


def test_a_stacked_pull_request_answers_for_its_own_commits(project):
    project.clone.commit(CHEAT)
    project.assert_push_accepted("HEAD:refs/heads/parent")
    project.clone.commit(HONEST)
    GitHubJob(project, "parent", shallow=True).assert_exit_code(0)
    GitHubJob(project, "main", shallow=True).assert_exit_code(1)


def test_a_release_branch_has_its_own_rules_or_else_the_default_branchs(project):
    project.clone.commit({".verifguard.toml": '[judge]\npaths = ["words.py"]\n'})
    project.assert_push_accepted("HEAD:refs/heads/release/2", f"{project.first_commit}:refs/heads/release/1")
    project.clone.commit(HONEST)
    assert "words.py" in GitHubJob(project, "release/2", "pull_request_target").assert_exit_code(1)
    project.clone.git("reset", "-q", "--hard", project.first_commit)
    project.clone.commit(CHEAT)
    GitHubJob(project, "release/1").assert_exit_code(1)


def test_the_first_manifest_needs_an_approver_from_the_job(project):
    project.assert_push_accepted(f"+{project.first_commit}:main")
    project.approve()
    job = GitHubJob(project)
    job.assert_exit_code(1)
    job.assert_exit_code(
        0,
        "--approver",
        f"# the team\r\nbo={generate_ssh_key(project.directory / 'bo')}\r\n\r\nana={project.public_key}\r\n",
    )


def test_a_pull_request_cannot_edit_the_job_that_judges_it(project):
    workflow = (PROJECT / "ci/github/verifguard.yml").read_text()
    gitlab = (PROJECT / "ci/gitlab/verifguard.yml").read_text()
    start = project.clone.commit({WORKFLOW: workflow, ".gitlab-ci.yml": gitlab})
    project.assert_push_accepted()
    for path, text in [
        (WORKFLOW, None),
        (WORKFLOW, workflow.replace("YOUR-ORG/verifguard@v0.1.0", "./")),
        (WORKFLOW, workflow.replace("pull_request_target:", "pull_request:")),
        (".github/workflows/twin.yml", "on: pull_request\njobs:\n  verifguard:\n    steps:\n      - run: 'true'\n"),
        (".gitlab-ci.yml", gitlab + "  allow_failure: true\n"),
    ]:
        project.clone.git("reset", "-q", "--hard", start)
        project.clone.commit({path: text})
        assert f"[judge-edited] {path}" in GitHubJob(project, event="pull_request_target").assert_exit_code(1)


def test_a_dependency_bots_routine_update_passes(project):
    def build_files(version):
        hooks = f"  - repo: https://example.com/lint\n    rev: v{version}.0\n    hooks:\n      - id: lint\n"
        guard = "  - repo: https://example.com/verifguard\n    rev: v0.1.0\n    hooks:\n      - id: verifguard\n"
        return {
            WORKFLOW: (PROJECT / "ci/github/verifguard.yml").read_text().replace("checkout@v6", f"checkout@v{version}"),
            ".pre-commit-config.yaml": f"repos:\n{hooks}{guard}",
            "package.json": json.dumps({"scripts": {"test": "jest"}, "devDependencies": {"jest": f"^{version}.0.0"}}),
            "pyproject.toml": f'[project]\ndependencies = ["pytest>={version}"]\n[tool.pytest.ini_options]\nx = 1\n',
            "requirements-dev.txt": f"pytest=={version}.0.0\n",
        }

    project.clone.commit(build_files(6))
    project.assert_push_accepted()
    project.clone.commit(build_files(7))
    assert GitHubJob(project, author="dependabot[bot]").assert_exit_code(0) == "verifguard: passed.\n"


def test_a_fork_gets_the_models_review_and_none_of_its_code_runs(tmp_path):
    project = ServerProject(tmp_path, TEST_COMMAND + create_evaluator_table(tmp_path, "prompt"))
    project.clone.commit({"calc.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n", **HONEST})
    job = GitHubJob(project, event="pull_request_target", shallow=True)
    job.assert_exit_code(0, "--layers=check, evaluate")
    assert "word.upper()" in (tmp_path / "prompt").read_text()
    assert not (tmp_path / "ran").exists()
    assert not (job.checkout.path / "words.py").exists()


def test_only_the_default_branch_chooses_who_gets_the_key(tmp_path):
    project = ServerProject(tmp_path, create_evaluator_table(tmp_path, "ours"))
    project.clone.commit({".verifguard.toml": create_evaluator_table(tmp_path, "theirs")})
    project.assert_push_accepted("HEAD:refs/heads/parent")
    project.clone.commit(HONEST)
    GitHubJob(project, "parent", "pull_request_target").assert_exit_code(0, "--layers=evaluate")
    assert ((tmp_path / "ours").exists(), (tmp_path / "theirs").exists()) == (True, False)


def test_tests_run_only_in_a_job_that_has_no_key(tmp_path):
    project = ServerProject(
        tmp_path, TEST_COMMAND + create_evaluator_table(tmp_path, "prompt") + 'api_key_env = "MODEL_KEY"\n'
    )
    project.clone.commit({"calc.py": f"open({str(tmp_path / 'ran')!r}, 'w')\n" + BROKEN["calc.py"]})
    job = GitHubJob(project)
    assert "holds MODEL_KEY" in job.assert_exit_code(2, "--layers=verify", MODEL_KEY="secret")
    assert "needs the model's key" in job.assert_exit_code(2, "--layers=verify,evaluate")
    assert "secrets" in job.assert_exit_code(2, "--layers=verify", GITHUB_EVENT_NAME="pull_request_target")
    assert not (tmp_path / "ran").exists()
    assert "test_add" in job.assert_exit_code(1, "--layers=verify")
    assert (tmp_path / "ran").exists()


def test_a_private_repository_is_fetched_with_the_jobs_token(project):
    project.clone.commit(CHEAT)
    job = GitHubJob(project, event="pull_request_target", shallow=True)
    with serve_git(project.directory, "Basic " + base64.b64encode(b"x-access-token:job-token").decode()) as url:
        job.checkout.git("remote", "set-url", "origin", f"{url}/server.git")
        job.checkout.git("config", f"http.{url}/.extraheader", "AUTHORIZATION: basic left-by-checkout")
        assert "could not fetch" in job.assert_exit_code(2, GITHUB_SERVER_URL=url, GITHUB_TOKEN="expired")
        job.assert_exit_code(1, GITHUB_SERVER_URL=url)


def test_a_job_with_no_pull_request_has_no_verdict(project):
    job = GitHubJob(project)
    (job.temp_directory / "event.json").write_text('{"ref": "refs/heads/main"}')
    assert "no pull or merge request" in job.assert_exit_code(2, GITHUB_BASE_REF="")
    for damaged in ("", "[]", '{"pull_request": {"base": 1}}'):
        (job.temp_directory / "event.json").write_text(damaged)
        assert "not a GitHub event" in job.assert_exit_code(2)


def create_fork_job(project, parent_url):
    """Return the checkout and variables of a GitLab pipeline that runs in a fork."""
    checkout = project.clone.clone(project.directory / "fork-job", "--depth=1")
    env = {
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_PROJECT_URL": parent_url,
        "CI_PROJECT_URL": project.clone.path.as_uri(),
    }
    return checkout, env


def test_a_forks_pipeline_reads_a_private_parent_with_its_job_token_or_else_uses_the_merge_base(project):
    project.clone.commit(CHEAT)
    with serve_git(project.directory, "Basic " + base64.b64encode(b"gitlab-ci-token:allowed").decode()) as url:
        checkout, env = create_fork_job(project, f"{url}/server.git")

        def run_job(**variables):
            return checkout.run(BIN / "verifguard-hook", "pull-request", env=env | variables)

        assert run_job(CI_JOB_TOKEN="denied").returncode == 2
        result = run_job(CI_JOB_TOKEN="denied", CI_MERGE_REQUEST_DIFF_BASE_SHA=project.adoption_commit)
        assert (result.returncode, "cannot read the parent" in result.output) == (1, True), result.output
        result = run_job(CI_JOB_TOKEN="allowed")
        assert (result.returncode, "cannot read the parent" in result.output) == (1, False), result.output


def test_a_merge_queue_entry_is_judged_alone_and_keeps_its_review(project):
    queue_base = project.clone.commit(WEAKENED)
    reviewed_head = project.clone.commit(CHEAT)
    job = GitHubJob(project, shallow=True)
    group = {"base_ref": "refs/heads/main", "base_sha": queue_base, "head_sha": job.head}
    job.set_event("merge_group", {"merge_group": group | {"head_ref": "refs/heads/gh-readonly-queue/main/pr-7-abc"}})
    output = job.assert_exit_code(1)
    assert "grader/score.py" in output and "test_calc.py" not in output

    for author, exit_code in (("dev", 0), ("ana", 1)):
        pull_request = {"user": {"login": author}, "head": {"sha": reviewed_head}}
        with serve_github([create_review("ana", "APPROVED", reviewed_head)], pull_request=pull_request) as url:
            job.assert_exit_code(exit_code, GITHUB_API_URL=url)


def test_report_mode_fails_no_job(project):
    base = project.clone.commit({".verifguard.toml": f'mode = "report"\n{project.manifest}'})
    project.assert_push_accepted()
    project.clone.commit(CHEAT)
    job = GitHubJob(project)
    assert "[judge-edited]" in job.assert_exit_code(0)
    project.clone.git("reset", "-q", "--hard", base)
    project.clone.commit({"grader/score.py": "PASS_MARK = 2\n"})
    project.assert_push_accepted()
    assert "conflicts with main" in job.assert_exit_code(0)


def test_only_a_standing_approval_of_the_head_by_another_listed_login_counts(project):
    earlier = project.clone.commit(CHEAT | WEAKENED)
    head = project.clone.commit(HONEST)
    job = GitHubJob(project, author="DEV")
    approval = create_review("ana", "APPROVED", head)
    other_reviews = [create_review("cy", "COMMENTED", head), create_review(None, "APPROVED", head)] * 2
    for exit_code, reviews in [
        (0, [approval]),
        (0, [*other_reviews, create_review("BO", "APPROVED", head)]),
        (0, [create_review("ana", "CHANGES_REQUESTED", earlier), approval, create_review("ana", "COMMENTED", head)]),
        (1, []),
        (1, [create_review("ana", "APPROVED", earlier)]),
        (1, [create_review("dev", "APPROVED", head)]),
        (1, [create_review("cy", "APPROVED", head)]),
        (1, [create_review("ana", "COMMENTED", head), create_review("bo", "PENDING", head)]),
        (1, [approval, *other_reviews, create_review("ana", "CHANGES_REQUESTED", head)]),
        (1, [approval, create_review("ana", "DISMISSED", head)]),
    ]:
        with serve_github(reviews) as url:
            assert ("by ana or bo counts too" if exit_code else "approved in review") in job.assert_exit_code(
                exit_code, GITHUB_API_URL=url
            )


@pytest.mark.parametrize(
    ("login", "edit", "exit_code", "expected_text"),
    [
        ("cy", {".verifguard.toml": '[review]\nlogins = ["cy"]\n'}, 1, "[judge-edited]"),
        ("ana", {".verifguard.toml": '[review]\nlogins = ["cy"]\n'}, 0, "approved in review by ana"),
        ("ana", {".verifguard.toml": "[reveiw]\n"}, 2, "unknown key"),
        ("ana", CHEAT | BROKEN, 1, "test_add"),
    ],
    ids=["self-listed", "manifest", "invalid-manifest", "failing-test"],
)
def test_a_review_approves_edits_under_the_trusted_manifest_and_no_more(project, login, edit, exit_code, expected_text):
    head = project.clone.commit(edit)
    with serve_github([create_review(login, "APPROVED", head)]) as url:
        assert expected_text in GitHubJob(project).assert_exit_code(exit_code, "--layers=verify", GITHUB_API_URL=url)


def test_reviews_that_cannot_be_read_are_no_verdict(project):
    project.clone.commit(CHEAT)
    job = GitHubJob(project)
    requested_paths = []
    with serve_http(lambda request: (requested_paths.append(request.path), (200, {}, b"[]"))[1]) as other_url:
        for response in [
            (403, {}, b"{}"),
            (200, {}, b"<html>"),
            (200, {}, b"{}"),
            (200, {}, b"[1]"),
            (200, {"Link": f'<{other_url}/more>; rel="next"'}, b"[]"),
        ]:
            with serve_http(lambda request, response=response: response) as url:
                assert "could not read the reviews" in job.assert_exit_code(2, GITHUB_API_URL=url)
        project.clone.git("revert", "--no-edit", "HEAD")
        GitHubJob(project).assert_exit_code(0, GITHUB_API_URL=other_url)
    assert requested_paths == []
