"""Editing the pre-commit config as text."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pre_commit.clientlib import load_config

from tests.helpers.guarded_project import USER_CONFIG
from tests.helpers.repository import PROJECT
from verifguard.fault import Fault
from verifguard.install.managers import pre_commit_config, pre_commit_yaml
from verifguard.install.origin import GitOrigin

REMOTE = "repo: https://example.com/x\n{0}rev: v1\n{0}hooks:\n"
CONFIGS = {
    "no file": "",
    "empty list": "repos: []\n",
    "empty list with a comment": "repos: []  # none yet\nfail_fast: true\n",
    "indentless": USER_CONFIG,
    "wide dashes": "repos:\n-   " + REMOTE.format("    ") + "    -   id: a\n",
    "deep indent": "---\nrepos:\n    - " + REMOTE.format(" " * 6) + "          - id: a\n...\n",
    "no final newline": USER_CONFIG.rstrip(),
    "keys after repos": USER_CONFIG + "    # args: [-x]\n\n# For the bot.\nci:\n    autofix_prs: false\n",
    "flow skip": "ci:\n  skip: [user-hook]  # slow\n" + USER_CONFIG,
    "block skip": "ci:\n  skip:\n    # slow\n    - user-hook\n" + USER_CONFIG,
    "flow over lines": "default_install_hook_types: [\n  pre-commit,  # main\n  commit-msg,\n]\n" + USER_CONFIG,
    "flow ci": "ci: {autofix_prs: false}\n" + USER_CONFIG,
    "block scalar last": USER_CONFIG + "    exclude: |\n      (?x)^(\n      # old\n      a)$\n\n",
    "alias last": "files: &code x\n" + USER_CONFIG + "    files: *code\n",
    "flow repos": "repos: [{repo: meta, hooks: [{id: identity}]}]\n",
    "json": '{\n  "repos": [{"repo": "meta", "hooks": [{"id": "identity"}]}]\n}\n',
    "accents": "# é 😀\n" + USER_CONFIG,
    "own stages": "default_stages: [pre-commit]\n" + USER_CONFIG,
}


def parse_config(text):
    return pre_commit_config.parse_config(".pre-commit-config.yaml", text)


def add_hooks(text, origin=None):
    return pre_commit_yaml.add_hooks(parse_config(text), origin)


def remove_hooks(text):
    return pre_commit_yaml.remove_hooks(parse_config(text)) or ""


def list_hook_ids(text):
    return [hook.id for hook in parse_config(text).hooks]


def is_subsequence(short, long):
    rest = iter(long)
    return all(item in rest for item in short)


@pytest.mark.parametrize("before", CONFIGS.values(), ids=CONFIGS)
@pytest.mark.parametrize("origin", [None, GitOrigin("https://example.com/guard", "1" * 40)], ids=["local", "remote"])
def test_adding_keeps_the_users_text_and_can_be_undone(before, origin, tmp_path):
    after = add_hooks(before, origin)
    (tmp_path / "config.yaml").write_text(after)
    loaded = load_config(str(tmp_path / "config.yaml"))
    assert [hook["id"] for hook in loaded["repos"][-1]["hooks"]] == ["verifguard", "verifguard-push"]
    assert {"pre-commit", "pre-merge-commit", "pre-push"} <= set(loaded["default_install_hook_types"])
    assert loaded["ci"]["skip"][-2:] == ["verifguard", "verifguard-push"]
    assert "Action" in after
    assert is_subsequence(before.replace(" []", ""), after)
    assert add_hooks(after) == after
    assert remove_hooks(after) == before


@pytest.mark.parametrize("before", ["# Later.\n", "repos:\n", "fail_fast: true\n", "ci:\nrepos: []\n", "\n"], ids=repr)
def test_an_unfinished_config_is_completed(before):
    after = add_hooks(before)
    assert list_hook_ids(after) == ["verifguard", "verifguard-push"]
    assert "verifguard" not in remove_hooks(after)


def test_the_block_follows_the_files_indentation():
    assert "\n-   repo: local\n    hooks:\n    -   id: verifguard\n" in add_hooks(CONFIGS["wide dashes"])


def test_local_hooks_match_the_published_ones():
    published = {hook["id"]: hook for hook in yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())}
    assert tuple(published) == pre_commit_config.PUBLISHED_HOOK_IDS
    for hook in yaml.safe_load(add_hooks(""))["repos"][0]["hooks"]:
        expected = published[hook["id"]]
        assert f"git {expected['entry']} " in hook["entry"]
        assert hook["stages"] == [stage for stage in expected["stages"] if stage != "manual"]
        assert all(hook[key] == expected[key] for key in ("name", "always_run", "pass_filenames", "verbose"))


def test_added_lines_fit_yamllints_default_length():
    assert max(map(len, add_hooks("").splitlines())) <= 80


def test_other_hooks_keep_their_stages():
    data = yaml.safe_load(add_hooks("default_install_hook_types: [commit-msg]\n" + USER_CONFIG))
    assert data["default_stages"] == ["pre-commit", "commit-msg", "manual"]
    already = yaml.safe_load(add_hooks("default_install_hook_types: [pre-push]\n" + USER_CONFIG))
    assert "default_stages" not in already


def test_ids_added_by_hand_are_left_alone():
    before = "repos:\n- " + REMOTE.format("  ") + "  - id: verifguard\n  - id: verifguard-judge\n"
    after = add_hooks(before)
    assert list_hook_ids(after) == ["verifguard", "verifguard-judge", "verifguard-push"]
    assert yaml.safe_load(after)["ci"]["skip"] == list_hook_ids(after)
    assert remove_hooks(after) == before


def test_removal_keeps_what_the_user_added_since():
    text = add_hooks("").replace("    hooks:\n", "    hooks:\n      - id: mine\n")
    text = text.replace("skip: [", "skip: [mine, ")
    assert yaml.safe_load(remove_hooks(text)) == {
        "repos": [{"repo": "local", "hooks": [{"id": "mine"}]}],
        "ci": {"skip": ["mine"]},
    }


@pytest.mark.parametrize(
    "text", ["repos: [", "- repo: x\n", "repos: 3\n", "repos: [x]\n", "a: &a [{hooks: []}]\nrepos: *a\n"], ids=repr
)
def test_a_config_that_cannot_be_edited_is_a_fault(text):
    with pytest.raises(Fault, match="validate-config"):
        add_hooks(text)


words = st.text("ab-#: '\"é\n", min_size=1, max_size=6)
hooks = st.fixed_dictionaries({"id": words}, optional={"args": st.lists(words, max_size=2), "exclude": words})
repos = st.fixed_dictionaries({"repo": words, "hooks": st.lists(hooks, min_size=1, max_size=2)})
documents = st.fixed_dictionaries(
    {"repos": st.lists(repos, max_size=2)},
    optional={
        "ci": st.fixed_dictionaries({"autofix_prs": st.booleans()}, optional={"skip": st.lists(words, min_size=1)}),
        "default_install_hook_types": st.lists(st.sampled_from(["pre-push", "commit-msg"]), min_size=1, unique=True),
    },
)


@given(documents, st.sampled_from([None, False, True]), st.integers(2, 6), st.sampled_from([None, '"', "|"]))
def test_any_layout_round_trips(document, flow, indent, style):
    before = yaml.safe_dump(document, default_flow_style=flow, indent=indent, allow_unicode=True, sort_keys=False)
    if style and flow is False:
        before = yaml.safe_dump(document, default_style=style, indent=indent)
    after = add_hooks(before)
    assert yaml.safe_load(after)["repos"][:-1] == document["repos"]
    assert yaml.safe_load(remove_hooks(after)) == document


@given(st.sampled_from(sorted(CONFIGS.values())), st.integers(0, 300), st.text("-:[]{},#&*|\n a\t\r", max_size=4))
def test_damaged_text_is_edited_correctly_or_refused(text, index, noise):
    text = text[:index] + noise + text[index + 1 :]
    try:
        after = add_hooks(text)
    except Fault:
        return
    assert list_hook_ids(after) == [*list_hook_ids(text), "verifguard", "verifguard-push"]
