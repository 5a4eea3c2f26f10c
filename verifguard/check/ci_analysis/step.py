"""A step: one command that checks the project, and whether its failure can fail the build."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from verifguard.project.invocations import Invocation, recognize_command
from verifguard.shell.command import Command
from verifguard.shell.walker import walk_script


class Trigger(Enum):
    """The earliest time at which a step runs for a change."""

    BEFORE_MERGE = auto()
    AFTER_MERGE = auto()
    NEVER = auto()


class Step(NamedTuple):
    invocation: Invocation
    path: str
    # The target, script or session that reaches it. Empty in a pipeline, where any job will do.
    task: str
    excerpt: str
    # Why it cannot fail the build, for the finding. Empty if it can.
    masking: str = ""
    trigger: Trigger = Trigger.BEFORE_MERGE


class StepContext(NamedTuple):
    """Where a script is, and how it is run."""

    path: str
    task: str = ""
    # Why no step of the script can fail the build.
    masking: str = ""
    errexit: bool = False
    pipefail: bool = False
    pytest_addopts: str = ""
    # Shown in place of the script's own lines.
    excerpt: str = ""


def find_script_steps(script: str, context: StepContext) -> Iterator[Step]:
    # The value of a CI expression or a template is unknown, like that of a variable.
    script = re.sub(r"\$?\{\{.*?\}\}", "$VALUE", script)
    lines = script.split("\n")
    walker = walk_script(script, errexit=context.errexit, pipefail=context.pipefail)
    script_addopts = dict(walker.assignments).get("PYTEST_ADDOPTS", context.pytest_addopts)
    for command in walker.commands:
        argv = list(command.argv)
        if "PYTEST_ADDOPTS" in command.env or any(word.endswith("pytest") for word in argv):
            argv += command.env.get("PYTEST_ADDOPTS", script_addopts).split()
        for invocation in recognize_command(argv):
            masking = context.masking or describe_non_failing_option(invocation)
            if not masking and command.masking is not None:
                masking = command.masking.value
            yield Step(invocation, context.path, context.task, context.excerpt or get_excerpt(command, lines), masking)


def describe_non_failing_option(invocation: Invocation) -> str:
    option = invocation.find_non_failing_option()
    if not option:
        return ""
    return f"`{option}` makes it succeed"


def get_excerpt(command: Command, script_lines: list[str]) -> str:
    return "\n".join(script_lines[command.rows.start : command.rows.stop]).strip()
