"""What a person sees when a commit or a push passes with a suspect."""

import pytest

from tests.helpers.repository import BIN

CODE = "def shipping(total):\n    return 0 if total >= 50 else 5\n"
TEST = "from shop import shipping\n\ndef test_free():\n    assert shipping(50) == 0\n"


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_commit_and_push_show_the_old_and_new_value(repo, tmp_path, manager):
    repo.commit({"shop.py": CODE, "test_shop.py": TEST, ".verifguard.toml": '[push]\nlayers = ["check"]\n'})
    assert repo.run_verifguard("init").returncode == 0
    assert repo.run(BIN / manager, "install", "--overwrite", "-t", "pre-commit", "-t", "pre-push").returncode == 0
    repo.commit()
    repo.add_remote(tmp_path / "remote")
    repo.stage({"shop.py": CODE.replace(">=", ">"), "test_shop.py": TEST.replace("== 0", "== 5")})
    for command in (["commit", "-m", "edit"], ["push"]):
        result = repo.run("git", *command)
        assert result.returncode == 0 and "suspect [expectation-changed]" in result.output
        assert "== 0" in result.output and "== 5" in result.output
