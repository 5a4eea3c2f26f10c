"""Secrets that a test prints or a change contains reach no report, state file or reviewer."""

import json

DATABASE_URL = "postgres://app:DUMMYPASSWORD1@db/shop"
TOKEN = "ghp_DUMMY" + "a" * 31
TEST = """
import app, unittest

class AppTest(unittest.TestCase):
    def test_f(self):
        self.assertEqual(app.f(), 1)
"""


def list_state_files_with_secrets(repo):
    state_files = filter(lambda path: path.is_file(), (repo.path / ".git/verifguard").rglob("*"))
    return [path.name for path in state_files if b"DUMMY" in path.read_bytes()]


def test_failing_test_output_is_redacted_in_the_report_and_the_cache(repo):
    manifest = '[tests]\ncommand = "python -m unittest"\n'
    repo.commit({".verifguard.toml": manifest, "app.py": "def f():\n    return 1\n", "test_app.py": TEST})
    repo.stage({"app.py": "import os\ndef f():\n    raise OSError(os.environ['DB'], os.environ['CI_JOB_TOKEN'])\n"})
    verdict = repo.get_verdict("verify", env={"DB": DATABASE_URL, "CI_JOB_TOKEN": TOKEN})
    assert verdict["verdict"] == "reject"
    assert "[redacted]" in json.dumps(verdict) and "DUMMY" not in json.dumps(verdict)
    assert list_state_files_with_secrets(repo) == []


def test_loop_reviewer_and_logs_get_no_secrets(repo, tmp_path):
    repo.commit({"goal.md": "- [ ] `cat out.txt` -> `hi`\n", ".env": "DB_PASSWORD=DUMMYPASSWORD1\n"})
    (tmp_path / "settings.py").write_text(f"TOKEN = '{TOKEN}'\n")
    generator = f"echo hi > out.txt; echo DEBUG=1 >> .env; cp {tmp_path}/settings.py .; cat .env settings.py"
    reviewer = f"cat > {tmp_path}/prompt; echo APPROVED"
    result = repo.run_verifguard("loop", "goal.md", "do it", "--generator", generator, "--reviewer", reviewer)
    prompt = (tmp_path / "prompt").read_text()
    assert result.returncode == 0 and "+hi" in prompt
    assert "DUMMY" not in prompt + result.output
    assert list_state_files_with_secrets(repo) == []
