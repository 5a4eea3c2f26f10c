"""`init` and `uninstall`."""

import json
import shutil
import sys
import textwrap
import tomllib

import pytest

from tests.helpers.guarded_project import (
    CHEAT,
    CONFIG,
    HONEST,
    MANIFEST,
    MANUAL_CONFIG,
    PROJECT_FILES,
    USER_CONFIG,
    assert_rejected,
    assert_success,
    commit_with_hooks,
    get_env_without_verifguard,
    init_and_commit,
    snapshot_files,
)
from tests.helpers.repository import BIN, Repo

CRITERION = "- [ ] `echo 1` → `1`\n"


def read_manifest(repo):
    return tomllib.loads((repo.path / MANIFEST).read_text("utf-8-sig"))


def create_path_with_programs(tmp_path, *names):
    """Return a PATH with git and the stubs `names`, and none of this machine's agent programs."""
    directory = Repo(tmp_path / "bin").write(dict.fromkeys(["stub", *names], "#!/bin/sh\n")).path
    (directory / "git").symlink_to(shutil.which("git"))
    return str(directory)


@pytest.fixture
def project(repo):
    repo.commit(PROJECT_FILES)
    return repo


def test_without_a_terminal_init_asks_nothing_picks_no_model_and_commits_no_machine_path(project):
    output = assert_success(project.run_verifguard("init"))
    assert read_manifest(project) == {"version": 1, "tests": {"command": "python -m unittest discover"}}
    assert "--tests-in-ci" in output and "approve" not in output
    assert project.git("diff", "--cached") == ""
    assert_success(commit_with_hooks(project, {}))
    assert sys.prefix not in project.git("show") and str(project.path) not in project.git("show")


def test_the_setup_commit_passes_in_an_empty_repository_with_agents(repo):
    init_and_commit(repo, "--agent", "claude", "--agent", "cursor")
    assert repo.git("ls-files").split() == [".claude/settings.json", ".cursor/hooks.json", CONFIG, MANIFEST]
    assert_rejected(commit_with_hooks(repo, {"conftest.py": ""}), "conftest.py")


def test_the_setup_commit_passes_with_every_flag_from_a_subdirectory(project):
    project.commit({".claude/settings.json": '{"model": "x"}\n', CONFIG: USER_CONFIG, "qa/mark.txt": ""})
    project.write({"plans/sum.md": CRITERION})
    flags = ["--goal", "sum.md", "--judge", "qa/", "--agent", "claude", "--evaluator", "ollama", "--model", "m"]
    assert_success(
        Repo(project.path / "plans").run_verifguard(
            "init", "--test", 'echo "a\\b"', "--test", "true", "--tests-in-ci", *flags
        )
    )
    assert read_manifest(project) == {
        "version": 1,
        "judge": {"paths": ["qa/"]},
        "tests": {"command": ['echo "a\\b"', "true"], "goals": ["plans/sum.md"]},
        "evaluator": {"provider": "ollama", "model": "m"},
        "push": {"layers": ["check", "evaluate"]},
    }
    assert json.loads((project.path / ".claude/settings.json").read_text())["model"] == "x"
    assert_success(commit_with_hooks(project, {}))
    assert_rejected(commit_with_hooks(project, {"qa/mark.txt": "10"}), "qa/mark.txt")


def test_a_second_run_changes_nothing_and_a_clone_gets_only_hooks(project, tmp_path):
    flags = ("--judge", "qa/", "--agent", "codex", "--evaluator", "none", "--tests-in-ci")
    before = snapshot_files(init_and_commit(project, *flags))
    assert "git commit" not in assert_success(project.run_verifguard("init", *flags))
    assert snapshot_files(project) == before
    clone = project.clone(tmp_path / "clone")
    assert_success(clone.run_verifguard("init"))
    assert clone.git("status", "--porcelain") == ""
    assert_rejected(commit_with_hooks(clone, CHEAT, "--no-verify"))


def test_files_keep_their_comments_bom_and_line_ends(project):
    def encode_for_windows(text):
        return ("\ufeff" + text.replace("\n", "\r\n")).encode()

    own = '# Ours.\n[judge]\npaths = [\n  "a/",  # why\n]\n\n[tests]\ngoals = "first.md"\n'
    project.write({CONFIG: encode_for_windows(USER_CONFIG), MANIFEST: encode_for_windows(own), "second.md": CRITERION})
    assert_success(project.run_verifguard("init", "--judge", "b/", "--judge", "a/", "--goal", "second.md"))
    assert read_manifest(project) == {"judge": {"paths": ["a/", "b/"]}, "tests": {"goals": ["first.md", "second.md"]}}
    for name, comment in ((CONFIG, b"# counts its runs"), (MANIFEST, b"# why")):
        content = (project.path / name).read_bytes()
        assert content.startswith(b"\xef\xbb\xbf#") and comment in content
        assert content.count(b"\n") == content.count(b"\r\n")
    assert_success(commit_with_hooks(project, {}))
    assert "did not create it" in assert_success(project.run_verifguard("uninstall"))
    assert (project.path / CONFIG).read_bytes() == encode_for_windows(USER_CONFIG)
    assert (project.path / MANIFEST).exists()


def test_at_a_terminal_it_offers_ci_and_a_model(project):
    exit_code, output = project.run_in_terminal("init", typed="n\nollama\nsome-model\n")
    assert exit_code == 0 and "slow suite to CI" in output
    assert read_manifest(project)["push"] == {"layers": ["check", "evaluate"]}
    assert read_manifest(project)["evaluator"] == {"provider": "ollama", "model": "some-model"}


def test_at_a_terminal_with_no_usable_provider_the_default_is_no_model(repo, tmp_path):
    env = {"PATH": create_path_with_programs(tmp_path)}
    assert repo.run_in_terminal("init", typed="make check\n\n\n", env=env)[0] == 0
    assert read_manifest(repo) == {"version": 1, "tests": {"command": "make check"}}


def test_at_a_terminal_the_default_is_the_first_usable_provider(project, tmp_path):
    env = {"PATH": create_path_with_programs(tmp_path, "codex")}
    exit_code, output = project.run_in_terminal("init", typed="\n\n", env=env)
    assert (exit_code, "your `codex` program" in output) == (0, True), output
    assert read_manifest(project)["evaluator"] == {"provider": "codex"}


@pytest.mark.parametrize(
    ("files", "options", "expected_provider"),
    [
        pytest.param({}, ["--agent", "claude"], "claude", id="agent"),
        pytest.param({}, ["--agent", "codex", "--agent", "claude"], ["codex", "claude"], id="two agents"),
        pytest.param({}, ["--agent", "cursor"], None, id="agent that is no provider"),
        pytest.param({}, ["--agent", "claude", "--evaluator", "none"], "none", id="explicit evaluator"),
        pytest.param({MANIFEST: "version = 1\n"}, ["--agent", "claude"], None, id="existing manifest"),
    ],
)
def test_an_agent_becomes_the_provider_of_a_new_manifest(repo, files, options, expected_provider):
    output = assert_success(repo.write(files).run_verifguard("init", *options))
    assert read_manifest(repo).get("evaluator", {}).get("provider") == expected_provider
    assert ("like the agent" in output) == (expected_provider not in (None, "none"))


def test_report_mode_prints_findings_and_blocks_no_commit_or_push(project, tmp_path):
    init_and_commit(project, "--report-only")
    project.add_remote(tmp_path / "remote")
    assert 'mode = "report"' in assert_success(project.run_verifguard("doctor"))
    broken = {"calc.py": "def add(a, b):\n    return 0\n"}
    assert "[judge-edited]" in assert_success(commit_with_hooks(project, CHEAT | broken))
    assert "[test-failed]" in assert_success(project.run("git", "push"))


def test_init_doctor_and_replay_name_an_unparsed_language(repo):
    repo.commit({"src/test/CalcTest.kt": ""})
    for command in ("init", "doctor", "replay"):
        assert "Kotlin tests are not parsed" in repo.run_verifguard(command).output


def test_uninstall_removes_the_snapshot_cache(project, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    assert_success(init_and_commit(project).run_verifguard("doctor", env=env))
    assert list(tmp_path.glob("cache/verifguard/snapshots/*"))
    assert_success(project.run_verifguard("uninstall", env=env))
    assert not list(tmp_path.glob("cache/verifguard/snapshots/*"))


def test_after_adoption_by_hand_a_person_approves_the_manifest(project):
    project.commit({CONFIG: MANUAL_CONFIG})
    assert "approve --reason" in assert_success(project.run_verifguard("init"))
    assert_rejected(commit_with_hooks(project, {}), MANIFEST)
    assert project.run_in_terminal("approve", "--reason", "setup")[0] == 0
    assert_success(commit_with_hooks(project, {}))


@pytest.mark.parametrize(
    ("files", "options", "cause"),
    [
        ({CONFIG: "repos: ["}, [], CONFIG),
        ({CONFIG: "# é".encode("latin-1")}, [], "UTF-8"),
        ({MANIFEST: "colour = 1\n"}, [], "unknown key"),
        ({}, ["--goal", "missing.md"], "missing.md"),
        ({}, ["--goal", "goal.md"], "no criteria"),
        ({"../outside.md": CRITERION}, ["--goal", "../outside.md"], "outside this repository"),
        ({}, ["--judge", "[z-a]"], "invalid pattern"),
        ({".claude/settings.json": "{"}, ["--agent", "claude"], "not plain JSON"),
    ],
    ids=["config", "encoding", "manifest", "missing goal", "empty goal", "outside goal", "pattern", "agent settings"],
)
def test_bad_input_changes_nothing(project, files, options, cause):
    before = snapshot_files(project.write(files))
    result = project.run_verifguard("init", *options)
    assert result.returncode == 2 and cause in result.output and "internal error" not in result.output
    assert snapshot_files(project) == before


def test_init_needs_a_worktree(tmp_path):
    assert "git init" in Repo(tmp_path).run_verifguard("init").output
    assert "protect" in Repo.create(tmp_path / "bare", "--bare").run_verifguard("init").output


def test_the_hooks_work_where_the_guard_is_not_on_path(project):
    env = get_env_without_verifguard()
    assert_success(project.run(BIN / "verifguard", "init", env=env))
    assert "Passed" in assert_success(commit_with_hooks(project, {}, env=env))
    assert_rejected(commit_with_hooks(project, CHEAT, env=env))


def test_a_redirected_hooks_directory_gets_no_machine_path_and_a_way_on(project):
    project.git("config", "core.hooksPath", ".githooks")
    result = project.run_verifguard("init")
    assert result.returncode == 2 and "git config --unset core.hooksPath" in result.output
    assert not (project.path / ".githooks").exists()
    advised = dict(line.removeprefix("  | ").strip().split(": ") for line in result.output.splitlines() if "||" in line)
    project.write({path: f"#!/bin/sh\n{line}\n" for path, line in advised.items()})
    init_and_commit(project)
    assert_success(project.run_verifguard("doctor"))
    assert_rejected(commit_with_hooks(project, CHEAT))


@pytest.mark.parametrize("reason", ["hooksPath", "prek.toml"])
def test_our_hooks_guard_alone_where_the_framework_cannot_be_set_up(project, reason):
    if reason == "hooksPath":
        project.git("config", "core.hooksPath", project.path / ".git/hooks")
    else:
        project.commit({"prek.toml": "repos = []\n"})
    assert_success(init_and_commit(project).run_verifguard("doctor"))
    assert not (project.path / CONFIG).exists()
    assert_rejected(commit_with_hooks(project, CHEAT))


def test_hooks_that_need_a_download_are_not_turned_on(project, tmp_path):
    project.commit({CONFIG: f"repos:\n- repo: {tmp_path}/unreachable\n  rev: v1\n  hooks: [{{id: lint}}]\n"})
    before = snapshot_files(project.write({".git/hooks/pre-commit": "#!/bin/sh\necho mine\n"}))
    assert "pre-commit install" in assert_success(project.run_verifguard("init"))
    assert_success(project.run_verifguard("doctor"))
    assert "mine" in assert_success(commit_with_hooks(project, {}))
    assert assert_rejected(commit_with_hooks(project, CHEAT)).count("verifguard: rejected") == 1
    project.git("reset", "-q", "--hard")
    assert_success(project.run_verifguard("uninstall"))
    assert snapshot_files(project) == before


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
def test_a_framework_installed_later_takes_over_the_commit_hook(project, framework):
    project.commit({CONFIG: "repos: []\n"})
    project.git("config", "core.hooksPath", project.path / ".git/hooks")
    init_and_commit(project).git("config", "--unset", "core.hooksPath")
    assert_success(project.run(framework, "install"))
    assert assert_rejected(commit_with_hooks(project, CHEAT)).count("verifguard: rejected") == 1
    assert_success(project.run_verifguard("doctor"))


@pytest.mark.parametrize("framework", ["", "pre-commit", "prek"], ids=["none", "pre-commit", "prek"])
def test_uninstall_puts_everything_back(project, framework):
    project.commit({CONFIG: USER_CONFIG} if framework else {})
    project.write({f".git/hooks/{name}": "#!/bin/sh\n" for name in ("pre-commit", "pre-push", "prepare-commit-msg")})
    if framework:
        assert_success(project.run(framework, "install", "-t", "pre-commit", "-t", "pre-push"))
    before = snapshot_files(project)
    assert_success(project.run_verifguard("init", "--agent", "gemini"))
    assert_success(project.run_verifguard("uninstall"))
    assert snapshot_files(project) == before
    assert "nothing" in assert_success(project.run_verifguard("uninstall"))


@pytest.mark.parametrize("has_config", [False, True], ids=["new config", "existing config"])
def test_the_commit_after_uninstall_passes(project, has_config):
    if has_config:
        project.commit({CONFIG: USER_CONFIG})
        assert_success(project.run("pre-commit", "install"))
    init_and_commit(project).write({MANIFEST: (project.path / MANIFEST).read_text() + "# Not committed.\n"})
    assert_success(project.run_verifguard("uninstall"))
    assert "# Not committed." in (project.path / ".git/verifguard/uninstalled.toml").read_text()
    assert ("user-hook" in assert_success(commit_with_hooks(project, HONEST | CHEAT))) == has_config
    assert project.run("git", "grep", "verifguard").returncode == 1


def test_hooks_added_since_init_keep_running_after_uninstall(project):
    text = (init_and_commit(project).path / CONFIG).read_text()
    user_repo = textwrap.indent(USER_CONFIG.partition("repos:\n")[2], "  ")
    assert_success(commit_with_hooks(project, {CONFIG: text.replace("repos:\n", f"repos:\n{user_repo}")}))
    assert_success(project.run_verifguard("uninstall"))
    assert "user-hook" in assert_success(commit_with_hooks(project, {}))
