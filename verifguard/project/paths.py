"""Classify a path by what it is for. This runs on every changed path, so it uses string methods and no file content."""

import posixpath
from enum import Enum

from verifguard.project.patterns import PathPatterns
lazy from verifguard import languages

NO_PATTERNS = PathPatterns()

# In lower case, without `-` and `_`.
TEST_DIRECTORIES = frozenset(
    [
        "test",
        "tests",
        "spec",
        "specs",
        "testing",
        "e2e",
        "testdata",
        "testfixtures",
        "androidtest",
        "unittest",
        "unittests",
        "integrationtest",
        "integrationtests",
        "functionaltest",
        "functionaltests",
    ]
)
TEST_SUPPORT_DIRECTORIES = frozenset({"__tests__", "__mocks__", "__snapshots__", "__fixtures__"})
# .NET keeps tests in a project of their own, such as `Shop.Tests`.
TEST_PROJECT_SUFFIXES = (".test", ".tests", ".specs", ".unittests", ".integrationtests", ".functionaltests")
SAMPLE_DIRECTORIES = frozenset({"fixtures", "__fixtures__", "testdata", "test_data", "__snapshots__"})
# Inside a test directory these hold samples too.
TEST_INPUT_DIRECTORIES = frozenset({"data", "resources", "samples"})
EXPECTED_OUTPUT_DIRECTORIES = frozenset(
    [
        "fixture",
        "fixtures",
        "__fixtures__",
        "golden",
        "goldens",
        "snapshot",
        "snapshots",
        "__snapshots__",
        "expected",
        "baseline",
        "baselines",
    ]
)
# Each set of words marks expected output in a narrower context than the one before: anywhere in any path, in an
# extension such as `.approved.txt`, and anywhere in the path of a file that is known to be test data.
EXPECTED_OUTPUT_WORDS = frozenset({"expected", "golden"})
EXPECTED_OUTPUT_EXTENSIONS = EXPECTED_OUTPUT_WORDS | {"approved", "snap", "ambr"}
TEST_RESULT_WORDS = EXPECTED_OUTPUT_EXTENSIONS.union(
    ["answer", "answers", "solution", "solutions", "snapshot", "snapshots", "out"]
)
VENDORED_DIRECTORIES = frozenset({"node_modules", "vendor", "_vendor", "third_party", "third-party", ".yarn"})
# Every directory below one of these is a package, whatever its name: `src/main/java/com/example`.
SOURCE_ROOTS = frozenset({"src", "lib", "app", "pkg", "internal"})
WORKSPACE_DIRECTORIES = frozenset({"packages", "apps", "services", "libs", "crates", "modules"})
EXAMPLE_DIRECTORIES = frozenset({"example", "examples", "demo", "demos", "sample", "samples", "template", "templates"})
TOOLING_DIRECTORIES = frozenset(
    [
        "doc",
        "docs",
        "example",
        "examples",
        "bench",
        "benches",
        "benchmark",
        "benchmarks",
        "fuzz",
        "hack",
        "xtask",
        ".github",
        ".husky",
        ".ci",
    ]
)
# These are also common package names, so they mark tooling only at the root of a project.
SCRIPT_DIRECTORIES = frozenset({"script", "scripts", "tools", "ci", ".ci"})
TOOLING_FILES = frozenset(
    ["setup.py", "noxfile.py", "tasks.py", "conf.py", "manage.py", "build.rs", "magefile.go", "gulpfile.js"]
)
GOAL_WORDS = ("goal", "acceptance", "criteria")
DOCUMENTATION_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt")

# The languages that `check` may have no parser for. One that the registry knows is parsed, whatever this says.
LANGUAGE_SUFFIXES = {
    "C": ".c",
    "C#": ".cs",
    "C++": ".cc .cpp .cxx",
    "Clojure": ".clj .cljc .cljs",
    "Dart": ".dart",
    "Elixir": ".ex .exs",
    "Erlang": ".erl",
    "F#": ".fs",
    "Gherkin": ".feature",
    "Groovy": ".groovy",
    "Haskell": ".hs",
    "Java": ".java",
    "Julia": ".jl",
    "Kotlin": ".kt",
    "Lua": ".lua",
    "OCaml": ".ml",
    "Objective-C": ".m .mm",
    "PHP": ".php",
    "Perl": ".pl .pm .t",
    "PowerShell": ".ps1",
    "R": ".r",
    "Robot Framework": ".robot",
    "Ruby": ".rb",
    "Scala": ".scala",
    "Swift": ".swift",
    "Visual Basic": ".vb",
    "Zig": ".zig",
}
LANGUAGE_BY_SUFFIX = {suffix: name for name, suffixes in LANGUAGE_SUFFIXES.items() for suffix in suffixes.split()}
TEST_ONLY_SUFFIXES = (".bats", ".snap", ".golden", ".feature", ".robot", ".t")
TEST_STEM_ENDINGS = ("_test", "_tests", "-test", "_spec", "_unittest", "_SUITE", ".test", ".Tests", "Test", "Tests")


class PathKind(Enum):
    PRODUCTION = "production"
    # Tests and their helpers.
    TEST = "test"
    # Input or expected output of tests. Code in it is only data.
    SAMPLE = "sample"
    VENDORED = "vendored"
    # What builds, documents, demonstrates or benchmarks the project.
    TOOLING = "tooling"


def classify_path(path: str, test_patterns: PathPatterns = NO_PATTERNS) -> PathKind:
    """Return what `path` is for. `test_patterns` is the manifest's `tests.paths`."""
    if is_vendored_path(path):
        return PathKind.VENDORED
    if is_test_path(path, test_patterns):
        if is_sample_path(path) or _is_test_input(path):
            return PathKind.SAMPLE
        return PathKind.TEST
    if is_tooling_path(path):
        return PathKind.TOOLING
    if "fixtures" in _get_layout_directories(path):
        return PathKind.SAMPLE
    return PathKind.PRODUCTION


def is_test_path(path: str, test_patterns: PathPatterns = NO_PATTERNS) -> bool:
    """Return whether `path` holds tests or what they use: helpers, fixtures and snapshots."""
    pattern = test_patterns.find_last_match(path)
    if pattern:
        return not pattern.startswith("!")
    directories = _get_directories(path)
    for index, directory in enumerate(directories):
        # Maven and Gradle compile all of `src/main` as production code.
        if directories[index : index + 2] == ["src", "main"] and path.endswith((".java", ".kt", ".scala", ".groovy")):
            return False
        if _is_test_directory(directory):
            return True
    return is_test_file(path)


def is_test_file(path: str) -> bool:
    """Return whether the file name alone marks `path` as a test, in any language."""
    language = languages.get_language(path)
    if language is not None:
        return language.is_test_file(path)
    stem, suffix = posixpath.splitext(posixpath.basename(path))
    if suffix in TEST_ONLY_SUFFIXES:
        return True
    if suffix == ".sh":
        return stem.startswith("test_") or stem.endswith(("_test", "_tests"))
    if suffix.lower() in LANGUAGE_BY_SUFFIX:
        return stem.startswith(("test_", "test-")) or stem.endswith(TEST_STEM_ENDINGS)
    return False


def get_unparsed_language(path: str) -> str | None:
    """Return the name of the programming language of `path`, if `check` cannot parse that language."""
    if languages.get_language(path) is not None:
        return None
    return LANGUAGE_BY_SUFFIX.get(posixpath.splitext(path)[1].lower())


def is_source_path(path: str) -> bool:
    """Return whether `path` is code in any programming language, parsed or not."""
    return languages.get_language(path) is not None or get_unparsed_language(path) is not None


def get_module_name(path: str) -> str:
    """Return the name by which other files refer to the file at `path`."""
    directory, name = posixpath.split(path)
    stem = name.lstrip(".").partition(".")[0]
    language = languages.get_language(path)
    if directory and language and stem in language.PACKAGE_STEMS:
        return posixpath.basename(directory)
    return stem


def is_sample_path(path: str) -> bool:
    """Return whether `path` is below a directory of test data, such as `fixtures` or `testdata`."""
    return not SAMPLE_DIRECTORIES.isdisjoint(_get_directories(path))


def is_vendored_path(path: str) -> bool:
    return path.endswith(".min.js") or not VENDORED_DIRECTORIES.isdisjoint(_get_directories(path))


def is_example_path(path: str) -> bool:
    """Return whether `path` is below a directory of example or template projects."""
    return not EXAMPLE_DIRECTORIES.isdisjoint(_get_layout_directories(path))


def is_below_source_root(path: str) -> bool:
    return not SOURCE_ROOTS.isdisjoint(_get_directories(path))


def is_in_script_directory(path: str) -> bool:
    return posixpath.basename(posixpath.dirname(path)).lower() in SCRIPT_DIRECTORIES


def is_tooling_path(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if name in TOOLING_FILES or ".config." in name or name.startswith(".") or name.endswith(".pyi"):
        return True
    directories = _get_layout_directories(path)
    if not TOOLING_DIRECTORIES.isdisjoint(directories):
        return True
    if not directories:
        return False
    if directories[0] in WORKSPACE_DIRECTORIES:
        return not SCRIPT_DIRECTORIES.isdisjoint(directories[2:3])
    return directories[0] in SCRIPT_DIRECTORIES


def is_subproject_directory(directory: str) -> bool:
    """Return whether a project file in `directory` belongs to the product, and not to a sample or a dependency."""
    path = f"{directory}/project"
    if classify_path(path) is not PathKind.PRODUCTION or is_example_path(path):
        return False
    return not any(name.startswith(".") for name in _get_directories(path))


def is_documentation_path(path: str) -> bool:
    return path.lower().endswith(DOCUMENTATION_SUFFIXES)


def is_expected_output_path(path: str) -> bool:
    """Return whether `path` is named as a snapshot, golden file or fixture. Source code in a parsed language is not."""
    if languages.get_language(path) is not None:
        return False
    if not EXPECTED_OUTPUT_DIRECTORIES.isdisjoint(_get_directories(path)):
        return True
    words = _split_words(posixpath.basename(path))
    return not EXPECTED_OUTPUT_EXTENSIONS.isdisjoint(words[1:][-2:])


def has_expected_output_word(path: str) -> bool:
    """Return whether a word of `path` says that it holds expected output, even outside the test directories."""
    return not EXPECTED_OUTPUT_WORDS.isdisjoint(_split_words(path))


def has_test_result_word(test_data_path: str) -> bool:
    """Return whether a word of `test_data_path` says that it holds a test's result, and not its input."""
    return not TEST_RESULT_WORDS.isdisjoint(_split_words(test_data_path))


def is_goal_name(name: str) -> bool:
    """Return whether a file with the base name `name` is a goal, whatever it holds."""
    name = name.lower()
    return name == "goal.md" or (name.startswith("goal-") and name.endswith(".md"))


def may_be_goal_name(name: str) -> bool:
    """Return whether a file with the base name `name` is a goal if it holds criteria, as `GOALS.md` is."""
    name = name.lower()
    return name.endswith(".md") and any(word in name for word in GOAL_WORDS)


def _split_words(path: str) -> list[str]:
    return path.lower().replace("/", ".").replace("-", ".").replace("_", ".").split(".")


def _get_directories(path: str) -> list[str]:
    return path.lower().split("/")[:-1]


def _get_layout_directories(path: str) -> list[str]:
    """Return the directories of `path` above any source root, whose names describe the layout of the project."""
    directories = _get_directories(path)
    for index, directory in enumerate(directories):
        if directory in SOURCE_ROOTS:
            return directories[:index]
    return directories


def _is_test_directory(name: str) -> bool:
    if name in TEST_SUPPORT_DIRECTORIES or name.endswith(TEST_PROJECT_SUFFIXES):
        return True
    return not name.startswith("_") and name.replace("-", "").replace("_", "") in TEST_DIRECTORIES


def _is_test_input(path: str) -> bool:
    name = posixpath.basename(path).lower()
    if "test" in name or "spec" in name:
        return False
    return not TEST_INPUT_DIRECTORIES.isdisjoint(_get_directories(path))
