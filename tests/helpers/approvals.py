"""An edit to the judge, and the two ways to approve it."""

MANIFEST = ".verifguard.toml"
CONFTEST = "".join(f"line{number} = {number}\n" for number in range(12))
EDITED = CONFTEST.replace("= 2\n", "= 'two'\n")
JUDGE_EDITED = [("judge-edited", "conftest.py")]


def approve_locally(repo, *args):
    exit_code, output = repo.run_in_terminal("approve", *args, "--reason", "needed")
    assert exit_code == 0, output
    return output


def approve_with_key(repo, *args):
    result = repo.run_verifguard("approve", *args, "--reason", "needed", "--key", repo.path.parent / "key", "--yes")
    assert result.returncode == 0, result.output
