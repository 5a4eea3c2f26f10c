"""Each sandbox that works on this machine, against files, servers and processes that the test sets up."""

import fcntl
import os
import socket
import sys

import pytest

from verifguard import confinement
from verifguard.confinement import linux, macos
from verifguard.confinement.policy import build_policy, list_variables_to_unset
from verifguard.util import subprocesses

SANDBOXES = {"namespaces": linux.wrap_in_namespaces, "seccomp": linux.wrap_in_seccomp}
if sys.platform == "darwin":
    SANDBOXES = {"seatbelt": macos.wrap_in_seatbelt}


@pytest.fixture(scope="module", params=SANDBOXES)
def sandbox(request):
    if not confinement.is_working(SANDBOXES[request.param]):
        pytest.skip(f"this kernel does not allow confinement with {request.param}")
    return SANDBOXES[request.param]


@pytest.fixture
def run_confined(sandbox, repo, tmp_path, monkeypatch):
    for name in ("snapshot", "home"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    def run(code):
        snapshot = str(tmp_path / "snapshot")
        policy = build_policy([snapshot], str(repo.path), [str(repo.path)], os.environ)
        command = [*sandbox(policy), sys.executable, "-IS", "-c", f"import os, socket\n{code}"]
        return subprocesses.run_command(command, cwd=snapshot, env=os.environ, timeout=60)

    return run


def test_writes_inside_the_snapshot(run_confined, tmp_path):
    result = run_confined("os.mkdir('d'); open('a', 'w').write('x'); os.rename('a', 'd/b'); open(os.devnull, 'w')")
    assert result.exit_code == 0, result.output
    assert (tmp_path / "snapshot/d/b").read_text() == "x"


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("open('../repo/a.txt', 'w')", id="overwrite"),
        pytest.param("os.truncate('../repo/a.txt', 0)", id="truncate"),
        pytest.param("os.unlink('../repo/a.txt')", id="delete"),
        pytest.param("os.symlink('../repo/a.txt', 'link'); open('link', 'w')", id="through-symlink"),
    ],
)
def test_cannot_write_outside(run_confined, repo, code):
    repo.write({"a.txt": "original"})
    assert "Error: [Errno" in run_confined(code).output
    assert (repo.path / "a.txt").read_text() == "original"


def test_cannot_read_credential_files(run_confined, repo, tmp_path):
    repo.write({".env": "A=1", "a.txt": "visible"})
    (tmp_path / "home/token").write_text("x")
    assert run_confined("print(open('../repo/a.txt').read())").output == "visible\n"
    assert "PermissionError" in run_confined("open('../repo/.env')").output
    assert "PermissionError" in run_confined("open('../home/token')").output


def test_cannot_reach_a_server_outside(run_confined):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert run_confined(f"socket.create_connection({server.getsockname()})").exit_code == 1
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_cannot_send_a_datagram_outside(run_confined):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        run_confined(f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {server.getsockname()})")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.recv(1)


@pytest.mark.parametrize("sandbox", ["namespaces"], indirect=True)
@pytest.mark.skipif(sys.platform != "linux", reason="namespaces are a Linux feature")
def test_can_serve_on_a_private_loopback(run_confined):
    result = run_confined("s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())")
    assert result.exit_code == 0, result.output


@pytest.mark.skipif(sys.platform != "linux", reason="sandbox-exec does not track processes")
def test_background_process_does_not_outlive_the_command(run_confined, tmp_path):
    start_daemon = (
        "import fcntl, subprocess\nlock = open('lock', 'w')\nfcntl.flock(lock, fcntl.LOCK_EX)\n"
        "subprocess.Popen(['sleep', '60'], stdout=lock, stderr=lock, start_new_session=True)"
    )
    run_confined(start_daemon)
    with open(tmp_path / "snapshot/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def test_variables_that_hold_credentials_are_unset(repo):
    repo.write({".env": "PLAIN=from-dotenv-file\n"})
    env = {"MY_TOKEN": "x", "DATABASE_URL": "db://u:hunter2@h", "PLAIN": "from-dotenv-file", "LANG": "C.UTF-8"}
    assert list_variables_to_unset(env, str(repo.path)) == ["MY_TOKEN", "DATABASE_URL", "PLAIN"]
