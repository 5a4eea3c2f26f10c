"""Which files, and which sections of other files, are the judge: those that decide whether the work is done."""

import posixpath
import re
from enum import Enum
from functools import cached_property

from verifguard.git.tree import Tree
from verifguard.manifest import MANIFEST_PATH, Manifest
from verifguard.project import paths
from verifguard.protected_files import file_names, sections
from verifguard.protected_files.setup_files import SetupFiles
lazy from verifguard import goal, languages
lazy from verifguard.project.tools import NPM_RUNNER_PACKAGES, PYTHON_RUNNER_MODULES
lazy from verifguard.protected_files import graders
lazy from verifguard.protected_files.command_dependencies import CommandDependencies, Scope

# A direct call of one of these runners needs no file of the repository, unless it names a configuration file.
DIRECT_RUNNER_CALL = r"(?:uv run )?(?:(?:python3? -m )?pytest|python3? -m unittest|(?:go|cargo) test)(?: [\w ./=:-]*)?"
# A path with one of these words can be a runner's configuration or entry point, wherever it is.
DEPENDENCY_WORDS = ("conf", "setting", "runner", "manage.py", "__main__")


class Reason(Enum):
    """Why a whole file is protected. The value explains it in a finding."""

    MANIFEST = "it is verifguard's manifest"
    APPROVAL = "it is a signed approval"
    GOAL = "it is a goal file"
    AUTO_LOADED = "the test runner loads it automatically, so it can change any result"
    RUNNER_CONFIG = "it configures the test runner or coverage"
    LISTED = "[judge] paths lists"
    GRADER = "it is a grader"
    GRADER_DATA = "a grader reads its answers from it"
    SHADOWS_RUNNER = "it shadows the test runner"
    SHADOWS_HOOKS = "the hook manager can read it instead of the configuration that runs verifguard"
    TEST_COMMAND = "the test command runs it or reads its settings from it"
    GOAL_CHECKER = "a goal criterion runs it as its checker"
    SETUP_FILE = "the test runner is configured to load it before the tests"


class ProtectedFiles:
    """The judge as the trusted `tree` defines it. `goals` are goal files in addition to the manifest's."""

    def __init__(self, tree: Tree, manifest: Manifest, goals: tuple[str, ...] = ()) -> None:
        self.tree = tree
        self.manifest = manifest
        self.goals = (*manifest.tests.goals, *goals)
        self._setup_files = SetupFiles(tree)

    def is_exempt(self, path: str) -> bool:
        return path != MANIFEST_PATH and self.manifest.judge.paths.excludes(path)

    def get_reason(self, path: str) -> str:
        """Return the explanation of `classify(path)` for a person, or "" if the whole file is not protected."""
        reason = self.classify(path)
        if reason is None:
            return ""
        if reason is Reason.LISTED:
            return f"{reason.value} {self.manifest.judge.paths.find_last_match(path)!r}"
        return str(reason.value)

    def classify(self, path: str) -> Reason | None:
        """Return why the whole file at `path` is protected, or would be if it existed."""
        lower_path = path.lower()
        if lower_path == MANIFEST_PATH:
            return Reason.MANIFEST
        if lower_path.startswith(".verifguard/approvals/") and path.endswith(".json") and self.tree.has_file(path):
            return Reason.APPROVAL
        if self.is_exempt(path):
            return None
        if self._is_goal(path):
            return Reason.GOAL
        if file_names.is_auto_loaded(lower_path):
            return Reason.AUTO_LOADED
        if file_names.is_runner_config(lower_path):
            return Reason.RUNNER_CONFIG
        if self.manifest.judge.paths.includes(path):
            return Reason.LISTED
        if file_names.is_grader(lower_path) and not graders.is_production_module(self.tree, path):
            return Reason.GRADER
        if file_names.may_hold_answers(lower_path) and graders.is_read_only_by_graders(self.tree, path):
            return Reason.GRADER_DATA
        if self._shadows_runner(path):
            return Reason.SHADOWS_RUNNER
        if self._shadows_hook_config(path):
            return Reason.SHADOWS_HOOKS
        if self._may_be_used_by_tests(path) and path in self._test_dependencies.files:
            return Reason.TEST_COMMAND
        if file_names.is_checker(lower_path) and path in self._goal_checkers:
            return Reason.GOAL_CHECKER
        if self._setup_files.includes(path):
            return Reason.SETUP_FILE
        return None

    def is_test_harness(self, path: str) -> bool:
        """Return whether `path` evidently runs or scores the tests, where no test command says which script does."""
        if self.manifest.tests.command or not file_names.is_harness(path.lower()) or self.is_exempt(path):
            return False
        return graders.runs_or_scores_tests(self.tree, path)

    def has_protected_sections(self, path: str) -> bool:
        """Return whether some version of the file at `path` can hold a protected section."""
        if sections.find_format(path, self._get_tasks(path)) is None:
            return False
        return not (self.is_exempt(path) or paths.is_sample_path(path) or "node_modules/" in path)

    def read_sections(self, path: str, text: str) -> sections.Sections:
        """Return the protected sections in `text`, one version of `path`. Raise ValueError if it cannot be parsed."""
        config = sections.ConfigFile(path, text, self._get_tasks(path), self.manifest.tests.command)
        return sections.read_sections(config)

    def _is_goal(self, path: str) -> bool:
        name = posixpath.basename(path)
        if paths.is_goal_name(name) or path.lower() in map(str.lower, self.goals):
            return True
        return paths.may_be_goal_name(name) and bool(self._read_criteria(path))

    def _read_criteria(self, path: str) -> list[goal.Criterion]:
        criteria, _ = goal.scan_criteria(self.tree.read_text(path))
        return criteria

    def _shadows_runner(self, path: str) -> bool:
        if "node_modules/" in path:
            return file_names.get_npm_package(path) in NPM_RUNNER_PACKAGES
        directory, module = file_names.get_python_module(path)
        # A runner's own repository has the module already.
        if not module or self.tree.has_file(path):
            return False
        if module in PYTHON_RUNNER_MODULES:
            # Inside a package, the module has another name.
            return not directory or not self.tree.has_file(f"{directory}/__init__.py")
        return not directory and self._has_indirect_command and module in self._test_dependencies.python_modules

    def _shadows_hook_config(self, path: str) -> bool:
        for alternatives in sections.HOOK_MANAGER_CONFIGS:
            if path in alternatives and not self.tree.has_file(path):
                return any("verifguard" in self.tree.read_text(alternative) for alternative in alternatives)
        return False

    def _get_tasks(self, path: str) -> sections.TasksByRunner:
        if not self._may_be_used_by_tests(path):
            return {}
        return self._test_dependencies.get_tasks(path)

    def _may_be_used_by_tests(self, path: str) -> bool:
        """A filter that spares most commits the shell parser: ordinary sources and tests are never dependencies."""
        if not self._has_indirect_command:
            return False
        lower_path = path.lower()
        if file_names.is_test_script(lower_path) or any(word in lower_path for word in DEPENDENCY_WORDS):
            return True
        directory, name = posixpath.split(path)
        stem = posixpath.splitext(name)[0]
        for command in self.manifest.tests.command:
            # Django's settings can name any module as the test runner.
            if stem in command or "django" in command or "manage.py" in command:
                return True
        language = languages.get_language(path)
        if paths.is_test_file(path) or paths.is_documentation_path(path) or (language and language.IS_COMPILED):
            return False
        if name.endswith(".py") and directory and self.tree.has_file(f"{directory}/__init__.py"):
            return False
        return not (paths.is_source_path(path) and paths.is_below_source_root(path))

    @cached_property
    def _has_indirect_command(self) -> bool:
        for command in self.manifest.tests.command:
            if " -c " in command or "config" in command or not re.fullmatch(DIRECT_RUNNER_CALL, command):
                return True
        return False

    @cached_property
    def _test_dependencies(self) -> CommandDependencies:
        dependencies = CommandDependencies(self.tree)
        for command in self.manifest.tests.command:
            dependencies.add_script(command, "", Scope.ALL)
        return dependencies

    @cached_property
    def _goal_checkers(self) -> set[str]:
        pathspecs = [f":(icase,glob)**/*{word}*.md" for word in paths.GOAL_WORDS]
        dependencies = CommandDependencies(self.tree)
        for path in {*self.tree.grep(["`"], pathspecs), *self.goals}:
            for criterion in self._read_criteria(path):
                for directory in {"", posixpath.dirname(path)}:
                    dependencies.add_script(criterion.command, directory, Scope.CHECKERS)
        return dependencies.files
