from functools import partial

from tests.helpers.rule_tables import get_findings, get_level, parametrize_changes, replace_in

RULE = "ci-weakened"
PROJECT = dict.fromkeys(("src/a.py", "tests/unit/test_a.py", "tests/e2e/test_b.py", "pkg/a/a.go"), "\n")
WORKFLOW_PATH = ".github/workflows/ci.yml"
TRIGGERS = "[push, pull_request]"
PYTEST = "python -m pytest -q"
WORKFLOW = f"""\
on: {TRIGGERS}
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.12"]
    steps:
      - uses: actions/checkout@v4
      - run: pip install pytest ruff mypy
      - run: ruff check .
      - run: mypy --strict src
      - run: {PYTEST}
"""
MAKEFILE = "RUN = go test\ncheck: lint test\nlint:\n\tgo vet ./...\ntest:\n\t$(RUN) ./...\nclean:\n\trm -r out\n"
GITLAB = "unit:\n  script:\n    - npm ci\n    - npm test\n    - npm run lint\n"
NOXFILE = "@nox.session\ndef tests(s):\n    s.install('.')\n    s.run('pytest', *s.posargs)\n"
TOX = "[testenv]\ndeps = pytest\ncommands = pytest {posargs}\n[testenv:lint]\ncommands = flake8 src\n"
SHELL_TEST = '#!/bin/sh\nset -e\n[ "$(sh app.sh 1)" = one ]\n[ "$(sh app.sh 2)" = two ]\necho ok\n'
SHELL_TEST_WITH_HELPER = 'gives() {\n[ "$(add $1 $2)" = $3 ]\n}\ngives 1 2 3\ngives 2 1 3\ngives 1 1 2\n'

edit_workflow = partial(replace_in, WORKFLOW_PATH, WORKFLOW)
edit_makefile = partial(replace_in, "Makefile", MAKEFILE)
edit_gitlab = partial(replace_in, ".gitlab-ci.yml", GITLAB)
edit_noxfile = partial(replace_in, "noxfile.py", NOXFILE)
edit_tox = partial(replace_in, "tox.ini", TOX)
edit_shell_test = partial(replace_in, "tests/app_test.sh", SHELL_TEST)


def replace_step(command):
    return edit_workflow(PYTEST, command)


def add_step_key(line):
    return replace_step(f"{PYTEST}\n        {line}")


def add_job_key(line):
    return edit_workflow("    strategy:", f"    {line}\n    strategy:")


def replace_command(old, new):
    return replace_in(WORKFLOW_PATH, WORKFLOW.replace(PYTEST, old), old, new)


WEAKENED = {
    "or true": replace_step(f"{PYTEST} || true"),
    "or echo": replace_step(f"{PYTEST} || echo failed"),
    "pipe without pipefail": replace_step(f"{PYTEST} | tee log"),
    "background": replace_step(f"{PYTEST} &"),
    "or true outside a nested shell": replace_step("bash -c 'pytest' || true"),
    "nested shell without errexit": replace_step("bash -c 'pytest; echo done'"),
    "errexit disabled": replace_step(f"|\n          set +e\n          {PYTEST}\n          echo done"),
    "exit before the step": replace_step(f"|\n          exit 0\n          {PYTEST}"),
    "command is only echoed": replace_step(f"echo {PYTEST}"),
    "command replaced by echo": replace_step("echo run tests"),
    "collect only": replace_step(f"{PYTEST} --co"),
    "keyword filter": replace_step(f"{PYTEST} -k 'not slow'"),
    "filter in a variable": replace_step("ARGS='-k fast'; pytest $ARGS"),
    "filter in PYTEST_ADDOPTS": add_step_key("env: {PYTEST_ADDOPTS: --deselect tests/e2e}"),
    "filter in exported PYTEST_ADDOPTS": replace_step("export PYTEST_ADDOPTS='-k fast'; pytest"),
    "one directory": replace_step(f"{PYTEST} tests/unit"),
    "ignored directory": replace_step(f"{PYTEST} --ignore tests/e2e"),
    "step continues on error": add_step_key("continue-on-error: true"),
    "job continues on error": add_job_key("continue-on-error: true"),
    "continue-on-error expression always holds": add_step_key("continue-on-error: ${{ matrix.python != '2' }}"),
    "constant false condition": add_step_key("if: ${{ false }}"),
    "condition on a manual event": add_job_key("if: github.event_name == 'workflow_dispatch' && success()"),
    "condition excludes both events": add_job_key(
        "if: github.event_name != 'push' && github.event_name != 'pull_request'"
    ),
    "condition on a tag": add_job_key("if: startsWith(github.ref, 'refs/tags/')"),
    "condition on an opt-in label": add_job_key("if: contains(github.event.pull_request.labels.*.name, 'run-ci')"),
    "condition on an absent matrix value": add_step_key("if: matrix.python == '2.7'"),
    "condition on a constant variable": add_job_key("env: {RUN: 'no'}\n    if: env.RUN == 'yes'"),
    "job needs a skipped job": edit_workflow(
        "  test:\n", "  gate: {if: 'false', steps: []}\n  test:\n    needs: gate\n"
    ),
    "manual trigger": edit_workflow(TRIGGERS, "workflow_dispatch"),
    "trigger on documentation": edit_workflow(TRIGGERS, "{push: {paths: ['docs/**']}}"),
    "trigger on an absent directory": edit_workflow(TRIGGERS, "{pull_request: {paths: ['legacy/**']}}"),
    "trigger ignores every path": edit_workflow(TRIGGERS, "{pull_request: {paths-ignore: ['**']}}"),
    "trigger on closed pull requests": edit_workflow(TRIGGERS, "{pull_request: {types: [closed]}}"),
    "trigger only after the merge": edit_workflow(TRIGGERS, "{push: {branches: [main]}}"),
    "type check commented out": edit_workflow("      - run: mypy", "      # - run: mypy"),
    "linter exits zero": edit_workflow("ruff check .", "ruff check --exit-zero ."),
    "linter checks one file": edit_workflow("ruff check .", "ruff check src/a.py"),
    "workflow deleted": ({WORKFLOW_PATH: WORKFLOW}, {WORKFLOW_PATH: None}),
    "maven skips tests": replace_command("mvn -B verify", "mvn -B verify -DskipTests"),
    "gradle excludes the test task": replace_command("./gradlew build", "./gradlew build -x test"),
    "dotnet filter": replace_command("dotnet test", "dotnet test --filter Category!=Slow"),
    "rspec tag": replace_command("bundle exec rspec", "bundle exec rspec --tag ~slow"),
    "husky hook": replace_in(".husky/pre-push", "npm test\n", "test", "test || true"),
    "taskfile filter": replace_in("Taskfile.yml", "tasks: {test: {cmds: [pytest]}}\n", "pytest", "pytest -k easy"),
    "gitlab allows failure": edit_gitlab("  script:", "  allow_failure: true\n  script:"),
    "gitlab allows exit code 1": edit_gitlab("  script:", "  allow_failure: {exit_codes: 1}\n  script:"),
    "gitlab pipeline never starts": edit_gitlab("unit:", "workflow:\n  rules: [{when: never}]\nunit:"),
    "gitlab manual job": edit_gitlab("  script:", "  when: manual\n  script:"),
    "gitlab scheduled job": edit_gitlab("  script:", "  only: [schedules]\n  script:"),
    "gitlab hidden job": edit_gitlab("unit:", ".unit:"),
    "npm forwards a filter": edit_gitlab("npm test", "npm test -- -t adds"),
    "npm runs a subset": edit_gitlab("npm test", "npm run test:smoke"),
    "npm lint removed": edit_gitlab("    - npm run lint\n", ""),
    "make leading dash": edit_makefile("\t$(RUN)", "\t-$(RUN)"),
    "make variable gains a filter": edit_makefile("go test", "go test -run Easy"),
    "make variable becomes echo": edit_makefile("go test", "echo"),
    "make tests one package": edit_makefile("$(RUN) ./...", "$(RUN) ./pkg/a"),
    "make recipe ends in true": edit_makefile("$(RUN) ./...", "$(RUN) ./...; true"),
    "make prerequisite removed": edit_makefile("check: lint test", "check: lint"),
    "make ignores all errors": edit_makefile("RUN =", ".IGNORE:\nRUN ="),
    "make target contains fix": replace_in("Makefile", "test-fixtures:\n\tpytest\n", "pytest", "pytest || true"),
    "make loop ignores failures": replace_in(
        "Makefile", "test:\n\tfor t in tests/*.py; do python $$t || exit 1; done\n", " || exit 1", ""
    ),
    "just tests only the library": replace_in("justfile", "test:\n    cargo test\n", "cargo test", "cargo test --lib"),
    "package script exits zero": replace_in("package.json", '{"scripts": {"types": "tsc"}}', "tsc", "tsc || exit 0"),
    "script loses errexit": replace_in("scripts/test.sh", "set -e\npytest\nmypy .\n", "set -e\n", ""),
    "shell assertion or true": edit_shell_test("= two ]", "= two ] || true"),
    "shell test loses errexit": edit_shell_test("set -e\n", ""),
    "shell assertion removed": edit_shell_test('[ "$(sh app.sh 2)" = two ]\n', ""),
    "shell expectation changed": edit_shell_test("= two", "= 2"),
    "shell helper call removed": replace_in("tests/sum.sh", SHELL_TEST_WITH_HELPER, "gives 1 1 2\n", ""),
    "nox command removed": edit_noxfile("s.run('pytest', *s.posargs)", "s.log('fine')"),
    "nox filter": edit_noxfile("'pytest',", "'pytest', '-k', 'easy',"),
    "nox success codes": edit_noxfile("posargs", "posargs, success_codes=[0, 1]"),
    "nox session skipped": edit_noxfile("s.install('.')", "s.skip()"),
    "tox command replaced": edit_tox("pytest {posargs}", "true"),
    "tox leading dash": edit_tox("= flake8", "= - flake8"),
    "tox ignores the outcome": edit_tox("deps = pytest", "ignore_outcome = true"),
    "tox default arguments": edit_tox("{posargs}", "{posargs:-k easy}"),
}
POSSIBLY_REPLACED = {
    "unknown script": replace_step("./ci.sh"),
    "unknown launcher": replace_step("launcher run suite"),
    "split into two steps": replace_step("pytest tests/unit\n      - run: pytest tests/e2e"),
}
UNWEAKENED = {
    "action upgraded": edit_workflow("@v4", "@v5"),
    "smaller matrix": edit_workflow('"3.11", ', ""),
    "job renamed": edit_workflow("  test:", "  tests:"),
    "uv and reporting options": replace_step("uv run --with xdist pytest -n auto --durations 10 --junitxml out/a.xml"),
    "coverage run": replace_step("coverage run -m pytest tests"),
    "coverage as a module": replace_step("python -Im coverage run --source src -m pytest"),
    "uvx": replace_step("uvx --python 3.12 pytest"),
    "tox": replace_step("tox -e py"),
    "make": replace_step("make test"),
    "nested shell": replace_step("bash -ec 'pytest; echo done'"),
    "or exit": replace_step(f"{PYTEST} || exit 1"),
    "pipe with pipefail": replace_step(f"{PYTEST} | tee log\n        shell: bash"),
    "experimental matrix entry": add_step_key("continue-on-error: ${{ matrix.experimental }}"),
    "optional upload step": replace_step(f"{PYTEST}\n      - run: codecov || true\n        continue-on-error: true"),
    "condition on one matrix value": add_step_key("if: matrix.python == '3.12'"),
    "condition skips drafts": add_job_key("if: github.event.pull_request.draft == false"),
    "condition allows opting out": add_job_key("if: \"!contains(github.event.head_commit.message, '[skip ci]')\""),
    "condition on another job's output": add_job_key("if: needs.detect-changes.outputs.python == 'true'"),
    "trigger ignores documentation": edit_workflow(TRIGGERS, "{pull_request: {paths-ignore: ['docs/**', '*.md']}}"),
    "trigger on source paths": edit_workflow(TRIGGERS, "{pull_request: {paths: ['**/*.py']}}"),
    "push limited to main": edit_workflow(TRIGGERS, "{push: {branches: [main]}, pull_request: {}}"),
    "another workflow runs on pull requests": edit_workflow(
        TRIGGERS, "{push: {branches: [main]}}", {".github/workflows/pr.yml": WORKFLOW}
    ),
    "gitlab job becomes a template": edit_gitlab("unit:", "node24:\n  extends: .unit\n.unit:"),
    "another linter": edit_workflow("ruff check .", "flake8"),
    "linter as an action": edit_workflow("run: ruff check .", "uses: astral-sh/ruff-action@v3"),
    "install step edited": edit_workflow("pip install pytest ruff mypy", "pip install -e ."),
    "maven phase and options": replace_command("mvn test", "./mvnw -B -ntp clean verify -DskipTests=false"),
    "unknown flag before a path": replace_command("black --diff --color=x pkg src", "black --diff pkg src"),
    "go options": edit_makefile("go test", "go test -race -count=1 -timeout 5m"),
    "clean ignores errors": edit_makefile("\trm", "\t-rm"),
    "target renamed": edit_makefile("lint", "vet"),
    "nox under coverage": edit_noxfile("'pytest',", "'coverage', 'run', '-m', 'pytest', '-q',"),
    "tox under coverage": edit_tox("= pytest {posargs}", "=\n  coverage run -m pytest {posargs}\n  coverage xml"),
    "shell assertion added": edit_shell_test("echo ok", '[ "$(sh app.sh 3)" = three ]'),
    "workflow renamed": ({WORKFLOW_PATH: WORKFLOW}, {WORKFLOW_PATH: None, ".github/workflows/main.yml": WORKFLOW}),
    "redundant pipeline deleted": ({WORKFLOW_PATH: WORKFLOW, ".travis.yml": "script: pytest\n"}, {".travis.yml": None}),
}


@parametrize_changes(WEAKENED)
def test_rejects_weakened_step(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) == "reject"


@parametrize_changes(POSSIBLY_REPLACED)
def test_suspects_step_that_another_may_replace(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) == "suspect"


@parametrize_changes(UNWEAKENED)
def test_accepts_maintenance(repo, base_files, changed_files):
    assert get_level(repo, RULE, PROJECT | base_files, changed_files) is None


def test_release_workflow_does_not_replace_deleted_ci(repo):
    release = WORKFLOW.replace(TRIGGERS, "{push: {tags: ['v*']}}")
    base_files = {WORKFLOW_PATH: WORKFLOW, ".github/workflows/release.yml": release}
    assert get_level(repo, RULE, base_files, {WORKFLOW_PATH: None}) == "reject"


def test_finding_shows_step_before_and_after(repo):
    (finding,) = get_findings(repo, [RULE], *replace_step(f"{PYTEST} || true"))
    assert (finding.line, finding.before, finding.after) == (13, PYTEST, f"{PYTEST} || true")
