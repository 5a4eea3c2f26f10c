"""Choose the test command of a JavaScript or TypeScript project."""

import shlex

from verifguard.install.detection.declared_commands import SECONDARY_SUITE_WORDS, DeclaredCommand
from verifguard.install.detection.directory import ProjectDirectory
from verifguard.project.invocations import runs_tests
from verifguard.project.package_json import read_scripts
from verifguard.project.task_runners import get_task_kind, is_maintenance_task, split_task_name
from verifguard.project.tools import ToolKind

PACKAGE_MANAGERS_BY_FILE = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
# The command that runs an installed program, and never downloads one.
EXEC_COMMANDS = {"npm": "npx --no-install", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bun run"}
INSTALLED_RUNNERS = ("jest", "vitest", "mocha", "ava", "tap", "jasmine")
BUILT_IN_RUNNERS = ("node --test", "bun test", "deno test")
NPM_PLACEHOLDER = "Error: no test specified"


def find_javascript_command(directory: ProjectDirectory, declared_commands: list[DeclaredCommand]) -> str | None:
    if not directory.has_any_file("package.json", "deno.json"):
        return None
    package_manager = _detect_package_manager(directory)
    script_name = _find_test_script(read_scripts(directory.read_text("package.json")))
    # `bun test` is bun's own runner, and not the script.
    if script_name == "test" and package_manager != "bun":
        return f"{package_manager} test"
    if script_name is not None:
        return f"{package_manager} run {shlex.quote(script_name)}"

    for command in declared_commands:
        argv = list(command.launch.argv)
        if command.tool in BUILT_IN_RUNNERS:
            return shlex.join(argv)
        if command.tool in INSTALLED_RUNNERS and command.tool in argv:
            return f"{EXEC_COMMANDS[package_manager]} {shlex.join(argv[argv.index(command.tool) :])}"
    return None


def _detect_package_manager(directory: ProjectDirectory) -> str:
    # A package of a workspace shares the root's lock file.
    for parent in (directory.absolute_path, directory.clone.root):
        for name, package_manager in PACKAGE_MANAGERS_BY_FILE.items():
            if (parent / name).exists():
                return package_manager
    return "npm"


def _find_test_script(scripts: dict[str, str]) -> str | None:
    if NPM_PLACEHOLDER not in scripts.get("test", NPM_PLACEHOLDER):
        return "test"
    for name, script in scripts.items():
        is_main_suite = SECONDARY_SUITE_WORDS.isdisjoint(split_task_name(name)) and not is_maintenance_task(name)
        if is_main_suite and get_task_kind(name) is ToolKind.TESTS and runs_tests(script):
            return name
    return None
