"""Read the calls of test runners from a project's tox, nox, Taskfile, just and CI configuration."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from verifguard.install.detection.directory import ProjectDirectory
from verifguard.install.files import find_first_file
from verifguard.project import makefile, noxfile, taskfile, tox
from verifguard.project.formats import as_list, get_nested, get_table, load_python, load_yaml
from verifguard.project.invocations import Invocation, recognize_command
from verifguard.project.launchers import Launch, resolve_launch
from verifguard.project.task_runners import TASK_RUNNERS, split_task_name
from verifguard.project.tools import ToolKind
from verifguard.shell.command import has_expansion
from verifguard.shell.walker import walk_script

TEST_TASK_NAMES = ("test", "tests")
# The variables without which a runner does not find the project or its tests.
REQUIRED_VARIABLES = ("DJANGO_SETTINGS_MODULE", "PYTHONPATH")
# A job or a target with one of these words does not run the main suite.
SECONDARY_SUITE_WORDS = frozenset(
    {"e2e", "integration", "bench", "benchmark", "benchmarks", "doc", "docs", "fuzz", "examples", "release", "miri"}
)
# Options for coverage, reports, sharding and Go's race detector, which are slow or need more than the runner.
CI_OPTION = r"--?(?:cov\w*|junit\w*|shard|splits|group|durations|reporter|basetemp|race)\b"
# Of those, the ones that never take the next argument as their value.
CI_FLAGS = ("--cov-append", "--cov-branch", "--coverage", "-cover", "-race")


class DeclaredScript(NamedTuple):
    text: str
    # The environment, session or job that holds it.
    name: str
    variables: Mapping[str, Any] = {}
    # Relative to the root.
    working_directory: str = ""
    # A command that runs the script in an environment of its own, such as `tox -e py`.
    isolated_command: str = ""


class DeclaredCommand(NamedTuple):
    # A name in the tool registry, or `script`.
    tool: str
    launch: Launch
    # The assignments that precede it, as shell text.
    variable_prefix: str
    isolated_command: str


def find_declared_commands(directory: ProjectDirectory) -> list[DeclaredCommand]:
    """Return the commands that run the main suite of `directory`, with the most authoritative source first."""
    commands: list[DeclaredCommand] = []
    for read_scripts in (_read_task_scripts, _read_tox_scripts, _read_nox_scripts, _read_ci_scripts):
        # A file that its own program cannot parse declares nothing.
        with suppress(ValueError):
            for script in read_scripts(directory):
                commands += _find_runner_calls(script, directory.path)
    return commands


def read_test_task(directory: ProjectDirectory, runner: str) -> tuple[str, str] | None:
    """Return the name and the shell text of the test task of `make`, `just` or `task`."""
    path = find_first_file(directory.absolute_path, TASK_RUNNERS[runner].file_names)
    if path is None or path.endswith(".toml"):
        return None
    text = directory.read_text(path)
    read_lines = _read_recipe_lines
    if runner == "task":
        read_lines = _read_taskfile_lines
    for name in TEST_TASK_NAMES:
        lines = read_lines(text, name)
        if lines:
            return name, "\n".join(lines)
    return None


def _read_taskfile_lines(text: str, name: str) -> list[str]:
    try:
        tasks = taskfile.get_tasks(load_yaml(text))
    except ValueError:
        return []
    lines = []
    for reached_name in taskfile.find_reached_tasks(tasks, [name]):
        lines += taskfile.get_commands(tasks[reached_name])
    return lines


def _read_recipe_lines(text: str, name: str) -> list[str]:
    parsed = makefile.parse_makefile(text)
    lines: list[str] = []
    for reached_name in parsed.find_reached_targets([name]):
        lines += map(parsed.expand_line, parsed.targets[reached_name].recipe)
    return lines


def _read_task_scripts(directory: ProjectDirectory) -> Iterator[DeclaredScript]:
    for runner in ("task", "just"):
        task = read_test_task(directory, runner)
        if task is not None:
            name, text = task
            yield DeclaredScript(text, name, working_directory=directory.path)


def _read_tox_scripts(directory: ProjectDirectory) -> Iterator[DeclaredScript]:
    for path in TASK_RUNNERS["tox"].file_names:
        for environment in tox.read_tox_config(path, directory.read_text(path)).environments:
            variables = {}
            for name in REQUIRED_VARIABLES:
                variables[name] = re.sub(r"\{(?:toxinidir|tox_root)\}", ".", environment.get_variable(name))
            name = environment.name
            if name == tox.BASE_ENVIRONMENT or "{" in name:
                name = "py"
            script = "\n".join(environment.commands)
            yield DeclaredScript(script, name, variables, directory.path, f"tox -e {shlex.quote(name)}")


def _read_nox_scripts(directory: ProjectDirectory) -> Iterator[DeclaredScript]:
    sessions = noxfile.find_sessions(load_python(directory.read_text("noxfile.py")))
    for session in noxfile.select_sessions(sessions, [""]):
        script = "\n".join(command.script for command in session.commands)
        yield DeclaredScript(script, session.name, {}, directory.path, f"nox -s {shlex.quote(session.name)}")


def _read_ci_scripts(directory: ProjectDirectory) -> Iterator[DeclaredScript]:
    root = ProjectDirectory(directory.clone, [])
    for path in sorted(root.absolute_path.glob(".github/workflows/*.y*ml")):
        workflow = load_yaml(root.read_text(str(path)))
        for job_name, job in get_table(workflow, "jobs").items():
            yield from _read_github_job(workflow, job, f"{path.stem} {job_name}")

    pipeline = load_yaml(root.read_text(".gitlab-ci.yml"))
    if not isinstance(pipeline, dict):
        return
    for job_name, job in pipeline.items():
        variables = get_table(pipeline, "variables") | get_table(job, "variables")
        yield DeclaredScript("\n".join(map(str, as_list(get_nested(job, "script")))), job_name, variables)


def _read_github_job(workflow: Any, job: Any, name: str) -> Iterator[DeclaredScript]:
    key = "defaults.run.working-directory"
    default_directory = get_nested(job, key) or get_nested(workflow, key) or ""
    for step in as_list(get_nested(job, "steps")):
        variables = get_table(workflow, "env") | get_table(job, "env") | get_table(step, "env")
        working_directory = str(get_nested(step, "working-directory") or default_directory)
        yield DeclaredScript(str(get_nested(step, "run") or ""), name, variables, working_directory)


def _find_runner_calls(script: DeclaredScript, directory: str) -> Iterator[DeclaredCommand]:
    # The value of a CI expression or a template is unknown, like that of a variable.
    text = re.sub(r"\$?\{\{.*?\}\}", "$VALUE", script.text)
    for command in walk_script(text, cwd=_make_absolute(script.working_directory)).commands:
        if command.cwd != _make_absolute(directory):
            continue
        for invocation in recognize_command(command.argv):
            if _runs_main_suite(invocation, script.name):
                launch = resolve_launch(command.argv)
                launch = launch._replace(argv=_remove_ci_arguments(launch.argv))
                prefix = _format_variables({**script.variables, **command.env})
                yield DeclaredCommand(invocation.tool, launch, prefix, script.isolated_command)


def _make_absolute(directory: str) -> str:
    return posixpath.normpath(posixpath.join("/", directory))


def _runs_main_suite(invocation: Invocation, script_name: str) -> bool:
    words = split_task_name(" ".join([script_name, *invocation.targets]))
    if invocation.kind is not ToolKind.TESTS or invocation.find_non_failing_option():
        return False
    return SECONDARY_SUITE_WORDS.isdisjoint(words)


def _remove_ci_arguments(argv: Sequence[str]) -> list[str]:
    """Remove the options that only CI needs, and the arguments whose value only a run would tell."""
    kept = [argv[0]]
    is_value_of_removed_option = False
    for argument in argv[1:]:
        if is_value_of_removed_option and not argument.startswith("-"):
            is_value_of_removed_option = False
            continue
        is_ci_option = re.match(CI_OPTION, argument) is not None
        is_value_of_removed_option = is_ci_option and "=" not in argument and argument not in CI_FLAGS
        if not is_ci_option and not has_expansion(argument):
            kept.append(argument)
        elif not argument.startswith("-") and kept[-1].startswith("-") and "=" not in kept[-1]:
            # The preceding option may need this value.
            kept.pop()
    return kept


def _format_variables(variables: Mapping[str, Any]) -> str:
    assignments = []
    for name in REQUIRED_VARIABLES:
        value = str(variables.get(name, ""))
        if value and not has_expansion(value) and "{" not in value:
            assignments.append(f"{name}={shlex.quote(value)} ")
    return "".join(assignments)
