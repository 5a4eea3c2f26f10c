import os
import sys

import pytest

from tests.helpers.repository import Repo
from tests.helpers.verify_projects import is_process_alive
from verifguard.util import subprocesses


def test_background_child_is_killed_when_the_command_exits(tmp_path):
    result = subprocesses.run_command("sleep 300 & echo $!", cwd=tmp_path, env=os.environ, timeout=200)
    assert (result.exit_code, result.timed_out) == (0, False)
    assert not is_process_alive(result.output)


def test_long_output_keeps_its_start_and_end(tmp_path):
    result = subprocesses.run_command(
        "cat; seq 200000", cwd=tmp_path, env=os.environ, timeout=200, stdin="input\n", max_output_bytes=1000
    )
    assert result.truncated
    assert result.output.startswith("input\n1\n") and result.output.endswith("\n200000\n")
    assert len(result.output) < 1100


@pytest.mark.parametrize("marker", [*subprocesses.HOOK_VIRTUALENV_MARKERS, "pyvenv.cfg"])
def test_only_the_virtualenv_of_a_hook_is_deactivated(tmp_path, monkeypatch, marker):
    own, users = tmp_path / "own", tmp_path / "users"
    Repo(tmp_path).write({"users/pyvenv.cfg": "", f"own/{marker}": ""})
    monkeypatch.setattr(sys, "prefix", str(own))
    monkeypatch.setenv("VIRTUAL_ENV", str(own))
    monkeypatch.setenv("PATH", f"{own}/bin:{users}/bin")
    env = subprocesses.get_project_environment()
    expected = own if marker == "pyvenv.cfg" else users
    assert (env["VIRTUAL_ENV"], env["PATH"].split(":")[0]) == (str(expected), f"{expected}/bin")
