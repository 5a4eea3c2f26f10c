"""Build a change in a real repository from two sets of files, without a worktree."""

import subprocess

from verifguard.change import Change
from verifguard.git.objects import Git
from verifguard.git.tree import Tree


def build_change(repo, base_files, head_files):
    """Return the change between two mappings of path to content. A content of None omits the path."""
    stream = b""
    for branch, files in (("base", base_files), ("head", head_files)):
        stream += f"reset refs/heads/{branch}\ncommit refs/heads/{branch}\n".encode()
        stream += b"committer dev <dev@example.com> 1 +0000\ndata 0\n"
        for path, content in files.items():
            if content is not None:
                data = content if isinstance(content, bytes) else content.encode()
                stream += f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
    subprocess.run(["git", "fast-import", "--quiet", "--force"], cwd=repo.path, input=stream, check=True)
    git = Git(str(repo.path))
    return Change(Tree(git, git.resolve_commit("refs/heads/base")), Tree(git, git.resolve_commit("refs/heads/head")))
