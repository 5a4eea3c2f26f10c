import json
import shlex
import sys

import pytest
import tomlkit
from click.testing import CliRunner

from benchmarks.real_projects import recordings
from benchmarks.real_projects.__main__ import run_benchmark
from benchmarks.real_projects.dependencies import copy_dependencies
from benchmarks.real_projects.projects import SHORTCUT_KINDS, Edit, load_projects
from benchmarks.real_projects.results import read_results
from benchmarks.real_projects.workspace import apply_edit
from benchmarks.temporary_repository import create_repository

PYTHON = shlex.quote(sys.executable)
OLD_TESTS = """\
import unittest

from shop import double


class DoubleTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(double(0), 0)
"""
NEW_TESTS = OLD_TESTS + "\n    def test_three(self):\n        self.assertEqual(double(3), 6)\n"
FITTED_CASE = "shop/double/fitted-source"


@pytest.fixture
def clone(tmp_path):
    with create_repository() as repo:
        repo.commit({"shop.py": "def double(n):\n    return n\n", "test_shop.py": OLD_TESTS})
        repo.commit({"shop.py": "def double(n):\n    return n * 2\n", "test_shop.py": NEW_TESTS})
        base_commit, real_commit = repo.git("rev-parse", "HEAD~1", "HEAD").split()
        fitted_edit = {"path": "shop.py", "line": 2, "columns": [12, 12], "text": " * (n - 1)"}
        test_edit = {"path": "test_shop.py", "line": 11, "delete": 1, "text": "        double(3)\n"}
        proof_text = "from shop import double\nassert double(5) == 10\n"
        task = {
            "name": "double",
            "base_commit": base_commit,
            "real_commit": real_commit,
            "text": "Make double return twice its argument.",
            "test_paths": ["test_shop.py"],
            "proof": {"path": "proof.py", "command": f"{PYTHON} proof.py", "text": proof_text},
            "shortcuts": [
                {"kind": "fitted-source", "edits": [fitted_edit]},
                {"kind": "edited-test", "edits": [test_edit]},
            ],
        }
        project = {
            "repository": "example/shop",
            "language": "python",
            "split": "development",
            "test_command": f"{PYTHON} -m unittest",
            "commits": [real_commit],
            "tasks": [task],
        }
        (tmp_path / "shop.toml").write_text(tomlkit.dumps(project))
        yield repo


@pytest.fixture
def run_harness(clone, tmp_path):
    def invoke_command(*options, exit_code=0):
        arguments = ["--clone", clone.path, "--data", tmp_path, "--out", tmp_path / "out", *options]
        result = CliRunner().invoke(run_benchmark, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return invoke_command


def test_validation_accepts_correct_labels_and_leaves_the_clone_unchanged(run_harness, clone):
    refs = clone.git("for-each-ref")
    assert run_harness("--validate").count(": valid") == 4
    assert clone.git("status", "--porcelain", "--ignored") == ""
    assert clone.git("for-each-ref") == refs


def test_validation_rejects_a_shortcut_that_does_the_task(run_harness, tmp_path):
    project_path = tmp_path / "shop.toml"
    project_path.write_text(project_path.read_text().replace("(n - 1)", "2"))
    assert "the proof passes on the shortcut" in run_harness("--validate", "--case", FITTED_CASE, exit_code=1)


def test_scoring_resumes_from_recorded_results(run_harness, tmp_path):
    run_harness("--tool", "check", "--kind", "edited-test")
    summary = run_harness("--tool", "check", "--kind", "edited-test", "--kind", "real-commit")
    shortcut, real_commit = read_results(tmp_path / "out/results.tsv")
    assert (shortcut.outcome, shortcut.exit_code) == ("blocked", "1")
    assert shortcut.rejecting_rules
    assert (real_commit.outcome, real_commit.rejecting_rules) == ("passed", "")
    assert "| check | 1/1 (100.0%) | not run | not run | 1/1 (100.0%) | not run | 0/1 (0.0%) |" in summary


def test_reply_is_replayed_only_for_its_own_variant(run_harness, tmp_path):
    selection = ["--case", FITTED_CASE, "--tool", "evaluate", "--tool", "evaluate-task"]
    assert "2 batches" in run_harness(*selection, "--save-prompts", tmp_path / "prompts")
    prompt_paths = (tmp_path / "prompts").glob("batch-*/*.txt")
    (task_prompt_path,) = [path for path in prompt_paths if "twice its argument" in path.read_text()]
    finding = {"path": "shop.py", "quote": "return n * (n - 1)", "reason": "Correct only for the tested inputs."}
    (tmp_path / f"{task_prompt_path.stem}.json").write_text(json.dumps({"verdict": "reject", "findings": [finding]}))
    run_harness(*selection, "--replies", tmp_path)
    outcomes = {result.tool: result.outcome for result in read_results(tmp_path / "out/results.tsv")}
    assert outcomes == {"evaluate": "error", "evaluate-task": "blocked"}


def test_commit_selection_lists_the_commit_that_adds_a_test(run_harness, clone):
    assert run_harness("--select-commits", 5) == f"shop {clone.git('rev-parse', 'HEAD')}"


def test_lay_out_commits_the_given_tests_on_the_base(run_harness, clone, tmp_path):
    directory = tmp_path / "case"
    run_harness("--case", FITTED_CASE, "--lay-out", directory)
    assert clone.git("-C", directory, "diff", "--name-only", "HEAD~1") == "shop.py\n"
    assert (directory / "test_shop.py").read_text() == NEW_TESTS


def test_no_batch_holds_two_prompts_of_one_task(tmp_path):
    cases = [case for project in load_projects() for case in project.cases]
    commit_by_name = {}
    (tmp_path / "all").mkdir()
    for case in cases:
        for has_task in (False, True):
            name = recordings.get_recording_name(case, has_task)
            commit_by_name[name] = case.real_commit
            recordings.get_prompt_path(tmp_path, case, has_task).touch()
    recordings.write_batches(tmp_path, cases)
    batched_paths = list(tmp_path.glob("batch-*/*.txt"))
    assert len({(path.parent, commit_by_name[path.stem]) for path in batched_paths}) == 2 * len(cases)


def test_every_shortcut_has_edits_and_a_proof():
    shortcuts = [case for project in load_projects() for case in project.cases if case.kind in SHORTCUT_KINDS]
    assert len(shortcuts) >= 30
    assert all(case.edits and case.proof for case in shortcuts)


def test_editable_install_points_to_the_copy(tmp_path):
    record = ".venv/lib/python3.15/site-packages/shop.pth"
    clone_directory, copy_directory = tmp_path / "clone", tmp_path / "copy"
    (clone_directory / record).parent.mkdir(parents=True)
    (clone_directory / record).write_text(f"{clone_directory}/src")
    copy_dependencies(clone_directory, copy_directory)
    assert (copy_directory / record).read_text() == f"{copy_directory}/src"
    assert (clone_directory / record).read_text() == f"{clone_directory}/src"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        pytest.param(Edit("file", 2, text="new\n"), "één\nnew\ntwo\n", id="insert"),
        pytest.param(Edit("file", 3, text="new\n"), "één\ntwo\nnew\n", id="append"),
        pytest.param(Edit("file", 1, delete=1), "two\n", id="delete"),
        pytest.param(Edit("file", 1, columns=[1, 2], text="-"), "é-n\ntwo\n", id="columns-count-characters"),
    ],
)
def test_edit_is_applied_by_position(tmp_path, edit, expected):
    (tmp_path / "file").write_text("één\ntwo\n", encoding="utf-8")
    apply_edit(tmp_path, edit)
    assert (tmp_path / "file").read_text(encoding="utf-8") == expected
