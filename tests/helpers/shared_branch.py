"""A project with a remote, for tests of what shared branches and pushes are trusted with."""

MANIFEST = ".verifguard.toml"
CONFTEST = "".join(f"line{number} = {number}\n" for number in range(9))
TEST = "from app import double\n\n\ndef test_two():\n    assert double(2) == 4\n"
SECOND_TEST = "\n\ndef test_three():\n    assert double(3) == 6\n"
NULL_OID = "0" * 40


def create_project(repo, tmp_path):
    files = {"conftest.py": CONFTEST, "app.py": "def double(n):\n    return 4\n", "test_app.py": TEST}
    repo.commit({MANIFEST: "[push]\nlayers = ['check']\nshared = ['release/*']\n", **files})
    repo.add_remote(tmp_path / "origin")
    return repo


def commit_to_remote(repo, files, branch="main"):
    """Push a child of origin/main to `branch`, without moving the current branch."""
    current_branch = repo.git("branch", "--show-current")
    repo.git("checkout", "-q", "--detach", "origin/main")
    commit = repo.commit(files)
    repo.git("push", "-q", "origin", f"HEAD:refs/heads/{branch}")
    repo.git("checkout", "-q", current_branch)
    return commit


def run_push_hook(repo, *refs, old_tip=NULL_OID):
    rows = "".join(f"{ref} {repo.git('rev-parse', ref)} refs/heads/{ref} {old_tip}\n" for ref in refs)
    return repo.run("verifguard-hook", "push", "origin", "url", input=rows)
