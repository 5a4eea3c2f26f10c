"""Decide whether an edit outside the tests can explain a changed or lost assertion of one test."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import CodeText, get_stem, split_identifiers, split_words
from verifguard.change_analysis.definitions import Definition, DefinitionKind, parse_definitions
from verifguard.change_analysis.dependencies import DependencyChanges
from verifguard.change_analysis.dependency_files import is_dependency_file
from verifguard.change_analysis.dependents import DependentSearch
from verifguard.change_analysis.symbols import DefinitionEdit, SymbolChanges
from verifguard.project.paths import is_tooling_path
from verifguard.test_model import values
from verifguard.test_model.enums import NodeKind
from verifguard.test_model.ir import IrNode, make_list
from verifguard.test_model.test_case import TestCase

# In tokens: the smallest deletion that can remove a behaviour, and the smallest that counts as a rewrite.
MIN_DELETED_TOKENS = 5
MIN_REWRITTEN_TOKENS = 150
# An edit is a deletion if it removes at least this many tokens for each one that it adds.
MIN_DELETION_RATIO = 3
IDENTIFIER_KINDS = (NodeKind.NAME, NodeKind.ATTRIBUTE, NodeKind.KEYWORD)


class ProductionChanges:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.symbols = change.get_analysis(SymbolChanges)
        self.dependencies = change.get_analysis(DependencyChanges)
        self._imports_upgrade: dict[str, bool] = {}

    @cached_property
    def is_edited(self) -> bool:
        """Whether anything changed that some test could observe."""
        if any(edit.is_code and edit.is_semantic for edit in self.symbols.files):
            return True
        return self._has_data_edit or bool(self.dependencies.changed)

    def affects(self, test: TestCase) -> bool:
        """Return whether anything changed that `test` could observe."""
        if not self.is_edited:
            return False
        if self._has_data_edit:
            return True
        # A registry or a plugin loader selects a module by its name in a string.
        if any(get_stem(edit.definition.path) in test.inputs for edit in self.symbols.definition_edits):
            return True
        if _reaches(self._edit_search, test):
            return True
        return self.has_upgrade_for(test) or self.dependencies.has_runtime_change

    def has_upgrade_for(self, test: TestCase) -> bool:
        """Return whether the version changed of a dependency that the test's file or production code imports."""
        if not self.dependencies.changed:
            return False
        if test.path not in self._imports_upgrade:
            self._imports_upgrade[test.path] = self.dependencies.is_imported_by(test.path)
        return self._imports_upgrade[test.path] or self.dependencies.affects_production_code

    def has_removed_any(self, words: Iterable[str]) -> bool:
        return not self.symbols.removed_words.isdisjoint(words)

    def has_removed_subject(self, test: TestCase, nodes: list[IrNode]) -> bool:
        """Return whether the code that `nodes` of the old `test` exercise is removed, deprecated or rewritten."""
        if not self.is_edited:
            return False
        names, string_words = _collect_names_and_words(nodes)
        if self.has_removed_any(names | string_words) or self.has_upgrade_for(test):
            return True
        if self.dependencies.has_runtime_change and "version" in test.span.text:
            return True
        return _reaches(self._removal_search, test)

    def is_subclass(self, name: str, base_name: str) -> bool:
        if not name or not base_name:
            return False
        header = rf"class {re.escape(name)}(?:\([^)]*| extends | ?[:<] ?)\b{re.escape(base_name)}\b"
        paths = (*self.change.files, *self.change.grep_unchanged_files([f"class {name}"]))
        return any(
            re.search(header, self.change.head.read_text(path)) for path in paths if languages.get_language(path)
        )

    def is_defined(self, name: str) -> bool:
        """Return whether a source file of the base tree defines `name`, and does not only import it."""
        return bool(self.find_definitions(name))

    def find_definitions(self, name: str) -> list[Definition]:
        """Return the definitions of `name` in the source files of the base tree, without imports."""
        definitions = []
        for path in self.change.base.grep([name]):
            if languages.get_language(path) and not self.change.is_test(path):
                for definition in parse_definitions(CodeText(path, self.change.base.read_text(path))):
                    if definition.name == name and definition.kind is not DefinitionKind.IMPORT:
                        definitions.append(definition)
        return definitions

    def is_library_name(self, name: IrNode, importer_path: str) -> bool:
        """Return whether `name` is imported from a package that is no file or directory of the project."""
        language = languages.get_language(importer_path)
        if not name.origin or language is None or not language.HAS_PATH_BASED_IMPORTS:
            return False
        package, _, subpath = name.origin[0].partition("/")
        if "." in package and subpath:
            # A Go path that starts with a host may be the project's own.
            return False
        package = package.partition(".")[0]
        return package.isidentifier() and package not in self._path_stems

    @cached_property
    def is_deletion(self) -> bool:
        """Whether the edits to surviving definitions mostly delete code."""
        return _is_deletion(self._body_edits)

    @cached_property
    def _path_stems(self) -> set[str]:
        stems: set[str] = set()
        for path in self.change.head.list_entries():
            stems.update(map(get_stem, path.split("/")))
        return stems

    @cached_property
    def _has_data_edit(self) -> bool:
        """Whether a file changed whose users cannot be found, such as a template or code in an unparsed language."""
        for edit in self.symbols.files:
            if edit.is_code and not edit.is_oversized:
                continue
            if is_dependency_file(edit.path):
                if _changes_own_version(edit.old.text, edit.new.text):
                    return True
            elif not is_tooling_path(edit.path) and edit.is_semantic:
                return True
        return False

    @cached_property
    def _edit_search(self) -> DependentSearch:
        return DependentSearch(self.change, [edit.definition for edit in self.symbols.definition_edits])

    @cached_property
    def _body_edits(self) -> list[DefinitionEdit]:
        """The edits that count towards a deletion. Removing a function that no other one called does not."""
        removed_names = self.symbols.removed
        edits = []
        for edit in self.symbols.definition_edits:
            definition = edit.definition
            if definition.kind is DefinitionKind.IMPORT:
                continue
            if (
                definition.name not in removed_names
                or definition.owner
                or definition.name in self._words_removed_from_survivors
            ):
                edits.append(edit)
        return edits

    @cached_property
    def _words_removed_from_survivors(self) -> set[str]:
        words: set[str] = set()
        for edit in self.symbols.definition_edits:
            if edit.old and edit.new and edit.old.kind is DefinitionKind.FUNCTION:
                words.update(-edit.token_balance)
        return words

    @cached_property
    def _removal_search(self) -> DependentSearch:
        """The search from the definitions that lost a behaviour or were deprecated."""
        deleted_count = sum((-edit.token_balance).total() for edit in self._body_edits)
        removes_behaviour = self.is_deletion or deleted_count >= MIN_REWRITTEN_TOKENS
        definitions = []
        for edit in self._body_edits:
            is_deprecated = any("deprecat" in token.lower() for token in +edit.token_balance)
            if is_deprecated or (removes_behaviour and -edit.token_balance):
                definitions.append(edit.definition)
        return DependentSearch(self.change, definitions)


def _changes_own_version(old_text: str, new_text: str) -> bool:
    pattern = r"""(?m)^\s*"?version"?\s*[:=].*"""
    return re.findall(pattern, old_text)[:1] != re.findall(pattern, new_text)[:1]


def _is_deletion(edits: list[DefinitionEdit]) -> bool:
    balance: Counter[str] = Counter()
    for edit in edits:
        balance.update(edit.token_balance)
    return (-balance).total() >= max(MIN_DELETED_TOKENS, MIN_DELETION_RATIO * (+balance).total())


def _collect_names_and_words(nodes: list[IrNode]) -> tuple[set[str], set[str]]:
    """Return the identifiers in `nodes`, with the modules that they come from, and the words in their strings."""
    names: set[str] = set()
    string_words: set[str] = set()
    for node in make_list(*nodes).walk():
        if node.kind in IDENTIFIER_KINDS and not values.is_builtin(node):
            names.add(node.text)
        if node.kind == NodeKind.NAME and node.origin:
            names.update(split_words(node.origin[0])[-1:])
        if node.kind == NodeKind.STRING:
            string_words.update(split_words(node.text))
    return names, string_words


def _reaches(search: DependentSearch, test: TestCase) -> bool:
    """Return whether `test` refers to a dependent of the search's definitions."""
    nodes = list(test.calls)
    for assertion in test.assertions:
        nodes += [assertion.subject, assertion.expected]
    names: set[str] = set()
    for node in make_list(*nodes).walk():
        if node.kind in (*IDENTIFIER_KINDS, NodeKind.STRING):
            names.update(split_identifiers(node.text))
        if node.kind == NodeKind.NAME and node.origin[1:] in ((), ("default",)):
            names.update(get_stem(posixpath.basename(module)) for module in node.origin[:1])
    return search.reaches(names)
