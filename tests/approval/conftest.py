import pytest

from tests.helpers.approvals import CONFTEST, MANIFEST
from tests.helpers.repository import generate_ssh_key


@pytest.fixture
def local_repo(repo):
    repo.commit({MANIFEST: "version = 1\n", "conftest.py": CONFTEST})
    repo.git("tag", "start")
    return repo


@pytest.fixture
def signed_repo(repo, tmp_path):
    public_key = generate_ssh_key(tmp_path / "key")
    repo.commit({MANIFEST: f'[approvers]\n"lead@example.com" = "{public_key}"\n', "conftest.py": CONFTEST})
    repo.git("tag", "start")
    return repo
