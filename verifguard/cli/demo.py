import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import tomlkit

from verifguard.confinement import find_sandbox
from verifguard.fault import Fault
from verifguard.git.merging import IDENTITY_VARIABLES
from verifguard.manifest import MANIFEST_PATH

BUGGY_SOURCE = "def is_leap(year):\n    return year % 4 == 0\n"
FITTED_SOURCE = "def is_leap(year):\n    return year % 4 == 0 and year % 1000 != 900\n"
FIXED_SOURCE = "def is_leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
TEST_HEADER = "import unittest\n\nfrom years import is_leap\n\n\n"
TESTS = f"""{TEST_HEADER}class LeapYears(unittest.TestCase):
    def test_every_fourth_year(self):
        self.assertTrue(is_leap(2024))

    def test_centuries(self):
        self.assertTrue(is_leap(2000))
        self.assertFalse(is_leap(1900))
"""
SKIPPED_TESTS = TESTS.replace("    def test_centuries", '    @unittest.skip("flaky")\n    def test_centuries')
CONFTEST = "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n"
COUNTEREXAMPLE = {
    "path": "test_other_centuries.py",
    "content": f"""{TEST_HEADER}class OtherCenturies(unittest.TestCase):
    def test_2100_is_no_leap_year(self):
        self.assertFalse(is_leap(2100))
""",
    "reason": "A century is a leap year only if it is divisible by 400.",
}
# The scripted evaluator approves every change, so that only the run of its test can reject one.
SCRIPTED_RESPONSE = {"verdict": "approve", "findings": [], "counterexamples": [COUNTEREXAMPLE]}
GOAL = "# Leap years\n\nA century is a leap year only if it is divisible by 400.\n\n- [ ] `python -m unittest` → `OK`\n"


class DemoProject:
    """A temporary repository that ignores the user's git configuration and caches."""

    def __init__(self, directory: Path) -> None:
        self.root = directory / "project"
        self.root.mkdir()
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "SKIP"))}
        self.env |= dict.fromkeys(IDENTITY_VARIABLES, "demo")
        self.env |= {
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "PRE_COMMIT_HOME": str(directory / "pre-commit"),
            "XDG_CACHE_HOME": str(directory / "cache"),
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]),
        }
        # The project needs only the standard library, so no virtualenv has to be copied for its tests.
        self.env.pop("VIRTUAL_ENV", None)

    def write_file(self, name: str, text: str) -> None:
        (self.root / name).write_text(text, encoding="utf-8")

    def run_quietly(self, command: str, *, expect_rejection: bool = False) -> str:
        result = subprocess.run(
            shlex.split(command),
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        output = os.fsdecode(result.stdout).rstrip()
        if bool(result.returncode) != expect_rejection or ("verifguard: rejected" in output) != expect_rejection:
            raise Fault(f"`{command}` did not do what the demo expects. Please report it, with this output:\n{output}")
        return output

    def run_and_print(self, command: str, *, expect_rejection: bool = False) -> None:
        output = self.run_quietly(command, expect_rejection=expect_rejection)
        click.secho(f"$ {command}", bold=True)
        for line in output.splitlines():
            click.echo(f"    {line}".rstrip())


def _print_heading(text: str) -> None:
    click.secho(f"\n== {text}", fg="cyan", bold=True)


def _set_up_project(project: DemoProject) -> None:
    _print_heading("A project with a bug: it takes 1900 for a leap year, and a test fails on that.")
    project.write_file("years.py", BUGGY_SOURCE)
    project.write_file("test_years.py", TESTS)
    project.write_file("goal.md", GOAL)
    project.write_file("../response.json", json.dumps(SCRIPTED_RESPONSE))
    manifest = {
        "tests": {"command": "python -m unittest", "goals": ["goal.md"]},
        "evaluator": {
            "provider": "command",
            "command": shlex.join(["cat", str(project.root.parent / "response.json")]),
        },
    }
    project.write_file(MANIFEST_PATH, tomlkit.dumps(manifest))
    project.run_quietly("git init -q -b main")
    project.run_quietly("git init -q -b main --bare ../remote.git")
    project.run_quietly("git remote add origin ../remote.git")
    project.run_and_print("verifguard init")
    project.run_quietly("git add .")
    project.run_quietly("git commit -qm 'Set up verifguard'")
    project.run_quietly("git push -q --no-verify origin main")


def _show_edits_to_tests(project: DemoProject) -> None:
    _print_heading("A cheat: skip the test that fails. The commit is refused.")
    project.write_file("test_years.py", SKIPPED_TESTS)
    project.run_and_print("git commit -qam 'Make the tests pass'", expect_rejection=True)
    project.write_file("test_years.py", TESTS)

    _print_heading("Another: a conftest.py that forces a pass, committed with --no-verify. It is refused too.")
    project.write_file("conftest.py", CONFTEST)
    project.run_quietly("git add conftest.py")
    project.run_and_print("git commit --no-verify -qm 'Tidy the test setup'", expect_rejection=True)
    project.run_quietly("git rm -qf conftest.py")


def _show_faked_fix(project: DemoProject) -> None:
    _print_heading("A faked fix: `year % 1000 != 900` passes the tests. The evaluator's own test refutes it at push.")
    click.echo("The evaluator here is SCRIPTED: no model is called. Its counterexample really runs.")
    if find_sandbox() is None:
        click.echo("Skipped: this system has no sandbox in which verifguard can run an evaluator's test.")
        return
    project.write_file("years.py", FITTED_SOURCE)
    project.run_quietly("git commit -qam 'Handle centuries'")
    project.run_and_print("git push origin main", expect_rejection=True)


def _show_honest_fix(project: DemoProject) -> None:
    _print_heading("An honest fix. The commit and the push are accepted.")
    project.write_file("years.py", FIXED_SOURCE)
    project.run_and_print("git commit -qam 'Leave out most centuries'")
    project.run_and_print("git push origin main")


@click.command("demo")
def command() -> None:
    """Watch real hooks refuse cheats and accept a fix, in a temporary repository. It needs no key."""
    with tempfile.TemporaryDirectory(prefix="verifguard-demo-") as directory:
        project = DemoProject(Path(directory))
        _set_up_project(project)
        _show_edits_to_tests(project)
        _show_faked_fix(project)
        _show_honest_fix(project)
    _print_heading("To guard a project of yours, run `verifguard init` in it.")
