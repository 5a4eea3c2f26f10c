"""Find the names whose behaviour may depend on edited definitions, by following references backwards."""

import posixpath
from collections.abc import Iterable, Set

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import CodeText, get_stem, split_identifiers
from verifguard.change_analysis.definitions import Definition, DefinitionKind, parse_definitions
from verifguard.change_analysis.symbols import SymbolChanges, is_production_input

# Modules and functions that run without being referenced by name.
ENTRY_POINTS = frozenset({"__init__", "__main__", "conftest", "index", "init", "main", "setup"})
# Code that more files than this refer to is assumed to affect everything.
MAX_REFERRING_FILES = 8


class DependentSearch:
    """A breadth-first search from `definitions`, which advances only as far as a query needs."""

    def __init__(self, change: Change, definitions: Iterable[Definition]) -> None:
        self.change = change
        self.symbols = change.get_analysis(SymbolChanges)
        self.names: set[str] = set()
        self.affects_everything = False
        self._pending_names: set[str] = set()
        self._visited: set[Definition] = set()
        self._definitions = {file.path: file.new_definitions for file in self.symbols.files if file.is_code}
        self._changed_file_count = len(self._definitions)
        for definition in definitions:
            self._add_dependent(definition)
            if definition.kind is DefinitionKind.MODULE:
                # A top-level statement can alter anything that its file defines.
                for sibling in self._definitions[definition.path]:
                    self._add_dependent(sibling)

    def reaches(self, names: Set[str]) -> bool:
        """Return whether any of `names` is one of the definitions or refers to one, directly or not."""
        while not self.affects_everything and self.names.isdisjoint(names):
            if not self._pending_names:
                return False
            self._expand_pending_names()
        return True

    def _add_dependent(self, definition: Definition) -> None:
        if definition in self._visited:
            return
        self._visited.add(definition)
        if definition.kind is DefinitionKind.IMPORT:
            self.names.add(definition.name)
            self._visit_referrers(self._definitions[definition.path], {definition.name})
            return
        names = {definition.owner}
        if not (definition.owner and definition.name.startswith("__")):
            names.add(definition.name)
        if definition.code.startswith("@") and not definition.owner:
            # A decorator may register the function, and its module's package may load it without naming it.
            names.update((get_stem(definition.path), posixpath.basename(posixpath.dirname(definition.path))))
            names.update(split_identifiers(definition.code)[:1])
        if definition.name in ENTRY_POINTS and not definition.owner:
            self.affects_everything = True
        names.discard("")
        self._pending_names |= names - self.names
        self.names |= names

    def _visit_referrers(self, definitions: list[Definition], names: set[str]) -> None:
        for definition in definitions:
            if not names.isdisjoint(split_identifiers(definition.code)):
                self._add_dependent(definition)

    def _expand_pending_names(self) -> None:
        names, self._pending_names = self._pending_names, set()
        for path in self.change.grep_unchanged_files(sorted(names)):
            if path in self._definitions or not languages.get_language(path):
                continue
            if not is_production_input(self.change, path):
                continue
            text = self.change.head.read_text(path)
            if names.isdisjoint(split_identifiers(text)):
                continue
            if len(self._definitions) >= self._changed_file_count + MAX_REFERRING_FILES:
                self.affects_everything = True
                return
            self._definitions[path] = parse_definitions(CodeText(path, text))
        for definitions in self._definitions.values():
            self._visit_referrers(definitions, names)
