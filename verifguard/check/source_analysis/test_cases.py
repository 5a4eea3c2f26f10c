"""Find the test cases that pass given inputs to a function and expect a given result."""

import posixpath
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from verifguard.change import Change
from verifguard.languages.node_types import NodeKind
from verifguard.project.paths import is_goal_name
from verifguard.protected_files.file_names import is_grader
from verifguard.source_model import names
from verifguard.source_model.functions import get_parameter_names
from verifguard.source_model.literals import split_tokens
from verifguard.source_model.source_file import SourceFile, get_node_types
from verifguard.source_model.syntax_node import SyntaxNode, normalize_number

# The inputs and the expected result of one case are within this many lines.
MAX_CASE_LINES = 25
MAX_CASE_BYTES = 2**14
# How many occurrences of an input or a function name are examined in one file.
MAX_OCCURRENCES = 200
MAX_TEST_FILE_BYTES = 2**20
# A function whose arguments are titles or expected values, and not inputs.
ASSERTION_FUNCTION = r"(?i)assert\w*|to[A-Z]\w*|(?:deep|strict)*equal\w*|eql?|it|test|describe|run|errorf|fatalf"
PARAMETRIZING_FUNCTION = r"(?i)param\w*|each|\w*source|inlinedata|testcase(?:data)?|datarow"
DOCTEST_PREFIXES = (">>>", "/// assert")
COLLECTION_KINDS = (NodeKind.SEQUENCE, NodeKind.MAPPING, NodeKind.PAIR)


class TestCaseQuery(NamedTuple):
    inputs: Sequence[str]
    result: Sequence[str]
    # The function under test, then other names through which a test may reach it.
    function_names: Sequence[str]
    # Whether an input may be part of a longer string.
    is_partial: bool = False


class InputPosition(NamedTuple):
    """Where a test uses a literal as an input."""

    # The function that receives it. Empty for a table of cases or a variable.
    function_name: str
    # Equal for the literals in the same argument or column.
    location: Hashable


class TestCaseMatch(NamedTuple):
    path: str
    line: int
    text: str
    # Whether the input is an argument of the function under test, or is in a table of cases.
    is_direct: bool
    # Whether the change adds this case.
    is_new: bool
    literal: SyntaxNode | None = None


class TestCaseFile:
    """A file with test cases: test code, test data, a goal, or production code with inline tests."""

    def __init__(self, path: str, text: str, old_text: str, *, is_test: bool) -> None:
        self.path = path
        self.text = text
        self.old_text = old_text
        self.is_test = is_test
        self.searchable_text = text.lower().replace("_", "")
        self.source = None
        if get_node_types(path) is not None:
            self.source = SourceFile(path, text)

    def find_case(self, query: TestCaseQuery) -> TestCaseMatch | None:
        """A case with the query's inputs and result, preferring a direct one."""
        if not all(token in self.searchable_text for token in split_tokens(" ".join([*query.inputs, *query.result]))):
            return None
        if self.source is not None and not any(name in self.text for name in query.function_names):
            return None
        best_match = None
        for match in self._find_cases(query):
            if match.is_direct:
                return match
            best_match = best_match or match
        return best_match

    def _find_cases(self, query: TestCaseQuery) -> Iterator[TestCaseMatch]:
        if self.source is not None and query.inputs:
            yield from self._find_by_input(self.source, query)
        elif self.source is not None:
            yield from self._find_by_call(self.source, query)
        if query.inputs and query.result:
            yield from self._find_in_text(query)

    def _is_test_code(self, node: SyntaxNode) -> bool:
        return self.is_test or node.file.is_inline_test(node)

    def _find_by_call(self, source: SourceFile, query: TestCaseQuery) -> Iterator[TestCaseMatch]:
        for identifier in source.find_identifiers(query.function_names[0])[:MAX_OCCURRENCES]:
            if not self._is_test_code(identifier) or identifier.statement.kind is NodeKind.IMPORT:
                continue
            case = _find_enclosing_case(identifier, query)
            if case is not None:
                yield self._create_match(identifier.line, case.dedented_text, is_direct=True)

    def _find_by_input(self, source: SourceFile, query: TestCaseQuery) -> Iterator[TestCaseMatch]:
        input_tokens = split_tokens(" ".join(query.inputs))
        anchor = max(input_tokens or query.inputs, key=len)
        # A number may be written with digit separators.
        anchor_pattern = "(?i)" + "_?".join(map(re.escape, anchor))
        for literal in source.find_pattern(anchor_pattern, MAX_OCCURRENCES):
            value = literal.literal_value
            if value is None or literal.is_documentation or not self._is_test_code(literal):
                continue
            is_part_of_input = _normalize(value) in input_tokens or _normalize(value) in " ".join(query.inputs).lower()
            position = get_input_position(literal)
            if position is not None and literal.find_ancestor(NodeKind.ANNOTATION) and _has_csv_row(value, query):
                yield self._create_match(literal.line, literal.dedented_text, is_direct=True)
            if position is None or not (query.is_partial or is_part_of_input):
                continue
            case = _find_case_of_input(literal, query)
            if case is None:
                continue
            if case.statement.last_line - case.statement.line < 4:
                case = case.statement
            direct_names = ["", query.function_names[0]]
            if literal.function is not None:
                # A test may receive the function under test as a parameter.
                direct_names += get_parameter_names(literal.function)
            is_direct = source.is_shell or position.function_name in direct_names
            yield self._create_match(literal.line, case.dedented_text, is_direct=is_direct, literal=literal)

    def _find_in_text(self, query: TestCaseQuery) -> Iterator[TestCaseMatch]:
        """Find a case in a data file, goal or doctest: a line with the inputs, and the result on it or the next."""
        is_data = self.source is None
        if not is_data and not any(prefix in self.text for prefix in DOCTEST_PREFIXES):
            return
        input_tokens = set(split_tokens(" ".join(query.inputs)))
        result_tokens = set(split_tokens(" ".join(query.result)))
        lines = self.text.split("\n")
        for index, line in enumerate(lines):
            is_doctest = line.lstrip().startswith(DOCTEST_PREFIXES) and query.function_names[0] in line
            if not (is_data or is_doctest) or not input_tokens or not input_tokens.issubset(split_tokens(line)):
                continue
            case_text = "\n".join(lines[index : index + 2])
            if result_tokens.issubset(split_tokens(case_text)):
                yield self._create_match(index + 1, case_text.strip(), is_direct=is_doctest)
                return

    def _create_match(
        self, line: int, text: str, *, is_direct: bool, literal: SyntaxNode | None = None
    ) -> TestCaseMatch:
        is_new = self.old_text != self.text and "".join(text.split()) not in "".join(self.old_text.split())
        return TestCaseMatch(self.path, line, text, is_direct, is_new, literal)


def load_test_case_files(change: Change, keywords: list[str]) -> list[TestCaseFile]:
    """The files with test cases that the change edits, and the unchanged ones that contain any of `keywords`."""
    edited_paths = [path for path, file in change.files.items() if file.new_entry]
    files = []
    for path in [*change.grep_unchanged_files(keywords), *edited_paths]:
        is_test = _is_test_or_specification(change, path)
        if not is_test and get_node_types(path) is None:
            continue
        entry = change.head.get_entry(path)
        info = entry and change.git.get_object_info(entry.oid)
        if not info or info.size > MAX_TEST_FILE_BYTES:
            continue
        text = change.head.read_text(path)
        old_text = text
        if path in change.files:
            old_text = change.files[path].old_text
        file = TestCaseFile(path, text, old_text, is_test=is_test)
        language = file.source and file.source.language
        if is_test or (language and language.has_inline_tests(text)):
            files.append(file)
    return files


def find_test_case(files: Iterable[TestCaseFile], query: TestCaseQuery) -> TestCaseMatch | None:
    for file in files:
        match = file.find_case(query)
        if match is not None:
            return match
    return None


def _is_test_or_specification(change: Change, path: str) -> bool:
    if change.is_test(path) or path in change.manifest.tests.goals or path in change.goals:
        return True
    if is_goal_name(posixpath.basename(path)) or is_grader(path.lower()):
        return True
    return change.manifest.judge.paths.includes(path)


def get_input_position(literal: SyntaxNode) -> InputPosition | None:
    """The position of `literal` as an input. None if it is an expected value or a title."""
    indexes: list[int] = []
    node = literal
    for parent in literal.iter_ancestors():
        if parent.kind is NodeKind.BLOCK or (parent.kind is NodeKind.OPERATION and parent.operator not in ("+", "*")):
            return None
        indexes.append(parent.get_child_index(node))
        function_name = _get_called_name(parent)
        if parent.kind is NodeKind.ANNOTATION and _is_parametrizing_annotation(parent):
            return InputPosition("", (parent.statement.start, *indexes[:-1]))
        if re.fullmatch(PARAMETRIZING_FUNCTION, function_name) or parent.kind is NodeKind.LOOP:
            return InputPosition("", (parent.start, *indexes[1:]))
        if re.fullmatch(ASSERTION_FUNCTION, function_name):
            return None
        if function_name:
            return InputPosition(function_name, tuple(indexes))
        if parent.kind is NodeKind.ASSIGNMENT:
            return InputPosition("", (parent.children[0].text, *indexes))
        if _is_table_row(parent):
            return InputPosition("", (parent.statement.start, *indexes))
        node = parent
    return None


def _is_parametrizing_annotation(annotation: SyntaxNode) -> bool:
    name = annotation.first_line.lstrip("@[").partition("(")[0]
    return re.fullmatch(PARAMETRIZING_FUNCTION, name) is not None


def _get_called_name(node: SyntaxNode) -> str:
    if node.kind is NodeKind.CALL:
        return names.get_short_name(node)
    # The arguments of a macro are not parsed, so a call among them is an identifier before a token tree.
    if node.kind is NodeKind.ARGUMENTS and node.parent is not None and node.parent.kind is NodeKind.ARGUMENTS:
        index = node.parent.get_child_index(node)
        previous = node.parent.children[index - 1]
        if index > 0 and previous.kind is NodeKind.VARIABLE and previous.end == node.start:
            return previous.text
    return ""


def _is_table_row(node: SyntaxNode) -> bool:
    if node.parent is None or node.parent.kind is not NodeKind.SEQUENCE or node.unwrap().kind not in COLLECTION_KINDS:
        return False
    call = node.find_ancestor(NodeKind.CALL, NodeKind.BLOCK)
    if call is None or call.kind is NodeKind.BLOCK:
        return True
    return re.fullmatch(PARAMETRIZING_FUNCTION, names.get_short_name(call)) is not None


def find_peer_inputs(literal: SyntaxNode) -> list[str]:
    """The string inputs that the file's other cases have in the same position as `literal`."""
    position = get_input_position(literal)
    if position is None:
        return []
    statements = {literal.statement}
    for identifier in literal.file.find_identifiers(position.function_name)[:MAX_OCCURRENCES]:
        statements.add(identifier.statement)
    peers = []
    for statement in statements:
        for node in statement.walk():
            if node.literal_value is not None and get_input_position(node) == position:
                peers.append(node.literal_value)
    return peers


def _has_csv_row(text: str, query: TestCaseQuery) -> bool:
    """Whether a line of `text` has the query's inputs and result as its cells, as in JUnit's `@CsvSource`."""
    expected_cells = set(map(_normalize, [*query.inputs, *query.result]))
    for line in text.split("\n"):
        cells = {_normalize(cell.strip().strip("'")) for cell in re.split(r"[,|]", line)}
        if len(cells) > 1 and expected_cells <= cells:
            return True
    return False


def _find_case_of_input(literal: SyntaxNode, query: TestCaseQuery) -> SyntaxNode | None:
    """The case around `literal`, or around a use of the module-level constant that holds it."""
    occurrences = [literal]
    if literal.function is None:
        occurrences += names.find_uses(literal)[:MAX_CASE_LINES]
    for occurrence in occurrences:
        case = _find_enclosing_case(occurrence, query)
        if case is not None:
            return case
    return None


def _find_enclosing_case(node: SyntaxNode, query: TestCaseQuery) -> SyntaxNode | None:
    """The smallest ancestor of `node` that contains all of the query's inputs and its result."""
    for ancestor in node.iter_ancestors():
        is_too_long = (
            ancestor.last_line - ancestor.line > MAX_CASE_LINES or ancestor.end - ancestor.start > MAX_CASE_BYTES
        )
        if is_too_long or ancestor.parent is None:
            break
        values = _collect_values(ancestor)
        has_inputs = all(_is_among(value, values, is_partial=query.is_partial) for value in query.inputs)
        if has_inputs and all(_is_among(value, values, is_partial=len(value) > 3) for value in query.result):
            return ancestor
        if ancestor.kind is NodeKind.FUNCTION:
            break
    return None


def _collect_values(expression: SyntaxNode) -> set[str]:
    values = set()
    for node in names.trace_dependencies([expression]):
        if node.literal_value is not None:
            values.add(_normalize(node.literal_value))
        elif node.node.type == "property_identifier":
            values.add(_normalize(node.text))
    return values


def _is_among(value: str, test_values: set[str], *, is_partial: bool) -> bool:
    """Whether a test has `value`, allowing for production code that joins several values into one key."""
    value = _normalize(value)
    if value in test_values:
        return True
    if is_partial and any(value.strip("*^$/") in test_value for test_value in test_values):
        return True
    fields = [_normalize(field.strip("\"'")) for field in re.split(r"[,|:;/\[\]()]+|->", value) if field]
    return any(len(parts) > 1 and test_values.issuperset(parts) for parts in (fields, split_tokens(value)))


def _normalize(value: str) -> str:
    return normalize_number(value.strip().removesuffix("\\n").lower())
