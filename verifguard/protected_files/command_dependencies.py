"""Follow a command to the scripts, tasks and configuration files that it uses."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum

from verifguard.git.tree import Tree
from verifguard.project import package_json
from verifguard.project.formats import load_python, load_yaml
from verifguard.project.invocations import find_tool
from verifguard.project.launchers import Launch, LaunchKind, resolve_launch
from verifguard.project.paths import is_test_file
from verifguard.project.task_runners import PACKAGE_JSON, TaskCall, is_check_task, parse_task_call
from verifguard.protected_files import file_names, sections
from verifguard.shell.options import parse_arguments
from verifguard.shell.programs import RepositoryPaths
from verifguard.shell.walker import walk_script
lazy from verifguard.project import makefile, noxfile, taskfile, tox
lazy from verifguard.protected_files import django_settings

# These programs run an operand, and are neither launchers nor registered tools.
OTHER_INTERPRETERS = ("go", "deno", "bun", "awk")


class Scope(Enum):
    """Which scripts count as dependencies. A script that another one calls can well be the code under test."""

    ALL = "every script"
    TEST_SCRIPTS = "scripts whose name or directory makes them part of the test run"
    CHECKERS = "scripts that are named as checkers"


class CommandDependencies:
    """What a set of commands uses in `tree`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        # The files that are used whole: scripts and runner configuration.
        self.files: set[str] = set()
        # The modules that `python -m` runs. A file with such a name would shadow one.
        self.python_modules: set[str] = set()
        self._tasks_by_path: dict[str, dict[str, set[str]]] = {}
        # The scripts that run in every package of a workspace.
        self._workspace_scripts: set[str] = set()

    def get_tasks(self, path: str) -> sections.TasksByRunner:
        """Return the tasks that are used from the file at `path`."""
        tasks = self._tasks_by_path.get(path, {})
        if path.endswith("/package.json") and self._workspace_scripts:
            return {**tasks, "npm": tasks.get("npm", set()) | self._workspace_scripts}
        return tasks

    def add_script(self, script: str, directory: str, scope: Scope, script_path: str = "") -> None:
        """Add all that the shell text `script` uses when it starts in `directory`."""
        variables = dict.fromkeys(("0", "BASH_SOURCE", "BASH_SOURCE[0]"), f"/{script_path}")
        # The script is walked as if the repository were the root of the file system.
        walker = walk_script(script, cwd=f"/{directory}", variables=variables, repository=RepositoryPaths("/", "/.git"))
        exported_variables = dict(walker.assignments)
        for command in walker.commands:
            if not command.argv:
                continue
            command_directory = directory
            if command.cwd is not None:
                command_directory = command.cwd.lstrip("/")
            env = {**exported_variables, **command.env}
            self._add_launch(resolve_launch(command.argv), command_directory, env, scope)

    def _add_launch(self, launch: Launch, directory: str, env: dict[str, str], scope: Scope) -> None:
        program, *arguments = launch.argv
        config_files = list(launch.config_files)
        tool_call = find_tool(launch.argv)
        task_call = parse_task_call(launch.argv)
        if tool_call is not None:
            tool, tool_arguments = tool_call
            config_files += parse_arguments(tool_arguments, tool.config_options).get_values(*tool.config_options)
            if tool.name == "django test" and scope is not Scope.CHECKERS:
                self._add_django_files(launch, directory, env)
        elif task_call is not None:
            self._add_tasks(task_call, directory, scope)

        if scope is Scope.CHECKERS:
            # An operand of a runner is normally a test, but here it can be the checker.
            if tool_call is not None or program in OTHER_INTERPRETERS:
                for argument in arguments:
                    self._add_file(_resolve_path(directory, argument), directory, scope)
        else:
            for config_file in config_files:
                if sections.find_format(config_file, {}) is None:
                    self.files.add(_resolve_path(directory, config_file))

        if launch.kind is LaunchKind.PYTHON_MODULE:
            if scope is Scope.ALL:
                self.python_modules.add(program.partition(".")[0])
            for suffix in (".py", "/__main__.py"):
                self._add_file(_resolve_path(directory, program.replace(".", "/") + suffix), directory, scope)
        elif launch.kind is LaunchKind.SCRIPT or "." in program:
            self._add_file(_resolve_path(directory, program), directory, scope)

    def _add_file(self, path: str, directory: str, scope: Scope) -> None:
        if path in self.files or not _is_in_scope(path, scope) or not self.tree.has_file(path):
            return
        self.files.add(path)
        text = self.tree.read_text(path)
        if path.endswith((".sh", ".bash")) or re.match(r"#!.*sh\b", text):
            self.add_script(text, directory, _narrow_scope(scope), path)
        elif "DJANGO_SETTINGS_MODULE" in text and scope is not Scope.CHECKERS:
            self._add_django_files(Launch(LaunchKind.SCRIPT, [f"/{path}"]), directory, {})

    def _add_django_files(self, launch: Launch, directory: str, env: dict[str, str]) -> None:
        script_path = _resolve_path(directory, launch.argv[0])
        if launch.kind is LaunchKind.SCRIPT:
            self.files.add(script_path)
        module = django_settings.get_module_name(launch.argv, env, self.tree.read_text(script_path))
        import_roots = [directory, posixpath.dirname(script_path), _resolve_path(directory, "src")]
        found = django_settings.find_files(self.tree, module, import_roots)
        self.files.update(found.runner_paths)
        for path in found.settings_paths:
            self._tasks_by_path.setdefault(path, {})["django"] = {"test"}

    def _add_tasks(self, call: TaskCall, directory: str, scope: Scope) -> None:
        if call.is_in_workspaces:
            self._workspace_scripts.update(filter(is_check_task, call.tasks))
            return
        directory = _resolve_path(directory, call.directory)
        runner = call.runner
        if call.file_names == PACKAGE_JSON:
            runner = "npm"
        # A file that does not exist yet counts too, since adding it would take precedence.
        for file_name in call.file_names:
            path = _resolve_path(directory, file_name)
            known_tasks = self._tasks_by_path.setdefault(path, {}).setdefault(runner, set())
            new_tasks = set(call.tasks or [""]) - known_tasks
            known_tasks.update(new_tasks)
            if not new_tasks or not self.tree.has_file(path):
                continue
            try:
                scripts = list(_read_task_scripts(runner, path, self.tree.read_text(path), new_tasks))
            except ValueError:
                # The runner cannot parse the file either, so it runs nothing.
                continue
            for script in scripts:
                self.add_script(script, directory, _narrow_scope(scope))


def _read_task_scripts(runner: str, path: str, text: str, names: set[str]) -> Iterator[str]:
    """Yield the shell text that the tasks in `names` run."""
    match runner:
        case "npm":
            scripts = package_json.read_scripts(text)
            for name in package_json.find_reached_scripts(scripts, names):
                yield scripts[name]
        case "make" | "just":
            parsed = makefile.parse_makefile(text)
            for name in parsed.find_reached_targets(names):
                yield from map(parsed.expand_line, parsed.targets[name].recipe)
        case "task" if not path.endswith(".toml"):
            tasks = taskfile.get_tasks(load_yaml(text))
            for name in taskfile.find_reached_tasks(tasks, names):
                yield from taskfile.get_commands(tasks[name])
        case "tox":
            for environment in tox.read_tox_config(path, text).select_environments(names):
                yield from environment.commands
        case "nox":
            for session in noxfile.select_sessions(noxfile.find_sessions(load_python(text)), names):
                yield from (command.script for command in session.commands)


def _resolve_path(directory: str, path: str) -> str:
    """Return `path` relative to the repository root, given that it is absolute or relative to `directory`."""
    return posixpath.normpath(posixpath.join("/", directory, path)).lstrip("/")


def _narrow_scope(scope: Scope) -> Scope:
    if scope is Scope.ALL:
        return Scope.TEST_SCRIPTS
    return scope


def _is_in_scope(path: str, scope: Scope) -> bool:
    # A file that is named as a test can grow like any other test. `run_tests.sh` only ends like one.
    is_runner_name = posixpath.basename(path).startswith(("run_", "run-", "check_tests", "verify_tests"))
    if is_test_file(path) and not is_runner_name:
        return False
    if scope is Scope.CHECKERS:
        return file_names.is_checker(path.lower())
    return scope is Scope.ALL or file_names.is_test_script(path.lower())
