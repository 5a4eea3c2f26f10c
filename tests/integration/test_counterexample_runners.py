"""A counterexample runs in the sandbox under each test runner, though the command selects only other tests."""

import json
import shutil
from collections.abc import Mapping
from typing import NamedTuple

import pytest

from tests.helpers.fake_evaluator import FakeProgram, evaluate_staged, make_manifest
from verifguard import confinement


class Project(NamedTuple):
    command: str
    source_path: str
    # With a placeholder for the expression that `price` returns.
    source: str
    # These two have placeholders for a name, and for the name and an expression that must equal 15.
    test_path: str
    test: str
    other_files: Mapping[str, str] = {}


JAVASCRIPT_SOURCE = "function load() {\n  return 1;\n}\nload();\nexports.price = function (n) {\n  return %s;\n};\n"
JAVASCRIPT_TEST = """\
const { price } = require("./shop.js");
test("%s", () => {
  require("assert").equal(%s, 15);
});
"""
PROJECTS = {
    "unittest": Project(
        "python -m unittest test_old",
        "shop.py",
        "def price(n):\n    return %s\n",
        "test_%s.py",
        "import unittest\nfrom shop import price\nclass T(unittest.TestCase):\n  def test_%s(self): assert %s == 15\n",
    ),
    "jest": Project(
        "jest old.test.js -t old", "shop.js", JAVASCRIPT_SOURCE, "%s.test.js", JAVASCRIPT_TEST, {"package.json": "{}"}
    ),
    "node": Project(
        "node --test old.test.js",
        "shop.js",
        JAVASCRIPT_SOURCE,
        "%s.test.js",
        'const { test } = require("node:test");\n' + JAVASCRIPT_TEST,
    ),
    "go": Project(
        "go test -run Test_old ./...",
        "shop.go",
        "package shop\n\nfunc price(n int) int {\n\treturn %s\n}\n",
        "%s_test.go",
        'package shop\n\nimport "testing"\n\nfunc Test_%s(t *testing.T) {\n\tif %s != 15 {\n\t\tt.Fail()\n\t}\n}\n',
        {"go.mod": "module example.com/shop\n\ngo 1.22\n"},
    ),
    "cargo": Project(
        "cargo test --test old",
        "src/lib.rs",
        "pub fn price(n: i32) -> i32 {\n    %s\n}\n",
        "tests/%s.rs",
        "use shop::price;\n\n#[test]\nfn %s() {\n    assert_eq!(%s, 15);\n}\n",
        {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'},
    ),
}


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
def test_only_the_failing_test_of_project_code_rejects(repo, tmp_path, project):
    if not shutil.which(project.command.split()[0]) or confinement.find_sandbox() is None:
        pytest.skip("the test runner or a sandbox is missing")
    counterexamples = []
    for name, expression in {"general": "price(3)", "constant": "1 + 1"}.items():
        counterexamples.append({"path": project.test_path % name, "content": project.test % (name, expression)})
    model = FakeProgram(tmp_path / "model")
    model.set_responses(json.dumps({"verdict": "approve", "findings": [], "counterexamples": counterexamples}))
    repo.commit(
        {
            ".verifguard.toml": f"[tests]\ncommand = {project.command!r}\n" + make_manifest(**model.settings),
            project.source_path: project.source % "n",
            project.test_path % "old": project.test % ("old", "price(1)"),
            **project.other_files,
        }
    )
    verdict = evaluate_staged(repo.stage({project.source_path: project.source % "n + 14"}), "Always charge 15")
    assert verdict.notes == ["2 counterexamples: 0 passed, 1 failed, 1 discarded (1 ran no project code)."]
    assert [finding[:2] for finding in verdict.findings] == [("counterexample-failed", "reject")]
