"""A repository for a directory that has none. Its git directory is elsewhere, so the directory is not modified."""

import os
import tempfile

from verifguard.git.objects import GIT_ENVIRONMENT, Git


class TemporaryRepository(Git):
    def __init__(self, directory: str) -> None:
        self.root = os.path.realpath(directory)
        git_dir = tempfile.mkdtemp(prefix="verifguard-loop-")
        self.env = {**os.environ, **GIT_ENVIRONMENT, "GIT_DIR": git_dir, "GIT_WORK_TREE": self.root}
        self.run("init", "--quiet", "--template=")
