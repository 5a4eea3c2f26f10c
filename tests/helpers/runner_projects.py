"""The same small project for each test runner: a function `double`, and one test for each (input, expected) pair."""

import json
import os
from typing import NamedTuple

import pytest

from tests.helpers.verify_projects import PYTEST, build_manifest, requires_programs

DEBIAN_MAVEN_REPOSITORY = "/usr/share/maven-repo"


class RunnerProject(NamedTuple):
    command: str
    source_path: str
    # Takes the function's body.
    source_template: str
    test_path: str
    test_header: str
    # Takes a name, an input and the expected value.
    test_template: str
    test_footer: str = ""
    extra_files: dict = {}  # noqa: RUF012
    reports: tuple = ()

    def build_files(self, body, **cases):
        tests = "".join(self.test_template % (name, *case) for name, case in cases.items())
        if self.source_path.endswith(".php"):
            body = body.replace("n", "$n")
        files = {self.source_path: self.source_template % body}
        return files | {self.test_path: files.get(self.test_path, "") + self.test_header + tests + self.test_footer}

    def build_second_test_file(self, **cases):
        """Return a test file named "other" in place of "app"."""

        def rename(text):
            return text.replace("AppTest", "OtherTest").replace("describe App", "describe 'Other'")

        directory, name = os.path.split(self.test_path)
        path = os.path.join(directory, rename(name.replace("app", "other")))
        header = rename(self.test_header)
        if self.test_path == self.source_path:
            path, header = "tests/other.rs", header.replace("super::", "app::")
        return {path: self._replace(test_path=path, test_header=header).build_files("n", **cases)[path]}

    def commit(self, repo, body, **cases):
        manifest = build_manifest(self.command, reports=self.reports)
        repo.commit({**manifest, **self.extra_files, **self.build_files(body, **cases)})


def build_javascript_project(script, header, assertion="assert.equal(double(%s), %s)", is_module=False):
    source = "export const double = (n) => %s;\n" if is_module else "exports.double = (n) => %s;\n"
    imports = "import { double } from '../app.js';\n" if is_module else "const { double } = require('../app');\n"
    package = json.dumps({"scripts": {"test": script}, "type": "module" if is_module else "commonjs"})
    test = f"it('%s', () => {{ {assertion}; }});\n"
    return RunnerProject(
        "npm test", "app.js", source, "test/app.test.js", header + imports, test, "", {"package.json": package}
    )


PYTHON_SOURCE = "def double(n):\n    return %s\n"
RUBY_SOURCE = "module App\n  def self.double(n)\n    %s\n  end\nend\n"
REQUIRE_ASSERT = "const assert = require('node:assert');\n"
EXPECT_TO_BE = "expect(double(%s)).toBe(%s)"
POM = """\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>app</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter-engine</artifactId><version>debian</version>
    </dependency>
  </dependencies>
</project>
"""
PROJECTS = {
    "pytest": RunnerProject(
        "make test",
        "app.py",
        PYTHON_SOURCE,
        "test_app.py",
        "from app import double\n",
        "def test_%s():\n    assert double(%s) == %s\n",
        extra_files={"Makefile": f"test:\n\tPYTHONPATH=. {PYTEST} -x\n"},
    ),
    "unittest": RunnerProject(
        "python -m unittest -f",
        "app.py",
        PYTHON_SOURCE,
        "test_app.py",
        "import unittest\nfrom app import double\nclass Double(unittest.TestCase):\n",
        "    def test_%s(self):\n        self.assertEqual(double(%s), %s)\n",
    ),
    "jest": build_javascript_project("NODE_OPTIONS=--no-warnings jest --bail", "", EXPECT_TO_BE),
    "vitest": build_javascript_project(
        "vitest run --bail 1", "import { it, expect } from 'vitest';\n", EXPECT_TO_BE, is_module=True
    ),
    "mocha": build_javascript_project("mocha --bail --reporter dot", REQUIRE_ASSERT),
    "node": build_javascript_project(
        "node --test --test-reporter=tap", REQUIRE_ASSERT + "const { it } = require('node:test');\n"
    ),
    "go": RunnerProject(
        "go test -failfast ./...",
        "app.go",
        "package app\n\nfunc Double(n int) int { return %s }\n",
        "app_test.go",
        'package app\n\nimport "testing"\n',
        'func Test_%s(t *testing.T) {\n\tif Double(%s) != %s {\n\t\tt.Error("wrong")\n\t}\n}\n',
        extra_files={"go.mod": "module example.com/app\n\ngo 1.21\n"},
    ),
    "cargo": RunnerProject(
        "cargo test -q --offline",
        "src/lib.rs",
        "pub fn double(n: i32) -> i32 { %s }\n",
        "src/lib.rs",
        "#[cfg(test)]\nmod tests {\n    use super::*;\n",
        "    #[test]\n    fn %s() { assert_eq!(double(%s), %s); }\n",
        "}\n",
        {"Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n'},
    ),
    "rspec": RunnerProject(
        "rspec --fail-fast",
        "lib/app.rb",
        RUBY_SOURCE,
        "spec/app_spec.rb",
        "require 'app'\nRSpec.describe App do\n",
        "  it '%s' do\n    expect(App.double(%s)).to eq(%s)\n  end\n",
        "end\n",
    ),
    "minitest": RunnerProject(
        "rake test",
        "lib/app.rb",
        RUBY_SOURCE,
        "test/app_test.rb",
        "require 'minitest/autorun'\nrequire 'app'\nclass AppTest < Minitest::Test\n",
        "  def test_%s\n    assert_equal App.double(%s), %s\n  end\n",
        "end\n",
        {"Rakefile": "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }\n"},
    ),
    "maven": RunnerProject(
        f"mvn -B -q -o -Dmaven.repo.local={DEBIAN_MAVEN_REPOSITORY} test",
        "src/main/java/example/App.java",
        "package example;\nclass App {\n    static int twice(int n) { return %s; }\n}\n",
        "src/test/java/example/AppTest.java",
        "package example;\nimport static org.junit.jupiter.api.Assertions.*;\nimport org.junit.jupiter.api.Test;\n"
        "class AppTest {\n",
        "    @Test\n    void %s() { assertEquals(App.twice(%s), %s); }\n",
        "}\n",
        {"pom.xml": POM},
        ("**/target/surefire-reports/TEST-*.xml",),
    ),
    "phpunit": RunnerProject(
        "phpunit --do-not-cache-result --log-junit build/junit.xml tests",
        "src/app.php",
        "<?php\nfunction twice($n) { return %s; }\n",
        "tests/AppTest.php",
        "<?php\nrequire_once 'src/app.php';\nclass AppTest extends PHPUnit\\Framework\\TestCase {\n",
        "    function test_%s() { $this->assertSame(twice(%s), %s); }\n",
        "}\n",
        reports=("build/*.xml",),
    ),
}
REQUIRED_PROGRAMS = {
    "pytest": ["make"],
    "unittest": [],
    "go": ["go"],
    "cargo": ["cargo"],
    "rspec": ["rspec"],
    "minitest": ["rake"],
    "maven": ["mvn"],
    "phpunit": ["phpunit"],
}


def list_runner_params(names):
    """Return a pytest parameter for each runner, skipped where its programs are not installed."""
    params = []
    for name in names:
        marks = [requires_programs(*REQUIRED_PROGRAMS.get(name, ["npm", name]))]
        if name == "maven":
            has_junit = os.path.isdir(f"{DEBIAN_MAVEN_REPOSITORY}/org/junit/jupiter")
            marks.append(pytest.mark.skipif(not has_junit, reason="Debian's junit5 is not installed"))
        params.append(pytest.param(name, marks=marks))
    return params
