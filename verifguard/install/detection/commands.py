"""Choose a project's test commands: what it declares if that can be read, and otherwise its ecosystem's default."""

import shlex
import shutil
from enum import Enum, auto
from typing import NamedTuple

from verifguard.install.detection.declared_commands import DeclaredCommand, find_declared_commands, read_test_task
from verifguard.install.detection.directory import ProjectDirectory
from verifguard.install.detection.javascript import find_javascript_command
from verifguard.install.detection.python import find_python_command
from verifguard.languages import go, rust
from verifguard.project.invocations import runs_tests
from verifguard.protected_files.setup_files import PHPUNIT_CONFIGS

TEST_SCRIPTS = ("scripts/test", "script/test", "scripts/test.sh", "test.sh", "run_tests.sh", "run-tests.sh")
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
MAVEN_REPORTS = "**/target/surefire-reports/TEST-*.xml"
GRADLE_REPORTS = "**/build/test-results/**/TEST-*.xml"
DOTNET_REPORTS = "**/TestResults/*.trx"
PHPUNIT_REPORT = "phpunit-junit.xml"


class Ecosystem(Enum):
    PYTHON = auto()
    JAVASCRIPT = auto()
    GO = auto()
    RUST = auto()
    JVM = auto()
    DOTNET = auto()
    RUBY = auto()
    PHP = auto()


class SuiteCommand(NamedTuple):
    script: str
    # A glob, from the root, for the JUnit XML or TRX that it writes.
    reports: str = ""


def detect_suite_commands(root: ProjectDirectory) -> list[SuiteCommand]:
    """Return one command for each suite, or none if there is no sign of tests."""
    top_level, subprojects = root.split_subprojects()
    top_level_commands = _detect_ecosystem_commands(top_level)
    commands = list(top_level_commands.values())
    for subproject in subprojects:
        for ecosystem, command in _detect_ecosystem_commands(subproject).items():
            # The top-level command of an ecosystem covers its workspace.
            if ecosystem not in top_level_commands:
                commands.append(_move_to_directory(command, subproject.path))

    task_command = _find_task_command(root, must_call_runner=bool(commands))
    # A task's arguments are unknown, so it is not known to write a report.
    if task_command is not None and not any(command.reports for command in commands):
        return [SuiteCommand(task_command)]
    if commands:
        return commands
    return [SuiteCommand(f"./{script}") for script in TEST_SCRIPTS if root.has_any_file(script)][:1]


def _find_task_command(root: ProjectDirectory, *, must_call_runner: bool) -> str | None:
    for runner in ("make", "just", "task"):
        task = read_test_task(root, runner)
        if task is None or not shutil.which(runner):
            continue
        name, script = task
        if not must_call_runner or runs_tests(script):
            return f"{runner} {name}"
    return None


def _move_to_directory(command: SuiteCommand, path: str) -> SuiteCommand:
    script = f"cd {shlex.quote(path)} && {command.script}"
    if command.reports:
        return SuiteCommand(script, f"{path}/{command.reports}")
    return SuiteCommand(script)


def _detect_ecosystem_commands(directory: ProjectDirectory) -> dict[Ecosystem, SuiteCommand]:
    declared_commands = find_declared_commands(directory)
    scripts = {
        Ecosystem.PYTHON: find_python_command(directory, declared_commands),
        Ecosystem.JAVASCRIPT: find_javascript_command(directory, declared_commands),
        Ecosystem.RUBY: _find_ruby_command(directory),
    }
    if directory.has_any_file("go.mod"):
        scripts[Ecosystem.GO] = _find_declared("go test", declared_commands) or go.DEFAULT_TEST_COMMAND
    if directory.has_any_file("Cargo.toml"):
        scripts[Ecosystem.RUST] = _find_declared("cargo test", declared_commands) or rust.DEFAULT_TEST_COMMAND

    commands = {ecosystem: SuiteCommand(script) for ecosystem, script in scripts.items() if script}
    commands_with_reports = {
        Ecosystem.JVM: _find_jvm_command(directory),
        Ecosystem.DOTNET: _find_dotnet_command(directory),
        Ecosystem.PHP: _find_php_command(directory),
    }
    return commands | {ecosystem: command for ecosystem, command in commands_with_reports.items() if command}


def _find_declared(tool: str, declared_commands: list[DeclaredCommand]) -> str | None:
    for command in declared_commands:
        script = shlex.join(command.launch.argv)
        # CI may select another toolchain, as in `cargo +nightly test`.
        if script.startswith(f"{tool} "):
            return script
    return None


def _prefer_wrapper(directory: ProjectDirectory, wrapper: str, program: str) -> str:
    if directory.has_any_file(wrapper):
        return f"./{wrapper}"
    return program


def _find_jvm_command(directory: ProjectDirectory) -> SuiteCommand | None:
    if directory.has_any_file("pom.xml"):
        return SuiteCommand(f"{_prefer_wrapper(directory, 'mvnw', 'mvn')} -B test", MAVEN_REPORTS)
    if directory.has_any_file(*GRADLE_FILES):
        return SuiteCommand(f"{_prefer_wrapper(directory, 'gradlew', 'gradle')} test --continue", GRADLE_REPORTS)
    return None


def _find_dotnet_command(directory: ProjectDirectory) -> SuiteCommand | None:
    solutions = sorted(path for path in directory.files if path.endswith((".sln", ".slnx")))
    projects = sorted(path for path in directory.files if path.endswith((".csproj", ".fsproj")))
    test_projects = [path for path in projects if "test" in path.lower()]
    if not test_projects:
        return None
    # Without an argument, `dotnet test` fails unless the directory has exactly one solution or project.
    targets = test_projects
    if solutions:
        targets = [min(solutions, key=len)]
    scripts = [f"dotnet test {shlex.quote(target)} --logger trx" for target in targets]
    return SuiteCommand(" && ".join(scripts), DOTNET_REPORTS)


def _find_ruby_command(directory: ProjectDirectory) -> str | None:
    prefix = ""
    if directory.has_any_file("Gemfile"):
        prefix = "bundle exec "
    if any(path.startswith("spec/") and path.endswith("_spec.rb") for path in directory.files):
        return f"{prefix}rspec"
    if not any(path.startswith("test/") and path.endswith(".rb") for path in directory.files):
        return None
    if directory.has_any_file("bin/rails"):
        return "bin/rails test"
    if directory.has_any_file("Rakefile"):
        return f"{prefix}rake test"
    return None


def _find_php_command(directory: ProjectDirectory) -> SuiteCommand | None:
    if not directory.has_any_file(*PHPUNIT_CONFIGS):
        return None
    program = "phpunit"
    if "phpunit/phpunit" in directory.read_text("composer.json"):
        program = "vendor/bin/phpunit"
    return SuiteCommand(f"{program} --log-junit {PHPUNIT_REPORT}", PHPUNIT_REPORT)
