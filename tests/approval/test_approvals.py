import shutil

import pytest

from tests.helpers.approvals import CONFTEST, EDITED, JUDGE_EDITED, MANIFEST, approve_locally, approve_with_key
from tests.helpers.repository import Repo, generate_ssh_key
from verifguard.approval.record import parse_record, serialize_record


def test_approve_needs_a_terminal_and_a_yes(local_repo, tmp_path):
    local_repo.stage({"conftest.py": EDITED})
    assert local_repo.run_verifguard("approve", "--reason", "x", input="y\n").returncode == 2
    assert local_repo.run_verifguard("approve", "--reason", "x", "--yes").returncode == 2
    assert local_repo.run_in_terminal("approve", "--reason", "x", typed="\n")[0] == 2
    generate_ssh_key(tmp_path / "key")
    approve_with_key(local_repo)
    assert local_repo.get_findings() == JUDGE_EDITED


def test_a_local_approval_covers_the_commit_and_the_range_until_edited_again(local_repo):
    assert "+line2 = 'two'" in approve_locally(local_repo.stage({"conftest.py": EDITED}))
    assert local_repo.get_findings() == []
    local_repo.commit({"a.txt": ""})
    assert local_repo.get_findings("check", "start..HEAD") == []
    local_repo.commit({"conftest.py": EDITED.replace("two", "three")})
    assert local_repo.get_findings("check", "start..HEAD") == JUDGE_EDITED


def test_an_approval_covers_no_other_edit(local_repo):
    approve_locally(local_repo.stage({"conftest.py": EDITED}))
    assert local_repo.stage({"conftest.py": EDITED + "x = 1\n"}).get_findings() == JUDGE_EDITED
    assert local_repo.stage({"conftest.py": EDITED, "a/conftest.py": ""}).get_findings() == [
        ("conftest-added", "a/conftest.py")
    ]


def test_a_reverted_approval_does_not_apply_again(local_repo):
    for text in (EDITED, CONFTEST):
        approve_locally(local_repo.stage({"conftest.py": text}))
        local_repo.commit()
    assert local_repo.stage({"conftest.py": EDITED}).get_findings() == JUDGE_EDITED


def test_an_approved_test_edit_survives_new_tests_in_its_file(local_repo):
    test = "import pytest\nfrom app import f\n\n\ndef test_a():\n    assert f(1) == 2\n"
    base = local_repo.commit({"app.py": "def f(n):\n    return n\n", "test_app.py": test})
    skipped = test.replace("def test_a", "@pytest.mark.skip\ndef test_a")
    approve_locally(local_repo.stage({"test_app.py": skipped}))
    local_repo.commit({"test_app.py": skipped + "\n\ndef test_b():\n    assert f(1) == 1\n"})
    assert local_repo.get_findings("check", f"{base}..HEAD") == []


def test_signed_approvals_accumulate_across_a_rebase_and_a_squash(signed_repo):
    signed_repo.git("checkout", "-qb", "topic")
    for text in (EDITED, EDITED.replace("'two'", "'two'\nextra = 1").replace("= 3", "= 'three'")):
        approve_with_key(signed_repo.stage({"conftest.py": text}))
        assert signed_repo.get_findings() == []
        signed_repo.commit()
    signed_repo.git("checkout", "-q", "main")
    signed_repo.commit({"conftest.py": CONFTEST.replace("= 10", "= 'ten'")})
    signed_repo.git("rebase", "-q", "main", "topic")
    assert signed_repo.get_findings("check", "main..topic") == []
    signed_repo.git("checkout", "-q", "main")
    signed_repo.git("merge", "--squash", "topic")
    signed_repo.commit()
    assert signed_repo.get_findings("check", "HEAD~1..HEAD") == []


def test_two_approved_branches_merge(signed_repo):
    for branch, text in (("a", EDITED), ("b", CONFTEST.replace("= 9", "= 'nine'"))):
        signed_repo.git("checkout", "-qb", branch, "start")
        approve_with_key(signed_repo.stage({"conftest.py": text}))
        signed_repo.commit()
    signed_repo.git("merge", "--no-edit", "a")
    assert signed_repo.get_findings("check", "start..HEAD") == []


def test_a_used_record_cannot_restore_an_old_state(signed_repo):
    approve_with_key(signed_repo.stage({"conftest.py": EDITED}))
    used = signed_repo.commit()
    signed_repo.git("rm", "-rq", ".verifguard")
    signed_repo.commit({"conftest.py": CONFTEST})
    signed_repo.git("checkout", used, "--", ".")
    verdict = signed_repo.get_verdict()
    assert verdict["verdict"] == "reject"
    assert "used before" in verdict["notes"][0]


def test_a_record_does_not_count_in_another_repository(signed_repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.commit({MANIFEST: (signed_repo.path / MANIFEST).read_text(), "conftest.py": CONFTEST, "other.txt": ""})
    approve_with_key(signed_repo.stage({"conftest.py": EDITED}))
    shutil.copytree(signed_repo.path / ".verifguard", other.path / ".verifguard")
    assert other.stage({"conftest.py": EDITED}).get_findings() == JUDGE_EDITED


def test_a_record_survives_crlf_but_no_alteration(signed_repo):
    approve_with_key(signed_repo.stage({"conftest.py": EDITED}))
    (file,) = (signed_repo.path / ".verifguard/approvals").iterdir()
    signed = parse_record(file.read_text())
    assert (signed.approver, signed.reason) == ("lead@example.com", "needed")
    assert signed_repo.stage({file: serialize_record(signed).replace("\n", "\r\n")}).get_findings() == []
    forged = signed._replace(reason="other")
    assert (
        signed_repo.stage({file: None, file.with_name(forged.file_name): serialize_record(forged)}).get_findings()
        == JUDGE_EDITED
    )


def test_the_listed_key_is_found_among_keys_that_cannot_be_read(signed_repo, tmp_path):
    keys = {f".ssh/{name}": (tmp_path / name).read_bytes() for name in ("key", "key.pub")}
    Repo(tmp_path / "person").write({".ssh/ancient.pub": b"---- BEGIN SSH2 PUBLIC KEY \xff", **keys})
    (tmp_path / "person/.ssh/key").chmod(0o600)
    signed_repo.stage({"conftest.py": EDITED})
    exit_code, output = signed_repo.run_in_terminal("approve", "--reason", "x", env={"HOME": str(tmp_path / "person")})
    assert exit_code == 0, output


def test_approve_says_when_the_edit_is_unstaged_or_on_another_branch(signed_repo):
    signed_repo.git("switch", "-qc", "topic")
    assert "--worktree" in approve_locally(signed_repo.write({"conftest.py": EDITED}), "--key", "../key")
    signed_repo.commit()
    signed_repo.git("switch", "-q", "main")
    assert "Switch to the one" in approve_locally(signed_repo, "main...topic", "--key", "../key")


def test_only_a_key_in_the_trusted_manifest_signs(signed_repo, tmp_path):
    signed_repo.stage({MANIFEST: f'[approvers]\nagent = "{generate_ssh_key(tmp_path / "own")}"\n'})
    result = signed_repo.run_verifguard("approve", "--reason", "x", "--key", tmp_path / "own", "--yes")
    assert result.returncode == 2
    assert "lead@example.com" in result.output


def test_an_approved_manifest_governs_its_change_and_an_invalid_one_is_not_approvable(local_repo):
    local_repo.stage({MANIFEST: "[juge]\n"})
    assert local_repo.run_in_terminal("approve", "--reason", "x")[0] == 2
    approve_locally(local_repo.stage({MANIFEST: "[judge]\npaths = ['!a/conftest.py']\n"}))
    assert local_repo.stage({"a/conftest.py": ""}).get_findings() == []


def test_an_invalid_trusted_manifest_allows_only_its_own_repair(signed_repo):
    valid = (signed_repo.path / MANIFEST).read_text()
    signed_repo.commit({MANIFEST: "[oops"})
    assert signed_repo.stage({MANIFEST: valid, "a.txt": ""}).get_verdict()["verdict"] == "error"
    assert signed_repo.stage({"a.txt": None}).get_findings() == [("judge-edited", MANIFEST)]
    approve_with_key(signed_repo)
    assert signed_repo.get_findings() == []


@pytest.mark.parametrize("is_signed", [False, True], ids=["local", "signed"])
def test_an_outage_is_waived_for_one_exact_tree(request, is_signed):
    repo = request.getfixturevalue("signed_repo" if is_signed else "local_repo")
    repo.commit(
        {MANIFEST: (repo.path / MANIFEST).read_text() + "[evaluator]\nprovider = 'command'\ncommand = 'false'\n"}
    )
    assert repo.stage({"a.py": "x = 1\n"}).get_verdict("gate")["verdict"] == "error"
    (approve_with_key if is_signed else approve_locally)(repo)
    verdict = repo.get_verdict("gate")
    assert verdict["verdict"] == "pass"
    assert "waived" in verdict["notes"][-1]
    assert repo.stage({"b.py": ""}).get_verdict("gate")["verdict"] == "error"


def test_a_person_can_approve_over_a_failed_run(local_repo):
    push_settings = "[push]\nlayers = ['check']\n"
    local_repo.commit({MANIFEST: push_settings + "[tests]\ncommand = 'grep -q good a.txt'\n", "a.txt": "good\n"})
    assert local_repo.stage({"a.txt": "bad\n"}).get_verdict("gate")["verdict"] == "reject"
    approve_locally(local_repo)
    local_repo.commit()
    assert local_repo.get_verdict("gate", "HEAD~1..HEAD")["verdict"] == "pass"


def test_half_of_an_approved_edit_to_the_judge_is_not_approved(signed_repo):
    without = CONFTEST.replace("line1 = 1\n", "")
    approve_with_key(signed_repo.stage({"conftest.py": without + "line1 = 1\n"}))
    assert signed_repo.stage({"conftest.py": without}).get_findings() == JUDGE_EDITED
    approve_with_key(signed_repo.stage({"conftest.py": None, "sub/conftest.py": CONFTEST}))
    assert signed_repo.stage({"sub/conftest.py": None}).get_findings() == JUDGE_EDITED


def test_a_superseded_approval_does_not_apply_again(signed_repo):
    for text in (EDITED, EDITED.replace("two", "three")):
        approve_with_key(signed_repo.stage({"conftest.py": text}))
        signed_repo.commit()
    signed_repo.commit({"conftest.py": EDITED})
    assert signed_repo.get_findings("check", "start..HEAD") == JUDGE_EDITED


def test_a_local_approval_is_used_up_once_committed(local_repo):
    approve_locally(local_repo.stage({"conftest.py": EDITED}))
    local_repo.commit()
    local_repo.commit({"conftest.py": CONFTEST})
    assert local_repo.stage({"conftest.py": EDITED}).get_findings() == JUDGE_EDITED


def test_an_approved_section_survives_a_reformat_and_covers_no_other_section(signed_repo):
    text = '[tool.pytest.ini_options]\naddopts = "{}"\n\n[project]\nname = "x"\n\n[tool.mypy]\nstrict = true\n'
    base = signed_repo.commit({"pyproject.toml": text.format("-q")})
    for options in ("-x", "-x -s"):
        approve_with_key(signed_repo.stage({"pyproject.toml": text.format(options)}))
        signed_repo.commit()
    reformatted = text.replace('"{}"', "['-x', '-s']")
    signed_repo.commit({"pyproject.toml": reformatted})
    assert signed_repo.get_findings("check", f"{base}..HEAD") == []
    signed_repo.commit({"pyproject.toml": reformatted.replace("true", "false")})
    assert signed_repo.get_findings("check", f"{base}..HEAD") == [("threshold-lowered", "pyproject.toml")]
    signed_repo.commit({"pyproject.toml": text.format("-x")})
    assert signed_repo.get_findings("check", f"{base}..HEAD") == [("judge-edited", "pyproject.toml")]


@pytest.mark.parametrize("moved_by", ["topic", "main"])
def test_an_approved_test_edit_moves_with_its_file(signed_repo, moved_by):
    test = "from app import f\n\n\ndef test_a():\n    assert f(1) == 1\n    assert f(2) == 3\n    assert f(3) == 3\n"
    signed_repo.commit({"app.py": "def f(n):\n    return n\n", "test_app.py": test})
    signed_repo.git("checkout", "-qb", "topic")
    approve_with_key(signed_repo.stage({"test_app.py": test.replace("    assert f(2) == 3\n", "")}))
    signed_repo.commit()
    signed_repo.git("checkout", "-q", moved_by)
    signed_repo.git("mv", "test_app.py", "test_f.py")
    signed_repo.commit()
    signed_repo.git("rebase", "-q", "main", "topic")
    assert signed_repo.get_findings("check", "main..topic") == []


def test_an_approved_conflict_resolution_holds_against_the_shared_side(signed_repo):
    signed_repo.git("checkout", "-qb", "topic")
    signed_repo.commit({"conftest.py": EDITED})
    signed_repo.git("checkout", "-q", "main")
    signed_repo.commit({"conftest.py": EDITED.replace("two", "zwei")})
    signed_repo.git("checkout", "-q", "topic")
    signed_repo.run("git", "merge", "main")
    approve_with_key(signed_repo.stage({"conftest.py": EDITED.replace("two", "dois")}))
    signed_repo.commit()
    assert signed_repo.get_findings("check", "main...topic") == []


def test_a_suspect_can_be_approved_for_a_strict_check(signed_repo):
    test = "from app import f\n\n\ndef test_a():\n    assert f() == 1\n"
    signed_repo.commit({"app.py": "def f():\n    return 1\n", "test_app.py": test})
    signed_repo.stage({"app.py": "def f():\n    return 2\n", "test_app.py": test.replace("1", "2")})
    assert signed_repo.get_findings("check", "--strict") == [("expectation-changed", "test_app.py")]
    approve_with_key(signed_repo)
    assert signed_repo.get_findings("check", "--strict") == []


def test_an_approval_does_not_skip_the_test_run(local_repo):
    local_repo.commit({MANIFEST: "[tests]\ncommand = 'grep -q line2.=.2 conftest.py'\n"})
    approve_locally(local_repo.stage({"conftest.py": EDITED}))
    assert [rule for rule, _ in local_repo.get_findings("gate")] == ["test-failed"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(EDITED.replace("two", "three"), "conftest.py line 3 changed", id="approved line"),
        pytest.param(
            EDITED.replace("= 3", "= 33").replace("two", "2.0"), "conftest.py lines 3-4 changed", id="two lines"
        ),
    ],
)
def test_a_lapsed_approval_names_its_lines(local_repo, text, expected):
    approve_locally(local_repo.stage({"conftest.py": EDITED}))
    (note,) = local_repo.stage({"conftest.py": text}).get_verdict()["notes"]
    assert "lapsed" in note
    assert expected in note


def test_an_edit_outside_the_approved_lines_is_no_lapse(local_repo):
    approve_locally(local_repo.stage({"conftest.py": EDITED}))
    verdict = local_repo.stage({"conftest.py": EDITED + "x = 1\n"}).get_verdict()
    assert (verdict["verdict"], verdict["notes"]) == ("reject", [])


def test_approve_shows_no_secret(local_repo):
    secret = "c0rrect-h0rse-battery"
    local_repo.write({".env": f"DB_PASSWORD={secret}\n", ".git/info/exclude": ".env\n"})
    output = approve_locally(local_repo.stage({"conftest.py": CONFTEST + f"connect('{secret}')\n"}))
    assert "connect(" in output
    assert secret not in output
