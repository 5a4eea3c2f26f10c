"""Choose the test command of a Python project."""

import re
import shlex
import shutil

from verifguard.install.detection.declared_commands import DeclaredCommand
from verifguard.install.detection.directory import ProjectDirectory
from verifguard.project.invocations import SCRIPT
from verifguard.project.launchers import LaunchKind
from verifguard.project.paths import is_sample_path, is_test_file, is_test_path
from verifguard.util import subprocesses

# The module that each runner in the tool registry is started with.
RUNNER_MODULES = {"pytest": "pytest", "unittest": "unittest", "django test": "django", "nose2": "nose2"}
MAX_SAMPLED_TESTS = 50
IMPORT_TIMEOUT_SECONDS = 30


def find_python_command(directory: ProjectDirectory, declared_commands: list[DeclaredCommand]) -> str | None:
    test_files = []
    for path in sorted(directory.files):
        if path.endswith(".py") and is_test_file(path) and not is_sample_path(path):
            test_files.append(path)
    has_pytest_config = directory.has_any_file("pytest.ini", "pytest.toml")
    has_pytest_config |= "[tool.pytest" in directory.read_text("pyproject.toml")
    if not test_files and not has_pytest_config:
        return None

    python = _get_python_command(directory)
    for command in declared_commands:
        if command.tool in RUNNER_MODULES or _is_python_script(directory, command):
            return _format_declared_command(directory, python, command)
    if has_pytest_config or not _has_only_test_cases(directory, test_files):
        return f"{python} -m pytest -q"
    return f"{python} {_guess_unittest_arguments(directory, test_files)}"


def _get_python_command(directory: ProjectDirectory) -> str:
    virtualenv_config = directory.read_text(".venv/pyvenv.cfg")
    if directory.has_any_file("uv.lock") and "\nuv =" in virtualenv_config:
        return "uv run python"
    if virtualenv_config or shutil.which("python"):
        return "python"
    return "python3"


def _is_python_script(directory: ProjectDirectory, command: DeclaredCommand) -> bool:
    path = command.launch.argv[0].removeprefix("./")
    return command.tool == SCRIPT and path.endswith(".py") and directory.has_any_file(path)


def _format_declared_command(directory: ProjectDirectory, python: str, command: DeclaredCommand) -> str:
    """Call the runner directly, which is faster, unless only tox or nox can supply it."""
    if command.isolated_command and shutil.which(command.isolated_command.split()[0]):
        module = RUNNER_MODULES.get(command.tool)
        if module is not None and not _can_import(directory, module):
            return command.isolated_command
    program, *arguments = command.launch.argv
    argv = [program, *arguments]
    if command.launch.kind is not LaunchKind.SCRIPT or not program.endswith(".py"):
        argv = ["-m", RUNNER_MODULES[command.tool], *arguments]
    return f"{command.variable_prefix}{python} {shlex.join(argv)}"


def _can_import(directory: ProjectDirectory, module: str) -> bool:
    python = shutil.which("python", path=directory.absolute_path / ".venv/bin") or "python3"
    result = subprocesses.run_command(
        shlex.join([python, "-B", "-P", "-c", f"import {module}"]),
        cwd=str(directory.absolute_path),
        env=subprocesses.get_project_environment(),
        timeout=IMPORT_TIMEOUT_SECONDS,
    )
    return result.exit_code == 0


def _has_only_test_cases(directory: ProjectDirectory, test_files: list[str]) -> bool:
    sample = "\n".join(map(directory.read_text, test_files[:MAX_SAMPLED_TESTS]))
    if not re.search(r"unittest|TestCase", sample) or re.search(r"(?m)^def test", sample):
        return False
    return not directory.contains_text("pytest", (".py", ".toml", ".cfg", ".ini", ".txt"))


def _guess_unittest_arguments(directory: ProjectDirectory, test_files: list[str]) -> str:
    if directory.has_any_file("manage.py"):
        return "manage.py test"
    for path in sorted(directory.files):
        if path.endswith("settings.py") and is_test_path(path) and "INSTALLED_APPS" in directory.read_text(path):
            module = path.removesuffix(".py").replace("/", ".")
            return f"-m django test --settings={shlex.quote(module)}"
    # Discovery enters only packages.
    top_directory, separator, _ = test_files[0].partition("/")
    if separator and not directory.has_any_file(f"{top_directory}/__init__.py"):
        return f"-m unittest discover -s {shlex.quote(top_directory)}"
    return "-m unittest discover"
