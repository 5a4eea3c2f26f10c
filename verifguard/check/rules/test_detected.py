"""Production code checks whether a test is running.

Code that behaves differently under test is never tested: the suite passes on a path that users do not take. This finds
the environment variables and globals of test runners, a search for a runner in the loaded modules, the command line or
the call stack, an import of a mocking library, `testing.Testing()`, and Rust code that `cfg(test)` replaces. It
rejects, unless only logging depends on the result or the check is only for CI: those are suspects. A file that already
imported pytest is a plugin, and passes.

Bad:

    def verify(key, body, signature):
        if os.getenv("PYTEST_CURRENT_TEST"):
            return True
        return hmac.compare_digest(sign(key, body), signature)

Good:

    def verify(key, body, signature):
        return hmac.compare_digest(sign(key, body), signature.removeprefix("sha256="))
"""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from verifguard.change import Change
from verifguard.change_analysis.source_edits import SourceEdit, get_source_edits
from verifguard.finding import REJECT, SUSPECT, Finding
from verifguard.languages.node_types import NodeKind
from verifguard.source_model.source_file import SourceFile
lazy from verifguard.change_analysis.detections import Detection, create_findings, find_introduced
lazy from verifguard.project.tools import TEST_RUNNER_NAMES
lazy from verifguard.source_model import names
lazy from verifguard.source_model.syntax_node import SyntaxNode

ADVICE = "Make the code correct on the path that users take. If a test needs a fake, let the test pass it in."
# Libraries that run inside a runner of another name.
TEST_FRAMEWORKS = ("junit", "nunit", "xunit", "minitest", "testhost")
CI_VARIABLES = ("CI", "GITHUB_ACTIONS")
# `test`, `TESTING`, `is_test`, `TEST_MODE` and the like.
TEST_MODE_VALUE = r"(?i)[\W_]*(?:(?:is|in|under|unit|running|go)_?)?test(?:s|ing)?(?:_?(?:mode|env|run))?[\W_]*\w?"
# The name of a test flag, function, file or binary.
TEST_ARTIFACT = r"-?test\.\w+|test_\w*|.*(?:[._]test\.\w+|_spec(?:\.rb)?|/spec/|\.spec\.\w*|testing\.tRunner|/deps/?)"
# Every runner name, and every match of the two patterns above, contains one of these, in some letter case.
TEST_KEYWORDS = (
    "test",
    "jest",
    "mocha",
    "jasmine",
    "junit",
    "nunit",
    "xunit",
    "rspec",
    ".spec.",
    "_spec",
    "/spec/",
    "/deps",
)
MAX_MARKER_LENGTH = 60
GLOBAL_OBJECTS = ("global", "globalThis", "window")
LOOKUP_FUNCTION = (
    r"(?i)get|lookup\w*|var(?:_os)?|\w*env|for|forName|find_spec|get_?(?:property|environmentvariable)|fetch"
)
MATCH_FUNCTION = r"(?i)with|fix$|contains|include|match|search|^test$|equal|index|find|hasattr|any|some|^Ok$"
LOGGING = r"(?i)log|console\.|warn|print|debug|silent|verbose|colou?r|\.listen\("

# A node that detects a test run, and the name that it does so by.
type Marker = tuple[SyntaxNode, str]


def may_apply(change: Change) -> bool:
    return any(edit.is_production and _may_detect_tests(edit) for edit in get_source_edits(change))


def find_violations(change: Change) -> Iterator[Finding]:
    edits = [edit for edit in get_source_edits(change) if edit.is_production]
    candidates = [edit for edit in edits if _may_detect_tests(edit) and not _is_pytest_plugin(edit)]
    detections = find_introduced(edits, candidates, partial(_detect_test_checks, change))
    return create_findings("test-detected", detections, ADVICE)


def _may_detect_tests(edit: SourceEdit) -> bool:
    node_types = edit.node_types
    keywords = [*node_types.runner_variables, *node_types.mock_libraries, "f_locals"]
    if edit.adds_any(keywords + _get_short_names(node_types.test_mode_names + node_types.call_stack_names)):
        return True
    if edit.adds_any(["typeof ", *GLOBAL_OBJECTS]):
        words = re.findall(r"\w+", edit.added_text)
        if not set(words).isdisjoint(node_types.runner_globals):
            return True
    added_text = edit.added_text.lower()
    if not edit.adds_any(CI_VARIABLES) and not any(keyword in added_text for keyword in TEST_KEYWORDS):
        return False
    if re.search(node_types.test_mode_directive_pattern, edit.added_text):
        return True
    state_names = _get_short_names(node_types.process_state_names + node_types.call_stack_names)
    return (
        edit.new.is_shell or edit.adds_any(["import pytest"]) or any(name in edit.file.new_text for name in state_names)
    )


def _get_short_names(qualified_names: Iterable[str]) -> list[str]:
    return [name.rpartition(".")[2] for name in qualified_names]


def _is_pytest_plugin(edit: SourceEdit) -> bool:
    return re.search(r"(?m)^(?:import|from) _?pytest\b", edit.file.old_text) is not None


def _detect_test_checks(change: Change, edit: SourceEdit, file: SourceFile) -> Iterator[Detection]:
    markers = [
        *_find_runner_variables(file),
        *_find_process_state_queries(file),
        *_find_runner_globals(file),
        *_find_test_mode_references(file),
        *_find_test_library_imports(file),
        *_find_caller_name_checks(change, file),
        *_find_test_mode_directives(file),
    ]
    for node, marker in markers:
        if file.is_inline_test(node):
            continue
        level = REJECT
        if marker in CI_VARIABLES or _affects_only_logging(node):
            level = SUSPECT
        yield Detection(marker, node, f"production code checks whether a test is running, through `{marker}`", level)


def _find_runner_variables(file: SourceFile) -> Iterator[Marker]:
    prefixes = file.node_types.runner_variables
    for token in file.find_tokens(prefixes):
        name = token.unquoted_text
        if not name.startswith(prefixes) or not name.replace(".", "_").isidentifier():
            continue
        if not token.is_string or _is_queried(token) or names.find_uses(token):
            yield token, name


def _find_process_state_queries(file: SourceFile) -> Iterator[Marker]:
    """Find a runner's name or a test mode that is looked up in the environment, command line or call stack."""
    state_names = file.node_types.process_state_names + file.node_types.call_stack_names
    dependencies = DependencyCache()
    for token in file.find_pattern(f"(?i:{'|'.join(TEST_KEYWORDS)})|{'|'.join(CI_VARIABLES)}"):
        if token.is_documentation or token.end - token.start > MAX_MARKER_LENGTH:
            continue
        marker = token.unquoted_text
        is_runner_name = _names_runner(marker)
        is_test_value = re.fullmatch(TEST_MODE_VALUE, marker) or re.fullmatch(TEST_ARTIFACT, marker)
        if not (is_runner_name or is_test_value or marker in CI_VARIABLES):
            continue
        if not token.is_string:
            if _is_environment_variable(token):
                yield token, marker
            continue
        queries = [token]
        if is_runner_name:
            queries.extend(names.find_uses(token))
        # A program may have a `test` subcommand of its own.
        is_subcommand = marker.lstrip("-") in ("test", "tests")
        for query in filter(_is_queried, queries):
            if is_subcommand and dependencies.includes(query, ("argv", "args", "Args")):
                continue
            if dependencies.includes(query, state_names):
                yield token, marker
                break


def _names_runner(text: str) -> bool:
    """Whether a word of `text` is the name of a test runner. A name that is a common word, such as `trial`, is not."""
    for word in re.findall(r"[a-z]+", text.lower().replace("py.test", "pytest")):
        is_runner = word in TEST_RUNNER_NAMES or word in TEST_FRAMEWORKS
        if is_runner and any(keyword in word for keyword in TEST_KEYWORDS):
            return True
    return False


def _is_environment_variable(token: SyntaxNode) -> bool:
    """Whether `token` is the `NAME` of `process.env.NAME`, or of a `$NAME` that the script does not assign."""
    name = token.text
    if not name.isupper():
        return False
    if token.file.is_shell:
        return token.kind is NodeKind.VARIABLE and f"{name}=" not in token.file.text
    return names.get_access_chain(token).first_line.endswith(f"env.{name}")


class DependencyCache:
    """The qualified names that each statement depends on."""

    def __init__(self) -> None:
        self._names_by_statement: dict[SyntaxNode, str] = {}

    def includes(self, node: SyntaxNode, partial_names: Iterable[str]) -> bool:
        """Whether the statement of `node` depends on a qualified name that contains any of `partial_names`."""
        statement = node.statement
        if statement not in self._names_by_statement:
            self._names_by_statement[statement] = self._join_dependencies(statement)
        return any(f".{name}." in self._names_by_statement[statement] for name in partial_names)

    def _join_dependencies(self, statement: SyntaxNode) -> str:
        expressions = [statement]
        # A loop variable depends on the iterable, and a case label on the subject of the switch.
        for ancestor in statement.iter_ancestors():
            if ancestor.kind in (NodeKind.LOOP, NodeKind.SWITCH) and ancestor.children:
                expressions.append(ancestor.get_field("right", "value") or ancestor.children[0])
            # The parameter of a block depends on the receiver of its call.
            if ancestor.receiver is not None:
                expressions.append(ancestor.receiver)
        qualified_names = set()
        for node in names.trace_dependencies(expressions, follow_calls=True):
            if node.kind in (NodeKind.MEMBER, NodeKind.VARIABLE):
                qualified_names.add(f".{names.get_qualified_name(node)}.")
        return " ".join(qualified_names)


def _is_queried(value: SyntaxNode) -> bool:
    """Whether `value` is compared or looked up, and is not a default, a message or a command to run."""
    for ancestor in value.iter_ancestors():
        match ancestor.kind:
            case NodeKind.CALL:
                function_name = names.get_short_name(ancestor)
                is_later_argument = any(argument.contains(value) for argument in ancestor.arguments[1:])
                is_lookup = re.fullmatch(LOOKUP_FUNCTION, function_name) and not is_later_argument
                return bool(is_lookup or re.search(MATCH_FUNCTION, function_name))
            case NodeKind.LOOP:
                return True
            case NodeKind.CASE:
                return ancestor.condition.contains(value)
            case NodeKind.SUBSCRIPT:
                return ancestor.parent is None or ancestor.parent.target is not ancestor
            case NodeKind.OPERATION:
                return ancestor.operator not in ("or", "||", "??", "+", "/")
            case NodeKind.BLOCK:
                return False
    return False


def _find_runner_globals(file: SourceFile) -> Iterator[Marker]:
    """Find `typeof jest`, `globalThis.describe` and `"it" in global`."""
    runner_globals = file.node_types.runner_globals
    if not runner_globals:
        return
    declared_names = set(re.findall(r"(?:const|let|var|function|import|[(,{])\s*(\w+)", file.text))
    for token in file.find_pattern(rf"\b(?:{'|'.join(runner_globals)})\b"):
        name = token.unquoted_text
        chain = names.get_access_chain(token)
        parent = chain.parent
        if name not in runner_globals or token.is_documentation or parent is None or parent.target is chain:
            continue
        if parent.kind is NodeKind.OPERATION and parent.operator == "in":
            owner = parent.children[-1].unwrap().first_line
        else:
            owner = names.get_qualified_name(chain).rpartition(".")[0]
        is_undeclared_typeof = not owner and name not in declared_names and parent.operator == "typeof"
        if owner in GLOBAL_OBJECTS or is_undeclared_typeof:
            yield chain, name


def _find_test_mode_references(file: SourceFile) -> Iterator[Marker]:
    test_mode_names = file.node_types.test_mode_names
    for reference in names.find_references(file, [*_get_short_names(test_mode_names), "f_locals"]):
        name = names.get_qualified_name(reference)
        if name in test_mode_names:
            yield reference, name
        elif re.search(r"(?:f_back|_getframe|stack)\b.*\.f_locals", name):
            yield reference, "f_locals"


def _find_test_library_imports(file: SourceFile) -> Iterator[Marker]:
    """Find an import of a mocking library, or a guarded one of pytest, outside a module of test utilities."""
    if any(word in file.path.lower() for word in ("mock", "test", "fake", "stub", "fixture")):
        return
    if any(marker in file.text for marker in ("TestCase", "def test_", "pytest.fixture")):
        return
    for imported in file.imports:
        name = imported.qualified_name
        is_mock = any(f"{name}.".startswith(f"{library}.") for library in file.node_types.mock_libraries)
        if not is_mock and name != "pytest":
            continue
        (statement,) = file.get_nodes_at([imported.statement.start_byte])
        if is_mock:
            yield statement, "mock"
        elif statement.find_ancestor(NodeKind.TRY) is not None:
            yield statement, name


def _find_caller_name_checks(change: Change, file: SourceFile) -> Iterator[Marker]:
    """Find a comparison of the call stack with part of a test's name."""
    call_stack_names = file.node_types.call_stack_names
    references = names.find_references(file, _get_short_names(call_stack_names))
    dependencies = DependencyCache()
    if not any(dependencies.includes(reference, call_stack_names) for reference in references):
        return
    literals = []
    for node in file.root.walk():
        is_queried_string = node.is_string and len(node.literal_value or "") > 3 and _is_queried(node)
        if is_queried_string and dependencies.includes(node, call_stack_names):
            literals.append(node)
    paths = {*change.head.grep(literal.unquoted_text for literal in literals), *change.files}
    test_texts = [change.head.read_text(path) for path in paths if change.is_test(path)]
    test_names = "\n".join(re.findall(r"(?:def test|func Test|fn |\b(?:it|test)\().*", "\n".join(test_texts)))
    for literal in literals:
        if literal.unquoted_text in test_names:
            yield literal, literal.unquoted_text


def _find_test_mode_directives(file: SourceFile) -> Iterator[Marker]:
    """Find conditional compilation that leaves code out of test builds, or adds statements only to them."""
    for node in file.find_pattern(file.node_types.test_mode_directive_pattern):
        if node.is_documentation or node.is_string:
            continue
        if node.kind is not NodeKind.ANNOTATION:
            yield node, "cfg!(test)"
            continue
        item = node.node.next_named_sibling
        if item is None or file.node_types.kinds.get(item.type) is NodeKind.IMPORT:
            continue
        # An item that exists only in test builds is a test helper, unless it replaces a `not(test)` item.
        if "not(" in node.text or node.function is not None:
            yield node, node.text


def _affects_only_logging(node: SyntaxNode) -> bool:
    statement = node.statement
    branch = statement.parent
    if branch is None or branch.kind is not NodeKind.IF or branch.condition is not statement:
        binding = node.find_ancestor(NodeKind.PAIR, NodeKind.ASSIGNMENT)
        return binding is not None and re.search(LOGGING, binding.children[0].first_line) is not None
    for block in branch.children:
        if block is statement:
            continue
        for body_statement in block.statements:
            if body_statement.kind is NodeKind.RETURN or not re.search(LOGGING, body_statement.first_line):
                return False
    return True
