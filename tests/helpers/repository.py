"""Real repositories and real processes for the tests."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path, *options):
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main", *options)
        return repo

    def run(self, *command, env=None, input="", timeout=300):
        """Run a program here. Its `output` holds both streams."""
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.path,
            env={**os.environ, **(env or {})},
            input=input,
            capture_output=True,
            text=True,
            errors="backslashreplace",
            timeout=timeout,
        )
        result.output = result.stdout + result.stderr
        return result

    def git(self, *args, **options):
        result = self.run("git", *args, **options)
        assert result.returncode == 0, result.output
        return result.stdout.strip()

    def run_verifguard(self, *args, **options):
        return self.run(BIN / "verifguard", *args, **options)

    def write(self, files):
        """Write text or bytes; None deletes."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            data = content.encode() if isinstance(content, str) else content
            file.write_bytes(data)
            if data.startswith(b"#!"):
                file.chmod(0o755)
        return self

    def stage(self, files):
        self.write(files).git("add", "-A")
        return self

    def commit(self, files=None, message="change"):
        """Commit past every hook, and return the commit's id."""
        self.stage(files or {}).git("-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def get_verdict(self, *args, **options):
        result = self.run_verifguard(*(args or ["check"]), "--format", "json", **options)
        assert result.stdout, result.output
        verdict = json.loads(result.stdout)
        assert result.returncode == ["pass", "reject", "error"].index(verdict["verdict"])
        return verdict

    def get_findings(self, *args, level="reject", **options):
        """The (rule, path) of each finding of one level."""
        verdict = self.get_verdict(*args, **options)
        assert verdict["verdict"] != "error", verdict["error"]
        return [(finding["rule"], finding["path"]) for finding in verdict["findings"] if finding["level"] == level]

    def add_remote(self, path, push=True):
        """Give this repository a bare `origin`."""
        remote = Repo.create(path, "--bare")
        self.git("remote", "add", "origin", path)
        if push:
            self.git("-c", "core.hooksPath=/dev/null", "push", "-q", "-u", "origin", "main")
        return remote

    def clone(self, path, *options):
        self.git("clone", "-q", *options, self.path.as_uri(), path)
        return Repo(path)

    def run_in_terminal(self, *args, typed="y\n", env=None):
        """Run verifguard as a person would, and return its exit code and its output."""
        controller, terminal = pty.openpty()
        process = subprocess.Popen(
            [BIN / "verifguard", *map(str, args)],
            cwd=self.path,
            env={**os.environ, **(env or {})},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        os.close(terminal)
        os.write(controller, typed.encode())
        output = b""
        try:
            while chunk := os.read(controller, 4096):
                output += chunk
        except OSError:
            pass  # Linux ends a closed terminal with an error, others with an empty read.
        os.close(controller)
        return process.wait(), output.decode()


def generate_ssh_key(path):
    """Make an SSH key with no passphrase, and return its public key."""
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text().strip()
