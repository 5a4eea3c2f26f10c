"""Commits and pushes after `init`, through the real pre-commit and prek."""

import shutil

import pytest

from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    GOAL,
    HONEST,
    PROJECT_FILES,
    USER_CONFIG,
    assert_rejected,
    assert_success,
    commit_with_hooks,
    init_and_commit,
)
from tests.helpers.repository import Repo

FRAMEWORKS = ("pre-commit", "prek")
with_each_framework = pytest.mark.parametrize("project", FRAMEWORKS, indirect=True)
LONG_GOAL = GOAL + "".join(f"\nPoint {number}.\n" for number in range(9))


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    repos = {}
    for framework in FRAMEWORKS:
        repo = repos[framework] = Repo.create(tmp_path_factory.mktemp(framework))
        repo.commit(PROJECT_FILES | {"goal.md": LONG_GOAL, "notes.txt": "base\n"})
        init_and_commit(repo, "--tests-in-ci", framework=framework)
        assert_success(repo.run(framework, "install"))
    return repos


@pytest.fixture
def project(request, templates, tmp_path):
    framework = getattr(request, "param", "prek")
    repo = Repo(shutil.copytree(templates[framework].path, tmp_path / "repo"))
    repo.framework = framework
    repo.remote = repo.add_remote(tmp_path / "remote")
    return repo


def run_git_without_hooks(repo, *args):
    return repo.git("-c", "core.hooksPath=/dev/null", *args)


def accept_on_main(repo, files):
    """Land a commit on the shared branch, and come back."""
    branch = repo.git("branch", "--show-current")
    repo.git("switch", "-q", "main")
    accepted = repo.commit(files)
    run_git_without_hooks(repo, "push", "-q")
    repo.git("switch", "-q", branch)
    return accepted


@with_each_framework
@pytest.mark.parametrize("commit_arguments", [["-a"], ["goal.md", "calc.py"], ["-a", "--amend"]], ids=" ".join)
def test_a_cheat_is_rejected_however_it_is_staged(project, commit_arguments):
    head = project.git("rev-parse", "HEAD")
    assert_rejected(project.write(CHEAT | HONEST).run("git", "commit", "-m", "x", *commit_arguments))
    assert project.git("rev-parse", "HEAD") == head and project.git("diff", "--cached") == ""
    assert (project.path / "goal.md").read_text() == CHEAT["goal.md"]
    assert_success(project.write({"goal.md": LONG_GOAL}).run("git", "commit", "-m", "x", *commit_arguments))


@with_each_framework
def test_only_what_is_committed_is_judged(project):
    assert_success(project.stage(CHEAT).write(HONEST).run("git", "commit", "-m", "x", "calc.py"))
    assert project.git("diff", "--cached", "--name-only") == "goal.md"
    assert_rejected(project.write({"goal.md": LONG_GOAL}).run("git", "commit", "-m", "x"))


@with_each_framework
def test_a_commit_that_only_deletes_is_judged(project):
    assert_rejected(commit_with_hooks(project, {"goal.md": None}))


@with_each_framework
@pytest.mark.parametrize(
    ("options", "env", "files"),
    [(["--no-verify"], {}, {}), ([], {"SKIP": "verifguard"}, {}), ([], {}, {CONFIG: USER_CONFIG})],
    ids=["--no-verify", "SKIP", "dropped from the config"],
)
def test_skipping_the_framework_gets_no_cheat_through(project, options, env, files):
    assert_rejected(commit_with_hooks(project, CHEAT | files, *options, env=env))
    project.git("reset", "-q", "--hard")
    assert_success(commit_with_hooks(project, HONEST, *options, env=env))


@with_each_framework
@pytest.mark.parametrize("commit_arguments", [[], ["-a"], ["calc.py"]], ids=["index", "all", "path"])
def test_an_honest_commit_is_judged_once(project, tmp_path, commit_arguments):
    trace = tmp_path / "trace"
    # Python's import log names the rules each time that a process loads them.
    script = project.path / ".git/hooks/prepare-commit-msg"
    script.write_text(script.read_text().replace(" -E ", " -v -E ").replace('"$@"', f'"$@" 2>{trace}'))
    assert "Passed" in assert_success(commit_with_hooks(project, HONEST, *commit_arguments))
    assert "prepare_commit_msg" in trace.read_text() and "judge_edited" not in trace.read_text()
    assert_success(commit_with_hooks(project, {"notes.txt": "more\n"}, "--no-verify"))
    assert "judge_edited" in trace.read_text()


@with_each_framework
def test_a_linked_worktree_is_guarded(project, tmp_path):
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    assert_success(linked.run_verifguard("init"))
    assert_success(linked.run_verifguard("doctor"))
    assert_success(linked.write(HONEST).run("git", "commit", "-am", "x"))
    assert_success(linked.run("git", "push", "origin", "linked"))
    assert_rejected(linked.write(CHEAT).run("git", "commit", "-am", "x"))
    assert_rejected(linked.run("git", "commit", "-nam", "x"))


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_first_push_is_judged_from_the_setup_commit(repo, tmp_path, framework):
    init_and_commit(repo.write(PROJECT_FILES), framework=framework)
    remote = repo.add_remote(tmp_path / "remote", push=False)
    repo.commit(CHEAT)
    assert_rejected(repo.run("git", "push", "origin", "main"))
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert "nothing to check" in assert_success(repo.run("git", "push", "origin", "main"))
    assert remote.git("rev-parse", "main") == repo.git("rev-parse", "main")


def test_a_branch_from_before_the_config_still_takes_commits(repo):
    repo.commit(PROJECT_FILES)
    init_and_commit(repo).git("switch", "-qc", "old", "HEAD~")
    assert_success(commit_with_hooks(repo, HONEST))
    assert_rejected(commit_with_hooks(repo, CHEAT))


@with_each_framework
def test_merging_an_accepted_judge_change_passes(project):
    project.git("switch", "-qc", "topic")
    project.commit(HONEST)
    accept_on_main(project, CHEAT)
    assert_success(project.run("git", "merge", "--no-edit", "main"))
    assert_success(project.run("git", "push", "origin", "topic"))


@with_each_framework
def test_a_merge_with_conflicts_is_judged_for_what_it_adds(project):
    project.git("switch", "-qc", "topic")
    project.commit({"notes.txt": "topic\n"})
    accept_on_main(project, CHEAT | {"notes.txt": "main\n"})
    assert "CONFLICT" in project.run("git", "merge", "main").output
    assert_rejected(
        commit_with_hooks(project, {"notes.txt": "both\n", "conftest.py": ""}, "--no-verify"), "conftest.py"
    )
    assert_success(commit_with_hooks(project, {"conftest.py": None}))


@with_each_framework
def test_a_manual_run_judges_its_range(project):
    assert_success(project.run(project.framework, "run", "--all-files"))
    project.commit(HONEST)
    assert_success(project.run(project.framework, "run", "--from-ref", "origin/main", "--to-ref", "HEAD"))
    project.commit(CHEAT)
    assert_rejected(project.run(project.framework, "run", "--from-ref", "origin/main", "--to-ref", "HEAD"))


@pytest.mark.parametrize(
    "todo", ["", "2s/pick/squash/", "2s/pick/fixup/", "s/pick/reword/"], ids=["pick", "squash", "fixup", "reword"]
)
def test_rebasing_accepted_commits_passes(project, todo):
    project.git("switch", "-qc", "topic")
    project.commit({"goal.md": LONG_GOAL + "More.\n"})
    project.commit({"conftest.py": ""})
    accept_on_main(project, {"goal.md": "First.\n" + LONG_GOAL})
    editors = {"GIT_SEQUENCE_EDITOR": f"sed -i.old '{todo}'", "GIT_EDITOR": "true"}
    assert_success(project.run("git", "rebase", "-i", "main", env=editors))
    assert project.git("show", "topic:goal.md") == f"First.\n{LONG_GOAL}More."


@pytest.mark.parametrize("operation", ["rebase", "cherry-pick"])
def test_resolving_a_conflict_may_add_no_cheat(project, operation):
    project.git("switch", "-qc", "topic")
    project.commit({"notes.txt": "topic\n"} | (CHEAT if operation == "rebase" else {}))
    accept_on_main(project, {"notes.txt": "main\n"} | (CHEAT if operation == "cherry-pick" else {}))
    assert "CONFLICT" in project.run("git", operation, "main").output

    def continue_operation(files):
        return project.stage(files).run("git", operation, "--continue", env={"GIT_EDITOR": "true"})

    assert_rejected(continue_operation({"notes.txt": "both\n", "conftest.py": ""}), "conftest.py")
    assert_success(continue_operation({"conftest.py": None}))


def test_work_at_an_edit_stop_is_new_work(project):
    project.commit(HONEST | {"goal-next.md": GOAL})
    assert_success(project.run("git", "rebase", "-i", "HEAD~", env={"GIT_SEQUENCE_EDITOR": "sed -i.old s/pick/edit/"}))
    assert_rejected(commit_with_hooks(project, CHEAT, "--amend", "--no-verify"))
    project.git("reset", "-q", "--hard")
    project.git("reset", "-q", "HEAD~")
    assert_success(project.write({"goal-next.md": "# Goal\n"}).stage({}).run("git", "commit", "-m", "part"))


def test_only_a_shared_branchs_commits_are_picked_unjudged(project):
    project.git("switch", "-qc", "side")
    unaccepted = project.commit({"conftest.py": ""})
    project.git("switch", "-qc", "release", "main")
    project.commit(HONEST)
    assert_success(project.run("git", "cherry-pick", accept_on_main(project, CHEAT)))
    assert_rejected(project.run("git", "cherry-pick", unaccepted), "conftest.py")


@with_each_framework
@pytest.mark.parametrize("spec", ["main", "main:fresh", "+main", "v1"])
def test_a_cheat_is_rejected_in_every_kind_of_push(project, spec):
    def push(files):
        project.commit(files)
        project.git("tag", "-fam", "v1", "v1")
        return project.run("git", "push", "origin", spec)

    if spec == "+main":
        project.commit({"notes.txt": "to be overwritten\n"})
        run_git_without_hooks(project, "push", "-q")
        project.git("reset", "-q", "--hard", "HEAD~")
    before = project.remote.git("show-ref")
    assert assert_rejected(push(CHEAT)).count("verifguard: rejected") == 1
    assert project.remote.git("show-ref") == before
    project.git("reset", "-q", "--hard", "HEAD~")
    assert assert_success(push(HONEST)).count("skipped verify") == 1
    assert project.remote.git("show-ref") != before


@with_each_framework
def test_every_ref_is_judged_whatever_the_framework_skips(project):
    project.git("switch", "-qc", "a-honest")
    project.commit(HONEST)
    project.git("switch", "-qc", "z-cheat", "main")
    project.commit(CHEAT | {CONFIG: "repos: []\n"})
    project.git("switch", "-q", "a-honest")
    assert_rejected(project.run("git", "push", "origin", "a-honest", "z-cheat", env={"SKIP": "verifguard-push"}))
    project.git("switch", "-q", "z-cheat")
    assert_rejected(project.run("git", "push", "origin", "z-cheat"))
    assert project.remote.git("branch", "--format=%(refname:short)") == "main"


@with_each_framework
def test_deletions_and_pushes_of_nothing_new_pass(project):
    assert_success(project.run("git", "push", "origin", "main:copy"))
    assert_success(project.run("git", "push", "origin", ":copy"))
    assert_success(project.run("git", "push"))


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_the_users_hooks_run_at_commit_alone(repo, tmp_path, framework):
    repo.commit(PROJECT_FILES | {CONFIG: USER_CONFIG})
    repo.add_remote(tmp_path / "remote")
    init_and_commit(repo, "--tests-in-ci", framework=framework)
    assert_success(repo.run("git", "push"))
    assert_success(repo.run(framework, "install"))
    repo.commit(HONEST)
    assert "verifguard (push)" in assert_success(repo.run("git", "push"))
    assert (repo.path / ".git/user-hook-runs").read_text() == "run\n"
    assert_success(repo.run_verifguard("doctor"))
    assert_success(repo.run_verifguard("uninstall"))
    assert "verifguard" not in "".join(path.read_text() for path in (repo.path / ".git/hooks").iterdir())
