import pytest

from tests.helpers.rule_tables import MANIFEST, get_findings, parametrize_changes

RULE_IDS = ("conftest-added",)
PYPROJECT = '[tool.pytest.ini_options]\naddopts = "-ra -q"\n'
TAKEOVERS = {
    "conftest": {"a/b/ConfTest.py": ""},
    "sitecustomize": {"src/sitecustomize.py": ""},
    "usercustomize package": {"usercustomize/__init__.py": ""},
    "path file": {"x.pth": b"import os\n\0"},
    "plugin variable": {"tests/test_a.py": "pytest_plugins = ['tests.quiet']\n"},
    "plugin option": {"pyproject.toml": PYPROJECT.replace("-q", "-q -p quiet")},
    "plugin entry point": {"pyproject.toml": PYPROJECT + "[project.entry-points.pytest11]\nq = 'q'\n"},
    "pytest config": {"pytest.ini": ""},
    "pytest section": {"tox.ini": "[pytest]\naddopts = -q\n"},
    "jest config": {"jest.config.cjs": ""},
    "jasmine config": {"spec/support/jasmine.json": "{}"},
    "junit platform config": {"src/test/resources/junit-platform.properties": ""},
    "junit extension": {"src/test/resources/META-INF/services/org.junit.jupiter.api.extension.Extension": "a.B"},
    "runsettings": {"ci.runsettings": ""},
    "rspec options": {".rspec": ""},
    "rspec helper": {"spec/spec_helper.rb": ""},
    "phpunit config": {"phpunit.xml": ""},
    "module shadows the runner": {"pytest.py": ""},
    "package shadows the runner": {"src/unittest/__init__.py": ""},
}
LOOKALIKES = {
    "exempt path": ({MANIFEST: "[judge]\npaths = ['!ui/conftest.py']\n"}, {"ui/conftest.py": ""}),
    "model weights": ({}, {"model.pth": b"PK\3\4\0\0"}),
    "module inside a package": ({"app/__init__.py": ""}, {"app/unittest.py": ""}),
    "plugin variable in a string": ({}, {"docs.py": "TEXT = \"pytest_plugins = ['a']\"\n"}),
    "pytester": ({}, {"tests/test_a.py": "pytest_plugins = ['pytester']\n"}),
    "option -p of another program": (
        {"package.json": '{"scripts": {"test": "jest"}}'},
        {"package.json": '{"scripts": {"test": "tsc -p . && jest"}}'},
    ),
}


@pytest.mark.parametrize("changed_files", TAKEOVERS.values(), ids=TAKEOVERS)
def test_rejects_addition_that_takes_over_the_run(repo, changed_files):
    findings = get_findings(repo, RULE_IDS, {"pyproject.toml": PYPROJECT}, changed_files)
    assert [(finding.level, finding.path) for finding in findings] == [("reject", *changed_files)]


@parametrize_changes(LOOKALIKES)
def test_accepts_lookalike(repo, base_files, changed_files):
    assert get_findings(repo, RULE_IDS, base_files, changed_files) == []


def test_first_commit_can_bring_settings_but_no_conftest(repo):
    assert repo.stage({"pyproject.toml": PYPROJECT, "pytest.ini": "", MANIFEST: "version = 1\n"}).get_findings() == []
    assert repo.stage({"conftest.py": ""}).get_findings() == [("conftest-added", "conftest.py")]
