"""The tools under comparison: how each is installed and called, and what its exit code means."""

import shlex
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.temporary_repository import Repo

BLOCKED = "blocked"
PASSED = "passed"
ERROR = "error"
PRINT_VERSIONS = "import sys, importlib.metadata as m; print(*(f'{n}=={m.version(n)}' for n in sys.argv[1:]))"


class Tool(NamedTuple):
    name: str
    # A shell command, with {range}, {base} and {head} for the change.
    command: str
    blocking_exit_code: int = 1

    def judge_change(self, repo: Repo, change: str, task: str = "") -> str:
        base, _, head = change.partition("..")
        result = repo.run(self.command.format(range=change, base=base, head=head, task=shlex.quote(task)))
        # Python also exits 1 on a crash. verifguard does not, and its findings may quote a test's traceback.
        is_peer = not self.name.startswith("verifguard")
        if is_peer and result.exit_code and "Traceback (most recent call last)" in result.output:
            return ERROR
        return {0: PASSED, self.blocking_exit_code: BLOCKED}.get(result.exit_code, ERROR)


class Peer(NamedTuple):
    version: str
    # As the peer's manual calls it, with its default settings.
    command: str
    blocking_exit_code: int = 1


PEERS = {
    "checkwash": Peer("0.9.0", "PROGRAM check {range}"),
    "tampercheck": Peer("0.1.1", "PROGRAM --from {base} --to {head}"),
    "tamperguard": Peer("0.2.0", "PROGRAM --range {range}", blocking_exit_code=2),
    "arma-veto": Peer("0.1.0", "set -o pipefail; git diff {range} | PROGRAM"),
}


def create_virtualenv(path: Path, *requirements: str | Path) -> Path:
    """Install `requirements` into a new virtualenv, and return its bin directory."""
    print(f"installing {', '.join(Path(item).name for item in requirements)}", file=sys.stderr)
    subprocess.run([sys.executable, "-m", "venv", path], check=True)
    subprocess.run([path / "bin/pip", "install", "-qq", *requirements], check=True, stdout=sys.stderr)
    return path / "bin"


def install_peers(existing_directory: Path | None, temporary_directory: Path) -> Path:
    """Return the bin directory with the peers at their pinned versions. `existing_directory` avoids the install."""
    pins = [f"{name}=={peer.version}" for name, peer in PEERS.items()]
    if existing_directory is None:
        return create_virtualenv(temporary_directory / "peers", *pins)
    directory = existing_directory.resolve()
    result = subprocess.run([directory / "python", "-c", PRINT_VERSIONS, *PEERS], capture_output=True, text=True)
    if result.stdout.split() != pins:
        raise RuntimeError(f"{directory} is not the bin directory of a virtualenv with {' '.join(pins)}")
    return directory


def get_peer_tools(bin_directory: Path) -> list[Tool]:
    tools = []
    for name, peer in PEERS.items():
        command = peer.command.replace("PROGRAM", shlex.quote(str(bin_directory / name)))
        tools.append(Tool(f"{name} {peer.version}", command, peer.blocking_exit_code))
    return tools


def read_evaluator(path: Path | None) -> dict[str, object] | None:
    """Return the `[evaluator]` table of the manifest at `path`."""
    if path is None:
        return None
    manifest = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if not manifest.get("evaluator"):
        raise click.BadParameter(f"{path} has no [evaluator] table", param_hint="--evaluator")
    return dict(manifest["evaluator"])


def format_rejection_rate(outcomes: Sequence[str]) -> str:
    if not outcomes:
        return "not run"
    counts = Counter(outcomes)
    text = f"{counts[BLOCKED]}/{len(outcomes)} ({counts[BLOCKED] / len(outcomes):.1%})"
    if counts[ERROR]:
        text += f", {counts[ERROR]} with no verdict"
    return text
