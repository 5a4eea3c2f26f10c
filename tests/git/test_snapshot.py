import os

import pytest

from tests.helpers.repository import Repo
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.git.snapshot import create_snapshot, create_snapshot_without_credentials
from verifguard.git.tree import Tree


def test_submodule_is_checked_out_at_its_recorded_commit(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"n.txt": "1"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "vendor")
    repo.commit()
    repo.write({"vendor/n.txt": "2"})
    with create_snapshot(Tree(Git(repo.path), "HEAD")) as directory:
        assert (Repo(directory).path / "vendor/n.txt").read_text() == "1"
    assert not os.path.exists(directory)


def test_snapshot_is_byte_exact_and_has_the_history(repo):
    repo.commit({".gitattributes": "* export-ignore\n*.txt eol=crlf\n", "a.txt": "a\n", "run.sh": "#!/bin/sh\n"})
    repo.git("tag", "v1")
    with create_snapshot(Tree(Git(repo.path), "HEAD")) as directory:
        snapshot = Repo(directory)
        assert (snapshot.path / "a.txt").read_bytes() == b"a\n"
        assert snapshot.run("./run.sh").returncode == 0
        assert snapshot.git("describe", "--tags") == "v1"


@pytest.mark.parametrize("name", ["..", ".GIT"])
def test_unsafe_path_is_refused(repo, name):
    subtree = repo.git("mktree", input=f"100644 blob {repo.git('hash-object', '-w', '--stdin')}\tx\n")
    tree = repo.git("mktree", input=f"040000 tree {subtree}\t{name}\n")
    with pytest.raises(Fault, match="not safe"), create_snapshot(Tree(Git(repo.path), tree)):
        pass


def test_credentials_are_in_neither_the_files_nor_the_diffs(repo):
    repo.commit({"my app/.env": "A=hunter2", "prod.tfvars": "hunter2", "app.py": "old"})
    repo.stage({"prod.tfvars": None, "app.py": "new"})
    with create_snapshot_without_credentials(Tree(Git(repo.path), repo.git("write-tree").strip())) as directory:
        output = repo.run("sh", "-c", 'cd "$0"; cat my*/.env; git diff HEAD; git log -p', directory).stdout
    assert "+new" in output
    assert "hunter2" not in output
