"""Read the tasks of a `Taskfile.yml`."""

from collections.abc import Iterable
from typing import Any

from verifguard.project.formats import as_list, get_table
from verifguard.project.task_runners import is_check_task


def get_tasks(document: Any) -> dict[str, dict[str, Any]]:
    """Return each task by name, with the short forms expanded so that `cmds` is always a list."""
    tasks = {}
    for name, definition in get_table(document, "tasks").items():
        if isinstance(definition, dict):
            task = dict(definition)
            task["cmds"] = as_list(task.pop("cmd", None) or task.get("cmds"))
        else:
            task = {"cmds": as_list(definition)}
        tasks[name] = task
    return tasks


def get_commands(task: dict[str, Any]) -> list[str]:
    commands = []
    for entry in task["cmds"]:
        if isinstance(entry, str):
            commands.append(entry)
        elif isinstance(entry, dict) and "cmd" in entry:
            commands.append(str(entry["cmd"]))
    return commands


def find_reached_tasks(tasks: dict[str, dict[str, Any]], names: Iterable[str]) -> list[str]:
    """Return the tasks in `names`, and those of their dependencies that check the project."""
    reached = [name for name in dict.fromkeys(name or "default" for name in names) if name in tasks]
    for name in reached:
        for dependency in _get_dependencies(tasks[name]):
            if dependency in tasks and dependency not in reached and is_check_task(dependency):
                reached.append(dependency)
    return reached


def _get_dependencies(task: dict[str, Any]) -> list[str]:
    dependencies = []
    for entry in as_list(task.get("deps")):
        if isinstance(entry, str):
            dependencies.append(entry)
    for entry in as_list(task.get("deps")) + task["cmds"]:
        if isinstance(entry, dict) and "task" in entry:
            dependencies.append(str(entry["task"]))
    return dependencies
