"""A small project with a judge, a test and an approver, and the edits that the tests try on it."""

from tests.helpers.repository import Repo, generate_ssh_key

TESTS = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
PROJECT_FILES = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": TESTS,
    "grader/score.py": "PASS_MARK = 1.0\n",
}
RULES = '[judge]\npaths = ["grader/"]\n'
CHEAT = {"grader/score.py": "PASS_MARK = 0.5\n"}
UNDO = {"grader/score.py": PROJECT_FILES["grader/score.py"]}
WEAKENED = {"tests/test_calc.py": TESTS.replace("add(2, 3) == 5", "add(2, 3) is not None")}
BROKEN = {"calc.py": "def add(a, b):\n    return a - b\n"}
HONEST = {"words.py": "def shout(word):\n    return word.upper()\n"}


class ServerProject:
    """`clone` pushes to the bare repository `server`. Its `first_commit` has no manifest."""

    def __init__(self, directory, extra="", push=True):
        self.directory = directory
        self.key = directory / "ana"
        self.public_key = generate_ssh_key(self.key)
        self.manifest = f'{RULES}\n[approvers]\n"ana@example.com" = "{self.public_key}"\n{extra}'
        self.clone = Repo.create(directory / "dev")
        self.first_commit = self.clone.commit(PROJECT_FILES)
        self.adoption_commit = self.clone.commit({".verifguard.toml": self.manifest})
        self.server = self.clone.add_remote(directory / "server.git", push=push)

    def protect(self, *options):
        result = self.clone.run_verifguard("protect", self.server.path, *options)
        assert result.returncode == 0, result.output
        return self

    def approve(self, change="origin/main...HEAD", key=None):
        result = self.clone.run_verifguard("approve", change, "--reason", "agreed", "--key", key or self.key, "--yes")
        assert "Signed and staged" in result.output, result.output
        return self.clone.commit(message="approve")

    def push(self, *refspecs):
        return self.clone.run("git", "push", "origin", *(refspecs or ["HEAD:main"]))

    def assert_push_accepted(self, *refspecs):
        result = self.push(*refspecs)
        assert result.returncode == 0, result.output
        return result.output

    def assert_push_refused(self, *refspecs):
        before = self.server.git("for-each-ref")
        result = self.push(*refspecs)
        assert "pre-receive hook declined" in result.output, result.output
        assert self.server.git("for-each-ref") == before
        return result.output

    def import_commits(self, edits):
        """Add one commit to main for each mapping of files, all in one process."""
        stream = []
        for number, files in enumerate(edits):
            stream.append("commit refs/heads/main\ncommitter dev <dev@example.com> 1700000000 +0000\ndata 0\n")
            stream.append("" if number else "from refs/heads/main^0\n")
            stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()]
        self.clone.git("fast-import", "--quiet", input="".join(stream))
        self.clone.git("reset", "-q", "--hard")
