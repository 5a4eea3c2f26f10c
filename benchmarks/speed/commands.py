"""Time every other command in a small project."""

import json
import shlex
import shutil
from collections.abc import Iterator
from functools import partial

import tomlkit

from benchmarks.speed import workloads
from benchmarks.speed.context import Context, Row
from benchmarks.speed.timing import TimedCommand
from benchmarks.temporary_repository import LAST_COMMIT

APPROVING_REPLY = json.dumps({"verdict": "approve", "findings": []})
MANIFEST = {
    "tests": {"command": "python -m pytest -q"},
    "evaluator": {"provider": "command", "command": shlex.join(["echo", APPROVING_REPLY])},
}
COMMANDS = (
    "--help",
    "manifest",
    "explain judge-edited",
    "approvals",
    "doctor",
    "init",
    "replay -n 20",
    "check --worktree",
    f"check {LAST_COMMIT} --format sarif",
    f"evaluate {LAST_COMMIT} --show-prompt",
    f"evaluate {LAST_COMMIT}",
    f"gate {LAST_COMMIT}",
    "loop goal.md nothing --generator true",
    "demo",
)


def time_commands(context: Context) -> Iterator[Row]:
    files = {
        **workloads.generate_project(100),
        ".verifguard.toml": tomlkit.dumps(MANIFEST),
        "goal.md": "- [ ] `echo done` → `done`\n",
    }
    with context.create_repository(files, *workloads.generate_history(20), init_arguments=()) as repo:
        repo.commit(workloads.SMALL_EDIT)
        clear_state = partial(shutil.rmtree, repo.path / ".git/verifguard", ignore_errors=True)
        for arguments in COMMANDS:
            command = TimedCommand(repo, ("verifguard", *arguments.split()), setup=clear_state)
            if arguments == "doctor":
                # It reports the missing remote.
                command = command._replace(exit_codes=(0, 1))
            (cost,) = context.measure_slow(command)
            yield Row(f"`{arguments}`", str(cost))

        reinstall = partial(repo.run_checked, "verifguard", "init")
        (cost,) = context.measure_slow(TimedCommand(repo, ("verifguard", "uninstall"), setup=reinstall))
        yield Row("`uninstall`", str(cost))
