"""Read the scripts of a `package.json`."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from verifguard.project.formats import get_table, load_json
lazy from verifguard.project.task_runners import PACKAGE_JSON, parse_task_call
lazy from verifguard.shell.walker import walk_script


def read_scripts(text: str) -> dict[str, str]:
    """Return each script's command by name. A file that is not valid JSON has no scripts, since npm refuses it."""
    try:
        document = load_json(text)
    except ValueError, RecursionError:
        return {}
    return {name: str(command) for name, command in get_table(document, "scripts").items()}


def find_reached_scripts(scripts: Mapping[str, str], names: Iterable[str]) -> list[str]:
    """Return the scripts that run when `names` do: those, their `pre` and `post` scripts, and all that they call."""
    reached: list[str] = []
    pending = list(names)
    while pending:
        pattern = pending.pop(0)
        for name in scripts:
            if name not in reached and fnmatchcase(name, pattern):
                reached.append(name)
                pending += [f"pre{name}", f"post{name}", *_find_called_scripts(scripts[name])]
    return reached


def _find_called_scripts(script: str) -> Iterator[str]:
    """Yield the name or glob of each script of the same package that the shell text `script` calls."""
    if not any(word in script for word in ("npm", "yarn", "bun", "run")):
        return
    for command in walk_script(script, cwd="/").commands:
        if command.cwd != "/" or command.program == "echo":
            continue
        # Any launcher can precede the package manager, as in `nyc npm run unit`.
        for index in range(len(command.argv)):
            call = parse_task_call(command.argv[index:])
            if call is None or call.file_names != PACKAGE_JSON:
                continue
            if not call.is_in_workspaces and call.directory in ("", "."):
                yield from call.tasks
            break
