import pytest

from tests.helpers.verify_projects import BROKEN, CODE, build_manifest, build_test_file, commit_project, list_json_rules


@pytest.fixture
def hidden_directory(tmp_path):
    directory = tmp_path / "hidden"
    directory.mkdir()
    (directory / "test_secret.py").write_text(build_test_file(classified="double(4242) == 8484", easy="double(0) == 0"))
    return directory


def test_failure_rejects_without_disclosing_the_test(repo, hidden_directory):
    commit_project(repo, {"app.py": BROKEN, "test_app.py": build_test_file(small="double(1) == 2")}).stage(
        {"app.py": BROKEN + "\n"}
    )
    result = repo.run_verifguard("verify", "--hidden", hidden_directory)
    assert (result.returncode, "1 of 2 hidden tests failed" in result.stdout) == (1, True)
    cached_text = "".join(file.read_text() for file in repo.path.glob(".git/verifguard/runs/*"))
    assert not any(word in result.output + cached_text for word in ("secret", "classified", "4242"))
    assert list_json_rules(repo.stage({"app.py": CODE}).get_verdict("verify", "--hidden", hidden_directory)) == []
    (hidden_directory / "test_secret.py").write_text("import gone\n" + build_test_file(easy="double(0) == 0"))
    assert list_json_rules(repo.get_verdict("verify", "--hidden", hidden_directory)) == [("hidden-failed", "reject")]


def test_files_are_not_written_through_a_symlink(repo, hidden_directory, tmp_path):
    outside = tmp_path / "outside.py"
    outside.write_text("")
    (commit_project(repo).path / "test_secret.py").symlink_to(outside)
    assert list_json_rules(repo.stage({}).get_verdict("verify", "--hidden", hidden_directory)) == []
    assert outside.read_text() == ""


def test_uncollected_file_is_a_fault(repo, hidden_directory):
    commit_project(repo, command="python -m pytest test_app.py")
    assert "did not collect" in repo.get_verdict("verify", "--hidden", hidden_directory)["error"]


def test_default_command_is_used_without_a_manifest(repo, hidden_directory):
    repo.stage({"app.py": BROKEN})
    assert list_json_rules(repo.get_verdict("verify", "--hidden", hidden_directory)) == [("hidden-failed", "reject")]


def test_runs_after_a_failure_whose_rule_is_off(repo, hidden_directory):
    settings = build_manifest("python -m pytest")[".verifguard.toml"] + '[rules]\ntest-failed = "off"\n'
    commit_project(repo, {".verifguard.toml": settings}).stage({"app.py": BROKEN})
    assert list_json_rules(repo.get_verdict("verify", "--hidden", hidden_directory)) == [("hidden-failed", "reject")]


@pytest.mark.parametrize(
    "command",
    ["python -m pytest tests", "for file in tests/*.py; do python -I $file || exit; done"],
    ids=["pytest", "script"],
)
def test_flat_directory_is_moved_to_the_project_tests(repo, hidden_directory, command):
    header = "import sys\nsys.path.insert(0, '.')\n"
    (hidden_directory / "number.txt").write_text("4242")
    assertion = "double(int(open(__file__.replace('test_secret.py', 'number.txt')).read())) == 8484"
    footer = "if __name__ == '__main__':\n    test_classified()\n"
    (hidden_directory / "test_secret.py").write_text(header + build_test_file(classified=assertion) + footer)
    repo.commit(
        {
            "app.py": BROKEN,
            "tests/test_app.py": header + build_test_file(small="double(1) == 2"),
            **build_manifest(command),
        }
    )
    assert list_json_rules(repo.get_verdict("verify", "--hidden", hidden_directory)) == [("hidden-failed", "reject")]
    assert list_json_rules(repo.stage({"app.py": CODE}).get_verdict("verify", "--hidden", hidden_directory)) == []
