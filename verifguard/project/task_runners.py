"""Read which tasks a command line asks of make, npm, tox and other task runners."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from verifguard.project.tools import ToolKind
from verifguard.shell.options import Arguments, parse_arguments

MAINTENANCE_WORDS = (
    *("install", "setup", "deps", "clean", "cleanup", "fix", "update", "upload", "publish", "release", "watch"),
)
# Each expression matches one whole word of a task's name. The first kind that matches wins.
TASK_WORDS = {
    ToolKind.TYPES: r"typ(?:e|ing)\w*|\w*(?:mypy|pyright)|tsc",
    ToolKind.LINT: r"\w*lint\w*|flake\w*|ruff|clippy|vet|\w*style|rubocop|precommit",
    ToolKind.FORMAT: r"\w*format\w*|\w*fmt\w*|prettier",
    ToolKind.TESTS: r"(?!latest$)\w*test\w*|r?specs?|unit|integration|e2e|cov\w*",
}
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
PACKAGE_MANAGER_BUILTINS = ("add", "i", "ci", "install", "config", "cache", "audit", "version", "pack", "link", "dlx")


class TaskRunner(NamedTuple):
    # The files that can define the tasks, in the order in which the runner looks for them.
    file_names: tuple[str, ...]
    directory_options: tuple[str, ...] = ()
    file_options: tuple[str, ...] = ()
    # The options that select tasks, for a runner whose operands do not.
    task_options: tuple[str, ...] = ()
    # The options that select packages of a workspace, with and without a value.
    workspace_options: tuple[str, ...] = ()
    workspace_flags: tuple[str, ...] = ()
    other_value_options: tuple[str, ...] = ()
    is_workspace_runner: bool = False

    @property
    def value_options(self) -> tuple[str, ...]:
        selecting_options = self.task_options + self.workspace_options
        return self.directory_options + self.file_options + selecting_options + self.other_value_options


PACKAGE_JSON = ("package.json",)
PYPROJECT = ("pyproject.toml",)
TASK_RUNNERS = {
    "make": TaskRunner(("GNUmakefile", "makefile", "Makefile"), ("-C", "--directory"), ("-f", "--file")),
    "just": TaskRunner(("justfile", "Justfile", ".justfile"), ("-d", "--working-directory"), ("-f", "--justfile")),
    # Both Task and taskipy install a program with this name.
    "task": TaskRunner(
        ("Taskfile.yml", "taskfile.yml", "Taskfile.yaml", "taskfile.yaml", "Taskfile.dist.yml", *PYPROJECT),
        ("-d", "--dir"),
        ("-t", "--taskfile"),
    ),
    "tox": TaskRunner(
        ("tox.ini", "setup.cfg", *PYPROJECT, "tox.toml"), file_options=("-c", "--conf"), task_options=("-e",)
    ),
    "nox": TaskRunner(
        ("noxfile.py",), file_options=("-f", "--noxfile"), task_options=("-s", "-e", "--session", "--sessions")
    ),
    "poe": TaskRunner(PYPROJECT, ("-C", "--directory")),
    "hatch": TaskRunner(PYPROJECT),
    "invoke": TaskRunner(("tasks.py",)),
    "rake": TaskRunner(("Rakefile",), ("-C", "--directory"), ("-f", "--rakefile")),
    "composer": TaskRunner(("composer.json",), ("-d", "--working-dir")),
    "npm": TaskRunner(
        PACKAGE_JSON, ("--prefix",), workspace_options=("-w", "--workspace"), workspace_flags=("-ws", "--workspaces")
    ),
    "pnpm": TaskRunner(
        PACKAGE_JSON,
        ("-C", "--dir"),
        workspace_options=("-F", "--filter"),
        workspace_flags=("-r", "--recursive"),
        other_value_options=("--reporter", "--workspace-concurrency"),
    ),
    "yarn": TaskRunner(PACKAGE_JSON, ("--cwd",), other_value_options=("--include", "--exclude", "--from", "-j")),
    "bun": TaskRunner(PACKAGE_JSON, ("--cwd",), workspace_options=("-F", "--filter")),
    "node": TaskRunner(PACKAGE_JSON, task_options=("--run",)),
    **dict.fromkeys(("run-s", "run-p", "npm-run-all", "npm-run-all2"), TaskRunner(PACKAGE_JSON)),
    "turbo": TaskRunner(PACKAGE_JSON, workspace_options=("-F", "--filter"), is_workspace_runner=True),
    "lerna": TaskRunner(PACKAGE_JSON, workspace_options=("--scope", "--ignore"), is_workspace_runner=True),
    "nx": TaskRunner(PACKAGE_JSON, task_options=("-t", "--target", "--targets"), is_workspace_runner=True),
}


class TaskCall(NamedTuple):
    runner: str
    # Empty for the runner's default. The name of a package script can be a glob.
    tasks: list[str]
    # Relative to the working directory.
    directory: str
    file_names: tuple[str, ...]
    # Whether the tasks are those of a workspace's packages, and not those in `directory`.
    is_in_workspaces: bool
    # What the runner passes on to the task.
    forwarded: list[str]


def parse_task_call(argv: Sequence[str]) -> TaskCall | None:
    """Return the tasks that the nonempty `argv` runs, or None if it does not call a task runner."""
    program = posixpath.basename(argv[0])
    # `concurrently` abbreviates `npm run lint` as `npm:lint`.
    manager, separator, script = program.partition(":")
    if separator and manager in PACKAGE_MANAGERS:
        return parse_task_call([manager, "run", script])
    runner = TASK_RUNNERS.get(program)
    if runner is None:
        return None

    is_make = program == "make"
    arguments = parse_arguments(argv[1:], runner.value_options, split_short=is_make)
    file_names = tuple(arguments.get_values(*runner.file_options)) or runner.file_names
    call = TaskCall(
        runner=program,
        tasks=_get_task_names(program, runner, arguments),
        directory=arguments.get_value(*runner.directory_options),
        file_names=file_names,
        is_in_workspaces=runner.is_workspace_runner
        or arguments.has_option(*runner.workspace_options, *runner.workspace_flags),
        forwarded=arguments.trailing,
    )
    if program in PACKAGE_MANAGERS:
        return _select_package_script(call, arguments.operands)
    if program == "node" and not call.tasks:
        return None
    return call


def _get_task_names(program: str, runner: TaskRunner, arguments: Arguments) -> list[str]:
    words = arguments.operands
    if runner.task_options:
        words = arguments.get_values(*runner.task_options)
        # nox and nx accept several names after one option, and nx accepts one as its subcommand.
        if program == "nx" or (program == "nox" and words):
            words += arguments.operands
    names = []
    for word in words:
        if "=" not in word and not word.isdigit() and word not in ("run", "run-script", "run-many", "affected"):
            names += word.split(",")
    return names


def _select_package_script(call: TaskCall, operands: list[str]) -> TaskCall | None:
    """A package manager runs one script, and the operands after its name are arguments."""
    if operands[:1] == ["workspace"] or operands[:2] == ["workspaces", "foreach"]:
        return _select_package_script(call._replace(is_in_workspaces=True), operands[2:])
    if operands[:1] == ["workspaces"]:
        return _select_package_script(call._replace(is_in_workspaces=True), operands[1:])
    if operands[:1] in (["run"], ["run-script"], ["exec"]):
        operands = operands[1:]
    elif operands[:1] == ["t"]:
        operands = ["test"]
    elif operands and operands[0] in PACKAGE_MANAGER_BUILTINS:
        return None
    if not operands:
        return None
    return call._replace(tasks=operands[:1])


def split_task_name(name: str) -> list[str]:
    """Return the lower-case words of a name such as `test:unit`, `run_tests.sh` or `checkTypes`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("pre-commit", "precommit"))
    return re.findall(r"[a-z\d]+", spaced.lower())


def is_maintenance_task(name: str) -> bool:
    """Return whether the task changes the project instead of checking it, as `lint:fix` and `distclean` do."""
    return any(word.endswith(MAINTENANCE_WORDS) for word in split_task_name(name))


def get_task_kind(name: str) -> ToolKind:
    """Return what a task or script checks, judging by its name."""
    words = split_task_name(name)
    for kind, pattern in TASK_WORDS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return kind
    # tox names its test environments after interpreters.
    if words and re.fullmatch(r"py(?:py)?\d*", words[0]):
        return ToolKind.TESTS
    return ToolKind.UNKNOWN


def is_check_task(name: str) -> bool:
    """Return whether the name of a task or script says that it checks the project."""
    if is_maintenance_task(name):
        return False
    if get_task_kind(name) is not ToolKind.UNKNOWN:
        return True
    return any(re.fullmatch(r"(?:run)?checks?|ci|verify|validate|qa|grade", word) for word in split_task_name(name))
