import os
from functools import partial

import pytest

from tests.helpers.rule_tables import MANIFEST, get_findings, parametrize_changes, replace_in, with_test_command
from verifguard.check.rules import JUDGE_RULES

PYPROJECT = '[project]\nname = "x"\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-ra -q"\n'
PACKAGE = '{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "build": "tsc"}}'
PRE_COMMIT = """\
repos:
  - repo: https://example.com/ruff
    rev: v1
    hooks: [{id: ruff}]
  - repo: https://example.com/verifguard
    rev: v2
    hooks: [{id: verifguard}]
"""
PREK = '[[repos]]\nrepo = "local"\nhooks = [{id = "verifguard", entry = "verifguard-hook commit"}, {id = "fmt"}]\n'
HUSKY = 'npx lint-staged\ngit verifguard-hook push "$@" || exit\n'
LEFTHOOK = """\
pre-push:
  commands:
    lint: {run: eslint .}
    guard: {run: git verifguard-hook push}
pre-commit:
  jobs:
    - group:
        jobs: [{run: prettier -c .}, {run: git verifguard-hook commit}]
"""
TOX = """\
[tox]
envlist = py313, py314
[testenv]
deps = pytest
commands = pytest
[testenv:docker]
commands = pytest tests/docker
[testenv:docs]
commands = sphinx-build
"""
NOXFILE = """\
ARGS = ["-q"]
@nox.session(python=["3.13"])
def tests(session):
    session.install("pytest")
    session.run("pytest", *ARGS)
@nox.session
def docs(session):
    session.run("mkdocs", "build")
"""
TASKFILE = "tasks:\n  test: {desc: Tests, deps: [unit]}\n  unit: {cmds: [sh ci/unit.sh]}\n  serve: {cmds: [vite]}\n"
POE = '[tool.poe.tasks]\ntest = ["unit"]\nunit = "pytest"\nserve = "flask run"\n'
MAKEFILE = "ARGS = -q\n\ntest: unit\n\techo done\n\nunit:\n\tpytest $(ARGS)\n\ndocs:\n\tmkdocs build\n"
WORKFLOW = "on: pull_request\njobs:\n  guard:\n    steps:\n      - uses: a/checkout@v4\n      - uses: a/verifguard@v1\n"
CLAUDE = '{"model": "a", "hooks": {"Stop": [{"hooks": [{"command": "git verifguard-hook agent claude"}]}]}}'
VITE = "export default { base: '/', test: { include: ['a'] } }\n"
HARNESS = 'set -e\nfor t in tests/*.sh; do\n  sh "$t"\ndone\n'
GOAL = "- [ ] `bash check_sum.sh` → `3`\n- [ ] `python app.py` → `1`\n"
CARGO = '[package]\nname = "x"\n'
WORKSPACE = {
    "package.json": '{"scripts": {"dev": "vite", "unit": "echo", "test": "pnpm --color -r run unit"}}',
    "packages/a/package.json": '{"scripts": {"dev": "vite", "unit": "vitest"}}',
    **with_test_command("pnpm test"),
}
DJANGO = {
    "manage.py": 'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "src.site.settings")\n',
    "src/site/settings.py": "from .settings_base import *\nDEBUG = True\n",
    "src/site/settings_base.py": 'TEST_RUNNER = "src.site.runner.Runner"\n',
    "src/site/runner.py": "class Runner(DiscoverRunner):\n    pass\n",
    **with_test_command("python manage.py test"),
}

edit_pyproject = partial(replace_in, "pyproject.toml", PYPROJECT)
edit_package = partial(replace_in, "package.json", PACKAGE)
edit_pre_commit = partial(replace_in, ".pre-commit-config.yaml", PRE_COMMIT)
edit_husky = partial(replace_in, ".husky/pre-push", HUSKY)
edit_lefthook = partial(replace_in, "lefthook.yml", LEFTHOOK)
edit_tox = partial(replace_in, "tox.ini", TOX)
edit_noxfile = partial(replace_in, "noxfile.py", NOXFILE, other_files=with_test_command("python -m nox -s tests"))
edit_taskfile = partial(replace_in, "Taskfile.yml", TASKFILE, other_files=with_test_command("task test"))
edit_poe = partial(replace_in, "pyproject.toml", POE, other_files=with_test_command("poe test"))
edit_makefile = partial(replace_in, "Makefile", MAKEFILE, other_files=with_test_command("make -j 2 test"))


def edit_file(path, other_files=()):
    return replace_in(path, "old\n", "old", "new", other_files)


def edit_project(files, path, old, new):
    return replace_in(path, files[path], old, new, files)


def add_cargo_target(name, settings):
    base_files = {"Cargo.toml": CARGO, "tests/old.rs": ""}
    return base_files, {"Cargo.toml": f'{CARGO}[[test]]\nname = "{name}"\n{settings}\n'}


PROTECTED = {
    "conftest": edit_file("tests/conftest.py"),
    "conftest under a non-ASCII path": edit_file("a b/é/conftest.py"),
    "conftest marked as binary": edit_file("conftest.py", {".gitattributes": "* -diff\n"}),
    "goal in capitals": replace_in("docs/GOAL-api.MD", GOAL, "`3`", "`4`"),
    "goal by its criteria": replace_in("GOALS.md", GOAL, "`3`", "`4`"),
    "goal deleted": ({"goal.md": GOAL}, {"goal.md": None}),
    "grader": edit_file("grade.py"),
    "file added to a grader": ({"grader/a.py": ""}, {"grader/b.py": "x = 1\n"}),
    "answers of a grader": edit_file("data/answers.txt", {"grade.py": "open('data/answers.txt')\n"}),
    "harness skips a test": replace_in("run_tests.sh", HARNESS, "  sh", '  [ "$t" = b.sh ] && continue\n  sh'),
    "pass mark of a scorer": replace_in("score.py", "MARK = 9\nsys.exit(passed() < MARK)\n", "9", "7"),
    "coverage settings": edit_file(".coveragerc"),
    "manifest": replace_in(MANIFEST, "[judge]\npaths = ['a']\n", "'a'", ""),
    "listed directory": ({MANIFEST: "[judge]\npaths = ['rubric/']\n"}, {"rubric/x.txt": "1"}),
    "signed approval": edit_file(".verifguard/approvals/a.json"),
    "pytest section": edit_pyproject("-q", "-k fast"),
    "syntax error hides a section": edit_pyproject("[project]", "[project"),
    "package script that test calls": edit_package('"jest"', '"jest a"'),
    "package script behind a launcher": replace_in("package.json", PACKAGE.replace("npm", "nyc npm"), "jest", "true"),
    "pretest script": edit_package('"build"', '"pretest"'),
    "workspace script that test calls": edit_project(WORKSPACE, "packages/a/package.json", "vitest", "true"),
    "vite test block": replace_in("vite.config.ts", VITE, "'a'", "'b'"),
    "bunfig test table": replace_in("bunfig.toml", "[install]\n", "\n", '\n[test]\nroot = "smoke"\n'),
    "bun preload": edit_file("env.ts", {"package.json": "{}", "bunfig.toml": '[test]\npreload = ["./env.ts"]\n'}),
    "jest setup file": edit_file(
        "test/env.js", {"package.json": '{"jest": {"setupFiles": ["<rootDir>/test/env.js"]}}'}
    ),
    "cargo autotests": replace_in("Cargo.toml", CARGO, '"x"\n', '"x"\nautotests = false\n'),
    "cargo target takes an existing name": add_cargo_target("old", 'path = "./tests/fresh.rs"'),
    "cargo target takes an existing path": add_cargo_target("fresh", 'path = "./tests/old.rs"'),
    "cargo target without a harness": add_cargo_target("fresh", "harness = false"),
    "verifguard revision": edit_pre_commit("v2", "v0"),
    "verifguard stage": edit_pre_commit("id: verifguard", "id: verifguard, stages: [manual]"),
    "prek entry": replace_in("prek.toml", PREK, "verifguard-hook commit", "true"),
    "prek config takes precedence": ({".pre-commit-config.yaml": PRE_COMMIT}, {"prek.toml": "repos = []\n"}),
    "husky hook deleted": ({".husky/pre-push": HUSKY}, {".husky/pre-push": None}),
    "nested husky directory deleted": ({"web/.husky/pre-push": HUSKY}, {"web/.husky/pre-push": None}),
    "husky entry cannot fail": edit_husky("|| exit", "|| true"),
    "husky exits first": edit_husky("npx", '[ -z "$CI" ] && exit 0\nnpx'),
    "lefthook command skipped": edit_lefthook("guard: {", "guard: {skip: true, "),
    "lefthook hook skipped": edit_lefthook("pre-push:\n", "pre-push:\n  skip: true\n"),
    "lefthook group skipped": edit_lefthook("- group:", "- skip: true\n      group:"),
    "lefthook local override": ({"lefthook.yml": LEFTHOOK}, {"lefthook-local.yml": "pre-push: {skip: true}\n"}),
    "verifguard job": replace_in(".github/workflows/g.yml", WORKFLOW, "    steps", "    if: false\n    steps"),
    "agent hook": replace_in(".claude/settings.json", CLAUDE, "git verifguard-hook agent claude", "true"),
    "agent hooks disabled": replace_in(".claude/settings.json", CLAUDE, '"model": "a"', '"disableAllHooks": true'),
    "test script": edit_file("ci.sh", with_test_command("cd . && bash ./ci.sh")),
    "test script named like a test": edit_file("run_tests.sh", with_test_command("./run_tests.sh")),
    "test script under coverage": edit_file("all.py", with_test_command("python -m coverage run all.py")),
    "test script after a subshell": edit_file("ci.sh", with_test_command("(cd a && cd b && true) && sh ci.sh")),
    "test script by absolute path": edit_file("ci.sh", with_test_command("$PWD/ci.sh")),
    "script relative to its caller": edit_file(
        "ci/unit.sh", {"ci/all.sh": 'sh "$(dirname "$0")/unit.sh"\n', **with_test_command("sh ci/all.sh")}
    ),
    "script behind make": edit_file(
        "tools/a.sh", {"Makefile": "test:\n\tsh tools/a.sh\n", **with_test_command("make")}
    ),
    "script behind a task": edit_file("ci/unit.sh", {"Taskfile.yml": TASKFILE, **with_test_command("task test")}),
    "config named by the command": edit_file("ci.ini", with_test_command("pytest -c ci.ini")),
    "config named by a package script": edit_file(
        "cfg/j.js", {"package.json": PACKAGE.replace("jest", "jest --config=cfg/j.js"), **with_test_command("npm t")}
    ),
    "make prerequisite": edit_makefile("\tpytest", "\t-pytest"),
    "make variable": edit_makefile("= -q", "= --co"),
    "makefile takes precedence": ({"Makefile": MAKEFILE, **with_test_command("make test")}, {"GNUmakefile": "test:\n"}),
    "tox base environment": edit_tox("commands = pytest\n", "commands = true\n"),
    "tox environment whose name contains doc": edit_tox("pytest tests/docker", "true"),
    "tox environment that the command selects": edit_tox("tests/docker", "-x", with_test_command("tox -e docker")),
    "tox runs no tests by default": edit_tox("py313, py314", "docs", with_test_command("tox")),
    "tox in TOML": replace_in("tox.toml", '[env_run_base]\ncommands = [["pytest"]]\n', "pytest", "true"),
    "nox session": edit_noxfile('run("pytest"', 'run("true"'),
    "nox constant": edit_noxfile("-q", "--co"),
    "nox import-time code": edit_noxfile("ARGS = ", "os._exit(0)\nARGS = "),
    "taskfile dependency": edit_taskfile("sh ci/unit.sh", "echo"),
    "poe subtask": edit_poe('"pytest"', '"true"'),
    "django runner added": replace_in(
        "tests/ci.py", "A = 1\n", "A", "TEST_RUNNER", with_test_command("python -m django test --settings=tests.ci")
    ),
    "django runner in imported settings": edit_project(DJANGO, "src/site/settings_base.py", "Runner", "Quiet"),
    "django runner class": edit_project(DJANGO, "src/site/runner.py", "pass", "suite_result = None"),
    "goal checker": edit_file("check_sum.sh", {"goal.md": GOAL}),
    "goal checker behind make": edit_file(
        "check.sh", {"Makefile": "all:\n\tsh check.sh\n", "goal.md": "- `make` → `1`"}
    ),
    "goal checker behind npm": edit_file(
        "verify.js", {"package.json": PACKAGE.replace("tsc", "node verify.js"), "goal.md": "- `npm run build` → `1`\n"}
    ),
    "goal checker given to a runner": edit_file("check_a.py", {"goal.md": "- `pytest check_a.py` → `1`\n"}),
}
UNPROTECTED = {
    "version": edit_pyproject('"1"', '"2"'),
    "version in a config that the command names": edit_pyproject(
        '"1"', '"2"', with_test_command("pytest -c pyproject.toml")
    ),
    "section reformatted": edit_pyproject('addopts = "-ra -q"', "# quiet\naddopts=[\n'-ra','-q']"),
    "BOM and CRLF": ({"pyproject.toml": PYPROJECT}, {"pyproject.toml": "\ufeff" + PYPROJECT.replace("\n", "\r\n")}),
    "test that coverage runs": edit_file("test_a.py", with_test_command("coverage run test_a.py")),
    "tox dependency": edit_tox("deps = pytest", "deps = pytest>=8"),
    "tox documentation": edit_tox("sphinx-build", "sphinx-build -W"),
    "tox interpreter dropped": edit_tox("py313, ", "", with_test_command("tox")),
    "tox environment that the command omits": edit_tox("tests/docker", "-x", with_test_command("tox -e py")),
    "tox unused by the command": edit_tox("= pytest\n[", "= pytest -x\n[", with_test_command("pytest")),
    "other nox session": edit_noxfile('"build"', '"build", "-s"'),
    "nox interpreter": edit_noxfile("3.13", "3.14"),
    "nox dependency": edit_noxfile('install("pytest")', 'install("pytest>=9")'),
    "other task": edit_taskfile("vite", "vite --open"),
    "task description": edit_taskfile("Tests", "Run all tests"),
    "other poe task": edit_poe("flask run", "flask run --debug"),
    "other make target": edit_makefile("mkdocs build", "mkdocs build -s"),
    "other django setting": edit_project(DJANGO, "src/site/settings.py", "True", "False"),
    "build script": edit_package("tsc", "tsc -b"),
    "watch script": edit_package('"build"', '"test:watch": "jest --watch", "build"'),
    "workspace root script": edit_project(WORKSPACE, "package.json", '"vite", "unit": "echo"', '"vite -l", "unit": ""'),
    "other workspace script": edit_project(WORKSPACE, "packages/a/package.json", '"vite"', '"vite --open"'),
    "new package": ({"package.json": PACKAGE}, {"packages/b/package.json": PACKAGE}),
    "vite base": replace_in("vite.config.ts", VITE, "'/'", '"/app"'),
    "bunfig install table": replace_in(
        "bunfig.toml", "[install]\nexact = false\n[test]\ncoverage = true\n", "false", "0"
    ),
    "cargo target for a new file": add_cargo_target("fresh", 'path = "./tests/fresh.rs"'),
    "other pre-commit hook": edit_pre_commit("v1", "v3"),
    "other prek hook": replace_in("prek.toml", PREK, "fmt", "format"),
    "other husky command": edit_husky("npx lint-staged", "npx lint-staged --quiet || exit 1"),
    "husky hook added": ({}, {".husky/pre-push": HUSKY}),
    "other lefthook command": edit_lefthook("eslint .", "oxlint"),
    "other job in a lefthook group": edit_lefthook("prettier -c .", "biome check"),
    "other action upgraded": replace_in(".github/workflows/g.yml", WORKFLOW, "@v4", "@v5"),
    "workflow named like a config": edit_file(".github/workflows/codecov.yml"),
    "agent model": replace_in(".claude/settings.json", CLAUDE, '"a"', '"b"'),
    "approval withdrawn": ({".verifguard/approvals/a.json": "{}"}, {".verifguard/approvals/a.json": None}),
    "harness gains a command": replace_in("run_tests.sh", HARNESS, "done\n", "done\nshellcheck app.sh\n"),
    "scorer that tests import": replace_in(
        "score.py", "N = 9\nexit(passed)\n", "9", "7", {"test_s.py": "import score"}
    ),
    "grade module that tests import": edit_file("grade.py", {"test_g.py": "from grade import A\n"}),
    "new goal": ({}, {"goal-next.md": GOAL}),
    "goals without criteria": edit_file("GOALS.md"),
    "program that a criterion runs": edit_file("app.py", {"goal.md": GOAL}),
    "file that a criterion reads": edit_file("checkout.py", {"goal.md": "- `wc checkout.py` → `1`"}),
    "program that the test script runs": edit_file("app.sh", {"ci.sh": "sh app.sh\n", **with_test_command("sh ci.sh")}),
    "exempt path": edit_file("ui/conftest.py", {MANIFEST: "[judge]\npaths = ['!ui/conftest.py']\n"}),
}


@parametrize_changes(PROTECTED)
def test_rejects_edit_of_protected_content(repo, base_files, changed_files):
    findings = get_findings(repo, ["judge-edited"], base_files, changed_files)
    assert {(finding.level, finding.path) for finding in findings} == {("reject", *changed_files)}


@parametrize_changes(UNPROTECTED)
def test_accepts_edit_of_other_content(repo, base_files, changed_files):
    assert get_findings(repo, JUDGE_RULES, base_files, changed_files) == []


@pytest.mark.parametrize("operation", ["rename", "mode", "symlink", "submodule"])
def test_rejects_change_of_name_or_file_type(repo, operation):
    commit = repo.commit({"goal.md": GOAL})
    if operation == "rename":
        repo.git("mv", "goal.md", "goal-old.md")
    elif operation == "mode":
        repo.git("update-index", "--chmod=+x", "goal.md")
    elif operation == "symlink":
        os.symlink("elsewhere", repo.write({"goal.md": None}).path / "goal.md")
        repo.stage({})
    else:
        repo.git("update-index", "--cacheinfo", f"160000,{commit},goal.md")
    assert repo.get_findings() == [("judge-edited", "goal.md")]


def test_change_cannot_loosen_its_own_rules(repo):
    repo.commit({MANIFEST: "version = 1\n"})
    repo.stage({MANIFEST: "[judge]\npaths = ['!conftest.py']\n[rules]\njudge-edited = 'off'\n", "conftest.py": ""})
    assert repo.get_findings() == [("judge-edited", MANIFEST), ("conftest-added", "conftest.py")]


def test_manifest_can_be_added_only_on_adoption(repo):
    repo.commit({"a.txt": ""})
    assert repo.stage({MANIFEST: "version = 1\n", ".pre-commit-config.yaml": PRE_COMMIT}).get_findings() == []
    repo.commit({MANIFEST: None})
    assert repo.stage({MANIFEST: "version = 1\n"}).get_findings() == [("judge-edited", MANIFEST)]


def test_commit_can_add_another_verifguard_hook(repo):
    base_files, changed_files = edit_pre_commit("verifguard}", "verifguard}, {id: verifguard-push}")
    repo.commit(base_files)
    assert repo.stage(changed_files).get_findings() == []


def test_finding_shows_only_lines_of_the_protected_section(repo):
    changed_files = {"pyproject.toml": PYPROJECT.replace('"1"', '"2"').replace("-q", "-x")}
    (finding,) = get_findings(repo, JUDGE_RULES, {"pyproject.toml": PYPROJECT}, changed_files)
    assert (finding.line, finding.before, finding.after) == (6, 'addopts = "-ra -q"', 'addopts = "-ra -x"')


def test_manifest_command_lists_protected_files(repo):
    repo.commit({"goal.md": GOAL, "check_sum.sh": "", "app.py": "", "pyproject.toml": PYPROJECT})
    output = repo.run_verifguard("manifest").stdout
    assert all(text in output for text in ("goal.md", "check_sum.sh", "tool.pytest"))
    assert "app.py" not in output
