import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifguard import manifest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param("[judge]\npath = []", "unknown key 'path'", id="unknown key"),
        pytest.param("[juge]", "unknown key 'juge'", id="unknown table"),
        pytest.param("version = 2", "version is 2", id="later version"),
        pytest.param("judge = 1", "must be a table", id="value for a table"),
        pytest.param("mode = 'warn'", "must be one of enforce, report", id="unknown mode"),
        pytest.param("[tests]\nmode = 'report'", "above the first table", id="top-level key in a table"),
        pytest.param("[tests]\ntimeout = 0", "seconds", id="zero timeout"),
        pytest.param("[tests]\nmutation_timeout = -1", "seconds", id="negative timeout"),
        pytest.param("[tests]\ncommand = ['python', '-m', 'pytest']", "single string", id="command as argv"),
        pytest.param("[tests]\ncarry = ['../x']", "inside the repository", id="path outside"),
        pytest.param("[evaluator]\nprovider = ['claude', 'x']", "must be one of", id="unknown provider"),
        pytest.param("[push]\nlayers = []", "at least one", id="no layer"),
        pytest.param("[approvers]\na = 'x'", "SSH public key", id="invalid key"),
        pytest.param("[rules]\nno-such-rule = 'off'", "unknown rule", id="unknown rule"),
        pytest.param("[judge", "line 1", id="invalid TOML"),
    ],
)
def test_an_invalid_manifest_gives_no_verdict_and_names_the_cause(repo, text, cause):
    repo.commit({manifest.MANIFEST_PATH: text + "\n"})
    assert cause in repo.stage({"a.txt": ""}).get_verdict()["error"]


def test_a_manifest_saved_on_windows_reads_the_same(repo):
    repo.commit({manifest.MANIFEST_PATH: "\ufeff# Rules\r\n\r\n[rules]\r\nconftest-added = 'Suspect'\r\n"})
    repo.stage({"conftest.py": ""})
    assert repo.get_findings(level="suspect") == [("conftest-added", "conftest.py")]
    assert repo.get_findings("check", "--strict") == [("conftest-added", "conftest.py")]


KEYS = [(table, key) for table, keys in manifest.SCHEMA.items() for key in keys]
VALUES = st.recursive(st.booleans() | st.integers() | st.text("a*[]!\\/-^. "), st.lists, max_leaves=3)


@given(st.sampled_from([*KEYS, ("approvers", "a"), ("rules", "a")]), VALUES, st.text(max_size=3))
def test_any_text_is_a_manifest_or_a_named_fault(key_path, value, suffix):
    for ending in ("", suffix):
        try:
            assert isinstance(
                manifest.parse_manifest(f"[{key_path[0]}]\n{key_path[1]} = {json.dumps(value)}{ending}"),
                manifest.Manifest,
            )
        except manifest.InvalidManifestError as fault:
            assert manifest.MANIFEST_PATH in str(fault)
