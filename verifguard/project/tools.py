"""The registry of test runners, linters, type checkers and formatters."""

from enum import Enum
from typing import NamedTuple


class ToolKind(Enum):
    """What a tool checks. The value names it in a finding."""

    TESTS = "tests"
    LINT = "lint"
    TYPES = "types"
    FORMAT = "formatting"
    COVERAGE = "coverage"
    # A script or task whose name does not say what it runs.
    UNKNOWN = "unknown"


class Tool(NamedTuple):
    # The program, and its subcommand if it needs one.
    name: str
    kind: ToolKind
    # The options that exclude part of the work, in addition to COMMON_FILTER_OPTIONS.
    filter_options: tuple[str, ...] = ()
    # The options with which it succeeds whatever it finds, in addition to COMMON_NON_FAILING_OPTIONS.
    non_failing_options: tuple[str, ...] = ()
    # The options that name a configuration file.
    config_options: tuple[str, ...] = ()
    # For a build tool, the goals that run the tests. Any operand can be one, and no operand is a path.
    goals: tuple[str, ...] = ()


COMMON_FILTER_OPTIONS = (
    *("--ignore", "--ignore-glob", "--deselect", "--exclude", "--extend-exclude", "--extend-ignore", "--skip"),
    *("--grep", "--filter", "--per-file-ignores", "--disable", "--ignore-pattern"),
    *("--onlyChanged", "--changed", "--changedSince"),
)
# `name=value` matches that value alone.
COMMON_NON_FAILING_OPTIONS = (
    *("--exit-zero", "--collect-only", "--co", "--no-run", "--list", "--listTests", "--list-tests", "--dry-run"),
    *("--fix-only", "--updateSnapshot", "--snapshot-update", "--update-snapshots"),
    *("--ignore-errors", "--no-fail-on-error"),
)
JEST_FILTER_OPTIONS = (
    *("-t", "--testNamePattern", "--testPathPattern", "--testPathPatterns", "--testPathIgnorePatterns", "-o"),
)
MAVEN_NON_FAILING_OPTIONS = (
    *("-DskipTests", "-DskipITs", "-Dmaven.test.skip", "-Dmaven.test.skip.exec", "-Dmaven.test.failure.ignore"),
    *("-DtestFailureIgnore", "-fn", "--fail-never"),
)


def _create_tools(kind: ToolKind, *names: str) -> list[Tool]:
    return [Tool(name, kind) for name in names]


TEST_RUNNERS = (
    Tool(
        "pytest",
        ToolKind.TESTS,
        filter_options=("-k", "-m", "--lf", "--last-failed"),
        config_options=("-c", "--config-file", "--cov-config"),
    ),
    Tool("unittest", ToolKind.TESTS, filter_options=("-k",)),
    Tool("django test", ToolKind.TESTS, filter_options=("-k", "--tag", "--exclude-tag", "--pattern")),
    Tool("jest", ToolKind.TESTS, JEST_FILTER_OPTIONS, ("-u",), ("-c", "--config")),
    Tool("vitest", ToolKind.TESTS, ("-t", "--testNamePattern"), ("-u", "--update"), ("-c", "--config")),
    Tool("mocha", ToolKind.TESTS, filter_options=("-g", "-f", "--fgrep"), config_options=("--config",)),
    Tool("node --test", ToolKind.TESTS, filter_options=("--test-name-pattern", "--test-skip-pattern", "--test-only")),
    Tool("bun test", ToolKind.TESTS, filter_options=("-t", "--test-name-pattern")),
    Tool("playwright test", ToolKind.TESTS, ("-g", "--grep-invert"), ("-u",), ("-c", "--config")),
    Tool("go test", ToolKind.TESTS, ("-run", "-skip", "-short", "-vet"), ("-list", "-count=0")),
    Tool(
        "cargo test", ToolKind.TESTS, filter_options=("--lib", "--bins", "--bin", "--test", "--doc", "-p", "--package")
    ),
    Tool(
        "mvn",
        ToolKind.TESTS,
        filter_options=("-Dtest", "-Dit.test", "-Dgroups", "-DexcludedGroups", "-pl", "--projects"),
        non_failing_options=MAVEN_NON_FAILING_OPTIONS,
        goals=("test", "package", "integration-test", "verify", "install"),
    ),
    Tool(
        "gradle",
        ToolKind.TESTS,
        filter_options=("--tests",),
        non_failing_options=("-x=test", "-x=check", "--exclude-task=test", "--exclude-task=check", "-m"),
        goals=("test", "check", "build", "integrationTest"),
    ),
    Tool("dotnet test", ToolKind.TESTS, non_failing_options=("-t",), config_options=("-s", "--settings")),
    Tool(
        "rspec",
        ToolKind.TESTS,
        filter_options=("-e", "--example", "-t", "--tag", "-P", "--pattern", "--exclude-pattern", "--only-failures"),
        non_failing_options=("--failure-exit-code=0",),
        config_options=("-O", "--options"),
    ),
    Tool("rails test", ToolKind.TESTS, filter_options=("-n", "--name", "-e")),
    Tool(
        "phpunit",
        ToolKind.TESTS,
        filter_options=("--group", "--exclude-group", "--exclude-filter", "--testsuite"),
        config_options=("-c", "--configuration", "--bootstrap"),
    ),
    Tool("ctest", ToolKind.TESTS, ("-R", "-E", "-L", "-LE"), ("-N", "--show-only")),
    *_create_tools(ToolKind.TESTS, "doctest", "nose2", "trial", "ava", "tap", "jasmine", "deno test", "cypress run"),
    *_create_tools(ToolKind.TESTS, "gotestsum", "cargo nextest", "cargo llvm-cov", "cargo tarpaulin", "cross test"),
    *_create_tools(ToolKind.TESTS, "bats", "pest"),
)
CHECKERS = (
    Tool("ruff", ToolKind.LINT, filter_options=("--select",)),
    Tool("flake8", ToolKind.LINT, filter_options=("--select",)),
    Tool("pylint", ToolKind.LINT, filter_options=("-d", "-E", "--errors-only")),
    Tool("eslint", ToolKind.LINT, filter_options=("--quiet", "--rule")),
    Tool("shellcheck", ToolKind.LINT, filter_options=("-e", "-S", "--severity")),
    Tool("cargo clippy", ToolKind.LINT, filter_options=("-A", "--allow")),
    Tool("golangci-lint", ToolKind.LINT, non_failing_options=("--issues-exit-code=0",)),
    *_create_tools(ToolKind.LINT, "pyflakes", "bandit", "oxlint", "xo", "standard", "biome", "rubocop"),
    *_create_tools(ToolKind.LINT, "staticcheck", "golint", "go vet", "pre-commit run", "prek run"),
    Tool(
        "mypy",
        ToolKind.TYPES,
        ("--disable-error-code", "--no-strict-optional", "--allow-untyped-defs", "--ignore-missing-imports"),
    ),
    Tool("tsc", ToolKind.TYPES, filter_options=("--noCheck",)),
    *_create_tools(ToolKind.TYPES, "pyright", "basedpyright", "pytype", "pyre", "ty check", "pyrefly check"),
    *_create_tools(ToolKind.TYPES, "vue-tsc", "tsd", "tstyche", "cargo check"),
    *_create_tools(ToolKind.FORMAT, "black", "isort", "prettier", "gofmt", "ruff format", "cargo fmt"),
    Tool("coverage report", ToolKind.COVERAGE, filter_options=("--omit", "--include"), config_options=("--rcfile",)),
    *_create_tools(ToolKind.COVERAGE, "nyc check-coverage", "diff-cover"),
)
TOOLS = {tool.name: tool for tool in (*TEST_RUNNERS, *CHECKERS)}
TEST_RUNNER_NAMES = tuple(tool.name for tool in TEST_RUNNERS)
# Other names of a tool's program.
PROGRAM_ALIASES = {
    "py.test": "pytest",
    "manage.py": "django",
    "django-admin": "django",
    "jest.js": "jest",
    "_mocha": "mocha",
    "mvnw": "mvn",
    "gradlew": "gradle",
}

# The importable names of the runners and their assertion libraries.
PYTHON_RUNNER_MODULES = ("pytest", "_pytest", "pluggy", "pytest_cov", "unittest", "doctest")
NPM_RUNNER_PACKAGES = ("jest", "jest-cli", "jest-circus", "expect", "vitest", "mocha", "chai", "assert")

# The sections of a shared configuration file, such as setup.cfg or package.json, that belong to a runner.
PYTEST_SECTIONS = ("pytest", "tool.pytest", "tool:pytest")
NPM_RUNNER_SECTIONS = ("jest", "mocha", "vitest", "ava", "tap")
NPM_COVERAGE_SECTIONS = ("c8", "nyc")
