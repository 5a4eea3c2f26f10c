"""Read the tasks that poe, taskipy and hatch define in `pyproject.toml`."""

import re
from collections.abc import Iterable
from typing import Any

from verifguard.project.formats import get_table

# The table of tasks, by the name of the runner's program.
TASK_TABLES = {"poe": "tool.poe.tasks", "task": "tool.taskipy.tasks", "hatch": "tool.hatch.envs.default.scripts"}


def find_reached_tasks(document: dict[str, Any], runner: str, names: Iterable[str]) -> dict[str, Any]:
    """Return the definitions of the tasks in `names`, and of every task that those mention."""
    tasks = get_table(document, TASK_TABLES[runner])
    reached = {}
    pending = list(names)
    while pending:
        name = pending.pop()
        if name in tasks and name not in reached:
            reached[name] = tasks[name]
            # taskipy runs `pre_NAME` and `post_NAME` around a task.
            pending += [f"pre_{name}", f"post_{name}", *re.findall(r"[\w-]+", str(tasks[name]))]
    return reached
