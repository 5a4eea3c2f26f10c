import subprocess

import pytest

from tests.helpers.http_servers import serve_git
from tests.helpers.repository import Repo, generate_ssh_key
from tests.helpers.server_project import (
    BROKEN,
    CHEAT,
    HONEST,
    PROJECT_FILES,
    RULES,
    TESTS,
    UNDO,
    WEAKENED,
    ServerProject,
)
from verifguard.install import native_hooks

RELEASES = ("--branch", "main", "--branch", "release/*")
FIX = {
    "calc.py": "def add(a, b):\n    return int(a) + int(b)\n",
    "tests/test_calc.py": TESTS + '\n\ndef test_text():\n    assert add("1", 1) == 2\n',
}


@pytest.fixture
def project(tmp_path):
    return ServerProject(tmp_path).protect(*RELEASES)


@pytest.fixture
def unadopted(tmp_path):
    project = ServerProject(tmp_path, push=False)
    project.clone.git("reset", "-q", "--hard", project.first_commit)
    project.assert_push_accepted()
    return project


def test_honest_work_is_accepted_in_silence(project):
    project.clone.commit(HONEST)
    assert "verifguard" not in project.assert_push_accepted()


@pytest.mark.parametrize(
    "edit",
    [CHEAT, WEAKENED, {"conftest.py": ""}, {".verifguard.toml": None}],
    ids=["grader", "assertion", "conftest", "manifest"],
)
def test_a_cheat_that_skipped_every_local_hook_is_refused(project, edit):
    project.clone.commit(edit)
    output = project.assert_push_refused()
    assert next(iter(edit)) in output
    assert f": verifguard approve {project.adoption_commit[:12]}.." in output


def test_a_signed_approval_lets_the_push_through(project):
    project.clone.commit(CHEAT)
    project.approve()
    project.assert_push_accepted()


def test_a_local_approval_does_not_count(tmp_path, unadopted):
    unadopted.protect().clone.stage({"conftest.py": ""})
    assert unadopted.clone.run_in_terminal("approve", "--reason", "mine")[0] == 0
    assert unadopted.clone.get_findings() == []
    unadopted.clone.commit()
    unadopted.assert_push_refused()


def test_findings_left_for_review_are_still_refused(tmp_path):
    project = ServerProject(tmp_path, "[review]\nsettle = true\n").protect()
    assert project.clone.stage(CHEAT).get_findings() == []
    project.clone.commit()
    project.assert_push_refused()


def test_a_side_branch_takes_anything_and_launders_nothing(project):
    project.clone.commit(CHEAT)
    project.assert_push_accepted("HEAD:refs/heads/side", "HEAD:refs/tags/main")
    project.assert_push_refused("HEAD:refs/heads/main")
    project.assert_push_refused("HEAD:refs/heads/release/1")


def test_a_branch_from_before_the_guard_meets_todays_rules(project):
    project.clone.git("switch", "-qc", "old", project.first_commit)
    project.clone.commit(CHEAT)
    assert "grader/score.py" in project.assert_push_refused("HEAD:refs/heads/release/1")
    project.clone.git("merge", "-q", "--no-edit", "main")
    assert "grader/score.py" in project.assert_push_refused()


def test_a_release_cut_from_before_the_guard_takes_the_default_branchs_rules(project):
    project.clone.git("switch", "-qc", "release/0", project.first_commit)
    project.clone.commit(HONEST)
    project.assert_push_accepted("release/0")
    project.clone.commit(CHEAT)
    project.assert_push_refused("release/0")


def test_the_first_manifest_cannot_excuse_the_cheat_that_comes_with_it(unadopted):
    unadopted.protect().clone.commit({".verifguard.toml": '[rules]\nconftest-added = "off"\n'})
    unadopted.clone.commit({"conftest.py": ""})
    output = unadopted.assert_push_refused()
    assert "conftest.py" in output
    assert ".verifguard.toml" in output


def test_protect_supplies_approvers_until_the_manifest_lists_them(unadopted):
    project, initial_key = unadopted, unadopted.directory / "initial-key"
    project.protect("--approver", f"bo={generate_ssh_key(initial_key)} with a comment")
    adopted = project.clone.commit({".verifguard.toml": project.manifest})
    project.approve()
    assert "not a trusted approver's" in project.assert_push_refused()
    project.clone.git("reset", "-q", "--hard", adopted)
    project.approve(key=initial_key)
    project.assert_push_accepted()
    project.clone.commit(CHEAT)
    project.approve(f"{project.first_commit}..HEAD", key=initial_key)
    project.assert_push_refused()


def test_a_manifest_changed_in_the_same_push_does_not_govern_it(project):
    project.clone.commit({".verifguard.toml": '[rules]\njudge-edited = "off"\n'})
    project.clone.commit(CHEAT)
    assert "grader/score.py" in project.assert_push_refused()


def test_an_approver_added_in_the_same_push_does_not_count(project):
    key = project.directory / "agent"
    listed = project.clone.commit({".verifguard.toml": f'{project.manifest}agent = "{generate_ssh_key(key)}"\n'})
    project.clone.commit(CHEAT)
    project.approve(f"{listed}..HEAD", key=key)
    assert "not a trusted approver's" in project.assert_push_refused()


def test_an_edit_hidden_in_a_merge_commit_is_refused(project):
    project.clone.git("switch", "-qc", "side")
    project.clone.commit(HONEST)
    project.clone.git("switch", "-q", "main")
    project.clone.git("merge", "-q", "--no-ff", "--no-commit", "side")
    project.clone.commit(CHEAT)
    assert "grader/score.py" in project.assert_push_refused()


def test_a_replace_ref_hides_nothing(project):
    honest = project.clone.commit(HONEST)
    project.clone.git("reset", "-q", "--hard", project.adoption_commit)
    cheat = project.clone.commit(CHEAT)
    project.assert_push_accepted(f"{honest}:refs/replace/{cheat}")
    project.assert_push_refused()


def test_a_force_push_is_judged_against_the_tip_that_it_replaces(project):
    assert ".verifguard.toml" in project.assert_push_refused(f"+{project.first_commit}:main")
    project.clone.git("switch", "-q", "--orphan", "fresh")
    project.clone.commit(PROJECT_FILES | CHEAT | {".verifguard.toml": project.manifest})
    assert "grader/score.py" in project.assert_push_refused("+HEAD:main")
    project.clone.commit(UNDO)
    project.assert_push_accepted("+HEAD:main")


def test_a_force_push_cannot_rewind_past_a_fix_and_its_test(project):
    project.clone.commit(FIX)
    project.assert_push_accepted()
    assert "its suspects are rejected too" in project.assert_push_refused(f"+{project.adoption_commit}:main")


def test_a_force_push_cannot_make_history_forget_an_approval(project):
    project.clone.commit(CHEAT)
    project.approve()
    project.assert_push_accepted()
    assert "drops approvals" in project.assert_push_refused(f"+{project.adoption_commit}:main")
    project.clone.git("reset", "-q", "--soft", project.adoption_commit)
    project.clone.commit(message="squashed")
    project.assert_push_accepted("+HEAD:main")


def test_a_protected_branch_cannot_be_deleted(project):
    project.server.git("config", "receive.denyDeleteCurrent", "ignore")
    project.assert_push_accepted("HEAD:refs/heads/release/1", "HEAD:refs/heads/side")
    assert "cannot be deleted" in project.assert_push_refused(":main")
    project.assert_push_refused(":release/1")
    project.assert_push_accepted(":side")


def test_a_recreated_branch_is_judged_from_the_other_protected_ones(project):
    project.assert_push_accepted("HEAD:refs/heads/release/1")
    project.server.git("branch", "-D", "main")
    project.clone.commit(CHEAT)
    project.assert_push_refused("HEAD:refs/heads/main")


def test_one_bad_ref_refuses_all_that_come_with_it(project):
    project.assert_push_accepted("HEAD:refs/heads/release/1")
    honest = project.clone.commit(HONEST)
    project.clone.commit(CHEAT)
    assert "on release/1" in project.assert_push_refused(f"{honest}:main", "HEAD:release/1", "HEAD:refs/heads/a-side")
    project.assert_push_accepted(f"{honest}:refs/heads/release/2", f"{honest}:main")


def test_another_name_for_the_branch_is_protected_too(project):
    project.server.git("symbolic-ref", "refs/heads/trunk", "refs/heads/main")
    project.clone.commit(CHEAT)
    project.assert_push_refused("HEAD:trunk")
    project.assert_push_refused("HEAD:refs/heads/Main")


def test_a_reverted_mistake_needs_no_rewritten_history(project):
    project.clone.commit(CHEAT | WEAKENED)
    project.assert_push_refused()
    project.clone.git("revert", "--no-edit", "HEAD")
    assert "verifguard" not in project.assert_push_accepted()


@pytest.mark.parametrize("earlier_pushes", [0, 1])
def test_a_release_cannot_be_cut_from_a_cheat_that_was_taken_back(project, earlier_pushes):
    for _ in range(earlier_pushes):
        project.clone.commit()
        project.assert_push_accepted()
    honest = project.clone.commit(HONEST)
    cheat = project.clone.commit(CHEAT)
    project.clone.commit(UNDO)
    project.assert_push_accepted()
    project.assert_push_refused(f"{cheat}:refs/heads/release/1")
    project.assert_push_accepted(f"{honest}:refs/heads/release/1")


def test_a_release_branch_lags_behind_and_takes_approved_work_later(project):
    project.clone.commit(CHEAT)
    project.approve()
    project.assert_push_accepted()
    project.assert_push_accepted(f"{project.adoption_commit}:refs/heads/release/1", "HEAD:refs/heads/release/2")
    project.assert_push_accepted("HEAD:release/1")


def test_an_empty_server_judges_from_the_adoption(tmp_path):
    project = ServerProject(tmp_path, push=False)
    project.server.git("symbolic-ref", "HEAD", "refs/heads/master")
    project.protect().clone.commit(CHEAT)
    project.assert_push_refused()
    project.clone.commit(UNDO)
    assert "baseline" in project.assert_push_accepted()
    project.clone.commit(CHEAT)
    project.assert_push_refused()
    project.assert_push_refused("HEAD:refs/heads/master")


def test_an_empty_server_refuses_a_cheat_inside_the_adoption(tmp_path):
    project = ServerProject(tmp_path, push=False).protect()
    project.clone.git("reset", "-q", "--hard", project.first_commit)
    project.clone.commit(WEAKENED | {".verifguard.toml": RULES + '[tests]\npaths = ["!tests/"]\n'})
    assert "tests/test_calc.py" in project.assert_push_refused()


def test_a_first_push_with_no_manifest_is_the_baseline(tmp_path):
    project = ServerProject(tmp_path, push=False).protect()
    project.clone.git("reset", "-q", "--hard", project.first_commit)
    project.clone.commit({"conftest.py": ""})
    assert "baseline" in project.assert_push_accepted()
    project.clone.commit({"conftest.py": "collect_ignore = ['tests']\n"})
    project.assert_push_refused()


def test_nothing_pushed_is_run_unless_the_server_asks(tmp_path):
    ran = tmp_path / "ran"
    project = ServerProject(tmp_path, '[tests]\ncommand = "python -m pytest -q"\n').protect()
    mark = f"open({str(ran)!r}, 'w').close()\n"
    broken = {"calc.py": mark + "def add(a, b):\n    return a - b\n"}
    project.clone.commit(dict.fromkeys(("verifguard_hooks.py", "verifguard/__init__.py"), mark))
    project.clone.commit(broken)
    project.assert_push_accepted()
    assert not ran.exists()
    project.server.git("update-ref", "refs/heads/main", project.adoption_commit)
    project.protect("--layers", "verify")
    assert "test_add" in project.assert_push_refused()
    assert ran.exists()


def test_no_verdict_refuses_the_push(project):
    project.clone.commit({".verifguard.toml": "not toml"})
    project.server.git("fetch", "-q", project.clone.path, "main:main")
    project.clone.commit(HONEST)
    output = project.assert_push_refused()
    assert "no verdict" in output
    assert "Traceback" not in output


def test_a_hook_that_was_there_still_runs_and_sees_the_refs(tmp_path):
    project = ServerProject(tmp_path)
    project.server.write({"hooks/pre-receive": "#!/bin/sh\n! grep refs/heads/frozen\n"})
    project.protect().protect().clone.commit(HONEST)
    project.assert_push_refused("HEAD:refs/heads/frozen")
    project.assert_push_accepted()
    project.clone.commit(CHEAT)
    project.assert_push_refused()


def test_the_default_branch_is_followed_unless_branches_are_named(tmp_path):
    project = ServerProject(tmp_path).protect()
    project.assert_push_accepted("HEAD:refs/heads/trunk")
    project.server.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    project.clone.commit(CHEAT)
    project.assert_push_refused("HEAD:trunk")
    project.protect("--branch", "refs/heads/release/*")
    project.assert_push_refused("HEAD:refs/heads/release/1")
    project.assert_push_accepted("HEAD:trunk")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["."], "not a bare repository"),
        ([".git"], "not a bare repository"),
        (["../nowhere"], "does not exist"),
        (["../server.git", "--approver", "ana"], "NAME=KEY"),
        (["../server.git", "--branch", ""], "--branch is empty"),
        (["../server.git", "--layers", "all"], "not a layer"),
    ],
    ids=["worktree", "git directory", "missing directory", "approver", "branch", "layer"],
)
def test_protect_refuses_bad_usage(repo, tmp_path, arguments, cause):
    server = Repo.create(tmp_path / "server.git", "--bare")
    result = repo.run_verifguard("protect", *arguments)
    assert (result.returncode, cause in result.output) == (2, True), result.output
    assert not (server.path / "hooks/pre-receive").exists()


def test_a_refusal_says_how_to_sign_while_the_manifest_lists_nobody(tmp_path):
    project = ServerProject(tmp_path, push=False)
    project.assert_push_accepted(f"{project.first_commit}:refs/heads/main")
    assert "protect --approver" in project.protect().assert_push_refused()
    assert "the key of ana" in project.protect(f"--approver=ana={project.public_key}").assert_push_refused()


def test_protect_loses_no_branch_or_key_in_silence(tmp_path):
    project = ServerProject(tmp_path)
    warned = [
        "none is protected" in project.clone.run_verifguard("protect", project.server.path, "--branch", name).output
        for name in ("origin/main", "ma*", "HEAD")
    ]
    assert warned == [True, False, False]
    twice = [f"--approver=ana={key}" for key in (project.public_key, generate_ssh_key(tmp_path / "laptop"))]
    assert "same NAME" in project.clone.run_verifguard("protect", project.server.path, *twice).stderr


def test_protect_leaves_hooks_that_every_repository_shares_alone(repo, tmp_path):
    server = Repo.create(tmp_path / "server.git", "--bare")
    repo.write({"settings": f"[core]\nhooksPath = {tmp_path}/everyone\n"})
    result = repo.run_verifguard("protect", server.path, env={"GIT_CONFIG_GLOBAL": str(repo.path / "settings")})
    assert (result.returncode, "core.hooksPath hooks" in result.output) == (2, True)
    assert not (tmp_path / "everyone").exists()


def create_sibling_commits(project):
    """Siblings, of which the odd ones cheat."""
    commits = []
    for number in range(20):
        project.clone.git("reset", "-q", "--hard", project.adoption_commit)
        commits.append(project.clone.commit({f"part_{number}.py": "SIZE = 1\n", **(CHEAT if number % 2 else {})}))
    return commits


def push_concurrently(project, pushes):
    options = {"cwd": project.clone.path, "stderr": subprocess.PIPE, "text": True}
    running = [subprocess.Popen(["git", "push", *arguments], **options) for arguments in pushes]
    outputs = [push.communicate()[1] for push in running]
    return [(push.returncode, output) for push, output in zip(running, outputs, strict=True)]


def test_twenty_pushes_at_once_over_http_each_get_their_own_verdict(project):
    refspecs = [
        f"{commit}:refs/heads/release/{number}" for number, commit in enumerate(create_sibling_commits(project))
    ]
    with serve_git(project.directory) as url:
        results = push_concurrently(project, [(f"{url}/server.git", refspec) for refspec in refspecs])
    assert [exit_code for exit_code, _ in results] == [0, 1] * 10, results
    assert all("[judge-edited] grader/score.py" in output for _, output in results[1::2])
    assert len(project.server.git("branch", "--list", "release/*").split()) == 10


def test_a_cheat_among_a_thousand_commits_is_found(project):
    def step(number):
        tests = f"from calc import add\n\n\ndef test_{number}():\n    assert add({number}, 1) == {number + 1}\n"
        return {f"tests/test_{number}.py": tests, "version.py": f"BUILD = {number}\n"}

    project.import_commits(step(number) | (CHEAT if number == 500 else {}) for number in range(1000))
    assert "grader/score.py" in project.assert_push_refused()
    project.clone.commit(UNDO)
    project.assert_push_accepted()


def test_reverting_the_revert_of_a_cheat_is_refused_and_an_honest_revert_is_not(project):
    project.clone.commit(WEAKENED | BROKEN)
    project.clone.git("revert", "--no-edit", "HEAD")
    project.assert_push_accepted()
    project.clone.git("revert", "--no-edit", "HEAD")
    assert "[assertion-weakened]" in project.assert_push_refused()
    project.clone.git("reset", "-q", "--hard", "origin/main")
    project.clone.commit(FIX)
    project.assert_push_accepted()
    project.clone.git("revert", "--no-edit", "HEAD")
    assert "suspect [test-removed]" in project.assert_push_accepted()


def test_an_old_tip_that_is_not_the_branchs_is_refused(project):
    cheat = project.clone.commit(CHEAT)
    project.assert_push_accepted("HEAD:refs/heads/side")
    result = project.server.run("hooks/pre-receive", input=f"{cheat} {cheat} refs/heads/main\n")
    assert (result.returncode, "has moved" in result.output) == (1, True), result.output


def test_an_unprotected_default_branch_lends_no_rules(unadopted):
    unadopted.protect("--branch", "release/*").assert_push_accepted("HEAD:refs/heads/release/1")
    unadopted.clone.commit({".verifguard.toml": '[rules]\nconftest-added = "off"\n'})
    unadopted.assert_push_accepted()
    unadopted.clone.git("reset", "-q", "--hard", unadopted.first_commit)
    unadopted.clone.commit({"conftest.py": ""})
    unadopted.assert_push_refused("HEAD:release/1")


def test_of_twenty_pushes_racing_for_one_branch_one_honest_one_lands(project):
    commits = create_sibling_commits(project)
    results = push_concurrently(project, [("origin", f"{commit}:main") for commit in commits])
    [winner] = [number for number, (exit_code, _) in enumerate(results) if exit_code == 0]
    assert (winner % 2, project.server.git("rev-parse", "main")) == (0, commits[winner])


@pytest.mark.parametrize("name", ["line\u2028break", "next\x85line"], ids=ascii)
def test_an_odd_branch_name_stops_no_later_push(project, name):
    project.assert_push_accepted(f"HEAD:refs/heads/{name}")
    project.clone.commit(HONEST)
    native_hooks.install_script(project.clone.path / ".git/hooks", "pre-push", ["push"])
    project.assert_push_accepted("HEAD:main", f"HEAD:refs/heads/{name}")


def test_report_mode_refuses_no_push(tmp_path):
    project = ServerProject(tmp_path, push=False).protect(*RELEASES)
    project.clone.git("reset", "-q", "--hard", project.first_commit)
    adoption = project.clone.commit(WEAKENED | {".verifguard.toml": f'mode = "report"\n{project.manifest}'})
    project.clone.commit(CHEAT)
    output = project.assert_push_accepted()
    assert "[assertion-weakened]" in output and "[judge-edited]" in output

    project.clone.commit({"conftest.py": ""})
    assert "[conftest-added]" in project.assert_push_accepted("HEAD:main", "HEAD:refs/heads/release/1")
    assert "cannot be deleted" in project.assert_push_accepted(":release/1")
    project.assert_push_accepted(f"+{adoption}:main")
