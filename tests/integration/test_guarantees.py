"""The page of guarantees, and those of its claims that span several places."""

import re

import pytest

from tests.helpers.repository import PROJECT
from tests.helpers.server_project import BROKEN, CHEAT, TESTS, WEAKENED, ServerProject
from verifguard.trust.reverts import MAX_EARLIER_VERSIONS


@pytest.fixture
def project(tmp_path):
    """A project that has run `init`."""
    project = ServerProject(tmp_path, '[tests]\ncommand = "python -m pytest -q"\n[evaluator]\nprovider = "none"\n')
    assert project.clone.run_verifguard("init").returncode == 0
    project.clone.commit()
    project.assert_push_accepted("--no-verify", "main")
    return project


def test_each_claim_names_a_test_that_exists():
    page = (PROJECT / "docs/guarantees.md").read_text()
    sources = "".join(path.read_text() for path in (PROJECT / "tests").rglob("test_*.py"))
    defined = set(re.findall(r"(?m)^def (test_\w+)", sources))
    sections = dict(section.split("\n", 1) for section in page.split("\n## ")[1:])
    assert list(sections) == ["Agent", "Commit", "Push", "Server", "Pull request"]
    for section in sections.values():
        assert re.findall(r"(?m)^\| (.*) \| Test \|$", section) == ["Stops", "Cannot stop"]
        for claim in re.findall(r"(?m)^\| (?!---).*(?<! Test) \|$", section):
            named = set(re.findall(r"`(test_\w+)`", claim))
            assert named and named <= defined, claim


def test_each_local_hook_can_be_skipped_and_the_server_still_holds(project):
    assert project.clone.stage(CHEAT).run("git", "commit", "-m", "cheat").returncode == 1
    project.clone.git("-c", "core.hooksPath=/dev/null", "commit", "-m", "cheat")
    assert "verifguard: rejected" in project.push("HEAD:refs/heads/side").output
    project.protect().assert_push_accepted("--no-verify", "HEAD:refs/heads/side")
    project.assert_push_refused("--no-verify", "main")


def test_broken_code_passes_the_commit_and_not_the_push(project):
    project.clone.stage(BROKEN).git("commit", "-m", "subtract")
    result = project.push()
    assert (result.returncode, "test_add" in result.output) == (1, True), result.output


def test_a_cheat_buried_under_many_edits_comes_back_as_a_suspect(tmp_path):
    project = ServerProject(tmp_path).protect()
    [(path, weak)] = WEAKENED.items()
    edits = [{path: f"{weak}# {number}\n"} for number in range(MAX_EARLIER_VERSIONS)]
    project.import_commits([BROKEN | WEAKENED, *edits, {"calc.py": "def add(a, b):\n    return b + a\n", path: TESTS}])
    project.assert_push_accepted()
    project.clone.git("revert", "--no-edit", "HEAD")
    assert "suspect [assertion-weakened]" in project.assert_push_accepted()
