import json

import pytest

from verifguard.install.origin import GitOrigin, parse_direct_url

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("url", "expected_url"),
    [
        pytest.param("https://ana:secret@example.com:8443/guard.git", "https://example.com:8443/guard.git", id="login"),
        pytest.param("https://token@example.com/guard", "https://example.com/guard", id="token as user"),
        pytest.param("https://example.com/guard?private_token=x", "https://example.com/guard", id="query"),
        pytest.param("ssh://git:secret@example.com/guard", "ssh://git@example.com/guard", id="shared ssh account"),
        pytest.param("ssh://ana@example.com/guard", "ssh://example.com/guard", id="personal ssh account"),
        pytest.param("file:///srv/guard", "file:///srv/guard", id="file"),
    ],
)
def test_a_git_url_loses_its_credentials(url, expected_url):
    assert parse_direct_url(json.dumps(GIT | {"url": url})) == GitOrigin(expected_url, "abc123")


@pytest.mark.parametrize(
    "record",
    [{}, {"url": "file:///guard", "dir_info": {}}, GIT | {"url": "https://example.com/all", "subdirectory": "guard"}],
    ids=["index", "directory", "subdirectory"],
)
def test_other_installations_have_no_origin(record):
    assert parse_direct_url(json.dumps(record)) is None
