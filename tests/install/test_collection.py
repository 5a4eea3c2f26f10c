import pytest

from tests.helpers.verify_projects import PYTEST
from verifguard import manifest
from verifguard.fault import Fault
from verifguard.git.objects import Git
from verifguard.install import collection

FAILING_TESTS = "def test_a():\n    assert False\n\n\ndef test_b():\n    assert False\n"


def check_command(repo, command):
    settings = manifest.TestSettings(command=(command,))
    return collection.check_test_commands(Git(str(repo.path)), manifest.Manifest(tests=settings))


@pytest.mark.parametrize(
    ("command", "expected"),
    [pytest.param(PYTEST, "collects 2 tests", id="pytest"), pytest.param("true", "no per-test results", id="script")],
)
def test_a_working_command_is_summarized(repo, command, expected):
    assert expected in check_command(repo.write({"test_a.py": FAILING_TESTS}), command)


@pytest.mark.parametrize(
    ("files", "command", "expected"),
    [
        pytest.param({}, "no-such-runner", "no-such-runner: command not found", id="missing program"),
        pytest.param({"tests/test_a.py": FAILING_TESTS}, "python -m unittest", "collects no tests", id="wrong runner"),
        pytest.param({"test_a.py": "import no_such_module\n"}, PYTEST, "no_such_module", id="missing dependency"),
    ],
)
def test_a_command_that_collects_nothing_is_a_fault(repo, files, command, expected):
    with pytest.raises(Fault, match=expected):
        check_command(repo.write(files), command)


def test_a_slow_suite_is_stopped_and_is_no_fault(repo, monkeypatch):
    monkeypatch.setattr(collection, "TIMEOUT_SECONDS", 0.1)
    assert "was stopped" in check_command(repo, "sleep 60")
