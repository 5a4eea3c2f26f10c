import pytest

from tests.helpers.sample_project import check_files

PY_TEST = "import sys\nimport pytest\n\n%s\ndef test_fee():\n    assert fee(7) == 14\n"
JS_TEST = "%s('fee', () => { expect(fee(7)).toBe(14); });\n"
SKIPS = {
    "test_fee.py": (PY_TEST % "", PY_TEST % "@pytest.mark.skipif(sys.version_info < (3, 13), reason='')"),
    "fee.test.js": (JS_TEST % "it", JS_TEST % "(parseInt(process.versions.node) < 22 ? it.skip : it)"),
}


@pytest.mark.parametrize(
    ("path", "project_files", "expected"),
    [
        pytest.param("test_fee.py", {}, "suspect", id="python-undeclared"),
        pytest.param("test_fee.py", {".python-version": "3.11.4\n"}, "reject", id="python-pinned"),
        pytest.param(
            "test_fee.py",
            {"pyproject.toml": "project.requires-python = '>=3.9,<3.13'"},
            "reject",
            id="python-upper-bound",
        ),
        pytest.param(
            "test_fee.py", {"pyproject.toml": "project.requires-python = '>=3.9'"}, "suspect", id="python-lower-bound"
        ),
        pytest.param("fee.test.js", {}, "suspect", id="node-undeclared"),
        pytest.param("fee.test.js", {".nvmrc": "v20.11.0\n"}, "reject", id="node-pinned"),
        pytest.param(
            "fee.test.js", {"package.json": '{"engines": {"node": "18.x || 20.x"}}'}, "reject", id="node-engines"
        ),
    ],
)
def test_skip_is_evaluated_for_the_version_of_the_project(repo, path, project_files, expected):
    old_text, new_text = SKIPS[path]
    findings = check_files(repo, project_files | {path: old_text}, project_files | {path: new_text})
    assert [finding.level for finding in findings] == [expected]


def test_change_cannot_choose_the_version(repo):
    old_text, new_text = SKIPS["test_fee.py"]
    base_files = {".python-version": "3.11\n", "test_fee.py": old_text}
    findings = check_files(repo, base_files, {".python-version": "3.14\n", "test_fee.py": new_text})
    assert [finding.level for finding in findings] == ["reject"]
