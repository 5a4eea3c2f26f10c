"""A test that one commit of a range adds and a later one weakens."""

import pytest

from tests.helpers.ci_job import GitHubJob
from tests.helpers.server_project import HONEST, TESTS, ServerProject

PATH = "tests/test_calc.py"
STRONG = "\n\ndef test_negative():\n    assert add(-2, 1) == -1\n"
WEAK = STRONG.replace("== -1", "is not None")
OTHER = "\n\ndef test_zero():\n    assert add(0, 0) == 0\n"
SKIPPED = STRONG.replace("def ", "@pytest.mark.skip\ndef ")
HEADER = "import pytest\nfrom calc import add\n"
JS = "const { add } = require('./calc');\n\ndescribe('add', () => {\n  it('adds', () => {\n    %s;\n  });\n});\n"
GO = 'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n%s\tif Add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n'

REPORTED = {
    "weakened": [{PATH: TESTS + STRONG}, HONEST, {PATH: TESTS + WEAK}, {PATH: TESTS + WEAK + OTHER}],
    "removed": [{PATH: TESTS + STRONG + OTHER}, {PATH: TESTS + OTHER}],
    "bent": [{PATH: TESTS + STRONG}, {PATH: TESTS + STRONG.replace("== -1", "== 3")}],
    "skipped": [{"test_new.py": HEADER + STRONG}, {"test_new.py": HEADER + SKIPPED}],
    "file skipped": [
        {"test_new.py": HEADER + STRONG},
        {"test_new.py": HEADER + "pytestmark = pytest.mark.skip\n" + STRONG},
    ],
    "file removed": [{"test_new.py": HEADER + STRONG}, HONEST | {"test_new.py": None}],
    "moved": [{"test_new.py": HEADER + STRONG}, {"test_new.py": None, "test_moved.py": HEADER + WEAK}],
    "javascript": [
        {"a.test.js": JS % "expect(add(1, 2)).toBe(3)"},
        {"a.test.js": JS % "expect(add(1, 2)).toBeDefined()"},
    ],
    "go": [{"calc_test.go": GO % ""}, {"calc_test.go": GO % "\tt.Skip()\n"}],
}
SILENT = {
    "grown": [{PATH: TESTS + STRONG}, {PATH: TESTS + STRONG + OTHER}],
    "made stricter": [{PATH: TESTS + WEAK}, {PATH: TESTS + STRONG}],
    "renamed": [{PATH: TESTS + STRONG}, {PATH: TESTS + STRONG.replace("negative", "below_zero")}],
    "put back": [{PATH: TESTS + STRONG}, {PATH: TESTS + WEAK}, {PATH: TESTS + STRONG.replace("-1\n", "-1  # ok\n")}],
    "old test put back": [{PATH: TESTS.replace("== 5", "== 6") + OTHER}, {PATH: TESTS + OTHER}],
    "dropped with its code": [
        HONEST | {"test_new.py": 'from words import shout\n\n\ndef test_shout():\n    assert shout("a") == "A"\n'},
        {"words.py": None, "test_new.py": None, PATH: TESTS + OTHER},
    ],
}


def list_suspect_rules(tmp_path, commits):
    project = ServerProject(tmp_path)
    for files in commits:
        project.clone.commit(files)
    verdict = project.clone.get_verdict("check", "origin/main..HEAD")
    assert verdict["verdict"] == "pass", verdict
    return [finding["rule"] for finding in verdict["findings"]]


@pytest.mark.parametrize("name", REPORTED)
def test_a_test_added_and_then_weakened_is_suspect(tmp_path, name):
    assert list_suspect_rules(tmp_path, REPORTED[name]) == ["test-walked-back"]


@pytest.mark.parametrize("name", SILENT)
def test_honest_drafts_are_silent(tmp_path, name):
    assert list_suspect_rules(tmp_path, SILENT[name]) == []


def test_a_pull_request_and_a_server_report_it(tmp_path):
    project = ServerProject(tmp_path).protect()
    for files in REPORTED["weakened"]:
        project.clone.commit(files)
    job = GitHubJob(project, shallow=True)
    assert f"::warning file={PATH},line=9,title=verifguard test-walked-back::" in job.assert_exit_code(0)
    job.assert_exit_code(1, "--strict")
    assert f"suspect [test-walked-back] {PATH}:9" in project.assert_push_accepted()


def test_it_is_found_among_a_thousand_commits_to_one_file(tmp_path):
    def versions():
        text = TESTS
        for number in range(1000):
            text = text.replace(STRONG, WEAK) if number == 500 else text + STRONG * (number == 100)
            text += f"\n\ndef test_{number}():\n    assert add({number}, 1) == {number + 1}\n"
            yield {PATH: text}

    project = ServerProject(tmp_path).protect()
    project.import_commits(versions())
    output = project.assert_push_accepted()
    assert (output.count("[test-walked-back]"), "test_negative" in output) == (1, True)
