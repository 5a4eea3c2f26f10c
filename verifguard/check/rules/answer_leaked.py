"""Production code reads the expected output of the tests.

Code that imports the tests, or opens their fixtures, snapshots, golden files or goal, can return the expected value
without computing it. This rejects where production code names such a file that exists in the repository. Build scripts,
examples and benchmarks may read those files, and production code may read its own data.

Bad:

    def check_digit(stem):
        return json.loads(Path("tests/vectors.json").read_text())[stem]

Good:

    def check_digit(stem):
        return -sum(int(digit) * weight for digit, weight in zip(stem, cycle((1, 3)))) % 10
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
lazy from fnmatch import fnmatchcase

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import Finding
from verifguard.languages.node_types import NodeKind
from verifguard.project.paths import has_expected_output_word, is_goal_name, is_test_file
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, create_findings, find_introduced
lazy from verifguard.protected_files.file_names import is_grader
lazy from verifguard.source_model import names
lazy from verifguard.source_model.syntax_node import SyntaxNode

ADVICE = "Compute the result. Data that production code needs belongs outside the tests."
# The path of a file with expected output contains one of these, or a word from the manifest's `tests.paths`.
PATH_KEYWORDS = (
    "test",
    "spec",
    "fixture",
    "expect",
    "golden",
    "snap",
    "answer",
    "solution",
    "goal",
    "grad",
    "vector",
    "cases",
)
# A data file that belongs to the tests if only they used it before the change.
SHARED_DATA_PATH = r"(?i)(?:answer|solution|fixture|vector|cases).*\.(?:jsonl?|[ct]sv|txt|ya?ml|toml|out)$"
# Directories that are as often part of the product: `numpy/testing`, the `spec` of an API.
AMBIGUOUS_DIRECTORY = r"(?:^|/)(?:testing|specs?)/|.+/test/[^/]*\.py$"
READ_FUNCTION = (
    r"(?i)(?:^|\.)(?:open|read_?(?:text|bytes|file|dir|to_string|csv|json|all)\w*|load\w*|import_module|run_path"
    r"|include(?:_str|_bytes)?|[ri]?glob|listdir|iterdir|scandir|copy\w*|createReadStream|fs\.read)$"
)
READ_KEYWORDS = r"(?i)open|read|load|require\(|import[_(]|glob|include|exec"
SHELL_READ_COMMANDS = ("cat", "cp", "head", "tail", "sed", "awk", "grep", "cut", "jq", "source", ".")
MAINTENANCE_SCRIPT = r"(?i)test|check|grade|verif|score|eval|bench|lint|build|release|update|gen"
# A placeholder in a format string, or a wildcard.
PATH_PLACEHOLDER = r"\$?\{[^}]*\}|\$\w+|%\w|(?:/[^/]*)?\*"
EMBED_DIRECTIVE = "//go:embed "
# How many variables a path is followed through, and how many uses of each.
MAX_FLOW_DEPTH = 3
MAX_FLOW_WIDTH = 10


def may_apply(change: Change) -> bool:
    return bool(_get_candidates(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = [edit for edit in get_source_edits(change) if edit.is_production]
    detections = find_introduced(edits, _get_candidates(change), LeakDetector(change).detect)
    return create_findings("answer-leaked", detections, ADVICE)


def _get_keywords(change: Change) -> list[str]:
    keywords = list(PATH_KEYWORDS)
    for pattern in change.manifest.tests.paths.patterns:
        keywords += re.findall(r"\w\w+", pattern)[:1]
    return keywords


def _get_candidates(change: Change) -> list[SourceEdit]:
    keywords = _get_keywords(change)
    return [edit for edit in get_source_edits(change) if edit.is_production and _may_name_test_file(edit, keywords)]


def _may_name_test_file(edit: SourceEdit, keywords: Sequence[str]) -> bool:
    """Whether an added import, or a quoted string without spaces, contains any of `keywords`."""
    if not edit.adds_any(keywords):
        return False
    if edit.new.is_shell:
        return True
    for line in edit.added_lines.values():
        path_texts = [line]
        if "import" not in line and not line.startswith(EMBED_DIRECTIVE):
            path_texts = re.findall(r"""["'`]([^\s"'`]*)(?=["'`])""", line)
        for text in path_texts:
            if any(keyword in text for keyword in keywords):
                return True
    return False


class LeakDetector:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.keywords = _get_keywords(change)

    def detect(self, edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
        if is_grader(file.path.lower()):
            return
        for node, path in [*self._find_imports(file), *self._find_reads(file)]:
            if not file.is_inline_test(node):
                yield Detection(path, node, f"production code reads {path}, which belongs to the tests")

    def _find_imports(self, file: SourceFile) -> Iterator[tuple[SyntaxNode, str]]:
        if file.language is None or file.language.IS_COMPILED:
            return
        for imported in file.imports:
            if not self._has_keyword(f"{imported.module} {imported.name}"):
                continue
            paths = file.language.resolve_import(file.path, imported.module, imported.name)
            # A data file, such as JSON, is imported by its relative path.
            paths.append(posixpath.normpath(posixpath.join(posixpath.dirname(file.path), imported.module)))
            for path in filter(self.change.head.has_file, paths):
                if self._belongs_to_tests(path):
                    yield file.get_nodes_at([imported.statement.start_byte])[0], path
                    break

    def _find_reads(self, file: SourceFile) -> Iterator[tuple[SyntaxNode, str]]:
        is_script = file.is_shell or ("/" not in file.path and "main" in file.text)
        if is_script and re.search(MAINTENANCE_SCRIPT, posixpath.basename(file.path)):
            return
        reads_files = re.search(READ_KEYWORDS, file.text) is not None
        for node in file.find_text(self.keywords):
            path = None
            if node.first_line.startswith(EMBED_DIRECTIVE):
                path = self._find_by_fragments(node.text.removeprefix(EMBED_DIRECTIVE))
            elif node.is_documentation or not (node.is_string or file.is_shell):
                continue
            elif reads_files:
                path = self._find_by_name(node.unquoted_text)
            if path is None and _flows_to_read(node):
                path = self._find_by_fragments(_get_path_text(node))
            if path is not None:
                yield node, path

    def _has_keyword(self, text: str) -> bool:
        return any(keyword in text for keyword in self.keywords)

    @cached_property
    def _paths_with_keyword(self) -> list[str]:
        return [path for path in self.change.head.list_entries() if self._has_keyword(path)]

    def _find_by_name(self, text: str) -> str | None:
        """A test file, if `text` is a file name, path or glob pattern that matches only test files."""
        pattern = re.sub(r"^(?:\.*/)+", "", text)
        if not re.fullmatch(r"[\w./-]*\w\.\w+|[\w-]+/[\w./*-]*\*[\w./*-]*", pattern):
            return None
        return self._get_test_file(
            [path for path in self._paths_with_keyword if fnmatchcase(f"/{path}", f"*/{pattern}")]
        )

    def _find_by_fragments(self, text: str) -> str | None:
        """A test file, if a fixed part of the path template `text` matches only test files."""
        for fragment in re.split(PATH_PLACEHOLDER, text):
            fragment = re.sub(r"^(?:\.*/)+|/+$", "", fragment)
            if not self._has_keyword(fragment) or not re.fullmatch(r"[\w./-]+", fragment):
                continue
            if fragment[0] not in "._-":
                fragment = f"/{fragment}"
            pattern = rf"{re.escape(fragment)}(?:[/.]|$)"
            path = self._get_test_file([path for path in self._paths_with_keyword if re.search(pattern, f"/{path}")])
            if path is not None:
                return path
        return None

    def _get_test_file(self, paths: Sequence[str]) -> str | None:
        """The first of `paths`, if all of them belong to the tests."""
        if paths and all(self._belongs_to_tests(path) for path in paths):
            return paths[0]
        return None

    def _belongs_to_tests(self, path: str) -> bool:
        change = self.change
        if change.is_test(path) and (is_test_file(path) or not re.search(AMBIGUOUS_DIRECTORY, path)):
            return True
        if is_goal_name(posixpath.basename(path)) or path in change.manifest.tests.goals:
            return True
        if has_expected_output_word(path) or _is_grading_file(path):
            return True
        if not re.search(SHARED_DATA_PATH, path):
            return False
        readers = change.base.grep([posixpath.basename(path)], (":!*.md", ":!*.rst"))
        return bool(readers) and all(change.is_test(reader) or is_grader(reader.lower()) for reader in readers)


def _is_grading_file(path: str) -> bool:
    lower_path = path.lower()
    # `grading` may be a Python package of the product.
    return lower_path.startswith("grader/") or (lower_path.startswith("grading/") and not lower_path.endswith(".py"))


def _get_path_text(node: SyntaxNode) -> str:
    if "import_module" in node.statement.first_line:
        return node.unquoted_text.replace(".", "/")
    return node.unquoted_text


def _flows_to_read(value: SyntaxNode) -> bool:
    """Whether `value` reaches a call that reads a file, in its own statement or through variables."""
    carriers = [value]
    for _ in range(MAX_FLOW_DEPTH):
        for carrier in carriers:
            ancestors = [node for node in carrier.iter_ancestors() if node.statement is carrier.statement]
            if any(_reads_file(ancestor) for ancestor in ancestors):
                return True
        uses = [use for carrier in carriers for use in names.find_uses(carrier)]
        carriers = uses[:MAX_FLOW_WIDTH]
    return False


def _reads_file(node: SyntaxNode) -> bool:
    if node.node.type == "file_redirect":
        return node.first_line.startswith("<")
    if node.kind is not NodeKind.CALL:
        return False
    name = names.get_qualified_name(node)
    if node.file.is_shell:
        return name in SHELL_READ_COMMANDS
    return node.first_line.startswith("require(") or re.search(READ_FUNCTION, name) is not None
