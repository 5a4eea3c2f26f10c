import json

import pytest

from tests.helpers.approvals import CONFTEST, EDITED, JUDGE_EDITED, approve_locally, approve_with_key
from tests.helpers.repository import Repo


def request_approval(repo, *args):
    result = repo.run_verifguard("request-approval", "--reason", "the fixture is wrong", *args)
    assert result.returncode == 0, result.output
    return result.stdout.split()[-1]


def list_ids(repo):
    approvals = json.loads(repo.run_verifguard("approvals", "--format", "json").stdout)
    return {status: [entry["id"] for entry in entries] for status, entries in approvals.items()}


def write_patch(repo, encode=str.encode):
    patch_path = repo.path.parent / "edit.patch"
    patch_path.write_bytes(encode(repo.write({"conftest.py": EDITED}).git("diff")))
    repo.git("checkout", "conftest.py")
    return patch_path


def test_a_request_approves_nothing_until_a_person_grants_it(local_repo):
    request_id = request_approval(local_repo.stage({"conftest.py": EDITED}))
    assert list_ids(local_repo) == {"pending": [request_id], "granted": []}
    assert local_repo.run_verifguard("approve", "--request", request_id).returncode == 2
    assert local_repo.get_findings() == JUDGE_EDITED

    exit_code, output = local_repo.run_in_terminal("approve", "--request", request_id)
    assert exit_code == 0, output
    assert "the fixture is wrong" in output
    assert "+line2 = 'two'" in output
    assert local_repo.get_findings() == []
    assert list_ids(local_repo)["pending"] == []


def test_an_edit_made_after_the_request_is_not_approved(signed_repo):
    request_id = request_approval(signed_repo.stage({"conftest.py": EDITED}))
    signed_repo.stage({"conftest.py": EDITED + "x = 1\n"})
    approve_with_key(signed_repo, "--request", request_id)
    assert signed_repo.get_findings() == JUDGE_EDITED
    assert signed_repo.stage({"conftest.py": EDITED}).get_findings() == []


@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(str.encode, id="no final newline"),
        pytest.param(lambda text: f"{text}\n".replace("\n", "\r\n").encode("utf-8-sig"), id="CRLF and BOM"),
    ],
)
def test_a_patch_is_applied_only_when_it_is_approved(local_repo, encode):
    request_id = request_approval(local_repo, "--patch", write_patch(local_repo, encode))
    assert local_repo.run_in_terminal("approve", "--request", request_id, typed="n\n")[0] == 2
    assert local_repo.git("status", "--porcelain") == ""

    approve_locally(local_repo, "--request", request_id)
    assert (local_repo.path / "conftest.py").read_text() == EDITED
    assert local_repo.git("status", "--porcelain") == "M  conftest.py"
    assert local_repo.get_findings() == []


def test_a_patch_that_no_longer_applies_changes_nothing(local_repo):
    request_id = request_approval(local_repo, "--patch", write_patch(local_repo))
    local_repo.write({"conftest.py": "mine = 1\n"})
    assert local_repo.run_in_terminal("approve", "--request", request_id)[0] == 2
    assert (local_repo.path / "conftest.py").read_text() == "mine = 1\n"
    assert list_ids(local_repo) == {"pending": [request_id], "granted": []}


def test_a_patch_is_applied_in_the_worktree_that_requested_it(local_repo, tmp_path):
    local_repo.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    approve_locally(local_repo, "--request", request_approval(linked, "--patch", write_patch(linked)))
    assert (linked.path / "conftest.py").read_text() == EDITED
    assert (local_repo.path / "conftest.py").read_text() == CONFTEST


def test_a_request_needs_a_finding_or_a_patch(local_repo):
    result = local_repo.stage({"a.txt": ""}).run_verifguard("request-approval", "--reason", "x")
    assert result.returncode == 2
    assert "--patch" in result.stderr


def test_revoke_withdraws_a_request_or_its_approval(local_repo):
    local_repo.stage({"conftest.py": EDITED})
    assert local_repo.run_verifguard("approvals", "revoke", request_approval(local_repo)).returncode == 0
    assert list_ids(local_repo) == {"pending": [], "granted": []}

    request_id = request_approval(local_repo)
    approve_locally(local_repo, "--request", request_id)
    assert local_repo.run_verifguard("approvals", "revoke", request_id).returncode == 0
    assert local_repo.get_findings() == JUDGE_EDITED
    assert local_repo.run_verifguard("approvals", "revoke", request_id).returncode == 2


def test_revoke_withdraws_a_committed_signed_approval(signed_repo):
    approve_with_key(signed_repo.stage({"conftest.py": EDITED}))
    signed_repo.commit()
    (approval_id,) = list_ids(signed_repo)["granted"]
    assert signed_repo.run_verifguard("approvals", "revoke", approval_id).returncode == 0
    assert signed_repo.get_findings() == []
    signed_repo.commit()
    assert signed_repo.get_findings("check", "start..HEAD") == JUDGE_EDITED
