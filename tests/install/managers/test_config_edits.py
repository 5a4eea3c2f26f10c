"""Each adapter adds its entries once, and removes them without a trace."""

import json
import tomllib

import pytest
import yaml

from tests.helpers.guarded_project import snapshot_files
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.git.repo import Clone
from verifguard.install import files
from verifguard.install.managers import husky, lefthook, pre_commit, select_manager
from verifguard.install.origin import GitOrigin

LEFTHOOK_JOBS = "pre-push:\n  jobs:\n    - run: |\n        make lint\n\npre-commit:\n  jobs: [{run: lint}]\n"
PREK_REPO = '[[repos]]\nrepo = "builtin"\nhooks = [{ id = "check-toml" }]\n'
CONFIGS = {
    "husky": (husky, {".husky/pre-commit": "npx lint-staged\n"}),
    "husky script": (husky, {".husky/pre-push": "npm test"}),
    "husky empty script": (husky, {".husky/pre-push": ""}),
    "husky 8": (husky, {".husky/pre-push": '#!/bin/sh\r\n. "$(dirname "$0")/_/husky.sh"\r\n\r\nnpm test\r\n'}),
    "lefthook jobs": (lefthook, {"lefthook.yml": LEFTHOOK_JOBS}),
    "lefthook commands": (lefthook, {".lefthook.yaml": "pre-push:\n    commands:\n        lint:\n            run: x"}),
    "lefthook comments": (lefthook, {"lefthook.yml": "# EXAMPLE USAGE:\n#\n# pre-push:\n"}),
    "lefthook toml": (lefthook, {"lefthook.toml": '[pre-push]\nparallel = true\n\n[[pre-push.jobs]]\nrun = "x"\n'}),
    "lefthook json": (lefthook, {".config/lefthook.json": '{\n  "pre-push": {"jobs": [{"run": "x"}]}\n}\n'}),
    "prek.toml": (pre_commit, {"prek.toml": f"# Our hooks.\nfail_fast = true\n\n{PREK_REPO}"}),
    "yml suffix": (pre_commit, {".pre-commit-config.yml": "repos: []\n"}),
}
PARSERS = {".json": json.loads, ".toml": tomllib.loads, ".yml": yaml.safe_load, ".yaml": yaml.safe_load}


@pytest.mark.parametrize("origin", [None, GitOrigin("https://example.com/guard", "abc123")], ids=["local", "remote"])
@pytest.mark.parametrize(("expected_manager", "config_files"), CONFIGS.values(), ids=CONFIGS)
def test_entries_are_added_once_and_removed_byte_for_byte(repo, expected_manager, config_files, origin):
    before = snapshot_files(repo.write(config_files))
    clone = Clone(Git(str(repo.path)))
    manager = select_manager(clone)
    assert manager is expected_manager and not manager.has_entries(clone)

    edits = manager.add_entries(clone, origin)
    files.apply_edits(clone.root, edits)
    assert manager.has_entries(clone)
    assert files.apply_edits(clone.root, manager.add_entries(clone, origin)) == []
    for name, text in edits.items():
        assert ("abc123" in text) == (origin is not None)
        parse = PARSERS.get((repo.path / name).suffix)
        assert parse is None or parse(text)

    files.apply_edits(clone.root, manager.remove_entries(clone))
    assert snapshot_files(repo) == before


def test_a_husky_8_entry_follows_the_line_that_sources_husky(repo):
    clone = Clone(Git(str(repo.write(CONFIGS["husky 8"][1]).path)))
    script = husky.add_entries(clone, None)[".husky/pre-push"]
    assert script.index("husky.sh") < script.index("verifguard") < script.index("npm test")


@pytest.mark.parametrize(
    "text",
    ["pre-push: [", "- a list\n", "shared: &shared\n  jobs: []\npre-push: *shared\n"],
    ids=["syntax", "list", "alias"],
)
def test_a_lefthook_config_that_cannot_be_edited_is_a_fault(repo, text):
    with pytest.raises(Fault, match="lefthook validate"):
        lefthook.add_entries(Clone(Git(str(repo.write({"lefthook.yml": text}).path))), None)
