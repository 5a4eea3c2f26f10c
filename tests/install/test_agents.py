import json

import pytest

from tests.helpers.fake_agent import AGENTS_WITH_ENTRIES
from tests.helpers.repository import PROJECT
from verifguard.agents import settings
from verifguard.fault import Fault
from verifguard.install import agents

USER_HANDLER = {"type": "command", "command": "./lint.sh"}


@pytest.mark.parametrize("name", settings.NAMES)
def test_install_is_idempotent_and_uninstall_leaves_nothing(tmp_path, name):
    path = agents.install(tmp_path, name)
    text = (tmp_path / path).read_text()
    assert agents.list_installed_agents(tmp_path) == [name]
    assert agents.install(tmp_path, name) == path
    assert (tmp_path / path).read_text() == text
    assert agents.uninstall(tmp_path) == [path]
    assert list(tmp_path.iterdir()) == []
    assert agents.uninstall(tmp_path) == []


@pytest.mark.parametrize("name", AGENTS_WITH_ENTRIES)
def test_other_settings_are_kept_byte_for_byte(tmp_path, name):
    agent_settings = settings.SETTINGS_BY_AGENT[name]
    event = list(agent_settings.events)[-1]
    entry = USER_HANDLER
    if agent_settings.format is settings.SettingsFormat.GROUPED:
        entry = {"hooks": [USER_HANDLER]}
    original = json.dumps({"version": 1, "theme": "café", "hooks": {event: [entry]}}, indent=4, ensure_ascii=False)
    original = (original + "\n").replace("\n", "\r\n").encode("utf-8-sig")
    file = tmp_path / agent_settings.path
    file.parent.mkdir(parents=True)
    file.write_bytes(original)
    file.chmod(0o600)
    agents.install(tmp_path, name)
    user_entry, _ = json.loads(file.read_bytes())["hooks"][event]
    assert user_entry == entry
    agents.uninstall(tmp_path)
    assert file.read_bytes() == original
    assert file.stat().st_mode & 0o777 == 0o600


def test_uninstall_keeps_another_handler_in_the_same_group(tmp_path):
    file = tmp_path / agents.install(tmp_path, "claude")
    document = json.loads(file.read_text())
    document["hooks"]["Stop"][0]["hooks"].append(USER_HANDLER)
    file.write_text(json.dumps(document))
    agents.uninstall(tmp_path)
    assert json.loads(file.read_text()) == {"hooks": {"Stop": [{"hooks": [USER_HANDLER]}]}}


def test_gemini_timeout_is_in_milliseconds(tmp_path):
    def get_stop_handler(name, event):
        return json.loads((tmp_path / agents.install(tmp_path, name)).read_text())["hooks"][event][0]["hooks"][0]

    assert get_stop_handler("gemini", "AfterAgent")["timeout"] == 1000 * get_stop_handler("claude", "Stop")["timeout"]


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"AfterAgent": 1}}', "// mine\n{}"], ids=str)
def test_a_file_that_cannot_be_rewritten_is_not_changed(tmp_path, text):
    file = tmp_path / ".gemini/settings.json"
    file.parent.mkdir(parents=True)
    file.write_text(text)
    with pytest.raises(Fault, match="not changed"):
        agents.install(tmp_path, "gemini")
    assert file.read_text() == text


def test_install_upgrades_the_entries_of_release_0_1_0(repo, tmp_path):
    repo.write({".claude/settings.json": (PROJECT / "tests/fixtures/release_0_1_0/claude-settings.json").read_text()})
    assert agents.list_missing_events(repo.path) == {
        "claude": ["PostToolUse", "SubagentStop", "Interrupt", "StopFailure"]
    }
    path = agents.install(repo.path, "claude")
    agents.install(tmp_path, "claude")
    assert json.loads((repo.path / path).read_text()) == json.loads((tmp_path / path).read_text())
    assert agents.list_missing_events(repo.path) == {}
