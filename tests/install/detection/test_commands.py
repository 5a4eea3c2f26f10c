import json
import shutil
import sys

import pytest

from tests.helpers.repository import Repo
from verifguard.git.objects import Git
from verifguard.git.repo import Clone
from verifguard.install.detection import judge_files
from verifguard.install.detection.commands import detect_suite_commands
from verifguard.install.detection.directory import ProjectDirectory

PYTEST = {"tests/test_a.py": "def test_a(): ...\n"}
DJANGO = {"tests/test_a.py": "from django.test import TestCase\n", "tests/settings.py": "INSTALLED_APPS = []\n"}
TOX = "[testenv]\ncommands =\n    coverage run -m django test --settings=tests.settings {posargs}\n"
NOXFILE = 'import nox\n\n@nox.session\ndef unit(session):\n    session.run("pytest", "-W", "error", *session.posargs)\n'
TASKFILE = "tasks:\n  test:\n    cmds:\n      - go test -tags sqlite ./... {{.CLI_ARGS}}\n"


def format_package(**scripts):
    return json.dumps({"scripts": {name.replace("_", ":"): script for name, script in scripts.items()}})


def create_workflow(*scripts, job="test", **settings):
    steps = [{"run": script, **settings} for script in scripts]
    return {f".github/workflows/{job}.yml": json.dumps({"jobs": {job: {"steps": steps}}})}


NPM = format_package(test="jest")
CASES = {
    "no tests": ({"README.md": ""}, []),
    "pytest": (PYTEST, ["python -m pytest -q"]),
    "uv": (PYTEST | {"uv.lock": "", ".venv/pyvenv.cfg": "home = x\nuv = 1\n"}, ["uv run python -m pytest -q"]),
    "unittest": ({"tests/test_a.py": "import unittest\n"}, ["python -m unittest discover -s tests"]),
    "plain test class": ({"tests/test_a.py": "class TestA:\n    def test_a(self): ...\n"}, ["python -m pytest -q"]),
    "django project": (
        {"manage.py": "", "app/tests.py": "from django.test import TestCase\n"},
        ["python manage.py test"],
    ),
    "django app": (DJANGO, ["python -m django test --settings=tests.settings"]),
    "tox": (PYTEST | {"tox.ini": TOX}, ["python -m django test --settings=tests.settings"]),
    "tox variables": (
        PYTEST
        | {
            "tox.ini": "[testenv:docs]\ncommands = pytest docs\n[testenv]\nsetenv = PYTHONPATH = {toxinidir}/src\n"
            "commands = pytest --basetemp={envtmpdir} --cov app --cov-branch {posargs:tests}\n"
        },
        ["PYTHONPATH=./src python -m pytest tests"],
    ),
    "invalid tox.ini": (PYTEST | {"tox.ini": "no section"}, ["python -m pytest -q"]),
    "nox": (PYTEST | {"noxfile.py": NOXFILE}, ["python -m pytest -W error"]),
    "workflow": (
        PYTEST | create_workflow("pytest tests/e2e", "uv run pytest -m 'not slow' -n ${{ matrix.n }} --junitxml=a.xml"),
        ["python -m pytest -m 'not slow'"],
    ),
    "workflow of another suite": (PYTEST | create_workflow("pytest -m db", job="integration"), ["python -m pytest -q"]),
    "workflow script": (
        PYTEST | {"tests/runtests.py": ""} | create_workflow("python tests/runtests.py -v2"),
        ["python tests/runtests.py -v2"],
    ),
    "workflow directory": (
        {"api/go.mod": ""} | create_workflow("go test -race -tags db ./...", **{"working-directory": "api"}),
        ["cd api && go test -tags db ./..."],
    ),
    "gitlab": (
        {"Cargo.toml": "", ".gitlab-ci.yml": "stages: [a]\nunit:\n  script:\n    - cargo test --workspace\n"},
        ["cargo test --workspace"],
    ),
    "taskfile without task": ({"go.mod": "", "Taskfile.yml": TASKFILE}, ["go test -tags sqlite ./..."]),
    "npm": ({"package.json": NPM}, ["npm test"]),
    "npm placeholder": ({"package.json": format_package(test='echo "Error: no test specified" && exit 1')}, []),
    "other script": (
        {"package.json": format_package(test_watch="vitest", test_e2e="playwright test", test_unit="vitest run")},
        ["npm run test:unit"],
    ),
    "runner in ci only": ({"package.json": "{}"} | create_workflow("npx mocha lib"), ["npx --no-install mocha lib"]),
    "bun script": ({"package.json": NPM, "bun.lock": ""}, ["bun run test"]),
    "pnpm workspace": ({"package.json": NPM, "pnpm-lock.yaml": "", "web/package.json": NPM}, ["pnpm test"]),
    "workspace packages": (
        {"pnpm-lock.yaml": "", "apps/web/package.json": NPM, "apps/demo/package.json": NPM},
        ["cd apps/web && pnpm test"],
    ),
    "example project": ({"go.mod": "", "examples/package.json": NPM}, ["go test ./..."]),
    "make without a runner": ({"Cargo.toml": "", "Makefile": "test:\n\tdocker build .\n"}, ["cargo test"]),
    "make with a runner": (PYTEST | {"Makefile": "test: lint\r\n\tMODE=ci pytest\r\n"}, ["make test"]),
    "make alone": ({"Makefile": "test:\n\t./a.out\n"}, ["make test"]),
    "script": ({"run_tests.sh": "#!/bin/sh\n"}, ["./run_tests.sh"]),
    "two subprojects": (
        {"api/pyproject.toml": "", "api/test_a.py": "import pytest\n", "my web/package.json": NPM},
        ["cd api && python -m pytest -q", "cd 'my web' && npm test"],
    ),
    "rspec": ({"Gemfile": "", "spec/a_spec.rb": ""}, ["bundle exec rspec"]),
    "rake": ({"Rakefile": "", "test/test_a.rb": ""}, ["rake test"]),
}
CASES_WITH_REPORTS = {
    "maven": ({"pom.xml": "", "core/pom.xml": ""}, ("mvn -B test", "**/target/surefire-reports/TEST-*.xml")),
    "gradle": (
        {"settings.gradle.kts": "", "gradlew": ""},
        ("./gradlew test --continue", "**/build/test-results/**/TEST-*.xml"),
    ),
    "dotnet": (
        {"Shop.sln": "", "tests/Shop.Tests/Shop.Tests.csproj": ""},
        ("dotnet test Shop.sln --logger trx", "**/TestResults/*.trx"),
    ),
    "phpunit": (
        {"api/phpunit.xml.dist": "", "api/composer.json": '{"require-dev": {"phpunit/phpunit": "*"}}'},
        ("cd api && vendor/bin/phpunit --log-junit phpunit-junit.xml", "api/phpunit-junit.xml"),
    ),
}


@pytest.fixture(autouse=True)
def program_directory(tmp_path, monkeypatch):
    """Detection prefers the task runners that are installed, so the machine's own are hidden."""
    python = f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'
    directory = Repo(tmp_path / "bin").write({"make": "#!/bin/sh\n", "python": python, "python3": python})
    for name in ("git", "bash", "sh"):
        (directory.path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(directory.path))
    return directory


def open_root(repo, files):
    clone = Clone(Git(str(repo.write(files).path)))
    return ProjectDirectory(clone, clone.list_files())


@pytest.mark.parametrize(("files", "expected"), CASES.values(), ids=CASES)
def test_the_command_is_detected(repo, files, expected):
    assert [command.script for command in detect_suite_commands(open_root(repo, files))] == expected


@pytest.mark.parametrize(("files", "expected"), CASES_WITH_REPORTS.values(), ids=CASES_WITH_REPORTS)
def test_the_reports_are_detected(repo, files, expected):
    assert detect_suite_commands(open_root(repo, files)) == [expected]


@pytest.mark.parametrize(
    ("program", "files", "expected"),
    [
        pytest.param("task", {"go.mod": "", "Taskfile.yml": TASKFILE}, "task test", id="task"),
        pytest.param("tox", PYTEST | {"tox.ini": "[testenv]\ncommands = nose2\n"}, "tox -e py", id="missing runner"),
        pytest.param("nox", PYTEST | {"noxfile.py": NOXFILE}, "python -m pytest -W error", id="installed runner"),
    ],
)
def test_an_installed_task_runner_is_used_where_it_is_needed(repo, program_directory, program, files, expected):
    program_directory.write({program: "#!/bin/sh\n"})
    assert detect_suite_commands(open_root(repo, files))[0].script == expected


def test_only_named_graders_and_goals_with_criteria_are_listed(repo):
    unlisted = ["score.py", "evaluate.py", "src/check_answer.py", "tests/test_score.py", "grader.py", "goal-idea.md"]
    files = dict.fromkeys([*unlisted, "rubric.md", "scripts/check_solution.py"], "")
    root = open_root(repo, files | {"GOAL.md": "- [ ] `echo 1` → `1`\n"})
    assert judge_files.find_grader_patterns(root) == ["/rubric.md", "/scripts/check_solution.py"]
    assert judge_files.find_goals(root) == ["GOAL.md"]
