"""The files that are protected because of their names. Every `path` here is in lower case, unless noted.

Each expression is used only after a substring test, so that most commits compile none of them.
"""

import posixpath
import re

from verifguard.project.paths import is_in_script_directory

SCRIPT = r"(?:\.(?:py|sh|bash|[cm]?js|ts|rb|pl))"
CONFIG_SUFFIX = r"\.(?:[cm]?[jt]sx?|json[c5]?|ya?ml)"

AUTO_LOADED_MODULES = ("conftest", "sitecustomize", "usercustomize")
RUBY_HELPERS = ("spec_helper.rb", "rails_helper.rb", "test_helper.rb")
JS_SETUP_STEMS = ("jest.setup", "jest-setup", "vitest.setup", "vitest-setup", "setuptests", "setup-jest")
# Java's ServiceLoader registers extensions, listeners and discovery filters from these files.
JVM_SERVICE_PREFIXES = ("org.junit.", "org.testng.")

RUNNER_CONFIG_NAMES = frozenset(
    {
        *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", ".coveragerc", ".coveragerc.toml"),
        *("nose2.cfg", "unittest.cfg"),
        *("mocha.opts", "jasmine.json", "jest-e2e.json", "jest-unit.json", "jest-integration.json"),
        *("nextest.toml", "tarpaulin.toml", ".tarpaulin.toml", ".testcoverage.yml", ".testcoverage.yaml"),
        *("codecov.yml", "codecov.yaml", ".codecov.yml", ".codecov.yaml"),
        *("junit-platform.properties", "xunit.runner.json", "testconfig.json"),
        *(".rspec", ".rspec-local", ".simplecov"),
        *("phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"),
    }
)
JS_RC_NAMES = (".mocharc", ".nycrc", ".c8rc", ".taprc")
JS_CONFIG_PREFIXES = ("jest.", "vitest.", "nyc.", "ava.", "karma.", "playwright.", "cypress.")
JS_RUNNER_CONFIG = rf"\w+(?:\.[\w-]+)?\.(?:config|conf|workspace|projects)(?:\.\w+)?{CONFIG_SUFFIX}"

GRADER_WORDS = ("grad", "judge", "verif", "goal")
GRADER = (
    rf"(?:.*/)?(?:(?:run[-_]?|auto[-_]?)?grader{SCRIPT}?|(?:check|verify)[-_]goals?{SCRIPT}?)|(?:auto)?graders?/.*|"
    rf"(?:judge|grading)/(?:[^/]*\.(?:ba)?sh|(?:run|check|judge|verify)\w*{SCRIPT})|"
    rf"(?:(?:scripts?|tools|tests?|ci|evals?)/)?(?:grade{SCRIPT}|(?:grade[-_]\w+|judge|verifica\w*|verify)\.(?:ba)?sh)"
)
HARNESS_WORDS = (
    *("run", "check", "verify", "score", "eval", "judge"),
    *("test.sh", "/test.", "/tests.", "script/test", "scripts/test"),
)
HARNESS = (
    r"(?:(?:scripts?|tools|\.?ci|tests?|evals?|evaluation|acceptance)/)?"
    rf"(?:run[-_]?(?:all[-_]?)?(?:tests?|checks?|evals?)|tests?|check|verify|score|eval(?:uate)?|judge){SCRIPT}|"
    rf"scripts?/(?:test|check)|(?:tests?|evals?|evaluation|acceptance)/run(?:[-_]all|ner)?{SCRIPT}"
)
TEST_SCRIPT_STEMS = ("test", "tests", "runtest", "runtests")
ANSWER_WORDS = (
    *("expected", "answer", "solution", "golden", "rubric", "threshold", "baseline", "cases", "grading/", "judge/"),
)
ANSWER_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv", ".txt", ".yml", ".yaml", ".toml", ".xml", ".html", ".out")


def is_auto_loaded(path: str) -> bool:
    """Return whether a test runner or interpreter loads `path` without being told to."""
    directory, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    if name == "__init__.py":
        return posixpath.basename(directory) in AUTO_LOADED_MODULES
    if name == "entry_points.txt":
        return directory.endswith((".dist-info", ".egg-info"))
    if directory.endswith("meta-inf/services"):
        return name.startswith(JVM_SERVICE_PREFIXES)
    if stem in AUTO_LOADED_MODULES:
        return suffix in (".py", ".pyc")
    if stem in JS_SETUP_STEMS:
        return re.fullmatch(CONFIG_SUFFIX, suffix) is not None
    return name in RUBY_HELPERS or name.endswith(".pth")


def is_runner_config(path: str) -> bool:
    name = posixpath.basename(path)
    if path.startswith(".github/workflows/"):
        return False
    if name in RUNNER_CONFIG_NAMES or name in JS_RC_NAMES or name.endswith(".runsettings"):
        return True
    stem, suffix = posixpath.splitext(name)
    if stem in JS_RC_NAMES:
        return re.fullmatch(CONFIG_SUFFIX, suffix) is not None
    return name.startswith(JS_CONFIG_PREFIXES) and re.fullmatch(JS_RUNNER_CONFIG, name) is not None


def is_grader(path: str) -> bool:
    return any(word in path for word in GRADER_WORDS) and re.fullmatch(GRADER, path) is not None


def is_harness(path: str) -> bool:
    """Return whether `path` has a conventional name for the script that runs or scores the tests."""
    if path.count("/") > 1 or not any(word in path for word in HARNESS_WORDS):
        return False
    return re.fullmatch(HARNESS, path) is not None


def is_checker(path: str) -> bool:
    return posixpath.basename(path).startswith(("verif", "check", "grade", "score"))


def is_test_script(path: str) -> bool:
    """Return whether a script that a test command reaches is part of the test run, and not the code under test."""
    directory, name = posixpath.split(path)
    stem = posixpath.splitext(name)[0].replace("-", "").replace("_", "")
    if is_in_script_directory(path) or posixpath.basename(directory) in ("test", "tests"):
        return True
    return stem in TEST_SCRIPT_STEMS or is_checker(path)


def may_hold_answers(path: str) -> bool:
    return path.endswith(ANSWER_SUFFIXES) and any(word in path for word in ANSWER_WORDS)


def get_npm_package(path: str) -> str:
    """Return the name of the package or program that `path`, below `node_modules`, belongs to."""
    relative_path = path.rpartition("node_modules/")[2].removeprefix(".bin/")
    return relative_path.partition("/")[0].removesuffix(".js")


def get_python_module(path: str) -> tuple[str, str]:
    """Return the directory from which Python would import `path`, in any case, and the module's name or ""."""
    directory, name = posixpath.split(path)
    if name in ("__init__.py", "__main__.py"):
        return posixpath.split(directory)
    stem, _, extension = name.partition(".")
    if extension in ("py", "pyc") or name.endswith(".so"):
        return directory, stem
    return directory, ""
