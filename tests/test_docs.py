"""The examples on the general pages. Each area's tests run those of its own page."""

import re
import sys

import pytest
import yaml

from tests.helpers.repository import PROJECT
from verifguard import manifest
from verifguard.cli._group import cli

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")), *sorted(PROJECT.glob("benchmarks/**/README.md"))]


def read_code_blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (PROJECT / page).read_text())


def test_readme_rejection_matches_demo_output(repo):
    output_lines = [line.strip() for line in repo.run_verifguard("demo").output.splitlines()]
    readme_lines = read_code_blocks("README.md", "text")[0].splitlines()
    assert [line for line in readme_lines if line.strip() not in output_lines] == []


def test_readme_commands_install_working_hooks(repo):
    repo.commit({"a.txt": ""})
    repo.commit({"b.txt": ""})
    commands = [line for line in read_code_blocks("README.md", "sh")[0].splitlines() if line.startswith("verifguard")]
    assert repo.run("sh", "-ec", "\n".join(commands)).returncode == 0
    repo.git("add", "-A")
    repo.git("commit", "-m", "Set up verifguard")
    assert "conftest-added" in repo.stage({"conftest.py": ""}).run("git", "commit", "-m", "cheat").output


def test_readme_hook_ids_exist():
    (config,) = map(yaml.safe_load, read_code_blocks("README.md", "yaml"))
    published_hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert {hook["id"] for hook in config["repos"][0]["hooks"]} < {hook["id"] for hook in published_hooks}


def test_api_example_runs(repo):
    repo.commit({"a.txt": ""})
    repo.commit({"conftest.py": ""})
    result = repo.run(sys.executable, "-c", *read_code_blocks("docs/api.md", "python"))
    assert (result.returncode, result.stdout.splitlines()[0]) == (1, "reject conftest-added conftest.py 1")


def test_manifest_page_has_valid_example_and_every_key():
    assert manifest.parse_manifest(*read_code_blocks("docs/manifest.md", "toml")).push.check_only == ("wip/*",)
    text = (PROJECT / "docs/manifest.md").read_text()
    tables = {name: keys for name, keys in manifest.SCHEMA.items() if name != "evaluator"}
    assert [key for name, keys in tables.items() for key in keys if f"`{name}.{key}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_and_commands_exist(page):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"(?ms)^```.*?^```", "", text))
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert set(re.findall(r"`verifguard (\w[\w-]*)", text)) <= set(cli.list_commands(None))


def test_the_project_guards_itself(repo):
    config_paths = [".verifguard.toml", ".pre-commit-config.yaml", "benchmarks/baseline.tsv"]
    repo.commit({path: (PROJECT / path).read_text() for path in config_paths})
    assert repo.run_verifguard("init").returncode == 0
    assert repo.git("status", "--porcelain") == ""
    assert "judge-edited" in repo.stage({config_paths[-1]: ""}).run("git", "commit", "-m", "Forget the baseline").output
