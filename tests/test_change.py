import pytest

from verifguard.git.tree import MAX_FILE_BYTES

OVERSIZED = "# generated\n" * (MAX_FILE_BYTES // 12 + 1)


@pytest.mark.parametrize(
    ("old_path", "new_path", "expected"),
    [
        pytest.param("api.py", "generated/api.py", "pass", id="source renamed"),
        pytest.param("api.py", None, "pass", id="source deleted"),
        pytest.param("test_api.py", None, "error", id="test deleted"),
        pytest.param("api.txt", "api.py", "error", id="asset renamed to source"),
    ],
)
def test_an_oversized_file_is_read_only_if_it_is_a_test_or_new_code(repo, old_path, new_path, expected):
    repo.commit({old_path: OVERSIZED})
    repo.stage({old_path: None})
    if new_path:
        repo.stage({new_path: OVERSIZED})
    assert repo.get_verdict()["verdict"] == expected
