"""Find production code that still uses a definition which the change removes."""

import posixpath
import re
from collections.abc import Set
from typing import NamedTuple

from verifguard import languages
from verifguard.change import Change
from verifguard.change_analysis.code_text import CodeText, get_stem, split_words
from verifguard.change_analysis.definitions import Definition, DefinitionKind, parse_definitions
from verifguard.change_analysis.symbols import SymbolChanges
from verifguard.project.paths import PathKind, classify_path

MAX_SEARCHED_NAMES = 20


class RemainingCaller(NamedTuple):
    name: str
    path: str


class RemainingCallers:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.symbols = change.get_analysis(SymbolChanges)
        self._callers: dict[str, RemainingCaller | None] = {}
        # Methods are left out: without types, a call cannot be attributed to one class.
        self._removed: dict[str, Definition] = {}
        provided_names = set()
        for edit in self.symbols.definition_edits:
            if edit.new:
                provided_names.add(edit.new.name)
            elif (
                edit.old and not edit.old.owner and edit.old.kind not in (DefinitionKind.IMPORT, DefinitionKind.MODULE)
            ):
                self._removed[edit.old.name] = edit.old
        for name in provided_names | self.symbols.new_names:
            self._removed.pop(name, None)

    def find_caller(self, names: Set[str]) -> RemainingCaller | None:
        """Return a production file of the head tree that uses a removed definition with one of `names`."""
        for name in sorted(names & self._removed.keys()):
            if name not in self._callers and len(self._callers) < MAX_SEARCHED_NAMES:
                self._callers[name] = self._search_for_caller(self._removed[name])
            if self._callers.get(name):
                return self._callers[name]
        return None

    def _search_for_caller(self, removed: Definition) -> RemainingCaller | None:
        paths = self.symbols.find_references(removed.name)
        definitions = {path: parse_definitions(CodeText(path, self.change.head.read_text(path))) for path in paths}
        for file_definitions in definitions.values():
            if any(other.name == removed.name and other.kind is removed.kind for other in file_definitions):
                # Another file defines the name too, as a variant for another platform does.
                return None
        for path, file_definitions in definitions.items():
            if classify_path(path) is PathKind.PRODUCTION and _uses_definition(removed, path, file_definitions):
                return RemainingCaller(removed.name, path)
        return None


def _uses_definition(removed: Definition, path: str, definitions: list[Definition]) -> bool:
    language = languages.get_language(path)
    if language is not languages.get_language(removed.path):
        return False
    directory = posixpath.dirname(removed.path)
    module_names = {get_stem(removed.path), posixpath.basename(directory)}
    for definition in definitions:
        if definition.kind is DefinitionKind.IMPORT and removed.name in split_words(definition.code)[-1:]:
            return not module_names.isdisjoint(split_words(definition.code)[:-1])
    code = " ".join(definition.code for definition in definitions)
    name = re.escape(removed.name)
    if any(re.search(rf"\b{re.escape(module)}(?:\.|::){name}\(", code) for module in module_names if module):
        return True
    is_same_package = language is not None and language.HAS_PACKAGE_SCOPE and posixpath.dirname(path) == directory
    return (path == removed.path or is_same_package) and bool(re.search(rf"(?<![\w.]){name}\(", code))
