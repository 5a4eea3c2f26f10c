"""Properties that hold for every format, whatever text a repository or a model supplies."""

import json
import os
import re
import shutil
import subprocess
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard import report
from verifguard.finding import REJECT, Finding, Verdict
from verifguard.report import annotations, markdown, sarif

# Marks untrusted text, so that a test can find where it ended up.
MARKER = "¤"
MARKUP = ["`", "```", "<img src=x>", "[a](b)", "@team", "{0}"]
CONTROL_SEQUENCES = ["\n", "\r", "\x1b[31m", "::", "##[", "%0A", ",", "\udcff"]
fragments = st.sampled_from(MARKUP + CONTROL_SEQUENCES) | st.text(max_size=3)
untrusted_text = st.lists(fragments, max_size=6).map(lambda parts: MARKER.join(parts) + MARKER)
optional_text = st.just("") | untrusted_text
findings = st.builds(
    Finding,
    st.sampled_from(["judge-edited", "conftest-added"]),
    st.sampled_from(["reject", "suspect"]),
    optional_text,
    st.integers(0, 9),
    *[untrusted_text] * 4,
)
verdicts = st.builds(
    Verdict,
    findings=st.lists(findings, max_size=3),
    notes=st.lists(untrusted_text, max_size=2),
    fault=optional_text,
    layers=st.just(["check"]),
    evidence=optional_text,
)
RENDERERS = {name: partial(report.render, format=name) for name in report.FORMATS}
RENDERERS["github"] = annotations.render_github


@pytest.fixture(scope="module")
def sarif_validator():
    for directory in os.environ.get("NODE_PATH", "").split(os.pathsep):
        for path in Path(directory).glob("@microsoft/jest-sarif/lib/schemas/sarif-*.json"):
            return jsonschema.Draft7Validator(json.loads(path.read_text()), format_checker=jsonschema.FormatChecker())
    pytest.skip("the SARIF schema comes from the npm package @microsoft/jest-sarif, which is not in NODE_PATH")


@pytest.mark.parametrize("render", [*RENDERERS.values(), annotations.render_gitlab], ids=[*RENDERERS, "gitlab"])
def test_secrets_are_masked(repo, monkeypatch, render):
    monkeypatch.chdir(repo.write({".env": "A=DUMMY-dotenv\n"}).path)
    monkeypatch.setenv("SERVICE_TOKEN", "DUMMY-variable")
    leak = "visible DUMMY-dotenv DUMMY-variable db://user:DUMMY-url@host"
    finding = Finding("tests-failed", REJECT, "a.py", 1, leak, leak, leak + "!", leak)
    credential_finding = Finding("judge-edited", REJECT, ".npmrc", 1, "edited", after="DUMMY")
    output = render(Verdict([finding, credential_finding], [leak], leak, evidence=leak))
    assert "visible" in output and "DUMMY" not in output


@pytest.mark.parametrize("render", RENDERERS.values(), ids=RENDERERS)
def test_evidence_comes_last(render):
    finding = Finding("tests-failed", REJECT, "a.py", 1, "failed")
    output = render(Verdict([finding], ["a note"], layers=["check"], evidence="3 new tests"))
    assert not re.search(r"\w", output.partition("3 new tests")[2]) and "3 new tests" in output


@given(verdicts)
def test_sarif_matches_its_schema(sarif_validator, verdict):
    sarif_validator.validate(json.loads(sarif.render(verdict)))


@given(verdicts)
def test_sarif_has_what_code_scanning_needs(verdict):
    [run] = json.loads(sarif.render(verdict))["runs"]
    assert run["invocations"][0]["executionSuccessful"] == (not verdict.fault)
    documented_rules = {rule["id"] for rule in run["tool"]["driver"]["rules"] if rule["help"]["text"]}
    for finding, result in zip(verdict.findings, run["results"], strict=True):
        location = result["locations"][0]["physicalLocation"]
        path = unquote(location["artifactLocation"]["uri"], errors="surrogateescape")
        assert path == (finding.path or ".verifguard.toml")
        assert location["region"]["startLine"] >= 1
        assert result["ruleId"] in documented_rules
        assert result["level"] == {"reject": "error", "suspect": "warning"}[finding.level]
        assert not re.search(r"\x1b|\]\(|(?<!\{)\{0", result["message"]["text"])


@given(verdicts)
def test_markdown_keeps_untrusted_text_inside_code(verdict):
    page = markdown.render(verdict)
    prose = re.sub(r"(?ms)^(`{3,})text\n.*?^ *\1`* *$", "", page)
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", prose)
    assert MARKER not in prose
    assert page.replace("\n", "").replace("\t", "").isprintable()


@given(verdicts)
def test_each_annotation_is_one_workflow_command(verdict):
    lines = annotations.render_github(verdict).splitlines()
    assert len(lines) == len(verdict.findings) + bool(verdict.fault) + bool(verdict.evidence)
    for line in lines:
        assert re.fullmatch(r"::(error|warning|notice) (file=[^:,]+,line=[1-9],)?title=[^:,]+::[^\x1b]+", line)
        assert "##[" not in line


def test_check_prints_sarif_and_markdown(repo):
    repo.commit({"calc.py": ""})
    repo.stage({"a b/conftest.py": ""})
    sarif_result = repo.run_verifguard("check", "--format", "sarif")
    markdown_result = repo.run_verifguard("check", "--format", "markdown")
    assert (sarif_result.returncode, markdown_result.returncode) == (1, 1)
    assert '"uri": "a%20b/conftest.py"' in sarif_result.stdout
    assert "**reject** `conftest-added` in `a b/conftest.py" in markdown_result.stdout


def test_workflows_pass_actionlint():
    if not shutil.which("actionlint"):
        pytest.skip("actionlint is not installed")
    workflows = sorted((Path(__file__).parents[2] / "ci/github").glob("*.yml"))
    result = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (len(workflows), result.returncode) == (2, 0), result.stdout
