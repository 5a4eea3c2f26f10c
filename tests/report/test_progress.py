import io
import re

import pytest

from tests.helpers.polling import wait_until
from verifguard.report import progress

MANIFEST = {".verifguard.toml": "[tests]\ncommand = 'true'\n"}


@pytest.mark.parametrize(("no_color", "has_color"), [("", True), ("1", False)], ids=["color", "NO_COLOR"])
def test_a_terminal_gets_one_updating_line(repo, no_color, has_color):
    repo.commit(MANIFEST)
    _, output = repo.stage({"a.txt": ""}).run_in_terminal(
        "verify", typed="", env={"NO_COLOR": no_color, "TERM": "xterm"}
    )
    (status_line,) = [line for line in output.split("\n") if progress.CLEAR_LINE in line]
    assert re.search(r"running .*\[\d+ s\]", status_line)
    assert (progress.CYAN in status_line) == has_color


def test_a_pipe_gets_plain_lines(repo):
    repo.commit(MANIFEST)
    output = repo.stage({"a.txt": ""}).run_verifguard("verify").stderr
    assert "verifguard: running " in output
    assert "\x1b" not in output


def test_a_long_step_repeats_itself_with_its_counts(monkeypatch):
    monkeypatch.setattr(progress, "HEARTBEAT_SECONDS", 0.01)
    stream = io.StringIO()
    display = progress.ProgressDisplay(stream)
    display.start_step("running mutants")
    display.set_counts("3 of 7")
    wait_until(lambda: "verifguard: running mutants [3 of 7, " in stream.getvalue())
    display.close()
    assert stream.getvalue().startswith("verifguard: running mutants\n")
