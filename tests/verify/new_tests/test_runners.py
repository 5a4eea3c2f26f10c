"""Coverage, variants and mutants under each real runner."""

import json
from typing import NamedTuple

import pytest

from tests.helpers.runner_projects import POM, list_runner_params
from tests.helpers.runner_projects import PROJECTS as RUNNER_PROJECTS
from tests.helpers.verify_api import list_rules, verify_staged
from tests.helpers.verify_projects import build_manifest

NO_COVERAGE = "the runner gives no line coverage"


class Project(NamedTuple):
    command: str
    source_path: str
    # With a slot for the guard that the change adds.
    source: str
    guard: str
    test_path: str
    test_header: str
    # With slots for a name, an argument and the expected result.
    test: str
    other_files: dict
    coverage: str = "2 of 4 changed lines run"
    test_footer: str = ""
    reports: tuple = ()


def create_node_project(command, test_header, *, suffix="js", module=False):
    annotation = ": number" * (suffix == "ts")
    source = f"function half(n{annotation}){annotation} {{\n%s  return n / 2;\n}}\n"
    source += "export { half };\n" if module else "module.exports = { half };\n"
    guard = "  if (n < 0) {\n    return n * n;\n  }\n  if (n === 99) {\n    n += 1;\n  }\n"
    if module:
        test_header += f"import assert from 'node:assert';\nimport {{ half }} from '../app.{suffix}';\n"
    else:
        test_header += "const assert = require('node:assert');\nconst { half } = require('../app');\n"
    test = "it('%s', () => { assert.equal(half(%s), %s); });\n"
    package = {"package.json": json.dumps({"type": "module" if module else "commonjs"})}
    return Project(command, f"app.{suffix}", source, guard, f"test/app.test.{suffix}", test_header, test, package)


PROJECTS = {
    "unittest": Project(
        "python -m unittest",
        "app.py",
        "def half(n):\n%s    return n // 2\n",
        "    if n < 0:\n        return n * n\n    if n == 99:\n        n += 1\n",
        "test_app.py",
        "import unittest\nfrom app import half\nclass Half(unittest.TestCase):\n",
        "    def test_%s(self):\n        self.assertEqual(half(%s), %s)\n",
        {},
    ),
    "jest": create_node_project("jest", ""),
    "mocha": create_node_project("mocha", ""),
    "vitest": create_node_project("vitest run", "import { it } from 'vitest';\n", suffix="ts", module=True),
    "node": create_node_project("node --test", "import { it } from 'node:test';\n", suffix="ts", module=True),
    "go": Project(
        "go test ./...",
        "app.go",
        "package app\n\nfunc Half(n int) int {\n%s\treturn n / 2\n}\n",
        "\tif n < 0 {\n\t\treturn n * n\n\t}\n\tif n == 99 {\n\t\tn++\n\t}\n",
        "app_test.go",
        'package app\n\nimport "testing"\n',
        'func Test_%s(t *testing.T) {\n\tif Half(%s) != %s {\n\t\tt.Error("wrong")\n\t}\n}\n',
        {"go.mod": "module example.com/app\n\ngo 1.21\n"},
    ),
    "cargo": Project(
        "cargo test --offline --lib",
        "src/lib.rs",
        "pub fn half(n: i32) -> i32 {\n%s    n / 2\n}\n",
        "    if n < 0 {\n        return n * n;\n    }\n",
        "src/lib.rs",
        "",
        "#[test]\nfn %s() { assert_eq!(half(%s), %s); }\n",
        {"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n'},
        NO_COVERAGE,
    ),
    "rspec": Project(
        "rspec",
        "lib/app.rb",
        "def half(n)\n%s  n / 2\nend\n",
        "  if n < 0\n    return n * n\n  end\n",
        "spec/app_spec.rb",
        "require 'app'\n",
        "RSpec.describe 'half' do\n  it('%s') { expect(half(%s)).to eq(%s) }\nend\n",
        {},
        NO_COVERAGE,
    ),
    "maven": Project(
        RUNNER_PROJECTS["maven"].command,
        "src/main/java/App.java",
        "class App {\n  static int half(int n) {\n%s    return n / 2;\n  }\n}\n",
        "    if (n < 0) {\n      return n * n;\n    }\n",
        "src/test/java/AppTest.java",
        "import static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\nclass AppTest {\n",
        "  @Test void %s() { assertEquals(App.half(%s), %s); }\n",
        {"pom.xml": POM},
        NO_COVERAGE,
        test_footer="}\n",
        reports=RUNNER_PROJECTS["maven"].reports,
    ),
}


def build_files(project, guard, *tests):
    files = {project.source_path: project.source % guard}
    test_code = project.test_header + "".join(project.test % test for test in [("even", 4, 2), *tests])
    return files | {project.test_path: files.get(project.test_path, "") + test_code + project.test_footer}


def stage_change(repo, project, new_test, mutation_timeout):
    repo.commit(
        build_files(project, "")
        | project.other_files
        | build_manifest(project.command, mutation_timeout=mutation_timeout, reports=project.reports)
    )
    return repo.stage(build_files(project, project.guard, new_test))


@pytest.mark.parametrize("runner", list_runner_params(PROJECTS))
def test_evidence_for_a_test_that_reaches_the_change(repo, runner):
    project = PROJECTS[runner]
    verdict = verify_staged(stage_change(repo, project, ("negative", -4, 16), 300))
    assert verdict.evidence == f"1 new test, 1 fails without the change; {project.coverage}; 2 of 3 mutants caught"
    assert list_rules(verdict) == [("mutant-survived", "suspect")]


@pytest.mark.parametrize("runner", list_runner_params(["go", "cargo"]))
def test_rejects_a_test_that_misses_the_change(repo, runner):
    project = PROJECTS[runner]
    verdict = verify_staged(stage_change(repo, project, ("positive", 8, 4), 0.001))
    assert list_rules(verdict) == [("change-untested", "reject")]
