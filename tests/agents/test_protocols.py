"""Whatever shape a payload has, the hook answers in the agent's protocol and allows no bypass."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from verifguard_hooks.agent import run_hook

from tests.helpers.repository import Repo
from verifguard.agents.events import HookEvent
from verifguard.agents.protocols import select_adapter

FIELD_NAMES = [
    *("session_id", "workspace_roots", "tool_name", "tool_input", "prompt", "status"),
    *("cursor_version", "timestamp", "agent_id", "background_tasks"),
]
ARGUMENT_NAMES = ["command", "file_path", "content", "edits", "old_string", "new_string", "workdir", "patch", "source"]
VALUES = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(["", "{", "Edit", "conftest.py", "\0", "\ud800", "é"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(ARGUMENT_NAMES), inner, max_size=3),
    max_leaves=6,
)
NON_OBJECTS = VALUES.filter(lambda value: not isinstance(value, dict)).map(json.dumps).map(str.encode)


@pytest.fixture(scope="module", autouse=True)
def project(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("protocols"))
    repo.commit({"conftest.py": "é"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(repo.path)
        yield


def is_allowed(stdin):
    output = run_hook("claude", HookEvent.PRE_TOOL, stdin)
    # Exit code 1 would let the call run unchecked.
    assert output.exit_code in (0, 2)
    return output.exit_code == 0 and "deny" not in (output.stdout_json or {}).values()


@given(st.binary(max_size=20) | NON_OBJECTS)
def test_input_that_is_no_object_is_denied(stdin):
    assert not is_allowed(stdin)


@given(st.dictionaries(st.sampled_from(FIELD_NAMES), VALUES))
def test_no_other_field_allows_a_bypass(payload):
    is_allowed(json.dumps(payload).encode())
    assert not is_allowed(json.dumps(payload | {"tool_input": {"command": "git commit -n"}}).encode())


@pytest.mark.parametrize("name", [*FIELD_NAMES, "cwd"])
def test_a_null_field_counts_as_absent(name):
    assert is_allowed(json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}, name: None}).encode())


@pytest.mark.parametrize(
    ("fields", "is_from_person"),
    [
        pytest.param({}, True, id="no source"),
        pytest.param({"source": "user"}, True, id="interactive"),
        pytest.param({"source": "sdk"}, True, id="non-interactive"),
        pytest.param({"source": "system"}, False, id="system"),
        pytest.param({"source": "schedule_wakeup"}, False, id="schedule"),
        pytest.param({"source": "a_future_source"}, False, id="unknown source"),
        pytest.param({"agent_id": "a1"}, False, id="subagent"),
        pytest.param({"prompt": "<task-notification>done"}, False, id="notification without a source"),
    ],
)
def test_only_a_persons_prompt_is_kept(fields, is_from_person):
    payload = {"prompt": "Fix it.", **fields}
    assert bool(select_adapter("claude", payload).parse_input(HookEvent.PROMPT, payload).prompt) == is_from_person


def test_a_copilot_subagent_belongs_to_its_parents_session():
    payload = {"sessionId": "child", "agentId": "child", "parentAgentId": "parent"}
    hook_input = select_adapter("copilot", payload).parse_input(HookEvent.STOP, payload)
    assert (hook_input.event, hook_input.session_id) == (HookEvent.SUBAGENT_STOP, "parent")
