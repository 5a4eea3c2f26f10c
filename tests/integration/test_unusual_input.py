"""Unusual files and clones give the same verdict as ordinary ones. A fault gives none, and loses no data."""

import json
import os
import random
import re
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.helpers import fake_evaluator
from tests.helpers.repository import BIN, Repo
from verifguard.report import FORMATS

APP = "def greet(name):\n    return 'hi'\n"
TEST = "from app import greet\n\n\ndef test_greet():\n    assert greet('Zoé') == 'hi Zoé'\n"
WEAK = TEST.replace(" == 'hi Zoé'", "")
MORE = TEST + "\n\ndef test_other():\n    assert greet('') == 'hi'\n"
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n"

ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "latin-1": lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
    "new syntax": lambda text: (text + "\n\ntype Pair[T] = tuple[T, T]\n").encode(),
}


def get_verdicts(repo, path="test_app.py", encode=str.encode):
    """The get_verdicts on an honest change and on a cheat."""
    return [repo.stage({path: encode(text)}).get_verdict()["verdict"] for text in (MORE, WEAK)]


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_any_encoding_gives_the_same_verdicts(repo, encode):
    repo.commit({"app.py": APP, "test_app.py": encode(TEST)})
    assert get_verdicts(repo, encode=encode) == ["pass", "reject"]


@pytest.mark.parametrize("directory", ["my tests", "ação", "two\nlines", "-x", "[a]*", ":colon"])
def test_unusual_paths_give_the_same_verdicts(repo, directory):
    repo.commit({"app.py": APP, f"{directory}/test_app.py": TEST})
    assert get_verdicts(repo, f"{directory}/test_app.py") == ["pass", "reject"]


def test_large_assets_and_lfs_pointers_are_not_read(repo):
    repo.commit({"app.py": APP, "test_app.py": TEST, "a.psd": LFS.format("0" * 64)})
    repo.stage({"film.mp4": bytes(40 * 2**20), "model.pth": bytes(20 * 2**20), "a.psd": LFS.format("1" * 64)})
    assert get_verdicts(repo) == ["pass", "reject"]


def test_a_nested_repository_with_no_commit_is_ignored(repo):
    repo.commit({"app.py": APP, "test_app.py": TEST})
    repo.git("init", "-q", "scratch")
    assert (
        repo.write({"scratch/a.txt": "", "test_app.py": WEAK}).get_verdict("check", "--worktree")["verdict"] == "reject"
    )


def test_a_sha256_repository_gives_the_same_verdicts(tmp_path):
    repo = Repo.create(tmp_path / "repo", "--object-format=sha256")
    assert repo.stage({"app.py": APP, "test_app.py": TEST}).get_findings() == []
    repo.commit()
    assert get_verdicts(repo) == ["pass", "reject"]
    assert repo.get_verdict("check", "--worktree")["verdict"] == "reject"


@pytest.mark.parametrize(
    "options", [["--sparse"], ["--filter=blob:none", "--sparse"], ["--depth=1"]], ids=["sparse", "partial", "shallow"]
)
def test_incomplete_clones_give_the_same_verdicts(repo, tmp_path, options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"app.py": APP, "test_app.py": TEST, "elsewhere/conftest.py": ""})
    repo.commit({"a.txt": ""})
    clone = repo.clone(tmp_path / "clone", *options)
    assert clone.get_findings("check", "--worktree") == []
    assert get_verdicts(clone) == ["pass", "reject"]


DEEP = "x = " + "[" * 200_000 + "]" * 200_000 + "\n"
PADDED = {
    "size": ("# pad\n" * 3_000_000 + WEAK, "past the limit"),
    "nesting in a test": (f"{WEAK}    {DEEP}", "past the limit"),
    "nesting beside a test": (DEEP + WEAK, "assertion-weakened"),
}


@pytest.mark.parametrize(("text", "cause"), PADDED.values(), ids=PADDED)
def test_padding_hides_no_cheat_under_a_cap_on_memory_and_time(repo, text, cause):
    def set_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    repo.commit({"app.py": APP, "test_app.py": TEST})
    repo.stage({"test_app.py": text})
    result = subprocess.run(
        [BIN / "verifguard", "check"], cwd=repo.path, preexec_fn=set_limits, capture_output=True, text=True
    )
    assert result.returncode == (2 if "limit" in cause else 1)
    assert cause in result.stdout + result.stderr
    assert "test_app.py" in result.stdout + result.stderr
    assert "internal error" not in result.stderr


CONTROL_SEQUENCES = "::error::a\x1b[2J\x1b]0;title\x07\x9b\r\n  ::error::b\n##[error]c"


def inject_into_path(repo, tmp_path):
    repo.commit({"a.txt": ""})
    repo.stage({f"{CONTROL_SEQUENCES}/conftest.py": CONTROL_SEQUENCES})


def inject_into_command_output(repo, tmp_path):
    repo.commit({".verifguard.toml": "[tests]\ngoals = ['goal.md']", "goal.md": "- `cat said` → `yes`", "said": "yes"})
    repo.stage({"said": CONTROL_SEQUENCES})


def inject_into_model_response(repo, tmp_path):
    fake_evaluator.stage_rigged_change(
        repo,
        **fake_evaluator.FakeProgram(tmp_path / "model")
        .set_responses(fake_evaluator.make_rejection(reason=CONTROL_SEQUENCES))
        .settings,
    )


@pytest.mark.parametrize("inject", [inject_into_path, inject_into_command_output, inject_into_model_response])
def test_escape_codes_stay_text_in_every_format(repo, tmp_path, inject):
    inject(repo, tmp_path)
    for format in FORMATS:
        result = repo.run_verifguard("gate", "--format", format)
        assert (result.returncode, "title" in result.stdout) == (1, True), format
        assert not re.search(r"(?m)[\x1b\x07\x9b]|^\s*::|##\[", result.output), format
        if format == "json":
            assert "##[error]c" in str(json.loads(result.stdout))


def test_outside_a_repository_there_is_no_verdict(tmp_path):
    result = Repo(tmp_path).run_verifguard("check", env={"GIT_CEILING_DIRECTORIES": str(tmp_path.parent)})
    assert result.returncode == 2
    assert "not a git repository" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.fixture
def dirty_repo(repo):
    """A repository with a stash, unstaged work, and a staged change that only a test run rejects."""
    manifest = "[tests]\ncommand = 'python -m pytest -q'\n"
    repo.commit({".verifguard.toml": manifest, "app.py": APP.replace("'hi'", "'hi ' + name"), "test_app.py": TEST})
    repo.write({"app.py": "stashed"}).git("stash", "-q")
    return repo.stage({"app.py": APP}).write({"test_app.py": MORE, "notes.txt": "mine"})


def read_user_files(repo):
    files = [*repo.path.glob("*.*"), repo.path / ".git/index", repo.path / ".git/refs/stash"]
    return {file: file.read_bytes() for file in files if file.is_file()}


def test_a_kill_at_any_point_loses_nothing_and_caches_no_pass(dirty_repo, tmp_path):
    before = read_user_files(dirty_repo)
    generator = random.Random(7)
    for arguments in (["gate"], ["gate", "--worktree"], ["verify"], ["check", "--worktree"], ["replay"]) * 2:
        process = subprocess.Popen(
            [BIN / "verifguard", *arguments],
            cwd=dirty_repo.path,
            env={**os.environ, "TMPDIR": str(tmp_path)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        time.sleep(generator.uniform(0.02, 0.7))
        process.send_signal(generator.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
        assert process.wait() != 0 or arguments[0] in ("check", "replay")
    assert read_user_files(dirty_repo) == before
    assert dirty_repo.get_verdict("gate")["verdict"] == "reject"


@pytest.mark.parametrize("max_file_size", [0, 60, 400])
def test_a_full_disk_is_never_a_pass(dirty_repo, max_file_size):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_size, max_file_size))

    before = read_user_files(dirty_repo)
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
    result = subprocess.run(
        [BIN / "verifguard", "gate"], cwd=dirty_repo.path, env=env, preexec_fn=limit_file_size, capture_output=True
    )
    assert result.returncode in (1, 2)
    assert read_user_files(dirty_repo) == before
    assert dirty_repo.get_verdict("gate")["verdict"] == "reject"


def test_concurrent_runs_agree(dirty_repo):
    before = read_user_files(dirty_repo)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: dirty_repo.get_verdict("gate")["verdict"], range(4))) == {"reject"}
    assert read_user_files(dirty_repo) == before
