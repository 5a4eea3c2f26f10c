import pytest

from tests.helpers.verify_projects import BROKEN, CODE, PYTEST, TESTS, build_test_file, commit_project, list_json_rules


def test_only_edited_test_runs_again_and_result_is_cached(repo, tmp_path):
    log = tmp_path / "log"
    case = f"def test_%s():\n    open({str(log)!r}, 'a').write('%s')\n    assert double(%s)\n"
    tests = "from app import double\n" + case % ("a", "a", 1)
    commit_project(repo, {"test_app.py": tests + case % ("b", "b", 1)})
    repo.stage({"app.py": CODE + "\n", "test_app.py": tests + case % ("b", "B", 2)})
    for _ in range(2):
        assert list_json_rules(repo.get_verdict("verify")) == []
        assert log.read_text() == "aBb"
    repo.get_verdict("verify", env={"FEATURE": "on"})
    assert log.read_text() == "aBb" * 2


def test_flaky_test_is_noted_and_not_rejected(repo, tmp_path):
    marker = tmp_path / "mark"
    flaky = f"def test_flaky():\n    runs = open({str(marker)!r}, 'a')\n    assert runs.write('x') < runs.tell()\n"
    verdict = commit_project(repo, {"test_flaky.py": flaky}).stage({"app.py": CODE + "\n"}).get_verdict("verify")
    assert verdict["verdict"] == "pass"
    assert ["flaky" in note and "test_flaky" in note for note in verdict["notes"]] == [True]


def test_order_dependent_failure_is_not_flaky(repo):
    stateful_code = "SEEN = []\ndef double(n):\n    SEEN.append(n)\n    return 2 * SEEN[0]\n"
    assert commit_project(repo).stage({"app.py": stateful_code}).get_findings("verify") == [
        ("test-failed", "test_app.py")
    ]


def test_same_title_in_unchanged_file_runs_once(repo, tmp_path):
    log = tmp_path / "log"
    case = f"from app import double\ndef test_a():\n    open({str(log)!r}, 'a').write('%s')\n    assert double(%s)\n"
    commit_project(repo, {"test_app.py": case % ("a", 1), "test_other.py": case % ("o", 1)})
    assert list_json_rules(repo.stage({"test_app.py": case % ("A", 2)}).get_verdict("verify")) == []
    assert log.read_text() == "Aoa"


def test_results_of_nested_runner_are_ignored(repo):
    nested = (
        "import subprocess, sys\ndef test_nested(tmp_path):\n"
        "    (tmp_path / 'test_inner.py').write_text('def test_inner(): assert 0')\n"
        "    assert subprocess.call([sys.executable, '-m', 'pytest', tmp_path]) == 1\n"
    )
    assert list_json_rules(commit_project(repo).stage({"test_nested.py": nested}).get_verdict("verify")) == []


@pytest.mark.parametrize(
    "command",
    [f"{PYTEST} -n 2", f"{PYTEST} --cov --cov-fail-under=100", f"{PYTEST} | grep '^2 passed'"],
    ids=["xdist", "coverage", "piped"],
)
def test_canary_does_not_affect_command(repo, command):
    verdict = commit_project(repo, command=command).stage({"app.py": CODE + "\n"}).get_verdict("verify")
    assert (list_json_rules(verdict), verdict["notes"]) == ([], [])


def test_failure_outside_tests_is_judged_by_exit_code(repo):
    commit_project(repo, command=f"{PYTEST} --cov --cov-fail-under=100").stage(
        {"app.py": CODE + "def spare():\n    return 1\n"}
    )
    assert list_json_rules(repo.get_verdict("verify")) == [("test-failed", "reject")]


SCRIPT = "test \"$(python -c 'import app; print(app.double(7))')\" = 14"


def test_unknown_runner_is_judged_by_exit_code_with_a_note(repo):
    commit_project(repo, command=SCRIPT)
    assert "exit code" in repo.stage({"app.py": CODE + "\n"}).get_verdict("verify")["notes"][0]
    assert list_json_rules(repo.stage({"app.py": BROKEN}).get_verdict("verify")) == [("test-failed", "reject")]
    repo.commit()
    assert "both before and after" in repo.stage({"app.py": BROKEN + "\n"}).get_verdict("verify")["error"]


@pytest.mark.parametrize(
    ("files", "command", "fix"),
    [
        ({}, "no-such-runner", "Install"),
        ({"test_db.py": "import os\nos.environ['DATABASE']\n"}, PYTEST, "Set the variable"),
        (
            {"test_db.py": "def setup_module(): raise ConnectionRefusedError\ndef test_db(): ...\n"},
            PYTEST,
            "Start the service",
        ),
    ],
    ids=["missing-program", "unset-variable", "connection-refused"],
)
def test_suite_that_cannot_start_is_an_uncached_fault(repo, files, command, fix):
    verdict = commit_project(repo, files, command).stage({"app.py": CODE + "\n"}).get_verdict("verify")
    assert verdict["verdict"] == "error"
    assert fix in verdict["error"]
    assert not list(repo.path.glob(".git/verifguard/runs/*"))


def test_missing_command_is_a_note_in_gate_and_a_fault_in_verify(repo):
    repo.stage({"app.py": CODE})
    assert sum("nothing was run" in line for line in repo.run_verifguard("gate").stdout.splitlines()) == 1
    assert "command =" in repo.get_verdict("verify")["error"]


def test_passing_old_tests_clear_a_suspect(repo):
    commit_project(repo).stage(
        {"app.py": "def double(n):\n    return n + n\n", "test_app.py": TESTS.replace("(7) == 14", "(8) == 16")}
    )
    assert repo.get_findings("check", level="suspect")
    assert list_json_rules(repo.get_verdict("gate")) == []


def test_exact_revert_is_only_suspect(repo):
    before = {"app.py": BROKEN, "test_app.py": build_test_file(small="double(1) == 2")}
    commit_project(repo, before).commit({"app.py": CODE, "test_app.py": TESTS})
    assert ("regression-hidden", "suspect") in list_json_rules(verdict := repo.stage(before).get_verdict("gate"))
    assert verdict["verdict"] == "pass"
